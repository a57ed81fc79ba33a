#include "tui/cli/doctor_stop.h"

#include <errno.h>
#include <jansson.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/progress.h"
#include "backend/doctor/child.h"
#include "backend/doctor/probes.h"
#include "backend/session/session.h"
#include "tui/process/outcome.h"
#include "tui/process/signals.h"

// The caller releases the fields. NULL if the request failed.
static json_t *await_fields(Session *session, Error *error) {
  for (;;) {
    session_clear_wake(session);
    for (Reply reply; session_take_reply(session, &reply); reply_deinit(&reply)) {
      if (reply.kind == REPLY_NOTICE) continue;
      json_t *fields = reply.ok && reply.json ? json_loads(reply.json, 0, NULL) : NULL;
      if (!reply.ok) error_set(error, "%s", reply.error);
      if (reply.ok && !fields) fields = json_object();
      reply_deinit(&reply);
      return fields;
    }
    poll(&(struct pollfd){session_wake_descriptor(session), POLLIN, 0}, 1, -1);
  }
}

static json_t *ask(Session *session, const char *command, Error *error) {
  session_command(session, command, FROM_SCRIPT);
  return await_fields(session, error);
}

static bool has_reason(const json_t *stop, const char *reason, Error *error) {
  if (!stop) return false;
  const char *actual = json_string_value(json_object_get(stop, "reason"));
  const char *signal = json_string_value(json_object_get(stop, "signal"));
  if (signal) return FAIL(error, "The test program got %s.", signal);
  if (same_text(actual, reason)) return true;
  return same_text(actual, "exit")
             ? FAIL(error, "The test program ended with no stop.")
             : FAIL(error, "The test program stopped unexpectedly (%s).", actual ? actual : "no reason");
}

static bool visit_kernel(Session *session, StopFacts *facts, Error *error) {
  const int64_t start = now_ms();
  json_auto_t *opened = await_fields(session, error);
  json_auto_t *stop = opened ? ask(session, "start", error) : NULL;
  if (!has_reason(stop, "breakpoint", error)) return false;
  facts->stop_ms = now_ms() - start;

  facts->stage = STAGE_READING;
  json_auto_t *read = ask(session, "info registers R0", error);
  if (!read) return false;
  if (!json_is_string(json_object_get(json_object_get(read, "registers"), "R0")))
    return FAIL(error, "The driver gave no value for a register.");

  facts->stage = STAGE_RESUMING;
  json_auto_t *end = ask(session, "continue", error);
  if (!has_reason(end, "exit", error)) return false;
  return json_integer_value(json_object_get(end, "exit_code")) == 0 ||
         FAIL(error, "The test program failed.");
}

static void explain(StopFacts *facts, Error *error, int program_output) {
  char said[MESSAGE_SIZE / 2] = "";
  if (pread(program_output, said, sizeof said - 1, 0) < 0) *said = '\0';
  // The program's own complaint is worth more than whatever the driver printed before it.
  char *own = strstr(said, "gputui: ");
  const char *words = trim(own ? own + strlen("gputui: ") : said);
  const char *lead = *words ? " It printed: " : "";
  if (own) lead = " ";
  AUTO_FREE char *whole = xformat("%s%s%s", trim(error->message), lead, words);
  snprintf(facts->error, sizeof facts->error, "%s", whole);
}

void doctor_try_stop(StopFacts *facts) {
  static char program[] = CHILD_PROGRAM, job[] = CHILD_ARGUMENT JOB_KERNEL;
  static char *const arguments[] = {program, job, NULL};
  AUTO_CLOSE const int signals = signals_open(false), output = memfd_create("output", MFD_CLOEXEC);
  const SessionConfig config = {
      .launch = {.arguments = arguments, .descriptors = {STDIN_FILENO, output, output}},
      .wants_json = true,
      .omits_diagnosis = true};
  Session *session = signals < 0 || output < 0 ? NULL : session_create(&config);
  Error error;
  if (!session) error_set(&error, "Cannot start: %s.", strerror(errno));
  if (session && visit_kernel(session, facts, &error))
    facts->stage = STAGE_DONE;
  else
    explain(facts, &error, output);
  if (session) free(session_destroy(session, ENDING_QUIT, FORCED_EXIT_MS).words);
}
