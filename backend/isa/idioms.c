#include "backend/isa/idioms.h"

#include "backend/base/index.h"

static Operation operation_at(const FlowGraph *graph, uint64_t address) {
  return encoding_operation(flow_graph_bits(graph, address));
}

bool idiom_runs_straight(const FlowGraph *graph, uint64_t start, uint64_t end) {
  if (start + INSTRUCTION_SIZE == end) return true;
  // Skipping forwards within the run is fine; a loop in it, or a way in from outside, is not.
  for (size_t at = COUNT_UP_TO(graph->jumps, graph->jump_count, to, start); at < graph->jump_count; at++) {
    const Jump jump = graph->jumps[at];
    if (jump.to > end) break;
    if (jump.from < start || jump.from >= jump.to) return false;
  }
  for (uint64_t at = start; at < end && flow_graph_has(graph, at); at += INSTRUCTION_SIZE) {
    const Flow flow = flow_graph_flow(graph, at);
    if (flow.kind != FLOW_BRANCH && !flow_falls_through(flow)) return false;
  }
  return true;
}

bool idiom_is_meeting_point(const FlowGraph *graph, uint64_t address) {
  if (flow_graph_flow(graph, address).kind != FLOW_CONVERGE) return false;
  const Operation operation = operation_at(graph, address);
  return operation == OPERATION_RECONVERGE || operation == OPERATION_WARP_SYNC;
}

bool idiom_is_block_barrier(const FlowGraph *graph, uint64_t address) {
  if (flow_graph_flow(graph, address).kind != FLOW_BARRIER) return false;
  const Operation operation = operation_at(graph, address);
  return operation == OPERATION_BLOCK_BARRIER || operation == OPERATION_CLUSTER_BARRIER;
}

bool idiom_is_whole_block_barrier(const FlowGraph *graph, uint64_t address) {
  const Flow flow = flow_graph_flow(graph, address);
  return flow.kind == FLOW_BARRIER && !flow.conditional &&
         encoding_names_no_quorum(flow_graph_bits(graph, address));
}

uint64_t idiom_barrier_behind(const FlowGraph *graph, uint64_t address) {
  enum { FURTHEST = 24 };
  if (idiom_is_block_barrier(graph, address) && operation_at(graph, address) == OPERATION_CLUSTER_BARRIER)
    return address;
  for (int back = 0; back < FURTHEST; back++) {
    address -= INSTRUCTION_SIZE;
    const FlowKind kind = flow_graph_flow(graph, address).kind;
    if (kind == FLOW_BARRIER) return address;
    if (kind != FLOW_PLAIN || encoding_touches_memory(flow_graph_bits(graph, address))) break;
  }
  return 0;
}

// The loop is a few instructions that nothing falls into or out of. They test an mbarrier, and one branch
// from elsewhere leads to the first.
bool idiom_retry_loop(const FlowGraph *graph, uint64_t address, RetryLoop *loop) {
  enum { LONGEST = 12 * INSTRUCTION_SIZE };
  if (!graph->has_mbarrier_test) return false;
  uint64_t first = address, last = address;
  while (last - first < LONGEST && flow_falls_through(flow_graph_flow(graph, first - INSTRUCTION_SIZE)))
    first -= INSTRUCTION_SIZE;
  while (last - first < LONGEST && flow_falls_through(flow_graph_flow(graph, last))) last += INSTRUCTION_SIZE;
  if (last - first >= LONGEST || flow_graph_flow(graph, last).kind != FLOW_BRANCH) return false;

  bool has_test = false;
  size_t ways_in = 0;
  AUTO_FREE Addresses before = {0};
  for (uint64_t at = first; at <= last; at += INSTRUCTION_SIZE) {
    has_test |= operation_at(graph, at) == OPERATION_MBARRIER_TEST;
    flow_graph_add_predecessors(graph, at, &before);
  }
  VEC_EACH (from, before) {
    if (*from >= first && *from <= last) continue;
    *loop = (RetryLoop){.start = first, .branch = *from};
    ways_in++;
  }
  return has_test && ways_in == 1;
}

bool idiom_overwrites(const FlowGraph *graph, uint64_t address, uint32_t number, bool is_upper_word) {
  const Encoding bits = flow_graph_bits(graph, address);
  uint32_t result;
  RegisterMove move;
  if (flow_graph_flow(graph, address).kind != FLOW_PLAIN || !encoding_result(bits, &result)) return false;
  return result == number || (is_upper_word && result + 1 == number && !encoding_register_move(bits, &move));
}

static bool has_rounded_stack(const FlowGraph *graph, uint64_t address) {
  enum { PROLOGUE = 8 * INSTRUCTION_SIZE };
  for (uint64_t at = graph->start; at < MIN(address, graph->start + PROLOGUE); at += INSTRUCTION_SIZE)
    if (encoding_masks_register(flow_graph_bits(graph, at), STACK_POINTER)) return true;
  return false;
}

// The next move that puts another value into the stack pointer.
static uint64_t find_restoring_move(const FlowGraph *graph, uint64_t from) {
  RegisterMove move;
  for (uint64_t at = from; flow_graph_has(graph, at); at += INSTRUCTION_SIZE)
    if (encoding_register_move(flow_graph_bits(graph, at), &move) && move.to == STACK_POINTER &&
        move.from != STACK_POINTER)
      return at;
  return 0;
}

// Where the value was before the instruction, given where it is after.
static KeptStackPointer kept_before(const FlowGraph *graph, uint64_t address, KeptStackPointer kept) {
  const Encoding bits = flow_graph_bits(graph, address);
  if (kept.kind == KEPT_ON_STACK) {
    const Spill spill = encoding_spill(bits);
    const bool stores_it = spill.count && spill.base == STACK_POINTER && spill.offset == kept.where;
    return stores_it ? (KeptStackPointer){.kind = KEPT_IN_REGISTER, .where = spill.first} : kept;
  }
  if (!idiom_overwrites(graph, address, kept.where, false)) return kept;

  RegisterMove move;
  if (encoding_register_move(bits, &move))
    return (KeptStackPointer){.kind = KEPT_IN_REGISTER, .where = move.from};
  const Spill reload = encoding_reload(bits);
  if (reload.count && reload.base == STACK_POINTER)
    return (KeptStackPointer){.kind = KEPT_ON_STACK, .where = reload.offset};
  return (KeptStackPointer){.kind = KEPT_NOWHERE};
}

// Follows the value backwards, from the move that puts it back in the stack pointer.
KeptStackPointer idiom_callers_stack_pointer(const FlowGraph *graph, uint64_t address) {
  if (!has_rounded_stack(graph, address)) return (KeptStackPointer){.kind = KEPT_BY_FRAME};
  const uint64_t restored_at = find_restoring_move(graph, address);
  if (!restored_at) {
    const bool is_restored = flow_graph_flow(graph, address).kind == FLOW_RETURN;
    return (KeptStackPointer){.kind = is_restored ? KEPT_BY_FRAME : KEPT_NOWHERE};
  }
  KeptStackPointer kept = {.kind = KEPT_IN_REGISTER, .where = STACK_POINTER};
  for (uint64_t at = restored_at; at >= address && kept.kind != KEPT_NOWHERE; at -= INSTRUCTION_SIZE)
    kept = kept_before(graph, at, kept);
  return kept;
}

bool idiom_return_register(const FlowGraph *graph, uint64_t call, uint64_t section_start, uint32_t *number) {
  enum { RESULT_AT = 16, NUMBER_AT = 32 };
  for (uint64_t address = call - INSTRUCTION_SIZE;
       flow_graph_has(graph, address) && flow_graph_flow(graph, address).kind != FLOW_CALL;
       address -= INSTRUCTION_SIZE) {
    const Encoding bits = flow_graph_bits(graph, address);
    *number = (uint32_t)encoding_field(bits, RESULT_AT, 8);
    if (encoding_field(bits, NUMBER_AT, 32) == call + INSTRUCTION_SIZE - section_start) return true;
  }
  return false;
}
