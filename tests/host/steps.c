// Ways for control to flow, to be stepped through. The marks in capitals are where the tests stop.
#include <setjmp.h>
#include <stdlib.h>

#include "library.h"

#define APART __attribute__((noinline))

typedef struct {
  int whole;
  float part;
  double rest;
} Pair;

typedef struct {
  long numbers[4];
} Large;

static jmp_buf way_out;
volatile int sink;

APART int twice(int number) { return 2 * number; }

// clang-format off
APART int factorial(int number) { if (number < 2) return 1;
  // clang-format on
  const int rest = factorial(number - 1);  // RECURSE
  sink = rest;                             // UNWIND
  return number * rest;
}

APART Pair pair_of(int number) { return (Pair){number, 0.5F, 2.25}; }
APART Large large_of(int number) { return (Large){{number, 2, 3, 4}}; }
APART double half_of(int number) { return number / 2.0; }

static inline __attribute__((always_inline)) void store(int number) {
  sink = number;  // INLINED
  sink = number + 1;
}

static int compare(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;  // COMPARE
}

APART void leave(void) {
  sink = 1;
  longjmp(way_out, 1);  // JUMP
}

int main(int count, char **words) {
  int total = count + !words;  // START
  for (int round = 0; round < 3; round++) {
    total += twice(round);  // LOOP
  }
  total += twice(twice(total));  // NESTED
  total += factorial(count + 3);
  store(total + 1);                             // STORE
  total += library_sum(library_open(), count);  // CALL
  total += pair_of(count).whole;
  total += (int)large_of(count).numbers[0];
  total += (int)half_of(count + 4);
  int order[] = {count + 1, count};
  qsort(order, 2, sizeof *order, compare);           // SORT
  for (int at = 0; at < 20000000; at++) sink += at;  // SPIN
  if (!setjmp(way_out)) {                            // GUARD
    leave();
    total = 0;
  }
  return total == 0;  // END
}
