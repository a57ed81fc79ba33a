#include "backend/control/stop_report.h"

#include <signal.h>

#include "backend/analysis/explain/fault.h"
#include "backend/control/step/step.h"
#include "backend/doctor/diagnosis.h"

static Stop *begin_stop(Debugger *debugger, const StopCause *cause) {
  Arena *arena = arena_create();
  Stop *stop = ARENA_NEW(arena, Stop, 1);
  *stop = (Stop){.arena = arena,
                 .reason = cause->reason,
                 .headline = arena_strdup(arena, cause->headline),
                 .remark = arena_strdup(arena, cause->remark),
                 .function = arena_strdup(arena, cause->function),
                 .failed = cause->failed,
                 .breakpoint = cause->breakpoint,
                 .exit_code = cause->exit_code,
                 .signal = cause->signal,
                 .process = cause->process,
                 .host_thread = cause->host_thread};
  if (debugger->stop) arena_release(debugger->stop->arena);
  debugger->stop = stop;
  debugger->stop_serial++;
  debugger_set_answer(debugger, NULL);
  return stop;
}

static void set_place(Stop *stop, SourcePosition place) {
  stop->function = arena_strdup(stop->arena, place.function);
  stop->place = (SourceLine){arena_strdup(stop->arena, place_line(&place).file), place.line};
}

static void resurvey(Debugger *debugger) {
  AUTO_FREE Addresses pcs = breakpoints_pcs(&debugger->breakpoints);
  const Inspector inspector = debugger_inspector(debugger);
  if (debugger->survey) arena_release(debugger->survey->arena);
  debugger->survey = survey_create(debugger->gpu, &inspector, debugger->is_core ? NULL : &pcs);
}

static void set_host_place(Debugger *debugger, Stop *stop) {
  const HostFrames *frames = host_view_stack(&debugger->host, debugger->target, stop->host_thread);
  const HostFrame frame = frames->count
                              ? frames->items[stop->reason == STOP_SIGNAL ? host_frames_own(frames) : 0]
                              : (HostFrame){0};
  if (stop->reason == STOP_SIGNAL)
    stop->remark =
        arena_format(stop->arena, "Host thread %d has crashed%s%s; \"continue\" lets the program die.",
                     stop->host_thread, frame.function ? " in " : "", frame.function ? frame.function : "");
  // A kernel that is running may be the cause of a crash, so it keeps the focus.
  if (stop->reason == STOP_SIGNAL && stop->has_thread) return;
  debugger_focus_host(debugger, stop->host_thread);
  if (stop->reason != STOP_SIGNAL) debugger->host_frame = 0;
  stop->has_thread = false;
  stop->function = arena_strdup(stop->arena, frame.function);
  stop->place = (SourceLine){arena_strdup(stop->arena, frame.place.file), frame.place.line};
  stop->stopped_line = frame.place.line;
}

static Stop *record_stop(Debugger *debugger, StopCause cause) {
  step_destroy(debugger->step);
  debugger->step = NULL;
  debugger->state = RUN_STOPPED;
  debugger->host_thread = 0;
  resurvey(debugger);
  // Any stop ends a run to a place.
  Breakpoint *hidden = breakpoints_find(&debugger->breakpoints, 0);
  if (hidden && hidden->is_destination) breakpoints_remove(&debugger->breakpoints, hidden);
  Stop *stop = begin_stop(debugger, &cause);
  Thread thread = cause.thread;
  if (!thread.warp && debugger->has_focus) thread = gpu_state_find(debugger->gpu, debugger->focus);
  if (!thread.warp) thread = survey_oddest(debugger->survey, 0, debugger->gpu->warp_count);
  debugger->has_focus = stop->has_thread = thread.warp;
  if (thread.warp) debugger->focus = stop->thread = thread_id(thread);
  debugger_select_frame(debugger, cause.frame);
  if (cause.host_thread)
    set_host_place(debugger, stop);
  else if (!thread.warp && !debugger->is_core && !debugger->gpu->orphan_count)
    debugger_focus_host(debugger, 0);

  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, debugger, &ignored)) return stop;
  // Library code, such as that of a failed assertion, has no lines: its caller's are what the user knows.
  if (!cause.frame && (cause.reason == STOP_FAULT || cause.reason == STOP_INTERRUPT))
    debugger->frame = focused.context.frame = stack_first_with_line(&focused.stack);
  set_place(stop, cause.reason == STOP_STEP ? context_frame(&focused.context)->place
                                            : focused_shown_place(&focused, debugger));
  stop->stopped_line = context_frame(&focused.context)->place.line;
  return stop;
}

void report_stop(Debugger *debugger, StopCause cause) { record_stop(debugger, cause); }

// There must be something to blame.
static const AnswerRow *blame(Debugger *debugger, Draft *draft) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = debugger_analysis(debugger);
  const char *before = progress_set(debugger->progress, "explaining the fault");
  explain_faults(&analysis, debugger->gpu, &debugger->sources, EFFORT_GLANCE, draft);
  progress_set(debugger->progress, before);
  return draft->rows.items;
}

static bool is_on_line(const SourcePosition *place, SourceLine line) {
  return place->file && place->line == line.line && same_text(place->file->path, line.file);
}

// The function that has the line, among those inlined at the fault and those that called it; or NULL.
static const char *function_with_line(Debugger *debugger, Fault fault, SourceLine line) {
  AUTO_FREE SourcePositions places = {0};
  if (fault.has_pc) places_at(program_locate(&debugger->program, fault.pc), &places);
  VEC_EACH (place, places)
    if (is_on_line(place, line)) return place->function;
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, debugger, &ignored)) return NULL;
  VEC_EACH (frame, focused.stack.frames)
    if (is_on_line(&frame->place, line)) return frame->place.function;
  return NULL;
}

// The stop names the place that the explanation does, which is seldom quite where the warp stands.
static void set_place_of_fault(Debugger *debugger, Stop *stop, Fault fault, SourceLine line) {
  if (!line.file) return;
  const char *function = function_with_line(debugger, fault, line);
  if (function) stop->function = arena_strdup(stop->arena, function);
  stop->place = (SourceLine){arena_strdup(stop->arena, line.file), line.line};
}

bool report_fault(Debugger *debugger) {
  const GpuState *gpu = debugger->gpu;
  const Warp *warp = gpu->warps;
  while (warp < gpu->warps + gpu->warp_count && !warp->fault.code) warp++;
  const bool has_warp = warp < gpu->warps + gpu->warp_count;
  if (!has_warp && !gpu->orphan_count) return false;
  const Fault fault = has_warp ? warp->fault : gpu->orphans->fault;
  const Label name = fault_name(fault.code);
  AUTO_DRAFT Draft draft = draft_create();
  const AnswerRow *verdict = blame(debugger, &draft);
  Stop *stop = record_stop(
      debugger,
      (StopCause){.reason = STOP_FAULT,
                  .headline = name.text,
                  .remark = verdict->text,
                  .thread = verdict->has_thread ? gpu_state_find(gpu, verdict->thread) : (Thread){0}});
  debugger_set_answer(debugger, draft_answer(&draft, "fault"));
  if (has_warp) {
    set_place_of_fault(debugger, stop, fault, draft.place);
    return true;
  }
  const SourcePosition place =
      innermost_place(fault.has_pc ? program_locate(&debugger->program, fault.pc) : (Code){0});
  set_place(stop, place);
  set_place_of_fault(debugger, stop, fault, draft.place);
  stop->has_thread = false;
  stop->stopped_line = 0;
  if (stop->place.file) debugger_list(debugger, stop->place.file, stop->place.line);
  return true;
}

static void record_hit(Debugger *debugger, Breakpoint *breakpoint, StopCause cause) {
  const uint32_t id = breakpoint->id;
  const Label headline = id ? label_format("breakpoint %u", id)
                            : label_format(breakpoint->is_destination ? "arrived" : "first kernel");
  cause.reason = STOP_BREAKPOINT;
  cause.headline = headline.text;
  cause.breakpoint = id;
  breakpoint->hits++;
  Stop *stop = record_stop(debugger, cause);
  breakpoint = breakpoints_find(&debugger->breakpoints, id);
  if (!breakpoint) return;
  stop->commands =
      (Strings){ARENA_COPY_VEC(stop->arena, breakpoint->commands), breakpoint->commands.count, 0};
  VEC_EACH (command, stop->commands) *command = arena_strdup(stop->arena, *command);
  if (breakpoint->temporary) breakpoints_remove(&debugger->breakpoints, breakpoint);
}

void report_breakpoint(Debugger *debugger, Breakpoint *breakpoint, Thread thread, const char *remark) {
  AUTO_FREE SourcePositions places = {0};
  places_at(program_locate(&debugger->program, thread.warp->pc[thread.lane]), &places);
  record_hit(debugger, breakpoint,
             (StopCause){.remark = remark, .thread = thread, .frame = breakpoint_level(breakpoint, &places)});
}

void report_host_breakpoint(Debugger *debugger, Breakpoint *breakpoint, pid_t thread) {
  record_hit(debugger, breakpoint, (StopCause){.host_thread = thread});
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
  uint64_t other_failures = 0;
  VEC_EACH (call, debugger->api_errors.calls) {
    AUTO_FREE char *text = call->is_launch ? failed_call_text(call) : NULL;
    if (text) text_printf(remark, "%s ", text);
    other_failures += text ? 0 : call->count;
  }
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    const bool was_bound = breakpoint->had_gpu_code || breakpoint->host_function;
    AUTO_FREE char *reason = !was_bound && breakpoint->enabled ? breakpoint_pending_reason(breakpoint) : NULL;
    if (breakpoint->is_destination)
      text_printf(remark, "It never came to %s%s%s. ", breakpoint->text, reason ? ": " : "",
                  reason ? reason : "");
    else if (!breakpoint->id)
      text_add(remark, "It launched no kernel. ");
    else if (reason)
      text_printf(remark, "Breakpoint %u was never set: %s. ", breakpoint->id, reason);
    else if (breakpoint->passed && breakpoint->hits == breakpoint->hits_at_start)
      text_printf(remark, "Breakpoint %u was reached by %s warp%s, but its condition never held. ",
                  breakpoint->id, with_commas(breakpoint->arrivals).text, plural(breakpoint->arrivals));
    if (breakpoint->id && breakpoint->unseen_blocks)
      text_printf(
          remark, "%s block%s ran while the driver had breakpoint %u lifted, and may have passed it. ",
          with_commas(breakpoint->unseen_blocks).text, plural(breakpoint->unseen_blocks), breakpoint->id);
  }
  if (other_failures)
    text_printf(remark, "%s CUDA call%s failed; see \"info cuda errors\". ", with_commas(other_failures).text,
                plural(other_failures));
}

static void record_end(Debugger *debugger, StopCause cause) {
  begin_stop(debugger, &cause);
  Breakpoint *hidden = breakpoints_find(&debugger->breakpoints, 0);
  if (hidden) breakpoints_remove(&debugger->breakpoints, hidden);
  debugger_drop_target(debugger);
  debugger->state = RUN_EXITED;
}

void report_exit(Debugger *debugger, int exit_code, int signal) {
  if (debugger->vacancies.is_unguarded)
    breakpoints_note_unseen_blocks(&debugger->breakpoints, vacancies_blocks_to_come(&debugger->vacancies));
  AUTO_FREE Text remark = {0};
  if (debugger->past_fault) text_printf(&remark, "%s ", debugger->past_fault);
  const char *failure = debugger->target->failure;
  AUTO_FREE char *diagnosis = failure ? diagnose_failed_start() : NULL;
  if (failure)
    text_printf(&remark, "The program ran with no GPU debugging. %s %s", failure, diagnosis);
  else
    explain_missed_stops(debugger, &remark);
  const Label headline = signal ? label_format("killed by %s", signal_label(signal).text)
                                : label_format("exit status %d", exit_code);
  record_end(debugger, (StopCause){.reason = STOP_EXIT,
                                   .headline = headline.text,
                                   .remark = remark.length ? trim(remark.data) : NULL,
                                   .failed = failure,
                                   .exit_code = exit_code,
                                   .signal = signal});
}

void report_kill(Debugger *debugger) {
  record_end(debugger, (StopCause){.reason = STOP_EXIT, .headline = "killed", .signal = SIGKILL});
}

void report_detach(Debugger *debugger, const char *remark, bool failed) {
  const Label headline = label_format("process %d", live_pid(debugger->target));
  record_end(debugger, (StopCause){.reason = STOP_DETACH,
                                   .headline = headline.text,
                                   .remark = remark,
                                   .failed = failed,
                                   .process = live_pid(debugger->target)});
}
