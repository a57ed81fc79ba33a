// The ways between the instructions of one function, from their bits alone. A graph never changes.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/reader.h"
#include "backend/isa/encoding.h"

typedef struct {
  uint64_t to, from;
} Jump;

typedef VEC(Jump) Jumps;

typedef struct {
  uint64_t start;
  Bytes code;
  uint32_t sm_version;
  // Where other functions begin that lie inside this one, as a kernel's helpers do.
  Addresses inner_starts;
  // Each place that an indirect jump can lead to, as far as the cubin says.
  Jumps indirect_jumps;
} FunctionCode;

typedef struct FlowGraph {
  uint64_t start;
  size_t count;
  const uint8_t *code;
  const Flow *flows;
  const Jump *jumps;  // by target
  size_t jump_count;
  bool has_blind_jump;  // an indirect one whose targets are not known, so that any instruction may be one
  bool has_mbarrier_test;
} FlowGraph;

// It lives in the arena, and points into the function's code.
const FlowGraph *flow_graph_create(Arena *arena, const FunctionCode *function);

static inline size_t flow_graph_position(const FlowGraph *graph, uint64_t address) {
  return (address - graph->start) / INSTRUCTION_SIZE;
}
static inline bool flow_graph_has(const FlowGraph *graph, uint64_t address) {
  return flow_graph_position(graph, address) < graph->count;
}
static inline Flow flow_graph_flow(const FlowGraph *graph, uint64_t address) {
  return flow_graph_has(graph, address) ? graph->flows[flow_graph_position(graph, address)] : (Flow){0};
}
// All zeros outside the function.
Encoding flow_graph_bits(const FlowGraph *graph, uint64_t address);

// Whether the next instruction can run after this one. A call is taken to return.
bool flow_falls_through(Flow flow);
// These add the instructions that can run just after one, or just before.
void flow_graph_add_successors(const FlowGraph *graph, uint64_t address, Addresses *found);
void flow_graph_add_predecessors(const FlowGraph *graph, uint64_t address, Addresses *found);
bool flow_graph_has_way_in(const FlowGraph *graph, uint64_t address);

// What a walk does at an instruction that it has come to.
typedef enum {
  WALK_ON,
  WALK_STOP,   // it counts as reached, but leads nowhere
  WALK_AVOID,  // it does not count
} WalkVerdict;

typedef struct FlowWalk FlowWalk;

// A walk's user puts this first in a struct of its own.
struct FlowWalk {
  const FlowGraph *graph;
  bool goes_backwards;
  WalkVerdict (*visit)(FlowWalk *walk, uint64_t address);
};

// Visits once each instruction that can be reached from `from`, which is visited itself only if a way comes
// back to it. Adds those that count to `reached`, which may be NULL.
void flow_graph_walk(FlowWalk *walk, uint64_t from, Addresses *reached);

// Adds the instructions on the ways from `from` to `to`, with the first and without the last; a way does not
// pass `from` twice. Returns false if there is no way.
bool flow_graph_between(const FlowGraph *graph, uint64_t from, uint64_t to, Addresses *between);
// Adds the loop that holds the instruction, with any that are nested around it, and returns whether there is
// one. `avoids`, which may be NULL, says which instructions it must not pass.
bool flow_graph_loop(const FlowGraph *graph, uint64_t address, bool (*avoids)(const FlowGraph *, uint64_t),
                     Addresses *loop);
