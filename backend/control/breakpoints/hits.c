#include "backend/control/breakpoints/hits.h"

#include "backend/analysis/dataflow/rematerialise.h"
#include "backend/analysis/threads/own_faults.h"
#include "backend/control/breakpoints/printing.h"
#include "backend/control/checks/check_hits.h"
#include "backend/control/checks/conditions.h"
#include "backend/control/checks/guards.h"
#include "backend/control/stop_report.h"
#include "backend/values/condition.h"

// How long the other warps at a conditional breakpoint are tested for, once one has met the condition.
enum { OTHERS_PATIENCE_MS = 150 };

static bool is_for(const Inferior *inferior, const Breakpoint *breakpoint, Thread thread) {
  return breakpoint_is_at(breakpoint, thread.warp->pc[thread.lane]) &&
         breakpoint_is_armed(inferior->breakpoints, breakpoint);
}

static void queue_at_checks(Inferior *inferior, Thread thread) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->check.kind && check_site_at(inferior, breakpoint, thread))
      VEC_PUSH(breakpoint->waiting, arrival_of(thread));
}

static void queue_at_breakpoints(Inferior *inferior, Thread thread) {
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!is_for(inferior, breakpoint, thread)) continue;
    // One that a check holds there has had its turn at the trap. One that a condition holds has been counted.
    if (thread.warp->is_held && !condition_is_at(inferior, breakpoint, thread.warp->pc[thread.lane]))
      continue;
    if (!thread.warp->trapped && condition_prints_at(inferior, breakpoint, thread.warp->pc[thread.lane]))
      continue;
    VEC_PUSH(breakpoint->waiting, arrival_of(thread));
    breakpoint->arrivals += !thread.warp->is_held;
  }
}

static void forget_ended_launches(Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint_forget_ended_launches(breakpoint, inferior->gpu) && breakpoint->check.kind)
      inferior->target->checks->pass_launch(inferior->target, breakpoint->check.gate, NO_LAUNCH_NUMBER);
}

void hits_note_arrivals(Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  forget_ended_launches(inferior);
  print_captured_lines(inferior);
  conditions_credit(inferior);
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(inferior->breakpoints);
  const TrapFinder finder = {.analysis = &analysis, .sources = inferior->sources, .planted = &planted};
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    const Thread thread = gpu_state_thread(gpu, warp, warp_leader(warp));
    if (!warp->trapped || warp->fault.code || !arrivals_add(&inferior->arrivals, thread)) continue;
    queue_at_checks(inferior, thread);
    if (own_trap_of(&finder, thread) == OWN_TRAP_PAUSED)
      VEC_PUSH(inferior->arrivals.pauses, arrival_of(thread));
    else
      queue_at_breakpoints(inferior, thread);
  }
  print_for_queued_warps(inferior);
}

bool hits_are_waiting(const Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->waiting.count) return true;
  return false;
}

void hits_forget_arrivals(Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list) VEC_FREE(breakpoint->waiting);
  arrivals_clear(&inferior->arrivals);
}

typedef struct {
  Inferior *inferior;
  Rematerialiser *rematerialiser;  // or NULL
} Search;

static Truth test_thread(const Search *search, ThreadEvaluator *evaluator, Thread thread, Error *doubt) {
  evaluator->registers = search->rematerialiser ? &search->rematerialiser->source : NULL;
  const Truth truth = thread_evaluator_test(evaluator, thread, doubt);
  if (truth == IS_FALSE || !evaluator->registers) return truth;
  // A stop rests on real registers.
  evaluator->registers = NULL;
  return thread_evaluator_test(evaluator, thread, doubt);
}

// A condition that cannot be decided stops the program, with the reason: skipping it would hide a hit.
static Hit test_lanes(const Search *search, Breakpoint *breakpoint, Thread any, LaneMask lanes) {
  if (!any.warp || !lanes || breakpoint->printout || breakpoint->check.kind ||
      breakpoint_has_stopped_launch(breakpoint, any))
    return (Hit){0};
  if (!breakpoint->condition)
    return (Hit){.breakpoint = breakpoint,
                 .thread = thread_id((Thread){any.grid, any.warp, next_lane(lanes, 0)})};
  const Inspector inspector = search->rematerialiser ? search->rematerialiser->analysis.inspector
                                                     : inferior_inspector(search->inferior);
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inspector, breakpoint->condition, SEARCH_INLINED);
  EACH_LANE (lane, lanes) {
    const Thread thread = {any.grid, any.warp, lane};
    Error doubt;
    const Truth truth = test_thread(search, &evaluator, thread, &doubt);
    // A condition that does not look at the thread is false in every lane.
    if (truth == IS_FALSE && !evaluator.stack.has_used_thread) break;
    if (truth == IS_FALSE) continue;
    Hit hit = {.breakpoint = breakpoint, .thread = thread_id(thread)};
    if (truth != IS_TRUE) hit.doubt = xformat("Its condition could not be tested. %s", doubt.message);
    return hit;
  }
  return (Hit){0};
}

static Hit test_arrival(const Search *search, Breakpoint *breakpoint, const Arrival *arrival) {
  return test_lanes(search, breakpoint, arrival_find(arrival, search->inferior->gpu), arrival->lanes);
}

// Each launch is a hit once, though its blocks reach the kernel's start in waves.
static void note_launch(Breakpoint *breakpoint, ThreadId thread) {
  if (breakpoint->location.kind == AT_LAUNCH) breakpoint_note_launch(breakpoint, thread);
}

// A trap stops the GPU at once. While a condition holds a warp, the GPU runs on for a moment, and may hold
// others from blocks that cannot have been resident when it came. Those are owed a stop of their own.
static bool is_of_another_wave(const GpuState *gpu, const Arrival *arrival, ThreadId hit) {
  enum { MOST_BLOCKS_OF_SM = 32 };
  const Thread other = arrival_find(arrival, gpu);
  if (!other.warp || !other.warp->is_held || other.grid != gpu_state_grid(gpu, hit)) return false;
  const uint64_t warps = (dim3_volume(other.grid->block_dim) + WARP_SIZE - 1) / WARP_SIZE;
  uint64_t wave = 0;
  for (const Device *device = gpu->devices; device < gpu->devices + gpu->device_count; device++)
    if (device->id == hit.device)
      wave = device->sm_count * MIN(device->warps_per_sm / warps, MOST_BLOCKS_OF_SM);
  const uint64_t own = dim3_flatten(hit.block, other.grid->grid_dim),
                 theirs = dim3_flatten(other.warp->block, other.grid->grid_dim);
  return MAX(own, theirs) - MIN(own, theirs) >= MAX(wave, 1);
}

// A hit stands for all the warps that came with it.
static void settle_companions(const GpuState *gpu, Hit hit) {
  ArrivalQueue *queue = &hit.breakpoint->waiting;
  size_t kept = 0;
  VEC_EACH (arrival, *queue)
    if (is_of_another_wave(gpu, arrival, hit.thread)) queue->items[kept++] = *arrival;
  queue->count = kept;
}

// Returns whether the hit stops the program.
static bool accept(const Inferior *inferior, Hit hit) {
  note_launch(hit.breakpoint, hit.thread);
  if (hit.doubt || !breakpoint_ignores_hit(hit.breakpoint)) return true;
  settle_companions(inferior->gpu, hit);
  return false;
}

Hit find_hit_in(Inferior *inferior, Thread thread) {
  const Search search = {.inferior = inferior};
  if (has_lane(thread.warp->active, thread.lane) && arrivals_add(&inferior->arrivals, thread))
    queue_at_breakpoints(inferior, thread);
  print_for_queued_warps(inferior);
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!is_for(inferior, breakpoint, thread)) continue;
    const Hit hit = test_lanes(&search, breakpoint, thread, lane_bit(thread.lane));
    if (hit.breakpoint && accept(inferior, hit)) return hit;
  }
  return (Hit){0};
}

// A thread that meets two breakpoints at one place has had its stop for both.
static void settle_twins(Inferior *inferior, const Breakpoint *first, Thread thread) {
  const Search search = {.inferior = inferior};
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (breakpoint == first || !breakpoint->waiting.count || !is_for(inferior, breakpoint, thread)) continue;
    const Hit twin = test_lanes(&search, breakpoint, thread, lane_bit(thread.lane));
    if (twin.breakpoint && !twin.doubt) {
      note_launch(breakpoint, twin.thread);
      breakpoint->waiting.count = 0;
    }
    free(twin.doubt);
  }
}

static void report_with_remark(Inferior *inferior, Hit hit, const char *remark) {
  const Thread thread = gpu_state_find(inferior->gpu, hit.thread);
  settle_companions(inferior->gpu, hit);
  settle_twins(inferior, hit.breakpoint, thread);
  report_breakpoint(inferior, hit.breakpoint, thread, hit.doubt ? hit.doubt : remark);
  free(hit.doubt);
}

void report_hit(Inferior *inferior, Hit hit) { report_with_remark(inferior, hit, NULL); }

static bool is_same_warp(const GpuState *gpu, const Arrival *arrival, ThreadId thread) {
  return gpu_state_find(gpu, arrival->leader).warp == gpu_state_find(gpu, thread).warp;
}

// The other warps that meet the condition get no stop of their own, so the user must hear of them now.
static void describe_others(const Search *search, Hit hit, Text *remark) {
  const ArrivalQueue *queue = &hit.breakpoint->waiting;
  const int64_t deadline = now_ms() + OTHERS_PATIENCE_MS;
  uint64_t meeting = 0, untested = 0;
  VEC_EACH (arrival, *queue) {
    const GpuState *gpu = search->inferior->gpu;
    if (is_same_warp(gpu, arrival, hit.thread) || is_of_another_wave(gpu, arrival, hit.thread)) continue;
    if (now_ms() >= deadline) {
      untested++;
      continue;
    }
    const Hit other = test_arrival(search, hit.breakpoint, arrival);
    meeting += other.breakpoint && !other.doubt;
    free(other.doubt);
  }
  if (meeting)
    text_printf(remark, "The condition holds in %s more warp%s here too. ", with_commas(meeting).text,
                plural(meeting));
  if (untested)
    text_printf(remark, "It has not been tested in %s warp%s here. ", with_commas(untested).text,
                plural(untested));
  if (remark->length)
    text_add(remark, "\"which\" finds every thread that meets it; \"continue\" passes them.");
}

static Hit find_hit_of_focus(const Search *search) {
  Inferior *inferior = search->inferior;
  const Thread focus = inferior->has_focus ? gpu_state_find(inferior->gpu, inferior->focus) : (Thread){0};
  if (!focus.warp) return (Hit){0};
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    LaneMask lanes = 0;
    VEC_EACH (arrival, breakpoint->waiting)
      if (dim3_equal(arrival->leader.block, focus.warp->block) &&
          arrival_find(arrival, inferior->gpu).warp == focus.warp)
        lanes = arrival->lanes & lane_bit(focus.lane);
    const Hit hit = test_lanes(search, breakpoint, focus, lanes);
    if (hit.breakpoint && accept(inferior, hit)) return hit;
  }
  return (Hit){0};
}

// The warps that do not meet the condition leave the queue. A cancel leaves the rest for the next try.
static Hit find_hit_in_queue(const Search *search, Breakpoint *breakpoint) {
  ArrivalQueue *queue = &breakpoint->waiting;
  Hit hit = {0};
  size_t unmet = 0;
  while (unmet < queue->count && !progress_cancelled(search->inferior->progress)) {
    hit = test_arrival(search, breakpoint, &queue->items[unmet]);
    if (hit.breakpoint) break;
    unmet++;
  }
  breakpoint->passed += unmet;
  queue->count -= unmet;
  if (unmet) memmove(queue->items, queue->items + unmet, queue->count * sizeof *queue->items);
  return hit.breakpoint && accept(search->inferior, hit) ? hit : (Hit){0};
}

// A __brkpt() stops a warp with no breakpoint of ours.
static bool report_pause(Inferior *inferior) {
  Thread thread = {0};
  VEC_EACH (pause, inferior->arrivals.pauses)
    if (!thread.warp) thread = arrival_find(pause, inferior->gpu);
  inferior->arrivals.pauses.count = 0;
  if (!thread.warp) return false;
  report_stop(inferior, (StopCause){.kind = STOPPED_AT_OWN_TRAP, .thread = thread});
  return true;
}

bool report_any_hit(Inferior *inferior) {
  if (report_any_catch(inferior)) return true;
  // One that has been switched off since has no claim to a stop.
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (!breakpoint_is_armed(inferior->breakpoints, breakpoint)) breakpoint->waiting.count = 0;
  print_for_queued_warps(inferior);
  AUTO_REMATERIALISER Rematerialiser rematerialiser;
  rematerialiser_init(&rematerialiser, inferior_analysis(inferior));
  const Search search = {.inferior = inferior,
                         .rematerialiser = inferior->write_serial ? NULL : &rematerialiser};

  Hit hit = find_hit_of_focus(&search);
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    while (!hit.breakpoint && breakpoint->waiting.count && !progress_cancelled(inferior->progress))
      hit = find_hit_in_queue(&search, breakpoint);
  if (!hit.breakpoint) return report_pause(inferior);

  AUTO_FREE Text remark = {0};
  if (hit.breakpoint->condition && hit.breakpoint->id && !hit.doubt) describe_others(&search, hit, &remark);
  report_with_remark(inferior, hit, remark.data);
  return true;
}
