// Commands about the host: its threads and their stacks, and the CUDA calls that have failed.
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/settings.h"
#include "backend/control/recording.h"

static bool need_host(const Call *call) {
  return call->debugger->inferior->is_core ? FAIL(call->error, "A GPU core dump holds no host threads.")
                                           : inferior_need_stop(call->debugger->inferior, call->error);
}

static void add_place(Text *text, const HostFrame *frame, const char *arguments) {
  AUTO_ARENA Arena *arena = arena_create();
  text_add(text,
           frame->function ? function_text(arena, frame->function) : label_format("0x%lx", frame->pc).text);
  text_add(text, arguments);
  if (frame->place.file)
    text_printf(text, " at %s", place_text(arena, frame->place));
  else if (frame->library)
    text_printf(text, " in %s", frame->library);
  text_add(text, frame->inlined ? " (inlined)\n" : "\n");
}

static json_t *json_of_language(const HostFrame *frame) {
  return json_string(frame->is_python ? "python" : "native");
}

static void put_frame(json_t *object, const HostFrame *frame) {
  json_put_place(object, frame->function, frame->place);
  json_put(object, "inlined", json_boolean(frame->inlined));
  json_put(object, "pc", frame->is_python && !frame->pc ? json_null() : json_of_address(frame->pc));
  json_put(object, "language", json_of_language(frame));
  json_put(object, "library", json_of_text(frame->library));
  json_put(object, "own", json_boolean(frame->is_own));
}

static void add_frame(Text *text, json_t *object, const HostFrames *frames, size_t number,
                      const char *arguments) {
  const HostFrame *frame = &frames->items[number];
  put_frame(object, frame);
  text_printf(text, "#%-2zu ", number);
  add_place(text, frame, arguments);
  if (!frame->is_cut_here) return;
  json_put(object, "truncated", json_true());
  text_printf(text, "The stack is cut here, after %s frames.\n", with_commas(frames->count).text);
}

// Values are read for so many frames of a stack, since a runaway recursion has a million.
enum { MOST_FRAMES_WITH_VALUES = 1024, MOST_THREADS_WITH_VALUES = 64 };

// `stack->host` is made when the first frame with lines needs it.
static void add_frame_with_values(const Call *call, json_t *row, const HostFrames *frames, size_t number,
                                  HostListing listing, Stack *stack) {
  const HostFrame *frame = &frames->items[number];
  if (!listing.thread || frame->is_python || !frame->place.file ||
      number - listing.first >= MOST_FRAMES_WITH_VALUES) {
    add_frame(call->text, row, frames, number, "");
    return;
  }
  Inferior *inferior = call->debugger->inferior;
  if (!stack->host) stack->host = host_stack_create(inferior->target, &inferior->host.files, listing.thread);
  host_stack_select(stack->host, frames, number);
  AUTO_ARENA Arena *arena = arena_create();
  const EvalContext context = {.arena = arena, .stack = stack};
  const char *arguments = arguments_text(&context);
  add_frame(call->text, row, frames, number, same_text(arguments, "()") ? "" : arguments);
  if (listing.has_locals)
    describe_variables(call, &context, LIST_LOCALS, &(NamePattern){0}, "        ",
                       json_put_list(row, "variables"));
}

void describe_host_frame(const Call *call, const HostFrames *frames, size_t number) {
  Stack stack = {.inspector = inferior_inspector(call->debugger->inferior)};
  const HostListing listing = {.thread = call->debugger->inferior->host_thread, .first = number};
  add_frame_with_values(call, call->fields, frames, number, listing, &stack);
  host_stack_destroy(stack.host);
}

void describe_launch_frame(const Call *call, json_t *object, const HostFrames *frames, size_t at,
                           size_t number) {
  put_frame(object, &frames->items[at]);
  text_printf(call->text, "#%-2zu ", number);
  add_place(call->text, &frames->items[at], "");
}

void describe_host_frames(const Call *call, json_t *object, const HostFrames *frames, HostListing listing) {
  Text *text = call->text;
  json_t *list = json_put_list(object, "frames");
  Stack stack = {.inspector = inferior_inspector(call->debugger->inferior)};
  for (size_t at = listing.first; at < MIN(frames->count, listing.end); at++)
    add_frame_with_values(call, json_add_row(list), frames, at, listing, &stack);
  host_stack_destroy(stack.host);
  if (!frames->count) text_add(text, "This thread's stack cannot be read.\n");
  json_put(object, "note", json_of_text(frames->note));
  if (frames->note) text_printf(text, "%s\n", frames->note);
}

bool handle_info_launch(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  const bool is_recorded_dump = inferior->is_core && recording_read(inferior);
  if (!is_recorded_dump && !need_host(call)) return false;
  const Grid *grid = inferior->has_focus ? gpu_state_grid(inferior->gpu, inferior->focus) : NULL;
  if (!grid) return FAIL(call->error, "No kernel is on the GPU at this stop.");
  if (grid->is_launched_by_gpu)
    return FAIL(call->error, "This kernel was launched by another kernel, not by the host.");
  const HostFrames *frames = recording_launch_frames(inferior, grid);
  if (!frames->count && is_recorded_dump) return FAIL(call->error, "The dump's records lack this launch.");
  if (!frames->count)
    return FAIL(
        call->error,
        "The driver has no stack for this launch. From CUDA 12.9 on it keeps those made while gputui is "
        "attached, but in a run with no breakpoint only after \"set cuda kernel_launch_backtrace on\".");
  describe_host_frames(call, call->fields, frames, (HostListing){.end = SIZE_MAX});
  return true;
}

static void put_thread(json_t *row, const HostThreadView *thread, size_t number) {
  json_put(row, "id", json_of_count(number));
  json_put(row, "process", json_of_count((uint64_t)thread->process));
  json_put(row, "tid", json_of_count((uint64_t)thread->id));
  json_put(row, "name", json_of_text(thread->name.text));
}

// Ends a line with the frame that says most about what the thread is doing.
static void add_whereabouts(const Call *call, json_t *row, const HostFrames *frames) {
  const HostFrame frame =
      frames->count ? frames->items[host_frames_own(frames)] : (HostFrame){.function = "??"};
  json_put_place(row, frames->count ? frame.function : NULL, frame.place);
  json_put(row, "language", frames->count ? json_of_language(&frame) : json_null());
  json_put(row, "note", json_of_text(frames->note));
  add_place(call->text, &frame, "");
}

bool handle_host_threads(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  if (!need_host(call)) return false;
  const HostThreadViews *threads = host_view_threads(&inferior->host, inferior->target);
  json_t *list = json_put_list(call->fields, "threads");
  const bool with_stacks = call->variant == THREADS_WITH_STACKS;
  const bool is_full = same_text(call->arguments, "full");
  if (!with_stacks) text_add(call->text, "  Id\tProcess\tThread\tName\tPlace\n");
  AUTO_FREE Text notes = {0};
  const char *before = progress_set(inferior->progress, "reading host stacks");
  for (size_t at = 0; at < threads->count && !progress_cancelled(inferior->progress); at++) {
    const HostThreadView *thread = &threads->items[at];
    const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, thread->id);
    json_t *row = json_add_row(list);
    put_thread(row, thread, at + 1);
    if (with_stacks) {
      text_printf(call->text, "%sHost thread %zu (%d, %s):\n", at ? "\n" : "", at + 1, thread->id,
                  thread->name.text);
      // Each costs a look at the process's map, which grows with the number of threads.
      const HostListing listing = {
          .thread = is_full || threads->count <= MOST_THREADS_WITH_VALUES ? thread->id : 0,
          .end = SIZE_MAX,
          .has_locals = is_full};
      describe_host_frames(call, row, frames, listing);
    } else {
      text_printf(call->text, "%c %zu\t%d\t%d\t%s\t", thread->id == inferior->host_thread ? '*' : ' ', at + 1,
                  thread->process, thread->id, thread->name.text);
      add_whereabouts(call, row, frames);
      if (frames->lacks_python && !strstr(text_string(&notes), frames->note))
        text_printf(&notes, "%s\n", frames->note);
    }
  }
  progress_set(inferior->progress, before);
  text_align_columns(call->text, 0);
  text_add(call->text, text_string(&notes));
  return json_array_size(list) == threads->count || FAIL(call->error, "Cancelled.");
}

bool handle_thread(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  uint64_t wanted = 0;
  if (!need_host(call)) return false;
  if (*call->arguments && (!parse_number(call->arguments, &wanted) || !wanted))
    return FAIL(call->error,
                "Give a host thread's number from \"info threads\"; \"cuda thread\" is for the GPU's.");
  const HostThreadViews *threads = host_view_threads(&inferior->host, inferior->target);
  if (!wanted)
    inferior_focus_host(inferior,
                        inferior->host_thread ? inferior->host_thread : inferior->stop->host_thread);
  for (size_t at = 0; at < threads->count; at++) {
    const HostThreadView *thread = &threads->items[at];
    if (wanted ? wanted != at + 1 && wanted != (uint64_t)thread->id : thread->id != inferior->host_thread)
      continue;
    inferior_focus_host(inferior, thread->id);
    put_thread(call->fields, thread, at + 1);
    text_printf(call->text, "Focus: host thread %zu (%d, %s), ", at + 1, thread->id, thread->name.text);
    const HostFrames *frames = inferior_host_stack(inferior);
    add_whereabouts(call, call->fields, frames);
    if (frames->lacks_python) text_printf(call->text, "%s\n", frames->note);
    return true;
  }
  return FAIL(call->error, "There is no host thread %lu; there are %zu.", wanted, threads->count);
}

bool handle_set_python_stacks(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  bool is_on = true;
  if (*call->arguments && !parse_on_or_off(call->arguments, &is_on, call->error)) return false;
  inferior->host.hides_python = !is_on;
  host_view_forget(&inferior->host);
  inferior->host_frame = HOST_FRAME_UNCHOSEN;
  json_put(call->fields, "python_stacks", json_boolean(is_on));
  text_add(call->text, is_on ? "Host stacks have Python's frames in place of the interpreter's.\n"
                             : "Host stacks have only native frames, the interpreter's among them.\n");
  return true;
}

bool handle_info_errors(const Call *call) {
  json_t *list = json_put_list(call->fields, "errors");
  VEC_EACH (failed, call->debugger->inferior->api_errors.calls) {
    json_t *row = json_add_row(list);
    json_put(row, "call", json_of_text(failed->function));
    json_put(row, "name", json_of_text(failed->name));
    json_put(row, "description", json_of_text(failed->description));
    json_put(row, "count", json_of_count(failed->count));
    json_put(row, "kernel", json_of_text(failed->kernel));
    json_put_place(row, failed->caller, failed->place);
    AUTO_FREE char *text = failed_call_text(failed);
    text_printf(call->text, "%6s  %s\n", with_commas(failed->count).text, text);
  }
  if (!json_array_size(list)) text_add(call->text, "No CUDA call has been seen to fail.\n");
  return true;
}
