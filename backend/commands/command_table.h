// The table of commands.
#pragma once

#include "backend/commands/handlers.h"

typedef struct {
  // A `|` in a word marks its shortest abbreviation. The first entry that fits wins, so a new command goes
  // after those that it could shadow, and no script's abbreviation ever changes its meaning.
  const char *name, *alias;
  const char *usage;  // "" for no arguments; one that starts with "[/" takes a modifier
  Handler *handler;
  int variant;
  CommandTraits traits;
  const char *summary;
} Command;

extern const Command commands[];
extern const size_t command_count;
