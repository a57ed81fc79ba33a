#include "backend/analysis/threads/barriers.h"

#include "backend/symbols/code_flow.h"

// How far a barrier is looked for; -G pads with moves and with branches to the next instruction.
enum { LOOK_AHEAD = 6 };

Code barrier_near(Code code, bool is_active) {
  if (barrier_behind(code).function || (is_active && !is_meeting_point(code))) return barrier_behind(code);
  for (int i = 0; i < LOOK_AHEAD; i++) {
    const Flow flow = instruction_flow(code);
    if (flow.kind == FLOW_BARRIER) return code;
    const bool goes_on = flow.kind == FLOW_CONVERGE || (flow.kind == FLOW_BRANCH && !flow.conditional) ||
                         (flow.kind == FLOW_PLAIN && i);
    if (!goes_on) break;
    code = flow.kind == FLOW_BRANCH ? (Code){code.function, flow.target} : code_step(code, 1);
  }
  return (Code){0};
}

static size_t position_in(Code code) { return flow_graph_position(code_graph(code), code.address); }

static WalkVerdict stop_at_barriers(FlowWalk *walk, uint64_t address) {
  return idiom_is_whole_block_barrier(walk->graph, address) ? WALK_STOP : WALK_ON;
}

// What can be reached from `start` up to, and with, the next whole-block barriers.
static Addresses stretch_from(const FlowGraph *graph, uint64_t start) {
  Addresses stretch = {0};
  VEC_PUSH(stretch, start);
  if (!idiom_is_whole_block_barrier(graph, start))
    flow_graph_walk(&(FlowWalk){.graph = graph, .visit = stop_at_barriers}, start, &stretch);
  return stretch;
}

static bool may_lead_anywhere(const FlowGraph *graph, const Addresses *stretch) {
  VEC_EACH (address, *stretch)
    if (graph->has_blind_jump && flow_graph_flow(graph, *address).kind == FLOW_INDIRECT) return true;
  return false;
}

// A block's warps leave each barrier together, so they are all downstream of the same one, or of the entry.
static bool *phase_of(Code barrier) {
  const FlowGraph *graph = code_graph(barrier);
  // A pc may lie just past the last instruction.
  const size_t length = barrier.function->size / INSTRUCTION_SIZE + 1;
  bool *covers = xcalloc(length, sizeof *covers);
  for (uint64_t start = graph->start; flow_graph_has(graph, start); start += INSTRUCTION_SIZE) {
    if (start != graph->start && !idiom_is_whole_block_barrier(graph, start - INSTRUCTION_SIZE)) continue;
    AUTO_FREE Addresses stretch = stretch_from(graph, start);
    if (may_lead_anywhere(graph, &stretch)) memset(covers, true, length);
    if (!addresses_contain(&stretch, barrier.address)) continue;
    VEC_EACH (address, stretch) covers[flow_graph_position(graph, *address)] = true;
  }
  return covers;
}

void phases_deinit(Phases *phases) {
  VEC_EACH (phase, *phases) free(phase->covers);
  VEC_FREE(*phases);
}

// Whether a warp at `code` can only have got there through the barrier. Only a kernel's own code can tell: a
// function may be called again.
static bool is_beyond(Phases *phases, Code barrier, Code code) {
  if (code.function != barrier.function || !barrier.function->is_kernel || !is_whole_block_barrier(barrier))
    return false;
  const Phase *phase = NULL;
  VEC_EACH (known, *phases)
    if (known->barrier_pc == code_pc(barrier)) phase = known;
  if (!phase) {
    VEC_PUSH(*phases, (Phase){code_pc(barrier), phase_of(barrier)});
    phase = &phases->items[phases->count - 1];
  }
  // A warp just past another barrier may be waiting there.
  const Code behind = barrier_behind(code);
  return !phase->covers[position_in(code)] && !(behind.function && phase->covers[position_in(behind)]);
}

bool waits_at_barrier(const Program *program, Phases *phases, Thread thread, const Warp *block,
                      size_t warp_count) {
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  const Code here = program_locate(program, thread.warp->pc[thread.lane]);
  const Code barrier = barrier_near(here, is_active);
  if (!barrier.function || (is_active && thread.warp->trapped)) return false;
  if (!is_active) return true;
  if (!barrier_behind(here).function) return thread.warp->active != thread.warp->valid;
  // A named barrier may be waiting for threads that have exited.
  bool someone_is_missing = is_block_barrier(barrier) && !is_whole_block_barrier(barrier);
  for (const Warp *other = block; other < block + warp_count; other++) {
    const Code code = program_locate(program, other->pc[warp_leader(other)]);
    const bool is_beside =
        code.function == barrier.function && barrier_behind(code).address == barrier.address;
    if (is_beside ? other->trapped : is_beyond(phases, barrier, code)) return false;
    someone_is_missing |= !is_beside || other->active != other->valid;
  }
  return someone_is_missing;
}
