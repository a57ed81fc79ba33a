// Sees through the containers and smart pointers of libstdc++ and Thrust, to what they hold.
#pragma once

#include "backend/values/value.h"

typedef enum {
  CONTAINER_NONE,
  CONTAINER_SEQUENCE,  // the contents are an array
  CONTAINER_TEXT,      // an array of characters, all of which count
  CONTAINER_POINTER,
} ContainerKind;

// Leaves any other value as it is, and so one whose members make no sense, as before it is constructed.
ContainerKind container_open(const EvalContext *context, Value *value);
// The same, for those who need not know which it was. It sees through a reference too.
Value container_contents(const EvalContext *context, Value value);
// A smart pointer's own pointer; any other value as it is.
Value container_pointer(const EvalContext *context, Value value);
// What `size()`, `get()` and the like give. It takes a pointer to the container too.
bool container_method(const EvalContext *context, Value object, const char *name, Value *result);
// Whether a string equals another, or an array of characters. False if they are no such pair.
bool container_compare_texts(const EvalContext *context, Value left, Value right, Value *are_equal);
