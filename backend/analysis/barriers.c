#include "backend/analysis/barriers.h"

#include "backend/symbols/instruction.h"

// How far a barrier is looked for; -G pads with moves and with branches to the next instruction.
enum { LOOK_AHEAD = 6 };

Code barrier_near(Code code, bool is_active) {
  if (barrier_behind(code).function || is_active) return barrier_behind(code);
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

static size_t position_in(Code code) { return (code.address - code.function->start) / INSTRUCTION_SIZE; }
static size_t length_of(const Function *function) { return function->size / INSTRUCTION_SIZE + 1; }

// Marks what can be reached from `start` up to, and with, the next whole-block barriers.
static void flood(Code start, bool *reached) {
  AUTO_FREE VEC(Code) pending = {0};
  VEC_PUSH(pending, start);
  while (pending.count) {
    const Code code = pending.items[--pending.count];
    const Flow flow = instruction_flow(code);
    if (flow.kind == FLOW_UNKNOWN || reached[position_in(code)]) continue;
    reached[position_in(code)] = true;
    if (flow.kind == FLOW_INDIRECT) memset(reached, true, length_of(code.function));
    if (flow.kind == FLOW_BRANCH) VEC_PUSH(pending, (Code){code.function, flow.target});
    const bool ends =
        !flow.conditional && (flow.kind == FLOW_BRANCH || flow.kind == FLOW_EXIT || flow.kind == FLOW_RETURN);
    if (!ends && !is_whole_block_barrier(code)) VEC_PUSH(pending, code_step(code, 1));
  }
}

// A block's warps leave each barrier together, so they are all downstream of the same one, or of the entry.
static bool *phase_of(Code barrier) {
  const size_t length = length_of(barrier.function);
  bool *covers = xcalloc(length, sizeof *covers);
  for (Code start = {barrier.function, barrier.function->start}; instruction_flow(start).kind != FLOW_UNKNOWN;
       start = code_step(start, 1)) {
    if (position_in(start) && !is_whole_block_barrier(code_step(start, -1))) continue;
    AUTO_FREE bool *reached = xcalloc(length, sizeof *reached);
    flood(start, reached);
    for (size_t at = 0; at < length && reached[position_in(barrier)]; at++) covers[at] |= reached[at];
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
  const Code barrier = barrier_near(program_locate(program, thread.warp->pc[thread.lane]), is_active);
  if (!barrier.function || (is_active && thread.warp->trapped)) return false;
  if (!is_active) return true;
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
