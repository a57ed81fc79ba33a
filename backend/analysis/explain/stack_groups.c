#include "backend/analysis/explain/stack_groups.h"

#include "backend/analysis/explain/own_place.h"
#include "backend/base/index.h"
#include "backend/symbols/owner.h"

static Code shown_code(Inspector inspector, const Survey *survey, Thread thread) {
  return program_locate(inspector.program, survey_shown_pc(survey, inspector.program, thread));
}

static bool is_alike(Inspector inspector, const Survey *survey, Thread thread, Thread like) {
  const SourcePosition own = innermost_place(shown_code(inspector, survey, thread)),
                       other = innermost_place(shown_code(inspector, survey, like));
  return survey_state(survey, thread) == survey_state(survey, like) && place_same_line(&own, &other) &&
         same_text(own.function, other.function);
}

typedef void StackReader(Stack *stack, Inspector inspector, Thread thread);

static size_t find_group(Inspector inspector, const Survey *survey, Thread thread, StackReader *read_stack,
                         StackGroups *groups, Index *index, Arena *arena) {
  AUTO_FREE SourcePositions places = {0};
  AUTO_STACK Stack stack;
  places_at(shown_code(inspector, survey, thread), &places);
  read_stack(&stack, inspector, thread);
  VEC_EACH (frame, stack.frames)
    if (frame->depth) VEC_PUSH(places, frame->place);
  uint64_t key = survey_state(survey, thread);
  VEC_EACH (place, places) {
    const char *name = place->function ? place->function : "";
    key = (key * 31 + place->line) * 0x9e3779b97f4a7c15 + bytes_hash(bytes_of_text(name));
  }
  size_t at = groups->count;
  if (index_find(index, key, &at)) return at;
  index_put(index, key, at);
  VEC_PUSH(*groups, (StackGroup){survey_state(survey, thread), ARENA_COPY_VEC(arena, places), places.count, 0,
                                 thread_id(thread)});
  return at;
}

static int compare_groups(const void *left, const void *right) {
  const StackGroup *a = left, *b = right;
  return a->threads != b->threads ? COMPARE(a->threads, b->threads) : COMPARE(a->depth, b->depth);
}

static StackGroups gather_stacks(Inspector inspector, const Survey *survey, Thread like,
                                 StackReader *read_stack, const Progress *progress, Arena *arena) {
  const GpuState *gpu = survey->gpu;
  StackGroups groups = {0};
  AUTO_FREE Index index = {0};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count && !progress_cancelled(progress);
       warp++) {
    uint64_t last_pc = 0;
    size_t group = SIZE_MAX;
    bool is_in_kernel = false;
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(gpu, warp, lane);
      // In a kernel's own code, the stack follows from the pc.
      if (warp->pc[lane] != last_pc || !is_in_kernel)
        group = !like.warp || is_alike(inspector, survey, thread, like)
                    ? find_group(inspector, survey, thread, read_stack, &groups, &index, arena)
                    : SIZE_MAX;
      const Function *function = program_locate(inspector.program, last_pc = warp->pc[lane]).function;
      is_in_kernel = function && function->is_kernel;
      if (group < groups.count) groups.items[group].threads++;
    }
  }
  VEC_SORT(groups, compare_groups);
  return groups;
}

StackGroups group_by_stack(Inspector inspector, const Survey *survey, Thread like, const Progress *progress,
                           Arena *arena) {
  return gather_stacks(inspector, survey, like, stack_init, progress, arena);
}

static void add_to_line(StackGroups *lines, const StackGroup *stack, const SourcePosition *place) {
  VEC_EACH (line, *lines) {
    if (!place_same_line(line->places, place)) continue;
    line->threads += stack->threads;
    return;
  }
  VEC_PUSH(*lines, (StackGroup){.state = stack->state,
                                .places = place,
                                .depth = 1,
                                .threads = stack->threads,
                                .first = stack->first});
}

StackGroups group_by_own_line(Inspector inspector, const Survey *survey, const Group *group,
                              uint64_t most_read, const Progress *progress, Arena *arena) {
  StackGroups lines = {0};
  const Thread first = gpu_state_find(survey->gpu, group->first);
  if (!first.warp || source_is_own(inspector.sources, group->place.file)) return lines;
  const Function *function = shown_code(inspector, survey, first).function;
  if (!function || (!function->is_kernel && group->threads > most_read)) return lines;

  enum { FEW_THREADS = 256 };
  StackReader *const read_stack = group->threads <= FEW_THREADS ? stack_init_by_rules : stack_init;
  AUTO_FREE StackGroups stacks = gather_stacks(inspector, survey, first, read_stack, progress, arena);
  VEC_EACH (stack, stacks) {
    if (!stack->depth) continue;
    const SourcePosition *place = &stack->places[own_level(inspector.sources, stack->places, stack->depth)];
    if (source_is_own(inspector.sources, place_line(place).file)) add_to_line(&lines, stack, place);
  }
  VEC_SORT(lines, compare_groups);
  return lines;
}
