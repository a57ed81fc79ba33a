#include "backend/analysis/catches/nan_birth.h"

#include "backend/analysis/dataflow/paper_run.h"
#include "backend/target/read_cache.h"

// For all lanes together, which takes a few seconds.
enum { MOST_STEPS = 20000000 };

typedef struct {
  Warp warp;  // one that has exited is made up from the one that was caught
  PaperRun *run;
  LaneMarks lanes[WARP_SIZE];
} PaperWarp;

typedef struct {
  PaperWatcher watcher;
  CodeAnalysis *analysis;
  NanMarks marks;
  Thread thread;
  Function *kernel;
  PaperWarp *warps, *moving;
  size_t warp_count;
  uint64_t steps;
} Replay;

static bool load(PaperWatcher *watcher, Thread thread, Address address, uint32_t size, uint8_t *bytes) {
  return block_memory_load(&((Replay *)watcher)->marks.memory, thread.warp->first_thread + thread.lane,
                           address, size, bytes);
}

static void see(PaperWatcher *watcher, WarpView *view, uint32_t lane, const Effects *effects) {
  Replay *replay = (Replay *)watcher;
  if (!effects_may_make_nan(effects)) return;
  const PaperRun *run = replay->moving->run;
  Code calls[MOST_BIRTH_CALLS];
  for (size_t level = 0; level < MOST_BIRTH_CALLS; level++) calls[level] = paper_run_call(run, lane, level);
  nan_marks_follow(&replay->marks, &(LaneStep){.view = view,
                                               .lane = lane,
                                               .step = paper_run_steps(run, lane),
                                               .calls = calls,
                                               .effects = effects});
}

// It is started when it is first needed, since a kernel with no barrier needs only one.
static PaperRun *turn_to(Replay *replay, size_t number) {
  PaperWarp *paper = replay->moving = &replay->warps[number];
  replay->marks.lanes = paper->lanes;
  if (paper->run) return paper->run;
  paper->warp = *replay->thread.warp;
  paper->warp.first_thread = (uint32_t)number * WARP_SIZE;
  paper->run = paper_run_from_entry(replay->analysis, (Thread){replay->thread.grid, &paper->warp, 0},
                                    replay->kernel, 0);
  paper_run_set_furthest(paper->run, MOST_STEPS);
  paper_run_set_watcher(paper->run, &replay->watcher);
  return paper->run;
}

static bool may_go_on(const Replay *replay) {
  return replay->steps < MOST_STEPS && !progress_cancelled(replay->analysis->progress);
}

// Returns whether the instruction was a barrier of the block.
static bool step(Replay *replay, PaperRun *run, LaneMask lanes) {
  const Instruction *instruction = instruction_at(replay->analysis, paper_run_code(run, next_lane(lanes, 0)));
  paper_run_step(run, lanes);
  nan_marks_settle(&replay->marks);
  replay->steps += (uint64_t)count_lanes(lanes);
  return instruction && instruction_operation(instruction) == OPERATION_BLOCK_BARRIER;
}

static void run_others_to_barrier(Replay *replay, size_t own) {
  for (size_t number = 0; number < replay->warp_count; number++) {
    PaperRun *run = number == own ? NULL : turn_to(replay, number);
    for (LaneMask lanes; run && may_go_on(replay) && (lanes = paper_run_next(run));)
      if (step(replay, run, lanes)) break;
    replay->marks.memory.is_in_doubt |= run && paper_run_has_lost_lanes(run, (Code){0});
  }
}

static bool stores_nan(PaperRun *run, uint32_t lane, const Catch *caught, const Access *access) {
  uint64_t address;
  uint32_t word;
  return paper_run_operand(run, lane, access->operand, &address) && address == access->lanes[lane].raw &&
         paper_run_written(run, lane, (Register){BANK_GENERAL, caught->nan.number}, &word) &&
         stored_float_is_nan(&caught->nan, word);
}

// Of the lanes that the GPU has at the store.
static bool agrees_with_gpu(const Replay *replay, PaperRun *run, const Catch *caught, const Access *access) {
  EACH_LANE (lane, replay->thread.warp->valid) {
    uint32_t word;
    if (!lane_has_address(&access->lanes[lane]) ||
        target_read_register(replay->analysis->inspector.target,
                             (Thread){replay->thread.grid, replay->thread.warp, lane},
                             (Register){BANK_GENERAL, caught->nan.number}, &word) != KNOWN)
      continue;
    if (stored_float_is_nan(&caught->nan, word) != stores_nan(run, lane, caught, access)) return false;
  }
  return true;
}

static BirthSearch run_to_store(Replay *replay, const Catch *caught, const Access *access) {
  const size_t own = replay->thread.warp->first_thread / WARP_SIZE;
  const uint32_t lane = replay->thread.lane;
  const Register where = {BANK_GENERAL, caught->nan.number};
  PaperRun *run = turn_to(replay, own);
  while (may_go_on(replay) && has_lane(paper_run_running(run), lane)) {
    const LaneMask lanes = paper_run_next(run);
    uint32_t word;
    if (has_lane(lanes, lane) && paper_run_code(run, lane).address == access->code.address &&
        stores_nan(run, lane, caught, access) && paper_run_written(run, lane, where, &word))
      return (BirthSearch){.birth = nan_marks_birth(&replay->marks, lane, where, word, caught->nan.type),
                           .is_certain = !replay->marks.memory.is_in_doubt && !replay->watcher.has_guessed &&
                                         agrees_with_gpu(replay, run, caught, access)};
    if (!step(replay, run, lanes)) continue;
    run_others_to_barrier(replay, own);
    turn_to(replay, own);
  }
  return (BirthSearch){.is_too_long = replay->steps >= MOST_STEPS};
}

BirthSearch find_nan_birth(CodeAnalysis *analysis, const Catch *caught, Thread thread, const Access *access) {
  AUTO_CODE_ANALYSIS CodeAnalysis cached = {
      .inspector = analysis->inspector, .saved_sass = analysis->saved_sass, .progress = analysis->progress};
  cached.inspector.target = read_cache_create(analysis->inspector.target);
  Replay replay = {.watcher = {.load = load, .see = see},
                   .analysis = &cached,
                   .marks.memory = {.analysis = &cached, .real = thread},
                   .thread = thread,
                   .kernel = program_locate(analysis->inspector.program, thread.grid->entry).function,
                   .warp_count = (dim3_volume(thread.grid->block_dim) + WARP_SIZE - 1) / WARP_SIZE};
  AUTO_FREE PaperWarp *warps = replay.warps = xcalloc(replay.warp_count, sizeof *warps);
  const BirthSearch found = replay.kernel ? run_to_store(&replay, caught, access) : (BirthSearch){0};
  for (size_t at = 0; at < replay.warp_count; at++)
    if (warps[at].run) paper_run_destroy_pointee(&warps[at].run);
  nan_marks_deinit(&replay.marks);
  target_destroy(cached.inspector.target);
  return found;
}
