// The table of commands.
#pragma once

#include "backend/commands/handlers.h"

// What a command's arguments are, for completing and tidying them. Its keywords are the lower-case words of
// its usage.
typedef enum {
  TAKES_WORDS,  // nothing but numbers and keywords
  TAKES_COORDINATES,
  TAKES_PLACE,
  TAKES_BREAKPOINT_PLACE,  // a place, -launch or -host
  TAKES_EXPRESSION,
  TAKES_BREAKPOINT,  // by its number
  TAKES_CONDITION,   // a breakpoint, and an expression at its place
  TAKES_DISPLAYS,
  TAKES_REGISTERS,
  TAKES_PATH,
  TAKES_PROGRAM_ARGUMENTS,
  TAKES_ENVIRONMENT,
  TAKES_COMMAND,
  TAKES_COMMAND_LIST,  // a breakpoint, and commands between semicolons
  TAKES_BLOCK,         // an expression or a name, and then lines up to `end`
  TAKES_TEXT,          // that is taken as it is
  TAKES_OPTIONS,       // keywords, and then perhaps a path
  TAKES_PATHS,         // several, or one and then expressions
  TAKES_PLACES,        // one, or two around a comma
  TAKES_SETTING,       // of `set print`
  TAKES_LINE,          // an unfinished command, whose last space counts
} ArgumentKind;

// Each has an entry in manual.c too.
typedef struct {
  // A `|` in a word marks its shortest abbreviation. The first entry that fits wins, so a new command goes
  // after those that it could shadow, and no script's abbreviation ever changes its meaning.
  const char *name, *alias;
  const char *usage;  // "" for no arguments; one that starts with "[/" takes a modifier
  ArgumentKind takes;
  Handler *handler;
  int variant;
  CommandTraits traits;
  const char *summary;
} Command;

extern const Command commands[];
extern const size_t command_count;
