#include "tui/options.h"

#include "backend/base/file.h"
#include "backend/target/core/core_file.h"

const char options_help[] =
    "Usage: gputui [OPTION...] [--] PROGRAM [ARG...]   debug a CUDA program\n"
    "       gputui [OPTION...] -p PID                  attach to one that is running\n"
    "       gputui [OPTION...] CORE...                 open GPU core dumps (plain, gzip or zstd), one a "
    "rank\n"
    "       gputui doctor [--json]                     say whether and why GPU debugging works here\n"
    "\n"
    "  -b 'LOCATION [if EXPR]'  set a breakpoint on a function or FILE:LINE\n"
    "  -ex COMMAND              run a command first\n"
    "  -x FILE                  run the commands in a file first\n"
    "  --on-fault               run at full speed; attach on a GPU fault or an interrupt\n"
    "  --source-map OLD=NEW     say where sources live now\n"
    "  --keymap NAME|FILE       load keys on top of the default ones\n"
    "  --ascii                  draw with ASCII only\n"
    "  --batch                  no screen: run the commands and exit\n"
    "  --json                   with --batch: one JSON object per command\n"
    "  --timeout SECONDS        with --batch: interrupt a program that runs this long with no stop\n"
    "  --output FILE            with --batch: write there; %r is the rank and %h the host\n"
    "  --fail-on-fault          with --batch: exit with 3 after a GPU fault\n"
    "  --help, --version\n"
    "\n"
    "With no breakpoint, the program stops at its first kernel. Press ? for the keys, and type :help for "
    "the\n"
    "commands. Exit status: 0 all went well, 1 a command failed, 2 bad usage or the target cannot be "
    "opened.\n";

static bool read_command_file(Options *options, const char *path, Error *error) {
  AUTO_FREE Text contents = {0};
  if (!file_read_text(path, &contents, error)) return false;
  char *cursor = contents.data;
  for (char *line; (line = next_line(&cursor));) {
    const char *command = trim(line);
    if (*command && *command != '#') VEC_PUSH(options->commands, xstrdup(command));
  }
  return true;
}

static bool set_timeout(Options *options, const char *text, Error *error) {
  char *end;
  const double seconds = strtod(text, &end);
  if (*end || !(seconds > 0 && seconds < 1e9))
    return FAIL(error, "--timeout takes a number of seconds above 0, not \"%s\".", text);
  options->timeout_ms = (int64_t)(seconds * 1000) + 1;
  return true;
}

static bool set_process(Options *options, const char *text, Error *error) {
  uint64_t pid;
  if (!parse_number(text, &pid) || !pid || pid > INT32_MAX)
    return FAIL(error, "-p takes the number of a process, not \"%s\".", text);
  options->session.attach = (pid_t)pid;
  return true;
}

static bool *switch_named(Options *options, const char *name) {
  const struct {
    const char *name;
    bool *flag;
  } switches[] = {{"batch", &options->batch},           {"json", &options->session.wants_json},
                  {"ascii", &options->ascii},           {"fail-on-fault", &options->fail_on_fault},
                  {"help", &options->wants_help},       {"h", &options->wants_help},
                  {"version", &options->wants_version}, {"on-fault", &options->session.launch.on_fault}};
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (strcmp(switches[i].name, name) == 0) return switches[i].flag;
  return NULL;
}

typedef enum {
  SET_BREAKPOINT,
  SET_COMMAND,
  SET_COMMAND_FILE,
  SET_SOURCE_MAP,
  SET_KEYMAP,
  SET_TIMEOUT,
  SET_OUTPUT,
  SET_PROCESS,
  SETTING_COUNT
} Setting;

static bool apply(Options *options, Setting setting, const char *value, Error *error) {
  switch (setting) {
    case SET_COMMAND_FILE: return read_command_file(options, value, error);
    case SET_PROCESS: return set_process(options, value, error);
    case SET_TIMEOUT: return set_timeout(options, value, error);
    case SET_BREAKPOINT: VEC_PUSH(options->session.breakpoints, xstrdup(value)); break;
    case SET_COMMAND: VEC_PUSH(options->commands, xstrdup(value)); break;
    case SET_SOURCE_MAP: VEC_PUSH(options->session.source_maps, xstrdup(value)); break;
    case SET_KEYMAP: options->keymap = value; break;
    default: options->output = value;
  }
  return true;
}

// getopt would take abbreviations, which a later option could make ambiguous. One dash or two are both fine.
static bool parse_option(Options *options, char *const **cursor, Error *error) {
  static const char *const names[SETTING_COUNT] = {"b",      "ex",      "x",      "source-map",
                                                   "keymap", "timeout", "output", "p"};
  const char *word = **cursor, *start = word + 1 + (word[1] == '-'), *equals = strchr(start, '=');
  AUTO_FREE char *name = xstrndup(start, strcspn(start, "="));
  bool *flag = switch_named(options, name);
  if (flag) return equals ? FAIL(error, "--%s takes no value.", name) : (*flag = true);
  Setting setting = 0;
  while (setting < SETTING_COUNT && strcmp(names[setting], name) != 0) setting++;
  if (setting == SETTING_COUNT)
    return FAIL(error, "There is no option %.*s; --help lists them.", (int)strcspn(word, "="), word);
  const char *value = equals ? equals + 1 : *++*cursor;
  return value ? apply(options, setting, value, error) : FAIL(error, "%s needs a value.", word);
}

static bool check(const Options *options, Error *error) {
  const char *batch_only = options->session.wants_json ? "--json"
                           : options->timeout_ms       ? "--timeout"
                           : options->output           ? "--output"
                           : options->fail_on_fault    ? "--fail-on-fault"
                                                       : NULL;
  if (batch_only && !options->batch) return FAIL(error, "%s works only with --batch.", batch_only);
  const SessionConfig *session = &options->session;
  if (session->attach && (session->core || session->launch.arguments))
    return FAIL(error, "-p takes the place of a program or a dump.");
  if (session->launch.on_fault && (session->attach || session->core))
    return FAIL(error, "--on-fault is for a program that gputui launches.");
  if (session->core || session->attach) return true;
  if (!options->session.launch.arguments)
    return FAIL(error, "Name a program or a GPU core dump; --help says more.");
  return launch_check(options->session.launch.arguments[0], error);
}

// The first rank's dump may be empty or missing. It is then known by being no program, and by a later dump
// whose name is like its own.
static bool starts_dumps(char *const *arguments) {
  const char *first = *arguments, *ending = strrchr(path_base(first), '.');
  const size_t stem = strcspn(first, "0123456789");
  Error ignored;
  if (core_file_looks_like_dump(first)) return true;
  if (launch_check(first, &ignored)) return false;
  while (*++arguments) {
    const bool is_alike =
        (ending && same_text(ending, strrchr(*arguments, '.'))) ||
        (first[stem] && strcspn(*arguments, "0123456789") == stem && strncmp(first, *arguments, stem) == 0);
    if (is_alike && core_file_looks_like_dump(*arguments)) return true;
  }
  return false;
}

bool options_parse(Options *options, char *const *arguments, Error *error) {
  *options = (Options){.batch = false};
  SessionConfig *session = &options->session;
  for (bool in_options = true; *arguments; arguments++) {
    if (in_options && strcmp(*arguments, "--") == 0) {
      in_options = false;
    } else if (in_options && **arguments == '-' && (*arguments)[1]) {
      if (!parse_option(options, &arguments, error)) return false;
    } else if (session->core || starts_dumps(arguments)) {
      if (!session->core) session->core = *arguments;
      VEC_PUSH(session->cores, xstrdup(*arguments));
    } else {
      session->launch.arguments = arguments;
      break;
    }
  }
  return options->wants_help || options->wants_version || check(options, error);
}

void options_deinit(Options *options) {
  strings_free(&options->commands);
  strings_free(&options->session.cores);
  strings_free(&options->session.breakpoints);
  strings_free(&options->session.source_maps);
}
