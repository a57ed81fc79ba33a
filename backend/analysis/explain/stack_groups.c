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

typedef struct {
  Inspector inspector;
  const Survey *survey;
  Arena *arena;
  CallTree *tree;         // NULL if only the target is believed about callers
  uint64_t most_threads;  // that there are to be found
} Grouping;

// Whether the thread's callers follow from its pc. A fault may have come of a wild jump.
static bool find_sole_way(const Grouping *grouping, Thread thread, Codes *calls) {
  const Program *program = grouping->inspector.program;
  const Function *function = program_locate(program, thread.warp->pc[thread.lane]).function;
  const bool trusts_code = grouping->tree && !thread.warp->fault.code;
  Function *kernel = trusts_code ? program_locate(program, thread.grid->entry).function : NULL;
  return call_tree_sole_way(grouping->tree, kernel, function, calls);
}

// Returns whether they follow from the pc.
static bool add_callers(const Grouping *grouping, Thread thread, SourcePositions *places) {
  AUTO_FREE Codes calls = {0};
  if (find_sole_way(grouping, thread, &calls)) {
    AUTO_FREE SourcePositions callers = {0};
    VEC_EACH (call, calls) {
      places_at(*call, &callers);
      VEC_EACH (caller, callers) VEC_PUSH(*places, *caller);
    }
    return true;
  }
  AUTO_STACK Stack stack;
  stack_init(&stack, grouping->inspector, thread);
  VEC_EACH (frame, stack.frames)
    if (frame->depth) VEC_PUSH(*places, frame->place);
  return false;
}

typedef struct {
  size_t group;       // SIZE_MAX for none
  bool holds_for_pc;  // and so for the warp's other lanes that stand there
} Membership;

static Membership find_group(const Grouping *grouping, Thread thread, StackGroups *groups, Index *index) {
  const ThreadState state = survey_state(grouping->survey, thread);
  AUTO_FREE SourcePositions places = {0};
  places_at(shown_code(grouping->inspector, grouping->survey, thread), &places);
  Membership found = {.group = groups->count, .holds_for_pc = add_callers(grouping, thread, &places)};
  uint64_t key = state;
  VEC_EACH (place, places) {
    const char *name = place->function ? place->function : "";
    key = (key * 31 + place->line) * 0x9e3779b97f4a7c15 + bytes_hash(bytes_of_text(name));
  }
  if (index_find(index, key, &found.group)) return found;
  index_put(index, key, found.group);
  VEC_PUSH(*groups,
           (StackGroup){state, ARENA_COPY_VEC(grouping->arena, places), places.count, 0, thread_id(thread)});
  return found;
}

static int compare_groups(const void *left, const void *right) {
  const StackGroup *a = left, *b = right;
  return a->threads != b->threads ? COMPARE(a->threads, b->threads) : COMPARE(a->depth, b->depth);
}

static StackGroups find_groups(const Grouping *grouping, Thread like, const Progress *progress) {
  const GpuState *gpu = grouping->survey->gpu;
  StackGroups groups = {0};
  AUTO_FREE Index index = {0};
  uint64_t found = 0;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (found >= grouping->most_threads || progress_cancelled(progress)) break;
    Membership last = {.holds_for_pc = false};
    Thread last_thread = {0};
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(gpu, warp, lane);
      const bool is_as_last =
          last.holds_for_pc && warp->pc[lane] == warp->pc[last_thread.lane] &&
          survey_state(grouping->survey, thread) == survey_state(grouping->survey, last_thread);
      if (!is_as_last)
        last = !like.warp || is_alike(grouping->inspector, grouping->survey, thread, like)
                   ? find_group(grouping, thread, &groups, &index)
                   : (Membership){.group = SIZE_MAX, .holds_for_pc = true};
      last_thread = thread;
      if (last.group >= groups.count) continue;
      groups.items[last.group].threads++;
      found++;
    }
  }
  VEC_SORT(groups, compare_groups);
  return groups;
}

StackGroups group_by_stack(Inspector inspector, const Survey *survey, Thread like, const Progress *progress,
                           Arena *arena) {
  return find_groups(
      &(Grouping){.inspector = inspector, .survey = survey, .arena = arena, .most_threads = UINT64_MAX}, like,
      progress);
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

StackGroups group_by_own_line(Inspector inspector, const Survey *survey, const Group *group, CallTree *tree,
                              uint64_t most_read, const Progress *progress, Arena *arena) {
  StackGroups lines = {0};
  const Thread first = gpu_state_find(survey->gpu, group->first);
  if (!first.warp || source_is_own(inspector.sources, group->place.file)) return lines;
  if (!shown_code(inspector, survey, first).function) return lines;
  // A failed assertion's group is that of its call, and so may have only some of the threads that are alike.
  const uint64_t most_threads = group->state == STATE_FAULT ? UINT64_MAX : group->threads;
  const Grouping grouping = {
      .inspector = inspector, .survey = survey, .arena = arena, .tree = tree, .most_threads = most_threads};
  AUTO_FREE Codes calls = {0};
  if (group->threads > most_read && !find_sole_way(&grouping, first, &calls)) return lines;

  AUTO_FREE StackGroups stacks = find_groups(&grouping, first, progress);
  VEC_EACH (stack, stacks) {
    if (!stack->depth) continue;
    const SourcePosition *place = &stack->places[own_level(inspector.sources, stack->places, stack->depth)];
    if (source_is_own(inspector.sources, place_line(place).file)) add_to_line(&lines, stack, place);
  }
  VEC_SORT(lines, compare_groups);
  return lines;
}
