#include "backend/isa/flow_graph.h"

#include "backend/base/index.h"

Encoding flow_graph_bits(const FlowGraph *graph, uint64_t address) {
  Encoding bits = 0;
  if (flow_graph_has(graph, address))
    memcpy(&bits, graph->code + flow_graph_position(graph, address) * INSTRUCTION_SIZE, sizeof bits);
  return bits;
}

// From sm_80 to sm_89, the compiler leaves a loop of over some 250 instructions with a guarded CALL.REL.NOINC
// to the code after it, which never returns. Taken for a call, it makes all that follows the loop
// unreachable, and a step over it runs on to the end of the kernel.
static bool call_is_jump(const FlowGraph *graph, const FunctionCode *function, Flow flow, Encoding bits) {
  return flow.conditional && encoding_is_uncounted_call(bits) && flow_graph_has(graph, flow.target) &&
         flow.target != graph->start && !addresses_contain(&function->inner_starts, flow.target);
}

static int compare_jumps(const void *left, const void *right) {
  const Jump *a = left, *b = right;
  return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->from, b->from);
}

// The table's rows by code, each looked up when it is first met.
typedef struct {
  const Opcode *rows[1 << OPCODE_BITS];
  bool is_met[1 << OPCODE_BITS];
} OpcodeMemo;

static const Opcode *recall_opcode(OpcodeMemo *memo, uint32_t code) {
  if (!memo->is_met[code]) memo->rows[code] = opcode_with_code(code);
  memo->is_met[code] = true;
  return memo->rows[code];
}

const FlowGraph *flow_graph_create(Arena *arena, const FunctionCode *function) {
  const size_t count = function->code.size / INSTRUCTION_SIZE;
  Flow *flows = ARENA_NEW(arena, Flow, count);
  FlowGraph *graph = ARENA_NEW(arena, FlowGraph, 1);
  *graph = (FlowGraph){.start = function->start, .count = count, .code = function->code.data, .flows = flows};

  AUTO_FREE Jumps jumps = {0};
  AUTO_FREE Index explained = {0};
  VEC_EACH (jump, function->indirect_jumps) {
    if (!flow_graph_has(graph, jump->from) || !flow_graph_has(graph, jump->to)) continue;
    VEC_PUSH(jumps, *jump);
    index_put(&explained, jump->from, 0);
  }

  OpcodeMemo memo = {0};
  for (size_t at = 0, unused; at < count; at++) {
    const uint64_t address = graph->start + at * INSTRUCTION_SIZE;
    const Encoding bits = flow_graph_bits(graph, address);
    const Opcode *opcode = recall_opcode(&memo, encoding_code(bits));
    Flow flow = encoding_flow(bits, opcode, address, function->sm_version);
    if (flow.kind == FLOW_CALL && call_is_jump(graph, function, flow, bits)) flow.kind = FLOW_BRANCH;
    if (flow.kind == FLOW_BRANCH) VEC_PUSH(jumps, (Jump){.to = flow.target, .from = address});
    if (flow.kind == FLOW_INDIRECT && !index_find(&explained, address, &unused)) graph->has_blind_jump = true;
    if (opcode && opcode->operation == OPERATION_MBARRIER_TEST) graph->has_mbarrier_test = true;
    flows[at] = flow;
  }

  VEC_SORT(jumps, compare_jumps);
  graph->jumps = ARENA_COPY_VEC(arena, jumps);
  graph->jump_count = jumps.count;
  return graph;
}

bool flow_falls_through(Flow flow) {
  switch (flow.kind) {
    case FLOW_UNKNOWN: return false;
    case FLOW_BRANCH:
    case FLOW_INDIRECT:
    case FLOW_RETURN:
    case FLOW_EXIT: return flow.conditional;
    default: return true;
  }
}

void flow_graph_add_successors(const FlowGraph *graph, uint64_t address, Addresses *found) {
  const Flow flow = flow_graph_flow(graph, address);
  if (flow.kind == FLOW_BRANCH && flow_graph_has(graph, flow.target)) VEC_PUSH(*found, flow.target);
  for (size_t at = 0; flow.kind == FLOW_INDIRECT && at < graph->jump_count; at++)
    if (graph->jumps[at].from == address) VEC_PUSH(*found, graph->jumps[at].to);
  const uint64_t next = address + INSTRUCTION_SIZE;
  if (flow_falls_through(flow) && flow_graph_has(graph, next)) VEC_PUSH(*found, next);
}

void flow_graph_add_predecessors(const FlowGraph *graph, uint64_t address, Addresses *found) {
  const uint64_t previous = address - INSTRUCTION_SIZE;
  if (flow_falls_through(flow_graph_flow(graph, previous))) VEC_PUSH(*found, previous);
  size_t end = COUNT_UP_TO(graph->jumps, graph->jump_count, to, address);
  for (; end && graph->jumps[end - 1].to == address; end--) VEC_PUSH(*found, graph->jumps[end - 1].from);
}

bool flow_graph_has_way_in(const FlowGraph *graph, uint64_t address) {
  if (flow_falls_through(flow_graph_flow(graph, address - INSTRUCTION_SIZE))) return true;
  const size_t end = COUNT_UP_TO(graph->jumps, graph->jump_count, to, address);
  return end && graph->jumps[end - 1].to == address;
}

static void add_neighbours(const FlowWalk *walk, uint64_t address, Addresses *pending) {
  if (walk->goes_backwards)
    flow_graph_add_predecessors(walk->graph, address, pending);
  else
    flow_graph_add_successors(walk->graph, address, pending);
}

void flow_graph_walk(FlowWalk *walk, uint64_t from, Addresses *reached) {
  AUTO_FREE bool *is_seen = xcalloc(walk->graph->count + 1, sizeof *is_seen);
  AUTO_FREE Addresses pending = {0};
  add_neighbours(walk, from, &pending);
  while (pending.count) {
    const uint64_t address = pending.items[--pending.count];
    const size_t position = flow_graph_position(walk->graph, address);
    if (is_seen[position]) continue;
    is_seen[position] = true;
    const WalkVerdict verdict = walk->visit(walk, address);
    if (verdict != WALK_AVOID && reached) VEC_PUSH(*reached, address);
    if (verdict == WALK_ON) add_neighbours(walk, address, &pending);
  }
}

// The ways between two instructions: what a walk from the first reaches, and a walk back from the last too.
typedef struct {
  FlowWalk walk;
  uint64_t from, to;
  bool (*avoids)(const FlowGraph *graph, uint64_t address);
  bool *is_downstream;
} WaySearch;

static WalkVerdict visit_way(FlowWalk *walk, uint64_t address) {
  const WaySearch *search = (const WaySearch *)walk;
  const bool is_an_end = address == search->from || address == search->to;
  bool *is_downstream = &search->is_downstream[flow_graph_position(walk->graph, address)];
  if (walk->goes_backwards) return *is_downstream && !is_an_end ? WALK_ON : WALK_AVOID;

  if (search->avoids && search->avoids(walk->graph, address)) return WALK_AVOID;
  *is_downstream = true;
  return is_an_end ? WALK_STOP : WALK_ON;
}

static bool add_ways(WaySearch search, Addresses *found) {
  const FlowGraph *graph = search.walk.graph;
  if (!flow_graph_has(graph, search.from) || !flow_graph_has(graph, search.to)) return false;
  AUTO_FREE bool *is_downstream = xcalloc(graph->count, sizeof *is_downstream);
  search.is_downstream = is_downstream;
  search.walk.visit = visit_way;
  flow_graph_walk(&search.walk, search.from, NULL);
  if (!is_downstream[flow_graph_position(graph, search.to)]) return false;

  VEC_PUSH(*found, search.from);
  search.walk.goes_backwards = true;
  flow_graph_walk(&search.walk, search.to, found);
  return true;
}

bool flow_graph_between(const FlowGraph *graph, uint64_t from, uint64_t to, Addresses *between) {
  return from == to || add_ways((WaySearch){.walk.graph = graph, .from = from, .to = to}, between);
}

bool flow_graph_loop(const FlowGraph *graph, uint64_t address, bool (*avoids)(const FlowGraph *, uint64_t),
                     Addresses *loop) {
  return add_ways((WaySearch){.walk.graph = graph, .from = address, .to = address, .avoids = avoids}, loop);
}
