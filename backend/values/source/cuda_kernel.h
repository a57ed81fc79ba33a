// The parameters, shared arrays and locals of a kernel in CUDA C++, and the constants before it.
#pragma once

#include "backend/values/source/kernel_source.h"

void read_cuda_kernel(KernelReader *reader);
