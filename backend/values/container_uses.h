// What an expression can do with a container of the host's. None of the program's functions is called.
#pragma once

#include "backend/values/containers.h"

typedef struct {
  Value key, value;
} MapEntry;

// A smart pointer's own pointer; any other value as it is.
Value container_smart_pointer(const EvalContext *context, Value value);
// The same for `*`, `->` and tests of truth, to which an optional and a node's iterator are pointers too.
Value container_pointer(const EvalContext *context, Value value);
// These two are for a map's contents, and for one element of them. A key that is not there is out of bounds.
bool container_find(const EvalContext *context, Value entries, Value key, Value *found, Error *error);
MapEntry container_entry(Value pair);
// The container that a method is called on: `->` is not told from `.`, so this sees through one pointer.
Value container_behind(const EvalContext *context, Value object);
// What `size()`, `get()` and the like give. It takes a pointer to the container too.
bool container_method(const EvalContext *context, Value object, const char *name, Value *result);
// Whether a string equals another, or an array of characters. False if they are no such pair.
bool container_compare_texts(const EvalContext *context, Value left, Value right, Value *are_equal);
