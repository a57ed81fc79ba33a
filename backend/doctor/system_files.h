// Small files under /proc, /sys and /etc, below a root folder.
#pragma once

#include "backend/base/arena.h"

typedef struct {
  Arena *arena;  // holds all that is returned
  const char *root;
} SystemFiles;

const char *system_path(SystemFiles files, const char *path);
bool system_has(SystemFiles files, const char *path);
// Without the white space around it. NULL if it cannot be read.
const char *system_read(SystemFiles files, const char *path);
