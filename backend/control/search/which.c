#include "backend/control/search/which.h"

typedef VEC(Match) MatchList;

static void forget_matches(Which *which) {
  if (which->matches) arena_release(which->matches->arena);
  which->matches = NULL;
}

void which_destroy(Which *which) {
  if (!which) return;
  forget_matches(which);
  for (size_t at = 0; at < which->part_count; at++) scan_deinit(&which->parts[at].scan);
  arena_release(which->arena);
}

Which *which_create(Inferior *inferior, Ranks *ranks, const char *text, Error *error) {
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = scan_parse(arena, text, error);
  if (!expression || !inferior_need_stop(inferior, error)) return NULL;
  Which *which = ARENA_NEW(arena, Which, 1);
  *which = (Which){.arena = arena_retain(arena),
                   .text = arena_strdup(arena, text),
                   .parts = ARENA_NEW(arena, WhichPart, ranks_count(ranks)),
                   .part_count = ranks_count(ranks),
                   .has_ranks = ranks != NULL,
                   .epoch = inferior_epoch(inferior)};
  for (size_t at = 0; at < which->part_count; at++) {
    WhichPart *part = &which->parts[at];
    part->inferior = ranks ? &ranks->open.items[at].inferior : inferior;
    part->rank = ranks ? ranks->open.items[at].number : 0;
    scan_init(&part->scan, expression, SCAN_TRUTH, part->inferior->survey);
  }
  return which;
}

const Scan *which_scan_of(const Which *which, const Inferior *inferior) {
  for (size_t at = 0; at < which->part_count; at++)
    if (which->parts[at].inferior == inferior) return &which->parts[at].scan;
  return NULL;
}

size_t which_next_rank(const Which *which, size_t from) {
  for (size_t step = 1; step < which->part_count; step++) {
    const size_t at = (from + step) % which->part_count;
    if (which->parts[at].scan.true_count) return at;
  }
  return from;
}

void which_cancel(Which *which) {
  if (which->state != SEARCH_GOING) return;
  forget_matches(which);
  which->state = SEARCH_CANCELLED;
}

void which_advance(Which *which, int64_t deadline_ms) {
  uint64_t total = 0, invalid = 0;
  forget_matches(which);
  for (size_t at = 0; at < which->part_count; at++) {
    Scan *scan = &which->parts[at].scan;
    Inferior *inferior = which->parts[at].inferior;
    if (!scan_is_done(scan))
      scan_advance(scan, inferior_inspector(inferior), inferior->progress, deadline_ms);
    if (!scan_is_done(scan)) {
      if (progress_cancelled(inferior->progress)) which_cancel(which);
      return;
    }
    total += scan->total;
    invalid += scan->invalid_count;
  }
  // An expression that makes sense in no thread is a mistake, and not an empty answer.
  which->state = total && invalid == total ? SEARCH_FAILED : SEARCH_DONE;
}

static int compare_matches(const void *left, const void *right) {
  const Match *a = left, *b = right;
  if (!dim3_equal(a->id.block, b->id.block)) return dim3_compare(a->id.block, b->id.block);
  if (!dim3_equal(a->id.thread, b->id.thread)) return dim3_compare(a->id.thread, b->id.thread);
  return COMPARE(a->kernel, b->kernel);
}

// Warps come kernel by kernel, so the first of all are among the first of each.
static MatchList first_matches(const Scan *scan, size_t most) {
  const GpuState *gpu = scan->samples.gpu;
  MatchList list = {0};
  for (size_t at = 0, of_kernel = 0; most && scan->true_count && at < scan->next_warp; at++) {
    const Warp *warp = &gpu->warps[at];
    if (at && warp->grid != warp[-1].grid) of_kernel = 0;
    EACH_LANE (lane, of_kernel < most ? warp->valid : 0) {
      if (scan->samples.marks[at * WARP_SIZE + lane] != MARK_TRUE) continue;
      VEC_PUSH(list, (Match){.id = thread_id(gpu_state_thread(gpu, warp, lane)), .kernel = warp->grid});
      of_kernel++;
    }
  }
  VEC_SORT(list, compare_matches);
  list.count = MIN(list.count, most);
  return list;
}

static void add_rows(const Which *which, size_t at, Arena *arena, MatchList *rows) {
  const Scan *scan = &which->parts[at].scan;
  const GpuState *gpu = scan->samples.gpu;
  AUTO_FREE const MatchList found = first_matches(scan, MOST_MATCHES - rows->count);
  VEC_EACH (match, found) {
    const Grid *grid = &gpu->grids[match->kernel];
    match->rank = which->parts[at].rank;
    match->text = arena_format(
        arena, "%s%sblock %s thread %s", which->has_ranks ? label_format("rank %u ", match->rank).text : "",
        gpu->grid_count > 1 ? label_format("kernel %u ", match->kernel).text : "",
        dim3_label(match->id.block, grid->grid_dim).text, dim3_label(match->id.thread, grid->block_dim).text);
    VEC_PUSH(*rows, *match);
  }
}

const Matches *which_matches(Which *which) {
  if (which->matches) return which->matches;
  Arena *arena = arena_create();
  Matches *matches = ARENA_NEW(arena, Matches, 1);
  *matches = (Matches){.arena = arena, .expression = arena_strdup(arena, which->text), .state = which->state};
  AUTO_FREE MatchList rows = {0};
  for (size_t at = 0; at < which->part_count; at++) {
    const Scan *scan = &which->parts[at].scan;
    matches->count += scan->true_count;
    matches->unknown += scan->unknown_count;
    matches->done += scan->done;
    matches->total += scan->total;
    if (!matches->doubt) matches->doubt = arena_strdup(arena, scan_doubt(scan));
    add_rows(which, at, arena, &rows);
  }
  matches->rows = ARENA_COPY_VEC(arena, rows);
  matches->row_count = rows.count;
  return which->matches = matches;
}

void matches_describe(const Matches *matches, Text *text) {
  text_printf(text, "%s is true in %s of %s thread%s", matches->expression, with_commas(matches->count).text,
              with_commas(matches->done).text, plural(matches->done));
  if (matches->done < matches->total)
    text_printf(text, ", with %s not read", with_commas(matches->total - matches->done).text);
  if (matches->doubt)
    text_printf(text, "; unknown in %s: %s", with_commas(matches->unknown).text, matches->doubt);
  if (text->data[text->length - 1] != '.') text_add(text, ".");
}
