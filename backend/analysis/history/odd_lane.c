#include "backend/analysis/history/odd_lane.h"

#include <math.h>

// FAR counts the distances between the quartiles.
enum { FEWEST_LANES = 4, FAR = 8 };

// Addresses have fewer bits than a double.
static double real_at(const Number numbers[WARP_SIZE], uint32_t lane) {
  return number_as_real(numbers[lane]);
}

static bool is_most(size_t count, size_t total) { return 4 * count >= 3 * total; }

static bool is_off_their_line(const Number numbers[WARP_SIZE], LaneMask known, uint32_t own) {
  EACH_LANE (first, known & known >> 1) {
    const double start = real_at(numbers, first), step = real_at(numbers, first + 1) - start;
    LaneMask on_line = 0;
    EACH_LANE (lane, known)
      if (real_at(numbers, lane) == start + step * ((double)lane - first)) on_line |= lane_bit(lane);
    if (is_most((size_t)count_lanes(on_line), (size_t)count_lanes(known))) return !has_lane(on_line, own);
  }
  return false;
}

static int compare_reals(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

bool lane_is_odd(const Number numbers[WARP_SIZE], LaneMask known, uint32_t lane) {
  const size_t total = (size_t)count_lanes(known);
  if (total < FEWEST_LANES || !has_lane(known, lane)) return false;
  double finite[WARP_SIZE];
  size_t count = 0;
  EACH_LANE (other, known)
    if (isfinite(real_at(numbers, other))) finite[count++] = real_at(numbers, other);
  const double own = real_at(numbers, lane);
  if (!is_most(count, total)) return false;
  if (!isfinite(own)) return true;

  sort_items(finite, count, sizeof *finite, compare_reals);
  const double low = finite[count / 4], high = finite[count - 1 - count / 4], reach = FAR * (high - low);
  return own < low - reach || own > high + reach ||
         (!numbers[lane].is_real && is_off_their_line(numbers, known, lane));
}
