#include "backend/session/snapshot_builder.h"

#include "backend/analysis/dataflow/operands.h"
#include "backend/control/ranks.h"
#include "backend/control/search/colouring.h"
#include "backend/control/search/which.h"
#include "backend/session/tables.h"
#include "backend/symbols/owner.h"
#include "backend/values/optimised.h"
#include "backend/values/variables.h"

static SourceLine copy_line(Arena *arena, const SourcePosition *place) {
  return (SourceLine){arena_strdup(arena, place_line(place).file), place->line};
}

static bool has_shared_memory(const EvalContext *context) {
  Target *target = context->stack->inspector.target;
  uint32_t size;
  return target->reads->shared_size(target, context->stack->thread, &size) == KNOWN &&
         size > shared_reserved_size(context);
}

static void fill_detail(SnapshotBuilder *builder, const Debugger *debugger, const Focused *focused,
                        const ViewRequest *request, Detail *detail) {
  const EvalContext context = {
      .arena = detail->arena, .stack = focused->context.stack, .frame = focused->context.frame};
  const Stack *stack = context.stack;
  FrameRow *frames = ARENA_NEW(detail->arena, FrameRow, stack->frames.count);
  VEC_EACH (frame, stack->frames)
    frames[detail->frame_count++] =
        (FrameRow){.function = arena_strdup(detail->arena, frame->place.function),
                   .place = copy_line(detail->arena, &frame->place),
                   .pc = frame->pc,
                   .inlined = frame->place.inlined,
                   .is_own = source_is_own(&debugger->sources, place_line(&frame->place).file)};
  const SourcePosition shown = focused_shown_place(focused, debugger->inferior);
  detail->frames = frames;
  detail->frame = context.frame;
  detail->cause_frame = focused->shown.first;
  detail->callers = stack->callers;
  detail->has_shared_memory = has_shared_memory(&context);
  detail->has_variables = frame_has_debug_info(&context) || optimised_has_names(&context);
  detail->pc = code_pc(context_frame(&context)->code);
  detail->shown_pc = code_pc(focused_shown_code(focused, debugger->inferior));
  detail->place = frames[context.frame].place;
  detail->shown_place = copy_line(detail->arena, &shown);

  History *history = &builder->history;
  history_enter_stop(history, debugger->presentation.stop_serial);
  detail->registers = register_table(&context, history);
  if (request->variables.count) detail->variables = variable_table(debugger, &context, request, history);
  if (request->shared.rows.count) detail->shared = shared_table(&context, &request->shared, history);
  if (request->memory.rows.count && debugger->memory_request)
    detail->memory = memory_table(&context, debugger->memory_request, &request->memory, history);
}

// The code of the line under the source cursor, preferably in the section that is shown already.
static CodeSection *browsed_section(const Debugger *debugger, CodeSection *current, const char *file,
                                    uint32_t line) {
  AUTO_FREE Codes codes = {0};
  if (current) find_line(current->module, file, line, &codes);
  VEC_EACH (module, debugger->inferior->program.modules)
    if (!codes.count) find_line(*module, file, line, &codes);
  VEC_EACH (code, codes)
    if (code->function->section == current) return current;
  VEC_EACH (code, codes)
    if (code->function->section->load) return code->function->section;
  return codes.count ? codes.items->function->section : current;
}

static void add_listing(SnapshotBuilder *builder, Debugger *debugger, CodeSection *section,
                        bool may_disassemble, Snapshot *snapshot) {
  const bool has_failed =
      builder->failed_section == section && builder->failed_at_stop == debugger->presentation.stop_serial;
  if (!has_failed && (section->listing || may_disassemble)) {
    snapshot->listing =
        listing_of(section, debugger->inferior->saved_sass, debugger->progress, &builder->failure);
    builder->failed_section = snapshot->listing ? NULL : section;
    builder->failed_at_stop = debugger->presentation.stop_serial;
  }
  if (!snapshot->listing && (has_failed || may_disassemble))
    snapshot->listing_problem = builder->failure.message;
}

static const SourceText *source_at(Debugger *debugger, SourceLine place) {
  return place.file ? sources_load(&debugger->sources, place.file) : NULL;
}

static void drop_listing(Snapshot *snapshot, const char *problem) {
  snapshot->listing = NULL;
  snapshot->listing_problem = problem;
}

// The registers are the innermost call's, so an outer frame has no operands to show.
static void add_operands(Debugger *debugger, const Focused *focused, Detail *detail) {
  const Stack *stack = &focused->stack;
  if (!stack->frames.count || stack->frames.items[focused->context.frame].depth) return;
  const Function *function = stack->frames.items->code.function;
  if (!function || !function->section->listing) return;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(debugger->inferior);
  AUTO_FREE char *operands = operand_values(&analysis, stack->thread);
  detail->operands = arena_strdup(detail->arena, operands);
}

static Detail *new_detail(const Debugger *debugger, Snapshot *snapshot) {
  AUTO_ARENA Arena *arena = arena_create();
  arena_hold(snapshot->arena, arena);
  Detail *detail = ARENA_NEW(arena, Detail, 1);
  *detail = (Detail){.arena = arena, .focus = debugger->inferior->focus};
  snapshot->detail = detail;
  return detail;
}

static void add_host_variables(SnapshotBuilder *builder, Debugger *debugger, const ViewRequest *request,
                               Detail *detail) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!request->variables.count || !focused_open_either(&focused, debugger->inferior, &ignored)) return;
  history_enter_stop(&builder->history, debugger->presentation.stop_serial);
  const EvalContext context = {.arena = detail->arena, .stack = &focused.stack};
  detail->variables = variable_table(debugger, &context, request, &builder->history);
}

static void add_stop(SnapshotBuilder *builder, Debugger *debugger, const ViewRequest *request,
                     bool may_disassemble, Snapshot *snapshot) {
  Detail *detail = new_detail(debugger, snapshot);

  // The focused thread, and the code that it stands in.
  AUTO_FOCUSED Focused focused = {0};
  Error error;
  CodeSection *section = NULL;
  if (focused_open(&focused, debugger->inferior, &error)) {
    fill_detail(builder, debugger, &focused, request, detail);
    const Function *function = focused_shown_code(&focused, debugger->inferior).function;
    section = function ? function->section : NULL;
    snapshot->source = source_at(debugger, detail->shown_place);
    drop_listing(snapshot, section ? NULL : "No module holds this code.");
    detail->line_values = line_values(
        &(EvalContext){.arena = detail->arena, .stack = &focused.stack, .frame = focused.context.frame},
        snapshot->source, detail->shown_place, request->value_lines);
  } else {
    detail->problem = debugger->inferior->host_thread ? "A host thread is in focus."
                                                      : arena_strdup(detail->arena, error.message);
  }
  if (debugger->inferior->host_thread) {
    add_host_focus(debugger->inferior, detail);
    add_host_variables(builder, debugger, request, detail);
    snapshot->source = source_at(debugger, detail->place);
    drop_listing(snapshot, "Host code is not disassembled.");
  }
  if (request->wants_host_rows || debugger->inferior->launch_level)
    add_launch_frames(debugger->inferior, detail);
  if (detail->launch_level) snapshot->source = source_at(debugger, detail->place);
  if (request->wants_launches) add_launch_rows(debugger->inferior, detail);
  if (request->wants_host_rows && !debugger->inferior->is_core) add_host_rows(debugger->inferior, detail);

  // Other code, if the user has gone there with `list` or with the source cursor.
  if (debugger->presentation.listed_file)
    snapshot->source = sources_load(&debugger->sources, debugger->presentation.listed_file);
  const uint32_t line = request->browsed_line ? request->browsed_line : debugger->presentation.listed_line;
  if (line && snapshot->source) section = browsed_section(debugger, section, snapshot->source->path, line);

  if (!section) return;
  drop_listing(snapshot, NULL);
  add_listing(builder, debugger, section, may_disassemble, snapshot);
  add_operands(debugger, &focused, detail);
  if (detail->registers.count && focused.stack.frames.count)
    register_table_add_holdings(&detail->registers, focused.stack.frames.items[0].code, detail->arena);
}

static void add_scans(Debugger *debugger, Snapshot *snapshot) {
  const ColourMap *colour_map =
      colouring_mode(&debugger->searches.colouring, debugger->inferior) == COLOUR_STATE
          ? NULL
          : colouring_map(&debugger->searches.colouring, debugger->inferior);
  if (colour_map && snapshot->survey && colour_map->gpu == snapshot->survey->gpu) {
    snapshot->colour_map = colour_map;
    arena_hold(snapshot->arena, colour_map->arena);
  }
  if (!debugger->searches.which) return;
  snapshot->matches = which_matches(debugger->searches.which);
  snapshot->which_serial = debugger->searches.which_serial;
  snapshot->matches_are_stale = debugger->searches.which->epoch != inferior_epoch(debugger->inferior);
  arena_hold(snapshot->arena, snapshot->matches->arena);
}

static void add_rank(const Ranks *ranks, Snapshot *snapshot) {
  const Rank *rank = &ranks->open.items[ranks->focus];
  snapshot->rank = rank->number;
  snapshot->rank_dump = arena_strdup(snapshot->arena, rank->path);
  snapshot->rank_differs = rank->differs;
  snapshot->rank_count = ranks->open.count;
  snapshot->lost_rank_count = ranks->lost.count;
}

// The screen may still draw a snapshot when the debugger has long replaced these, or the program has ended.
static void hold_parts(const Snapshot *snapshot) {
  if (snapshot->stop) arena_hold(snapshot->arena, snapshot->stop->arena);
  if (snapshot->survey) arena_hold(snapshot->arena, snapshot->survey->arena);
  if (snapshot->detail) arena_hold(snapshot->arena, snapshot->detail->arena);
  if (snapshot->source) arena_hold(snapshot->arena, snapshot->source->arena);
  if (snapshot->listing) arena_hold(snapshot->arena, snapshot->listing->arena);
  if (snapshot->conclusion) arena_hold(snapshot->arena, snapshot->conclusion->arena);
  if (snapshot->answer) arena_hold(snapshot->arena, snapshot->answer->arena);
}

const Snapshot *snapshot_build(SnapshotBuilder *builder, Debugger *debugger, const ViewRequest *request,
                               uint64_t served, bool may_disassemble) {
  static const Snapshot nothing;
  const Snapshot *last = builder->last ? builder->last : &nothing;
  Arena *arena = arena_create();
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot, 1);
  // The source stays while there is nothing newer, so that breakpoints can be set in it.
  *snapshot = (Snapshot){.arena = arena,
                         .state = debugger->inferior->state,
                         .is_core = debugger->inferior->is_core,
                         .is_attached = debugger->inferior->attached_pid,
                         .steps_block = debugger->steps_block,
                         .asks_first = !debugger->skips_questions,
                         .is_native = debugger->invocation.launch.on_fault && debugger->inferior->target &&
                                      !target_gpu_process(debugger->inferior->target),
                         .skipped_hits = breakpoints_passed(&debugger->breakpoints),
                         .stop = debugger->inferior->stop,
                         .answer = debugger->inferior->answer,
                         .answer_serial = debugger->presentation.answer_serial,
                         .conclusion = debugger->inferior->conclusion,
                         .awaits_conclusion = debugger->inferior->owes_conclusion,
                         .survey = inferior_shown_survey(debugger->inferior),
                         .detail = debugger->inferior->survey ? last->detail : NULL,
                         .source = last->source,
                         .listing = debugger->inferior->survey ? last->listing : NULL,
                         .listing_problem = debugger->inferior->survey ? last->listing_problem : NULL,
                         .has_focus = debugger->inferior->has_focus,
                         .focus = debugger->inferior->focus,
                         .served = served,
                         .stop_serial = debugger->presentation.stop_serial,
                         .focus_serial = debugger->presentation.focus_serial,
                         .memory_serial = debugger->memory_serial,
                         .listed_line = debugger->presentation.listed_line,
                         .last_display_id = debugger->last_display_id};
  if (snapshot->conclusion && !snapshot->answer) snapshot->answer = snapshot->conclusion->answer;
  if (request->wants_places) add_catalogue(builder, debugger->inferior, snapshot);
  if (debugger->inferior->state == RUN_STOPPED)
    add_stop(builder, debugger, request, may_disassemble, snapshot);
  else if (debugger->presentation.listed_file)
    snapshot->source = sources_load(&debugger->sources, debugger->presentation.listed_file);
  if (!debugger->inferior->survey) history_deinit(&builder->history);
  snapshot->listing_problem = arena_strdup(arena, snapshot->listing_problem);
  VEC_EACH (call, debugger->inferior->api_errors.calls) snapshot->failed_calls += call->count;
  add_breakpoint_marks(debugger, snapshot);
  add_scans(debugger, snapshot);
  if (debugger->ranks) add_rank(debugger->ranks, snapshot);
  hold_parts(snapshot);

  arena_release(last->arena);
  builder->last = snapshot;
  arena_retain(arena);
  return snapshot;
}

bool snapshot_awaits_sass(const Snapshot *snapshot) {
  return snapshot->state == RUN_STOPPED && !snapshot->listing && !snapshot->listing_problem;
}

void snapshot_builder_deinit(SnapshotBuilder *builder) {
  history_deinit(&builder->history);
  if (builder->last) arena_release(builder->last->arena);
}
