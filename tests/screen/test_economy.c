// What the screen costs over a slow link, and while nobody touches it.
#include <glob.h>

#include "tests/support/job.h"
#include "tests/support/terminal.h"

// Of all its threads, or -1 while one of them is awake.
static long context_switches(void) {
  glob_t threads;
  assert_int_equal(glob(format("/proc/%d/task/*/status", terminal_pid()), 0, NULL, &threads), 0);
  long total = 0;
  for (size_t at = 0; total >= 0 && at < threads.gl_pathc; at++) {
    const char *status = file_text(threads.gl_pathv[at]);
    for (const char *count = status; (count = strstr(count, "ctxt_switches:"));)
      total += strtol(count += strlen("ctxt_switches:"), NULL, 10);
    if (!strstr(status, "(sleeping)")) total = -1;
  }
  globfree(&threads);
  return total;
}

static size_t bytes_written(void) {
  screen_text();
  return strlen(terminal_bytes());
}

static bool sleeps_for(int ms) {
  const size_t bytes = bytes_written();
  const long switches = context_switches();
  poll(NULL, 0, ms);
  return switches >= 0 && context_switches() == switches && bytes_written() == bytes;
}

static void open_full_gpu(void) {
  START(200, 60, CORE("full_gpu"));
  see("SR_TID.X");
}

TEST(a_move_of_the_cursor_writes_under_two_kilobytes) {
  open_full_gpu();
  AWAIT(sleeps_for(30));
  for (const char *key = "4jjjjkkkk5jjjjkkkk6jjkk7jk"; *key; key++) {
    const size_t before = bytes_written();
    type(format("%c", *key));
    AWAIT(sleeps_for(30) && (*key <= '9' || bytes_written() > before));
    if (*key > '9') assert_in_range(bytes_written() - before, 1, 1999);
  }
  type("q");
  assert_int_equal(terminal_finish(), 0);
}

TEST(left_alone_it_neither_writes_nor_wakes) {
#ifdef __SANITIZE_THREAD__
  SKIP("ThreadSanitizer has a thread of its own that wakes");
#endif
  open_full_gpu();
  AWAIT(sleeps_for(250));
  assert_true(sleeps_for(2000));
  type("q");
  assert_int_equal(terminal_finish(), 0);
}

RUN_TESTS(T(a_move_of_the_cursor_writes_under_two_kilobytes), T(left_alone_it_neither_writes_nor_wakes))
