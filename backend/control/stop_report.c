#include "backend/control/stop_report.h"

#include <signal.h>

#include "backend/analysis/explain/fault.h"
#include "backend/control/focus.h"
#include "backend/doctor/diagnosis.h"

static Stop *begin_stop(Inferior *inferior, const StopCause *cause) {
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
  if (inferior->stop) arena_release(inferior->stop->arena);
  inferior->stop = stop;
  inferior->presentation->stop_serial++;
  inferior_set_answer(inferior, NULL);
  return stop;
}

static void set_place(Stop *stop, SourcePosition place) {
  stop->function = arena_strdup(stop->arena, place.function);
  stop->place = (SourceLine){arena_strdup(stop->arena, place_line(&place).file), place.line};
}

static void resurvey(Inferior *inferior) {
  AUTO_FREE Addresses pcs = breakpoints_pcs(inferior->breakpoints);
  const Inspector inspector = inferior_inspector(inferior);
  if (inferior->survey) arena_release(inferior->survey->arena);
  inferior->survey = survey_create(inferior->gpu, &inspector, inferior->is_core ? NULL : &pcs);
}

static void set_host_place(Inferior *inferior, Stop *stop) {
  const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, stop->host_thread);
  const HostFrame frame = frames->count
                              ? frames->items[stop->reason == STOP_SIGNAL ? host_frames_own(frames) : 0]
                              : (HostFrame){0};
  if (stop->reason == STOP_SIGNAL)
    stop->remark =
        arena_format(stop->arena, "Host thread %d has crashed%s%s; \"continue\" lets the program die.",
                     stop->host_thread, frame.function ? " in " : "", frame.function ? frame.function : "");
  // A kernel that is running may be the cause of a crash, so it keeps the focus.
  if (stop->reason == STOP_SIGNAL && stop->has_thread) return;
  inferior_focus_host(inferior, stop->host_thread);
  if (stop->reason != STOP_SIGNAL) inferior->host_frame = 0;
  stop->has_thread = false;
  stop->function = arena_strdup(stop->arena, frame.function);
  stop->place = (SourceLine){arena_strdup(stop->arena, frame.place.file), frame.place.line};
  stop->stopped_line = frame.place.line;
}

static Stop *record_stop(Inferior *inferior, StopCause cause) {
  step_destroy(inferior->step);
  inferior->step = NULL;
  inferior->state = RUN_STOPPED;
  inferior->host_thread = 0;
  resurvey(inferior);
  // Any stop ends a run to a place.
  Breakpoint *hidden = breakpoints_find(inferior->breakpoints, 0);
  if (hidden && hidden->is_destination) breakpoints_remove(inferior->breakpoints, hidden);
  Stop *stop = begin_stop(inferior, &cause);
  Thread thread = cause.thread;
  if (!thread.warp && inferior->has_focus) thread = gpu_state_find(inferior->gpu, inferior->focus);
  if (!thread.warp) thread = survey_oddest(inferior->survey, 0, inferior->gpu->warp_count);
  inferior->has_focus = stop->has_thread = thread.warp;
  if (thread.warp) inferior->focus = stop->thread = thread_id(thread);
  inferior_select_frame(inferior, cause.frame);
  if (cause.host_thread)
    set_host_place(inferior, stop);
  else if (!thread.warp && !inferior->is_core && !inferior->gpu->orphan_count)
    inferior_focus_host(inferior, 0);

  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return stop;
  // Library code, such as that of a failed assertion, has no lines: its caller's are what the user knows.
  if (!cause.frame && (cause.reason == STOP_FAULT || cause.reason == STOP_INTERRUPT))
    inferior->frame = focused.context.frame = stack_first_with_line(&focused.stack);
  set_place(stop, cause.reason == STOP_STEP ? context_frame(&focused.context)->place
                                            : focused_shown_place(&focused, inferior));
  stop->stopped_line = context_frame(&focused.context)->place.line;
  return stop;
}

void report_stop(Inferior *inferior, StopCause cause) { record_stop(inferior, cause); }

// There must be something to blame.
static const AnswerRow *blame(Inferior *inferior, Draft *draft) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  const char *before = progress_set(inferior->progress, "explaining the fault");
  explain_faults(&analysis, inferior->gpu, inferior->sources, EFFORT_GLANCE, draft);
  progress_set(inferior->progress, before);
  return draft->rows.items;
}

static bool is_on_line(const SourcePosition *place, SourceLine line) {
  return place->file && place->line == line.line && same_text(place->file->path, line.file);
}

// The function that has the line, among those inlined at the fault and those that called it; or NULL.
static const char *function_with_line(Inferior *inferior, Fault fault, SourceLine line) {
  AUTO_FREE SourcePositions places = {0};
  if (fault.has_pc) places_at(program_locate(&inferior->program, fault.pc), &places);
  VEC_EACH (place, places)
    if (is_on_line(place, line)) return place->function;
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return NULL;
  VEC_EACH (frame, focused.stack.frames)
    if (is_on_line(&frame->place, line)) return frame->place.function;
  return NULL;
}

// The stop names the place that the explanation does, which is seldom quite where the warp stands.
static void set_place_of_fault(Inferior *inferior, Stop *stop, Fault fault, SourceLine line) {
  if (!line.file) return;
  const char *function = function_with_line(inferior, fault, line);
  if (function) stop->function = arena_strdup(stop->arena, function);
  stop->place = (SourceLine){arena_strdup(stop->arena, line.file), line.line};
}

bool report_fault(Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  const Warp *warp = gpu->warps;
  while (warp < gpu->warps + gpu->warp_count && !warp->fault.code) warp++;
  const bool has_warp = warp < gpu->warps + gpu->warp_count;
  if (!has_warp && !gpu->orphan_count) return false;
  const Fault fault = has_warp ? warp->fault : gpu->orphans->fault;
  const Label name = fault_name(fault.code);
  AUTO_DRAFT Draft draft = draft_create();
  const AnswerRow *verdict = blame(inferior, &draft);
  Stop *stop = record_stop(
      inferior,
      (StopCause){.reason = STOP_FAULT,
                  .headline = name.text,
                  .remark = verdict->text,
                  .thread = verdict->has_thread ? gpu_state_find(gpu, verdict->thread) : (Thread){0}});
  inferior_set_answer(inferior, draft_answer(&draft, "fault"));
  if (has_warp) {
    set_place_of_fault(inferior, stop, fault, draft.place);
    return true;
  }
  const SourcePosition place =
      innermost_place(fault.has_pc ? program_locate(&inferior->program, fault.pc) : (Code){0});
  set_place(stop, place);
  set_place_of_fault(inferior, stop, fault, draft.place);
  stop->has_thread = false;
  stop->stopped_line = 0;
  if (stop->place.file) presentation_list(inferior->presentation, stop->place.file, stop->place.line);
  return true;
}

static void record_hit(Inferior *inferior, Breakpoint *breakpoint, StopCause cause) {
  const uint32_t id = breakpoint->id;
  const Label headline = id ? label_format("breakpoint %u", id)
                            : label_format(breakpoint->is_destination ? "arrived" : "first kernel");
  cause.reason = STOP_BREAKPOINT;
  cause.headline = headline.text;
  cause.breakpoint = id;
  breakpoint->hits++;
  Stop *stop = record_stop(inferior, cause);
  breakpoint = breakpoints_find(inferior->breakpoints, id);
  if (!breakpoint) return;
  stop->commands =
      (Strings){ARENA_COPY_VEC(stop->arena, breakpoint->commands), breakpoint->commands.count, 0};
  VEC_EACH (command, stop->commands) *command = arena_strdup(stop->arena, *command);
  if (breakpoint->temporary) breakpoints_remove(inferior->breakpoints, breakpoint);
}

void report_breakpoint(Inferior *inferior, Breakpoint *breakpoint, Thread thread, const char *remark) {
  AUTO_FREE SourcePositions places = {0};
  places_at(program_locate(&inferior->program, thread.warp->pc[thread.lane]), &places);
  record_hit(inferior, breakpoint,
             (StopCause){.remark = remark, .thread = thread, .frame = breakpoint_level(breakpoint, &places)});
}

void report_host_breakpoint(Inferior *inferior, Breakpoint *breakpoint, pid_t thread) {
  record_hit(inferior, breakpoint, (StopCause){.host_thread = thread});
}

void report_dump(Inferior *inferior) {
  if (report_fault(inferior)) return;
  const GpuState *gpu = inferior->gpu;
  StopCause cause = {.reason = STOP_INTERRUPT, .headline = "no fault"};
  for (size_t at = gpu->warp_count; at--;)
    if (gpu->warps[at].trapped)
      cause = (StopCause){.reason = STOP_BREAKPOINT,
                          .headline = "breakpoint",
                          .thread = gpu_state_thread(gpu, &gpu->warps[at], warp_leader(&gpu->warps[at]))};
  report_stop(inferior, cause);
}

Label signal_label(int signal) {
  static const char *const names[] = {
      [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",   [SIGTRAP] = "TRAP",
      [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",   [SIGKILL] = "KILL", [SIGUSR1] = "USR1",
      [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM"};
  const char *name = (size_t)signal < COUNT_OF(names) ? names[signal] : NULL;
  return name ? label_format("SIG%s", name) : label_format("signal %d", signal);
}

static void explain_missed_stops(const Inferior *inferior, Text *remark) {
  uint64_t other_failures = 0;
  VEC_EACH (call, inferior->api_errors.calls) {
    AUTO_FREE char *text = call->is_launch ? failed_call_text(call) : NULL;
    if (text) text_printf(remark, "%s ", text);
    other_failures += text ? 0 : call->count;
  }
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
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

static void record_end(Inferior *inferior, StopCause cause) {
  begin_stop(inferior, &cause);
  Breakpoint *hidden = breakpoints_find(inferior->breakpoints, 0);
  if (hidden) breakpoints_remove(inferior->breakpoints, hidden);
  inferior_drop_target(inferior);
  inferior->state = RUN_EXITED;
}

void report_exit(Inferior *inferior, int exit_code, int signal) {
  if (inferior->vacancies.is_unguarded)
    breakpoints_note_unseen_blocks(inferior->breakpoints, vacancies_blocks_to_come(&inferior->vacancies));
  AUTO_FREE Text remark = {0};
  if (inferior->past_fault) text_printf(&remark, "%s ", inferior->past_fault);
  const char *failure = inferior->target->failure;
  AUTO_FREE char *diagnosis = failure ? diagnose_failed_start() : NULL;
  if (failure)
    text_printf(&remark, "The program ran with no GPU debugging. %s %s", failure, diagnosis);
  else
    explain_missed_stops(inferior, &remark);
  const Label headline = signal ? label_format("killed by %s", signal_label(signal).text)
                                : label_format("exit status %d", exit_code);
  record_end(inferior, (StopCause){.reason = STOP_EXIT,
                                   .headline = headline.text,
                                   .remark = remark.length ? trim(remark.data) : NULL,
                                   .failed = failure,
                                   .exit_code = exit_code,
                                   .signal = signal});
}

void report_kill(Inferior *inferior) {
  record_end(inferior, (StopCause){.reason = STOP_EXIT, .headline = "killed", .signal = SIGKILL});
}

void report_detach(Inferior *inferior, const char *remark, bool failed) {
  const Label headline = label_format("process %d", target_pid(inferior->target));
  record_end(inferior, (StopCause){.reason = STOP_DETACH,
                                   .headline = headline.text,
                                   .remark = remark,
                                   .failed = failed,
                                   .process = target_pid(inferior->target)});
}
