// Gathers the faulted warps, and folds those that did the same.
#include "backend/analysis/explain/fault.h"

#include "backend/analysis/explain/naming.h"
#include "backend/base/file.h"

// Live, each lane costs a read of the driver's. Beyond this many warps the rest are only counted.
enum { MOST_WARPS_EXAMINED = 256, MOST_DETAIL_ROWS = 12 };

typedef VEC(Blame) Blames;

static uint64_t fault_key(const Warp *warp) {
  return (warp->fault.has_pc ? warp->fault.pc : warp->pc[warp_leader(warp)]) * 64 + warp->fault.code;
}

static Thread first_guilty(const Blame *blame) {
  return (Thread){blame->any.grid, blame->any.warp, next_lane(blame->guilty, 0)};
}

static void add_culprits(Draft *draft, const Blame *blame) {
  EACH_LANE (lane, blame->guilty) {
    const LaneAccess *access = &blame->access.lanes[lane];
    VEC_PUSH(draft->culprits,
             (Culprit){thread_id((Thread){blame->any.grid, blame->any.warp, lane}),
                       blame->kind == BLAME_ADDRESS && lane_has_address(access), access->raw});
  }
}

// The warps of the same block that have made the same access.
static void add_accomplices(Analyst *analyst, const GpuState *gpu, Blames *blames) {
  for (size_t at = 0, faulted = blames->count; at < faulted && blames->count < MOST_WARPS_EXAMINED; at++) {
    const Blame like = blames->items[at];
    if (like.kind != BLAME_ADDRESS || !like.is_certain ||
        (at && warps_share_block(like.any.warp, blames->items[at - 1].any.warp)))
      continue;
    const WarpRange block = gpu_state_block(gpu, like.any.warp);
    for (const Warp *warp = block.first; warp < block.end; warp++) {
      if (warp->fault.code) continue;
      const Blame blame = blame_likewise(analyst, gpu_state_thread(gpu, warp, warp_leader(warp)), &like);
      if (blame.guilty) VEC_PUSH(*blames, blame);
    }
  }
}

// A row for each block, so that the focus can go to any.
static void add_block_rows(Draft *draft, const GpuState *gpu, size_t first) {
  const Culprit *end = draft->culprits.items + draft->culprits.count;
  size_t rows = 0;
  for (const Culprit *start = draft->culprits.items + first, *next; start < end && rows++ < MOST_DETAIL_ROWS;
       start = next) {
    const Grid *grid = gpu_state_grid(gpu, start->thread);
    AUTO_FREE Addresses threads = {0};
    AUTO_FREE Text text = {0};
    for (next = start; next < end && next->thread.grid == start->thread.grid &&
                       dim3_equal(next->thread.block, start->thread.block);
         next++)
      VEC_PUSH(threads, dim3_flatten(next->thread.thread, grid->block_dim));
    text_printf(&text, "block %s, ", dim3_label(start->thread.block, grid->grid_dim).text);
    add_thread_list(&text, &threads, grid->block_dim);
    if (start->has_address)
      text_printf(&text, ", %s 0x%lx", threads.count > 1 ? "from" : "at", start->address);
    draft_add(draft, (AnswerRow){.has_thread = true, .is_detail = true, .thread = start->thread}, text.data);
  }
}

static void add_whereabouts(const Analyst *analyst, const Blame *blame, SourceLine place, Text *text) {
  const Thread thread = first_guilty(blame);
  const SourceLine now =
      own_place(analyst, program_locate(analyst->inspector.program, thread.warp->pc[thread.lane]), thread);
  if (place.file) text_printf(text, " It faulted at %s:%u", path_base(place.file), place.line);
  if (!place.file && blame->code.function)
    text_printf(text, " It faulted in %s, which has no line information",
                function_name(blame->code.function));
  if (place.file && now.line && now.line != place.line && blame->kind != BLAME_ASSERTION)
    text_printf(text, ", and stopped on line %u", now.line);
  if (place.file || blame->code.function) text_add(text, ".");
}

static int compare_blames(const void *a, const void *b) {
  return COMPARE(((const Blame *)a)->any.warp, ((const Blame *)b)->any.warp);
}

static void explain_alike(Analyst *analyst, const GpuState *gpu, const Warp *first, Sources *sources,
                          Draft *draft) {
  AUTO_FREE Blames blames = {0};
  size_t unexamined = 0;
  for (const Warp *warp = first; warp < gpu->warps + gpu->warp_count; warp++) {
    if (fault_key(warp) != fault_key(first) || !warp_is_to_blame(analyst->inspector.program, warp)) continue;
    if (blames.count && (blames.count >= MOST_WARPS_EXAMINED || progress_cancelled(analyst->progress)))
      unexamined++;
    else
      VEC_PUSH(blames, blame_warp(analyst, gpu_state_thread(gpu, warp, warp_leader(warp))));
  }
  if (!blames.count) return;
  // The sentence is about a warp that has faulted, and not one that only did the same.
  const Blame lead_blame = blames.items[0], *lead = &lead_blame;
  add_accomplices(analyst, gpu, &blames);
  VEC_SORT(blames, compare_blames);
  const size_t before = draft->culprits.count;
  VEC_EACH (blame, blames) {
    add_culprits(draft, blame);
    draft->is_certain &= blame->is_certain;
  }
  const Thread thread = first_guilty(lead);
  const SourceLine place = own_place(
      analyst, lead->kind == BLAME_ASSERTION ? call_that_failed(analyst, thread) : lead->code, thread);
  const size_t others = draft->culprits.count - before - 1;
  AUTO_FREE Text text = {0};
  draft_set_place(draft, place);
  describe_blame(analyst, lead, source_line_text(sources, place), &text);
  add_whereabouts(analyst, lead, place, &text);
  if (others && (lead->is_certain || blames.count > 1))
    text_printf(&text, " %s more thread%s %s the same.", with_commas(others).text, plural(others),
                lead->is_certain ? "did" : "may have done");
  if (unexamined) text_printf(&text, " %s more warps faulted there.", with_commas(unexamined).text);
  draft_add(draft, (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread_id(thread)},
            text.data);
  if (others) add_block_rows(draft, gpu, before);
}

static void explain_orphans(const Analyst *analyst, const GpuState *gpu, Draft *draft) {
  AUTO_FREE Addresses told = {0};
  for (const OrphanFault *orphan = gpu->orphans; orphan < gpu->orphans + gpu->orphan_count; orphan++) {
    if (addresses_contain(&told, orphan->fault.pc)) continue;
    VEC_PUSH(told, orphan->fault.pc);
    const Code code =
        orphan->fault.has_pc ? program_locate(analyst->inspector.program, orphan->fault.pc) : (Code){0};
    const SourceLine place = own_place(analyst, code, (Thread){0});
    AUTO_FREE Text text = {0};
    text_printf(&text, "A warp%s%s faulted", code.function ? " of " : "",
                code.function ? function_name(code.function) : "");
    if (place.file) text_printf(&text, " at %s:%u", path_base(place.file), place.line);
    text_printf(&text,
                " (%s), but had exited by the time that was noticed, and its registers with it. A build with "
                "-G keeps it, and Compute Sanitizer names the thread.",
                fault_name(orphan->fault.code).text);
    draft_set_place(draft, place);
    draft_add(draft, (AnswerRow){.is_warning = true}, text.data);
    draft->is_certain &= draft->culprits.count > 0;
  }
}

bool explain_faults(Analyst *analyst, const GpuState *gpu, Sources *sources, Draft *draft) {
  AUTO_FREE Addresses told = {0};
  draft->is_certain = true;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!warp_is_to_blame(analyst->inspector.program, warp) || addresses_contain(&told, fault_key(warp)))
      continue;
    VEC_PUSH(told, fault_key(warp));
    explain_alike(analyst, gpu, warp, sources, draft);
  }
  explain_orphans(analyst, gpu, draft);
  draft->is_certain &= draft->culprits.count > 0;
  draft->kind = draft->rows.count ? TROUBLE_FAULT : TROUBLE_NONE;
  if (draft->kind && *analyst->trouble.message && !draft->is_certain)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "Finding the lane needs the code. %s", analyst->trouble.message));
  draft_sort(draft);
  return draft->kind;
}
