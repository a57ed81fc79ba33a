// Which synchronising instructions a call can lead to. Under -G a wait or an arrival lies several calls deep,
// each in a section of its own, and nvdisasm takes a third of a second for each. So this reads only bits and
// relocations.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/isa/synchronisation.h"

typedef struct {
  SyncKinds kinds;  // of the function and of all that it calls
  uint64_t length;  // of the same, in instructions
} SyncSummary;

// Only `analysis` is set by its creator.
typedef struct {
  CodeAnalysis *analysis;
  VEC(SyncSummary) summaries;
  Index summary_index;
  Index callees;  // by call, the position among the functions of its module
  Index symbols;  // the same by module and name
} SyncMap;

void sync_map_deinit(SyncMap *map);
#define AUTO_SYNC_MAP __attribute__((cleanup(sync_map_deinit)))

// For an Index. The code need not be loaded.
static inline uint64_t code_key(Code code) { return hash_with((uintptr_t)code.function, code.address); }

SyncSummary sync_summary(SyncMap *map, Function *function);
// NULL unless it is a call to a function of the same module.
Function *sync_callee(SyncMap *map, Code call);
// Of the instruction itself.
SyncKinds sync_kinds_at(Code code);
// For a call, of all that it leads to.
SyncKinds sync_kinds_under(SyncMap *map, Code code);
