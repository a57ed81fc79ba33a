#include "tui/cli/options.h"

#include <stdio.h>
#include <unistd.h>

#include "backend/base/encoding.h"
#include "backend/base/file.h"
#include "backend/base/spelling.h"
#include "backend/commands/command_names.h"
#include "backend/target/core/core_file.h"
#include "backend/target/core/core_sniff.h"
#include "backend/target/host/launch_check.h"
#include "backend/target/live/live.h"

const char options_usage[] =
    "Usage: gputui [OPTION...] [--] PROGRAM [ARG...]   debug a CUDA program\n"
    "       gputui [OPTION...] -p PID                  attach to one that is running\n"
    "       gputui [OPTION...] CORE...                 open GPU core dumps (plain, gzip or zstd), one a "
    "rank\n"
    "       gputui doctor [--json]                     say whether and why GPU debugging works here\n"
    "       gputui tour [LESSON]                       learn it on bundled dumps, with no GPU\n";

// clang-format off
const Flag option_flags[FLAG_COUNT] = {
    [FLAG_PROCESS] = {"-p", "PID", "attach to a running process"},
    [FLAG_BREAKPOINT] = {"-b", "'LOCATION [if EXPR]'", "set a breakpoint on a function or FILE:LINE"},
    [FLAG_COMMAND] = {"-ex", "COMMAND", "run a command first"},
    [FLAG_COMMAND_FILE] = {"-x", "FILE", "run the commands in a file first; - is standard input"},
    [FLAG_ON_FAULT] = {"--on-fault", NULL, "run with no debug engine; attach on a GPU fault or an interrupt"},
    [FLAG_CATCH] = {"--catch", "nan|overrun", "stop a kernel before it stores a NaN, or leaves its buffer"},
    [FLAG_NO_RECORD] = {"--no-record", NULL, "load nothing into the program, and so note no launches"},
    [FLAG_SOURCE_MAP] = {"--source-map", "OLD=NEW", "say where sources live now"},
    [FLAG_SOURCE_ENCODING] = {"--source-encoding", "NAME", "read sources that are not UTF-8, such as GBK or CP1252"},
    [FLAG_NO_RESTORE] = {"--no-restore", NULL, "neither restore nor save breakpoints and watches"},
    [FLAG_KEYMAP] = {"--keymap", "NAME|FILE", "load keys on top of the default ones"},
    [FLAG_ASCII] = {"--ascii", NULL, "draw with ASCII only"},
    [FLAG_BATCH] = {"--batch", NULL, "no screen: run the commands and exit"},
    [FLAG_JSON] = {"--json", NULL, "with --batch: one JSON object per command"},
    [FLAG_TIMEOUT] = {"--timeout", "SECONDS", "with --batch: interrupt a program that runs this long with no stop"},
    [FLAG_OUTPUT] = {"--output", "FILE", "with --batch: write there; %r is the rank and %h the host"},
    [FLAG_FAIL_ON_FAULT] = {"--fail-on-fault", NULL, "with --batch: exit with 3 after a fault or a catch, or if a rank is unread"},
    [FLAG_HELP] = {"--help", NULL, "show the usage and the options"},
    [FLAG_VERSION] = {"--version", NULL, "show the version"},
};
// clang-format on

Label flag_usage(const Flag *flag) {
  return label_format("%s%s%s", flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
}

void options_print_help(void) {
  printf("%s\n", options_usage);
  for (const Flag *flag = option_flags; flag < option_flags + FLAG_COUNT; flag++)
    printf("  %-25s%s\n", flag_usage(flag).text, flag->summary);
  puts(
      "\nWith no breakpoint, the program stops at its first kernel. Press ? for the keys, and type :help for "
      "the\n"
      "commands. Exit status: 0 all went well, 1 a command failed, 2 bad usage or the target cannot be "
      "opened.");
}

static void add_command(Options *options, const char *line) {
  char *command = block_reader_take(&options->blocks, line);
  if (command) VEC_PUSH(options->commands, command);
}

// It then fails, for want of its `end`.
static void add_unfinished_block(Options *options) {
  char *command = block_reader_finish(&options->blocks);
  if (command) VEC_PUSH(options->commands, command);
}

static bool read_command_file(Options *options, const char *path, Error *error) {
  AUTO_FREE Text contents = {0};
  if (!file_read_as_saved(same_text(path, "-") ? "/dev/stdin" : path, TEXT_LIMIT_MB, &contents, error))
    return false;
  const bool starts_in_block = options->blocks.depth;
  char *cursor = contents.data;
  for (char *line; (line = next_line(&cursor));) {
    const char *command = trim(line);
    if (*command && *command != '#') add_command(options, command);
  }
  if (!starts_in_block) add_unfinished_block(options);
  return true;
}

bool options_parse_timeout(const char *text, double *seconds, Error *error) {
  char *end;
  *seconds = strtod(text, &end);
  return (!*end && *seconds > 0 && *seconds < 1e9) ||
         FAIL(error, "--timeout takes a number of seconds above 0, not \"%s\".", text);
}

static bool set_timeout(Options *options, const char *text, Error *error) {
  double seconds;
  if (!options_parse_timeout(text, &seconds, error)) return false;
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

static bool set_source_encoding(Options *options, const char *name, Error *error) {
  if (!encoding_is_known(name))
    return FAIL(
        error, "--source-encoding: this system has no encoding \"%s\"; \"iconv -l\" lists those that it has.",
        name);
  options->session.source_encoding = name;
  return true;
}

static bool apply(Options *options, FlagId id, const char *value, Error *error) {
  SessionConfig *session = &options->session;
  switch (id) {
    case FLAG_PROCESS: return set_process(options, value, error);
    case FLAG_COMMAND_FILE: return read_command_file(options, value, error);
    case FLAG_TIMEOUT: return set_timeout(options, value, error);
    case FLAG_SOURCE_ENCODING: return set_source_encoding(options, value, error);
    case FLAG_BREAKPOINT: VEC_PUSH(session->breakpoints, xstrdup(value)); break;
    case FLAG_CATCH: VEC_PUSH(session->catches, xstrdup(value)); break;
    case FLAG_COMMAND: add_command(options, value); break;
    case FLAG_SOURCE_MAP: VEC_PUSH(session->source_maps, xstrdup(value)); break;
    case FLAG_NO_RECORD: session->launch.is_unrecorded = true; break;
    case FLAG_ON_FAULT: session->launch.on_fault = true; break;
    case FLAG_NO_RESTORE: session->keeps_setup = false; break;
    case FLAG_KEYMAP: options->keymap = value; break;
    case FLAG_ASCII: options->ascii = true; break;
    case FLAG_BATCH: options->batch = true; break;
    case FLAG_JSON: session->wants_json = true; break;
    case FLAG_OUTPUT: options->output = value; break;
    case FLAG_FAIL_ON_FAULT: options->fail_on_fault = true; break;
    case FLAG_HELP: options->wants_help = true; break;
    case FLAG_VERSION: options->wants_version = true; break;
    case FLAG_COUNT: break;
  }
  return true;
}

static const char *without_dashes(const char *word) { return word + 1 + (word[1] == '-'); }

// FLAG_COUNT if there is none.
static FlagId flag_named(const char *name) {
  FlagId id = 0;
  while (id < FLAG_COUNT && strcmp(without_dashes(option_flags[id].name), name) != 0) id++;
  return strcmp(name, "h") == 0 ? FLAG_HELP : id;
}

static bool no_such_flag(const char *word, const char *name, Error *error) {
  Guess guess = {.typed = name};
  for (FlagId id = 0; id < FLAG_COUNT; id++) guess_offer(&guess, without_dashes(option_flags[id].name));
  const FlagId meant = flag_named(guess.best.text);
  const int length = (int)strcspn(word, "=");
  return meant < FLAG_COUNT ? FAIL(error, "There is no option %.*s; did you mean %s?", length, word,
                                   option_flags[meant].name)
                            : FAIL(error, "There is no option %.*s; --help lists them.", length, word);
}

// getopt would take abbreviations, which a later option could make ambiguous. One dash or two are both fine.
static bool parse_option(Options *options, char *const **cursor, Error *error) {
  const char *word = **cursor, *start = without_dashes(word), *equals = strchr(start, '=');
  AUTO_FREE char *name = xstrndup(start, strcspn(start, "="));
  const FlagId id = flag_named(name);
  if (id == FLAG_COUNT) return no_such_flag(word, name, error);
  if (!option_flags[id].value)
    return equals ? FAIL(error, "--%s takes no value.", name) : apply(options, id, "", error);
  const char *value = equals ? equals + 1 : *++*cursor;
  return value ? apply(options, id, value, error) : FAIL(error, "%s needs a value.", word);
}

static bool holds_text(const char *path) {
  AUTO_FREE Text contents = {0};
  Error ignored;
  return file_read_text(path, &contents, &ignored) && contents.length;
}

// `--output rank?.core` is one slip away from `--output FILE rank?.core`.
static bool check_output(const Options *options, Error *error) {
  AUTO_FREE char *path = path_for_this_rank(options->output);
  if (!core_check_not_dump(path, "--output", error)) return false;
  // A dump that is empty, or damaged beyond telling, is known only by its company.
  const char *ending = strrchr(path_base(path), '.');
  if (!options->session.core || !file_is_regular(path) || !ending ||
      !same_text(ending, strrchr(options->session.core, '.')))
    return true;
  const bool is_other_archive = core_file_looks_like_dump(path);
  bool is_dump = !is_other_archive && !holds_text(path);
  VEC_EACH (core, options->session.cores) is_dump |= file_is_same(path, *core);
  return !is_dump ||
         FAIL(error, "%s is named as a core dump too, and --output would overwrite it; name another file.",
              path);
}

bool options_check_environment(Error *error) {
  static const char *const written[] = {"GPUTUI_TRACE", "GPUTUI_TURNS"};
  for (size_t at = 0; at < COUNT_OF(written); at++) {
    const char *path = getenv(written[at]);
    if (path && !core_check_not_dump(path, written[at], error)) return false;
  }
  return true;
}

// A flag that has been given and needs --batch, or NULL.
static const char *flag_for_batch(const Options *options) {
  if (options->session.wants_json) return "--json";
  if (options->timeout_ms) return "--timeout";
  if (options->output) return "--output";
  return options->fail_on_fault ? "--fail-on-fault" : NULL;
}

static bool check(const Options *options, Error *error) {
  const char *batch_only = flag_for_batch(options);
  if (batch_only && !options->batch) return FAIL(error, "%s works only with --batch.", batch_only);
  if (options->output && !check_output(options, error)) return false;
  const SessionConfig *session = &options->session;
  if (options->is_tour)
    return !(options->batch || session->attach || session->launch.on_fault) ||
           FAIL(error, "The tour is for the screen, and brings its own dumps.");
  if (session->attach && (session->core || session->launch.arguments))
    return FAIL(error, "-p takes the place of a program or a dump.");
  if (session->launch.on_fault && (session->attach || session->core))
    return FAIL(error, "--on-fault is for a program that gputui launches.");
  if (session->core) return true;
  if (!session->attach && !session->launch.arguments)
    return FAIL(
        error,
        "Name a program or a GPU core dump. \"gputui tour\" teaches the screen, and --help says more.");
  // A name that is no program's may be a dump's, mistyped, so that is told first.
  if (!session->attach && !launch_check(session->launch.arguments[0], error)) return false;
  return !live_refusal() || FAIL(error, "%s", live_refusal());
}

// The first rank's dump may be empty or missing. It is then known by being no program, and by a later dump
// whose name is like its own. A wildcard may also put a file of notes first.
static bool starts_dumps(char *const *arguments) {
  const char *first = *arguments, *ending = strrchr(path_base(first), '.');
  const size_t stem = strcspn(first, "0123456789");
  Error ignored;
  if (core_file_looks_like_dump(first)) return true;
  if (launch_check(first, &ignored)) return false;
  const bool is_stray = access(first, F_OK) == 0 && (!file_is_regular(first) || access(first, X_OK) != 0);
  while (*++arguments) {
    const bool is_alike =
        (ending && same_text(ending, strrchr(*arguments, '.'))) ||
        (first[stem] && strcspn(*arguments, "0123456789") == stem && strncmp(first, *arguments, stem) == 0);
    if ((is_alike || is_stray) && core_file_looks_like_dump(*arguments)) return true;
  }
  return false;
}

static void find_dumps_in_arguments(Options *options) {
  for (char *const *argument = options->session.launch.arguments + 1; *argument; argument++) {
    const char *path = starts_with(*argument, "--core=") ? *argument + strlen("--core=") : *argument;
    if (core_sniff(path) == SNIFFED_DUMP) VEC_PUSH(options->dumps_in_arguments, xstrdup(path));
  }
}

// cuda-gdb's scripts name their dump with a command.
static void take_dump_from_commands(Options *options) {
  SessionConfig *session = &options->session;
  VEC_EACH (line, options->commands) {
    const char *rest;
    if (session->core || session->attach || session->launch.arguments || options->is_tour) return;
    if (!command_pattern_fits("tar|get cudacore", *line, &rest) || !*skip_spaces(rest)) continue;
    AUTO_FREE char *path = xstrdup(rest);
    VEC_PUSH(session->cores, xstrdup(unquote(trim(path))));
    session->core = session->cores.items[0];
  }
}

bool options_parse(Options *options, char *const *arguments, Error *error) {
  const char *no_restore = getenv("GPUTUI_NO_RESTORE");
  *options = (Options){.session.keeps_setup = !no_restore || !*no_restore};
  SessionConfig *session = &options->session;
  for (bool in_options = true; *arguments; arguments++) {
    if (in_options && strcmp(*arguments, "--") == 0) {
      in_options = false;
    } else if (in_options && **arguments == '-' && (*arguments)[1]) {
      if (!parse_option(options, &arguments, error)) return false;
    } else if (options->is_tour && options->lesson) {
      return FAIL(error, "The tour takes the number of one lesson, and not also \"%s\".", *arguments);
    } else if (options->is_tour) {
      options->lesson = *arguments;
    } else if (in_options && !session->core && strcmp(*arguments, "tour") == 0) {
      options->is_tour = true;
    } else if (session->core || starts_dumps(arguments)) {
      if (!session->core) session->core = *arguments;
      VEC_PUSH(session->cores, xstrdup(*arguments));
    } else {
      session->launch.arguments = arguments;
      if (in_options) find_dumps_in_arguments(options);
      break;
    }
  }
  add_unfinished_block(options);
  take_dump_from_commands(options);
  return options->wants_help || options->wants_version || check(options, error);
}

void options_deinit(Options *options) {
  strings_free(&options->commands);
  text_free(&options->blocks.lines);
  strings_free(&options->dumps_in_arguments);
  strings_free(&options->session.cores);
  strings_free(&options->session.breakpoints);
  strings_free(&options->session.catches);
  strings_free(&options->session.source_maps);
}
