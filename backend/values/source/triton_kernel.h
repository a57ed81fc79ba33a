// The parameters of a Triton kernel. The cubin lacks its constexprs and the arguments that were 1 or None,
// has several for each tensor descriptor, and ends in up to two of Triton's own. So the signature gives the
// names only where they can fit in just one way. The compiler's cache knows them, and the types too.
#pragma once

#include "backend/values/source/kernel_source.h"

void read_triton_kernel(KernelReader *reader);
