#include "backend/doctor/judge.h"

bool facts_allow_stop(const Facts *facts) {
  return facts->driver.step > STEP_DEVICES && facts->driver.gpu_count > 0;
}

bool facts_prove_debugging(const Facts *facts) { return facts->stop.stage == STAGE_DONE; }

static void replace(char *text, char from, char to) {
  while ((text = strchr(text, from))) *text = to;
}

static char *printable(const char *text) {
  Text safe = {0};
  text_add_printable(&safe, text);
  char *result = text_take(&safe);
  replace(result, '\t', ' ');
  return result;
}

void judge_add(const Judge *judge, const char *check, Level level, const char *remedy, const char *seen,
               ...) {
  va_list arguments;
  va_start(arguments, seen);
  AUTO_FREE char *raw = xvformat(seen, arguments);
  va_end(arguments);
  replace(raw, '\n', ' ');
  // The experiment outranks the theory.
  if (level == LEVEL_PROBLEM && facts_prove_debugging(judge->facts)) level = LEVEL_WARNING;
  VEC_PUSH(*judge->findings, (Finding){check, level, printable(raw), remedy ? printable(remedy) : NULL});
}

Label child_end_label(const ChildRun *run) {
  switch (run->end) {
    case CHILD_TIMED_OUT: return label_format("gave no answer in %g s", run->limit_seconds);
    case CHILD_UNSTARTED: return label_format("could not be started (errno %d)", run->code);
    default:
      return run->code ? label_format("crashed with signal %d", run->code) : label_format("ended early");
  }
}

static void judge_stop(const Judge *judge) {
  static const char check[] = "Real stop";
  static const char *const stages[] = {"stopping in a kernel", "reading the stopped kernel",
                                       "letting the kernel finish"};
  const Facts *facts = judge->facts;
  const StopFacts *stop = &facts->stop;
  bool has_cause = false;
  VEC_EACH (finding, *judge->findings) has_cause |= finding->level == LEVEL_PROBLEM;
  const char *remedy = has_cause
                           ? "Mend the problems above, and try again."
                           : "See whether CUDA programs run here with no debugger, and whether another "
                             "debugger holds the GPU. GPUTUI_TRACE=FILE records each call to the driver.";
  if (facts_prove_debugging(facts))
    judge_add(judge, check, LEVEL_OK, NULL,
              "Stopped in a kernel on %s after %.1f s, read its registers, and let it finish.",
              facts->driver.gpus[0].name, (double)stop->stop_ms / 1000);
  else if (facts->stop_run.end == CHILD_NOT_RUN)
    judge_add(judge, check, LEVEL_SKIPPED, NULL, "Not tried, as there is no GPU to try it on.");
  else if (facts->stop_run.end == CHILD_FINISHED)
    judge_add(judge, check, LEVEL_PROBLEM, remedy, "The test failed at %s. %s", stages[stop->stage],
              stop->error);
  else
    judge_add(judge, check, LEVEL_PROBLEM, remedy, "The test %s while %s.",
              child_end_label(&facts->stop_run).text, stages[stop->stage]);
}

// Neither is needed for debugging, so neither is ever a problem.
static void judge_patching(const Judge *judge) {
  static const char *const stages[] = {"reading the launches", "catching a NaN", "catching an overrun",
                                       "comparing the results", "testing a condition"};
  const Facts *facts = judge->facts;
  const PatchFacts *patch = &facts->patch;
  if (facts->patch_run.end == CHILD_NOT_RUN) return;
  const bool has_finished = facts->patch_run.end == CHILD_FINISHED;
  AUTO_FREE char *failure =
      patch->stage == TRIAL_DONE ? NULL
      : has_finished
          ? xformat("The trial failed at %s. %s", stages[patch->stage], patch->error)
          : xformat("The trial %s while %s.", child_end_label(&facts->patch_run).text, stages[patch->stage]);
  if (patch->stage == TRIAL_RECORDING) {
    judge_add(judge, "Recording", LEVEL_WARNING,
              "Faults are still explained, with no launch line and no buffer names.", "%s", failure);
    judge_add(judge, "Patching", LEVEL_SKIPPED, NULL, "Not tried, as it needs the recorder.");
    return;
  }
  judge_add(judge, "Recording", LEVEL_OK, NULL, "The recorder noted a launch.");
  if (patch->stage == TRIAL_CONDITION)
    judge_add(judge, "Patching", LEVEL_WARNING, "Checks work, but the GPU cannot test conditions.", "%s",
              failure);
  else if (failure)
    judge_add(judge, "Patching", LEVEL_WARNING,
              "\"catch\" and \"watch -l\" then stop every warp to test it, which is very slow.", "%s",
              failure);
  else
    judge_add(judge, "Patching", LEVEL_OK, NULL,
              "Checks in a kernel caught a NaN and an overrun, and changed no result.");
}

Findings findings_of(const Facts *facts) {
  Findings findings = {0};
  const bool has_failed =
      facts->start_has_failed || (facts->stop_run.end != CHILD_NOT_RUN && !facts_prove_debugging(facts));
  const Judge judge = {facts, &findings, has_failed ? LEVEL_PROBLEM : LEVEL_WARNING};
  const ProcessFacts *process = &facts->process;
  // No driver or permission would help such a host, so none is judged.
  if (facts->live_refusal) {
    judge_add(&judge, "System", LEVEL_PROBLEM, "For breakpoints and stepping, use an x86-64 machine.", "%s",
              facts->live_refusal);
    judge_needs_of_dumps(&judge);
    return findings;
  }
  if (process->pid) judge_process(&judge);
  // With nothing to attach to, the state of the machine is beside the point.
  if (process->pid && (!process->exists || process->is_zombie || process->is_self)) return findings;
  judge_platform(&judge);
  judge_driver(&judge);
  judge_gpus(&judge);
  judge_tracing(&judge);
  judge_surroundings(&judge);
  judge_stop(&judge);
  judge_patching(&judge);
  return findings;
}

void findings_free(Findings *findings) {
  VEC_EACH (finding, *findings) {
    free(finding->seen);
    free(finding->remedy);
  }
  VEC_FREE(*findings);
}

char *findings_problem_text(const Findings *findings) {
  Text text = {0};
  VEC_EACH (finding, *findings)
    if (finding->level == LEVEL_PROBLEM)
      text_printf(&text, "%s%s %s", text.length ? " " : "", finding->seen, finding->remedy);
  char *paragraph = text_take(&text);
  replace(paragraph, '\n', ' ');
  return paragraph;
}
