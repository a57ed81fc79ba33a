#include "backend/analysis/dataflow/code_analysis.h"

void code_analysis_deinit(CodeAnalysis *analysis) {
  VEC_EACH (section, analysis->sections) {
    for (size_t at = 0; section->listing && at < section->listing->count; at++) free(section->decoded[at]);
    free(section->decoded);
  }
  VEC_FREE(analysis->sections);
  VEC_FREE(analysis->writers);
  VEC_FREE(analysis->trails);
  VEC_FREE(analysis->returns);
  index_free(&analysis->return_index);
  index_free(&analysis->writer_index);
  index_free(&analysis->trail_index);
  index_free(&analysis->constants);
  index_free(&analysis->pages);
}

// After one failure nvdisasm is not tried again.
static const DecodedSection *decoded_section(CodeAnalysis *analysis, CodeSection *section) {
  VEC_EACH (known, analysis->sections)
    if (known->section == section) return known;
  DecodedSection fresh = {.section = section};
  if (!*analysis->trouble.message) {
    Error error;
    fresh.listing = listing_of(section, analysis->saved_sass, analysis->progress, &error);
    if (!fresh.listing) analysis->trouble = error;
  }
  if (fresh.listing) fresh.decoded = xcalloc(fresh.listing->count, sizeof *fresh.decoded);
  VEC_PUSH(analysis->sections, fresh);
  return &analysis->sections.items[analysis->sections.count - 1];
}

// NULL if the listing has no row for the code.
static const DecodedSection *find_row(CodeAnalysis *analysis, Code code, size_t *row) {
  if (!code.function) return NULL;
  const DecodedSection *section = decoded_section(analysis, code.function->section);
  *row = (code.address - section->section->link) / INSTRUCTION_SIZE;
  return section->listing && *row < section->listing->count ? section : NULL;
}

const Instruction *instruction_at(CodeAnalysis *analysis, Code code) {
  size_t at;
  const DecodedSection *section = find_row(analysis, code, &at);
  if (!section) return NULL;
  if (!section->decoded[at]) {
    section->decoded[at] = xcalloc(1, sizeof(Instruction));
    listing_decode(code, section->decoded[at]);
  }
  return section->decoded[at];
}

const Fixup *fixup_at(CodeAnalysis *analysis, Code code) {
  size_t at;
  const DecodedSection *section = find_row(analysis, code, &at);
  return section ? section->listing->instructions[at].fixup : NULL;
}

const char *callee_symbol(CodeAnalysis *analysis, Code call) {
  const Flow flow = instruction_flow(call);
  if (flow.kind != FLOW_CALL) return NULL;
  const Fixup *fixup = fixup_at(analysis, call);
  if (fixup) return fixup->symbol;
  const Function *callee = flow.target ? code_in(code_module(call), flow.target).function : NULL;
  return callee ? callee->symbol : NULL;
}

Function *callee_of(CodeAnalysis *analysis, Code call) {
  const char *symbol = callee_symbol(analysis, call);
  const uint64_t target = instruction_flow(call).target;
  if (!symbol) return NULL;
  if (!fixup_at(analysis, call)) {
    Function *callee = code_in(code_module(call), target).function;
    return callee->start == target ? callee : NULL;
  }
  VEC_EACH (function, code_module(call)->functions)
    if (same_text(function->symbol, symbol)) return function->section->load ? function : NULL;
  return NULL;
}

Code callee_return(CodeAnalysis *analysis, Code call) {
  size_t at = analysis->returns.count;
  if (index_find(&analysis->return_index, code_pc(call), &at)) return analysis->returns.items[at];

  Function *callee = instruction_flow(call).conditional ? NULL : callee_of(analysis, call);
  Code found = {0};
  size_t count = 0;
  for (Code code = {callee, callee ? callee->start : 0}; instruction_flow(code).kind != FLOW_UNKNOWN;
       code = code_step(code, 1)) {
    if (instruction_flow(code).kind != FLOW_RETURN) continue;
    found = code;
    count++;
  }
  index_put(&analysis->return_index, code_pc(call), at);
  VEC_PUSH(analysis->returns, count == 1 ? found : (Code){0});
  return analysis->returns.items[at];
}

// Whether anything but the first of the instructions, or `end`, can be reached from outside them.
static bool has_other_way_in(const FlowGraph *graph, const Addresses *way, uint64_t end) {
  if (!way->count) return false;
  AUTO_FREE Index is_on_the_way = {0};
  AUTO_FREE Addresses before = {0};
  VEC_EACH (address, *way) {
    index_put(&is_on_the_way, *address, 0);
    if (address != way->items) flow_graph_add_predecessors(graph, *address, &before);
  }
  flow_graph_add_predecessors(graph, end, &before);
  size_t unused;
  VEC_EACH (address, before)
    if (!index_find(&is_on_the_way, *address, &unused)) return true;
  return false;
}

static Trail search_for_trail(CodeAnalysis *analysis, Code from, Code to) {
  const FlowGraph *graph = code_graph(from);
  AUTO_FREE Addresses way = {0};
  if (!flow_graph_between(graph, from.address, to.address, &way)) return (Trail){0};

  Trail trail = {
      .exists = true, .is_straight = true, .can_be_avoided = has_other_way_in(graph, &way, to.address)};
  add_spoilt_at(analysis, to, &trail.written);
  VEC_EACH (address, way) {
    const Instruction *instruction = instruction_at(analysis, (Code){from.function, *address});
    add_spoilt_at(analysis, (Code){from.function, *address}, &trail.written);
    if (instruction)
      registers_add_all(&trail.written, &instruction->writes);
    else
      registers_fill(&trail.written);
    if (address == way.items) continue;
    trail.may_write_stack |= !instruction || instruction_may_write_stack(instruction);
    const Flow flow = flow_graph_flow(graph, *address);
    trail.has_joined |= flow.kind == FLOW_CONVERGE;
    trail.is_straight &= flow.kind == FLOW_PLAIN || flow.kind == FLOW_BARRIER ||
                         (flow.kind == FLOW_BRANCH && !flow.conditional);
  }
  return trail;
}

Trail trail_between(CodeAnalysis *analysis, Code from, Code to) {
  if (!from.function || from.function != to.function) return (Trail){0};

  const uint64_t key = hash_with(hash_with(0, code_pc(from)), code_pc(to));
  size_t at = analysis->trails.count;
  if (!index_find(&analysis->trail_index, key, &at)) {
    const Trail trail = search_for_trail(analysis, from, to);
    VEC_PUSH(analysis->trails, trail);
    index_put(&analysis->trail_index, key, at);
  }
  return analysis->trails.items[at];
}
