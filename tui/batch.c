#include "tui/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/signals.h"

// How long the driver gets to obey an interrupt, and the worker to finish.
enum { INTERRUPT_PATIENCE_MS = 15000, CLOSING_PATIENCE_MS = 15000 };

typedef struct {
  const Options *options;
  Session *session;
  int results, signals;
  bool failed, faulted, is_over;
  Error *error;
} Batch;

static int open_results(const char *pattern, Error *error) {
  if (!pattern) return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  AUTO_FREE char *path = path_for_this_rank(pattern);
  const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) error_set(error, "Cannot write %s: %s.", path, strerror(errno));
  return descriptor;
}

static void write_result(Batch *batch, const Reply *reply) {
  AUTO_FREE Text text = {0};
  if (reply->json)
    text_printf(&text, "%s\n", reply->json);
  else
    text_add_printable(&text, reply->text);
  if (!write_all(batch->results, text.data, text.length)) {
    if (errno != EPIPE) error_set(batch->error, "Cannot write the results: %s.", strerror(errno));
    batch->failed = batch->is_over = true;
  }
  if (reply->ok || reply->json) return;
  AUTO_FREE char *message =
      reply->column ? xformat("%s\n  %s\n  %*s", reply->error, reply->command, (int)reply->column, "^")
                    : xstrdup(reply->error);
  complain(message);
}

// Returns whether that was the reply that is being waited for.
static bool handle_reply(Batch *batch, const Reply *reply) {
  if (reply->kind == REPLY_NOTICE) {
    complain(reply->text);
    return false;
  }
  batch->failed |= !reply->ok;
  batch->faulted |= reply->is_fault;
  batch->is_over |= reply->quits;
  if (reply->kind == REPLY_COMMAND)
    write_result(batch, reply);
  else if (!reply->ok)
    error_set(batch->error, "%s", reply->error);
  return true;
}

static void await_reply(Batch *batch, int64_t timeout_ms) {
  int64_t deadline = timeout_ms ? now_ms() + timeout_ms : 0;
  for (bool has_interrupted = false;;) {
    session_clear_wake(batch->session);
    for (Reply reply; session_take_reply(batch->session, &reply);) {
      const bool is_answer = handle_reply(batch, &reply);
      reply_deinit(&reply);
      if (is_answer) return;
    }
    const int signal = signals_next(batch->signals);
    const bool is_late = deadline && now_ms() >= deadline;
    if (signal == SIGTERM || signal == SIGHUP || (has_interrupted && (signal || is_late))) {
      error_set(batch->error, signal ? "Ended by a signal."
                                     : "The GPU driver does not answer; the program has been ended.");
      batch->failed = batch->is_over = true;
      return;
    }
    if (signal || is_late) {
      session_interrupt(batch->session);
      has_interrupted = true;
      deadline = now_ms() + INTERRUPT_PATIENCE_MS;
    }
    struct pollfd sources[] = {{session_wake_descriptor(batch->session), POLLIN, 0},
                               {batch->signals, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), deadline ? (int)CLAMP(deadline - now_ms(), 0, INT32_MAX) : -1);
  }
}

static ExitStatus run_commands(Batch *batch) {
  const Options *options = batch->options;
  await_reply(batch, 0);
  if (batch->failed) return EXIT_BAD_USAGE;
  for (size_t at = 0; at < options->commands.count && !batch->is_over; at++) {
    session_command(batch->session, options->commands.items[at], FROM_SCRIPT);
    await_reply(batch, options->session.core ? 0 : options->timeout_ms);
  }
  return batch->faulted && options->fail_on_fault ? EXIT_GPU_FAULT
         : batch->failed                          ? EXIT_COMMAND_FAILED
                                                  : EXIT_FINE;
}

void batch_run(const Options *options, Outcome *outcome) {
  outcome->status = EXIT_BAD_USAGE;
  AUTO_CLOSE const int results = open_results(options->output, &outcome->error);
  AUTO_CLOSE const int signals = signals_open(false);
  AUTO_CLOSE const int program_output =
      fcntl(options->session.wants_json ? STDERR_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  if (results < 0) return;
  // The GPU driver prints to standard output, which must hold results alone.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  SessionConfig config = options->session;
  config.launch = (Launch){config.launch.arguments, {STDIN_FILENO, program_output, STDERR_FILENO}, false};
  Batch batch = {.options = options,
                 .session = signals < 0 ? NULL : session_create(&config),
                 .results = results,
                 .signals = signals,
                 .error = &outcome->error};
  if (!batch.session) {
    error_set(&outcome->error, "Cannot start: %s.", strerror(errno));
    return;
  }
  outcome->status = run_commands(&batch);
  outcome->worker_is_stuck =
      !session_destroy(batch.session, batch.is_over && batch.failed ? FORCED_EXIT_MS : CLOSING_PATIENCE_MS);
}
