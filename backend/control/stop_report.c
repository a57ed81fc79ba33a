#include "backend/control/stop_report.h"

#include "backend/analysis/catches/watched_change.h"
#include "backend/analysis/explain/catches.h"
#include "backend/analysis/explain/fault.h"
#include "backend/analysis/explain/own_place.h"
#include "backend/control/focus.h"
#include "backend/control/recording.h"
#include "backend/symbols/demangle.h"

Stop *stop_begin(Inferior *inferior, const StopCause *cause) {
  Arena *arena = arena_create();
  Stop *stop = ARENA_NEW(arena, Stop, 1);
  *stop = (Stop){.arena = arena,
                 .remark = arena_strdup(arena, cause->remark),
                 .function = arena_strdup(arena, cause->function),
                 .returned = arena_strdup(arena, cause->returned),
                 .old_value = arena_strdup(arena, cause->old_value),
                 .new_value = arena_strdup(arena, cause->new_value),
                 .failed = cause->failed,
                 .breakpoint = cause->breakpoint,
                 .fault = cause->fault,
                 .exit_code = cause->exit_code,
                 .signal = cause->signal,
                 .process = cause->process,
                 .host_thread = cause->host_thread};
  stop_set_kind(stop, cause->kind);

  if (inferior->stop) arena_release(inferior->stop->arena);
  inferior->stop = stop;
  inferior->presentation->stop_serial++;
  inferior_set_answer(inferior, NULL);
  inferior_set_conclusion(inferior, NULL);
  inferior->tells_story = false;
  inferior->catches.count = 0;
  return stop;
}

// A stop outlives the modules that its names come from.
static SourceLine copy_line(const Stop *stop, SourceLine line) {
  return (SourceLine){.file = arena_strdup(stop->arena, line.file), .line = line.line};
}

static void set_place(Stop *stop, SourcePosition place) {
  stop->function = arena_strdup(stop->arena, place.function);
  stop->place = copy_line(stop, place_line(&place));
}

static void resurvey(Inferior *inferior) {
  AUTO_FREE Addresses pcs = breakpoints_pcs(inferior->breakpoints);
  const Inspector inspector = inferior_inspector(inferior);
  if (inferior->survey) arena_release(inferior->survey->arena);
  inferior->survey = survey_create(inferior->gpu, &inspector, inferior->is_core ? NULL : &pcs, NULL);
}

static void focus_on_host(Inferior *inferior, Stop *stop, HostFrame frame) {
  inferior_focus_host(inferior, stop->host_thread);
  stop->has_thread = false;
  stop->function = arena_strdup(stop->arena, frame.function);
  stop->place = copy_line(stop, frame.place);
  stop->stopped_line = frame.place.line;
}

static void place_on_host(Inferior *inferior, Stop *stop, size_t frame) {
  const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, stop->host_thread);
  focus_on_host(inferior, stop, frame < frames->count ? frames->items[frame] : (HostFrame){0});
  inferior->host_frame = frame;
}

static void place_host_crash(Inferior *inferior, Stop *stop) {
  const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, stop->host_thread);
  const HostFrame frame = frames->count ? frames->items[host_frames_own(frames)] : (HostFrame){0};
  AUTO_FREE char *name = frame.function ? name_fold(frame.function, SHORT_NAME) : NULL;
  const char *where = name ? arena_format(stop->arena, " in %s", name) : "";
  stop->remark = arena_format(stop->arena, "Host thread %d has crashed%s; \"continue\" lets the program die.",
                              stop->host_thread, where);
  // A kernel that is running may be the cause of a crash, so it keeps the focus.
  if (!stop->has_thread) focus_on_host(inferior, stop, frame);
}

static Thread thread_to_show(const Inferior *inferior, Thread cause) {
  if (cause.warp) return cause;
  const Thread focus = inferior->has_focus ? gpu_state_find(inferior->gpu, inferior->focus) : (Thread){0};
  if (focus.warp) return focus;
  return survey_oddest(inferior->survey, 0, inferior->gpu->warp_count);
}

static void settle_focus(Inferior *inferior, Stop *stop, const StopCause *cause) {
  const Thread thread = thread_to_show(inferior, cause->thread);
  stop->has_thread = thread.warp != NULL;
  inferior->has_focus = stop->has_thread;
  if (stop->has_thread) {
    stop->thread = thread_id(thread);
    inferior->focus = stop->thread;
  }
  inferior_select_frame(inferior, cause->host_thread ? 0 : cause->frame);

  const bool is_gpu_empty = !thread.warp && !inferior->gpu->orphan_count;
  if (cause->host_thread && stop->reason == STOP_SIGNAL)
    place_host_crash(inferior, stop);
  else if (cause->host_thread)
    place_on_host(inferior, stop, cause->frame);
  else if (is_gpu_empty && !inferior->is_core)
    inferior_focus_host(inferior, 0);
}

// A warp that waits at a barrier, or has faulted, stands past the instruction that did it, often on another
// line. So a stop has two places: the one that is shown, and the line where the thread stands. After a step
// they are one, or the step would seem to have gone nowhere.
static void place_at_focus(Inferior *inferior, Stop *stop, bool has_chosen_frame) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return;

  // Library code, such as that of a failed assertion, has no lines: its caller's are what the user knows.
  if (!has_chosen_frame && (stop->reason == STOP_FAULT || stop->reason == STOP_INTERRUPT)) {
    inferior->frame = stack_first_with_line(&focused.stack);
    focused.context.frame = inferior->frame;
  }
  const SourcePosition stands = context_frame(&focused.context)->place;
  set_place(stop, stop->reason == STOP_STEP ? stands : focused_shown_place(&focused, inferior));
  stop->stopped_line = stands.line;
}

// The caller may still amend the stop: nobody sees it before the worker's next snapshot or reply.
static Stop *record_stop(Inferior *inferior, StopCause cause) {
  step_destroy(inferior->step);
  inferior->step = NULL;
  inferior_end_host_step(inferior);
  inferior->state = RUN_STOPPED;
  inferior->host_thread = 0;
  inferior->launch_level = 0;
  resurvey(inferior);

  // Any stop ends a run to a place.
  Breakpoint *hidden = breakpoints_find(inferior->breakpoints, 0);
  if (hidden && hidden->is_destination) breakpoints_remove(inferior->breakpoints, hidden);

  Stop *stop = stop_begin(inferior, &cause);
  settle_focus(inferior, stop, &cause);
  place_at_focus(inferior, stop, cause.frame != 0);
  return stop;
}

void report_stop(Inferior *inferior, StopCause cause) { record_stop(inferior, cause); }

// There must be something to blame.
static const AnswerRow *blame(Inferior *inferior, Draft *draft) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  analysis.records = recording_read_with_tensors(inferior);
  const char *before = progress_set(inferior->progress, "explaining the fault");
  explain_faults(&analysis, inferior->gpu, inferior->sources, EFFORT_GLANCE, draft);
  recording_tell(inferior, draft);
  progress_set(inferior->progress, before);
  return draft->rows.items;
}

static bool is_on_line(const SourcePosition *place, SourceLine line) {
  return place->file && place->line == line.line && same_text(place->file->path, line.file);
}

// The function that has the line, among those inlined at the fault and those that called it; or NULL.
static const char *function_with_line(Inferior *inferior, Fault fault, SourceLine line) {
  AUTO_FREE SourcePositions places = {0};
  if (fault.has_pc) places_at(program_locate(&inferior->program, fault.pc), &places);
  VEC_EACH (place, places)
    if (is_on_line(place, line)) return place->function;
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return NULL;
  VEC_EACH (frame, focused.stack.frames)
    if (is_on_line(&frame->place, line)) return frame->place.function;
  return NULL;
}

// The stop names the place that the explanation does, which is seldom quite where the warp stands.
static void set_place_of_fault(Inferior *inferior, Stop *stop, Fault fault, SourceLine line) {
  if (!line.file) return;
  const char *function = function_with_line(inferior, fault, line);
  if (function) stop->function = arena_strdup(stop->arena, function);
  stop->place = copy_line(stop, line);
}

// A warp can exit before the GPU has stopped for its fault, which its SM then keeps. The focus is on some
// innocent thread, so the stop names none, and the source is sent to the fault.
static void place_orphan_fault(Inferior *inferior, Stop *stop, Fault fault, SourceLine line) {
  const Code code = fault.has_pc ? program_locate(&inferior->program, fault.pc) : (Code){0};
  set_place(stop, innermost_place(code));
  set_place_of_fault(inferior, stop, fault, line);
  stop->has_thread = false;
  stop->stopped_line = 0;
  if (stop->place.file) presentation_list(inferior->presentation, stop->place.file, stop->place.line);
}

static const Warp *first_faulted_warp(const GpuState *gpu) {
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (warp->fault.code) return warp;
  return NULL;
}

bool report_fault(Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  const Warp *warp = first_faulted_warp(gpu);
  if (!warp && !gpu->orphan_count) return false;
  const Fault fault = warp ? warp->fault : gpu->orphans->fault;

  // The driver names only a warp. The explanation comes first, since it knows which lane to focus.
  AUTO_DRAFT Draft draft = draft_create();
  const AnswerRow *verdict = blame(inferior, &draft);
  const Thread culprit = verdict->has_thread ? gpu_state_find(gpu, verdict->thread) : (Thread){0};
  const StopCause cause = {
      .kind = STOPPED_BY_FAULT, .fault = fault.code, .remark = verdict->text, .thread = culprit};
  Stop *stop = record_stop(inferior, cause);
  inferior_set_conclusion(inferior, &draft);

  if (warp)
    set_place_of_fault(inferior, stop, fault, draft.place);
  else
    place_orphan_fault(inferior, stop, fault, draft.place);
  return true;
}

static StopKind kind_of_hit(const Breakpoint *breakpoint) {
  if (breakpoint->id) return STOPPED_AT_BREAKPOINT;
  if (breakpoint->ends_step) return STOPPED_AFTER_STEP;
  return breakpoint->is_destination ? STOPPED_AT_DESTINATION : STOPPED_AT_FIRST_KERNEL;
}

// The stop has its own copy, since the commands may delete their breakpoint, and a temporary one goes at
// once.
static void copy_commands(Stop *stop, const Breakpoint *breakpoint) {
  stop->commands = (Strings){.items = ARENA_COPY_VEC(stop->arena, breakpoint->commands),
                             .count = breakpoint->commands.count};
  VEC_EACH (command, stop->commands) *command = arena_strdup(stop->arena, *command);
}

static Stop *record_hit(Inferior *inferior, Breakpoint *breakpoint, StopCause cause) {
  if (!breakpoint->check.kind) cause.kind = kind_of_hit(breakpoint);
  cause.breakpoint = breakpoint->id;
  breakpoint->hits++;
  Stop *stop = record_stop(inferior, cause);

  // That may have removed a destination, and so this breakpoint or its place in the list.
  breakpoint = breakpoints_find(inferior->breakpoints, cause.breakpoint);
  if (!breakpoint) return stop;
  copy_commands(stop, breakpoint);
  if (breakpoint->temporary) breakpoints_remove(inferior->breakpoints, breakpoint);
  return stop;
}

void report_breakpoint(Inferior *inferior, Breakpoint *breakpoint, Thread thread, const char *remark) {
  AUTO_FREE SourcePositions places = {0};
  places_at(program_locate(&inferior->program, thread.warp->pc[thread.lane]), &places);
  record_hit(inferior, breakpoint,
             (StopCause){.remark = remark, .thread = thread, .frame = breakpoint_level(breakpoint, &places)});
}

void report_host_breakpoint(Inferior *inferior, Breakpoint *breakpoint, StopCause cause) {
  record_hit(inferior, breakpoint, cause);
}

static void report_watch(Inferior *inferior, Breakpoint *breakpoint, const Catches *catches) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  const Thread thread = gpu_state_find(inferior->gpu, catches->items->thread);
  const WatchedChange change = find_watched_change(&analysis, thread, &breakpoint->check.watched);
  AUTO_FREE Text remark = {0};
  watched_change_add_words(&change, thread, &breakpoint->check.watched, &remark);
  uint64_t threads = 0;
  VEC_EACH (caught, *catches) threads += (uint64_t)count_lanes(caught->lanes);
  if (threads > 1)
    text_printf(&remark, " At least %s more %s about to write there; \"continue\" passes %s.",
                with_commas(threads - 1).text, threads == 2 ? "thread is" : "threads are",
                threads == 2 ? "it" : "them");
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis.inspector, thread);
  record_hit(inferior, breakpoint,
             (StopCause){.kind = STOPPED_BEFORE_WATCHED_STORE,
                         .frame = own_frame(&stack),
                         .remark = remark.data,
                         .thread = thread,
                         .old_value = *change.before.text ? change.before.text : NULL,
                         .new_value = *change.after.text ? change.after.text : NULL});
}

void report_catches(Inferior *inferior, Breakpoint *breakpoint, const Catches *catches) {
  const Catch *first = catches->items;
  if (first->kind == CHECK_WATCH) {
    report_watch(inferior, breakpoint, catches);
    return;
  }
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  AUTO_DRAFT Draft draft = draft_create();
  analysis.records = recording_read_with_tensors(inferior);
  const char *before =
      progress_set(inferior->progress, first->kind == CHECK_NAN ? "finding the NaN's birth" : "explaining");
  const bool is_explained = explain_catches(&analysis, inferior->gpu, catches, &draft);
  if (is_explained) recording_tell(inferior, &draft);
  progress_set(inferior->progress, before);

  const StopCause cause = {.kind = first->kind == CHECK_NAN ? STOPPED_BEFORE_NAN : STOPPED_BEFORE_OVERRUN,
                           .remark = is_explained ? draft.rows.items->text : NULL,
                           .thread = gpu_state_find(inferior->gpu, first->thread)};
  Stop *stop = breakpoint ? record_hit(inferior, breakpoint, cause) : record_stop(inferior, cause);
  VEC_EACH (caught, *catches) VEC_PUSH(inferior->catches, *caught);
  const Thread thread = cause.thread;
  stop->stopped_line =
      own_place(&analysis, program_locate(&inferior->program, thread.warp->pc[thread.lane]), thread).line;
  if (!is_explained) return;
  inferior_set_conclusion(inferior, &draft);
  set_place_of_fault(inferior, stop, (Fault){.has_pc = false}, draft.place);
}

void report_dump(Inferior *inferior) {
  if (report_fault(inferior)) return;
  const GpuState *gpu = inferior->gpu;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!warp->trapped) continue;
    const Thread thread = gpu_state_thread(gpu, warp, warp_leader(warp));
    report_stop(inferior, (StopCause){.kind = STOPPED_AT_DUMPED_TRAP, .thread = thread});
    return;
  }
  report_stop(inferior, (StopCause){.kind = STOPPED_WITH_NO_FAULT});
}
