#include "backend/control/rank_names.h"

#include <ctype.h>

#include "backend/base/index.h"

// A number above this that no word calls a rank is more likely a process or a time.
enum { LARGEST_BARE_RANK = 1023, MOST_COLUMNS = 64 };

static uint32_t number_at(const char *digits) {
  return (uint32_t)MIN(strtoull(digits, NULL, 10), UINT32_MAX);
}

// The number after the last "rank".
static bool named_number(const char *path, uint32_t *number) {
  bool found = false;
  for (const char *at = path; (at = strcasestr(at, "rank"));) {
    at += strlen("rank");
    at += strspn(at, "-_.= ");
    if (!isdigit((unsigned char)*at)) continue;
    *number = number_at(at);
    found = true;
  }
  return found;
}

// One of the path's runs of digits: from 0 for the first, or from -1 for the last.
static bool column_number(const char *path, int column, uint32_t *number) {
  AUTO_FREE VEC(uint32_t) runs = {0};
  for (const char *at = path; *at; at++)
    if (isdigit((unsigned char)*at) && (at == path || !isdigit((unsigned char)at[-1])))
      VEC_PUSH(runs, number_at(at));
  const size_t at = column < 0 ? runs.count - (size_t)-column : (size_t)column;
  if (at >= runs.count) return false;
  *number = runs.items[at];
  return true;
}

// The largest, or UINT32_MAX if two are the same.
static uint32_t largest_distinct(const uint32_t *numbers, size_t count) {
  AUTO_FREE Index seen = {0};
  uint32_t largest = 0;
  for (size_t at = 0, other; at < count; at++) {
    if (index_find(&seen, numbers[at], &other)) return UINT32_MAX;
    index_put(&seen, numbers[at], at);
    largest = MAX(largest, numbers[at]);
  }
  return largest;
}

void rank_numbers(const Strings *paths, uint32_t *numbers) {
  const size_t count = paths->count;
  size_t found = 0;
  while (found < count && named_number(paths->items[found], &numbers[found])) found++;
  if (found == count && largest_distinct(numbers, count) != UINT32_MAX) return;

  for (size_t at = 0; at < count; at++) numbers[at] = (uint32_t)at;
  // Hosts are numbered too, but ranks start at 0, so the column with the smallest numbers is taken.
  AUTO_FREE uint32_t *candidates = xcalloc(count + 1, sizeof *candidates);
  size_t best = MAX(LARGEST_BARE_RANK, 2 * count) + 1;
  for (int column = -MOST_COLUMNS; column < MOST_COLUMNS; column++) {
    for (found = 0; found < count && column_number(paths->items[found], column, &candidates[found]);) found++;
    const uint32_t largest = found == count ? largest_distinct(candidates, count) : UINT32_MAX;
    if (largest >= best) continue;
    best = largest;
    memcpy(numbers, candidates, count * sizeof *numbers);
  }
}
