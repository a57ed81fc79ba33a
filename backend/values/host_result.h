// The value that a host function has just returned, by the calling convention of x86-64.
#pragma once

#include "backend/symbols/host_code.h"
#include "backend/values/value.h"

// For a thread that stands at the return address. `address` lies in the function, in `file`. False if that
// returns nothing; the value is unknown wherever the convention may not hold.
bool host_returned_value(const EvalContext *context, HostFile *file, uint64_t address, Value *value);
