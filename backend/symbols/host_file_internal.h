// What the files that read a host file share.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "backend/base/index.h"
#include "backend/base/reader.h"
#include "backend/symbols/host_code.h"

// The result of a search, kept because every library that loads has all breakpoints looked up again.
typedef struct {
  char *question;
  Addresses found;
} HostAnswer;

typedef struct {
  uint64_t start, size;
  int number;  // in the table of symbols
} HostExtent;

typedef struct {
  Elf *elf;
  Elf_Data *entries;
  size_t names;  // the number of their section
} HostSymbolTable;

struct HostFile {
  char *name;
  struct stat identity;
  Elf *elf, *debug_elf;    // the second is NULL unless its debug information has been split off
  Dwarf *dwarf;            // NULL with no debug information
  Dwarf_CFI *frame_rules;  // these two are NULL until they are needed
  HostNames *names;
  HostSymbolTable symbols, exports;
  Bytes constants;
  uint64_t first_address, thread_block_size;
  uint64_t linkage_start, linkage_end;  // of the stubs through which it calls other files
  bool is_program, has_gpu_code;
  VEC(HostAnswer) answers;
  Index answer_index;
  VEC(HostExtent) extents;  // of its functions, by address; empty until there have been many lookups
  size_t lookups;
  Dwarf_Die last_unit, last_function;  // a step asks about one function again and again
};

// Walks the functions; `at` starts at 0.
bool host_next_function(const HostFile *file, int *at, HostSymbol *symbol);
