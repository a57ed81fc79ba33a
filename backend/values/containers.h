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
  CONTAINER_VARIANT,   // a record of the one alternative that it holds, named as in a tuple
  CONTAINER_POINTER,
  CONTAINER_CURSOR,  // a pointer into a node, beside which no other elements lie
} ContainerKind;

// Leaves any other value as it is, and so one whose members make no sense, as before it is constructed.
ContainerKind container_open(const EvalContext *context, Value *value);
// Only a smart pointer, an iterator or an optional, so that no container's nodes are walked in vain.
ContainerKind container_open_handle(const EvalContext *context, Value *value);
// As container_open, for those who need not know which it was. It sees through a reference too.
Value container_contents(const EvalContext *context, Value value);
