// What every test file needs: cmocka, and ways to run the real gputui. Tests run from the repository's root.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "backend/base/file.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                                                  \
  int main(void) {                                                                      \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                    \
    keep_away_from_home();                                                              \
    if (getenv("GPUTUI_TEST_ONLY")) cmocka_set_test_filter(getenv("GPUTUI_TEST_ONLY")); \
    return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;               \
  }
#define T(name) cmocka_unit_test(name)
#define SKIP(why)                        \
  do {                                   \
    print_message("skipped: %s\n", why); \
    skip();                              \
    return;                              \
  } while (0)
// For a long test that never has a second thread.
#ifdef __SANITIZE_THREAD__
#define HAS_ONE_THREAD() SKIP("it has one thread, and would take minutes under ThreadSanitizer")
#else
#define HAS_ONE_THREAD() ((void)0)
#endif
// cmocka's failures do not return, which the analyser cannot tell.
#define FAIL_TEST(...)     \
  do {                     \
    fail_msg(__VA_ARGS__); \
    abort();               \
  } while (0)

#define CORE(name) "tests/fixtures/cores/" name ".core.zst"
#define SOURCE_MAP "--source-map=/src/programs=tests/programs"

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
// A string that lasts as long as the test program.
const char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);
// A path in a folder that is removed at exit, and a file there.
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
// Points the XDG folders and GPUTUI_TURNS at scratch. Breakpoints are not carried from one run to the next,
// unless a test asks for that with an empty GPUTUI_NO_RESTORE.
void keep_away_from_home(void);
bool has_program(const char *name);
#define NEED_NVDISASM() \
  if (!has_program("nvdisasm")) SKIP("this needs nvdisasm on the PATH")
// The binary under test, and the folder that it was built in.
const char *gputui(void);
const char *build_path(const char *name);
// Seeded, so that a failure comes again.
uint64_t random_below(uint64_t limit);

typedef struct {
  int status;  // 128 plus the signal if it was killed
  const char *out, *err;
} Ran;

// Runs a program, with a time limit. `arguments` ends with NULL.
Ran run(const char *input, const char *const *arguments);
#define RUN(...) run("", (const char *const[]){__VA_ARGS__, NULL})
// It has ended with status 2, and with one line that names the cause.
void assert_refused(Ran ran, const char *cause);

// Runs `gputui --batch --json` with these commands. `target` is the rest of its command line, split at `|`.
Ran batch_with(const char *target, const char *const *commands);
#define BATCH(target, ...) batch_with(target, (const char *const[]){__VA_ARGS__, NULL})
// The same without --json; it gives what people read.
const char *batch_text(const char *target, const char *const *commands);
#define BATCH_TEXT(target, ...) batch_text(target, (const char *const[]){__VA_ARGS__, NULL})
// From the last batch: a field of the result of one command, by a path such as "frames.1.line".
json_t *field(size_t command, const char *path);
// A string as it is, and anything else as compact JSON.
const char *field_text(size_t command, const char *path);
void assert_field_at(size_t command, const char *path, const char *expected, const char *file, int line);
#define assert_field(command, path, expected) assert_field_at(command, path, expected, __FILE__, __LINE__)
// The threads of the groups on a line, in one state or, for NULL, in any.
int threads_on_line(size_t command, int line, const char *state);

typedef struct {
  const char *expression, *value;
} Expected;

// Runs the `setup` commands, then checks what each expression prints. An unknown value is its reason in <>.
void assert_values(const char *target, const char *const *setup, const Expected *values);
#define SETUP(...) \
  (const char *const[]) { __VA_ARGS__, NULL }
#define VALUES(...)             \
  (const Expected[]) {          \
    __VA_ARGS__, { NULL, NULL } \
  }
