// Every warp that reaches a breakpoint is seen: gputui's count is held against one that the kernel keeps
// itself. GPUTUI_TEST_CASES sets how many seeded cases there are.
#include "tests/gpu/gpu.h"

enum { OPENING = 3, CASES_PER_RUN = 10, COMMANDS_PER_CASE = 5, SMS = 132 };

typedef enum {
  ALWAYS,
  NEVER,
  BY_COORDINATES,
  AT_START,
  BY_INDEX,
  BY_LOADED_VALUE,
  CONDITION_COUNT
} Condition;

typedef struct {
  const char *argument, *breakpoint;
  Condition condition;
  bool passes_once;
} Case;

#define PICK(...) \
  ((const unsigned[]){__VA_ARGS__})[random_below(sizeof(const unsigned[]){__VA_ARGS__} / sizeof(unsigned))]

static Case make_case(bool is_optimised) {
  static const char *const shapes[] = {"even", "staggered", "barrier", "divergent", "loop", "halves"};
  enum { SHAPES_PASSED_ONCE = 4 };
  const size_t shape = random_below(COUNT_OF(shapes));
  const bool has_waves = random_below(3) == 0;
  const unsigned threads = has_waves ? PICK(32, 48, 64, 96, 128, 256) : PICK(1, 32, 40, 64, 200, 256, 1024);
  // An H100's SM holds one or two blocks with this much shared memory.
  const unsigned per_sm = PICK(1, 1, 2), shared = has_waves ? 200 / per_sm : 0;
  const unsigned blocks =
      has_waves ? SMS * per_sm + 1 + random_below(2 * SMS * per_sm) : 1 + random_below(12);
  const unsigned streams = has_waves ? 1 : PICK(1, 1, 1, 3), odd = random_below(blocks * threads);
  // Optimised code has no variables.
  Condition condition = random_below(is_optimised ? BY_INDEX : CONDITION_COUNT);
  if (condition == AT_START && shape >= SHAPES_PASSED_ONCE) condition = BY_COORDINATES;

  const char *place = condition == AT_START ? shapes[shape] : marked("arrivals.cu", shapes[shape]);
  const char *odd_thread = format(" if blockIdx.x == %u && threadIdx.x == %u", odd / threads, odd % threads);
  const char *const conditions[] = {[ALWAYS] = "",
                                    [NEVER] = " if threadIdx.x == 5000",
                                    [BY_COORDINATES] = odd_thread,
                                    [AT_START] = odd_thread,
                                    [BY_INDEX] = format(" if cell == %u", odd),
                                    [BY_LOADED_VALUE] = " if level < 0"};
  return (Case){
      .argument = format("%s,%u,%u,%u,%u,%u,%u,%u", shapes[shape], blocks, threads, PICK(0, 3, 30, 100, 300),
                         (unsigned)random_below(1000000), odd, shared, streams),
      .breakpoint = format("break %s%s", place, conditions[condition]),
      .condition = condition,
      .passes_once = streams == 1 && strcmp(shapes[shape], "loop") != 0};
}

static long number(size_t command, const char *name) {
  assert_non_null(field(command, name));
  return json_integer_value(field(command, name));
}

static bool check_case(const Case *tried, size_t listing, long arrivals) {
  const long hits = number(listing, "breakpoints.1.hits"), skipped = number(listing, "breakpoints.1.skipped");
  const bool has_right_hits = tried->condition == NEVER                           ? hits == 0
                              : tried->condition == ALWAYS || !tried->passes_once ? hits >= 1
                                                                                  : hits == 1;
  const bool is_right = has_right_hits && hits + skipped == arrivals;
  if (!is_right)
    print_message("%s, \"%s\": %ld hits and %ld skipped of %ld arrivals; %ld blocks said to be unseen\n",
                  tried->argument, tried->breakpoint, hits, skipped, arrivals,
                  number(listing, "breakpoints.1.unseen_blocks"));
  return is_right;
}

// Returns how many were wrong.
static int run_cases(bool is_optimised, bool is_on_gpu) {
  Case cases[CASES_PER_RUN];
  const char *target = format("--timeout=60|" CUDA_PROGRAM("arrivals%s"), is_optimised ? ".opt" : "");
  const char *commands[OPENING + CASES_PER_RUN * COMMANDS_PER_CASE + 1] = {
      is_on_gpu ? "set gpu-conditions on" : "set gpu-conditions off", "break -host between", "run"};
  for (int at = 0; at < CASES_PER_RUN; at++) {
    cases[at] = make_case(is_optimised);
    target = format("%s|%s", target, cases[at].argument);
    const char *const own[COMMANDS_PER_CASE] = {cases[at].breakpoint,
                                                format("commands %d silent; continue", at + 2), "continue",
                                                "info breakpoints", format("delete %d", at + 2)};
    memcpy(commands + OPENING + at * COMMANDS_PER_CASE, own, sizeof own);
  }
  const Ran ran = batch_with(target, commands);
  if (ran.status) FAIL_TEST("%s:\n%s", target, ran.err);
  int wrong = 0;
  const char *count = ran.err;
  for (int at = 0; at < CASES_PER_RUN; at++) {
    count = strstr(count, "arrivals ");
    assert_non_null(count);
    count += strlen("arrivals ");
    wrong += !check_case(&cases[at], OPENING + at * COMMANDS_PER_CASE + 3, strtol(count, NULL, 10));
  }
  return wrong;
}

TEST(no_warp_is_missed_in_seeded_cases) {
  NEED_GPU();
  const char *wanted = getenv("GPUTUI_TEST_CASES");
  const long count = wanted ? strtol(wanted, NULL, 10) : 40;
  int wrong = 0;
  for (long run = 0; run * CASES_PER_RUN < count; run++) wrong += run_cases(run % 2, run / 2 % 2);
  print_message("%d of %ld cases were wrong\n", wrong, count);
  assert_int_equal(wrong, 0);
}

TEST(a_full_gpu_of_late_warps_is_counted_through_stops_and_steps) {
  NEED_GPU();
  for (int is_on_gpu = 0; is_on_gpu < 2; is_on_gpu++) {
    BATCH("--timeout=60|" CUDA_PROGRAM("staggered"),
          is_on_gpu ? "set gpu-conditions on" : "set gpu-conditions off",
          "break staggered.cu:8 if (blockIdx.x == 1700 || blockIdx.x == 3500) && threadIdx.x == 9", "run",
          "stepi", "stepi", "info cuda devices", "continue", "continue", "info breakpoints");
    assert_field(2, "block.0", "1700");
    assert_field(6, "block.0", "3500");
    assert_field(7, "exit_code", "0");
    assert_int_equal(number(8, "breakpoints.0.hits") + number(8, "breakpoints.0.skipped"), 32768);
    assert_field(8, "breakpoints.0.unseen_blocks", "0");
  }
}

TEST(the_closing_brace_of_optimised_code_stops) {
  NEED_GPU();
  BATCH(LIVE("silent.opt"), "break silent.cu:5 if blockIdx.x == 3 && threadIdx.x == 5", "run");
  assert_stop(1, "breakpoint", 5);
  assert_field(1, "block.0", "3");
}

RUN_TESTS(T(the_closing_brace_of_optimised_code_stops),
          T(a_full_gpu_of_late_warps_is_counted_through_stops_and_steps),
          T(no_warp_is_missed_in_seeded_cases))
