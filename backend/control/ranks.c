#include "backend/control/ranks.h"

#include <sys/resource.h>

#include "backend/base/file.h"
#include "backend/target/core/core.h"

#define SWAP(a, b)                  \
  do {                              \
    const __typeof__(a) kept = (a); \
    (a) = (b);                      \
    (b) = kept;                     \
  } while (0)

// What belongs to one dump. Watches, breakpoints and sources belong to the whole session.
static void exchange(Debugger *a, Debugger *b) {
  SWAP(a->target, b->target);
  SWAP(a->program, b->program);
  SWAP(a->saved_sass, b->saved_sass);
  SWAP(a->gpu, b->gpu);
  SWAP(a->survey, b->survey);
  SWAP(a->stop, b->stop);
  SWAP(a->answer, b->answer);
  SWAP(a->has_focus, b->has_focus);
  SWAP(a->focus, b->focus);
  SWAP(a->frame, b->frame);
}

static void take_rank(Debugger *debugger, size_t at) {
  debugger->ranks->focus = at;
  exchange(debugger, &debugger->ranks->open.items[at].parked);
  breakpoints_bind(&debugger->breakpoints, &debugger->program);
  debugger->stop_serial++;
  debugger->answer_serial += debugger->answer != NULL;
  debugger_list(debugger, NULL, 0);
}

void ranks_switch(Debugger *debugger, size_t at) {
  if (at == ranks_focus(debugger)) return;
  breakpoints_unbind(&debugger->breakpoints);
  exchange(debugger, &debugger->ranks->open.items[debugger->ranks->focus].parked);
  take_rank(debugger, at);
}

static void open_rank(Debugger *debugger, Ranks *ranks, RankName name, const char *path) {
  const uint32_t number = name.number;
  if (name.source == RANK_NONE) {
    debugger_notice(debugger, "%s is not a GPU core dump, and is passed over.", path);
    return;
  }
  if (name.source == RANK_AFTER_OTHERS)
    debugger_notice(debugger, "%s has no rank in its name, so it is called rank %u.", path, number);
  Rank rank = {.number = number,
               .source = name.source,
               .path = path,
               .parked = {.progress = debugger->progress, .pids = debugger->pids}};
  Error error;
  if (!debugger_open_core(&rank.parked, path, &error)) {
    VEC_PUSH(ranks->lost, (LostRank){number, path, xstrdup(error.message)});
    debugger_notice(debugger, "Rank %u is left out: %s", number, error.message);
    debugger_deinit(&rank.parked);
    return;
  }
  rank.is_partial = core_loss(rank.parked.target).lacks_threads;
  VEC_EACH (notice, rank.parked.notices) debugger_notice(debugger, "Rank %u: %s", number, *notice);
  Strings *directories = &debugger->sources.directories;
  VEC_EACH (directory, rank.parked.sources.directories)
    if (strings_find(directories, *directory) == directories->count)
      VEC_PUSH(*directories, xstrdup(*directory));
  VEC_PUSH(ranks->open, rank);
}

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left, *b = right;
  return a->number != b->number ? COMPARE(a->number, b->number) : strcmp(a->path, b->path);
}

static int compare_lost_ranks(const void *a, const void *b) {
  return COMPARE(((const LostRank *)a)->number, ((const LostRank *)b)->number);
}

static void report_numbering(Debugger *debugger, const Ranks *ranks) {
  if (ranks->open.items->source == RANK_FROM_POSITION)
    debugger_notice(debugger,
                    "The dumps' names give no ranks, so they are numbered by position, from 0; \"info "
                    "ranks\" lists them.");
  for (const Rank *rank = ranks->open.items + 1; rank < ranks->open.items + ranks->open.count; rank++)
    if (rank->number == rank[-1].number)
      debugger_notice(debugger, "Rank %u has two dumps, %s and %s; \"rank FILE\" chooses one.", rank->number,
                      rank[-1].path, rank->path);
}

// Each dump keeps a file open.
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool ranks_open(Debugger *debugger, const Strings *paths, Error *error) {
  Ranks *ranks = xcalloc(1, sizeof *ranks);
  AUTO_FREE RankName *names = xcalloc(paths->count, sizeof *names);
  rank_names(paths, names);
  allow_many_files();
  for (size_t at = 0; at < paths->count && !progress_cancelled(debugger->progress); at++)
    open_rank(debugger, ranks, names[at], paths->items[at]);
  if (!ranks->open.count || progress_cancelled(debugger->progress)) {
    if (progress_cancelled(debugger->progress))
      error_set(error, "Opening the dumps was cancelled.");
    else
      error_set(error, "None of the %zu dumps can be opened. %s", paths->count,
                ranks->lost.count ? ranks->lost.items->problem : "No file is a GPU core dump.");
    ranks_destroy(ranks);
    return false;
  }
  VEC_SORT(ranks->open, compare_ranks);
  VEC_SORT(ranks->lost, compare_lost_ranks);
  report_numbering(debugger, ranks);
  AUTO_FREE VEC(const Survey *) surveys = {0};
  VEC_EACH (rank, ranks->open) VEC_PUSH(surveys, rank->parked.survey);
  comparison_init(&ranks->comparison, surveys.items, surveys.count);
  VEC_EACH (standing, ranks->comparison.order) ranks->open.items[standing->rank].differs = standing->differs;
  debugger->ranks = ranks;
  debugger->is_core = true;
  debugger->state = RUN_STOPPED;
  take_rank(debugger, ranks->comparison.order.items->rank);
  return true;
}

void ranks_destroy(Ranks *ranks) {
  if (!ranks) return;
  comparison_deinit(&ranks->comparison);
  VEC_EACH (rank, ranks->open) debugger_deinit(&rank->parked);
  VEC_EACH (rank, ranks->lost) free(rank->problem);
  VEC_FREE(ranks->open);
  VEC_FREE(ranks->lost);
  free(ranks);
}

Debugger *ranks_debugger(Debugger *debugger, size_t at) {
  return at == ranks_focus(debugger) ? debugger : &debugger->ranks->open.items[at].parked;
}

bool ranks_are_all_read(const Ranks *ranks) {
  VEC_EACH (rank, ranks->open)
    if (rank->is_partial) return false;
  return !ranks->lost.count;
}

bool ranks_any_fault(Debugger *debugger) {
  if (debugger->ranks && debugger->ranks->lost.count) return true;
  for (size_t at = 0; at < ranks_count(debugger); at++) {
    const Debugger *holder = ranks_debugger(debugger, at);
    if (!holder->stop) continue;
    if (holder->stop->reason == STOP_FAULT) return true;
    if (debugger->is_core && core_loss(holder->target).lacks_threads) return true;
  }
  return false;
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

bool ranks_find(const Debugger *debugger, const char *text, size_t *at, Error *error) {
  const Ranks *ranks = debugger->ranks;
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
