// The parent's side of the probes.
#include "backend/doctor/probes.h"

#include "backend/doctor/child.h"
#include "backend/doctor/findings.h"

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

static void distrust_driver(DriverFacts *driver) {
  driver->step = CLAMP(driver->step, STEP_LOAD, STEP_DONE);
  driver->gpu_count = MAX(driver->gpu_count, 0);
  TERMINATE(driver->cuda_path);
  TERMINATE(driver->engine_path);
  TERMINATE(driver->cuda_error);
  TERMINATE(driver->engine_error);
  TERMINATE(driver->init_error);
  for (size_t i = 0; i < MOST_GPUS; i++) TERMINATE(driver->gpus[i].name);
}

ChildRun probe_patching(double limit_seconds, PatchFacts *facts) {
  const ChildRun run = child_run(JOB_PATCH, limit_seconds, facts, sizeof *facts);
  const int furthest = run.end == CHILD_FINISHED ? TRIAL_DONE : TRIAL_CONDITION;
  facts->stage = CLAMP(facts->stage, TRIAL_RECORDING, furthest);
  TERMINATE(facts->error);
  return run;
}

void facts_add_probes(Facts *facts, double limit_seconds) {
  facts->trace_run = child_run(JOB_TRACE, limit_seconds, &facts->trace, sizeof facts->trace);
  facts->driver_run = child_run(JOB_DRIVER, limit_seconds, &facts->driver, sizeof facts->driver);
  distrust_driver(&facts->driver);
  // What the loader chose counts for more than the search that imitates it.
  if (*facts->driver.cuda_path) facts->cuda_path = arena_strdup(facts->arena, facts->driver.cuda_path);
  if (*facts->driver.engine_path) facts->engine_path = arena_strdup(facts->arena, facts->driver.engine_path);
  if (!facts_allow_stop(facts)) return;
  facts->stop_run = child_run(JOB_STOP, limit_seconds, &facts->stop, sizeof facts->stop);
  if (facts->stop.stage < STAGE_STOPPING || facts->stop.stage > STAGE_DONE)
    facts->stop.stage = STAGE_STOPPING;
  TERMINATE(facts->stop.error);
  if (facts_prove_debugging(facts)) facts->patch_run = probe_patching(limit_seconds, &facts->patch);
}
