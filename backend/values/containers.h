// Sees through the containers and smart pointers of libstdc++ and Thrust, to what they hold.
#pragma once

#include "backend/values/value.h"

typedef enum {
  CONTAINER_NONE,
  CONTAINER_SEQUENCE,  // the contents are an array
  CONTAINER_TEXT,      // an array of characters, all of which count
  CONTAINER_MAP,       // an array of pairs
  CONTAINER_OPTIONAL,  // an array of one element, or of none
  CONTAINER_TUPLE,     // a record of its elements alone
  CONTAINER_POINTER,
} ContainerKind;

typedef struct {
  Value key, value;
} MapEntry;

// Leaves any other value as it is, and so one whose members make no sense, as before it is constructed.
ContainerKind container_open(const EvalContext *context, Value *value);
// The same, for those who need not know which it was. It sees through a reference too.
Value container_contents(const EvalContext *context, Value value);
// A smart pointer's own pointer; any other value as it is.
Value container_smart_pointer(const EvalContext *context, Value value);
// The same for `*`, `->` and tests of truth, to which an optional is a pointer too.
Value container_pointer(const EvalContext *context, Value value);
// These two are for a map's contents, and for one element of them. A key that is not there is out of bounds.
bool container_find(const EvalContext *context, Value entries, Value key, Value *found, Error *error);
MapEntry container_entry(Value pair);
// What `size()`, `get()` and the like give. It takes a pointer to the container too.
bool container_method(const EvalContext *context, Value object, const char *name, Value *result);
// Whether a string equals another, or an array of characters. False if they are no such pair.
bool container_compare_texts(const EvalContext *context, Value left, Value right, Value *are_equal);
