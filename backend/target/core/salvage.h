// Works out the sections of a dump that has lost its table, which the driver writes last.
//
// The driver writes sections back to back in a fixed order: global memory, the GPUs, contexts, cubins, grids
// and SMs, and then each block with its warps and threads. Their rows repeat one another's facts, so each
// step is checked against those before it, and the walk ends at the first thing that does not fit.
#pragma once

#include <elf.h>

#include "backend/target/core/core_file.h"
#include "backend/target/core/core_format.h"

// How far before the end of the file the list of GPUs is looked for.
enum { SALVAGE_REACH_GB = 16 };

typedef struct {
  VEC(Elf64_Shdr) sections;  // none if no GPU was found; the caller frees them
  size_t blocks, threads;
  bool has_global_memory;  // though not its addresses, which only the table had
  bool is_complete;        // the walk reached what follows the last thread
  bool knows_sms;          // if not, the blocks hang from the first SMs in turn
} Salvage;

Salvage salvage_dump(const CoreFile *file, Progress *progress);
