// What scripts rely on: the flags, the commands' JSON and the exit statuses, as they were released.
// docs/testing.md says how to change a pin on purpose. A file of replies/ has these lines:
//
//   $ ARG | ARG   runs `gputui --batch --json` with these arguments and the commands below
//   > COMMAND     a command; $SCRATCH is an empty folder
//     PATH JSON   a field of its reply, such as frames.1; an object may have gained fields
//     PATH.# N    the length of a list, of which the first twelve rows and the last are pinned
//     PATH *      the field is there, with a value that depends on the machine or is documentation
//   status N      the exit status
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/symbols/nvdisasm.h"
#include "tests/support/standin.h"

enum { MOST_RECORDED_ROWS = 12 };

#define ANY_VALUE "*"
#define COUNT_SUFFIX ".#"

typedef struct {
  const char *file;
  VEC(const char *) lines;
  const char *command;  // whose reply is being checked
  Text rewritten;       // the file, with today's values
  int differences;
} Pins;

static bool is_recording(void) { return getenv("GPUTUI_RECORD"); }

static const char *as_text(const json_t *value) {
  if (!value) return "(missing)";
  AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
  return format("%s", text);
}

static const char *replaced(const char *text, const char *old, const char *new) {
  AUTO_FREE Text result = {0};
  for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
    text_printf(&result, "%.*s%s", (int)(found - text), text, new);
  return format("%s%s", text_string(&result), text);
}

// The value as it would be on any machine. The caller owns it.
static json_t *without_local_paths(const json_t *value) {
  AUTO_FREE char *root = getcwd(NULL, 0);
  const char *text = replaced(as_text(value), scratch_path(""), "$SCRATCH/");
  return json_loads(replaced(text, format("\"%s/", root), "\""), JSON_DECODE_ANY, NULL);
}

static void report(Pins *pins, const char *path, const char *old, const char *new) {
  pins->differences++;
  print_message("%s: \"%s\": %s\n    was %s\n    is  %s\n", pins->file, pins->command, path, old, new);
}

// An object may have gained fields, at any depth. All else must be equal.
static void compare(Pins *pins, const char *path, json_t *old, const json_t *new) {
  if (json_is_object(old) && json_is_object(new)) {
    for (void *at = json_object_iter(old); at; at = json_object_iter_next(old, at)) {
      const char *key = json_object_iter_key(at);
      compare(pins, format("%s.%s", path, key), json_object_iter_value(at), json_object_get(new, key));
    }
  } else if (json_is_array(old) && json_is_array(new) && json_array_size(old) == json_array_size(new)) {
    for (size_t at = 0; at < json_array_size(old); at++)
      compare(pins, format("%s.%zu", path, at), json_array_get(old, at), json_array_get(new, at));
  } else if (!json_equal(old, new)) {
    report(pins, path, as_text(old), as_text(new));
  }
}

// NULL if the reply has no such field. The caller owns it.
static json_t *current_value(size_t reply, const char *path) {
  const char *suffix = strstr(path, COUNT_SUFFIX);
  const json_t *value = field(reply, suffix ? format("%.*s", (int)(suffix - path), path) : path);
  if (!value) return NULL;
  return suffix ? json_integer((json_int_t)json_array_size(value)) : without_local_paths(value);
}

static void check_field(Pins *pins, size_t reply, const char *line) {
  char *value = (char *)format("%s", skip_spaces(line));
  const char *path = strsep(&value, " ");
  if (!value) FAIL_TEST("%s: this pin has no value: %s", pins->file, line);
  json_t *old = json_loads(value, JSON_DECODE_ANY, NULL), *new = current_value(reply, path);
  const int before = pins->differences;
  if (old)
    compare(pins, path, old, new);
  else if (!same_text(value, ANY_VALUE) || !new)
    report(pins, path, value, as_text(new));
  if (pins->differences == before)
    text_printf(&pins->rewritten, "%s\n", line);
  else if (new)
    text_printf(&pins->rewritten, "  %s %s\n", path, as_text(new));
  json_decref(old);
  json_decref(new);
}

static void record_field(Pins *pins, size_t reply, const char *path) {
  json_t *value = current_value(reply, path);
  text_printf(&pins->rewritten, "  %s %s\n", path, as_text(value));
  json_decref(value);
}

// A table gets a line for each of its first rows and for its last, so that a change shows as a short diff.
static void record_reply(Pins *pins, size_t reply) {
  json_t *object = field(reply, "");
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
    const char *key = json_object_iter_key(at);
    const json_t *value = json_object_iter_value(at);
    if (!json_is_object(json_array_get(value, 0))) {
      record_field(pins, reply, key);
      continue;
    }
    record_field(pins, reply, format("%s" COUNT_SUFFIX, key));
    for (size_t row = 0; row < json_array_size(value); row++)
      if (row < MOST_RECORDED_ROWS || row + 1 == json_array_size(value))
        record_field(pins, reply, format("%s.%zu", key, row));
  }
}

static bool is_line(const Pins *pins, size_t at, const char *start) {
  return at < pins->lines.count && starts_with(pins->lines.items[at], start);
}

// Runs the command line at `first` with the commands below it, up to the next command line.
static Ran start_run(const Pins *pins, size_t first) {
  AUTO_FREE VEC(const char *) commands = {0};
  for (size_t at = first + 1; at < pins->lines.count && !is_line(pins, at, "$ "); at++)
    if (is_line(pins, at, "> "))
      VEC_PUSH(commands, replaced(pins->lines.items[at] + 2, "$SCRATCH/", scratch_path("")));
  VEC_PUSH(commands, NULL);
  unlink(scratch_path("saved.core"));
  serve("typed_values", "", "");
  return batch_with(replaced(pins->lines.items[first] + 2, " | ", "|"), commands.items);
}

static void check_lines(Pins *pins) {
  Ran ran = {0};
  size_t replies = 0;
  for (size_t at = 0; at < pins->lines.count; at++) {
    const char *line = pins->lines.items[at];
    if (starts_with(line, "  ")) {
      check_field(pins, replies - 1, line);
    } else if (starts_with(line, "status")) {
      const char *now = format("status %d", ran.status);
      if (!same_text(line, now)) report(pins, "the exit status", line, format("%s\n%s", now, ran.err));
      text_printf(&pins->rewritten, "%s\n", now);
    } else {
      text_printf(&pins->rewritten, "%s\n", line);
    }
    if (starts_with(line, "$ ")) {
      ran = start_run(pins, at);
      pins->command = line + 2;
      replies = 0;
    } else if (starts_with(line, "> ")) {
      pins->command = line + 2;
      if (!is_line(pins, at + 1, "  ")) {
        report(pins, "the reply", "(not recorded)", "to be pinned");
        record_reply(pins, replies);
      }
      replies++;
    }
  }
}

static int check_file(const char *path) {
  Pins pins = {.file = path};
  AUTO_FREE Text contents = {0};
  Error error;
  if (!file_read_text(path, &contents, &error)) FAIL_TEST("%s", error.message);
  char *cursor = contents.data;
  for (const char *line; (line = next_line(&cursor));) VEC_PUSH(pins.lines, line);
  check_lines(&pins);
  if (is_recording() && pins.differences) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text_string(&pins.rewritten), file);
    fclose(file);
  }
  text_free(&pins.rewritten);
  VEC_FREE(pins.lines);
  return pins.differences;
}

static void check_files(const char *pattern) {
  glob_t found;
  assert_int_equal(glob(format("tests/released/replies/%s.txt", pattern), 0, NULL, &found), 0);
  int differences = 0;
  for (size_t at = 0; at < found.gl_pathc; at++) differences += check_file(found.gl_pathv[at]);
  globfree(&found);
  if (differences && !is_recording())
    FAIL_TEST("%d released values have changed. If they are corrections, see docs/testing.md.", differences);
}

TEST(dumps_give_the_released_replies) { check_files("dump_*"); }
TEST(a_running_program_gives_the_released_replies) { check_files("live"); }
TEST(flags_and_exit_statuses_are_as_released) { check_files("flags"); }

TEST(bugs_get_the_released_explanations) {
  AUTO_FREE char *nvdisasm = nvdisasm_find();
  if (!nvdisasm) SKIP("there is no nvdisasm, and no SASS is saved for these dumps");
  check_files("bugs_*");
}

// These write no JSON to standard output, so they cannot be pinned as replies.
TEST(the_other_flags_are_as_released) {
  assert_contains(RUN(gputui(), "--help").out, "Usage: gputui");
  assert_int_equal(RUN(gputui(), "-h").status, 0);
  assert_true(starts_with(RUN(gputui(), "--version").out, "gputui "));
  const char *output = scratch_path("output");
  const Ran ran = RUN(gputui(), "--batch", "--output", output, "-x", scratch_file("script", "print 6 * 7\n"),
                      CORE("partial_warp"));
  assert_int_equal(ran.status, 0);
  assert_contains(RUN("cat", output).out, "42");
}

RUN_TESTS(T(dumps_give_the_released_replies), T(a_running_program_gives_the_released_replies),
          T(flags_and_exit_statuses_are_as_released), T(bugs_get_the_released_explanations),
          T(the_other_flags_are_as_released))
