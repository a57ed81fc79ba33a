// Gathers the faulted warps, and folds those that did the same.
#include "backend/analysis/explain/fault.h"

#include "backend/analysis/explain/naming.h"
#include "backend/base/file.h"

enum { MOST_DETAIL_ROWS = 12 };

static Thread first_guilty(const Blame *blame) {
  return (Thread){blame->any.grid, blame->any.warp, next_lane(blame->guilty, 0)};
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
  if (rows > MOST_DETAIL_ROWS) draft_add(draft, (AnswerRow){.is_detail = true}, "and more blocks");
}

static void add_whereabouts(const CodeAnalysis *analysis, const Blame *blame, SourceLine place, Text *text) {
  const Thread thread = first_guilty(blame);
  const SourceLine now =
      own_place(analysis, program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]), thread);
  const char *verb = blame->kind == BLAME_CAUGHT ? "was caught" : "faulted";
  if (place.file) text_printf(text, " It %s at %s:%u", verb, path_base(place.file), place.line);
  if (!place.file && blame->code.function)
    text_printf(text, " It %s in %s, which has no line information", verb,
                function_name(blame->code.function));
  if (place.file && now.line && now.line != place.line && blame->kind != BLAME_ASSERTION)
    text_printf(text, ", and stopped on line %u", now.line);
  if (place.file || blame->code.function) text_add(text, ".");
}

static void add_count(const Census *census, size_t others, Effort effort, Text *text) {
  const bool is_certain = census->lead.is_certain;
  if (others && (is_certain || census->warps_blamed > 1))
    text_printf(text, " %s%s more thread%s %s the same.", census->warps_left ? "At least " : "",
                with_commas(others).text, plural(others), is_certain ? "did" : "may have done");
  if (!census->warps_left) return;
  text_printf(text, " The count leaves out %s warp%s", with_commas(census->warps_left).text,
              plural(census->warps_left));
  if (census->has_run_out)
    text_printf(text, "; \"%s\" examines the rest.", effort == EFFORT_GLANCE ? "explain" : "explain all");
  else
    text_add(text, " whose addresses cannot be checked.");
}

static void explain_alike(CodeAnalysis *analysis, const GpuState *gpu, const Warp *first, Sources *sources,
                          Effort effort, Draft *draft) {
  const size_t before = draft->culprits.count;
  const Census census = take_census(analysis, gpu, first, effort, draft);
  const size_t others = draft->culprits.count - before - 1;
  draft->is_cut_short |= census.warps_left > 0;

  // The sentence is about a warp that has faulted, and not one that only did the same.
  const Blame *lead = &census.lead;
  const Thread thread = first_guilty(lead);
  const Code code = lead->kind == BLAME_ASSERTION ? call_that_failed(analysis, thread) : lead->code;
  for (size_t at = before; at < draft->culprits.count && code.function; at++)
    draft->culprits.items[at].pc = code_pc(code);
  const SourceLine place = own_place(analysis, code, thread);
  draft_set_place(draft, place);
  AUTO_FREE Text text = {0};
  describe_blame(analysis, lead, source_line_text(sources, place), &text);
  add_whereabouts(analysis, lead, place, &text);
  add_count(&census, others, effort, &text);
  draft_add(draft, (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread_id(thread)},
            text.data);
  if (others) add_block_rows(draft, gpu, before);
}

static void explain_orphans(const CodeAnalysis *analysis, const GpuState *gpu, Draft *draft) {
  AUTO_FREE Addresses told = {0};
  for (const OrphanFault *orphan = gpu->orphans; orphan < gpu->orphans + gpu->orphan_count; orphan++) {
    if (addresses_contain(&told, orphan->fault.pc)) continue;
    VEC_PUSH(told, orphan->fault.pc);
    const Code code =
        orphan->fault.has_pc ? program_locate(analysis->inspector.program, orphan->fault.pc) : (Code){0};
    const SourceLine place = own_place(analysis, code, (Thread){0});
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

bool explain_faults(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Effort effort,
                    Draft *draft) {
  AUTO_FREE VEC(const Warp *) told = {0};
  draft->is_certain = true;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    bool is_news = warp->fault.code;
    VEC_EACH (earlier, told) is_news = is_news && !faults_are_alike(warp, *earlier);
    if (!is_news) continue;
    VEC_PUSH(told, warp);
    explain_alike(analysis, gpu, warp, sources, effort, draft);
  }
  explain_orphans(analysis, gpu, draft);
  draft->is_certain &= draft->culprits.count > 0;
  draft->kind = draft->rows.count ? TROUBLE_FAULT : TROUBLE_NONE;
  if (draft->kind && *analysis->trouble.message && !draft->is_certain)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "Finding the lane needs the code. %s", analysis->trouble.message));
  draft_sort(draft);
  return draft->kind;
}
