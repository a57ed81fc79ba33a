#include "backend/control/rank_names.h"

#include <ctype.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/index.h"
#include "backend/target/core/core_sniff.h"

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

// Where in a name the rank is.
typedef struct {
  size_t start;  // past the folders that all paths share
  bool is_after_word;
  int column;  // otherwise
} Scheme;

static bool scheme_number(Scheme scheme, const char *path, uint32_t *number) {
  path += scheme.start;
  return scheme.is_after_word ? named_number(path, number) : column_number(path, scheme.column, number);
}

// How well a scheme tells the dumps apart.
typedef struct {
  size_t numbered, distinct;
  uint32_t largest;
} Fit;

static Fit fit_of(Scheme scheme, const Strings *dumps) {
  AUTO_FREE Index seen = {0};
  Fit fit = {0};
  VEC_EACH (path, *dumps) {
    uint32_t number;
    if (!scheme_number(scheme, *path, &number)) continue;
    index_put(&seen, number, fit.numbered++);
    fit.largest = MAX(fit.largest, number);
  }
  fit.distinct = seen.count;
  return fit;
}

static size_t shared_folders_length(const Strings *paths) {
  const char *first = paths->items[0];
  size_t length = strlen(first);
  VEC_EACH (path, *paths)
    while (length && (first[length - 1] != '/' || strncmp(first, *path, length) != 0)) length--;
  return length;
}

// A few names may repeat a number or lack one. If many do, it is more likely a host's or a job's.
static bool choose_scheme(const Strings *dumps, Scheme *chosen) {
  const size_t start = shared_folders_length(dumps);
  *chosen = (Scheme){.start = start, .is_after_word = true};
  const Fit named = fit_of(*chosen, dumps);
  if (named.distinct > 1 || named.numbered == 1) return true;
  Fit best = {0};
  for (int column = -MOST_COLUMNS; column < MOST_COLUMNS; column++) {
    const Scheme scheme = {.start = start, .column = column};
    const Fit fit = fit_of(scheme, dumps);
    if (fit.largest > MAX(LARGEST_BARE_RANK, 2 * dumps->count) || 4 * fit.distinct < 3 * dumps->count)
      continue;
    // Hosts are numbered too, but ranks start at 0, so the column with the smallest numbers is taken.
    if (fit.distinct < best.distinct || (fit.distinct == best.distinct && fit.largest >= best.largest))
      continue;
    best = fit;
    *chosen = scheme;
  }
  return best.distinct;
}

// What follows the last dot, unless that has a number in it.
static const char *extension_of(const char *path) {
  const char *dot = strrchr(path_base(path), '.');
  return dot && !strpbrk(dot, "0123456789") ? dot : "";
}

static bool is_named_alike(const char *path, const char *dump) {
  enum { SHARED_START = 3 };
  const char *extension = extension_of(path);
  if (strcmp(extension, extension_of(dump)) != 0) return false;
  return *extension || strncmp(path_base(path), path_base(dump), SHARED_START) == 0;
}

// A rank that died early leaves an empty or damaged file, or none. Its name still tells what it was to be.
static bool stands_for_dump(const char *path, const Strings *real_dumps) {
  const char *extension = extension_of(path);
  if (access(path, R_OK) != 0 || same_text(extension, ".core") || same_text(extension, ".nvcudmp"))
    return true;
  VEC_EACH (dump, *real_dumps)
    if (is_named_alike(path, *dump)) return true;
  return false;
}

// Gives RANK_FROM_POSITION to the dumps and RANK_NONE to the rest. Returns the former, whose paths are
// borrowed.
static Strings set_strays_apart(const Strings *paths, RankName *names) {
  AUTO_FREE Strings real_dumps = {0};
  for (size_t at = 0; at < paths->count; at++) {
    const bool is_real = core_sniff(paths->items[at]) != SNIFFED_OTHER;
    names[at] = (RankName){.number = (uint32_t)at, .source = is_real ? RANK_FROM_POSITION : RANK_NONE};
    if (is_real) VEC_PUSH(real_dumps, paths->items[at]);
  }
  Strings dumps = {0};
  for (size_t at = 0; at < paths->count; at++) {
    if (names[at].source == RANK_NONE && !stands_for_dump(paths->items[at], &real_dumps)) continue;
    names[at].source = RANK_FROM_POSITION;
    VEC_PUSH(dumps, paths->items[at]);
  }
  return dumps;
}

typedef struct {
  Index numbers;
  uint32_t next;  // above them all
} Taken;

static void take_number(Taken *taken, RankName *name, RankName value) {
  *name = value;
  index_put(&taken->numbers, value.number, 0);
  taken->next = MAX(taken->next, value.number + 1);
}

void rank_names(const Strings *paths, RankName *names) {
  AUTO_FREE Strings dumps = set_strays_apart(paths, names);
  Scheme scheme;
  if (!dumps.count || !choose_scheme(&dumps, &scheme)) return;
  Taken taken = {0};
  uint32_t number;
  for (size_t at = 0; at < paths->count; at++)
    if (names[at].source != RANK_NONE && scheme_number(scheme, paths->items[at], &number))
      take_number(&taken, &names[at], (RankName){number, RANK_FROM_NAME});
  // A rank that has left a report and no dump is still a rank, and may well be the one that failed.
  for (size_t at = 0, unused; at < paths->count; at++)
    if (names[at].source == RANK_NONE && named_number(path_base(paths->items[at]), &number) &&
        !index_find(&taken.numbers, number, &unused))
      take_number(&taken, &names[at], (RankName){number, RANK_FROM_NAME});
  for (size_t at = 0; at < paths->count; at++)
    if (names[at].source == RANK_FROM_POSITION)
      take_number(&taken, &names[at], (RankName){taken.next, RANK_AFTER_OTHERS});
  index_free(&taken.numbers);
}
