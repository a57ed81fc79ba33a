// Reads the command line, and hands over to the screen, a batch, the doctor or the tour.
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/target/live/guardian.h"
#include "tui/cli/batch.h"
#include "tui/cli/doctor.h"
#include "tui/cli/supervisor.h"
#include "tui/process/signals.h"
#include "tui/screen/screen.h"

#define VERSION "0.1.0"

int main(int argument_count, char **arguments) {
  if (same_text(*arguments, GUARDIAN_NAME)) {
    signals_open(false);
    // Not exit: the driver leaves handlers behind.
    _exit(guardian_run());
  }
  // Characters only: numbers keep their points in every locale.
  setlocale(LC_CTYPE, "");
  Options options = {0};
  Outcome outcome = {.status = EXIT_FINE};
  int supervisor_status;
  const bool may_start = options_check_environment(&outcome.error);
  if (may_start && doctor_run(arguments + (argument_count > 0), &outcome)) {
    // It has filled in the outcome.
  } else if (!may_start || !options_parse(&options, arguments + (argument_count > 0), &outcome.error))
    outcome.status = EXIT_BAD_USAGE;
  else if (options.wants_help)
    options_print_help();
  else if (options.wants_version)
    puts("gputui " VERSION);
  else if ((options.session.attach || options.session.launch.on_fault) &&
           supervisor_split(&supervisor_status))
    outcome.status = (ExitStatus)supervisor_status;
  else
    (options.batch ? batch_run : screen_run)(&options, &outcome);

  if (*outcome.error.message) complain(outcome.error.message);
  if (outcome.parting_words) complain(outcome.parting_words);
  free(outcome.parting_words);
  if (outcome.unfinished && supervisor_release((int)outcome.status)) session_linger(outcome.unfinished);
  if (outcome.worker_is_stuck || outcome.skips_exit_handlers) _exit((int)outcome.status);
  options_deinit(&options);
  return (int)outcome.status;
}
