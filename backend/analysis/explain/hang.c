#include "backend/analysis/explain/hang.h"

#include "backend/analysis/explain/naming.h"
#include "backend/base/file.h"
#include "backend/symbols/code_flow.h"

enum { MOST_KINDS_TOLD = 8 };

// The threads of one block that do one thing in one place.
typedef struct {
  LaneGroup lead;  // the first of them
  SourceLine place;
  Addresses threads;
} WaitGroup;

typedef VEC(WaitGroup) WaitGroups;

typedef struct {
  CodeAnalysis *analysis;
  Sources *sources;
  const Grid *grid;
  Dim3 block;
  WaitGroups groups;  // the largest first
  Addresses exited;
} Scene;

static int compare_groups(const void *a, const void *b) {
  return COMPARE(((const WaitGroup *)b)->threads.count, ((const WaitGroup *)a)->threads.count);
}

// A loop's line is that of its outermost frame: a poll is often a call.
static SourceLine place_of(const CodeAnalysis *analysis, const LaneGroup *lead) {
  const Code code = lead->read.function ? lead->read : lead->code;
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  const SourcePosition *outermost = places.count ? &places.items[places.count - 1] : NULL;
  if (lead->kind == WAIT_LOOP && outermost && outermost->file) return place_line(outermost);
  return own_place(analysis, code, lead->first);
}

// The group of the threads that do the same as these lanes, which is added if it is new.
static WaitGroup *group_for(Scene *scene, const LaneGroup *lanes) {
  VEC_EACH (known, scene->groups)
    if (known->lead.kind == lanes->kind && code_pc(known->lead.code) == code_pc(lanes->code)) return known;
  VEC_PUSH(scene->groups, (WaitGroup){.lead = *lanes, .place = place_of(scene->analysis, lanes)});
  return &scene->groups.items[scene->groups.count - 1];
}

static void set_scene(Scene *scene, const LaneGroup *lane_groups, size_t count) {
  bool is_resident[MAX_BLOCK_THREADS] = {false};
  scene->grid = lane_groups->first.grid;
  scene->block = lane_groups->first.warp->block;
  for (const LaneGroup *lanes = lane_groups; lanes < lane_groups + count; lanes++) {
    WaitGroup *group = group_for(scene, lanes);
    EACH_LANE (lane, lanes->lanes) {
      const uint32_t thread = lanes->first.warp->first_thread + lane;
      VEC_PUSH(group->threads, thread);
      is_resident[thread % MAX_BLOCK_THREADS] = true;
    }
  }
  VEC_EACH (group, scene->groups) addresses_sort(&group->threads);
  VEC_SORT(scene->groups, compare_groups);
  for (uint64_t thread = 0; thread < MIN(dim3_volume(scene->grid->block_dim), MAX_BLOCK_THREADS); thread++)
    if (!is_resident[thread]) VEC_PUSH(scene->exited, thread);
}

static void scene_deinit(Scene *scene) {
  VEC_EACH (group, scene->groups) VEC_FREE(group->threads);
  VEC_FREE(scene->groups);
  VEC_FREE(scene->exited);
}

static bool waits(const WaitGroup *group) { return group->lead.kind <= WAIT_WARP; }

static size_t threads_doing(const Scene *scene, WaitKind kind) {
  size_t count = 0;
  VEC_EACH (group, scene->groups) count += group->lead.kind == kind ? group->threads.count : 0;
  return count;
}

// The quorum is 0 unless the barrier says how many threads it is for.
static NamedBarrier barrier_of(const Scene *scene, const WaitGroup *group) {
  const Instruction *instruction =
      group->lead.kind == WAIT_BARRIER ? instruction_at(scene->analysis, group->lead.code) : NULL;
  NamedBarrier barrier;
  return instruction && instruction_named_barrier(instruction, &barrier) ? barrier : (NamedBarrier){0};
}

// A block is stuck if some wait and nobody is on the way, or if all poll. Many threads in an ordinary loop
// are just at work.
static bool is_stuck(const Scene *scene) {
  const size_t waiting = threads_doing(scene, WAIT_BARRIER) + threads_doing(scene, WAIT_WARP),
               looping = threads_doing(scene, WAIT_LOOP);
  if (threads_doing(scene, WAIT_NONE) || looping > WARP_SIZE || (looping && looping >= waiting)) return false;
  const WaitGroup *only = scene->groups.count == 1 && waits(scene->groups.items) ? scene->groups.items : NULL;
  return !only || barrier_of(scene, only).quorum > only->threads.count;
}

static void add_polled(const Scene *scene, const WaitGroup *group, Text *text, Culprit *sample) {
  const Thread thread = group->lead.first;
  const Operand *operand = instruction_access(instruction_at(scene->analysis, group->lead.read), 0);
  LaneMask sure;
  if (!operand) return;
  const Access access =
      backtrack_access(scene->analysis, group->lead.read, operand, thread, lane_bit(thread.lane), &sure);
  const LaneAccess *lane = &access.lanes[thread.lane];
  if (!lane_has_address(lane)) return;
  const Naming naming =
      name_address(scene->analysis, thread, &access, source_line_text(scene->sources, group->place));
  *sample = (Culprit){.has_address = true, .address = lane->raw};
  if (group->lead.kind == WAIT_MBARRIER) {
    text_printf(text, " (shared address 0x%lx)", lane->place.offset);
    return;
  }
  if (*naming.element.text) text_printf(text, " reading `%s`", naming.element.text);
  if (!*naming.element.text) text_printf(text, " reading 0x%lx", lane->raw);
  uint64_t value = 0;
  if (target_read(scene->analysis->inspector.target, thread, lane->place, &value,
                  MIN(access.size, sizeof value)) == KNOWN)
    text_printf(text, " (%lu)", value);
}

// As in "spins on line 9 reading `*flag` (0)".
static void add_doing(const Scene *scene, const WaitGroup *group, Text *text, Culprit *sample) {
  const char *ending = group->threads.count == 1 ? "s" : "";
  const NamedBarrier barrier = barrier_of(scene, group);
  const Instruction *wait = waits(group) ? instruction_at(scene->analysis, group->lead.code) : NULL;
  const bool is_syncwarp = wait && instruction_operation(wait) == OPERATION_WARP_SYNC;
  switch (group->lead.kind) {
    case WAIT_BARRIER:
      if (barrier.quorum)
        text_printf(text, "wait%s at barrier %lu, which is for %lu threads,", ending, barrier.number,
                    barrier.quorum);
      else
        text_printf(text, "wait%s at the barrier", ending);
      break;
    case WAIT_WARP:
      text_printf(text, "wait%s %s", ending, is_syncwarp ? "at __syncwarp" : "for the rest of the warp");
      break;
    case WAIT_MBARRIER: text_printf(text, "poll%s an mbarrier", ending); break;
    default: text_printf(text, group->lead.kind == WAIT_POLL ? "spin%s" : "loop%s", ending);
  }
  if (group->place.file) text_printf(text, " on line %u", group->place.line);
  if (!group->place.file && group->lead.code.function)
    text_printf(text, " in %s", function_name(group->lead.code.function));
  if (group->lead.read.function) add_polled(scene, group, text, sample);
}

static void add_culprits(const Scene *scene, const Addresses *threads, Culprit sample, Draft *draft) {
  VEC_EACH (thread, *threads) {
    sample.thread = (ThreadId){scene->grid->device, scene->grid->id, scene->block,
                               dim3_unflatten(*thread, scene->grid->block_dim)};
    VEC_PUSH(draft->culprits, sample);
  }
}

static int suspicion_of(const WaitGroup *group) {
  if (!waits(group)) return 2;
  return group->lead.kind == WAIT_WARP ? 1 : 0;
}

// Those that the rest wait for: whoever does not wait; or else lanes that keep their warp from the barrier;
// or else the fewest.
static const WaitGroup *find_awaited(const Scene *scene) {
  const WaitGroup *awaited = NULL;
  VEC_EACH (group, scene->groups)
    if (!awaited || suspicion_of(group) >= suspicion_of(awaited)) awaited = group;
  return awaited;
}

// Returns whether the culprits are beyond doubt, if the block stays as it is.
static bool tell_story(const Scene *scene, Text *text, Draft *draft, AnswerRow *row) {
  const WaitGroup *awaited = find_awaited(scene);
  const bool is_alone = scene->groups.count == 1,
             blames_exited = is_alone && scene->exited.count && awaited->lead.kind != WAIT_POLL;
  Culprit sample = {0};
  VEC_EACH (group, scene->groups) {
    if (group == awaited && !is_alone) continue;
    if (text->length)
      text_printf(text, ", and %zu ", group->threads.count);
    else
      text_printf(text, "%zu thread%s of block %s ", group->threads.count, plural(group->threads.count),
                  dim3_label(scene->block, scene->grid->grid_dim).text);
    add_doing(scene, group, text, &sample);
  }
  if (!is_alone) {
    sample = (Culprit){0};
    text_add(text, scene->groups.count > 2 ? ", for " : " for ");
    add_thread_list(text, &awaited->threads, scene->grid->block_dim);
    text_add(text, ", which ");
    add_doing(scene, awaited, text, &sample);
    if (waits(awaited)) text_add(text, ", so neither can go on");
  } else if (blames_exited) {
    text_add(text, ", but ");
    add_thread_list(text, &scene->exited, scene->grid->block_dim);
    text_printf(text, " %s exited", scene->exited.count == 1 ? "has" : "have");
  }
  text_add(text, ".");
  add_culprits(scene, blames_exited ? &scene->exited : &awaited->threads,
               blames_exited ? (Culprit){0} : sample, draft);
  draft_set_place(draft, awaited->place);
  *row = (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread_id(awaited->lead.first)};
  // In a deadlock, or when all poll, who is wrong is a matter of intent.
  return !is_alone && awaited->lead.kind == WAIT_POLL &&
         threads_doing(scene, WAIT_POLL) == awaited->threads.count && !threads_doing(scene, WAIT_LOOP);
}

// Blocks with the same kind of trouble in the same places share one story.
static uint64_t story_key(const Scene *scene) {
  uint64_t key = scene->exited.count > 0;
  VEC_EACH (group, scene->groups)
    key += (code_pc(group->lead.code) * 8 + group->lead.kind) * 0x9e3779b97f4a7c15;
  return key;
}

static void add_group_rows(const Scene *scene, Draft *draft) {
  for (size_t at = scene->groups.count; scene->groups.count > 1 && at--;) {
    const WaitGroup *group = &scene->groups.items[at];
    AUTO_FREE Text text = {0};
    Culprit unused;
    add_thread_list(&text, &group->threads, scene->grid->block_dim);
    text_add(&text, " ");
    add_doing(scene, group, &text, &unused);
    draft_add(draft,
              (AnswerRow){.has_thread = true, .is_detail = true, .thread = thread_id(group->lead.first)},
              text.data);
  }
}

static const char *verdict_on_hang(const ProgressSamples *samples) {
  if (!samples->count) return "One look cannot tell a hang from a slow moment.";
  if (samples->has_moved) return "Other blocks are getting on, so this may only be slow.";
  return "No thread got anywhere while gputui watched.";
}

static const char *verdict_on_no_hang(const GpuState *gpu, const ProgressSamples *samples) {
  if (!gpu->warp_count) return "No kernel is on the GPU, and nothing has faulted.";
  if (samples->has_moved) return "Nothing has faulted, and the kernel is getting on.";
  if (!samples->count) return "Nothing has faulted, and no thread is seen to wait for one that is stuck.";
  return "Nothing has faulted, and no thread waits for another. They stayed in the same loops while gputui "
         "watched, which may just be long.";
}

static void add_verdict(const CodeAnalysis *analysis, const GpuState *gpu, const ProgressSamples *samples,
                        Draft *draft) {
  draft_add(draft, (AnswerRow){0}, draft->kind ? verdict_on_hang(samples) : verdict_on_no_hang(gpu, samples));
  if (*analysis->trouble.message)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "Telling what a loop reads needs the code. %s",
                           analysis->trouble.message));
}

// One that has been told, for the first of the blocks that share it.
typedef struct {
  uint64_t key;
  size_t row;
  uint64_t more_blocks;
} Story;

typedef VEC(Story) Stories;

static void add_stuck_threads(const Scene *scene, Draft *draft) {
  VEC_EACH (group, scene->groups)
    VEC_EACH (thread, group->threads)
      VEC_PUSH(draft->stuck, (ThreadId){scene->grid->device, scene->grid->id, scene->block,
                                        dim3_unflatten(*thread, scene->grid->block_dim)});
}

// Returns whether the block's culprits are beyond doubt.
static bool add_stuck_block(const Scene *scene, Stories *stories, Draft *draft) {
  AUTO_FREE Text text = {0};
  AnswerRow row;
  const bool is_certain = tell_story(scene, &text, draft, &row);
  draft->kind = TROUBLE_HANG;
  add_stuck_threads(scene, draft);
  const uint64_t key = story_key(scene);
  VEC_EACH (story, *stories) {
    if (story->key != key) continue;
    story->more_blocks++;
    return is_certain;
  }
  if (stories->count == MOST_KINDS_TOLD) return is_certain;
  VEC_PUSH(*stories, (Story){.key = key, .row = draft->rows.count});
  draft_add(draft, row, text.data);
  add_group_rows(scene, draft);
  return is_certain;
}

static void add_block_counts(const Stories *stories, Draft *draft) {
  VEC_EACH (story, *stories) {
    if (!story->more_blocks) continue;
    AnswerRow *row = &draft->rows.items[story->row];
    row->text = arena_format(draft->arena, "%s %s more block%s in the same state.", row->text,
                             with_commas(story->more_blocks).text, story->more_blocks == 1 ? " is" : "s are");
  }
}

void explain_hang(CodeAnalysis *analysis, const GpuState *gpu, const ProgressSamples *samples,
                  Sources *sources, Draft *draft) {
  AUTO_FREE LaneGroups lane_groups = find_lane_groups(analysis, gpu);
  AUTO_FREE Index still = {0};
  VEC_EACH (digest, samples->still) index_put(&still, *digest, 0);

  AUTO_FREE Stories stories = {0};
  bool is_certain = samples->count > 1 && !samples->has_moved;
  for (size_t at = 0, count, unused; at < lane_groups.count; at += count) {
    const LaneGroup *block = lane_groups.items + at;
    count = lane_groups_in_block(&lane_groups, at);
    const bool has_moved = samples->count && !index_find(&still, lane_groups_digest(block, count), &unused);
    if (has_moved) continue;
    __attribute__((cleanup(scene_deinit))) Scene scene = {.analysis = analysis, .sources = sources};
    set_scene(&scene, block, count);
    if (!is_stuck(&scene) || !add_stuck_block(&scene, &stories, draft)) is_certain = false;
  }

  add_block_counts(&stories, draft);
  draft->is_certain = is_certain && draft->kind;
  draft_sort(draft);
  add_verdict(analysis, gpu, samples, draft);
}
