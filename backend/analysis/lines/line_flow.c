#include "backend/analysis/lines/line_flow.h"

#include "backend/symbols/code_flow.h"

static uint64_t address_at(const LineFlow *flow, size_t position) {
  return flow->graph->start + position * INSTRUCTION_SIZE;
}

void line_flow_init(LineFlow *flow, const Frame *frame, size_t line_count) {
  const FlowGraph *graph = code_graph(frame->code);
  const LineTable *table = line_table_of(code_module(frame->code));
  *flow = (LineFlow){.frame = frame,
                     .graph = graph,
                     .rows = xcalloc(graph->count + 1, sizeof(const LineRow *)),
                     .first_line = frame->place.line,
                     .last_line = frame->place.line};
  for (size_t at = 0; at < graph->count; at++) {
    const LineRow *row = line_row_at(table, address_at(flow, at));
    if (!row || !row->file || !row->line || row->line > line_count) continue;
    if (row->file != frame->place.file && !same_text(row->file->path, frame->place.file->path)) continue;
    flow->rows[at] = row;
    flow->first_line = MIN(flow->first_line, row->line);
    flow->last_line = MAX(flow->last_line, row->line);
  }
}

void line_flow_deinit(LineFlow *flow) { free(flow->rows); }

LineSet line_set_create(const LineFlow *flow) { return xcalloc((size_t)flow->last_line + 1, sizeof(bool)); }

// 0 if it is not from the frame's file.
static uint32_t line_at(const LineFlow *flow, uint64_t address) {
  const LineRow *row = flow->rows[flow_graph_position(flow->graph, address)];
  return row ? row->line : 0;
}

// Of an instruction that has a line; NULL if it is part of another call that was inlined.
static const Scope *own_scope(const LineFlow *flow, uint64_t address) {
  const LineRow *row = flow->rows[flow_graph_position(flow->graph, address)];
  const SourcePosition place = innermost_place((Code){flow->frame->code.function, row->address});
  return place.instance == flow->frame->place.instance ? place.scope : NULL;
}

Scopes line_flow_scopes(const LineFlow *flow, uint32_t line) {
  Scopes scopes = {0};
  if (line == flow->frame->place.line) VEC_PUSH(scopes, flow->frame->place.scope);
  for (size_t at = 0; at < flow->graph->count; at++) {
    const LineRow *row = flow->rows[at];
    if (!row || row->line != line || (at && flow->rows[at - 1] == row)) continue;
    const Scope *scope = own_scope(flow, address_at(flow, at));
    if (scope) VEC_PUSH(scopes, scope);
  }
  return scopes;
}

typedef struct {
  FlowWalk walk;
  const LineFlow *flow;
  const bool *ends;    // the lines that end a way
  const Scope *scope;  // that a way must stay in
  uint64_t end;        // the instruction that ends a way
} LineWalk;

static bool is_on(const LineFlow *flow, const bool *lines, uint64_t address) {
  return lines[line_at(flow, address)] && own_scope(flow, address);
}

static WalkVerdict avoid_ends(FlowWalk *walk, uint64_t address) {
  const LineWalk *own = (const LineWalk *)walk;
  return is_on(own->flow, own->ends, address) ? WALK_AVOID : WALK_ON;
}

// What can have run between one of the lines and the frame's place. With no such line on a way, that is all
// of the way.
static Addresses walk_back(const LineFlow *flow, const bool *lines) {
  LineWalk search = {.walk = {.graph = flow->graph, .goes_backwards = true, .visit = avoid_ends},
                     .flow = flow,
                     .ends = lines};
  Addresses reached = {0};
  flow_graph_walk(&search.walk, flow->frame->code.address, &reached);
  return reached;
}

bool line_flow_has_passed(const LineFlow *flow, const bool *lines) {
  if (flow->graph->has_blind_jump || flow->frame->code.address == flow->graph->start) return false;
  AUTO_FREE const Addresses reached = walk_back(flow, lines);
  return !addresses_contain(&reached, flow->graph->start);
}

static WalkVerdict avoid_end(FlowWalk *walk, uint64_t address) {
  return address == ((const LineWalk *)walk)->end ? WALK_AVOID : WALK_ON;
}

bool line_flow_has_reached(const LineFlow *flow, uint64_t address) {
  if (address == flow->frame->code.address) return true;
  LineWalk search = {.walk = {.graph = flow->graph, .goes_backwards = true, .visit = avoid_end},
                     .end = address};
  AUTO_FREE Addresses reached = {0};
  flow_graph_walk(&search.walk, flow->frame->code.address, &reached);
  return !addresses_contain(&reached, flow->graph->start);
}

// Flags the instructions that can run after one of the lines, and before the next time on them.
static bool *downstream_of(const LineFlow *flow, const bool *lines) {
  LineWalk search = {.walk = {.graph = flow->graph, .visit = avoid_ends}, .flow = flow, .ends = lines};
  AUTO_FREE Addresses reached = {0};
  for (size_t at = 0; at < flow->graph->count; at++)
    if (is_on(flow, lines, address_at(flow, at)))
      flow_graph_walk(&search.walk, address_at(flow, at), &reached);
  bool *is_downstream = xcalloc(flow->graph->count + 1, sizeof(bool));
  VEC_EACH (address, reached) is_downstream[flow_graph_position(flow->graph, *address)] = true;
  return is_downstream;
}

LineSet line_flow_since(const LineFlow *flow, uint32_t line) {
  AUTO_FREE LineSet only = line_set_create(flow);
  only[line] = true;
  AUTO_FREE const bool *is_downstream = downstream_of(flow, only);
  if (!is_downstream[flow_graph_position(flow->graph, flow->frame->code.address)]) return NULL;

  LineSet since = line_set_create(flow);
  AUTO_FREE const Addresses upstream = walk_back(flow, only);
  VEC_EACH (address, upstream)
    if (is_downstream[flow_graph_position(flow->graph, *address)]) since[line_at(flow, *address)] = true;
  return since;
}

static WalkVerdict stay_in_scope(FlowWalk *walk, uint64_t address) {
  const LineWalk *own = (const LineWalk *)walk;
  const Scope *scope = debug_info_scope(code_module(own->flow->frame->code), address);
  while (scope && scope != own->scope) scope = scope->parent;
  return scope ? WALK_ON : WALK_AVOID;
}

bool line_flow_loops_in(const LineFlow *flow, const Scope *scope) {
  LineWalk search = {.walk = {.graph = flow->graph, .visit = stay_in_scope}, .flow = flow, .scope = scope};
  AUTO_FREE Addresses reached = {0};
  flow_graph_walk(&search.walk, flow->frame->code.address, &reached);
  return addresses_contain(&reached, flow->frame->code.address);
}
