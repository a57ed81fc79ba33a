// The commands that `define` makes.
#pragma once

#include "backend/base/memory.h"

typedef struct {
  char *name;
  char *body;  // lines
  char *help;  // or NULL
} UserCommand;

// All zeros is an empty one.
typedef VEC(UserCommand) UserCommands;

// The one that the line's first word names, or NULL.
UserCommand *user_command_named(const UserCommands *defined, const char *line);
void user_command_define(UserCommands *defined, const char *name, const char *body);
void user_commands_deinit(UserCommands *defined);
