// What /proc tells about another process: its memory, its libraries and its status.
#pragma once

#include <sys/types.h>

#include "backend/base/reader.h"

bool process_read(pid_t pid, uint64_t address, void *bytes, size_t size);
// Writes to read-only code too.
bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t size);
// A number from /proc/PID/status, such as "Tgid"; 0 if it cannot be read.
uint64_t process_status(pid_t pid, const char *field, int base);

// AUTO_FREE releases it.
typedef struct {
  char *path;
  uint64_t base;
} Library;

// The first mapped file whose name starts with `prefix`; `path` is NULL if there is none.
Library process_library(pid_t pid, const char *prefix);
// Where an exported symbol lies in the process, or 0.
uint64_t library_symbol(const Library *library, const char *name);
