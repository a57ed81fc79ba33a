#include "backend/commands/blocks.h"

#include <ctype.h>
#include <strings.h>

#include "backend/base/file.h"
#include "backend/commands/command_names.h"

typedef struct {
  const char *name;
  size_t shortest;      // abbreviation
  bool holds_text;      // and not commands
  bool has_short_form;  // with more on its line, it is no block
  bool is_ours;
} BlockKind;

static const BlockKind kinds[] = {
    {.name = "if", .shortest = 2, .is_ours = true},
    {.name = "while", .shortest = 4, .is_ours = true},
    {.name = "define", .shortest = 3, .is_ours = true},
    {.name = "document", .shortest = 3, .holds_text = true, .is_ours = true},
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
  const char after = line[length + strspn(line + length, " \t\r")];
  return !kind->has_short_form || !after || after == '\n';
}

// NULL unless the line starts a block.
static const BlockKind *kind_of(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  if (command && command->takes != TAKES_BLOCK) return NULL;
  for (const BlockKind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
    if (starts_block(kind, skip_spaces(line))) return kind;
  return NULL;
}

bool line_is_word(const char *line, const char *word) {
  line = skip_spaces(line);
  if (strncasecmp(line, word, strlen(word)) != 0) return false;
  const char after = *skip_spaces(line + strlen(word));
  return !after || after == '#';
}

static bool is_end(const char *line) { return line_is_word(line, "end"); }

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

bool block_opens_list(const char *line) {
  const char *rest;
  const Command *command = command_find(line, &rest);
  if (!command || command->takes != TAKES_COMMAND_LIST) return false;
  // gdb also takes several numbers, ranges and $bpnum.
  for (rest = skip_spaces(rest); isdigit((unsigned char)*rest) || *rest == '$';)
    rest = skip_spaces(rest + strcspn(rest, " \t;"));
  return !*rest;
}

static void follow_body(BlockReader *reader, const char *line) {
  if (is_end(line)) {
    reader->depth--;
    reader->is_in_text = false;
    return;
  }
  if (reader->is_in_text || holds_own_end(line)) return;
  const BlockKind *kind = kind_of(line);
  if (kind || block_opens_list(line)) reader->depth++;
  reader->is_in_text = kind && kind->holds_text;
}

char *block_reader_take(BlockReader *reader, const char *line) {
  if (!reader->depth) {
    const bool opens_list = block_opens_list(line);
    const bool opens_block = kind_of(line) && !holds_own_end(line) && !strchr(line, '\n');
    if (!opens_block && !(opens_list && (reader->is_in_list || reader->joins_lists))) {
      if (opens_list || is_end(line)) reader->is_in_list = opens_list;
      return xstrdup(line);
    }
  }
  text_printf(&reader->lines, "%s%s", reader->depth ? "\n" : "", line);
  follow_body(reader, line);
  return reader->depth ? NULL : text_take(&reader->lines);
}

char *block_reader_finish(BlockReader *reader) {
  const bool is_open = reader->depth;
  reader->depth = 0;
  reader->is_in_text = false;
  return is_open ? text_take(&reader->lines) : NULL;
}

Strings block_commands(const char *lines) {
  AUTO_FREE char *copy = xstrdup(lines);
  BlockReader reader = {.joins_lists = true};
  Strings found = {0};
  char *cursor = copy, *command;
  for (char *line; (line = next_line(&cursor));) {
    line = trim(line);
    if (*line && *line != '#' && (command = block_reader_take(&reader, line))) VEC_PUSH(found, command);
  }
  if ((command = block_reader_finish(&reader))) VEC_PUSH(found, command);
  return found;
}

bool block_split(const char *command, Block *block, Error *error) {
  AUTO_FREE char *copy = xstrdup(command);
  const bool is_one_line = !strchr(copy, '\n');
  for (char *at = copy; is_one_line && *(at += span_unquoted(at, ";"));) *at = '\n';

  char *cursor = copy;
  const char *head = trim(next_line(&cursor));
  const BlockKind *kind = kind_of(head);
  BlockReader reader = {.depth = 1, .is_in_text = kind && kind->holds_text};
  AUTO_FREE Text body = {0};
  for (char *line; reader.depth && (line = next_line(&cursor));) {
    follow_body(&reader, line);
    if (reader.depth) text_printf(&body, "%s\n", trim(line));
  }
  if (reader.depth)
    return FAIL(error, "\"%.40s\" has no \"end\" after a line end or a semicolon, so none of it was run.",
                head);
  if (cursor && *skip_spaces(cursor))
    return FAIL(error, "Nothing can follow the \"end\" of \"%.40s\".", head);
  *block = (Block){.head = xstrdup(head), .body = xstrdup(text_string(&body))};
  return true;
}

char *block_on_one_line(const char *text) {
  if (!kind_of(text) || !strpbrk(text, "\r\n")) return xstrdup(text);
  AUTO_FREE char *copy = xstrdup(text);
  // A terminal pastes line ends as it would send Enter.
  for (char *at = copy; (at = strchr(at, '\r'));) *at = '\n';
  Text joined = {0};
  char *cursor = copy;
  for (char *line; (line = next_line(&cursor));) {
    line = trim(line);
    if (*line && *line != '#') text_printf(&joined, "%s%s", joined.length ? "; " : "", line);
  }
  return text_take(&joined);
}

void block_free(Block *block) {
  free(block->head);
  free(block->body);
}

bool block_refuse(const char *line, Error *error) {
  const BlockKind *kind = kind_of(line);
  return !kind || kind->is_ours ||
         FAIL(error,
              "gputui has no \"%s\"; the whole block is skipped, up to its \"end\". Scripts can use "
              "\"define\", "
              "\"if\" and \"while\", or read --json.",
              kind->name);
}
