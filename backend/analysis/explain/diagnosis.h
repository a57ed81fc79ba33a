// Why an address is bad.
#pragma once

#include "backend/analysis/dataflow/overflow.h"
#include "backend/analysis/explain/statement.h"

typedef enum {
  MEMORY_UNKNOWN,  // as in a dump that has none
  MEMORY_MAPPED,
  MEMORY_UNMAPPED,
  MEMORY_HOST,  // the program's own, which the GPU has not been given
} MemoryKind;

bool dump_has_memory(const CodeAnalysis *analysis, Thread thread);
// What lies at a global address.
MemoryKind memory_kind(const CodeAnalysis *analysis, Thread thread, uint64_t address);

typedef struct {
  Cause cause;
  Naming naming;
  MemoryKind base_memory;
  Overflow overflow;
  bool is_vtable;  // the pointer came from the start of an object, and leads to a function that is called
} Diagnosis;

// For a suspect whose blame has an access. Its address may be lost.
Diagnosis diagnose_access(const Suspect *suspect);
