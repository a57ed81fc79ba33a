// Checks from end to end on a real GPU: the scenes that the model passes, and frameworks.
#include "tests/gpu/gpu.h"

static const char launcher[] = "build/dist/launches";
static char architecture[8];

// Only the results can tell.
static void assert_gpu_is_content(void) {}

static void find_architecture(void) {
  const char *said = RUN("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").out;
  size_t length = 0;
  for (; *said && *said != '\n' && length + 1 < sizeof architecture; said++)
    if (*said != '.') architecture[length++] = *said;
}

#define NEED_CHECKS()    \
  do {                   \
    NEED_GPU();          \
    find_architecture(); \
  } while (0)

#include "tests/checks/condition_scenes.h"
#include "tests/checks/scenes.h"

TEST(a_silent_overrun_is_caught_through_the_runtime) {
  NEED_GPU();
  static const char *const builds[] = {"", ".opt", ".bare"};
  for (size_t at = 0; at < COUNT_OF(builds); at++) {
    BATCH(format("--on-fault|--catch|overrun|" LIVE("silent%s"), builds[at]), "run", "continue");
    assert_field(0, "reason", "catch");
    assert_field(0, "block", "[7,0,0]");
    assert_field(0, "thread", "[104,0,0]");
    assert_field(1, "exit_code", "0");
  }
}

TEST(a_million_lines_are_printed_or_counted_as_dropped) {
  NEED_GPU();
  enum { THREADS = 4096 * 256 };
  const Ran ran =
      BATCH(LIVE("staggered"), "dprintf staggered.cu:8,\">%d %d\\n\",cell,blockIdx.x * 256 + threadIdx.x",
            "run", "info breakpoints");
  AUTO_FREE bool *is_seen = xcalloc(THREADS, sizeof *is_seen);
  json_int_t printed = 0;
  for (char *at = strchr(ran.err, '>'); at; at = strchr(at, '>'), printed++) {
    const long cell = strtol(at + 1, &at, 10);
    assert_int_equal(cell, strtol(at, &at, 10));
    assert_false(is_seen[cell]);
    is_seen[cell] = true;
  }
  assert_true(printed >= 65536);
  assert_int_equal(printed + json_integer_value(field(2, "breakpoints.0.dropped")), THREADS);
}

TEST(a_condition_does_not_hold_up_a_launch_that_a_kernel_waits_for) {
  NEED_GPU();
  const Ran ran =
      BATCH("--timeout=15|" CUDA_PROGRAM("partners"), "break -host between", "run",
            format("break %s if threadIdx.x == 3", marked("partners.cu", "SIGNALS")), "continue", "continue");
  assert_field(3, "thread", "[3,0,0]");
  assert_string_equal(ran.err, "1\n");
}

TEST(the_nan_of_a_transformer_is_born_in_its_softmax) {
  NEED_PYTHON("torch");
  const Ran ran = BATCH("--on-fault|--catch|nan|" PYTHON("transformer.py|nan"), "run", "explain");
  assert_field(0, "reason", "catch");
  assert_field(1, "cause", "nan");
  assert_field(1, "launch.line", "14");
  assert_contains(field_text(1, "text"), "-inf - -inf");
  assert_contains(field_text(1, "text"), "in element [3, ");
  assert_contains(ran.err, "step 4 loss");
  assert_lacks(ran.err, "step 5 loss");
}

TEST(an_overrun_inside_pytorchs_pool_is_caught) {
  NEED_PYTHON("triton");
  BATCH("--on-fault|--catch|overrun|" PYTHON("silent_overrun.py"), "run", "explain", "info checks");
  assert_field(2, "slow_because", "null");
  assert_stop(0, "catch", line_marked("tests/programs/silent_overrun.py", "has no mask"));
  assert_field(1, "cause", "out-of-bounds");
  assert_field(1, "allocation.name", "out");
  assert_contains(field_text(1, "text"), "It would land in `neighbour`");
  BATCH("--on-fault|--catch|overrun|" PYTHON("silent_overrun.py|1023"), "run", "explain");
  assert_stop(0, "catch", line_marked("tests/programs/silent_overrun.py", "has no mask"));
  assert_field(1, "count", "1");
}

static void assert_workloads_keep_their_bits(const char *type) {
  const char *plain = RUN("python3", "tests/programs/healthy.py", type).out;
  assert_contains(plain, "all done");
  const Ran ran = BATCH(format("--on-fault|--catch|nan|--catch|overrun|" PYTHON("healthy.py|%s"), type),
                        "run", "info checks");
  assert_stop(0, "exit", 0);
  assert_contains(ran.err, plain);
  assert_field(1, "slow_because", "null");
}

#define TEST_HEALTHY(type)                       \
  TEST(healthy_workloads_never_stop_in_##type) { \
    NEED_PYTHON("torch");                        \
    assert_workloads_keep_their_bits(#type);     \
  }
TEST_HEALTHY(float32)
TEST_HEALTHY(float16)
TEST_HEALTHY(bfloat16)

RUN_TESTS(SCENES, CONDITION_SCENES, T(a_million_lines_are_printed_or_counted_as_dropped),
          T(a_condition_does_not_hold_up_a_launch_that_a_kernel_waits_for),
          T(a_silent_overrun_is_caught_through_the_runtime),
          T(the_nan_of_a_transformer_is_born_in_its_softmax), T(an_overrun_inside_pytorchs_pool_is_caught),
          T(healthy_workloads_never_stop_in_float32), T(healthy_workloads_never_stop_in_float16),
          T(healthy_workloads_never_stop_in_bfloat16))
