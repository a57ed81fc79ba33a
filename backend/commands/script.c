#include "backend/commands/script.h"

#include "backend/commands/blocks.h"

enum { DEEPEST_SCRIPT = 256 };

static void leave(Script *script) {
  ScriptLevel *level = &script->levels.items[--script->levels.count];
  strings_free(&level->commands);
  free(level->again);
  if (!script->levels.count) VEC_FREE(script->levels);
}

// Takes over what the level holds.
static bool enter(Script *script, ScriptLevel level, Error *error) {
  VEC_PUSH(script->levels, level);
  if (script->levels.count <= DEEPEST_SCRIPT) return true;
  leave(script);
  return FAIL(error, "Commands, files and blocks are nested more than %d deep.", DEEPEST_SCRIPT);
}

bool script_enter(Script *script, const char *lines, Error *error) {
  return enter(script, (ScriptLevel){.commands = block_commands(lines), .is_apart = true}, error);
}

bool script_enter_branch(Script *script, const Strings *commands, size_t first, size_t end, Error *error) {
  ScriptLevel level = {0};
  for (size_t at = first; at < end; at++) VEC_PUSH(level.commands, xstrdup(commands->items[at]));
  return enter(script, level, error);
}

bool script_enter_loop(Script *script, const char *body, const char *again, Error *error) {
  return enter(script, (ScriptLevel){.commands = block_commands(body), .again = xstrdup(again)}, error);
}

bool script_leave_round(Script *script, bool goes_on, Error *error) {
  size_t depth = script->levels.count;
  while (depth && !script->levels.items[depth - 1].again && !script->levels.items[depth - 1].is_apart)
    depth--;
  if (!depth || !script->levels.items[depth - 1].again)
    return FAIL(error, "That is for the body of a \"while\".");
  while (script->levels.count > depth) leave(script);
  ScriptLevel *loop = &script->levels.items[depth - 1];
  if (goes_on)
    loop->next = loop->commands.count;
  else
    leave(script);
  return true;
}

char *script_next_line(Script *script) {
  char *line = NULL;
  while (!line && script->levels.count) {
    ScriptLevel *level = &script->levels.items[script->levels.count - 1];
    if (level->next < level->commands.count) return xstrdup(level->commands.items[level->next++]);
    if (level->again) line = xstrdup(level->again);
    leave(script);
  }
  return line;
}

void script_abandon(Script *script) {
  while (script->levels.count) leave(script);
}
