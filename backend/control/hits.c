#include "backend/control/hits.h"

#include "backend/analysis/machine/derivation.h"
#include "backend/control/stop_report.h"
#include "backend/symbols/instruction.h"
#include "backend/values/condition.h"

typedef struct {
  Debugger *debugger;
  Derivation *derivation;  // or NULL
  Addresses ignored;       // the breakpoints that have had their hit at this stop
} Search;

static void search_deinit(Search *search) { VEC_FREE(search->ignored); }
#define AUTO_SEARCH __attribute__((cleanup(search_deinit)))

// A condition that cannot be decided stops the program, with the reason: skipping it would hide a hit.
static Hit test_lanes(Search *search, Breakpoint *breakpoint, const Warp *warp, LaneMask lanes) {
  Debugger *debugger = search->debugger;
  if (!breakpoint_is_at(breakpoint, warp->pc[next_lane(lanes, 0)]) ||
      addresses_contain(&breakpoint->launches, grid_launch_key(&debugger->gpu->grids[warp->grid])))
    return (Hit){0};
  AUTO_TESTER Tester tester =
      tester_for(search->derivation ? search->derivation->analyst.inspector : debugger_inspector(debugger),
                 breakpoint->condition, SEARCH_INLINED);
  EACH_LANE (lane, lanes) {
    const Thread thread = gpu_state_thread(debugger->gpu, warp, lane);
    Error doubt;
    tester.registers = search->derivation ? &search->derivation->source : NULL;
    Truth truth = breakpoint->condition ? tester_test(&tester, thread, &doubt) : IS_TRUE;
    if (truth == IS_FALSE && !tester.stack.has_used_thread) break;
    if (truth != IS_FALSE && breakpoint->condition && tester.registers) {
      // A stop rests on real registers.
      tester.registers = NULL;
      truth = tester_test(&tester, thread, &doubt);
    }
    if (truth == IS_FALSE) continue;
    return (Hit){breakpoint, thread_id(thread),
                 truth == IS_TRUE ? NULL : xformat("Its condition could not be tested. %s", doubt.message)};
  }
  breakpoint->skipped++;
  return (Hit){0};
}

// Each launch is a hit once, though its blocks reach the kernel's start in waves.
static void note_launch(const GpuState *gpu, Breakpoint *breakpoint, ThreadId thread) {
  enum { MOST_REMEMBERED = 1024 };
  if (breakpoint->location.kind != AT_LAUNCH) return;
  if (breakpoint->launches.count == MOST_REMEMBERED) VEC_REMOVE(breakpoint->launches, 0);
  VEC_PUSH(breakpoint->launches, grid_launch_key(gpu_state_grid(gpu, thread)));
}

static Hit find_hit(Search *search, const Warp *warp, LaneMask lanes) {
  Debugger *debugger = search->debugger;
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    if (!lanes || !breakpoint_is_armed(&debugger->breakpoints, breakpoint) ||
        addresses_contain(&search->ignored, breakpoint->serial))
      continue;
    const Hit hit = test_lanes(search, breakpoint, warp, lanes);
    if (!hit.breakpoint) continue;
    note_launch(debugger->gpu, breakpoint, hit.thread);
    if (hit.doubt || !breakpoint_ignores_hit(breakpoint)) return hit;
    VEC_PUSH(search->ignored, breakpoint->serial);
  }
  return (Hit){0};
}

Hit find_hit_in(Debugger *debugger, const Warp *warp, LaneMask lanes) {
  AUTO_SEARCH Search search = {.debugger = debugger};
  return find_hit(&search, warp, lanes);
}

void report_hit(Debugger *debugger, Hit hit) {
  report_breakpoint(debugger, hit.breakpoint, gpu_state_find(debugger->gpu, hit.thread), hit.doubt);
  free(hit.doubt);
}

// __brkpt() and __trap() stop a warp with no breakpoint of ours.
static bool report_own_trap(Debugger *debugger, const Warp *warp) {
  const Thread thread = gpu_state_thread(debugger->gpu, warp, warp_leader(warp));
  const Code code = program_locate(&debugger->program, warp->pc[thread.lane]);
  if (instruction_flow(code).kind != FLOW_TRAP && instruction_flow(code_step(code, -1)).kind != FLOW_TRAP)
    return false;
  VEC_EACH (trap, debugger->breakpoints.planted)
    if (trap->pc == warp->pc[thread.lane]) return false;
  report_stop(debugger,
              (StopCause){.reason = STOP_BREAKPOINT, .headline = "trap in the code", .thread = thread});
  return true;
}

bool report_any_hit(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  const Thread focus = debugger->has_focus ? gpu_state_find(gpu, debugger->focus) : (Thread){0};
  const LaneMask focused = focus.warp && focus.warp->trapped ? focus.warp->active : 0;
  AUTO_DERIVATION Derivation derivation;
  derivation_init(&derivation, debugger_analyst(debugger));
  AUTO_SEARCH Search search = {.debugger = debugger,
                               .derivation = debugger->write_serial ? NULL : &derivation};
  Hit hit = {0};
  if (focused) {
    // The warp is counted as skipped below, with its other lanes.
    AUTO_FREE Addresses before = {0};
    VEC_EACH (breakpoint, debugger->breakpoints.list) VEC_PUSH(before, breakpoint->skipped);
    hit = find_hit(&search, focus.warp, focused & lane_bit(focus.lane));
    for (size_t at = 0; at < before.count && !search.ignored.count; at++)
      debugger->breakpoints.list.items[at].skipped = before.items[at];
  }
  for (const Warp *warp = gpu->warps;
       !hit.breakpoint && warp < gpu->warps + gpu->warp_count && !progress_cancelled(debugger->progress);
       warp++) {
    if (!warp->trapped) continue;
    hit = find_hit(&search, warp, warp->active);
    if (!hit.breakpoint && report_own_trap(debugger, warp)) return true;
  }
  if (hit.breakpoint) report_hit(debugger, hit);
  return hit.breakpoint;
}
