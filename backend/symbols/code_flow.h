// The flow of control at a position in a module's code. It comes from the bits, so that stepping and the
// states of threads need no nvdisasm.
#pragma once

#include "backend/isa/idioms.h"
#include "backend/symbols/module.h"

// Built on first use, and kept with the module. NULL gives a graph with no instructions.
const FlowGraph *function_graph(Function *function);

static inline const FlowGraph *code_graph(Code code) { return function_graph(code.function); }
static inline Flow instruction_flow(Code code) { return flow_graph_flow(code_graph(code), code.address); }
static inline Encoding code_bits(Code code) { return flow_graph_bits(code_graph(code), code.address); }

// The instruction `steps` further on, or back, in the same function.
static inline Code code_step(Code code, int steps) {
  return (Code){code.function, code.address + (uint64_t)((int64_t)steps * INSTRUCTION_SIZE)};
}

static inline bool follows_call(Code code) { return instruction_flow(code_step(code, -1)).kind == FLOW_CALL; }

// isa/idioms.h says what these are.
static inline bool is_meeting_point(Code code) {
  return idiom_is_meeting_point(code_graph(code), code.address);
}
static inline bool is_block_barrier(Code code) {
  return idiom_is_block_barrier(code_graph(code), code.address);
}
static inline bool is_whole_block_barrier(Code code) {
  return idiom_is_whole_block_barrier(code_graph(code), code.address);
}
// No function if there is none.
Code barrier_behind(Code code);
// Whether a warp that is shown here may be waiting at a barrier just behind.
bool may_be_waiting(Code code);

// Adds the loop that holds the instruction and no block barrier, with any that are nested around it. Returns
// whether there is one.
bool code_loop(Code code, Codes *loop);
