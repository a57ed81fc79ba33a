#include "backend/analysis/explain/catches.h"

#include "backend/analysis/catches/verdict.h"
#include "backend/analysis/explain/fault.h"
#include "backend/analysis/explain/nan_words.h"
#include "backend/base/file.h"

static void add_culprits(CodeAnalysis *analysis, const GpuState *gpu, const Catches *catches, Draft *draft) {
  VEC_EACH (caught, *catches) {
    const Thread any = gpu_state_find(gpu, caught->thread);
    if (!any.warp) continue;
    const Code code = program_locate(analysis->inspector.program, any.warp->pc[any.lane]);
    const Operand *operand = instruction_access(instruction_at(analysis, code), 0);
    WarpView view = warp_view(analysis, any, code);
    // Each address takes calls of the driver, and only the first of a warp is shown.
    EACH_LANE (lane, caught->lanes) {
      Culprit culprit = {.thread = thread_id((Thread){any.grid, any.warp, lane}), .pc = code_pc(code)};
      culprit.has_address = operand && (caught == catches->items || lane == any.lane) &&
                            interpret_operand(operand, &view.state, lane, &culprit.address);
      VEC_PUSH(draft->culprits, culprit);
    }
  }
  draft_sort(draft);
}

// A pointer to the end of one buffer is also the start of the next, and reading back from it is no fault.
static bool may_be_end_pointer(const Provenance *provenance, const Bounds *bounds, uint64_t address) {
  const Holder below = provenance_holder(provenance, bounds->start - 1);
  return bounds->pointer == bounds->start && below.buffer && !below.buffer->freed.serial &&
         buffer_holds(below.buffer, address);
}

static void state_leaving(const Suspect *suspect, const Bounds *bounds, Provenance *provenance,
                          Statement *statement) {
  const uint64_t address = statement->address;
  statement->cause = bounds->is_freed ? CAUSE_FREED : CAUSE_OUT_OF_BOUNDS;
  statement->has_pointer = true;
  statement->pointer = bounds->pointer;
  statement->is_guess = may_be_end_pointer(provenance, bounds, address);
  if (bounds->is_freed)
    text_add(&statement->deed, ", but its buffer has been freed");
  else
    text_printf(&statement->deed, ", %s%s of its buffer of %s bytes", statement->is_guess ? "probably " : "",
                address < bounds->start ? "before the start" : "past the end",
                with_commas(bounds->size).text);
  state_provenance(suspect, provenance, statement);
  if (!bounds->is_freed) note_buffer_hit(provenance, address, &statement->notes);
  if (statement->is_guess)
    text_add(&statement->notes, " If the pointer is meant as the end of that buffer, all is well.");
}

// A margin is reached from the buffer after it too, and by any wild index. So a buffer is called the
// pointer's only if the dataflow leads to it.
static void state_margin(const Suspect *suspect, const Bounds *beside, Provenance *provenance,
                         Statement *statement) {
  Bounds own = bounds_around(&provenance->match, statement->pointer);
  own.pointer = statement->pointer;
  if (own.size != UNBOUNDED && own.pointer - own.start < own.size) {
    state_leaving(suspect, &own, provenance, statement);
    return;
  }
  statement->cause = beside->is_freed ? CAUSE_FREED : CAUSE_OUT_OF_BOUNDS;
  if (beside->is_freed)
    text_add(&statement->deed, ", in a buffer that has been freed");
  else
    text_printf(&statement->deed, ", past the end of a buffer of %s bytes", with_commas(beside->size).text);
  note_buffer_beside(provenance, beside->start, statement->address, &statement->notes);
}

static void state_overrun(const Suspect *suspect, const Bounds *bounds, Provenance *provenance,
                          Statement *statement) {
  text_printf(&statement->deed, "is about to %s ", access_verb_ahead(suspect->blame->access.kind));
  if (suspect->blame->access.space == SPACE_SHARED) {
    statement->cause = CAUSE_OUT_OF_BOUNDS;
    state_shared_overrun_ahead(suspect, (uint32_t)bounds->size, statement);
    return;
  }
  name_access(suspect, &statement->deed, statement);
  (bounds->pointer ? state_leaving : state_margin)(suspect, bounds, provenance, statement);
}

static void add_place(const Telling *telling, Text *text) {
  const SourceLine place = telling->place, access = telling->access_place;
  if (!place.file) return;
  text_printf(text, " That is at %s:%u", path_base(place.file), place.line);
  if (same_text(access.file, place.file) && access.line != place.line)
    text_printf(text, ", and line %u is about to store it", access.line);
  text_add(text, ".");
}

static void add_rows(const Suspect *suspect, const Telling *telling, const Statement *statement,
                     Draft *draft) {
  AUTO_FREE Text first = {0}, rest = {0};
  text_printf(&first, "block %s, thread %s %s.",
              dim3_label(telling->doer.block, suspect->thread.grid->grid_dim).text,
              dim3_label(telling->doer.thread, suspect->thread.grid->block_dim).text, statement->deed.data);
  add_place(telling, &first);
  text_add(&rest, text_string(&statement->notes));
  const size_t others = draft->culprits.count - 1;
  if (others)
    text_printf(&rest, " At least %s more thread%s %s about to %s.", with_commas(others).text, plural(others),
                others == 1 ? "is" : "are",
                statement->cause == CAUSE_NOT_A_NUMBER ? "store a NaN" : "do the same");
  const ThreadId thread = thread_id(suspect->thread);
  draft_add(draft, (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread}, first.data);
  if (rest.length)
    draft_add(draft, (AnswerRow){.has_thread = true, .thread = thread}, skip_spaces(rest.data));
  if (others) add_block_rows(draft, suspect->gpu, 0);
}

bool explain_catches(CodeAnalysis *analysis, const GpuState *gpu, const Catches *catches, Draft *draft) {
  const Catch *caught = catches->items;
  const Thread thread = catches->count ? gpu_state_find(gpu, caught->thread) : (Thread){0};
  if (!thread.warp) return false;
  Blame blame = {.kind = BLAME_CAUGHT,
                 .any = thread,
                 .guilty = caught->lanes,
                 .is_certain = true,
                 .access = access_ahead(analysis, thread, thread.warp->active)};
  if (!blame.access.operand || !lane_has_address(&blame.access.lanes[thread.lane])) return false;
  blame.code = blame.access.code;
  blame.operand = blame.access.operand;

  Sources *sources = analysis->inspector.sources;
  Telling telling = {.doer = caught->thread, .place = own_place(analysis, blame.code, thread)};
  telling.access_place = telling.place;
  const Suspect suspect = {.analysis = analysis,
                           .gpu = gpu,
                           .blame = &blame,
                           .thread = thread,
                           .line = source_line_text(sources, telling.place)};
  AUTO_STATEMENT Statement statement = {.cause = CAUSE_UNKNOWN};
  AUTO_PROVENANCE Provenance provenance = provenance_open(
      analysis, program_locate(analysis->inspector.program, thread.grid->entry).function, thread);
  if (caught->kind == CHECK_NAN)
    state_nan(&suspect, caught, &provenance, &statement, &telling);
  else
    state_overrun(&suspect, &caught->bounds, &provenance, &statement);

  draft->kind = TROUBLE_FAULT;
  draft->is_catch = true;
  draft->cause = statement.cause;
  draft->is_certain = !statement.is_guess && !telling.lacks_birth;
  if (*statement.base.text) draft->base = arena_strdup(draft->arena, statement.base.text);
  draft_set_place(draft, telling.place);
  add_culprits(analysis, gpu, catches, draft);
  add_rows(&suspect, &telling, &statement, draft);
  tell_provenance(&provenance, sources, 0, draft);
  return true;
}
