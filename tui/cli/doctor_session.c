#include "tui/cli/doctor_session.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/doctor/child.h"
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

json_t *trial_ask(Session *session, const char *command, Error *error) {
  session_command(session, command, FROM_SCRIPT);
  return await_fields(session, error);
}

bool trial_has_reason(const json_t *stop, const char *reason, Error *error) {
  if (!stop) return false;
  const char *actual = json_string_value(json_object_get(stop, "reason"));
  const char *signal = json_string_value(json_object_get(stop, "signal"));
  if (signal) return FAIL(error, "The test program got %s.", signal);
  if (same_text(actual, reason)) return true;
  return same_text(actual, "exit")
             ? FAIL(error, "The test program ended with no stop.")
             : FAIL(error, "The test program stopped unexpectedly (%s).", actual ? actual : "no reason");
}

bool trial_finish(Session *session, Error *error) {
  json_auto_t *end = trial_ask(session, "continue", error);
  if (!trial_has_reason(end, "exit", error)) return false;
  return json_integer_value(json_object_get(end, "exit_code")) == 0 ||
         FAIL(error, "The test program failed.");
}

static void explain(char failure[MESSAGE_SIZE], Error *error, int program_output) {
  char said[MESSAGE_SIZE / 2] = "";
  if (pread(program_output, said, sizeof said - 1, 0) < 0) *said = '\0';
  // The program's own complaint is worth more than whatever the driver printed before it.
  char *own = strstr(said, "gputui: ");
  const char *words = trim(own ? own + strlen("gputui: ") : said);
  const char *lead = *words ? " It printed: " : "";
  if (own) lead = " ";
  AUTO_FREE char *whole = xformat("%s%s%s", trim(error->message), lead, words);
  snprintf(failure, MESSAGE_SIZE, "%s", whole);
}

bool trial_run(Trial *trial, char failure[MESSAGE_SIZE]) {
  static char program[] = CHILD_PROGRAM;
  Label job = label_format(CHILD_ARGUMENT "%s", trial->job);
  char *const arguments[] = {program, job.text, NULL};
  AUTO_CLOSE const int signals = signals_open(false), output = memfd_create("output", MFD_CLOEXEC);
  const SessionConfig config = {
      .launch = {.arguments = arguments, .descriptors = {STDIN_FILENO, output, output}},
      .wants_json = true,
      .omits_diagnosis = true,
      .is_trial = true};
  trial->session = signals < 0 || output < 0 ? NULL : session_create(&config);
  Error error;
  if (!trial->session) error_set(&error, "Cannot start: %s.", strerror(errno));
  json_auto_t *opened = trial->session ? await_fields(trial->session, &error) : NULL;
  const bool ok = opened && trial->visit(trial, &error);
  if (!ok) explain(failure, &error, output);
  if (trial->session) free(session_destroy(trial->session, ENDING_QUIT, FORCED_EXIT_MS).words);
  return ok;
}
