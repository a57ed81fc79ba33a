#include "tui/cli/doctor.h"

#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/doctor/child.h"
#include "backend/doctor/probes.h"
#include "backend/symbols/nvdisasm.h"
#include "backend/target/live/live.h"
#include "tui/cli/doctor_patch.h"
#include "tui/cli/doctor_report.h"
#include "tui/cli/doctor_stop.h"
#include "tui/cli/options.h"

enum { DEFAULT_LIMIT_SECONDS = 30 };

static const char help[] =
    "Usage: gputui doctor [OPTION...]   say whether and why GPU debugging works here\n"
    "\n"
    "  --json             print one JSON object\n"
    "  --ascii            print ASCII only\n"
    "  --timeout SECONDS  give up on a check after this long; 30 by default\n"
    "\n"
    "Exit status: 0 debugging works, 1 it does not, 2 bad usage.\n";

typedef struct {
  bool json, ascii, wants_help;
  const char *timeout;
} DoctorOptions;

// Returns the first argument that is not an option of the doctor's. One dash or two are both fine.
static char *const *take_options(char *const *arguments, DoctorOptions *options) {
  for (; *arguments && **arguments == '-'; arguments++) {
    const char *name = *arguments + 1 + ((*arguments)[1] == '-');
    if (same_text(name, "json"))
      options->json = true;
    else if (same_text(name, "ascii"))
      options->ascii = true;
    else if (same_text(name, "help") || same_text(name, "h"))
      options->wants_help = true;
    else if (starts_with(name, "timeout="))
      options->timeout = name + strlen("timeout=");
    else if (same_text(name, "timeout"))
      options->timeout = arguments[1] ? *++arguments : "";
    else
      break;
  }
  return arguments;
}

static bool parse_limit(const char *text, double *seconds, Error *error) {
  *seconds = DEFAULT_LIMIT_SECONDS;
  return !text || options_parse_timeout(text, seconds, error);
}

static bool print(const char *text, Error *error) {
  return write_all(STDOUT_FILENO, text, strlen(text)) ||
         FAIL(error, "Cannot write the results: %s.", strerror(errno));
}

static bool examine(const DoctorOptions *options, double limit_seconds, Error *error) {
  // A parent may have left SIGCHLD ignored, and then children vanish unreported.
  signal(SIGCHLD, SIG_DFL);
  Facts facts;
  facts_init(&facts, "");
  AUTO_FREE char *nvdisasm = nvdisasm_find();
  facts.nvdisasm = nvdisasm;
  facts.live_refusal = live_refusal();
  if (!facts.live_refusal) facts_add_probes(&facts, limit_seconds);
  Findings findings = findings_of(&facts);
  const bool works = facts_prove_debugging(&facts);
  const bool ascii = options->ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
  AUTO_FREE char *report =
      options->json ? doctor_json(&facts, &findings) : doctor_text(&findings, works, ascii);
  findings_free(&findings);
  facts_deinit(&facts);
  return print(report, error) && works;
}

static bool run_job(const char *job, Error *error) {
  if (same_text(job, JOB_KERNEL)) return probe_kernel(error);
  if (same_text(job, JOB_TRIAL)) return probe_trial_kernel(error);
  const bool is_trace = same_text(job, JOB_TRACE), is_driver = same_text(job, JOB_DRIVER),
             is_patch = same_text(job, JOB_PATCH);
  if (!is_trace && !is_driver && !is_patch && !same_text(job, JOB_STOP))
    return FAIL(error, "There is no such check.");
  size_t size = sizeof(StopFacts);
  if (is_trace) size = sizeof(TraceFacts);
  if (is_driver) size = sizeof(DriverFacts);
  if (is_patch) size = sizeof(PatchFacts);
  void *report = child_begin(size, error);
  if (!report) return false;
  if (is_trace)
    probe_tracing(report);
  else if (is_driver)
    probe_driver(report);
  else if (is_patch)
    doctor_try_patching(report);
  else
    doctor_try_stop(report);
  child_finish(report, size);
  return true;
}

bool doctor_run(char *const *arguments, Outcome *outcome) {
  if (*arguments && starts_with(*arguments, CHILD_ARGUMENT)) {
    outcome->status =
        run_job(*arguments + strlen(CHILD_ARGUMENT), &outcome->error) ? EXIT_FINE : EXIT_COMMAND_FAILED;
    // The driver's exit handlers could block, and a leak checker cannot run under ptrace.
    outcome->skips_exit_handlers = true;
    return true;
  }
  DoctorOptions options = {0};
  arguments = take_options(arguments, &options);
  if (!same_text(*arguments, "doctor")) return false;
  arguments = take_options(arguments + 1, &options);
  double limit_seconds;
  outcome->status = EXIT_BAD_USAGE;
  if (*arguments)
    error_set(&outcome->error, "The doctor does not take %s; write ./doctor for a program of that name.",
              *arguments);
  else if (options.wants_help)
    outcome->status = print(help, &outcome->error) ? EXIT_FINE : EXIT_COMMAND_FAILED;
  else if (parse_limit(options.timeout, &limit_seconds, &outcome->error))
    outcome->status = examine(&options, limit_seconds, &outcome->error) ? EXIT_FINE : EXIT_COMMAND_FAILED;
  return true;
}
