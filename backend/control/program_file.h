// The GPU code in the program's own file. Before the program has run, and for code that it has not loaded
// yet, nothing else knows the names.
#pragma once

#include "backend/control/inferior.h"
#include "backend/symbols/fatbin.h"

// What is worth unpacking for a user who waits.
enum { MOST_PROGRAM_FILE_BYTES = 256 << 20 };

// A pass over its cubins for the newest architecture, since all have the same names.
typedef struct {
  Fatbin fatbin;
  uint32_t sm_version;
  size_t next, bytes_left;
  bool is_cut;  // some were too large for what was left
  Image image;
  Module *module;
} ProgramFile;

// NULL if there is none. The caller frees it.
char *program_file_path(const Inferior *inferior);
// A dump, or a file that cannot be read, has no cubins.
void program_file_open(ProgramFile *file, const Inferior *inferior, size_t most_bytes);
// NULL at the end. It lasts until the next call.
Module *program_file_next(ProgramFile *file);
void program_file_close(ProgramFile *file);
#define AUTO_PROGRAM_FILE __attribute__((cleanup(program_file_close)))
