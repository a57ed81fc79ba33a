// Commands that show the focused thread's stack and choose a frame of it.
#include "backend/commands/command_names.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/host_places.h"
#include "backend/commands/output.h"
#include "backend/control/recording.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/owner.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

// In characters. A row of the screen is narrower than one of a log.
enum { SCREEN_ROW = 76, SCRIPT_ROW = 116, SHORTEST_NAME = 32 };

static void put_frame(const Call *call, json_t *object, const Frame *frame) {
  const SourceLine place = place_line(&frame->place);
  json_put_place(object, frame->place.function, place);
  json_put(object, "inlined", json_boolean(frame->place.inlined));
  json_put(object, "pc", json_of_address(frame->pc));
  json_put(object, "own", json_boolean(source_is_own(&call->debugger->sources, place.file)));
}

// The place stays in sight: a long name is shortened, and long arguments get a row of their own.
static void add_frame(const Call *call, const Focused *focused, size_t number) {
  EvalContext context = focused->context;
  context.frame = number;
  const Frame *frame = context_frame(&context);
  const Label start = label_format("#%-2zu ", number);
  const char *end = arena_format(context.arena, " at %s%s",
                                 frame->place.file ? place_text(context.arena, place_line(&frame->place))
                                                   : label_format("0x%lx", frame->pc).text,
                                 frame->place.inlined ? " (inlined)" : "");

  const size_t width = call->is_script ? SCRIPT_ROW : SCREEN_ROW;
  const size_t room = width - MIN(strlen(start.text) + strlen(end), width - SHORTEST_NAME);
  AUTO_FREE char *name =
      name_fold(frame->place.function ? frame->place.function : "??", MIN(room, SHORT_NAME));
  const char *arguments = arguments_text(&context);
  if (strlen(name) + strlen(arguments) <= room || strlen(arguments) <= strlen("()"))
    text_printf(call->text, "%s%s%s%s\n", start.text, name, arguments, end);
  else
    text_printf(call->text, "%s%s%s\n      %s\n", start.text, name, end, arguments);
}

static bool parse_count(const Call *call, uint64_t *count) {
  return !*call->arguments || parse_number(call->arguments, count) ||
         FAIL(call->error, "\"%s\" is not a number.", call->arguments);
}

// "full", and N for the innermost frames or -N for the outermost.
typedef struct {
  bool is_full, is_outermost;
  uint64_t most;
} Extent;

static bool parse_extent(const Call *call, Extent *extent) {
  *extent = (Extent){.most = UINT64_MAX};
  AUTO_FREE char *words = xstrdup(call->arguments);
  char *cursor = words;
  for (const char *word; (word = next_word(&cursor));) {
    const bool has_dash = *word == '-';
    if (word[has_dash] && starts_with("full", word + has_dash))
      extent->is_full = true;
    else if (parse_number(word + has_dash, &extent->most))
      extent->is_outermost = has_dash;
    else if (!same_text(word + has_dash, "no-filters"))
      return FAIL(call->error, "\"%s\" is not a number, or \"full\".", word);
  }
  return true;
}

static size_t first_shown(Extent extent, size_t count) {
  return extent.is_outermost ? count - MIN(extent.most, count) : 0;
}

static void describe_host_stack(const Call *call, Extent extent) {
  Inferior *inferior = call->debugger->inferior;
  const HostFrames *frames = inferior_host_stack(inferior);
  const size_t first = first_shown(extent, frames->count);
  describe_host_frames(
      call, call->fields, frames,
      (HostListing){inferior->host_thread, first, first + MIN(extent.most, frames->count), extent.is_full});
  json_put(call->fields, "host", json_true());
}

bool handle_all_stacks(const Call *call) {
  if (*call->arguments && !same_text(call->arguments, "full"))
    return FAIL(call->error, "Only \"full\" can follow.");
  return handle_host_threads(call);
}

static void add_locals(const Call *call, EvalContext context, size_t frame, json_t *row) {
  context.frame = frame;
  json_t *list = json_put_list(row, "variables");
  describe_variables(call, &context, LIST_LOCALS, &(NamePattern){0}, "        ", list);
  if (!json_array_size(list))
    text_printf(call->text, "        %s\n",
                frame_has_debug_info(&context) ? "No locals." : "No debug info: variables need -G.");
}

// Of a framework's frames, the text has only how many there are.
static void add_launch_frames(const Call *call, size_t first_number) {
  size_t own, left_out = 0;
  const HostFrames *frames = recording_focused_launch(call->debugger->inferior, &own);
  json_t *list = json_put_list(call->fields, "launch_frames");
  if (frames->count) text_add(call->text, "The kernel was launched from:\n");
  for (size_t at = 0; at < frames->count; at++) {
    const size_t length = call->text->length;
    describe_launch_frame(call, json_add_row(list), frames, at, first_number + at);
    if (at == own || frames->items[at].is_own) continue;
    text_truncate(call->text, length);
    left_out++;
  }
  if (left_out)
    text_printf(call->text, "\"info cuda launch\" also has the %zu frame%s of libraries.\n", left_out,
                plural(left_out));
  if (frames->note) text_printf(call->text, "%s\n", frames->note);
}

bool handle_backtrace(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Extent extent;
  if (!parse_extent(call, &extent)) return false;
  if (focus_is_on_host(call->debugger)) {
    describe_host_stack(call, extent);
    return true;
  }
  if (!focused_open(&focused, call->debugger->inferior, call->error)) return false;
  json_t *list = json_put_list(call->fields, "frames");
  const size_t count = focused.stack.frames.count, first = first_shown(extent, count);
  for (size_t at = first; at < first + MIN(extent.most, count); at++) {
    json_t *row = json_add_row(list);
    put_frame(call, row, &focused.stack.frames.items[at]);
    add_frame(call, &focused, at);
    if (extent.is_full) add_locals(call, focused.context, at, row);
  }
  json_put(call->fields, "complete", json_boolean(focused.stack.callers == KNOWN));
  if (focused.stack.callers != KNOWN)
    text_printf(call->text, "The callers are unknown: %s.\n", availability_text(focused.stack.callers));
  if (extent.most == UINT64_MAX) add_launch_frames(call, count);
  return true;
}

// The focused stack, on the GPU or on the host. The frames that launched a kernel are numbered on from its
// own.
typedef struct {
  size_t count, selected;
  size_t launch_count;
} Selection;

static bool open_stack(const Call *call, Focused *focused, Selection *selection) {
  Inferior *inferior = call->debugger->inferior;
  if (focus_is_on_host(call->debugger)) {
    const size_t count = inferior_host_stack(inferior)->count;
    *selection = (Selection){.count = count, .selected = inferior->host_frame};
    return count || FAIL(call->error, "This thread's stack cannot be read.");
  }
  if (!focused_open(focused, inferior, call->error)) return false;
  *selection = (Selection){.count = focused->stack.frames.count,
                           .selected = focused->context.frame + inferior->launch_level};
  size_t own;
  selection->launch_count = recording_focused_launch(inferior, &own)->count;
  return true;
}

static bool is_of_launch(const Focused *focused, size_t number) {
  return focused->stack.frames.count && number >= focused->stack.frames.count;
}

static const HostFrame *describe_frame_of_launch(const Call *call, const Focused *focused, size_t number) {
  size_t own;
  const HostFrames *frames = recording_focused_launch(call->debugger->inferior, &own);
  describe_launch_frame(call, call->fields, frames, number - focused->stack.frames.count, number);
  json_put(call->fields, "launch", json_true());
  return &frames->items[number - focused->stack.frames.count];
}

static bool select_frame(const Call *call, const Focused *focused, size_t number) {
  Debugger *debugger = call->debugger;
  json_put(call->fields, "frame", json_of_count(number));
  if (!focused->stack.frames.count) {
    const HostFrames *frames = inferior_host_stack(debugger->inferior);
    debugger->inferior->host_frame = number;
    presentation_list(&debugger->presentation, NULL, 0);
    describe_host_frame(call, frames, number);
    describe_source_line(call, frames->items[number].place);
    return true;
  }
  if (is_of_launch(focused, number)) {
    const size_t count = focused->stack.frames.count;
    inferior_select_launch_frame(debugger->inferior, count - 1, number - count);
    describe_source_line(call, describe_frame_of_launch(call, focused, number)->place);
    return true;
  }
  const Frame *frame = &focused->stack.frames.items[number];
  inferior_select_frame(debugger->inferior, number);
  put_frame(call, call->fields, frame);
  add_frame(call, focused, number);
  describe_source_line(call, place_line(&frame->place));
  return true;
}

static bool find_call_of(const Call *call, const Focused *focused, const char *name, uint64_t *number) {
  const HostFrames *host = focused->stack.frames.count ? NULL : inferior_host_stack(call->debugger->inferior);
  for (*number = 0; *number < (host ? host->count : focused->stack.frames.count); ++*number) {
    const char *function =
        host ? host->items[*number].function : focused->stack.frames.items[*number].place.function;
    if (function && name_matches(function, name)) return true;
  }
  return FAIL(call->error, "No frame is in a function named \"%s\".", name);
}

// The frame that the call names, or else the selected one.
static bool find_frame(const Call *call, Focused *focused, uint64_t *number) {
  Selection stack;
  if (!open_stack(call, focused, &stack)) return false;
  *number = stack.selected;
  const char *rest;
  if (command_pattern_fits("f|unction", call->arguments, &rest))
    return find_call_of(call, focused, skip_spaces(rest), number);
  Call numbered = *call;
  if (command_pattern_fits("l|evel", call->arguments, &rest)) numbered.arguments = skip_spaces(rest);
  if (!parse_count(&numbered, number)) return false;
  const size_t count = stack.count + stack.launch_count;
  return *number < count ||
         FAIL(call->error, "There is no frame %lu: the outermost is %zu.", *number, count - 1);
}

bool handle_frame(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  uint64_t number;
  return find_frame(call, &focused, &number) && select_frame(call, &focused, number);
}

static void describe_in_full(const Call *call, const char *function, SourceLine place) {
  if (place.file) describe_owner(call, place.file);
  if (function) text_printf(call->text, "The function is %s\n", function);
}

bool handle_info_frame(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  uint64_t number;
  if (!find_frame(call, &focused, &number)) return false;
  json_put(call->fields, "frame", json_of_count(number));
  if (!focused.stack.frames.count) {
    const HostFrames *frames = inferior_host_stack(call->debugger->inferior);
    describe_host_frame(call, frames, number);
    describe_in_full(call, frames->items[number].function, frames->items[number].place);
    return true;
  }
  if (is_of_launch(&focused, number)) {
    const HostFrame *frame = describe_frame_of_launch(call, &focused, number);
    describe_in_full(call, frame->function, frame->place);
    return true;
  }
  const Frame *frame = &focused.stack.frames.items[number];
  put_frame(call, call->fields, frame);
  add_frame(call, &focused, number);
  describe_in_full(call, frame->place.function, place_line(&frame->place));
  return true;
}

// The user's next frame among those of the launch, past a framework's. Inwards, the GPU's outermost comes
// after them.
static size_t next_of_launch(const Call *call, Selection stack, size_t now, bool outwards) {
  size_t own;
  const HostFrames *frames = recording_focused_launch(call->debugger->inferior, &own);
  if (now < stack.count) return frames->count ? stack.count + own : now;
  for (size_t at = now - stack.count; outwards ? ++at < frames->count : at-- > own;)
    if (at == own || frames->items[at].is_own) return stack.count + at;
  return outwards ? now : stack.count - 1;
}

// A count ends at the GPU's outermost frame, which is the last with values.
static size_t frame_after(const Call *call, Selection stack, uint64_t count, bool outwards) {
  size_t now = stack.selected;
  if (outwards && now < stack.count - 1) return now + MIN(count, stack.count - 1 - now);
  for (; count && stack.launch_count && (outwards || now >= stack.count); count--) {
    const size_t next = next_of_launch(call, stack, now, outwards);
    if (next == now) break;
    now = next;
  }
  return outwards ? now : now - MIN(count, now);
}

bool handle_move_frame(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Selection stack;
  uint64_t count = 1;
  if (!parse_count(call, &count) || !open_stack(call, &focused, &stack)) return false;
  const bool outwards = call->variant > 0;
  if (frame_after(call, stack, 1, outwards) == stack.selected)
    return FAIL(call->error, "This is the %s frame.", outwards ? "outermost" : "innermost");
  return select_frame(call, &focused, frame_after(call, stack, count, outwards));
}
