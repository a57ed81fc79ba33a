// What host_file.c and host_search.c share.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "backend/base/index.h"
#include "backend/base/reader.h"
#include "backend/symbols/host_file.h"

// The result of a search, kept because every library that loads has all breakpoints looked up again.
typedef struct {
  char *question;
  Addresses found;
} HostAnswer;

typedef struct {
  uint64_t start, size;
  int number;  // in the table of symbols
} HostExtent;

struct HostFile {
  char *name;
  struct stat identity;
  Elf *elf;
  Dwarf *dwarf;  // NULL with no debug information
  Elf_Data *symbols;
  size_t symbol_names;
  Bytes constants;
  uint64_t first_address;
  bool is_program, has_gpu_code;
  VEC(HostAnswer) answers;
  Index answer_index;
  VEC(HostExtent) extents;  // of its functions, by address; empty until there have been many lookups
  size_t lookups;
};

typedef struct {
  const char *name;
  uint64_t start, size;
} HostSymbol;

// Walks the functions; `at` starts at 0.
bool host_next_function(const HostFile *file, int *at, HostSymbol *symbol);
HostSymbol host_function_at(HostFile *file, uint64_t address);
bool host_unit_at(const HostFile *file, uint64_t address, Dwarf_Die *unit);
// Whether this is a kernel's host stub, or the code behind one.
bool host_symbol_is_stub(const HostFile *file, const char *symbol);
// The caller frees it.
char *host_source_path(Dwarf_Die *unit, const char *name);
