#include "backend/commands/blocks.h"

#include <ctype.h>
#include <strings.h>

#include "backend/commands/command_names.h"

typedef struct {
  const char *name;
  size_t shortest;      // abbreviation
  bool holds_text;      // and not commands
  bool has_short_form;  // with more on its line, it is no block
} BlockKind;

static const BlockKind kinds[] = {
    {.name = "if", .shortest = 2},
    {.name = "while", .shortest = 4},
    {.name = "define", .shortest = 3},
    {.name = "document", .shortest = 3, .holds_text = true},
    {.name = "python", .shortest = 2, .holds_text = true, .has_short_form = true},
    {.name = "guile", .shortest = 2, .holds_text = true, .has_short_form = true},
    {.name = "compile", .shortest = 5, .holds_text = true, .has_short_form = true},
    {.name = "compile code", .shortest = 12, .holds_text = true, .has_short_form = true},
    {.name = "expression", .shortest = 4, .holds_text = true, .has_short_form = true},
    {.name = "actions", .shortest = 3},
    {.name = "while-stepping", .shortest = 7},
    {.name = "stepping", .shortest = 5},
    {.name = "ws", .shortest = 2},
};

static bool starts_block(const BlockKind *kind, const char *line) {
  size_t length = 0;
  while (kind->name[length] && tolower((unsigned char)line[length]) == kind->name[length]) length++;
  const char next = line[length];
  if (length < kind->shortest || isalnum((unsigned char)next) || next == '_' || next == '-') return false;
  return !kind->has_short_form || !*skip_spaces(line + length);
}

// NULL unless the line starts a block.
static const BlockKind *kind_of(const char *line) {
  const char *rest;
  if (command_find(line, &rest)) return NULL;
  for (const BlockKind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
    if (starts_block(kind, skip_spaces(line))) return kind;
  return NULL;
}

static bool is_end(const char *line) {
  line = skip_spaces(line);
  return strncasecmp(line, "end", strlen("end")) == 0 && !*skip_spaces(line + strlen("end"));
}

// A block that was pasted at the prompt, or given to one -ex, has its `end` on the same line.
static bool holds_own_end(const char *line) {
  size_t length = strlen(line);
  while (length && isspace((unsigned char)line[length - 1])) length--;
  size_t start = length;
  while (start && !isspace((unsigned char)line[start - 1]) && line[start - 1] != ';') start--;
  if (!start || !is_end(line + start)) return false;
  // In "while at != end", it is a variable.
  while (start && isspace((unsigned char)line[start - 1])) start--;
  return start && !strchr("=<>+-*/&|!%^", line[start - 1]);
}

bool command_check(const char *line, Error *error) {
  const char *rest;
  return command_find(line, &rest) || (block_refuse(line, error) && no_such_command(line, error));
}

bool block_opens_list(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  if (!command || command->takes != TAKES_COMMAND_LIST) return false;
  // gdb also takes several numbers, ranges and $bpnum.
  for (rest = skip_spaces(rest); isdigit((unsigned char)*rest) || *rest == '$';)
    rest = skip_spaces(rest + strcspn(rest, " \t;"));
  return !*rest;
}

static void follow_body(BlockFilter *filter, const char *line) {
  if (is_end(line)) {
    filter->depth--;
    filter->is_in_text = false;
    return;
  }
  if (filter->is_in_text) return;
  const BlockKind *kind = kind_of(line);
  if (kind || block_opens_list(line)) filter->depth++;
  filter->is_in_text = kind && kind->holds_text;
}

bool block_filter_passes(BlockFilter *filter, const char *line) {
  if (filter->depth) {
    follow_body(filter, line);
    return false;
  }
  const BlockKind *kind = kind_of(line);
  const bool opens_list = block_opens_list(line);
  if ((kind && !holds_own_end(line)) || (opens_list && filter->is_in_list))
    follow_body(filter, line);
  else if (opens_list || is_end(line))
    filter->is_in_list = opens_list;
  return true;
}

bool block_refuse(const char *line, Error *error) {
  const BlockKind *kind = kind_of(line);
  return !kind ||
         FAIL(error, "gputui has no \"%s\"; the whole block is skipped, up to its \"end\".", kind->name);
}
