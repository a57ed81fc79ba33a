#include "backend/control/user_commands.h"

#include "backend/base/text.h"

UserCommand *user_command_named(const UserCommands *defined, const char *line) {
  line = skip_spaces(line);
  const size_t length = strcspn(line, " \t");
  VEC_EACH (command, *defined)
    if (strlen(command->name) == length && strncmp(command->name, line, length) == 0) return command;
  return NULL;
}

void user_command_define(UserCommands *defined, const char *name, const char *body) {
  UserCommand *command = user_command_named(defined, name);
  if (!command) {
    VEC_PUSH(*defined, (UserCommand){.name = xstrdup(name), .body = xstrdup(body)});
    return;
  }
  free(command->body);
  command->body = xstrdup(body);
}

void user_commands_deinit(UserCommands *defined) {
  VEC_EACH (command, *defined) {
    free(command->name);
    free(command->body);
    free(command->help);
  }
  VEC_FREE(*defined);
}
