#include "backend/commands/foreign_commands.h"

#include "backend/commands/blocks.h"
#include "backend/commands/command_names.h"
#include "backend/commands/output.h"

enum { MOST_NAMES = 18 };

typedef struct {
  const char *names[MOST_NAMES];  // as in the command table
  const char *words;
} Foreign;

// clang-format off
// Each follows `set` or `show`.
static const Foreign idle_settings[] = {
    {{"pag|ination", "hei|ght", "wi|dth"}, "results are never paged or wrapped"},
    {{"br|eakpoint pend|ing"}, "a breakpoint always waits for its code to be loaded"},
    {{"br|eakpoint", "can-use-hw-watchpoints", "displaced-stepping"}, "gputui chooses how to plant breakpoints"},
    {{"hist|ory", "editing", "prompt", "extended-prompt", "max-completions"}, "the prompt has its own editing and history"},
    {{"style", "tui"}, "the screen's looks come from its keymap file"},
    {{"verbose", "complaints", "debug", "trace-commands", "exec-done-display", "suppress-cli-notifications"}, "there are no further messages to switch"},
    {{"auto-load", "auto-solib-add", "debuginfod", "index-cache", "python"}, "symbols are read when they are needed, and no script is loaded with them"},
    {{"lang|uage", "check", "overload-resolution", "charset", "host-charset", "target-charset"}, "expressions are always those of C"},
    {{"disassembly-flavor", "disassemble-next-line", "cuda disassemble_from", "cuda disassemble_per"}, "SASS always comes from nvdisasm"},
    {{"max-value-size", "max-user-call-depth", "backtrace", "filename-display", "frame-filter"}, "gputui has limits and forms of its own"},
    {{"dprintf-style", "dprintf-function", "dprintf-channel"}, "\"dprintf\" always prints to where the program's output goes"},
    {{"multiple-symbols"}, "a place always stands for all the code that matches it"},
    {{"step-mode", "range-stepping"}, "\"set step\" is the only setting of steps"},
    {{"startup-quietly", "annotate", "interactive-mode"}, "--batch and --json say how gputui talks"},
    {{"cuda printf_flushing"}, "the GPU's printf shows when the program flushes it"},
    {{"startup-with-shell"}, "no shell ever runs"},
    {{"follow-fork-mode", "detach-on-fork", "follow-exec-mode"}, "gputui follows whichever child uses the GPU"},
    {{"non-stop", "mi-async", "target-async", "schedule-multiple"}, "the whole program always stops and runs together"},
    {{"unwindonsignal", "unwind-on-signal"}, "no function of the program is called"},
    {{"cuda api_failures"}, "a failed call never stops the program, and \"info cuda errors\" lists them all"},
    {{"cuda kernel_events", "cuda kernel_events_depth", "cuda context_events"}, "launches are not announced, but \"break -launch\" stops at them"},
    {{"cuda coalescing"}, "\"info cuda threads\" always joins neighbours, and \"info cuda lanes\" never does"},
    {{"cuda notify", "cuda thread_selection"}, "the focus goes to the thread that caused the stop"},
    {{"cuda value_extrapolation", "cuda ptx_cache"}, "a value that is not live is never guessed"},
    {{"cuda software_preemption", "cuda single_stepping_optimizations", "cuda step_divergent_lanes", "cuda hide_internal_frame", "cuda gpu_busy_check", "cuda collect_stats", "cuda stop_signal", "cuda driver_logs", "cuda driver_log_level", "cuda device_resume_on_cpu_dynamic_function_call"}, "gputui drives the GPU in its own way"},
};

static const Foreign refused[] = {
    {{"she|ll", "make", "pipe", "edit"}, "gputui runs no shell; use another terminal, or \"set logging\" to keep results"},
    {{"tar|get", "core|-file", "file", "exec-file", "symbol-file", "add-symbol-file", "add-inferior", "clone-inferior", "load", "remote", "remove-symbol-file"}, "the program or dump is named on the command line, as in \"gputui FILE\"; \"attach\" takes a process"},
    {{"infer|ior", "i|nfo infer|iors", "k|ill infer|iors", "det|ach infer|iors", "remove-inferiors"}, "\"info ranks\" lists the open dumps, and \"rank\" goes to one"},
    {{"rw|atch", "aw|atch"}, "\"watch\" steps until a value changes, and \"access\" shows what the warp reads next"},
    {{"hb|reak", "thb|reak", "rb|reak"}, "use \"break\" or \"tbreak\"; \"break -launch PATTERN\" takes many kernels"},
    {{"tcat|ch"}, "\"catch\" stops at a NaN or an overrun, and a fault or a crash always stops the program"},
    {{"tr|ace", "ftr|ace", "strace", "tstart", "tstop", "tstatus", "tfind", "tdump", "collect", "passcount", "tp", "tsave", "tvariable", "agent-printf", "i|nfo tr|acepoints", "i|nfo tp", "save tracepoints"}, "\"dprintf\" prints at a place and goes on"},
    {{"autostep", "astep", "d|elete autosteps", "set cuda autostep", "i|nfo autosteps"}, "\"explain\" names the lane and the instruction of a fault"},
    {{"set cuda memcheck"}, "run the program under compute-sanitizer with --generate-coredump, and open its dump"},
    {{"set scheduler-locking"}, "\"set step\" says whether a step moves a warp or a block"},
    {{"j|ump", "ret|urn"}, "a thread cannot be moved elsewhere; \"finish\" and \"run-to\" run it there"},
    {{"sig|nal", "queue-signal", "i|nfo sig|nals", "i|nfo handle"}, "signals always reach the program, so send one from another terminal; \"interrupt\" and \"kill\" stop and end it"},
    {{"rec|ord", "reverse-continue", "reverse-next", "reverse-step", "reverse-finish", "reverse-stepi", "reverse-nexti", "rc", "rn", "rs", "rni", "rsi", "checkpoint", "restart", "i|nfo rec|ord", "i|nfo checkpoints", "set exec-direction"}, "the program only runs forwards; \"run\" starts it again, and \"generate-core-file\" keeps a stop"},
    {{"fg"}, "use \"continue\""},
    {{"stop", "break-range"}, "use \"break\", or \"interrupt\" to stop the program now"},
    {{"en|able o|nce", "en|able d|elete", "en|able c|ount"}, "\"tbreak\" stops once, and \"ignore\" lets stops pass"},
    {{"en|able disp|lay", "dis|able disp|lay"}, "\"undisplay\" removes a value, and \"display\" brings it back"},
    {{"cu|da cluster", "cu|da clusterDim"}, "\"info cuda clusters\" lists them, and \"cuda block\" goes to one's block"},
    {{"set input-radix"}, "numbers are always typed as in C, with 0x for hex"},
    {{"set may-write-memory", "set may-write-registers", "set may-call-functions", "set observer", "set write"}, "only an assignment, as in \"set variable\", changes the program's values"},
    {{"set python print-stack", "set python ignore-environment", "set python dont-write-bytecode"}, "it runs no Python; a Python program can read the results of --batch --json"},
    {{"starti"}, "\"start\" stops at the first kernel"},
    {{"skip", "i|nfo skip"}, "\"next\" steps over calls, and \"set library-code\" says which code is not yours"},
    {{"tui", "lay|out", "foc|us", "ref|resh", "winheight", "update"}, "the screen is always on, and ? lists its keys; \"list\" and \"memory\" aim its panes"},
    {{"find"}, "\"memory\" shows a region, in which / searches; \"which\" searches the threads"},
    {{"sea|rch", "forward-search", "fo", "rev|erse-search"}, "\"list\" shows source, in which / searches on the screen"},
    {{"t|hread a|pply", "taas", "tfaas", "t|hread name", "t|hread find"}, "\"lanes\", \"warps\" and \"which\" ask many GPU threads, and \"thread apply all backtrace\" the host's"},
    {{"faas", "f|rame ap|ply", "f|rame ad|dress", "f|rame v|iew", "select-frame", "up-silently", "down-silently"}, "\"frame\" selects a frame, and \"backtrace full\" shows the variables of all"},
    {{"restore"}, "\"set variable\" changes memory"},
    {{"append", "dump"}, "\"dump binary memory\" and \"dump binary value\" write raw bytes"},
    {{"alias", "define-prefix", "dont-repeat"}, "\"define\" makes a command"},
    {{"with"}, "use \"set print\", or options as in \"print -pretty -- x\""},
    {{"cd", "pwd", "path", "tty", "set cwd", "set inferior-tty", "set exec-wrapper", "set disable-randomization"}, "the program starts as gputui did; \"set args\" and \"set environment\" change that"},
    {{"set sysroot", "set solib-absolute-prefix", "set solib-search-path", "set debug-file-directory", "sharedlibrary", "nosharedlibrary"}, "libraries are read from the process itself; \"set substitute-path\" finds moved sources"},
    {{"explore", "i|nfo types", "i|nfo vtbl", "demangle"}, "\"ptype\" shows a type, and \"info functions\" the names of code"},
    {{"macro", "i|nfo macro", "i|nfo macros"}, "GPU code keeps no macros; \"set $name = EXPR\" names a value"},
    {{"i|nfo cuda co|ntexts"}, "contexts are not told apart; \"info cuda devices\" and \"info cuda kernels\" show what runs where"},
    {{"i|nfo fl|oat", "i|nfo vec|tor"}, "\"info registers\" shows each register as a float too"},
    {{"i|nfo proc", "i|nfo files", "i|nfo target", "i|nfo auxv", "i|nfo os", "i|nfo mem"}, "\"info program\" says how the program stands, and \"info cuda program\" what GPU code it has"},
    {{"mt", "maint|enance", "monitor", "interpreter-exec", "new-ui"}, "\"gputui doctor\" checks the machine, and --json is for tools"},
    {{"add-auto-load-safe-path", "add-auto-load-scripts-directory", "i|nfo auto-load"}, "no script is loaded by itself; use -x or \"source\""},
    {{"disc|onnect"}, "\"detach\" lets the program go"},
};
// clang-format on

// The name that fits, and through `words` what goes with it.
static const char *find_foreign(const Foreign *table, size_t count, const char *line, const char **words) {
  const char *rest;
  for (const Foreign *entry = table; entry < table + count; entry++) {
    *words = entry->words;
    for (size_t at = 0; at < MOST_NAMES && entry->names[at]; at++)
      if (command_pattern_fits(entry->names[at], line, &rest)) return entry->names[at];
  }
  return NULL;
}

static const char *find_idle_setting(const char *line, const char **why) {
  const char *rest;
  if (!command_pattern_fits("set", line, &rest) && !command_pattern_fits("sho|w", line, &rest)) return NULL;
  return find_foreign(idle_settings, COUNT_OF(idle_settings), rest, why);
}

bool refuse_command(const char *line, Error *error) {
  const char *advice;
  line = skip_spaces(line);
  if (!block_refuse(line, error)) return false;
  if (line_is_word(line, "end") || line_is_word(line, "else"))
    return FAIL(error, "This \"%s\" belongs to no block.", line);
  const char *name =
      find_foreign(refused, COUNT_OF(refused), *line == '!' || *line == '|' ? "shell" : line, &advice);
  if (!name) return no_such_command(line, error);
  return FAIL(error, "gputui has no \"%s\": %s.", command_spelling(name).text, advice);
}

void advise_on_subcommand(const char *line, const char *arguments, Error *error) {
  const char *advice, *rest, *name = find_foreign(refused, COUNT_OF(refused), line, &advice);
  if (name && command_pattern_fits(name, line, &rest) && rest > skip_spaces(arguments))
    refuse_command(line, error);
}

bool command_check(const Debugger *debugger, const char *line, Error *error) {
  const char *unused;
  return command_find(line, &unused) || user_command_named(&debugger->user_commands, line) ||
         find_idle_setting(line, &unused) || refuse_command(line, error);
}

bool describe_as_idle(const Call *call, const char *name, const char *why) {
  AUTO_FREE char *note = xformat("\"%s\" has no effect here: %s.", name, why);
  json_put(call->fields, "note", json_of_text(note));
  text_printf(call->text, "%s\n", note);
  return true;
}

bool note_idle_setting(const Call *call, const char *line) {
  const char *why = "", *name = find_idle_setting(line, &why);
  return describe_as_idle(call, command_spelling(name).text, why);
}
