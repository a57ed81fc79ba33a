// The variables of a frame, on the GPU or on the host.
#pragma once

#include "backend/values/value.h"

typedef struct {
  const char *name;
  Value value;
  bool is_parameter;
  bool is_shadowed;  // an inner variable has the same name
  // Without -G.
  bool is_inferred;      // from the source
  bool is_of_launch;     // a parameter that the kernel may have changed since; it goes by NAME@entry
  bool is_opaque;        // a parameter whose type is not known, and may be a struct
  const char *raw_name;  // of a parameter that has a name from the source, such as param0; else NULL
  Value raw;             // with the type that it has under that name
} NamedValue;

typedef VEC(NamedValue) NamedValues;
