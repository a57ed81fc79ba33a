#include "tests/support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/progress.h"

enum { TIME_LIMIT_MS = 120000 };

// Kept where the leak checker can see them.
static Strings kept;
static json_t *results;
static Ran last_batch;
static char scratch[] = "/tmp/gputui-test-XXXXXX";

static const char *keep(char *text) {
  VEC_PUSH(kept, text);
  return text;
}

const char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = xvformat(pattern, arguments);
  va_end(arguments);
  return keep(text);
}

void assert_contains(const char *text, const char *part) {
  if (!text || !strstr(text, part)) FAIL_TEST("\"%s\" is not in:\n%s", part, text ? text : "(nothing)");
}

void assert_lacks(const char *text, const char *part) {
  if (strstr(text, part)) FAIL_TEST("\"%s\" is in:\n%s", part, text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  return remove(path);
}
static void remove_scratch(void) { nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(const char *name) {
  static bool exists;
  if (!exists) {
    assert_non_null(mkdtemp(scratch));
    atexit(remove_scratch);
    exists = true;
  }
  return format("%s/%s", scratch, name);
}

const char *scratch_file(const char *name, const char *contents) {
  const char *path = scratch_path(name);
  FILE *file = fopen(path, "w");
  if (!file) FAIL_TEST("cannot write %s", path);
  fputs(contents, file);
  fclose(file);
  return path;
}

void keep_away_from_home(void) {
  setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
  setenv("XDG_CONFIG_HOME", scratch_path("config"), 1);
  setenv("XDG_STATE_HOME", scratch_path("state"), 1);
  setenv("GPUTUI_TURNS", scratch_path("turns"), 1);
  setenv("GPUTUI_NO_RESTORE", "1", 1);
}

bool has_program(const char *name) {
  AUTO_FREE char *path = path_find_program(name);
  return path;
}

const char *build_path(const char *name) {
  const char *folder = getenv("GPUTUI_BUILD");
  return format("%s/%s", folder ? folder : "build", name);
}

const char *gputui(void) { return build_path("gputui"); }

uint64_t random_below(uint64_t limit) {
  static uint64_t state = 0x853c49e6748fea9b;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 24) % limit;
}

static const char *contents_of(int descriptor) {
  const off_t size = lseek(descriptor, 0, SEEK_END);
  char *text = xcalloc((size_t)size + 1, 1);
  assert_int_equal(pread(descriptor, text, (size_t)size, 0), size);
  close(descriptor);
  return keep(text);
}

Ran run(const char *input, const char *const *arguments) {
  const int files[3] = {memfd_create("in", MFD_CLOEXEC), memfd_create("out", MFD_CLOEXEC),
                        memfd_create("err", MFD_CLOEXEC)};
  assert_int_equal(pwrite(files[0], input, strlen(input), 0), strlen(input));
  // Two processes that write to such a file at once can otherwise overwrite each other.
  for (int i = 1; i < 3; i++) fcntl(files[i], F_SETFL, O_APPEND);
  const pid_t pid = fork();
  if (pid == 0) {
    for (int i = 0; i < 3; i++) dup2(files[i], i);
    execvp(arguments[0], (char *const *)arguments);
    _exit(127);
  }
  int status = 0;
  for (const int64_t deadline = now_ms() + TIME_LIMIT_MS; waitpid(pid, &status, WNOHANG) == 0;
       poll(NULL, 0, 1))
    if (now_ms() > deadline) kill(pid, SIGKILL);
  close(files[0]);
  return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(files[1]),
               contents_of(files[2])};
}

static Ran run_batch(const char *target, const char *const *commands, bool wants_json) {
  AUTO_FREE VEC(const char *) arguments = {0};
  const char *const first[] = {gputui(), "--batch", SOURCE_MAP};
  for (size_t i = 0; i < COUNT_OF(first); i++) VEC_PUSH(arguments, first[i]);
  if (wants_json) VEC_PUSH(arguments, "--json");
  for (; *commands; commands++) {
    VEC_PUSH(arguments, "-ex");
    VEC_PUSH(arguments, *commands);
  }
  for (char *rest = (char *)format("%s", target); rest;) VEC_PUSH(arguments, strsep(&rest, "|"));
  VEC_PUSH(arguments, NULL);
  const Ran ran = run("", arguments.items);
  if (ran.status > 3) FAIL_TEST("gputui ended with %d:\n%s", ran.status, ran.err);
  return ran;
}

const char *batch_text(const char *target, const char *const *commands) {
  return run_batch(target, commands, false).out;
}

Ran batch_with(const char *target, const char *const *commands) {
  last_batch = run_batch(target, commands, true);
  json_decref(results);
  results = json_array();
  char *cursor = (char *)format("%s", last_batch.out);
  for (const char *line; (line = next_line(&cursor));)
    if (json_array_append_new(results, json_loads(line, 0, NULL)) != 0) FAIL_TEST("not JSON: %s", line);
  return last_batch;
}

json_t *field(size_t command, const char *path) {
  json_t *value = json_array_get(results, command);
  for (char *rest = *path ? (char *)format("%s", path) : NULL; rest;) {
    const char *key = strsep(&rest, ".");
    value =
        json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10)) : json_object_get(value, key);
  }
  return value;
}

const char *field_text(size_t command, const char *path) {
  const json_t *value = field(command, path);
  return !value                  ? "(missing)"
         : json_is_string(value) ? format("%s", json_string_value(value))
                                 : keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
}

void assert_field_at(size_t command, const char *path, const char *expected, const char *file, int line) {
  const char *actual = field_text(command, path);
  if (strcmp(actual, expected) != 0)
    FAIL_TEST("%s:%d: %s is %s, not %s, in %.2000s\n%s", file, line, path, actual, expected,
              field_text(command, ""), last_batch.err);
}

int threads_on_line(size_t command, int line, const char *state) {
  int threads = 0;
  for (size_t at = 0; at < json_array_size(field(command, "groups")); at++) {
    const json_t *group = json_array_get(field(command, "groups"), at);
    if (json_integer_value(json_object_get(group, "line")) == line &&
        (!state || same_text(json_string_value(json_object_get(group, "state")), state)))
      threads += (int)json_integer_value(json_object_get(group, "threads"));
  }
  return threads;
}

void assert_values(const char *target, const char *const *setup, const Expected *values) {
  AUTO_FREE VEC(const char *) commands = {0};
  for (; *setup; setup++) VEC_PUSH(commands, *setup);
  const size_t first = commands.count;
  for (const Expected *each = values; each->expression; each++)
    VEC_PUSH(commands, format("print%s%s", *each->expression == '/' ? "" : " ", each->expression));
  VEC_PUSH(commands, NULL);
  batch_with(target, commands.items);
  for (size_t at = 0; at + 1 < commands.count; at++) {
    assert_field(at, "ok", "true");
    if (at < first) continue;
    const char *value = values[at - first].value;
    if (*value == '<') assert_field(at, "reason", format("%.*s", (int)strlen(value) - 2, value + 1));
    assert_field(at, "value", *value == '<' ? "null" : value);
  }
}

void assert_refused(Ran ran, const char *cause) {
  assert_int_equal(ran.status, 2);
  assert_string_equal(ran.out, "");
  assert_contains(ran.err, cause);
  assert_ptr_equal(strchr(ran.err, '\n'), ran.err + strlen(ran.err) - 1);
}
