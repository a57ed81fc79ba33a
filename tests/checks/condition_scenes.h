// What conditions and `dprintf` must do when the GPU tests them, on the model GPU and on a real one alike.
#pragma once

#include "tests/checks/stage.h"

#define ROUNDS "new a 128|new b 1024|set a 7 nan|set a 8 0.05|set a 9 -3|run in_rounds 2 64 b a 3"

static const char *random_condition(int depth) {
  static const char *const words[] = {"value",           "round",
                                      "round - 1",       "rounds * round",
                                      "threadIdx.x - 9", "(blockIdx.x * blockDim.x + threadIdx.x & 65)",
                                      "value / 2"};
  static const char *const signs[] = {"==", "!=", "<", ">", "<=", ">="};
  static const char *const numbers[] = {"0", "1", "-1", "-6", "64", "1u", "0.1", "0.1f", "gridDim.x"};
  if (depth) {
    const char *left = random_condition(depth - 1), *right = random_condition(depth - 1);
    const uint64_t form = random_below(4);
    return format("%s(%s %s %s)", form & 1 ? "!" : "", left, form & 2 ? "&&" : "||", right);
  }
  const char *word = words[random_below(COUNT_OF(words))], *sign = signs[random_below(COUNT_OF(signs))];
  return format("%s %s %s", word, sign, numbers[random_below(COUNT_OF(numbers))]);
}

TEST(the_gpu_and_gputui_agree_on_which_threads_meet_a_condition) {
  NEED_CHECKS();
  enum { CONDITIONS = 12, FIRST = 2, EACH = 3 };
  static const char *const chosen[] = {"value == 0.1", "value > 0.1", "value == 0.1f", "isnan(value)"};
  const char *commands[FIRST + CONDITIONS * EACH + 1] = {
      NULL, format("dprintf kernels.cu:%d,\"\"", line_of("stores a round"))};
  for (size_t at = 0; at < CONDITIONS; at++) {
    const char **own = &commands[FIRST + at * EACH];
    own[0] = format("condition 1 %s", at < COUNT_OF(chosen) ? chosen[at] : random_condition(at % 3));
    own[1] = "run";
    own[2] = "info breakpoints";
  }
  const char *counts[2] = {"", ""};
  for (int is_on = 0; is_on < 2; is_on++) {
    commands[0] = is_on ? "set gpu-conditions on" : "set gpu-conditions off";
    batch_with(scene("", false, ROUNDS), commands);
    for (size_t at = FIRST; commands[at]; at += EACH) {
      assert_ended_well(at + 1);
      counts[is_on] =
          format("%s\n%s: %s, %s", counts[is_on], commands[at], field_text(at + 2, "breakpoints.0.hits"),
                 field_text(at + 2, "breakpoints.0.skipped"));
    }
  }
  assert_string_equal(counts[1], counts[0]);
}

TEST(a_condition_on_the_gpu_stops_in_its_thread_and_follows_a_change) {
  NEED_CHECKS();
  static const char script[] = ROUNDS "|sleep 1|run in_rounds 2 64 b a 3";
  EACH_BUILD(is_optimised) {
    const Ran ran =
        BATCH(scene("", is_optimised, script), "show gpu-conditions",
              format("%s if blockIdx.x == 1 && threadIdx.x == 5", break_at("starts the rounds")), "run",
              "info breakpoints", "stepi", "condition 1 threadIdx.x / 2 == 20 && !blockIdx.x", "continue",
              "info breakpoints", "condition 1 threadIdx.x / 2 == 99", "info breakpoints", "continue");
    assert_stopped(2, "breakpoint", 1, 5, "starts the rounds");
    assert_field(3, "breakpoints.0.on_gpu", "true");
    assert_stopped(4, "step", 1, 5, "starts the rounds");
    assert_stopped(6, "breakpoint", 0, 40, "starts the rounds");
    assert_field(7, "breakpoints.0.on_gpu", "true");
    assert_field(9, "breakpoints.0.on_gpu", "false");
    assert_ended_well(10);
    assert_string_equal(checksum_in(ran), plain_checksum(is_optimised, script));
  }
}

static int compare_lines(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

// Those that begin with a `>`.
static const char *sorted_lines(const char *text) {
  AUTO_FREE VEC(char *) lines = {0};
  for (char *cursor = (char *)format("%s", text), *line; (line = next_line(&cursor));)
    if (*line == '>') VEC_PUSH(lines, line);
  VEC_SORT(lines, compare_lines);
  AUTO_FREE Text sorted = {0};
  VEC_EACH (line, lines) text_printf(&sorted, "%s\n", *line);
  return format("%s", text_string(&sorted));
}

TEST(dprintf_prints_the_same_lines_with_no_stop) {
  NEED_CHECKS();
  static const struct {
    bool is_optimised;
    const char *mark, *rest, *line, *on_gpu;
  } cases[] = {
      {false, "stores a round", "\">%d.%d %d %g\\n\",blockIdx.x,threadIdx.x,round,value / 2", ">1.63 2 ",
       "true"},
      {false, "stores a round", "\">%d %d\\n\",threadIdx.x % 7,blockDim.x if value < 0", ">2 64\n", "true"},
      {false, "starts the rounds", "\">%g\\n\",in[threadIdx.x]", ">0.05\n", "false"},
      {true, "starts the rounds", "\">%d %d %d\\n\",threadIdx.x,gridDim.x,rounds if blockIdx.x", ">9 2 3\n",
       "true"}};
  for (size_t at = 0; at < COUNT_OF(cases); at++) {
    const char *lines[2], *hits[2];
    for (int is_on = 0; is_on < 2; is_on++) {
      const Ran ran = BATCH(scene("", cases[at].is_optimised, ROUNDS "|sleep 1|pause"),
                            is_on ? "set gpu-conditions on" : "set gpu-conditions off",
                            format("dprintf kernels.cu:%d,%s", line_of(cases[at].mark), cases[at].rest),
                            "break pause_here", "run", "info breakpoints", "continue");
      assert_field(4, "breakpoints.0.on_gpu", is_on ? cases[at].on_gpu : "false");
      assert_ended_well(5);
      assert_string_equal(checksum_in(ran), plain_checksum(cases[at].is_optimised, ROUNDS));
      lines[is_on] = sorted_lines(ran.err);
      hits[is_on] = field_text(4, "breakpoints.0.hits");
    }
    assert_contains(lines[1], cases[at].line);
    assert_string_equal(lines[1], lines[0]);
    assert_string_equal(hits[1], hits[0]);
  }
}

#define CONDITION_SCENES                                                  \
  T(the_gpu_and_gputui_agree_on_which_threads_meet_a_condition),          \
      T(a_condition_on_the_gpu_stops_in_its_thread_and_follows_a_change), \
      T(dprintf_prints_the_same_lines_with_no_stop)
