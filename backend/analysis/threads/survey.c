// A full GPU has a quarter of a million threads, and each stop and each step waits for its survey. But they
// stand at few instructions. So symbols are asked once for each pc, and the lanes of a warp that are alike
// are counted together.
#include "backend/analysis/threads/survey.h"

#include "backend/analysis/threads/barriers.h"
#include "backend/base/index.h"
#include "backend/symbols/code_flow.h"
#include "backend/values/stack.h"

// What is known of one instruction at which threads are shown.
typedef struct {
  PcCount count;
  const char *function;
  const size_t *lines;  // into Surveyor.lines, innermost first
  size_t line_count;
  size_t last_warp;  // warps come in order, so this keeps one that has diverged from counting twice
  uint64_t function_hash;
  bool is_near_barrier[2];  // for a lane that is not active, and for one that is
} Spot;

typedef struct {
  LineCount count;
  size_t last_warp;
} Line;

typedef struct {
  Group group;
  size_t last_warp;
} Tally;

typedef struct {
  Arena *arena;
  const GpuState *gpu;
  Target *target;
  const Program *program;
  const Addresses *breakpoints;
  const WarpMarks *marks;
  Phases phases;
  VEC(Spot) spots;
  VEC(Line) lines;
  VEC(Tally) tallies;
  Index spots_by_pc, lines_by_hash, tallies_by_hash;
} Surveyor;

const char *state_name(ThreadState state) {
  static const char *const names[STATE_COUNT] = {"not resident", "elsewhere", "barrier", "breakpoint",
                                                 "diverged",     "waiting",   "fault"};
  return names[state];
}

static uint64_t mix(const char *text, uint64_t number) {
  return bytes_hash(bytes_of_text(text ? text : "")) ^ number * 0x9e3779b97f4a7c15;
}

static size_t line_for(Surveyor *surveyor, const SourcePosition *place) {
  const uint64_t key = mix(place->file->path, place->line);
  size_t at = surveyor->lines.count;
  if (index_find(&surveyor->lines_by_hash, key, &at)) return at;
  index_put(&surveyor->lines_by_hash, key, at);
  const SourceLine line = {.file = arena_strdup(surveyor->arena, place->file->path), .line = place->line};
  VEC_PUSH(surveyor->lines, (Line){.count = {.place = line}, .last_warp = SIZE_MAX});
  return at;
}

// Inlined code counts on the lines that call it too, or the user's source would show no warp while all are in
// a header's function.
static Spot look_up_spot(Surveyor *surveyor, uint64_t pc) {
  const Code code = program_locate(surveyor->program, pc);
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  size_t *lines = ARENA_NEW(surveyor->arena, size_t, places.count);
  size_t line_count = 0;
  VEC_EACH (place, places)
    if (place->file) lines[line_count++] = line_for(surveyor, place);

  const char *function = places.count ? arena_strdup(surveyor->arena, places.items->function) : NULL;
  return (Spot){.count = {.pc = pc},
                .function = function,
                .lines = lines,
                .line_count = line_count,
                .last_warp = SIZE_MAX,
                .function_hash = mix(function, 0),
                .is_near_barrier = {barrier_near(code, false).function != NULL,
                                    barrier_near(code, true).function != NULL}};
}

// It lasts until the next call.
static Spot *spot_for(Surveyor *surveyor, uint64_t pc) {
  size_t at = surveyor->spots.count;
  if (!index_find(&surveyor->spots_by_pc, pc, &at)) {
    const Spot spot = look_up_spot(surveyor, pc);
    index_put(&surveyor->spots_by_pc, pc, at);
    VEC_PUSH(surveyor->spots, spot);
  }
  return &surveyor->spots.items[at];
}

static SourceLine place_of(const Surveyor *surveyor, const Spot *spot) {
  return spot->line_count ? surveyor->lines.items[*spot->lines].count.place : (SourceLine){0};
}

static void count_at(Surveyor *surveyor, Spot *spot, size_t warp, ThreadState state) {
  spot->count.warps += spot->last_warp != warp;
  spot->count.state = MAX(spot->count.state, state);
  spot->last_warp = warp;
  for (size_t i = 0; i < spot->line_count; i++) {
    Line *line = &surveyor->lines.items[spot->lines[i]];
    line->count.warps += line->last_warp != warp;
    line->count.state = MAX(line->count.state, state);
    line->last_warp = warp;
  }
}

static WarpMarks marks_of(const GpuState *gpu, const WarpMarks *marks, const Warp *warp) {
  return marks ? marks[warp - gpu->warps] : (WarpMarks){0};
}

// A warp that waits at a barrier has the pc of the instruction after it, and one that has faulted has run on
// a little. Shown there, each would seem to be on a line that has nothing to do with it.
static uint64_t shown_pc(const Program *program, Thread thread, ThreadState state, WarpMarks marks) {
  const uint64_t pc = thread.warp->pc[thread.lane];
  // The innocent lanes that ran beside a culprit are shown with it.
  const bool was_beside = marks.guilty && pc == thread.warp->pc[next_lane(marks.guilty, 0)];
  if (marks.guilty_pc && (state == STATE_FAULT || was_beside)) return marks.guilty_pc;
  if (state == STATE_WAITING && has_lane(marks.polling, thread.lane)) return marks.polling_pc;
  if (state == STATE_FAULT && thread.warp->fault.has_pc) return thread.warp->fault.pc;
  if (state != STATE_BARRIER) return pc;
  return code_pc(barrier_near(program_locate(program, pc), has_lane(thread.warp->active, thread.lane)));
}

static uint64_t nearest_call_with_line(const Surveyor *surveyor, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, (Inspector){.target = surveyor->target, .program = surveyor->program}, thread);
  const Frame *frame = &stack.frames.items[stack_first_with_line(&stack)];
  return frame->depth ? code_pc(frame->code) : 0;
}

// Threads are of one group if they have the same function, innermost line and state.
static uint64_t group_key(uint64_t function_hash, const Spot *spot, ThreadState state) {
  const size_t line = spot->line_count ? *spot->lines + 1 : 0;
  return function_hash ^ mix(NULL, line * STATE_COUNT + state);
}

// If there is none yet, it starts as `group`, with this thread as its first.
static Tally *tally_for(Surveyor *surveyor, uint64_t key, Group group, Thread thread) {
  size_t at = surveyor->tallies.count;
  if (!index_find(&surveyor->tallies_by_hash, key, &at)) {
    index_put(&surveyor->tallies_by_hash, key, at);
    group.first = thread_id(thread);
    VEC_PUSH(surveyor->tallies, (Tally){.group = group, .last_warp = SIZE_MAX});
  }
  return &surveyor->tallies.items[at];
}

// Counts `lanes` threads that are all like `thread`, and gives their place.
static SourceLine count_threads(Surveyor *surveyor, Thread thread, LaneMask lanes, ThreadState state) {
  const size_t warp = (size_t)(thread.warp - surveyor->gpu->warps);
  const uint32_t stopped_line = place_of(surveyor, spot_for(surveyor, thread.warp->pc[thread.lane])).line;
  const WarpMarks marks = marks_of(surveyor->gpu, surveyor->marks, thread.warp);
  Spot *spot = spot_for(surveyor, shown_pc(surveyor->program, thread, state, marks));
  count_at(surveyor, spot, warp, state);
  Group group = {.state = state,
                 .function = spot->function,
                 .place = place_of(surveyor, spot),
                 .stopped_line = stopped_line};
  const uint64_t function_hash = spot->function_hash;

  // A failed assertion stops in library code; its place is the call.
  const bool has_faulted_in_library = state == STATE_FAULT && !group.place.line;
  const uint64_t call = has_faulted_in_library ? nearest_call_with_line(surveyor, thread) : 0;
  if (call) {
    spot = spot_for(surveyor, call);
    count_at(surveyor, spot, warp, state);
    group.place = place_of(surveyor, spot);
    group.stopped_line = group.place.line;
  }

  Tally *tally = tally_for(surveyor, group_key(function_hash, spot, state), group, thread);
  tally->group.threads += (uint64_t)count_lanes(lanes);
  tally->group.warps += tally->last_warp != warp;
  tally->last_warp = warp;
  return group.place;
}

static bool is_at_barrier(Surveyor *surveyor, Thread thread, const BlockSurvey *block) {
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  if (!spot_for(surveyor, thread.warp->pc[thread.lane])->is_near_barrier[is_active]) return false;
  const Warp *first = surveyor->gpu->warps + block->first_warp;
  return waits_at_barrier(surveyor->program, &surveyor->phases, thread, first, block->warp_count);
}

// Stepping one warp makes the driver forget that the others had trapped, so a warp that merely stands on a
// breakpoint counts as at it. But a warp that waits at a barrier stands on the next instruction too, and has
// not reached a breakpoint there. Hence the order: a trap, then a barrier, then the pc alone.
static ThreadState state_of(Surveyor *surveyor, Thread thread, const BlockSurvey *block) {
  const Warp *warp = thread.warp;
  const bool is_active = has_lane(warp->active, thread.lane);
  const WarpMarks marks = marks_of(surveyor->gpu, surveyor->marks, warp);
  if (has_lane(marks.guilty, thread.lane)) return STATE_FAULT;
  if (is_active && warp->fault.code) return marks.guilty ? STATE_ELSEWHERE : STATE_FAULT;

  const bool has_breakpoint =
      is_active && surveyor->breakpoints && addresses_contain(surveyor->breakpoints, warp->pc[thread.lane]);
  if (is_active && warp->trapped && (!surveyor->breakpoints || has_breakpoint || warp->is_held))
    return STATE_BREAKPOINT;
  if (is_at_barrier(surveyor, thread, block)) return STATE_BARRIER;
  if (has_breakpoint) return STATE_BREAKPOINT;
  if (has_lane(marks.waiting, thread.lane)) return STATE_WAITING;
  return warp->active == warp->valid ? STATE_ELSEWHERE : STATE_DIVERGED;
}

static LaneMask side_of(LaneMask lanes, uint32_t model) { return has_lane(lanes, model) ? lanes : ~lanes; }

// Those at the same pc, as active, and marked the same.
static LaneMask lanes_like(const Warp *warp, WarpMarks marks, uint32_t model) {
  LaneMask alike =
      side_of(warp->active, model) & side_of(marks.guilty, model) & side_of(marks.waiting, model);
  const bool has_one_pc = memcmp(warp->pc, warp->pc + 1, sizeof warp->pc - sizeof *warp->pc) == 0;
  if (has_one_pc) return alike;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    if (warp->pc[lane] != warp->pc[model]) alike &= ~lane_bit(lane);
  return alike;
}

static WarpSurvey survey_warp(Surveyor *surveyor, const Warp *warp, const BlockSurvey *block) {
  const WarpMarks marks = marks_of(surveyor->gpu, surveyor->marks, warp);
  WarpSurvey result = {0};
  for (LaneMask left = warp->valid; left;) {
    const Thread thread = gpu_state_thread(surveyor->gpu, warp, next_lane(left, 0));
    const ThreadState state = state_of(surveyor, thread, block);
    const LaneMask alike = left & lanes_like(warp, marks, thread.lane);
    if (alike == UINT32_MAX)
      memset(result.lanes, (int)state, sizeof result.lanes);
    else
      EACH_LANE (lane, alike) result.lanes[lane] = (uint8_t)state;
    const SourceLine place = count_threads(surveyor, thread, alike, state);
    if (has_lane(alike, warp_leader(warp))) result.place = place;
    result.state = MAX(result.state, state);
    left &= ~alike;
  }
  // A breakpoint in a branch splits its warp, and is still what the user is looking for.
  if (result.lanes[warp_leader(warp)] == STATE_BREAKPOINT && !marks.guilty) result.state = STATE_BREAKPOINT;
  return result;
}

static void survey_blocks(Surveyor *surveyor, Survey *survey) {
  const GpuState *gpu = surveyor->gpu;
  WarpSurvey *warps = ARENA_NEW(survey->arena, WarpSurvey, gpu->warp_count);
  AUTO_FREE VEC(BlockSurvey) blocks = {0};
  for (uint32_t first = 0, end = 0; first < gpu->warp_count; first = end) {
    end = (uint32_t)(gpu_state_block(gpu, &gpu->warps[first]).end - gpu->warps);
    BlockSurvey block = {.first_warp = first, .warp_count = end - first, .state = STATE_ABSENT};
    for (uint32_t at = first; at < end; at++) {
      warps[at] = survey_warp(surveyor, &gpu->warps[at], &block);
      block.state = MAX(block.state, warps[at].state);
      survey->warps_in[warps[at].state]++;
      survey->thread_count += (uint64_t)count_lanes(gpu->warps[at].valid);
    }
    VEC_PUSH(blocks, block);
  }
  survey->warps = warps;
  survey->blocks = ARENA_COPY_VEC(survey->arena, blocks);
  survey->block_count = blocks.count;
}

static int compare_groups(const void *left, const void *right) {
  const Group *a = left, *b = right;
  if (a->threads != b->threads) return COMPARE(a->threads, b->threads);
  return a->state != b->state ? COMPARE(b->state, a->state) : COMPARE(a->place.line, b->place.line);
}

static int compare_pcs(const void *a, const void *b) {
  return COMPARE(((const PcCount *)a)->pc, ((const PcCount *)b)->pc);
}

static void collect_counts(const Surveyor *surveyor, Survey *survey) {
  Group *groups = ARENA_NEW(survey->arena, Group, surveyor->tallies.count);
  PcCount *pcs = ARENA_NEW(survey->arena, PcCount, surveyor->spots.count);
  LineCount *lines = ARENA_NEW(survey->arena, LineCount, surveyor->lines.count);
  VEC_EACH (tally, surveyor->tallies) groups[survey->group_count++] = tally->group;
  VEC_EACH (spot, surveyor->spots)
    if (spot->count.warps) pcs[survey->pc_count++] = spot->count;
  VEC_EACH (line, surveyor->lines)
    if (line->count.warps) lines[survey->line_count++] = line->count;
  sort_items(groups, survey->group_count, sizeof *groups, compare_groups);
  sort_items(pcs, survey->pc_count, sizeof *pcs, compare_pcs);
  survey->groups = groups;
  survey->pcs = pcs;
  survey->lines = lines;
}

const Survey *survey_create(const GpuState *gpu, const Inspector *inspector, const Addresses *breakpoints,
                            const WarpMarks *marks) {
  Arena *arena = arena_create();
  arena_hold(arena, gpu->arena);
  const char **kernels = ARENA_NEW(arena, const char *, gpu->grid_count);
  for (size_t i = 0; i < gpu->grid_count; i++) {
    Function *kernel = program_locate(inspector->program, gpu->grids[i].entry).function;
    kernels[i] = kernel ? arena_strdup(arena, function_name(kernel)) : "??";
  }
  Survey *survey = ARENA_NEW(arena, Survey, 1);
  *survey = (Survey){.arena = arena, .gpu = gpu, .kernels = kernels};
  if (marks)
    survey->marks =
        memcpy(ARENA_NEW(arena, WarpMarks, gpu->warp_count), marks, gpu->warp_count * sizeof *marks);
  Surveyor surveyor = {.arena = arena,
                       .gpu = gpu,
                       .target = inspector->target,
                       .program = inspector->program,
                       .breakpoints = breakpoints,
                       .marks = marks};
  survey_blocks(&surveyor, survey);
  collect_counts(&surveyor, survey);
  phases_deinit(&surveyor.phases);
  VEC_FREE(surveyor.spots);
  VEC_FREE(surveyor.lines);
  VEC_FREE(surveyor.tallies);
  index_free(&surveyor.spots_by_pc);
  index_free(&surveyor.lines_by_hash);
  index_free(&surveyor.tallies_by_hash);
  return survey;
}

ThreadState survey_state(const Survey *survey, Thread thread) {
  return thread.warp ? survey->warps[thread.warp - survey->gpu->warps].lanes[thread.lane] : STATE_ABSENT;
}

uint64_t survey_shown_pc(const Survey *survey, const Program *program, Thread thread) {
  return shown_pc(program, thread, survey_state(survey, thread),
                  marks_of(survey->gpu, survey->marks, thread.warp));
}

Thread survey_oddest(const Survey *survey, size_t first, size_t count) {
  if (!count) return (Thread){0};
  size_t best = first;
  for (size_t at = first; at < first + count; at++)
    if (survey->warps[at].state > survey->warps[best].state) best = at;
  const Warp *warp = &survey->gpu->warps[best];
  const WarpSurvey *found = &survey->warps[best];
  const uint32_t leader = warp_leader(warp);
  if (found->lanes[leader] == found->state) return gpu_state_thread(survey->gpu, warp, leader);
  uint32_t lane = 0;
  while (found->lanes[lane] != found->state) lane++;
  return gpu_state_thread(survey->gpu, warp, lane);
}
