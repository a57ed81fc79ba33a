#include "backend/analysis/explain/conclude.h"

static void mark_culprits(const Draft *draft, const GpuState *gpu, WarpMarks *marks, Conclusion *conclusion) {
  AUTO_FREE VEC(ThreadId) gone = {0};
  VEC_EACH (culprit, draft->culprits) {
    const Thread thread = gpu_state_find(gpu, culprit->thread);
    if (!thread.warp) {
      VEC_PUSH(gone, culprit->thread);
      continue;
    }
    WarpMarks *warp = &marks[thread.warp - gpu->warps];
    warp->guilty |= lane_bit(thread.lane);
    warp->guilty_pc = culprit->pc;
    conclusion->culprit_count++;
  }
  conclusion->gone = ARENA_COPY_VEC(conclusion->arena, gone);
  conclusion->gone_count = gone.count;
}

static void mark_waiting(const Draft *draft, const GpuState *gpu, WarpMarks *marks) {
  VEC_EACH (stuck, draft->stuck) {
    const Thread thread = gpu_state_find(gpu, *stuck);
    if (thread.warp) marks[thread.warp - gpu->warps].waiting |= lane_bit(thread.lane);
  }
}

// A lane that polls is somewhere in its loop, and is shown at the read, as the explanation has it. One that
// polls an mbarrier waits, also where that is no hang.
static void mark_polls(const LaneGroups *groups, const GpuState *gpu, WarpMarks *marks) {
  VEC_EACH (group, *groups) {
    WarpMarks *warp = &marks[group->first.warp - gpu->warps];
    if (group->kind == WAIT_MBARRIER) warp->waiting |= group->lanes;
    const bool is_guilty = group->lanes & warp->guilty && !warp->guilty_pc && !group->first.warp->fault.code;
    if (is_guilty && group->kind != WAIT_NONE) warp->guilty_pc = code_pc(group->code);
    if (!group->read.function) continue;
    const uint64_t pc = code_pc(group->read);
    if (is_guilty) warp->guilty_pc = pc;
    if (group->lanes & warp->waiting & ~warp->guilty && !warp->polling) warp->polling_pc = pc;
    if (pc == warp->polling_pc) warp->polling |= group->lanes;
  }
}

static bool has_bad_value(const Draft *draft) {
  const bool has_address = draft->culprits.count && draft->culprits.items[0].has_address;
  return draft->kind == TROUBLE_FAULT &&
         (has_address || draft->cause == CAUSE_TRAP || draft->cause == CAUSE_ASSERT);
}

const Conclusion *conclusion_create(const Draft *draft, const LaneGroups *groups, const GpuState *gpu,
                                    const Inspector *inspector, const Addresses *breakpoints) {
  Arena *arena = arena_create();
  Conclusion *conclusion = ARENA_NEW(arena, Conclusion, 1);
  *conclusion = (Conclusion){.arena = arena,
                             .place = draft->place,
                             .is_certain = draft->is_certain,
                             .has_bad_value = has_bad_value(draft),
                             .is_cut_short = draft->is_cut_short};
  AUTO_FREE WarpMarks *marks = xcalloc(gpu->warp_count + 1, sizeof *marks);
  mark_culprits(draft, gpu, marks, conclusion);
  mark_waiting(draft, gpu, marks);
  mark_polls(groups, gpu, marks);

  conclusion->answer = draft_answer(draft, TOPIC_TROUBLE);
  conclusion->survey = survey_create(gpu, inspector, breakpoints, marks);
  Arena *const parts[] = {conclusion->answer->arena, conclusion->survey->arena};
  for (size_t at = 0; at < COUNT_OF(parts); at++) {
    arena_hold(arena, parts[at]);
    arena_release(parts[at]);
  }
  return conclusion;
}
