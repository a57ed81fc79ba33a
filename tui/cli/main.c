// Reads the command line, and hands over to the screen, a batch, the doctor or the tour.
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/version.h"
#include "backend/target/live/live.h"
#include "tui/cli/batch.h"
#include "tui/cli/doctor.h"
#include "tui/cli/supervisor.h"
#include "tui/process/signals.h"
#include "tui/screen/screen.h"

static void run_screen(const Options *options, Outcome *outcome) {
  const ScreenOptions screen = {.session = options->session,
                                .commands = options->commands,
                                .dumps_in_arguments = options->dumps_in_arguments,
                                .keymap = options->keymap,
                                .ascii = options->ascii,
                                .is_tour = options->is_tour,
                                .lesson = options->lesson};
  screen_run(&screen, outcome);
}

static void debug(const Options *options, Outcome *outcome) {
  const bool program_may_outlive = options->session.attach || options->session.launch.on_fault;
  int status;
  if (program_may_outlive && supervisor_split(&status))
    outcome->status = (ExitStatus)status;
  else if (options->batch)
    batch_run(options, outcome);
  else
    run_screen(options, outcome);
}

static void run(char *const *arguments, Options *options, Outcome *outcome) {
  if (!options_check_environment(&outcome->error)) {
    outcome->status = EXIT_BAD_USAGE;
    return;
  }
  if (doctor_run(arguments, outcome)) return;
  if (!options_parse(options, arguments, &outcome->error))
    outcome->status = EXIT_BAD_USAGE;
  else if (options->wants_help)
    options_print_help();
  else if (options->wants_version)
    puts("gputui " VERSION);
  else
    debug(options, outcome);
}

int main(int argument_count, char **arguments) {
  if (live_is_guardian(*arguments)) {
    signals_open(false);
    // Not exit: the driver leaves handlers behind.
    _exit(live_run_guardian());
  }
  // Characters only: numbers keep their points in every locale.
  setlocale(LC_CTYPE, "");
  Options options = {0};
  Outcome outcome = {.status = EXIT_FINE};
  run(arguments + (argument_count > 0), &options, &outcome);

  if (*outcome.error.message) complain(outcome.error.message);
  if (outcome.parting_words) complain(outcome.parting_words);
  free(outcome.parting_words);
  // The user gets the shell back, while the worker goes on letting go of the program.
  if (outcome.unfinished && supervisor_release((int)outcome.status)) session_linger(outcome.unfinished);
  if (outcome.worker_is_stuck || outcome.skips_exit_handlers) _exit((int)outcome.status);
  options_deinit(&options);
  return (int)outcome.status;
}
