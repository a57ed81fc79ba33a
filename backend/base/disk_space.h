// How much a temporary file may take without starving the machine.
#pragma once

#include "backend/base/memory.h"

// Free bytes; UINT64_MAX where there is no limit, or none can be told.
typedef struct {
  uint64_t disk;
  uint64_t memory;  // counts only if the file lives in memory, as on tmpfs
} DiskSpace;

DiskSpace disk_space_for(int descriptor);
// The part of it that one file may use.
uint64_t disk_space_allowance(DiskSpace space);
// What may be written to this file's disk right now.
uint64_t disk_space_left(int descriptor);
// The process's limit on the size of a file, past which a write would kill it.
uint64_t disk_space_largest_file(void);
