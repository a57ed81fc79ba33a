#include "backend/control/inferior.h"

#include "backend/analysis/explain/conclude.h"
#include "backend/analysis/threads/own_faults.h"

void recording_forget(Recording *recording) {
  records_destroy(recording->records);
  free(recording->launch.items);
  *recording = (Recording){.is_read = false};
}

void inferior_mark_own_faults(Inferior *inferior, bool is_resuming) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_FREE Addresses planted = breakpoints_planted_pcs(inferior->breakpoints);
  const TrapFinder finder = {
      .analysis = &analysis, .sources = inferior->sources, .planted = inferior->is_core ? NULL : &planted};
  inferior->gpu = mark_own_faults(&finder, inferior->gpu, is_resuming);
}

void inferior_follow_code(Inferior *inferior) {
  breakpoints_unbind_unloaded(inferior->breakpoints, &inferior->program);
  program_update(&inferior->program, inferior->target);
  breakpoints_bind(inferior->breakpoints, &inferior->program);
}

bool inferior_load_all_code(Inferior *inferior) {
  if (!inferior->target || inferior->is_core) return false;
  const size_t before = inferior->program.modules.count;
  inferior->target->process->want_all_images(inferior->target, true);
  inferior_follow_code(inferior);
  return inferior->program.modules.count > before;
}

static void forget_host_step(Inferior *inferior) {
  Breakpoint *start = inferior->host_step ? breakpoints_find(inferior->breakpoints, 0) : NULL;
  if (start && start->ends_step) breakpoints_remove(inferior->breakpoints, start);
  host_stepper_destroy(inferior->host_step);
  inferior->host_step = NULL;
}

void inferior_end_host_step(Inferior *inferior) {
  if (inferior->host_step) inferior->target->host->set_step_traps(inferior->target, 0, &(Addresses){0});
  forget_host_step(inferior);
}

void inferior_drop_target(Inferior *inferior) {
  forget_host_step(inferior);
  step_destroy(inferior->step);
  breakpoints_unbind(inferior->breakpoints);
  arrivals_clear(&inferior->arrivals);
  vacancies_deinit(&inferior->vacancies);
  host_view_forget(&inferior->host);
  recording_forget(&inferior->recording);
  program_deinit(&inferior->program);
  target_destroy(inferior->target);
  if (inferior->gpu) arena_release(inferior->gpu->arena);
  if (inferior->survey) arena_release(inferior->survey->arena);
  inferior_set_conclusion(inferior, NULL);
  inferior->step = NULL;
  inferior->target = NULL;
  inferior->gpu = NULL;
  inferior->survey = NULL;
  inferior->has_focus = false;
  inferior->host_thread = 0;
}

void inferior_deinit(Inferior *inferior) {
  inferior_drop_target(inferior);
  inferior_set_answer(inferior, NULL);
  if (inferior->stop) arena_release(inferior->stop->arena);
  host_view_deinit(&inferior->host);
  api_errors_deinit(&inferior->api_errors);
  checking_deinit(&inferior->checking);
  VEC_FREE(inferior->catches);
  free(inferior->past_fault);
  free(inferior->saved_sass);
}

bool inferior_has_recorder(const Inferior *inferior) {
  const Target *target = inferior->target;
  if (target) return target->checks && target->checks->can_plant(target);
  return !inferior->attached_pid && !inferior->invocation->launch.is_unrecorded;
}

void inferior_set_answer(Inferior *inferior, const Answer *answer) {
  if (inferior->answer) arena_release(inferior->answer->arena);
  inferior->answer = answer;
  inferior->presentation->answer_serial += answer != NULL;
}

void inferior_set_conclusion(Inferior *inferior, const Draft *draft) {
  if (inferior->conclusion) arena_release(inferior->conclusion->arena);
  inferior->conclusion = NULL;
  inferior->owes_conclusion = false;
  if (!draft || !inferior->presentation->has_screen || inferior->state != RUN_STOPPED) return;
  AUTO_FREE Addresses pcs = breakpoints_pcs(inferior->breakpoints);
  const Inspector inspector = inferior_inspector(inferior);
  // Live, these cost calls of the driver for each warp, which only a hang is worth.
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_FREE LaneGroups groups = {0};
  if (inferior->is_core || draft->kind == TROUBLE_HANG) groups = find_lane_groups(&analysis, inferior->gpu);
  inferior->conclusion =
      conclusion_create(draft, &groups, inferior->gpu, &inspector, inferior->is_core ? NULL : &pcs);
}

void inferior_notice(Inferior *inferior, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(inferior->presentation->notices, xvformat(format, arguments));
  va_end(arguments);
}

const char *inferior_absence(const Inferior *inferior) {
  return inferior->is_core && inferior->target->loss.lacks_threads
             ? "not in what is left of this dump"
             : "not resident: it has not started, or has finished";
}

bool inferior_need_stop(const Inferior *inferior, Error *error) {
  if (inferior->state == RUN_STOPPED) return true;
  if (inferior->state == RUN_NOT_STARTED)
    return FAIL(error, "The program has not been started; \"run\" starts it.");
  if (inferior->state == RUN_RUNNING) return FAIL(error, "The program is running; \"interrupt\" stops it.");
  if (inferior->stop->reason == STOP_DETACH)
    return FAIL(error, "The program has been detached from; \"attach\" goes back to it.");
  if (inferior->attached_pid) return FAIL(error, "The program has ended.");
  return FAIL(error, "The program has ended; \"run\" starts it again.");
}

bool inferior_need_live(const Inferior *inferior, Error *error) {
  return !inferior->is_core || FAIL(error, "A core dump cannot be run, stepped or stopped.");
}
