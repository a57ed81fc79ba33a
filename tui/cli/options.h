// The command line.
#pragma once

#include "backend/commands/blocks.h"
#include "backend/session/session.h"

typedef struct {
  SessionConfig session;
  Strings commands;  // from -ex and -x, in order
  // Those of the program's arguments that are dumps, as in gdb's `gdb PROGRAM CORE`. After `--` there are
  // none.
  Strings dumps_in_arguments;
  BlockReader blocks;  // that the commands so far have left open
  const char *keymap, *output;
  bool batch, ascii, fail_on_fault, wants_help, wants_version;
  bool is_tour;
  const char *lesson;  // with which it starts, or NULL
  int64_t timeout_ms;  // 0 for none
} Options;

// The options point into `arguments`, whose last is NULL. Deinit them even after a failure.
bool options_parse(Options *options, char *const *arguments, Error *error);
bool options_parse_timeout(const char *text, double *seconds, Error *error);
// Refuses variables that would have gputui write to a dump.
bool options_check_environment(Error *error);
void options_deinit(Options *options);
void options_print_help(void);

typedef enum {
  FLAG_PROCESS,
  FLAG_BREAKPOINT,
  FLAG_COMMAND,
  FLAG_COMMAND_FILE,
  FLAG_ON_FAULT,
  FLAG_CATCH,
  FLAG_NO_RECORD,
  FLAG_SOURCE_MAP,
  FLAG_SOURCE_ENCODING,
  FLAG_NO_RESTORE,
  FLAG_KEYMAP,
  FLAG_ASCII,
  FLAG_BATCH,
  FLAG_JSON,
  FLAG_TIMEOUT,
  FLAG_OUTPUT,
  FLAG_FAIL_ON_FAULT,
  FLAG_HELP,
  FLAG_VERSION,
  FLAG_COUNT
} FlagId;

typedef struct {
  const char *name;
  const char *value;  // what it takes, or NULL
  const char *summary;
} Flag;

// --help, the reference, the man page and the shells' completions are made from these.
extern const Flag option_flags[FLAG_COUNT];
extern const char options_usage[];
// "--output FILE"
Label flag_usage(const Flag *flag);
