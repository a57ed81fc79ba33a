// Commands that show and change values.
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

bool parse_letter(const Call *call, FormatLetter *letter) {
  *letter = (FormatLetter)*call->modifier;
  return !*letter || (!call->modifier[1] && strchr(FORMAT_LETTERS, (int)*letter)) ||
         FAIL(call->error, "/%s is not a format; they are x, z, d, u, o, t, c, f and a.", call->modifier);
}

const Expression *parse_arguments(const Call *call, Arena *arena) {
  return *call->arguments ? expression_parse(arena, call->arguments, call->error)
                          : FAIL_NULL(call->error, "Give an expression.");
}

bool evaluate_arguments(const Call *call, Focused *focused, Value *value) {
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = parse_arguments(call, arena);
  if (!expression || !focused_open(focused, call->debugger->inferior, call->error)) return false;
  arena_hold(focused->context.arena, arena);
  call->debugger->inferior->write_serial += expression_assigns(expression);
  Evaluation evaluation = expression_evaluate(&focused->context, expression, value, call->error);
  // It may be a __device__ variable of a module that nothing has needed yet.
  if (evaluation == NO_SUCH_NAME && inferior_load_all_code(call->debugger->inferior))
    evaluation = expression_evaluate(&focused->context, expression, value, call->error);
  return evaluation == EVALUATED;
}

// Puts `value`, `type` and `reason` in `object`, and adds a line of text.
static bool describe_value(const Call *call, const EvalContext *context, const char *name, Value value,
                           FormatLetter letter, json_t *object) {
  const Formatted whole =
      format_value(context, value, (Format){letter, call->wants_json ? JSON_SCALARS : 1, false});
  const bool is_cut = whole.is_cut && call->wants_json, is_known = whole.availability == KNOWN && !is_cut;
  json_put(object, "value", json_of_text(is_known ? whole.text : NULL));
  json_put(object, "type",
           json_of_text(value.type->kind == TYPE_UNKNOWN ? NULL : type_name(context->arena, value.type)));
  json_put(object, "reason",
           json_of_text(is_known ? NULL
                        : is_cut ? "too large"
                                 : availability_text(whole.availability)));
  Bits address;
  if (value.type->kind == TYPE_POINTER && value_bits(context, value, &address) == KNOWN) {
    const Space space = value_resolve_pointer(context, value.type, (uint64_t)address).space;
    json_put(object, "space", json_of_text(space == SPACE_GENERIC ? NULL : space_name(space)));
  }
  text_printf(call->text, "%s = %s\n", name,
              format_value(context, value, (Format){letter, TEXT_SCALARS, true}).text);
  return !is_cut;
}

bool handle_print(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  FormatLetter letter;
  Value value;
  if (!parse_letter(call, &letter) || !evaluate_arguments(call, &focused, &value)) return false;
  return describe_value(call, &focused.context, call->arguments, value, letter, call->fields) ||
         FAIL(call->error, "That is more than %s values; print a part of it.",
              with_commas(JSON_SCALARS).text);
}

bool handle_set_variable(const Call *call) {
  AUTO_ARENA Arena *arena = arena_create();
  const Expression *expression = parse_arguments(call, arena);
  if (!expression) return false;
  if (!expression_assigns(expression))
    return FAIL(call->error, "Say what to change and to what, as in \"set var total = 0\".");
  AUTO_FOCUSED Focused focused = {0};
  Value value;
  if (!evaluate_arguments(call, &focused, &value)) return false;
  const char *place = trim(arena_strndup(arena, call->arguments, expression_place_length(expression)));
  describe_value(call, &focused.context, place, value, FORMAT_NATURAL, call->fields);
  return true;
}

bool handle_info_variables(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, call->debugger->inferior, call->error)) return false;
  const bool wants_arguments = call->variant == LIST_ARGUMENTS,
             has_debug_info = frame_has_debug_info(&focused.context);
  AUTO_FREE NamedValues variables = frame_variables(&focused.context);
  json_t *list = json_put_list(call->fields, "variables");
  VEC_EACH (variable, variables) {
    if (variable->is_parameter != wants_arguments) continue;
    json_t *row = json_add_row(list);
    json_put(row, "name", json_of_text(variable->name));
    json_put(row, "shadowed", json_boolean(variable->is_shadowed));
    describe_value(call, &focused.context,
                   variable->is_shadowed
                       ? arena_format(focused.context.arena, "%s (shadowed)", variable->name)
                       : variable->name,
                   variable->value, FORMAT_NATURAL, row);
  }
  json_put(call->fields, "reason",
           json_of_text(has_debug_info ? NULL : availability_text(UNKNOWN_NO_DEBUG_INFO)));
  if (!has_debug_info)
    text_add(call->text, json_array_size(list) ? "(the kernel's raw parameters: names need -G)\n"
                                               : "No debug info: variables need -G.\n");
  else if (!json_array_size(list))
    text_printf(call->text, "No %s.\n", wants_arguments ? "arguments" : "locals");
  return true;
}

static json_t *display_row(json_t *list, const Display *display) {
  json_t *row = json_add_row(list);
  json_put(row, "id", json_of_count(display->id));
  json_put(row, "expression", json_of_text(display->expression));
  return row;
}

static void describe_display(const Call *call, const EvalContext *context, const Display *display,
                             json_t *row) {
  Error error;
  const Expression *expression = expression_parse(context->arena, display->expression, &error);
  Value value;
  const Evaluation evaluation = expression_evaluate(context, expression, &value, &error);
  if (evaluation != EVALUATED) value = value_unknown(&type_unknown, UNKNOWN_NOT_IN_SCOPE);
  const char *name = arena_format(context->arena, "%u: %s", display->id, display->expression);
  if (evaluation != NOT_VALID) {
    describe_value(call, context, name, value, (FormatLetter)display->format, row);
    return;
  }
  json_put(row, "value", json_null());
  json_put(row, "reason", json_of_text(error.message));
  text_printf(call->text, "%s = <%s>\n", name, error.message);
}

void describe_displays(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!call->debugger->displays.count || !focused_open(&focused, call->debugger->inferior, &ignored)) return;
  json_t *list = json_put_list(call->fields, "displays");
  VEC_EACH (display, call->debugger->displays)
    describe_display(call, &focused.context, display, display_row(list, display));
}

bool handle_display(const Call *call) {
  Debugger *debugger = call->debugger;
  if (!*call->arguments) {
    describe_displays(call);
    return true;
  }
  AUTO_ARENA Arena *arena = arena_create();
  FormatLetter letter;
  const Expression *expression = parse_letter(call, &letter) ? parse_arguments(call, arena) : NULL;
  if (!expression) return false;
  if (expression_assigns(expression))
    return FAIL(call->error, "A watched expression cannot assign; == compares.");
  const Display display = {++debugger->last_display_id, xstrdup(call->arguments), (char)letter};
  VEC_PUSH(debugger->displays, display);
  json_put(call->fields, "id", json_of_count(display.id));
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (focused_open(&focused, debugger->inferior, &ignored))
    describe_display(call, &focused.context, &display, call->fields);
  else
    text_printf(call->text, "%u: %s will be shown at each stop.\n", display.id, display.expression);
  return true;
}

bool handle_undisplay(const Call *call) {
  Debugger *debugger = call->debugger;
  AUTO_FREE Addresses ids = {0};
  if (!parse_numbers(call, &ids)) return false;
  VEC_EACH (id, ids) {
    bool exists = false;
    VEC_EACH (display, debugger->displays) exists |= display->id == *id;
    if (!exists) return FAIL(call->error, "There is no watched value %lu.", *id);
  }
  for (size_t at = debugger->displays.count; at--;) {
    if (ids.count && !addresses_contain(&ids, debugger->displays.items[at].id)) continue;
    free(debugger->displays.items[at].expression);
    VEC_REMOVE(debugger->displays, at);
  }
  return true;
}

bool handle_info_display(const Call *call) {
  json_t *list = json_put_list(call->fields, "displays");
  VEC_EACH (display, call->debugger->displays) {
    display_row(list, display);
    text_printf(call->text, "%u: %s\n", display->id, display->expression);
  }
  if (!json_array_size(list)) text_add(call->text, "No values are watched.\n");
  return true;
}
