// Gathers the faulted warps, and folds those that did the same.
#include "backend/analysis/explain/fault.h"

#include <ctype.h>

#include "backend/analysis/explain/provenance.h"
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

enum { MOST_DETAIL_ROWS = 12 };
// The first row is the screen's banner, where it should take two lines of a small terminal.
enum { LONGEST_HEADLINE = 158 };

static Thread first_guilty(const Blame *blame) {
  return (Thread){blame->any.grid, blame->any.warp, next_lane(blame->guilty, 0)};
}

void add_block_rows(Draft *draft, const GpuState *gpu, size_t first) {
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

static void add_function(Function *function, Text *text) {
  AUTO_FREE char *name = name_fold(function_name(function), SHORT_NAME);
  text_add(text, name);
}

static void add_whereabouts(const Suspect *suspect, SourceLine place, Text *text) {
  const CodeAnalysis *analysis = suspect->analysis;
  const Blame *blame = suspect->blame;
  const Thread thread = suspect->thread;
  const SourceLine now =
      own_place(analysis, program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]), thread);
  if (!place.file && !blame->code.function) return;
  text_printf(text, " It %s ", blame->kind == BLAME_CAUGHT ? "was caught" : "faulted");
  if (place.file) {
    text_printf(text, "at %s:%u", path_base(place.file), place.line);
  } else {
    text_add(text, "in ");
    add_function(blame->code.function, text);
    text_add(text, ", which has no line information");
  }
  if (place.file && now.line && now.line != place.line && blame->kind != BLAME_ASSERTION)
    text_printf(text, ", and stopped on line %u", now.line);
  text_add(text, ".");
}

static void add_count(const Census *census, size_t others, Text *text) {
  const bool is_certain = census->lead.is_certain;
  if (others && (is_certain || census->warps_blamed > 1))
    text_printf(text, " %s%s more %s%s %s the same.", census->warps_left ? "At least " : "",
                with_commas(others).text, census->lead.is_by_warp ? "warp" : "thread", plural(others),
                is_certain ? "did" : "may have done");
}

static void add_left_out(const Census *census, Effort effort, Text *text) {
  if (!census->warps_left) return;
  text_printf(text, " The count leaves out %s warp%s", with_commas(census->warps_left).text,
              plural(census->warps_left));
  if (census->has_run_out)
    text_printf(text, "; \"%s\" examines the rest.", effort == EFFORT_GLANCE ? "explain" : "explain all");
  else
    text_add(text, " whose addresses cannot be checked.");
}

// The sentences that follow the statement.
typedef struct {
  Text place, count, left_out;
} Circumstances;

static void circumstances_deinit(Circumstances *circumstances) {
  text_free(&circumstances->place);
  text_free(&circumstances->count);
  text_free(&circumstances->left_out);
}
#define AUTO_CIRCUMSTANCES __attribute__((cleanup(circumstances_deinit)))

// Returns the row that gets something of this length: the first, while it has room.
static Text *row_for(size_t length, size_t *room, Text *first, Text *rest) {
  if (length > *room) return rest;
  *room -= length;
  return first;
}

// The first row has who did what, and of the rest what fits. All else follows in a row of its own.
static void add_rows(const Suspect *suspect, const Statement *statement, const Circumstances *circumstances,
                     Draft *draft) {
  AUTO_FREE Text first = {0}, rest = {0};
  add_subject(suspect, &first);
  text_printf(&first, " %s", text_string(&statement->deed));
  size_t room = LONGEST_HEADLINE - MIN(first.length + strlen("."), LONGEST_HEADLINE);
  const char *aside = text_string(&statement->aside);
  const size_t aside_length = *aside ? strlen("; ") + strlen(aside) : 0;
  // How many did it says more than how the warp's other lanes fared, but less than an assertion's values.
  const bool is_aside_minor = suspect->blame->kind == BLAME_ADDRESS;
  Text *count_row = is_aside_minor ? row_for(circumstances->count.length, &room, &first, &rest) : NULL;
  const Text *aside_row = row_for(aside_length, &room, &first, &rest);
  if (!count_row) count_row = row_for(circumstances->count.length, &room, &first, &rest);
  Text *place_row = row_for(circumstances->place.length, &room, &first, &rest);

  if (*aside && aside_row == &first) text_printf(&first, "; %s", aside);
  text_add(&first, ".");
  if (*aside && aside_row == &rest) text_printf(&rest, " %c%s.", toupper((unsigned char)*aside), aside + 1);
  text_add(&rest, text_string(&statement->notes));
  text_add(place_row, text_string(&circumstances->place));
  text_add(count_row, text_string(&circumstances->count));
  text_add(&rest, text_string(&circumstances->left_out));

  const ThreadId thread = thread_id(suspect->thread);
  draft_add(draft, (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread}, first.data);
  if (rest.length)
    draft_add(draft, (AnswerRow){.has_thread = true, .thread = thread}, skip_spaces(rest.data));
}

// The first kind of fault stands for all.
static void set_fields(const Statement *statement, Draft *draft) {
  draft->is_certain &= !statement->is_guess;
  if (draft->rows.count) return;
  draft->cause = statement->cause;
  if (*statement->base.text) draft->base = arena_strdup(draft->arena, statement->base.text);
  if (statement->assertion.length) draft->assertion = arena_strdup(draft->arena, statement->assertion.data);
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
  SourceLine place = own_place(analysis, code, thread);
  const Suspect suspect = {.analysis = analysis,
                           .gpu = gpu,
                           .blame = lead,
                           .thread = thread,
                           .line = source_line_text(sources, place)};
  AUTO_STATEMENT Statement statement = {.cause = CAUSE_UNKNOWN};
  state_fault(&suspect, &statement);
  const Function *kernel = program_locate(analysis->inspector.program, thread.grid->entry).function;
  AUTO_PROVENANCE Provenance provenance = provenance_open(analysis, kernel, thread);
  state_provenance(&suspect, &provenance, &statement);
  if (!place.file && statement.line) place = (SourceLine){statement.file.data, statement.line};
  draft_set_place(draft, place);
  set_fields(&statement, draft);

  AUTO_CIRCUMSTANCES Circumstances circumstances = {.place = {0}};
  add_whereabouts(&suspect, place, &circumstances.place);
  add_count(&census, others, &circumstances.count);
  add_left_out(&census, effort, &circumstances.left_out);
  const size_t first_row = draft->rows.count;
  add_rows(&suspect, &statement, &circumstances, draft);
  if (others) add_block_rows(draft, gpu, before);
  tell_provenance(&provenance, sources, first_row, draft);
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
    text_add(&text, code.function ? "A warp of " : "A warp");
    if (code.function) add_function(code.function, &text);
    text_add(&text, " faulted");
    if (place.file) text_printf(&text, " at %s:%u", path_base(place.file), place.line);
    text_printf(&text, " (%s), but ", fault_name(orphan->fault.code).text);
    if (analysis->inspector.target->loss.lacks_threads)
      text_add(&text,
               "it is not in what is left of the dump. The whole dump would name the thread, unless it had "
               "exited.");
    else
      text_add(&text,
               "had exited by the time that was noticed, and its registers with it. A build with -G keeps "
               "it, and Compute Sanitizer names the thread.");
    draft_set_place(draft, place);
    if (!draft->rows.count) draft->cause = cause_of_fault(orphan->fault.code);
    AUTO_PROVENANCE Provenance provenance = provenance_open(analysis, code.function, (Thread){0});
    if (fault_is_illegal_address(orphan->fault.code)) note_freed_parameter(&provenance, &text);
    draft_add(draft, (AnswerRow){.is_warning = true}, text.data);
    tell_provenance(&provenance, analysis->inspector.sources, draft->rows.count - 1, draft);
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
