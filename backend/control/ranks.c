#include "backend/control/ranks.h"

#include <sys/resource.h>

#include "backend/base/file.h"
#include "backend/control/dump.h"

// Says whose they are, for the notices from `first` on.
static void prefix_notices(Strings *notices, size_t first, uint32_t number) {
  for (size_t at = first; at < notices->count; at++) {
    AUTO_FREE char *plain = notices->items[at];
    notices->items[at] = xformat("Rank %u: %s", number, plain);
  }
}

static void open_rank(Inferior *blank, Ranks *ranks, RankName name, const char *path) {
  const uint32_t number = name.number;
  if (name.source == RANK_NONE) {
    inferior_notice(blank, "%s is not a GPU core dump, and is passed over.", path);
    return;
  }
  if (name.source == RANK_AFTER_OTHERS)
    inferior_notice(blank, "%s has no rank in its name, so it is called rank %u.", path, number);

  Rank rank = {.number = number, .source = name.source, .path = path, .inferior = *blank};
  Strings *notices = &blank->presentation->notices;
  const size_t notices_before = notices->count;
  Error error;
  if (!dump_open(&rank.inferior, path, &error)) {
    VEC_PUSH(ranks->lost, (LostRank){.number = number, .path = path, .problem = xstrdup(error.message)});
    inferior_notice(blank, "Rank %u is left out: %s", number, error.message);
    inferior_deinit(&rank.inferior);
    return;
  }
  prefix_notices(notices, notices_before, number);
  rank.is_partial = rank.inferior.target->loss.lacks_threads;
  VEC_PUSH(ranks->open, rank);
}

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left, *b = right;
  return a->number != b->number ? COMPARE(a->number, b->number) : strcmp(a->path, b->path);
}

static int compare_lost_ranks(const void *a, const void *b) {
  return COMPARE(((const LostRank *)a)->number, ((const LostRank *)b)->number);
}

static void report_numbering(Inferior *inferior, const Ranks *ranks) {
  if (ranks->open.items->source == RANK_FROM_POSITION)
    inferior_notice(inferior,
                    "The dumps' names give no ranks, so they are numbered by position, from 0; \"info "
                    "ranks\" lists them.");
  for (const Rank *rank = ranks->open.items + 1; rank < ranks->open.items + ranks->open.count; rank++)
    if (rank->number == rank[-1].number)
      inferior_notice(inferior, "Rank %u has two dumps, %s and %s; \"rank FILE\" chooses one.", rank->number,
                      rank[-1].path, rank->path);
}

// Each dump keeps a file open.
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

static void compare_surveys(Ranks *ranks) {
  AUTO_FREE VEC(const Survey *) surveys = {0};
  VEC_EACH (rank, ranks->open) VEC_PUSH(surveys, rank->inferior.survey);
  comparison_init(&ranks->comparison, surveys.items, surveys.count);
  VEC_EACH (standing, ranks->comparison.order) ranks->open.items[standing->rank].differs = standing->differs;
}

static bool open_all(Inferior *blank, Ranks *ranks, const Strings *paths, Error *error) {
  AUTO_FREE RankName *names = xcalloc(paths->count, sizeof *names);
  rank_names(paths, names);
  allow_many_files();
  for (size_t at = 0; at < paths->count && !progress_cancelled(blank->progress); at++)
    open_rank(blank, ranks, names[at], paths->items[at]);
  if (progress_cancelled(blank->progress)) return FAIL(error, "Opening the dumps was cancelled.");
  if (ranks->open.count) return true;
  return FAIL(error, "None of the %zu dumps can be opened. %s", paths->count,
              ranks->lost.count ? ranks->lost.items->problem : "No file is a GPU core dump.");
}

Ranks *ranks_open(Inferior *blank, const Strings *paths, Error *error) {
  Ranks *ranks = xcalloc(1, sizeof *ranks);
  if (!open_all(blank, ranks, paths, error)) {
    ranks_destroy(ranks);
    return NULL;
  }
  VEC_SORT(ranks->open, compare_ranks);
  VEC_SORT(ranks->lost, compare_lost_ranks);
  report_numbering(blank, ranks);
  compare_surveys(ranks);
  return ranks;
}

void ranks_destroy(Ranks *ranks) {
  if (!ranks) return;
  comparison_deinit(&ranks->comparison);
  VEC_EACH (rank, ranks->open) inferior_deinit(&rank->inferior);
  VEC_EACH (rank, ranks->lost) free(rank->problem);
  VEC_FREE(ranks->open);
  VEC_FREE(ranks->lost);
  free(ranks);
}

bool ranks_are_all_read(const Ranks *ranks) {
  VEC_EACH (rank, ranks->open)
    if (rank->is_partial) return false;
  return !ranks->lost.count;
}

static bool find_by_dump(const Ranks *ranks, const char *text, size_t *at, Error *error) {
  size_t count = 0;
  VEC_EACH (rank, ranks->open) {
    const bool is_exact = strcmp(rank->path, text) == 0;
    if (!is_exact && !path_ends_with(rank->path, text)) continue;
    *at = (size_t)(rank - ranks->open.items);
    if (is_exact) return true;
    count++;
  }
  if (count > 1) return FAIL(error, "%zu dumps are called %s; give more of the path.", count, text);
  return count || FAIL(error, "After \"rank\" comes its number, or its dump's name, not \"%s\".", text);
}

bool ranks_find(const Ranks *ranks, const char *text, size_t *at, Error *error) {
  uint64_t number;
  if (!ranks)
    return FAIL(error, "There are no ranks here; \"gputui rank*.core\" opens several dumps together.");
  if (!parse_number(text, &number)) return find_by_dump(ranks, text, at, error);
  *at = ranks->focus;
  if (ranks->open.items[*at].number == number) return true;
  VEC_EACH (standing, ranks->comparison.order) {
    *at = standing->rank;
    if (ranks->open.items[*at].number == number) return true;
  }
  VEC_EACH (rank, ranks->lost)
    if (rank->number == number) return FAIL(error, "Rank %u was left out: %s", rank->number, rank->problem);
  return FAIL(error, "There is no rank %s; \"info ranks\" lists them.", text);
}
