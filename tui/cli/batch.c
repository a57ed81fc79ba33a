#include "tui/cli/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/cli/relay.h"
#include "tui/process/crash.h"
#include "tui/process/signals.h"

// How long one driver call may take, after an interrupt and otherwise, and how long the worker gets to
// finish. The driver itself takes up to six seconds to give up on a kernel that it has lost.
enum {
  INTERRUPT_PATIENCE_MS = 8000,
  DRIVER_PATIENCE_MS = 120000,
  CLOSING_PATIENCE_MS = 15000,
  BUSY_CHECK_MS = 500
};

typedef struct {
  const Options *options;
  Session *session;
  int results, program_output, signals;
  Relay relay;
  bool failed, faulted, is_over;
  Ending ending;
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

// Once the user has gone, what a program that runs on writes is left for the guardian's log.
static void pass_output_on(Batch *batch) {
  if (!batch->options->session.launch.on_fault || !signals_end_is_pending()) relay_flush(&batch->relay);
}

static void write_as_program(const Batch *batch, const char *printed) {
  AUTO_FREE Text text = {0};
  text_add_printable(&text, printed);
  write_all(batch->program_output, text.data, text.length);
}

// Returns whether that was the reply that is being waited for.
static bool handle_reply(Batch *batch, const Reply *reply) {
  pass_output_on(batch);
  if (reply->kind == REPLY_NOTICE) complain(reply->text);
  if (reply->kind == REPLY_PRINTED) write_as_program(batch, reply->text);
  if (reply->kind == REPLY_OUTPUT) write_result(batch, &(Reply){.ok = true, .text = reply->text});
  if (reply->kind != REPLY_COMMAND && reply->kind != REPLY_OPENED) return false;
  batch->failed |= !reply->ok;
  batch->faulted |= reply->is_fault;
  batch->is_over |= reply->quits;
  if (reply->kind == REPLY_COMMAND)
    write_result(batch, reply);
  else if (!reply->ok)
    error_set(batch->error, "%s", reply->error);
  return true;
}

static bool take_replies(Batch *batch) {
  bool is_answered = false;
  session_clear_wake(batch->session);
  for (Reply reply; !is_answered && session_take_reply(batch->session, &reply); reply_deinit(&reply))
    is_answered = handle_reply(batch, &reply);
  return is_answered;
}

static void wait_for_news(Batch *batch, int64_t deadline) {
  struct pollfd sources[2 + MOST_OUTLETS] = {{session_wake_descriptor(batch->session), POLLIN, 0},
                                             {batch->signals, POLLIN, 0}};
  for (size_t at = 0; at < batch->relay.count; at++)
    sources[2 + at] = (struct pollfd){batch->relay.channels[at].from, POLLIN, 0};
  const int64_t longest = session_activity(batch->session).name ? BUSY_CHECK_MS : INT32_MAX;
  poll(sources, 2 + batch->relay.count, (int)CLAMP(deadline ? deadline - now_ms() : longest, 0, longest));
  pass_output_on(batch);
}

static void give_up(Batch *batch, const char *why) {
  error_set(batch->error, "%s", why);
  batch->failed = batch->is_over = true;
}

// The wait for one reply. When its time is up, or at Ctrl-c, the program is interrupted, and the stop that
// follows is the reply. From then on the batch must end soon whatever happens, since a job script may be
// waiting for it.
typedef struct {
  int64_t timeout_ms, deadline;  // 0 for none
  bool has_interrupted;
} Wait;

// Returns whether the wait is over, with the batch given up or with a reply that came just in time.
static bool ends_early(Batch *batch, const Wait *wait, int signal) {
  const Activity activity = session_activity(batch->session);
  const int64_t patience_ms = wait->has_interrupted ? INTERRUPT_PATIENCE_MS : DRIVER_PATIENCE_MS;
  // An interrupt that the worker has obeyed with no stop to show for it.
  const bool is_unstoppable = wait->has_interrupted && !activity.name && !activity.is_cancelled &&
                              activity.elapsed_ms >= BUSY_CHECK_MS;
  if (signal == SIGTERM || signal == SIGHUP) batch->ending = ENDING_HANG_UP;
  if (batch->ending == ENDING_HANG_UP || (wait->has_interrupted && signal))
    give_up(batch, "Ended by a signal.");
  else if (activity.in_driver_ms >= patience_ms)
    give_up(batch, "The GPU driver does not answer.");
  else if (!is_unstoppable)
    return false;
  else if (!take_replies(batch))
    give_up(batch, "The program could not be stopped.");
  return true;
}

// The limit counts only the time for which the program has run, so some of it may be left at the deadline.
static void interrupt_if_due(const Batch *batch, Wait *wait, int signal) {
  int64_t left_ms = 0;
  if (signal)
    session_interrupt(batch->session);
  else if (wait->deadline && now_ms() >= wait->deadline)
    left_ms = session_limit_run(batch->session, wait->timeout_ms);
  else
    return;
  wait->has_interrupted = !left_ms;
  wait->deadline = left_ms ? now_ms() + left_ms : 0;
}

static void await_reply(Batch *batch, int64_t timeout_ms) {
  Wait wait = {.timeout_ms = timeout_ms, .deadline = timeout_ms ? now_ms() + timeout_ms : 0};
  while (!take_replies(batch)) {
    const int signal = signals_next(batch->signals);
    if (ends_early(batch, &wait, signal)) return;
    interrupt_if_due(batch, &wait, signal);
    wait_for_news(batch, wait.has_interrupted ? now_ms() + BUSY_CHECK_MS : wait.deadline);
  }
}

static ExitStatus run_commands(Batch *batch) {
  const Options *options = batch->options;
  // The first reply says whether the target has opened.
  await_reply(batch, 0);
  if (batch->failed) return EXIT_BAD_USAGE;
  for (size_t at = 0; at < options->commands.count && !batch->is_over; at++) {
    session_command(batch->session, options->commands.items[at], FROM_SCRIPT);
    await_reply(batch, options->timeout_ms);
  }
  if (batch->faulted && options->fail_on_fault) return EXIT_GPU_FAULT;
  return batch->failed ? EXIT_COMMAND_FAILED : EXIT_FINE;
}

static int closing_patience_ms(const Batch *batch) {
  const bool is_forced = batch->is_over && batch->failed;
  if (!is_forced) return CLOSING_PATIENCE_MS;
  return batch->ending == ENDING_HANG_UP ? HANG_UP_PATIENCE_MS : FORCED_EXIT_MS;
}

static void warn_of_dump_in_arguments(const Options *options) {
  if (!options->dumps_in_arguments.count) return;
  const char *dump = options->dumps_in_arguments.items[0];
  AUTO_FREE char *warning = xformat(
      "Warning: %s is a core dump, but here it is only an argument of %s. To open it, leave the program out; "
      "if the argument is meant, put -- before the program.",
      dump, options->session.launch.arguments[0]);
  complain(warning);
}

void batch_run(const Options *options, Outcome *outcome) {
  outcome->status = EXIT_BAD_USAGE;
  AUTO_CLOSE const int results = open_results(options->output, &outcome->error);
  AUTO_CLOSE const int signals = signals_open(false);
  AUTO_CLOSE const int program_output =
      fcntl(options->session.wants_json ? STDERR_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  if (results < 0) return;
  warn_of_dump_in_arguments(options);
  // The GPU driver prints to standard output, which must hold results alone.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  SessionConfig config = options->session;
  // Its results must not depend on what somebody did on the screen.
  config.keeps_setup = false;
  memcpy(config.launch.descriptors, (const int[]){STDIN_FILENO, program_output, STDERR_FILENO},
         sizeof config.launch.descriptors);
  Batch batch = {.options = options,
                 .results = results,
                 .program_output = program_output,
                 .signals = signals,
                 .error = &outcome->error};
  if (config.launch.arguments && !relay_open(&batch.relay, &config.launch, &outcome->error)) return;
  batch.session = signals < 0 ? NULL : session_create(&config);
  if (!batch.session) {
    error_set(&outcome->error, "Cannot start: %s.", strerror(errno));
    return;
  }
  crash_set_session(batch.session);
  outcome->status = run_commands(&batch);
  outcome_close(outcome, batch.session, batch.ending, closing_patience_ms(&batch));
  // Detaching is what a batch is expected to do, so it is mentioned only if there is more to it.
  if (!config.attach || outcome->worker_is_stuck) return;
  free(outcome->parting_words);
  outcome->parting_words = NULL;
}
