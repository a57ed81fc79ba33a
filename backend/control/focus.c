#include "backend/control/focus.h"

#include "backend/analysis/explain/own_place.h"
#include "backend/control/recording.h"
#include "backend/symbols/owner.h"

bool inferior_focused_thread(const Inferior *inferior, Thread *thread, Error *error) {
  if (!inferior_need_stop(inferior, error)) return false;
  const Grid *grid = inferior->has_focus ? gpu_state_grid(inferior->gpu, inferior->focus) : NULL;
  if (!grid) return FAIL(error, "No thread is on the GPU at this stop.");
  if (inferior->host_thread)
    return FAIL(error, "A host thread is in focus, and this needs one of the GPU's; \"cuda\" goes there.");
  *thread = gpu_state_find(inferior->gpu, inferior->focus);
  return thread->warp ||
         FAIL(error, "Block %s, thread %s is %s.", dim3_label(inferior->focus.block, grid->grid_dim).text,
              dim3_label(inferior->focus.thread, grid->block_dim).text, inferior_absence(inferior));
}

void inferior_set_focus(Inferior *inferior, ThreadId focus) {
  AUTO_FOCUSED Focused before = {0}, after = {0};
  Error ignored;
  const bool had_frame = inferior->frame && focused_open(&before, inferior, &ignored);
  inferior->has_focus = true;
  inferior->host_thread = 0;
  inferior->focus = focus;
  inferior_select_frame(inferior, 0);
  // Someone who looks at a caller in one thread wants that caller in the next.
  if (!had_frame || !focused_open(&after, inferior, &ignored)) return;
  const size_t frame = stack_matching_frame(&after.stack, &before.stack, before.context.frame);
  if (frame < after.stack.frames.count) inferior->frame = frame;
}

void inferior_focus_host(Inferior *inferior, pid_t thread) {
  const pid_t process = target_gpu_process(inferior->target);
  VEC_EACH (each, *host_view_threads(&inferior->host, inferior->target))
    if (!thread && (!process || each->process == process)) thread = each->id;
  inferior->host_thread = thread;
  inferior->host_frame = HOST_FRAME_UNCHOSEN;
  presentation_list(inferior->presentation, NULL, 0);
}

const HostFrames *inferior_host_stack(Inferior *inferior) {
  const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, inferior->host_thread);
  if (inferior->host_frame >= frames->count) inferior->host_frame = host_frames_own(frames);
  return frames;
}

HostStack *inferior_open_host_stack(Inferior *inferior) {
  const HostFrames *frames = inferior_host_stack(inferior);
  HostStack *stack = host_stack_create(inferior->target, &inferior->host.files, inferior->host_thread);
  host_stack_select(stack, frames, inferior->host_frame);
  return stack;
}

void inferior_select_frame(Inferior *inferior, size_t frame) {
  inferior->frame = frame;
  inferior->launch_level = 0;
  presentation_list(inferior->presentation, NULL, 0);
}

void inferior_select_launch_frame(Inferior *inferior, size_t outermost, size_t frame) {
  inferior_select_frame(inferior, outermost);
  inferior->launch_level = frame + 1;
}

static bool is_on_line(const Frame *frame, SourceLine line) {
  return line.file && frame->place.line == line.line && same_text(place_line(&frame->place).file, line.file);
}

// The explanation may name a caller, as for a loop whose test is a call. And a warp may have gone on from its
// fault into a call, which has nothing to do with it.
static size_t own_frame_of(const Focused *focused, const Inferior *inferior) {
  const Frames *frames = &focused->stack.frames;
  for (size_t at = focused->shown.first; inferior->conclusion && at < frames->count; at++)
    if (is_on_line(&frames->items[at], inferior->conclusion->place)) return at;
  Stack outer = focused->stack;
  outer.frames.items += focused->shown.first;
  outer.frames.count -= focused->shown.first;
  return focused->shown.first + own_frame(&outer);
}

// On the screen, a kernel with no line of the user's gives way to the line that launched it. 0 if it does
// not.
static size_t own_launch_level(const Focused *focused, Inferior *inferior) {
  if (!inferior->tells_story) return 0;
  VEC_EACH (frame, focused->stack.frames)
    if (source_is_own(inferior->sources, place_line(&frame->place).file)) return 0;
  size_t own;
  const HostFrames *frames = recording_focused_launch(inferior, &own);
  return frames->count && frames->items[own].is_own && frames->items[own].is_python && !frames->note ? own + 1
                                                                                                     : 0;
}

void inferior_select_own_frame(Inferior *inferior) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return;
  inferior_select_frame(inferior, own_frame_of(&focused, inferior));
  const size_t level = own_launch_level(&focused, inferior);
  if (level) inferior_select_launch_frame(inferior, focused.stack.frames.count - 1, level - 1);
}

bool inferior_is_in_own_frame(Inferior *inferior) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open(&focused, inferior, &ignored)) return true;
  if (inferior->launch_level) return inferior->launch_level == own_launch_level(&focused, inferior);
  return focused.context.frame == own_frame_of(&focused, inferior) && !own_launch_level(&focused, inferior);
}

// Where a step or a breakpoint has brought a thread, it is shown: else the step would seem to have gone
// nowhere.
static bool has_just_arrived(const Inferior *inferior) {
  const Stop *stop = inferior->stop;
  return (stop->reason == STOP_STEP || stop->reason == STOP_BREAKPOINT) && stop->has_thread &&
         thread_id_equal(stop->thread, inferior->focus);
}

static ShownFrames show_at_cause(Stack *stack, const Inferior *inferior) {
  const Thread thread = stack->thread;
  const uint64_t pc = survey_shown_pc(inferior_shown_survey(inferior), &inferior->program, thread);
  if (pc == thread.warp->pc[thread.lane] || has_just_arrived(inferior)) return (ShownFrames){0};
  return stack_show_at(stack, program_locate(&inferior->program, pc));
}

bool focused_open(Focused *focused, Inferior *inferior, Error *error) {
  Thread thread;
  if (!inferior_focused_thread(inferior, &thread, error)) return false;
  Stack *stack = &focused->stack;
  stack_init(stack, inferior_inspector(inferior), thread);
  const size_t real_count = stack->frames.count;
  if (inferior->tells_story) focused->shown = show_at_cause(stack, inferior);

  const size_t frame = MIN(inferior->frame, stack->frames.count - 1);
  const size_t height = stack->frames.count - frame;
  focused->real_frame = frame < focused->shown.first ? frame : real_count - MIN(real_count, height);
  focused->context = (EvalContext){.arena = arena_create(), .stack = stack, .frame = frame};
  return true;
}

bool focused_open_either(Focused *focused, Inferior *inferior, Error *error) {
  if (inferior->state != RUN_STOPPED || !inferior->host_thread) return focused_open(focused, inferior, error);
  focused->stack =
      (Stack){.inspector = inferior_inspector(inferior), .host = inferior_open_host_stack(inferior)};
  focused->context = (EvalContext){.arena = arena_create(), .stack = &focused->stack};
  return true;
}

void focused_close(Focused *focused) {
  host_stack_destroy(focused->stack.host);
  stack_deinit(&focused->stack);
  arena_release(focused->context.arena);
}

Code focused_shown_code(const Focused *focused, const Inferior *inferior) {
  const size_t frame = focused->context.frame;
  if (frame >= focused->shown.first && frame < focused->shown.end) return focused->shown.code;
  if (frame || inferior->tells_story) return context_frame(&focused->context)->code;
  return program_locate(&inferior->program,
                        survey_shown_pc(inferior->survey, &inferior->program, focused->stack.thread));
}

SourcePosition focused_shown_place(const Focused *focused, const Inferior *inferior) {
  if (focused->context.frame || inferior->tells_story) return context_frame(&focused->context)->place;
  return innermost_place(focused_shown_code(focused, inferior));
}
