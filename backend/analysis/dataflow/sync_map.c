#include "backend/analysis/dataflow/sync_map.h"

// No real chain of calls to a wait is deeper, and a damaged cubin's must not use up the stack.
enum { DEEPEST = 64, LONGEST = 1 << 30 };

void sync_map_deinit(SyncMap *map) {
  VEC_FREE(map->summaries);
  index_free(&map->summary_index);
  index_free(&map->callees);
  index_free(&map->symbols);
}

SyncKinds sync_kinds_at(Code code) {
  return code.function ? sync_kinds(code_bits(code), code_module(code)->sm_version) : 0;
}

static bool find_symbol(SyncMap *map, const Module *module, const char *symbol, size_t *position) {
  const uint64_t module_key = hash_with(0, (uintptr_t)module);
  if (!index_find(&map->symbols, module_key, position)) {
    index_put(&map->symbols, module_key, 0);
    for (size_t at = 0; at < module->functions.count; at++)
      index_put(&map->symbols, hash_with_text(module_key, module->functions.items[at].symbol), at);
  }
  return index_find(&map->symbols, hash_with_text(module_key, symbol), position);
}

static void note_callees(SyncMap *map, Function *function) {
  const CodeSection *section = function->section;
  AUTO_FREE Fixups fixups = section_fixups(section);
  VEC_EACH (fixup, fixups) {
    const Code code = {function, section->link + fixup->offset - fixup->offset % INSTRUCTION_SIZE};
    size_t position;
    if (instruction_flow(code).kind == FLOW_CALL &&
        find_symbol(map, section->module, fixup->symbol, &position))
      index_put(&map->callees, code_key(code), position);
  }
}

Function *sync_callee(SyncMap *map, Code call) {
  const Flow flow = instruction_flow(call);
  if (flow.kind != FLOW_CALL) return NULL;
  const uint64_t function_key = code_key((Code){call.function, UINT64_MAX});
  size_t position;
  if (!index_find(&map->callees, function_key, &position)) {
    index_put(&map->callees, function_key, 0);
    note_callees(map, call.function);
  }
  const Module *module = code_module(call);
  if (index_find(&map->callees, code_key(call), &position)) return &module->functions.items[position];
  Function *nearby = flow.target ? code_in(module, flow.target).function : NULL;
  return nearby && nearby->start == flow.target ? nearby : NULL;
}

static SyncSummary summarise(SyncMap *map, Function *function, int depth) {
  size_t at = map->summaries.count;
  if (!function || depth == DEEPEST) return (SyncSummary){0};
  if (index_find(&map->summary_index, (uintptr_t)function, &at)) return map->summaries.items[at];
  // A recursion finds this empty one.
  index_put(&map->summary_index, (uintptr_t)function, at);
  VEC_PUSH(map->summaries, (SyncSummary){0});

  const FlowGraph *graph = function_graph(function);
  SyncSummary summary = {.length = graph->count};
  for (Code code = {function, function->start}; flow_graph_has(graph, code.address);
       code = code_step(code, 1)) {
    const SyncSummary callee = summarise(map, sync_callee(map, code), depth + 1);
    summary.kinds |= sync_kinds_at(code) | callee.kinds;
    summary.length = MIN(summary.length + callee.length, LONGEST);
  }
  map->summaries.items[at] = summary;
  return summary;
}

SyncSummary sync_summary(SyncMap *map, Function *function) { return summarise(map, function, 0); }

SyncKinds sync_kinds_under(SyncMap *map, Code code) {
  return sync_kinds_at(code) | sync_summary(map, sync_callee(map, code)).kinds;
}
