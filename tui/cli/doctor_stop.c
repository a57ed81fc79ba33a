#include "tui/cli/doctor_stop.h"

#include "backend/doctor/probes.h"
#include "tui/cli/doctor_session.h"

typedef struct {
  Trial trial;
  StopFacts *facts;
} StopTrial;

static bool visit_kernel(Trial *trial, Error *error) {
  StopFacts *facts = ((StopTrial *)trial)->facts;
  const int64_t start = now_ms();
  json_auto_t *stop = trial_ask(trial->session, "start", error);
  if (!trial_has_reason(stop, "breakpoint", error)) return false;
  facts->stop_ms = now_ms() - start;

  facts->stage = STAGE_READING;
  json_auto_t *read = trial_ask(trial->session, "info registers R0", error);
  if (!read) return false;
  if (!json_is_string(json_object_get(json_object_get(read, "registers"), "R0")))
    return FAIL(error, "The driver gave no value for a register.");

  facts->stage = STAGE_RESUMING;
  if (!trial_finish(trial->session, error)) return false;
  facts->stage = STAGE_DONE;
  return true;
}

void doctor_try_stop(StopFacts *facts) {
  StopTrial stop = {.trial = {.job = JOB_KERNEL, .visit = visit_kernel}, .facts = facts};
  trial_run(&stop.trial, facts->error);
}
