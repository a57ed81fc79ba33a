// How a command is run, and what it gives.
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

typedef struct json_t json_t;
typedef struct SavedSetup SavedSetup;
typedef struct Script Script;

typedef enum {
  COMMAND_NEEDS_TURN = 0,   // waits for a step to end, and fails while the program runs
  COMMAND_ANY_TIME = 1,     // may run while the program does
  COMMAND_AWAITS_STOP = 2,  // its result is the next stop
  COMMAND_QUITS = 4,
  COMMAND_CHANGES_PANES = 8,
  COMMAND_KILLS = 16,
  COMMAND_RUNS = 32,  // sets the program going, so a time limit applies
  COMMAND_ANSWERS = 64,
  COMMAND_COMPLETES = 128,
  COMMAND_COVERS_RANKS = 256,  // its result names those that could not be read
  COMMAND_SCRIPTS = 512,       // says which other commands are run next
} CommandTraits;

typedef struct {
  bool wants_json;
  bool is_script;         // not typed, nor sent by a key
  SavedSetup *saved;      // may be NULL
  bool is_for_each_rank;  // under `rank apply all`
  Script *script;         // may be NULL: see command_run
} CommandMode;

// What a command gave, for people and for scripts.
typedef struct {
  bool ok;
  CommandMode mode;
  CommandTraits traits;
  Text text;
  json_t *fields;
  Error error;         // its column counts from the start of the command
  size_t inner_bytes;  // of a script: how much JSON its lines have added
} Result;

// Takes out the description of a stop, whose own commands have moved the program on.
void result_forget_stop(Result *result);
// Adds the result of a breakpoint's command to that of the command that set the program running, or a line's
// to that of its script.
void result_add_inner(Result *outer, const Result *inner, const char *line);
size_t result_inner_count(const Result *result);
// One line of JSON. The caller frees it.
char *result_json(const Result *result, const char *line);
void result_deinit(Result *result);
