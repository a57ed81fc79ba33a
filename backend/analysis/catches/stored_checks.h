// What a dump must keep of the checks: the new code that its warps are in, the registers that have been
// spoilt, and what has been caught. records/stored.h puts it in the file.
#pragma once

#include "backend/analysis/catches/catch.h"

typedef struct json_t json_t;

// NULL if there is nothing to keep. `gpu` has the original pcs.
json_t *checks_pack(const Detours *detours, const GpuState *gpu, const Catches *catches);
// What makes no sense is left out. `packed` may be NULL.
void checks_unpack(const json_t *packed, Detours *detours, Catches *catches);
