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

// The end of the code after a barrier that a warp can be in only if the barrier has opened: code that no
// branch skips into, and from which there is no way back to the barrier but through another one.
static uint64_t end_of_aftermath(Code barrier) {
  uint64_t end = barrier.function->start + barrier.function->size;
  for (Code at = {barrier.function, barrier.function->start}; at.address < end; at = code_step(at, 1)) {
    const Flow flow = instruction_flow(at);
    const bool is_after = at.address > barrier.address;
    if (flow.kind == FLOW_BRANCH && !is_after && flow.target > barrier.address) end = MIN(end, flow.target);
    if (flow.kind == FLOW_BARRIER && is_after) return at.address + INSTRUCTION_SIZE;
    if (flow.kind == FLOW_BRANCH && is_after && flow.target <= barrier.address) return barrier.address;
  }
  return end;
}

bool waits_at_barrier(const Program *program, Thread thread, const Warp *block, size_t warp_count) {
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  const Code barrier = barrier_near(program_locate(program, thread.warp->pc[thread.lane]), is_active);
  if (!barrier.function || (is_active && thread.warp->trapped)) return false;
  if (!is_active) return true;
  bool someone_is_missing = false;
  uint64_t end = 0;
  for (const Warp *other = block; other < block + warp_count; other++) {
    const Code code = program_locate(program, other->pc[warp_leader(other)]);
    const bool is_beside =
        code.function == barrier.function && barrier_behind(code).address == barrier.address;
    if (is_beside && other->trapped) return false;
    someone_is_missing |= !is_beside || other->active != other->valid;
    if (is_beside || code.function != barrier.function || code.address <= barrier.address) continue;
    if (!end) end = end_of_aftermath(barrier);
    if (code.address < end) return false;
  }
  return someone_is_missing;
}
