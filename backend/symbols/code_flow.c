#include "backend/symbols/code_flow.h"

static Addresses find_inner_starts(const Function *function) {
  const Module *module = function->section->module;
  const Function *end = module->functions.items + module->functions.count;
  Addresses starts = {0};
  for (const Function *inner = function + 1; inner < end && inner->start - function->start < function->size;
       inner++)
    VEC_PUSH(starts, inner->start);
  return starts;
}

static const FlowGraph *build_graph(const Function *function) {
  const CodeSection *section = function->section;
  AUTO_FREE const Addresses inner_starts = find_inner_starts(function);
  FunctionCode code = {.start = function->start,
                       .code = bytes_slice(section->code, function->start - section->link, function->size),
                       .sm_version = section->module->sm_version,
                       .inner_starts = inner_starts};
  const FlowGraph *graph = flow_graph_create(section->module->arena, &code);
  if (!graph->has_blind_jump) return graph;

  // Finding the targets means a search of the cubin's sections, so it waits until they are known to be
  // needed.
  AUTO_FREE const Jumps indirect_jumps = section_indirect_jumps(section);
  code.indirect_jumps = indirect_jumps;
  return flow_graph_create(section->module->arena, &code);
}

const FlowGraph *function_graph(Function *function) {
  static const FlowGraph empty;
  if (!function) return &empty;
  if (!function->graph)
    function->graph = module_has_room(function->section->module, "its code") ? build_graph(function) : &empty;
  return function->graph;
}

Code barrier_behind(Code code) {
  const uint64_t barrier = idiom_barrier_behind(code_graph(code), code.address);
  return barrier ? (Code){code.function, barrier} : (Code){0};
}

bool code_loop(Code code, Codes *loop) {
  AUTO_FREE Addresses addresses = {0};
  const bool is_in_loop = flow_graph_loop(code_graph(code), code.address, idiom_is_block_barrier, &addresses);
  VEC_EACH (address, addresses) VEC_PUSH(*loop, (Code){code.function, *address});
  return is_in_loop;
}

bool may_be_waiting(Code code) {
  enum { BARRIER_SHADOW = 4 };
  for (int back = 1; back <= BARRIER_SHADOW; back++)
    if (instruction_flow(code_step(code, -back)).kind == FLOW_BARRIER) return true;
  return barrier_behind(code).function;
}
