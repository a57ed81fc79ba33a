#include "backend/control/checks/coverage.h"

#include "backend/control/checks/guards.h"

void coverage_deinit(Coverage *coverage) {
  VEC_FREE(coverage->gaps);
  strings_free(&coverage->notes);
}

static void add_gap(Coverage *coverage, const CheckedCode *checked, uint32_t count, const char *reason) {
  if (!count) return;
  VEC_PUSH(coverage->gaps, (Uncovered){.function = checked->name, .count = count, .reason = reason});
  coverage->unchecked_sites += count;
}

static void add_code(Coverage *coverage, const CheckedCode *checked, CheckKind kind) {
  coverage->kernels += checked->is_kernel;
  if (checked->trouble)
    VEC_PUSH(coverage->gaps, (Uncovered){.function = checked->name, .reason = checked->trouble});
  const uint32_t unbounded = kind == CHECK_OVERRUN ? checked->unbounded_sites : 0;
  coverage->sites += checked->map.counts[kind] - unbounded;
  uint32_t at_margins = 0;
  VEC_EACH (site, checked->map.sites) {
    const bool is_patched = site_state(checked, site)->guard == GUARD_BY_PATCH;
    coverage->trapped_sites += site->has_check[kind] && !is_patched;
    at_margins += kind == CHECK_OVERRUN && site->has_margin_test && is_patched && checked->tests_margins;
  }
  add_gap(coverage, checked, at_margins,
          "with a pointer that is not traced to one parameter, and is only kept out of margins");
  for (Gap gap = GAP_NONE + 1; gap < GAP_COUNT; gap++)
    add_gap(coverage, checked, checked->map.gaps[kind][gap] - (gap == GAP_UNKNOWN_POINTER ? at_margins : 0),
            gap_words(gap));
  add_gap(coverage, checked, unbounded, "with more pointers than a kernel can have bounds for");
}

static void note_count(Coverage *coverage, uint64_t count, const char *what, const char *many,
                       const char *rest) {
  if (count)
    VEC_PUSH(coverage->notes, xformat("%s %s %s.", with_commas(count).text, count == 1 ? what : many, rest));
}

static void add_losses(Coverage *coverage, const Checking *checking, const Breakpoint *breakpoint) {
  const Check *check = &breakpoint->check;
  note_count(coverage, checking->losses.launches, "launch", "launches",
             "could not be checked, as in a second context or a graph that is built by hand");
  note_count(coverage, checking->losses.processes, "other process", "other processes", "ran unchecked");
  note_count(coverage, checking->kernels_left_out, "loaded kernel", "loaded kernels",
             "went unchecked in graphs and in earlier launches, as there are too many");
  note_count(coverage, check->passed_launches, "launch", "launches",
             "ran on unchecked after many false alarms");
  note_count(coverage, check->unread_warps, "warp", "warps", "could not be read, and went on unjudged");
  note_count(coverage, breakpoint->unseen_blocks, "block", "blocks",
             "ran while the driver had the traps lifted");
  if (check->kind != CHECK_OVERRUN) return;
  if (checking->losses.has_missed[check->gate])
    VEC_PUSH(coverage->notes,
             xstrdup("A launch found another's bounds, as when a kernel runs in two streams at once, "
                     "and went unchecked."));
  if (checking->lacks_graph_bounds)
    VEC_PUSH(coverage->notes,
             xstrdup("Kernels that were put in a graph before this check was set have no bounds."));
}

Coverage check_coverage(Inferior *inferior, const Breakpoint *breakpoint) {
  Checking *checking = &inferior->checking;
  if (inferior->target) checking->losses = inferior->target->checks->losses(inferior->target);
  Coverage coverage = {.kernels = 0};
  VEC_EACH (checked, checking->codes.list)
    if (check_applies(breakpoint, *checked)) add_code(&coverage, *checked, breakpoint->check.kind);
  VEC_EACH (symbol, checking->unfound)
    VEC_PUSH(coverage.gaps,
             (Uncovered){.function = *symbol, .reason = "The driver has not handed its code over."});
  add_losses(&coverage, checking, breakpoint);
  coverage.is_whole = !coverage.gaps.count && !coverage.notes.count;
  VEC_EACH (checked, checking->codes.list)
    if ((*checked)->slow_reason && check_applies(breakpoint, *checked))
      VEC_PUSH(coverage.notes,
               xformat("%s is checked by traps, since %s.", (*checked)->name, (*checked)->slow_reason));
  return coverage;
}

void coverage_add_summary(const Coverage *coverage, Text *text) {
  if (!coverage->kernels) {
    text_add(text, "no kernel has been checked yet");
    return;
  }
  text_printf(text, "%s instruction%s in %s kernel%s", with_commas(coverage->sites).text,
              plural(coverage->sites), with_commas(coverage->kernels).text, plural(coverage->kernels));
  if (!coverage->trapped_sites)
    text_add(text, ", on the GPU");
  else if (coverage->trapped_sites >= coverage->sites)
    text_add(text, ", by traps");
  else
    text_printf(text, ", %s of them by traps", with_commas(coverage->trapped_sites).text);
  if (!coverage->is_whole) text_add(text, "; not all is checked");
}

void check_add_verdict(Inferior *inferior, const Breakpoint *breakpoint, Text *remark) {
  static const char *const things[] = {
      [CHECK_NAN] = "NaN", [CHECK_OVERRUN] = "overrun", [CHECK_WATCH] = "store"};
  if (!breakpoint->enabled) return;
  AUTO_COVERAGE Coverage coverage = check_coverage(inferior, breakpoint);
  const bool has_hit = breakpoint->hits != breakpoint->hits_at_start;
  if (!has_hit && !coverage.kernels)
    text_printf(remark, "Check %u saw no kernel%s. ", breakpoint->id,
                breakpoint->location.name ? " that matches" : "");
  else if (!has_hit)
    text_printf(remark, "Check %u found no %s in %s kernel%s. ", breakpoint->id,
                things[breakpoint->check.kind], with_commas(coverage.kernels).text, plural(coverage.kernels));
  if (coverage.unchecked_sites)
    text_printf(remark, "Check %u left out %s instruction%s; see \"info checks\". ", breakpoint->id,
                with_commas(coverage.unchecked_sites).text, plural(coverage.unchecked_sites));
  else if (!coverage.is_whole)
    text_printf(remark, "Check %u did not cover everything; see \"info checks\". ", breakpoint->id);
}
