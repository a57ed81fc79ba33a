// `which` and `colour` on the live path: what they read, how they fill in, and how they are cancelled.
#include <signal.h>
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

TEST(a_conditional_stop_and_which_agree_on_the_nan) {
  serve("rich_values", "", "");
  BATCH("-b|rich_values.cu:75 if isnan(odd)|" TARGET, "run", "which isnan(odd)", "colour odd", "odd");
  assert_field(0, "thread", "[17,0,0]");
  assert_field(1, "count", "1");
  assert_field(1, "threads.0.thread", "[17,0,0]");
  assert_field(2, "classes.0.label", "nan");
  assert_field(3, "thread", "[17,0,0]");
}

static int in_trace(const char *text) {
  int count = 0;
  for (const char *at = file_text(scratch_path("trace")); (at = strstr(at, text)); at++) count++;
  return count;
}

static int traced_calls(void) { return in_trace(" = 0x"); }

// How many of a batch's driver calls read a thread's state.
static int reads_of(const char *core, const char *place, const char *command) {
  serve(core, "", "");
  unlink(scratch_path("trace"));
  setenv("GPUTUI_TRACE", scratch_path("trace"), 1);
  BATCH(TARGET, format("break %s", place), "run", command);
  unsetenv("GPUTUI_TRACE");
  assert_field(2, "ok", "true");
  int count = 0;
  static const char *const names[] = {" read_", " return_addresses", " warp_resources", " constant_bank"};
  for (size_t i = 0; i < COUNT_OF(names); i++) count += in_trace(names[i]);
  return count;
}

TEST(no_more_is_read_than_is_needed) {
  // These threads are two calls deep, and even so their callers are not asked for.
  const int idle = reads_of("typed_values", "typed_values.cu:24", "groups");
  assert_int_equal(reads_of("typed_values", "typed_values.cu:24", "which threadIdx.x == 37"), idle);
  assert_in_range(reads_of("typed_values", "typed_values.cu:24", "which frame_number == 42") - idle, 1, 3);
  assert_field(2, "count", "64");

  enum { BLOCKS = 16, WARPS = 128, THREADS = 4096 };
  const char *place = "tiled_matmul.cu:21";
  const int base = reads_of("tiled_matmul", place, "groups");
  assert_in_range(reads_of("tiled_matmul", place, "which $UR4 == 1") - base, WARPS - 1, WARPS);
  assert_in_range(reads_of("tiled_matmul", place, "which a_tile[4][3] == 3651") - base, BLOCKS,
                  BLOCKS + WARPS);
  assert_field(2, "count", "1024");
  // Once in 256 threads, a lone register may turn out not to be enough.
  assert_in_range(reads_of("tiled_matmul", place, "which row == 36 && col == 19 && total == 7238") - base,
                  THREADS - 32, THREADS + WARPS + THREADS / 256);
  assert_field(2, "threads.0.block", "[1,2,0]");
}

TEST(a_value_in_one_register_takes_the_cheaper_call) {
  reads_of("tiled_matmul", "tiled_matmul.cu:21", "warps total");
  assert_field(2, "warps.7.values.0", "2800");
  assert_int_equal(in_trace(" read_register "), 256);
  assert_int_equal(in_trace(" read_registers "), 0);
  reads_of("tiled_matmul", "tiled_matmul.cu:21", "warps row + col");
  assert_field(2, "warps.7.values.31", "30");
  assert_int_equal(in_trace(" read_register "), 1);
  assert_int_equal(in_trace(" read_registers "), 256);
}

TEST(a_condition_on_an_index_reads_few_registers) {
  if (!has_program("nvdisasm")) SKIP("this needs nvdisasm");
  enum { THREADS = 4096 };
  const int base = reads_of("tiled_matmul", "tiled_matmul.cu:21", "groups");
  for (int block = 0; block < 16; block += 5) {
    const int row = block / 4 * 16 + 15, col = block % 4 * 16 + 3;
    const char *place = format("tiled_matmul.cu:21 if col == %d && row == %d", col, row);
    assert_in_range(reads_of("tiled_matmul", place, "print total") - base, 0, THREADS / 3);
    assert_field(2, "value", format("%d", 2 * (100 * row + col)));
  }
  // A sum is no index.
  assert_true(reads_of("tiled_matmul", "tiled_matmul.cu:21 if total == -1", "info breakpoints") - base >
              THREADS - 64);
  assert_field(1, "reason", "exit");
  assert_true(reads_of("tiled_matmul", "tiled_matmul.cu:21 if blockIdx.x == 3 && threadIdx.y == 9",
                       "groups") <= base);
  assert_field(1, "thread", "[0,9,0]");
}

TEST(memory_reads_the_same_through_the_cache) {
  const char *question = "which a[row * side + col] + b_tile[threadIdx.y][threadIdx.x] > 2000";
  BATCH(CORE("tiled_matmul"), question);
  const char *count = field_text(0, "count"), *threads = field_text(0, "threads");
  assert_in_range(json_integer_value(field(0, "count")), 1, 4095);
  serve("tiled_matmul", "", "");
  BATCH(TARGET, "break tiled_matmul.cu:21", "run", question);
  assert_field(2, "count", count);
  assert_field(2, "threads", threads);
}

TEST(the_threads_of_two_kernels_sort_by_block_and_thread) {
  serve("partial_warp", "two-devices", "");
  BATCH(TARGET, "break partial_warp.cu:8", "run", "which before >= 30", "colour kernel");
  assert_field(2, "count", "4");
  assert_field(2, "threads.1.kernel", "1");
  assert_field(2, "threads.1.thread", "[2,0,0]");
  assert_field(2, "threads.2.thread", "[3,0,0]");
  assert_field(3, "classes.0.label", "#1 bump");
}

TEST(a_failed_read_is_unknown_and_never_zero) {
  serve("partial_warp", "", "fail:read_registers");
  BATCH(TARGET, "break partial_warp.cu:8", "run", "which before == 0");
  assert_field(2, "count", "0");
  assert_field(2, "unknown", "4");
  assert_field(2, "reason", "read failed");
}

TEST(the_screen_works_while_an_answer_fills_in_and_can_cancel_it) {
  serve("tiled_matmul", "", "crawl:read_registers");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("Wcol == 3 && row == 1\r");
  see("1 true so far");
  see("… not read");
  type(DOWN ":print col * 1000 + row\r");
  see("= 3001");
  see("true so far");
  type(CANCEL);
  see("1 true, cancelled at");
  allow("unblock");
  type("Wcol == 3\r");
  see("64 true of 4,096");
  type("Vtotal\r");
  see("9600..12726");
  // A colouring follows the program, and an answer says that it does not.
  type("n");
  see("64 true before the last change");
  see("Warps by total");
  see_no("not read");
  type("c");
  see("EXITED");
  type("O" DOWN "q");
  assert_int_equal(terminal_finish(), 0);
}

TEST(an_interrupt_cancels_it_in_a_batch) {
  serve("tiled_matmul", "", "crawl:read_registers");
  const pid_t job = JOB("env", format("GPUTUI_TRACE=%s", scratch_path("trace")), gputui(), "--batch", "-b",
                        "tiled_matmul.cu:21", "-ex", "run", "-ex", "which total > 0", "-ex", "print side",
                        PROGRAM, LIBRARY);
  AWAIT(strstr(job_output(job), "Stopped"));
  const int before = traced_calls();
  AWAIT(traced_calls() > before + 8);
  kill(job, SIGINT);
  const Ran ran = job_finish(job);
  assert_contains(ran.out, "Cancelled after");
  assert_contains(ran.out, "side = 64");
  assert_int_equal(ran.status, 1);
}

TEST(the_odd_one_out_is_waited_for_while_a_search_has_found_none) {
  serve("tiled_matmul", "", "crawl:read_registers");
  START(160, 48, "-b", "tiled_matmul.cu:21", PROGRAM, LIBRARY);
  see("STOPPED breakpoint 1");
  type("Wtotal == 7238\rO");
  see("reading every thread… 1.");
  type(CANCEL);
  see("cancelled at");
  type("Wtotal == 7238\rO");
  see("reading every thread… 1.");
  allow("unblock");
  see("block 1,2 thread 3,4  SM");
  terminal_quit();
}

RUN_TESTS(T(the_odd_one_out_is_waited_for_while_a_search_has_found_none),
          T(a_conditional_stop_and_which_agree_on_the_nan), T(no_more_is_read_than_is_needed),
          T(a_value_in_one_register_takes_the_cheaper_call), T(a_condition_on_an_index_reads_few_registers),
          T(memory_reads_the_same_through_the_cache), T(the_threads_of_two_kernels_sort_by_block_and_thread),
          T(a_failed_read_is_unknown_and_never_zero),
          T(the_screen_works_while_an_answer_fills_in_and_can_cancel_it),
          T(an_interrupt_cancels_it_in_a_batch))
