#include "backend/control/checks/check_hits.h"

#include "backend/analysis/catches/verdict.h"
#include "backend/checks/stubs.h"
#include "backend/control/checks/guards.h"
#include "backend/control/recording.h"
#include "backend/control/stop_report.h"
#include "backend/values/condition.h"

// How long the other warps are judged for, once one has been found guilty.
enum { OTHERS_PATIENCE_MS = 300 };
// Each round of false alarms stops the GPU, so a launch that has this many is let go.
enum { MOST_FALSE_ALARMS = 20000 };

static uint64_t row_for(const Inferior *inferior, Thread thread, const Site *site) {
  const Checking *checking = &inferior->checking;
  const CheckedCode *checked =
      checked_codes_find(&checking->codes, program_locate(&inferior->program, thread.warp->pc[thread.lane]));
  if (!thread.warp->is_held || !checked->table) return 0;
  const BoundsTable *table = &checking->tables.items[checked->table_number];
  const size_t row = find_bounds_row(table->rows, table->row_count, &site->sources);
  return row < table->row_count ? table->address + row * sizeof(BoundsRow) : 0;
}

// The GPU holds no more warps of the launch for this check.
static void pass_launch(Inferior *inferior, Breakpoint *breakpoint, Thread thread) {
  breakpoint_note_launch(breakpoint, thread_id(thread));
  Target *target = inferior->target;
  const Code code = program_locate(&inferior->program, thread.warp->pc[thread.lane]);
  uint64_t bank;
  uint32_t size, number;
  if (target->reads->constant_bank(target, thread, 0, &bank, &size) == KNOWN &&
      target_read(target, thread,
                  (Address){SPACE_GLOBAL, bank + launch_number_offset(code_module(code)->sm_version)},
                  &number, sizeof number) == KNOWN)
    target->checks->pass_launch(target, breakpoint->check.gate, number);
}

static void note_false_alarm(Inferior *inferior, Breakpoint *breakpoint, Thread thread) {
  Check *check = &breakpoint->check;
  if (check->alarmed_launch != grid_launch_key(thread.grid)) check->false_alarms = 0;
  check->alarmed_launch = grid_launch_key(thread.grid);
  if (++check->false_alarms < MOST_FALSE_ALARMS) return;
  check->passed_launches++;
  pass_launch(inferior, breakpoint, thread);
}

// A condition that cannot be decided counts as met, since skipping it would hide a hit.
static LaneMask lanes_that_meet(Inferior *inferior, const Breakpoint *breakpoint, Thread any,
                                LaneMask lanes) {
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inferior_inspector(inferior), breakpoint->condition, SEARCH_INLINED);
  Error ignored;
  EACH_LANE (lane, breakpoint->condition ? lanes : 0)
    if (thread_evaluator_test(&evaluator, (Thread){any.grid, any.warp, lane}, &ignored) == IS_FALSE)
      lanes &= ~lane_bit(lane);
  return lanes;
}

static bool is_over_for(const Inferior *inferior, const Breakpoint *breakpoint, Thread thread) {
  Function *kernel = program_locate(&inferior->program, thread.grid->entry).function;
  return breakpoint_has_stopped_launch(breakpoint, thread) ||
         (kernel && !kernel_name_matches(function_name(kernel), breakpoint->location.name));
}

static Catch judge_warp(Inferior *inferior, CodeAnalysis *analysis, Breakpoint *breakpoint, Thread any,
                        LaneMask lanes) {
  Check *check = &breakpoint->check;
  const Site *site = check_site_at(inferior, breakpoint, any);
  Catch found = {.kind = CHECK_NONE};
  if (!site) return found;
  if (is_over_for(inferior, breakpoint, any)) {
    if (any.warp->is_held) pass_launch(inferior, breakpoint, any);
    return found;
  }
  if (check->kind == CHECK_OVERRUN) analysis->records = recording_read(inferior);
  const Trial trial = {.analysis = analysis,
                       .site = site,
                       .kind = check->kind,
                       .watched = &check->watched,
                       .row = row_for(inferior, any, site)};
  const Judgement judgement = judge_lanes(&trial, any, lanes, &found);
  const LaneMask meeting = lanes_that_meet(inferior, breakpoint, any, found.lanes);
  check->unread_warps += judgement == JUDGED_UNREADABLE;
  if (judgement == JUDGED_INNOCENT && any.warp->is_held && check->kind != CHECK_WATCH)
    note_false_alarm(inferior, breakpoint, any);
  if (meeting != found.lanes) judge_lanes(&trial, any, meeting, &found);
  return found;
}

// A NaN or an overrun is seldom alone, so each stops a launch once. A watch stops at every store.
static bool accept(Inferior *inferior, Breakpoint *breakpoint, Catches *catches) {
  if (!catches->count) return false;
  if (breakpoint->check.kind != CHECK_WATCH)
    pass_launch(inferior, breakpoint, gpu_state_find(inferior->gpu, catches->items->thread));
  if (breakpoint_ignores_hit(breakpoint)) return false;
  report_catches(inferior, breakpoint, catches);
  return true;
}

// A cancel leaves the rest for the next try.
static bool serve_queue(Inferior *inferior, Breakpoint *breakpoint) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_FREE Catches catches = {0};
  int64_t deadline = INT64_MAX;
  VEC_EACH (arrival, breakpoint->waiting) {
    if (progress_cancelled(inferior->progress) && !catches.count) return false;
    const Thread any = arrival_find(arrival, inferior->gpu);
    if (now_ms() >= deadline) break;
    if (!any.warp || (catches.count && arrival->leader.grid != catches.items->thread.grid)) continue;
    const Catch found = judge_warp(inferior, &analysis, breakpoint, any, arrival->lanes);
    if (found.kind && !catches.count) deadline = now_ms() + OTHERS_PATIENCE_MS;
    if (found.kind) VEC_PUSH(catches, found);
  }
  // The warps of another launch are owed a stop of their own.
  size_t kept = 0;
  VEC_EACH (arrival, breakpoint->waiting)
    if (catches.count && arrival->leader.grid != catches.items->thread.grid)
      breakpoint->waiting.items[kept++] = *arrival;
  breakpoint->waiting.count = kept;
  return accept(inferior, breakpoint, &catches);
}

bool report_any_catch(Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    while (breakpoint->check.kind && breakpoint->waiting.count && !progress_cancelled(inferior->progress))
      if (serve_queue(inferior, breakpoint)) return true;
  return false;
}

bool report_catch_in(Inferior *inferior, Thread thread) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  const Thread leader = {thread.grid, thread.warp, warp_leader(thread.warp)};
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!breakpoint->check.kind) continue;
    AUTO_FREE Catches catches = {0};
    const Catch found = judge_warp(inferior, &analysis, breakpoint, leader, thread.warp->active);
    if (found.kind) VEC_PUSH(catches, found);
    if (accept(inferior, breakpoint, &catches)) return true;
  }
  return false;
}
