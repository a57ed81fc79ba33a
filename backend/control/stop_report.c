#include "backend/control/stop_report.h"

#include <signal.h>

#include "backend/control/step.h"

static Stop *begin_stop(Debugger *debugger, const StopCause *cause) {
  Arena *arena = arena_create();
  Stop *stop = ARENA_NEW(arena, Stop, 1);
  *stop = (Stop){.arena = arena,
                 .reason = cause->reason,
                 .headline = arena_strdup(arena, cause->headline),
                 .remark = arena_strdup(arena, cause->remark),
                 .failed = cause->failed,
                 .breakpoint = cause->breakpoint,
                 .exit_code = cause->exit_code,
                 .signal = cause->signal};
  if (debugger->stop) arena_release(debugger->stop->arena);
  debugger->stop = stop;
  debugger->stop_serial++;
  return stop;
}

static void set_place(Stop *stop, Place place) {
  stop->function = arena_strdup(stop->arena, place.function);
  stop->place = (SourceLine){arena_strdup(stop->arena, place_line(&place).file), place.line};
}

static void resurvey(Debugger *debugger) {
  AUTO_FREE Addresses pcs = breakpoints_pcs(&debugger->breakpoints);
  const Inspector inspector = debugger_inspector(debugger);
  if (debugger->survey) arena_release(debugger->survey->arena);
  debugger->survey = survey_create(debugger->gpu, &inspector, debugger_is_core(debugger) ? NULL : &pcs);
}

static Stop *record_stop(Debugger *debugger, StopCause cause) {
  step_destroy(debugger->step);
  debugger->step = NULL;
  debugger->state = RUN_STOPPED;
  resurvey(debugger);
  Stop *stop = begin_stop(debugger, &cause);
  Thread thread = cause.thread;
  if (!thread.warp && debugger->has_focus) thread = gpu_state_find(debugger->gpu, debugger->focus);
  if (!thread.warp) thread = survey_oddest(debugger->survey, 0, debugger->gpu->warp_count);
  debugger->has_focus = stop->has_thread = thread.warp;
  if (thread.warp) debugger->focus = stop->thread = thread_id(thread);
  debugger_select_frame(debugger, cause.frame);

  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, debugger, &ignored)) return stop;
  // Library code, such as that of a failed assertion, has no lines: its caller's are what the user knows.
  if (!cause.frame && cause.reason == STOP_FAULT)
    debugger->frame = focused.context.frame = stack_first_with_line(&focused.stack);
  set_place(stop, cause.reason == STOP_STEP ? context_frame(&focused.context)->place
                                            : focused_shown_place(&focused, debugger));
  stop->stopped_line = context_frame(&focused.context)->place.line;
  return stop;
}

void report_stop(Debugger *debugger, StopCause cause) { record_stop(debugger, cause); }

bool report_fault(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  const Warp *warp = gpu->warps;
  while (warp < gpu->warps + gpu->warp_count && !warp->fault.code) warp++;
  const bool has_warp = warp < gpu->warps + gpu->warp_count;
  if (!has_warp && !gpu->orphan_count) return false;
  const Fault fault = has_warp ? warp->fault : gpu->orphans->fault;
  const Label name = fault_name(fault.code);
  const bool names_thread = has_warp && __builtin_popcount(warp->active) == 1;
  Stop *stop = record_stop(
      debugger,
      (StopCause){
          .reason = STOP_FAULT,
          .headline = name.text,
          .thread = has_warp ? gpu_state_thread(gpu, warp, warp_leader(warp)) : (Thread){0},
          .remark = names_thread ? NULL
                    : has_warp
                        ? "The GPU names the warp that faulted, not the thread; the focus is on its first."
                        : "The warp that faulted has already exited."});
  if (has_warp) return true;
  const Place place =
      innermost_place(fault.has_pc ? program_locate(&debugger->program, fault.pc) : (Code){0});
  set_place(stop, place);
  stop->has_thread = false;
  stop->stopped_line = 0;
  if (place.file) debugger_list(debugger, place.file->path, place.line);
  return true;
}

void report_breakpoint(Debugger *debugger, Breakpoint *breakpoint, Thread thread, const char *remark) {
  const Label headline =
      breakpoint->id ? label_format("breakpoint %u", breakpoint->id) : label_format("first kernel");
  AUTO_FREE Places places = {0};
  places_at(program_locate(&debugger->program, thread.warp->pc[thread.lane]), &places);
  breakpoint->hits++;
  record_stop(debugger, (StopCause){.reason = STOP_BREAKPOINT,
                                    .headline = headline.text,
                                    .remark = remark,
                                    .breakpoint = breakpoint->id,
                                    .thread = thread,
                                    .frame = breakpoint_level(breakpoint, &places)});
  if (breakpoint->temporary) breakpoints_remove(&debugger->breakpoints, breakpoint);
}

void report_dump(Debugger *debugger) {
  if (report_fault(debugger)) return;
  const GpuState *gpu = debugger->gpu;
  StopCause cause = {.reason = STOP_INTERRUPT, .headline = "no fault"};
  for (size_t at = gpu->warp_count; at--;)
    if (gpu->warps[at].trapped)
      cause = (StopCause){.reason = STOP_BREAKPOINT,
                          .headline = "breakpoint",
                          .thread = gpu_state_thread(gpu, &gpu->warps[at], warp_leader(&gpu->warps[at]))};
  report_stop(debugger, cause);
}

Label signal_label(int signal) {
  static const char *const names[] = {
      [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",   [SIGTRAP] = "TRAP",
      [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",   [SIGKILL] = "KILL", [SIGUSR1] = "USR1",
      [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM"};
  const char *name = (size_t)signal < COUNT_OF(names) ? names[signal] : NULL;
  return name ? label_format("SIG%s", name) : label_format("signal %d", signal);
}

static void explain_missed_stops(const Debugger *debugger, Text *remark) {
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    AUTO_FREE char *reason = breakpoint->id && !breakpoint->was_bound && breakpoint->enabled
                                 ? breakpoint_pending_reason(breakpoint)
                                 : NULL;
    if (reason) text_printf(remark, "Breakpoint %u was never set: %s. ", breakpoint->id, reason);
    if (!breakpoint->id) text_add(remark, "It launched no kernel. ");
  }
}

void report_exit(Debugger *debugger, int exit_code, int signal, bool was_killed) {
  AUTO_FREE Text remark = {0};
  const char *failure = was_killed ? NULL : debugger->target->failure;
  if (failure)
    text_printf(&remark, "The program ran with no GPU debugging. %s", failure);
  else if (!was_killed)
    explain_missed_stops(debugger, &remark);
  const Label headline = was_killed ? label_format("killed")
                         : signal   ? label_format("killed by %s", signal_label(signal).text)
                                    : label_format("exit status %d", exit_code);
  begin_stop(debugger, &(StopCause){.reason = STOP_EXIT,
                                    .headline = headline.text,
                                    .remark = remark.length ? trim(remark.data) : NULL,
                                    .failed = failure,
                                    .exit_code = exit_code,
                                    .signal = signal});
  Breakpoint *first_kernel = breakpoints_find(&debugger->breakpoints, 0);
  if (first_kernel) breakpoints_remove(&debugger->breakpoints, first_kernel);
  debugger_drop_target(debugger);
  debugger->state = RUN_EXITED;
}
