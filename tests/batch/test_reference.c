// The generated parts of the docs, and what they say about JSON.
#include <unistd.h>

#include "backend/commands/command_names.h"
#include "backend/commands/manual.h"
#include "tests/support/job.h"

TEST(the_reference_is_up_to_date) {
  const Ran ran = RUN(build_path("make-reference"), "check");
  assert_string_equal(ran.err, "");
  assert_int_equal(ran.status, 0);
}

TEST(a_stale_table_is_noticed_and_made_anew) {
  AUTO_FREE char *tool = realpath(build_path("make-reference"), NULL);
  const char *copy = scratch_path("");
  assert_int_equal(
      RUN("sh", "-c",
          "cp --parents docs/*.md docs/*.1 keymaps/*.keymap tui/packaging/completion.* \"$0\" && "
          "sed -i '/^| `--ascii`/d' \"$0/docs/commands.md\"",
          copy)
          .status,
      0);
  const Ran stale = RUN("env", "-C", copy, tool, "check");
  assert_int_equal(stale.status, 1);
  assert_contains(stale.err, "docs/commands.md is stale");
  assert_int_equal(RUN("env", "-C", copy, tool, "write").status, 0);
  assert_contains(file_text(scratch_path("docs/commands.md")), "\n| `--ascii`");
}

static const char *documented_fields(const Command *command) {
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++)
    for (const ManualEntry *entry = chapter->entries; entry < chapter->entries + chapter->count; entry++)
      if (manual_command(entry) == command)
        return same_text(entry->fields, "a stop") ? strstr(file_text("docs/commands.md"), "| Field of a stop")
                                                  : entry->fields;
  return "";
}

static void assert_documented(json_t *value, const char *fields) {
  const char *key;
  json_t *inner;
  if (json_is_array(value)) assert_documented(json_array_get(value, 0), fields);
  json_object_foreach(value, key, inner) {
    if (!same_text(key, "command") && !same_text(key, "ok")) assert_contains(fields, format("`%s`", key));
    if (json_is_array(inner)) assert_documented(inner, fields);
  }
}

TEST(every_field_of_a_result_is_documented) {
  static const char *const lines[] = {"info program",
                                      "cuda block 1,2 thread 3,4",
                                      "break matmul",
                                      "condition 1 row",
                                      "ignore 1 2",
                                      "commands 1 bt",
                                      "disable",
                                      "groups",
                                      "backtrace",
                                      "frame",
                                      "list",
                                      "disassemble",
                                      "info cuda devices",
                                      "info cuda kernels",
                                      "info cuda blocks",
                                      "info cuda warps",
                                      "info cuda lanes",
                                      "info cuda threads",
                                      "print c",
                                      "lanes total",
                                      "info locals",
                                      "x/2 c",
                                      "memory c",
                                      "display c",
                                      "info display",
                                      "explain",
                                      "which row == 1",
                                      "colour row",
                                      "odd",
                                      "stacks",
                                      "set step block",
                                      "help up",
                                      "complete u",
                                      NULL};
  assert_int_equal(batch_with(CORE("tiled_matmul"), lines).status, 0);
  for (size_t at = 0; lines[at]; at++) {
    const char *rest;
    assert_documented(field(at, ""), documented_fields(command_find(lines[at], &rest)));
  }
}

RUN_TESTS(T(the_reference_is_up_to_date), T(a_stale_table_is_noticed_and_made_anew),
          T(every_field_of_a_result_is_documented))
