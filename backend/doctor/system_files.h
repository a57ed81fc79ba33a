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
// What follows "name:" in the text of a status file, to the end of the text; "" if that is NULL or lacks it.
const char *status_field(const char *status, const char *name);
uint64_t status_number(const char *status, const char *name, int base);
