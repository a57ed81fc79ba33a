// All the instructions of one code section, decoded, for the analyses that decide where checks go. A section
// is a kernel with the helpers that the compiler has put inside it, or a function that is called.
#pragma once

#include "backend/isa/schedule.h"
#include "backend/symbols/listing.h"

typedef struct {
  Function *function;  // that covers the section
  const FlowGraph *graph;
  // A call of a helper reads and writes what that helper can, and no more.
  Instruction *instructions;
  size_t count;
  bool *starts_block;
  RegisterSet named;       // by any instruction but a call
  Addresses driver_calls;  // their offsets
} Routine;

bool routine_open(Routine *routine, CodeSection *section, Progress *progress, Error *error);
void routine_close(Routine *routine);
#define AUTO_ROUTINE __attribute__((cleanup(routine_close)))

static inline Code routine_code(const Routine *routine, size_t at) {
  return (Code){routine->function, routine->graph->start + at * INSTRUCTION_SIZE};
}
static inline Encoding routine_bits(const Routine *routine, size_t at) {
  return flow_graph_bits(routine->graph, routine_code(routine, at).address);
}

typedef VEC(size_t) Positions;

// A call is taken to return, and leads nowhere else.
void routine_add_successors(const Routine *routine, size_t at, Positions *found);
// Returns false unless the instruction calls a helper in the section.
bool routine_helper(const Routine *routine, size_t call, size_t *entry);
// The function in another section that the instruction calls, or NULL.
Function *routine_callee(const Routine *routine, size_t call);
// As a failed assertion and a printf do.
bool routine_calls_driver(const Routine *routine, size_t call);
