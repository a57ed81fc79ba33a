// Commands that show the focused thread's stack and choose a frame of it.
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/symbols/demangle.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

enum { LONGEST_NAME = 80, ARGUMENT_SCALARS = 4 };

static void put_frame(json_t *object, const Frame *frame) {
  json_put_place(object, frame->place.function, place_line(&frame->place));
  json_put(object, "inlined", json_boolean(frame->place.inlined));
  json_put(object, "pc", json_of_address(frame->pc));
}

static void add_frame(Text *text, const Focused *focused, size_t number) {
  EvalContext context = focused->context;
  context.frame = number;
  const Frame *frame = context_frame(&context);
  AUTO_FREE char *name = name_fold(frame->place.function ? frame->place.function : "??", LONGEST_NAME);
  text_printf(text, "#%-2zu %s", number, name);
  if (frame_has_debug_info(&context)) {
    AUTO_FREE NamedValues variables = frame_variables(&context);
    const char *separator = "";
    text_add(text, "(");
    VEC_EACH (variable, variables) {
      if (!variable->is_parameter) continue;
      text_printf(text, "%s%s=%s", separator, variable->name,
                  format_value(&context, variable->value, (Format){.most_scalars = ARGUMENT_SCALARS}).text);
      separator = ", ";
    }
    text_add(text, ")");
  }
  text_printf(text, " at %s%s\n",
              frame->place.file ? place_text(context.arena, place_line(&frame->place))
                                : label_format("0x%lx", frame->pc).text,
              frame->place.inlined ? " (inlined)" : "");
}

static bool parse_count(const Call *call, uint64_t *count) {
  return !*call->arguments || parse_number(call->arguments, count) ||
         FAIL(call->error, "\"%s\" is not a number.", call->arguments);
}

static bool is_on_host(const Call *call) {
  return call->debugger->inferior->state == RUN_STOPPED && call->debugger->inferior->host_thread;
}

bool handle_backtrace(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  uint64_t most = UINT64_MAX;
  if (!parse_count(call, &most)) return false;
  if (is_on_host(call)) {
    describe_host_frames(call->text, call->fields, inferior_host_stack(call->debugger->inferior), most);
    json_put(call->fields, "host", json_true());
    return true;
  }
  if (!focused_open(&focused, call->debugger->inferior, call->error)) return false;
  json_t *list = json_put_list(call->fields, "frames");
  for (size_t at = 0; at < MIN(most, focused.stack.frames.count); at++) {
    put_frame(json_add_row(list), &focused.stack.frames.items[at]);
    add_frame(call->text, &focused, at);
  }
  json_put(call->fields, "complete", json_boolean(focused.stack.callers == KNOWN));
  if (focused.stack.callers != KNOWN)
    text_printf(call->text, "The callers are unknown: %s.\n", availability_text(focused.stack.callers));
  return true;
}

// The focused stack, on the GPU or on the host.
typedef struct {
  size_t count, selected;
} Selection;

static bool open_stack(const Call *call, Focused *focused, Selection *selection) {
  Inferior *inferior = call->debugger->inferior;
  if (is_on_host(call)) {
    const size_t count = inferior_host_stack(inferior)->count;
    *selection = (Selection){count, inferior->host_frame};
    return count || FAIL(call->error, "This thread's stack cannot be read.");
  }
  if (!focused_open(focused, inferior, call->error)) return false;
  *selection = (Selection){focused->stack.frames.count, focused->context.frame};
  return true;
}

static bool select_frame(const Call *call, const Focused *focused, size_t number) {
  Debugger *debugger = call->debugger;
  json_put(call->fields, "frame", json_of_count(number));
  if (!focused->stack.frames.count) {
    const HostFrames *frames = inferior_host_stack(debugger->inferior);
    debugger->inferior->host_frame = number;
    presentation_list(&debugger->presentation, NULL, 0);
    describe_host_frame(call->text, call->fields, frames, number);
    describe_source_line(call, frames->items[number].place);
    return true;
  }
  const Frame *frame = &focused->stack.frames.items[number];
  inferior_select_frame(debugger->inferior, number);
  put_frame(call->fields, frame);
  add_frame(call->text, focused, number);
  describe_source_line(call, place_line(&frame->place));
  return true;
}

bool handle_frame(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Selection stack;
  if (!open_stack(call, &focused, &stack)) return false;
  uint64_t number = stack.selected;
  if (!parse_count(call, &number)) return false;
  if (number >= stack.count)
    return FAIL(call->error, "There is no frame %lu: the outermost is %zu.", number, stack.count - 1);
  return select_frame(call, &focused, number);
}

bool handle_move_frame(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Selection stack;
  uint64_t count = 1;
  if (!parse_count(call, &count) || !open_stack(call, &focused, &stack)) return false;
  const bool outwards = call->variant > 0;
  const size_t now = stack.selected, room = outwards ? stack.count - 1 - now : now;
  if (!room) return FAIL(call->error, "This is the %s frame.", outwards ? "outermost" : "innermost");
  return select_frame(call, &focused, outwards ? now + MIN(count, room) : now - MIN(count, room));
}
