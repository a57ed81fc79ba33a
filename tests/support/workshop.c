#include "tests/support/workshop.h"

static void check_ages(size_t first) {
  assert_field(first, "certain", "true");
  assert_field(first, "line", "10");
  assert_contains(field_text(first, "text"), "Block 5, thread 77 stored to `seen[99999]`");
  assert_field(first + 1, "value", "717");
}

static void check_relay(size_t first) {
  assert_contains(
      field_text(first, "text"),
      "of block 7 wait at the barrier on line 9 for thread 0, which spins on line 8 reading `*turn` (6)");
  assert_field(first + 1, "value", "0");
}

static void check_directions(size_t first) {
  assert_field(first, "count", "1");
  assert_field(first, "threads.0.block", "[9,0,0]");
  assert_field(first, "threads.0.thread", "[82,0,0]");
  assert_field(first + 2, "value", "true");
}

static void check_transpose(size_t first) {
  assert_field(first, "ways", "32");
  assert_field(first, "line", "9");
  assert_field(first, "banks.31", "0");
}

const Exercise exercises[4] = {
    {"ages",
     NULL,
     {"explain", "print person"},
     check_ages,
     "s/seen.age. = 1/if (age < 128) &/",
     "cudaSuccess\n"},
    {"relay", NULL, {"explain", "print amounts[6]"}, check_relay, "10d", "total 29\n"},
    {"directions",
     "directions.cu:10 if isnan(east)",
     {"which isnan(east)", "odd", "print at == 1234 && length == 0"},
     check_directions,
     "s|x / length|length ? & : 0|",
     "sum "},
    {"transpose",
     "transpose.cu:9",
     {"access"},
     check_transpose,
     "s/tile.32..32./tile[32][33]/",
     "0 32 64\n"}};

void assert_exercise(const Exercise *exercise, const char *target, const char *const *setup) {
  const char *commands[8] = {0};
  size_t first = 0;
  for (; setup[first]; first++) commands[first] = setup[first];
  memcpy(commands + first, exercise->questions, sizeof exercise->questions);
  batch_with(target, commands);
  exercise->check(first);
}
