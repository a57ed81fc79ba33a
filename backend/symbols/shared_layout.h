// The names of a kernel's shared variables in optimised code. Its symbols do not have them, but a cubin that
// was built with -lineinfo keeps its PTX, and ptxas lays the variables out in the order that they have there.
#pragma once

#include "backend/base/text.h"
#include "backend/symbols/module.h"

typedef struct {
  Label name;
  uint32_t offset, size;
} SharedSymbol;

typedef VEC(SharedSymbol) SharedSymbols;

// By address. There are none unless their sizes add up to what the cubin gives, which is the only check of
// their order that there is.
SharedSymbols shared_symbols(const Function *kernel, uint32_t reserved);
// Finds the variable that holds a shared address.
bool shared_symbol_at(const Function *kernel, uint32_t reserved, uint64_t offset, SharedSymbol *symbol);
