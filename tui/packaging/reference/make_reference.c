// Usage, from the repository's root: make-reference write|check
// In each file below, what lies between the lines "generated: PART" and "generated: end" is made anew.
#include <stdio.h>

#include "backend/base/file.h"
#include "tui/packaging/reference/parts.h"

#define MARK "generated: "

static const char *const files[] = {"docs/commands.md", "docs/keys.md", "docs/gputui.1",
                                    "tui/packaging/completion.bash", "tui/packaging/completion.zsh"};

static PartWriter *writer_named(const char *name) {
  static const struct {
    const char *name;
    PartWriter *write;
  } parts[] = {{"usage", markdown_usage}, {"flags", markdown_flags}, {"commands", markdown_commands},
               {"keys", markdown_keys},   {"man-flags", man_flags},  {"man-commands", man_commands},
               {"man-keys", man_keys},    {"bash", bash_words},      {"zsh", zsh_words}};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (strcmp(parts[i].name, name) == 0) return parts[i].write;
  return NULL;
}

static bool regenerate(const char *path, const Text *old, Text *fresh, Error *error) {
  AUTO_FREE char *copy = xstrdup(text_string(old));
  char *cursor = copy;
  bool is_inside = false;
  for (const char *line; (line = next_line(&cursor));) {
    const char *mark = strstr(line, MARK), *rest = mark ? mark + strlen(MARK) : "";
    AUTO_FREE char *name = xstrndup(rest, strcspn(rest, " "));
    if (mark || !is_inside) text_printf(fresh, "%s\n", line);
    if (!mark) continue;
    PartWriter *write = writer_named(name);
    if (is_inside ? strcmp(name, "end") != 0 : !write)
      return FAIL(error, "%s: \"%s\" is out of place.", path, line);
    is_inside = !is_inside;
    // A Markdown table needs an empty line between itself and a comment.
    const char *gap = starts_with(line, "<!--") ? "\n" : "";
    if (!write) continue;
    text_add(fresh, gap);
    write(fresh);
    text_add(fresh, gap);
  }
  return !is_inside || FAIL(error, "%s: a generated part has no end.", path);
}

static bool update(const char *path, bool writes, Error *error) {
  AUTO_FREE Text old = {0}, fresh = {0};
  if (!file_read_text(path, &old, error) || !regenerate(path, &old, &fresh, error)) return false;
  if (same_text(old.data, fresh.data)) return true;
  if (!writes) return FAIL(error, "%s is stale; run `make reference`.", path);
  FILE *file = fopen(path, "w");
  const bool is_written = file && fputs(text_string(&fresh), file) >= 0;
  return (file && fclose(file) == 0 && is_written) || FAIL(error, "Cannot write %s.", path);
}

int main(int argument_count, char **arguments) {
  const bool writes = argument_count == 2 && strcmp(arguments[1], "write") == 0;
  int status = EXIT_SUCCESS;
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    Error error;
    if (update(files[i], writes, &error)) continue;
    fprintf(stderr, "%s\n", error.message);
    status = EXIT_FAILURE;
  }
  return status;
}
