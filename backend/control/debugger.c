#include "backend/control/debugger.h"

#include "backend/analysis/explain/naming.h"
#include "backend/analysis/threads/own_faults.h"
#include "backend/base/file.h"
#include "backend/control/dump_damage.h"
#include "backend/control/ranks.h"
#include "backend/control/search/colouring.h"
#include "backend/control/search/which.h"
#include "backend/control/step/step.h"
#include "backend/control/stop_report.h"
#include "backend/target/core/core.h"

bool debugger_open_core(Debugger *debugger, const char *path, Error *error) {
  debugger->target = core_open(path, debugger->progress, error);
  if (!debugger->target) return false;
  debugger->is_core = true;
  char *directory = path_directory(path);
  debugger->saved_sass = xformat("%s/sass", directory);
  VEC_PUSH(debugger->sources.directories, directory);
  debugger_follow_code(debugger);
  debugger->gpu = debugger->target->reads->state(debugger->target, error);
  debugger_mark_own_faults(debugger, false);
  report_dump(debugger);
  report_dump_damage(debugger);
  return true;
}

void debugger_mark_own_faults(Debugger *debugger, bool is_resuming) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = debugger_analysis(debugger);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(&debugger->breakpoints);
  const TrapFinder finder = {
      .analysis = &analysis, .sources = &debugger->sources, .planted = debugger->is_core ? NULL : &planted};
  debugger->gpu = mark_own_faults(&finder, debugger->gpu, is_resuming);
}

void debugger_follow_code(Debugger *debugger) {
  breakpoints_unbind_unloaded(&debugger->breakpoints, &debugger->program);
  program_update(&debugger->program, debugger->target);
  breakpoints_bind(&debugger->breakpoints, &debugger->program);
}

bool debugger_load_all_code(Debugger *debugger) {
  if (!debugger->target || debugger->is_core) return false;
  const size_t before = debugger->program.modules.count;
  live_want_all_images(debugger->target, true);
  debugger_follow_code(debugger);
  return debugger->program.modules.count > before;
}

void debugger_drop_target(Debugger *debugger) {
  step_destroy(debugger->step);
  breakpoints_unbind(&debugger->breakpoints);
  arrivals_clear(&debugger->arrivals);
  vacancies_deinit(&debugger->vacancies);
  host_view_forget(&debugger->host);
  program_deinit(&debugger->program);
  target_destroy(debugger->target);
  if (debugger->gpu) arena_release(debugger->gpu->arena);
  if (debugger->survey) arena_release(debugger->survey->arena);
  debugger->step = NULL;
  debugger->target = NULL;
  debugger->gpu = NULL;
  debugger->survey = NULL;
  debugger->has_focus = false;
  debugger->host_thread = 0;
}

void debugger_deinit(Debugger *debugger) {
  debugger_drop_target(debugger);
  colouring_destroy(debugger->colouring);
  which_destroy(debugger->which);
  ranks_destroy(debugger->ranks);
  breakpoints_deinit(&debugger->breakpoints);
  debugger_set_answer(debugger, NULL);
  sources_deinit(&debugger->sources);
  if (debugger->stop) arena_release(debugger->stop->arena);
  VEC_EACH (display, debugger->displays) free(display->expression);
  VEC_FREE(debugger->displays);
  strings_free(&debugger->notices);
  strings_free(&debugger->log);
  host_view_deinit(&debugger->host);
  api_errors_deinit(&debugger->api_errors);
  invocation_deinit(&debugger->invocation);
  free(debugger->past_fault);
  free(debugger->saved_sass);
  free(debugger->listed_file);
  free(debugger->memory_request);
}

void debugger_set_answer(Debugger *debugger, const Answer *answer) {
  if (debugger->answer) arena_release(debugger->answer->arena);
  debugger->answer = answer;
  debugger->answer_serial += answer != NULL;
}

void debugger_notice(Debugger *debugger, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(debugger->notices, xvformat(format, arguments));
  va_end(arguments);
}

const char *debugger_absence(const Debugger *debugger) {
  return debugger->is_core && core_loss(debugger->target).lacks_threads
             ? "not in what is left of this dump"
             : "not resident: it has not started, or has finished";
}

bool debugger_need_stop(const Debugger *debugger, Error *error) {
  switch (debugger->state) {
    case RUN_NOT_STARTED: return FAIL(error, "The program has not been started; \"run\" starts it.");
    case RUN_RUNNING: return FAIL(error, "The program is running; \"interrupt\" stops it.");
    case RUN_EXITED:
      return debugger->stop->reason == STOP_DETACH
                 ? FAIL(error, "The program has been detached from; \"attach\" goes back to it.")
             : debugger->attached_pid ? FAIL(error, "The program has ended.")
                                      : FAIL(error, "The program has ended; \"run\" starts it again.");
    default: return true;
  }
}

bool debugger_focused_thread(const Debugger *debugger, Thread *thread, Error *error) {
  if (!debugger_need_stop(debugger, error)) return false;
  const Grid *grid = debugger->has_focus ? gpu_state_grid(debugger->gpu, debugger->focus) : NULL;
  if (!grid)
    return FAIL(error, "No thread is on the GPU at this stop%s.",
                debugger->host_thread ? ", and host variables and host stepping are out of scope" : "");
  if (debugger->host_thread)
    return FAIL(error,
                "A host thread is in focus, and host variables and host stepping are out of scope; \"cuda\" "
                "goes to the GPU.");
  *thread = gpu_state_find(debugger->gpu, debugger->focus);
  return thread->warp ||
         FAIL(error, "Block %s, thread %s is %s.", dim3_label(debugger->focus.block, grid->grid_dim).text,
              dim3_label(debugger->focus.thread, grid->block_dim).text, debugger_absence(debugger));
}

void debugger_set_focus(Debugger *debugger, ThreadId focus) {
  AUTO_FOCUSED Focused before = {0}, after = {0};
  Error ignored;
  const bool had_frame = debugger->frame && focused_open(&before, debugger, &ignored);
  debugger->has_focus = true;
  debugger->host_thread = 0;
  debugger->focus = focus;
  debugger_select_frame(debugger, 0);
  // Someone who looks at a caller in one thread wants that caller in the next.
  if (!had_frame || !focused_open(&after, debugger, &ignored)) return;
  const size_t frame = stack_matching_frame(&after.stack, &before.stack, before.context.frame);
  if (frame < after.stack.frames.count) debugger->frame = frame;
}

void debugger_focus_host(Debugger *debugger, pid_t thread) {
  const pid_t process = live_gpu_process(debugger->target);
  VEC_EACH (each, *host_view_threads(&debugger->host, debugger->target))
    if (!thread && (!process || each->process == process)) thread = each->id;
  debugger->host_thread = thread;
  debugger->host_frame = HOST_FRAME_UNCHOSEN;
  debugger_list(debugger, NULL, 0);
}

const HostFrames *debugger_host_stack(Debugger *debugger) {
  const HostFrames *frames = host_view_stack(&debugger->host, debugger->target, debugger->host_thread);
  if (debugger->host_frame >= frames->count) debugger->host_frame = host_frames_own(frames);
  return frames;
}

void debugger_select_frame(Debugger *debugger, size_t frame) {
  debugger->frame = frame;
  debugger_list(debugger, NULL, 0);
}

void debugger_select_own_frame(Debugger *debugger) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (focused_open(&focused, debugger, &ignored)) debugger_select_frame(debugger, own_frame(&focused.stack));
}

void debugger_select_frame_with_line(Debugger *debugger) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!debugger->frame && focused_open(&focused, debugger, &ignored))
    debugger->frame = stack_first_with_line(&focused.stack);
}

void debugger_list(Debugger *debugger, const char *file, uint32_t line) {
  char *copy = file ? xstrdup(file) : NULL;
  free(debugger->listed_file);
  debugger->listed_file = copy;
  debugger->listed_line = line;
  debugger->focus_serial++;
}

bool focused_open(Focused *focused, Debugger *debugger, Error *error) {
  Thread thread;
  if (!debugger_focused_thread(debugger, &thread, error)) return false;
  stack_init(&focused->stack, debugger_inspector(debugger), thread);
  focused->context = (EvalContext){arena_create(), &focused->stack,
                                   MIN(debugger->frame, focused->stack.frames.count - 1), false};
  return true;
}

void focused_close(Focused *focused) {
  stack_deinit(&focused->stack);
  arena_release(focused->context.arena);
}

Code focused_shown_code(const Focused *focused, const Debugger *debugger) {
  if (focused->context.frame) return context_frame(&focused->context)->code;
  return program_locate(&debugger->program,
                        survey_shown_pc(debugger->survey, &debugger->program, focused->stack.thread));
}

SourcePosition focused_shown_place(const Focused *focused, const Debugger *debugger) {
  return focused->context.frame ? context_frame(&focused->context)->place
                                : innermost_place(focused_shown_code(focused, debugger));
}
