// Commands that set, change and list breakpoints.
#include "backend/commands/handlers.h"
#include "backend/commands/host_places.h"
#include "backend/commands/output.h"
#include "backend/control/checks/conditions.h"
#include "backend/control/checks/coverage.h"
#include "backend/control/run/refresh.h"

void put_breakpoint(const Call *call, json_t *object, const Breakpoint *breakpoint) {
  AUTO_FREE char *pending = breakpoint_pending_reason(breakpoint);
  AUTO_COVERAGE Coverage coverage =
      breakpoint->check.kind ? check_coverage(call->debugger->inferior, breakpoint) : (Coverage){0};
  json_put(object, "id", json_of_count(breakpoint->id));
  json_put(object, "location", json_of_text(breakpoint->text));
  json_put(object, "condition", json_of_text(breakpoint->condition_text));
  json_put(object, "enabled", json_boolean(breakpoint->enabled));
  json_put(object, "temporary", json_boolean(breakpoint->temporary));
  json_put(object, "pending", json_boolean(pending));
  json_put(object, "hits", json_of_count(breakpoint->hits));
  json_put_place(object, breakpoint_first_function(breakpoint), breakpoint_first_place(breakpoint));
  json_put(object, "reason", json_of_text(pending));
  json_put(object, "host", json_boolean(!breakpoint->codes.count && breakpoint->host_sites.count));
  json_put(object, "places", json_of_count(breakpoint_place_count(breakpoint) + coverage.sites));
  json_put(object, "on_gpu",
           json_boolean(breakpoint->patched.count || coverage.sites > coverage.trapped_sites));
  json_put(object, "skipped", json_of_count(breakpoint_skipped(breakpoint)));
  json_put(object, "unseen_blocks", json_of_count(breakpoint->unseen_blocks));
  json_put(object, "dropped", json_of_count(breakpoint->dropped));
  json_put(object, "ignore", json_of_count(breakpoint->ignore_count));
  json_t *commands = json_put_list(object, "commands");
  VEC_EACH (command, breakpoint->commands) json_array_append_new(commands, json_of_text(*command));
}

static void add_binding(Text *text, const Breakpoint *breakpoint, const char *pending) {
  AUTO_ARENA Arena *arena = arena_create();
  if (pending) {
    text_printf(text, "pending: %s", pending);
    return;
  }
  const size_t places = breakpoint_place_count(breakpoint);
  text_printf(text, "in %s, %s%s", function_text(arena, breakpoint_first_function(breakpoint)),
              place_text(arena, breakpoint_first_place(breakpoint)),
              breakpoint->codes.count ? "" : ", on the host");
  if (places > 1) text_printf(text, " (%zu places)", places);
}

static void add_coverage(const Call *call, const Breakpoint *breakpoint) {
  AUTO_COVERAGE Coverage coverage = check_coverage(call->debugger->inferior, breakpoint);
  if (breakpoint->enabled) coverage_add_summary(&coverage, call->text);
}

Breakpoint *need_breakpoint(const Call *call, uint64_t id) {
  Breakpoint *breakpoint = id ? breakpoints_find(&call->debugger->breakpoints, id) : NULL;
  return breakpoint ? breakpoint : FAIL_NULL(call->error, "There is no breakpoint %lu.", id);
}

// A breakpoint with no location goes on the focused thread's line, or on its instruction if it has none.
static char *with_location(const Call *call) {
  if (*call->arguments && !condition_after_if(call->arguments)) return xstrdup(call->arguments);
  const SourceLine on_host = host_line(call->debugger);
  if (on_host.file) return xformat("-host \"%s:%u\" %s", on_host.file, on_host.line, call->arguments);
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, call->debugger->inferior, call->error))
    return FAIL_NULL(call->error, "Give a place: a function, FILE:LINE or *ADDRESS.");
  const Frame *frame = context_frame(&focused.context);
  return frame->place.file
             ? xformat("\"%s:%u\" %s", frame->place.file->path, frame->place.line, call->arguments)
             : xformat("*0x%lx %s", frame->pc, call->arguments);
}

bool handle_break(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE char *text = with_location(call);
  Breakpoint *breakpoint = text ? breakpoints_add(&debugger->breakpoints, &debugger->inferior->program, text,
                                                  current_file(debugger), false, call->error)
                                : NULL;
  if (!breakpoint) return false;
  breakpoint->temporary = call->variant == BREAK_TEMPORARY;
  return start_breakpoint(call, breakpoint);
}

bool start_breakpoint(const Call *call, Breakpoint *breakpoint) {
  Debugger *debugger = call->debugger;
  run_plant(debugger->inferior);
  AUTO_FREE char *pending = breakpoint_pending_reason(breakpoint);
  put_breakpoint(call, call->fields, breakpoint);
  text_printf(call->text, "Breakpoint %u ", breakpoint->id);
  if (debugger->inferior->program.modules.count || !pending)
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
    if (!need_breakpoint(call, *id)) return false;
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
  run_plant(call->debugger->inferior);
  if (ids.count == 1)
    text_printf(call->text, "%s breakpoint %lu.\n", verbs[call->variant], *ids.items);
  else
    text_printf(call->text, "%s %zu breakpoints.\n", verbs[call->variant], ids.count);
  return true;
}

// Reads "N REST".
static Breakpoint *take_breakpoint(const Call *call, const char **rest) {
  const size_t length = strcspn(call->arguments, " \t");
  AUTO_FREE char *first = xstrndup(call->arguments, length);
  uint64_t id;
  *rest = skip_spaces(call->arguments + length);
  return parse_number(first, &id) ? need_breakpoint(call, id)
                                  : FAIL_NULL(call->error, "Give a breakpoint's number first.");
}

bool handle_ignore(const Call *call) {
  const char *rest;
  Breakpoint *breakpoint = take_breakpoint(call, &rest);
  uint64_t count;
  if (!breakpoint) return false;
  if (!parse_number(rest, &count)) return FAIL(call->error, "Say how many stops to let pass.");
  breakpoint->ignore_count = count;
  json_put(call->fields, "id", json_of_count(breakpoint->id));
  json_put(call->fields, "ignore", json_of_count(count));
  text_printf(call->text, "Breakpoint %u lets its next %lu stop%s pass.\n", breakpoint->id, count,
              plural(count));
  return true;
}

bool handle_condition(const Call *call) {
  const char *rest;
  Breakpoint *breakpoint = take_breakpoint(call, &rest);
  if (!breakpoint) return false;
  if (!breakpoint_set_condition(breakpoint, *rest ? rest : NULL, (size_t)(rest - call->arguments),
                                call->error))
    return false;
  run_plant(call->debugger->inferior);
  json_put(call->fields, "id", json_of_count(breakpoint->id));
  json_put(call->fields, "condition", json_of_text(breakpoint->condition_text));
  text_printf(call->text, "Breakpoint %u stops %s%s.\n", breakpoint->id, *rest ? "if " : "always", rest);
  return true;
}

static bool is_on_every_launch(const Breakpoint *breakpoint) {
  return breakpoint->location.kind == AT_LAUNCH && !breakpoint->location.name;
}

bool handle_break_on_launch(const Call *call) {
  Breakpoints *set = &call->debugger->breakpoints;
  const bool is_off = strcmp(call->arguments, "none") == 0;
  if (!is_off && strcmp(call->arguments, "application") != 0 && strcmp(call->arguments, "all") != 0)
    return FAIL(call->error, "Say \"application\" or \"none\".");
  for (size_t at = set->list.count; at--;)
    if (set->list.items[at].id && is_on_every_launch(&set->list.items[at]))
      breakpoints_remove(set, &set->list.items[at]);
  run_plant(call->debugger->inferior);
  Call as_break = *call;
  as_break.arguments = "-launch";
  as_break.variant = BREAK_LASTING;
  return is_off || handle_break(&as_break);
}

bool handle_info_breakpoints(const Call *call) {
  const bool lists_watches = call->variant == LIST_WATCHPOINTS;
  json_t *list = json_put_list(call->fields, lists_watches ? "watchpoints" : "breakpoints");
  VEC_EACH (breakpoint, call->debugger->breakpoints.list) {
    if (!breakpoint->id || (lists_watches && breakpoint->check.kind != CHECK_WATCH)) continue;
    AUTO_FREE char *pending = breakpoint_pending_reason(breakpoint);
    put_breakpoint(call, json_add_row(list), breakpoint);
    text_printf(call->text, "%u\t%s%s%s\t%s\t%lu hit%s\t", breakpoint->id, breakpoint->text,
                breakpoint->condition ? " if " : "", breakpoint->condition ? breakpoint->condition_text : "",
                !breakpoint->enabled    ? "off"
                : breakpoint->temporary ? "once"
                                        : "on",
                breakpoint->hits, plural(breakpoint->hits));
    if (breakpoint->check.kind)
      add_coverage(call, breakpoint);
    else
      add_binding(call->text, breakpoint, pending);
    const uint64_t skipped = breakpoint_skipped(breakpoint), unseen = breakpoint->unseen_blocks;
    const char *way = condition_way(call->debugger->inferior, breakpoint);
    if (way) text_printf(call->text, "; %s %s", breakpoint->condition ? "tested" : "read", way);
    if (breakpoint->dropped) text_printf(call->text, "; %s dropped", with_commas(breakpoint->dropped).text);
    if (skipped) text_printf(call->text, "; %s skipped", with_commas(skipped).text);
    if (unseen)
      text_printf(call->text, "; %s block%s may have passed unseen", with_commas(unseen).text,
                  plural(unseen));
    if (breakpoint->ignore_count) text_printf(call->text, "; ignores the next %lu", breakpoint->ignore_count);
    VEC_EACH (command, breakpoint->commands)
      text_printf(call->text, "%s %s", command == breakpoint->commands.items ? "; runs" : ";", *command);
    text_add(call->text, "\n");
  }
  text_align_columns(call->text, 0);
  if (!json_array_size(list))
    text_add(call->text,
             lists_watches
                 ? "No watchpoints: \"watch -l\" sets one, and \"info display\" lists the watched values.\n"
                 : "No breakpoints.\n");
  return true;
}
