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

// A digit goes to a pane, and is not counted.
static void assert_moves_write_under(const char *keys, size_t limit) {
  open_full_gpu();
  AWAIT(sleeps_for(30));
  for (const char *key = keys; *key; key++) {
    const size_t before = bytes_written();
    type(format("%c", *key));
    AWAIT(sleeps_for(30) && (*key <= '9' || bytes_written() > before));
    if (*key > '9') assert_in_range(bytes_written() - before, 1, limit - 1);
  }
  terminal_quit();
}

TEST(a_move_of_the_cursor_writes_three_kilobytes_at_most) {
  assert_moves_write_under("4jjjjkkkk5jjjjkkkk6jjkk7jk", 3000);
}

// Into other blocks, lines and functions, and out of a block that is not resident, which fills five panes.
TEST(a_move_of_the_focus_writes_ten_kilobytes_at_most) {
  assert_moves_write_under("1lljjhhkk2llhh3llhhkk", 10000);
}

static long write_calls(void) {
  const char *count = strstr(file_text(format("/proc/%d/io", terminal_pid())), "syscw:");
  return count ? strtol(count + strlen("syscw:"), NULL, 10) : -1;
}

// Each write can be a packet, and a frame that arrives in many is seen half drawn.
TEST(a_frame_takes_few_writes) {
  open_full_gpu();
  AWAIT(sleeps_for(30));
  const long before = write_calls();
  if (before < 0) SKIP("this kernel does not count a process's writes");
  type("?");
  see("run on to the next breakpoint");
  AWAIT(sleeps_for(30));
  assert_in_range(write_calls() - before, 1, 20);
  type("?");
  terminal_quit();
}

TEST(left_alone_it_neither_writes_nor_wakes) {
#ifdef __SANITIZE_THREAD__
  SKIP("ThreadSanitizer has a thread of its own that wakes");
#endif
  open_full_gpu();
  AWAIT(sleeps_for(250));
  assert_true(sleeps_for(2000));
  terminal_quit();
}

RUN_TESTS(T(a_move_of_the_cursor_writes_three_kilobytes_at_most),
          T(a_move_of_the_focus_writes_ten_kilobytes_at_most), T(a_frame_takes_few_writes),
          T(left_alone_it_neither_writes_nor_wakes))
