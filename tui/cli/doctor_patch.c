// The kernel has run on every SM before the checks are set, so that their caches hold its old code.
#include "tui/cli/doctor_patch.h"

#include "backend/doctor/probes.h"
#include "tui/cli/doctor_session.h"

typedef struct {
  Trial trial;
  PatchFacts *facts;
} PatchTrial;

static bool command_works(Session *session, const char *command, Error *error) {
  json_auto_t *fields = trial_ask(session, command, error);
  return fields;
}

static const json_t *first_in(const json_t *fields, const char *list) {
  return json_array_get(json_object_get(fields, list), 0);
}

// The driver's debug engine may call the same function while it starts.
static bool run_to_pause(Session *session, Error *error) {
  enum { MOST_STOPS = 16 };
  if (!command_works(session, "break -host " TRIAL_PAUSE, error)) return false;
  for (int stops = 0; stops < MOST_STOPS; stops++) {
    json_auto_t *stop = trial_ask(session, stops ? "continue" : "run", error);
    json_auto_t *launches =
        trial_has_reason(stop, "breakpoint", error) ? trial_ask(session, "info cuda launches", error) : NULL;
    if (!launches) return false;
    if (same_text(json_string_value(json_object_get(first_in(launches, "launches"), "function")),
                  TRIAL_KERNEL))
      return true;
  }
  return FAIL(error, "The recorder noted no launch.");
}

// A trap would find it too, and prove nothing.
static bool catches(Session *session, json_int_t thread, Error *error) {
  json_auto_t *stop = trial_ask(session, "continue", error);
  if (!trial_has_reason(stop, "catch", error)) return false;
  if (json_integer_value(first_in(stop, "block")) != TRIAL_BLOCKS - 1 ||
      json_integer_value(first_in(stop, "thread")) != thread)
    return FAIL(error, "The check stopped the wrong thread.");
  json_auto_t *checks = trial_ask(session, "info checks", error);
  return checks && (!json_integer_value(json_object_get(first_in(checks, "checks"), "trapped")) ||
                    FAIL(error, "The check could not be written into the kernel."));
}

// By the stop, every other warp need not have come. By the end it must have been counted.
static bool tests_condition(Session *session, Error *error) {
  AUTO_FREE char *wish =
      xformat("break " TRIAL_KERNEL " if blockIdx.x * 32 + threadIdx.x - 1 == %d && gridDim.x > 2",
              (TRIAL_BLOCKS - 1) * WARP_SIZE);
  json_auto_t *stop = command_works(session, "delete", error) && command_works(session, wish, error)
                          ? trial_ask(session, "continue", error)
                          : NULL;
  json_auto_t *during =
      trial_has_reason(stop, "breakpoint", error) ? trial_ask(session, "info breakpoints", error) : NULL;
  json_auto_t *after =
      during && trial_finish(session, error) ? trial_ask(session, "info breakpoints", error) : NULL;
  if (!after) return false;
  if (!json_is_true(json_object_get(first_in(during, "breakpoints"), "on_gpu")))
    return FAIL(error, "The condition could not be written into the kernel.");
  return json_integer_value(json_object_get(first_in(after, "breakpoints"), "skipped")) == TRIAL_BLOCKS - 1 ||
         FAIL(error, "The warps were not counted right.");
}

static uint32_t sm_version_of(Session *session) {
  Error ignored;
  json_auto_t *devices = trial_ask(session, "info cuda devices", &ignored);
  const char *type = json_string_value(json_object_get(first_in(devices, "devices"), "type"));
  uint64_t version = 0;
  return type && starts_with(type, "sm_") && parse_number(type + strlen("sm_"), &version) ? (uint32_t)version
                                                                                          : 0;
}

static bool try_checks(Trial *trial, Error *error) {
  PatchFacts *facts = ((PatchTrial *)trial)->facts;
  Session *session = trial->session;
  if (!run_to_pause(session, error)) return false;

  facts->stage = TRIAL_NAN;
  if (!command_works(session, "catch nan", error) || !command_works(session, "catch overrun", error) ||
      !catches(session, TRIAL_NAN_THREAD, error))
    return false;
  facts->sm_version = sm_version_of(session);

  facts->stage = TRIAL_OVERRUN;
  if (!catches(session, TRIAL_OVERRUN_THREAD, error)) return false;

  // The program ends at the first wrong result.
  facts->stage = TRIAL_RESULTS;
  json_auto_t *pause = trial_ask(session, "continue", error);
  if (!trial_has_reason(pause, "breakpoint", error)) return false;

  facts->stage = TRIAL_CONDITION;
  if (!tests_condition(session, error)) return false;
  facts->stage = TRIAL_DONE;
  return true;
}

void doctor_try_patching(PatchFacts *facts) {
  PatchTrial patch = {.trial = {.job = JOB_TRIAL, .visit = try_checks}, .facts = facts};
  trial_run(&patch.trial, facts->error);
}
