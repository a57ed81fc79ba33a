// The PTX that a cubin keeps when it is built with -lineinfo, as Triton's are. It has no names from the
// source but those of shared arrays, and yet says more of types than SASS does.
#pragma once

#include "backend/symbols/module.h"

// From a kernel's heading up to the next function. None if the cubin has no PTX.
Strings ptx_kernel_lines(const Function *kernel);

typedef struct {
  bool is_pointer;        // Triton marks them; nvcc does not
  const char *type;       // as C spells it; NULL for an aggregate
  const char *points_to;  // the same, if the way that the kernel uses its elements tells; else NULL
} PtxParameter;

typedef VEC(PtxParameter) PtxParameters;

PtxParameters ptx_parameters(const Function *kernel);
