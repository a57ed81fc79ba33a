// The variables of a frame, on the GPU or on the host.
#pragma once

#include "backend/values/value.h"

typedef struct {
  const char *name;
  Value value;
  bool is_parameter;
  bool is_shadowed;  // an inner variable has the same name
} NamedValue;

typedef VEC(NamedValue) NamedValues;
