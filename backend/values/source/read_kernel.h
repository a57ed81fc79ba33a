// Finds a kernel in its source file.
#pragma once

#include "backend/values/source/kernel_source.h"

// Never NULL, and kept with the function. `sources` may be NULL.
const KernelSource *kernel_source_of(Function *kernel, Sources *sources);
