// The arguments of a Triton kernel, from the IR that its compiler has kept in TRITON_CACHE_DIR or
// ~/.triton/cache. Of a kernel's many entries there, the right one is that whose cubin has the same code.
#pragma once

#include "backend/symbols/module.h"

// Either can be NULL: older versions keep no names.
typedef struct {
  const char *name;
  const char *type;  // as C spells it
} TritonArgument;

typedef VEC(TritonArgument) TritonArguments;

// In the order of the cubin's parameters; none if there is no entry. The strings live in `arena`.
TritonArguments triton_cached_arguments(const Function *kernel, Arena *arena);
