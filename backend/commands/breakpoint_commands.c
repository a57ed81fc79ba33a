// Commands that set, change and list breakpoints.
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/run_control.h"

static void put_breakpoint(json_t *object, const Breakpoint *breakpoint, const char *pending) {
  const SourceLine place =
      breakpoint->codes.count ? breakpoint_place(breakpoint, breakpoint->codes.items[0]) : (SourceLine){0};
  json_put(object, "id", json_of_count(breakpoint->id));
  json_put(object, "location", json_of_text(breakpoint->text));
  json_put(object, "condition", json_of_text(breakpoint->condition_text));
  json_put(object, "enabled", json_boolean(breakpoint->enabled));
  json_put(object, "temporary", json_boolean(breakpoint->temporary));
  json_put(object, "pending", json_boolean(pending));
  json_put(object, "hits", json_of_count(breakpoint->hits));
  json_put_place(object, breakpoint->codes.count ? function_name(breakpoint->codes.items->function) : NULL,
                 place);
}

static void add_binding(Text *text, const Breakpoint *breakpoint, const char *pending) {
  AUTO_ARENA Arena *arena = arena_create();
  if (pending) {
    text_printf(text, "pending: %s", pending);
    return;
  }
  const Code first = breakpoint->codes.items[0];
  text_printf(text, "in %s, %s", function_name(first.function),
              place_text(arena, breakpoint_place(breakpoint, first)));
  if (breakpoint->codes.count > 1) text_printf(text, " (%zu places)", breakpoint->codes.count);
}

// A breakpoint with no location goes on the focused thread's line, or on its instruction if it has none.
static char *with_location(const Call *call) {
  if (*call->arguments && !starts_with(call->arguments, "if ")) return xstrdup(call->arguments);
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, call->debugger, call->error))
    return FAIL_NULL(call->error, "Give a place: a function, FILE:LINE or *ADDRESS.");
  const Frame *frame = context_frame(&focused.context);
  return frame->place.file
             ? xformat("\"%s:%u\" %s", frame->place.file->path, frame->place.line, call->arguments)
             : xformat("*0x%lx %s", frame->pc, call->arguments);
}

bool handle_break(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE char *text = with_location(call);
  Breakpoint *breakpoint = text ? breakpoints_add(&debugger->breakpoints, &debugger->program, text,
                                                  current_file(debugger), call->error)
                                : NULL;
  if (!breakpoint) return false;
  breakpoint->temporary = call->variant == BREAK_TEMPORARY;
  run_plant(debugger);
  AUTO_FREE char *pending = breakpoint->codes.count ? NULL : breakpoint_pending_reason(breakpoint);
  put_breakpoint(call->fields, breakpoint, pending);
  text_printf(call->text, "Breakpoint %u ", breakpoint->id);
  if (debugger->program.modules.count)
    add_binding(call->text, breakpoint, pending);
  else
    text_printf(call->text, "at %s will be set when its code is loaded", breakpoint->text);
  text_add(call->text, ".\n");
  return true;
}

bool parse_numbers(const Call *call, Addresses *numbers) {
  AUTO_FREE char *copy = xstrdup(call->arguments);
  char *cursor = copy;
  for (const char *word; (word = next_word(&cursor));) {
    uint64_t number;
    if (!parse_number(word, &number)) return FAIL(call->error, "\"%s\" is not a number.", word);
    addresses_add(numbers, number);
  }
  return true;
}

bool handle_change_breakpoints(const Call *call) {
  static const char *const verbs[] = {"Deleted", "Enabled", "Disabled"};
  Breakpoints *set = &call->debugger->breakpoints;
  AUTO_FREE Addresses ids = {0};
  if (!parse_numbers(call, &ids)) return false;
  VEC_EACH (id, ids)
    if (!*id || !breakpoints_find(set, *id)) return FAIL(call->error, "There is no breakpoint %lu.", *id);
  if (!*call->arguments)
    VEC_EACH (breakpoint, set->list)
      if (breakpoint->id) VEC_PUSH(ids, breakpoint->id);
  json_t *list = json_put_list(call->fields, "ids");
  VEC_EACH (id, ids) {
    Breakpoint *breakpoint = breakpoints_find(set, *id);
    if (call->variant == CHANGE_DELETE)
      breakpoints_remove(set, breakpoint);
    else
      breakpoint->enabled = call->variant == CHANGE_ENABLE;
    json_array_append_new(list, json_of_count(*id));
  }
  run_plant(call->debugger);
  if (ids.count == 1)
    text_printf(call->text, "%s breakpoint %lu.\n", verbs[call->variant], *ids.items);
  else
    text_printf(call->text, "%s %zu breakpoints.\n", verbs[call->variant], ids.count);
  return true;
}

bool handle_info_breakpoints(const Call *call) {
  json_t *list = json_put_list(call->fields, "breakpoints");
  VEC_EACH (breakpoint, call->debugger->breakpoints.list) {
    if (!breakpoint->id) continue;
    AUTO_FREE char *pending = breakpoint->codes.count ? NULL : breakpoint_pending_reason(breakpoint);
    put_breakpoint(json_add_row(list), breakpoint, pending);
    text_printf(call->text, "%u\t%s%s%s\t%s\t%lu hit%s\t", breakpoint->id, breakpoint->text,
                breakpoint->condition ? " if " : "", breakpoint->condition ? breakpoint->condition_text : "",
                !breakpoint->enabled    ? "off"
                : breakpoint->temporary ? "once"
                                        : "on",
                breakpoint->hits, plural(breakpoint->hits));
    add_binding(call->text, breakpoint, pending);
    text_add(call->text, "\n");
  }
  text_align_columns(call->text, 0);
  if (!json_array_size(list)) text_add(call->text, "No breakpoints.\n");
  return true;
}
