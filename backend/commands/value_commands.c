// Commands that show and change values.
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/values/format.h"
#include "backend/values/optimised.h"
#include "backend/values/variables.h"

bool parse_letter(const Call *call, FormatLetter *letter) {
  // gdb's /r switches its pretty-printers off.
  const char *modifier = call->modifier + (*call->modifier == 'r');
  *letter = (FormatLetter)*modifier;
  return !*letter || (!modifier[1] && strchr(FORMAT_LETTERS, (int)*letter)) ||
         FAIL(call->error, "/%s is not a format; they are x, z, d, u, o, t, c, f, a and s.", call->modifier);
}

const Expression *parse_arguments(const Call *call, Arena *arena) {
  return *call->arguments ? expression_parse(arena, call->arguments, call->error)
                          : FAIL_NULL(call->error, "Give an expression.");
}

bool handle_set_variable(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  const Expression *expression = parse_span(call, &focused, span_of(call->arguments));
  if (!expression) return false;
  if (!expression_assigns(expression))
    return FAIL(call->error, "Say what to change and to what, as in \"set var total = 0\".");
  Value value;
  if (!evaluate_parsed(call, &focused, expression, &value)) return false;
  // Scripts count with these, and their output is to be only what they print.
  if (expression_sets_user_variable(expression)) {
    put_value(call, &focused.context, value, FORMAT_NATURAL, call->fields);
    return true;
  }
  const char *place =
      trim(arena_strndup(focused.context.arena, call->arguments, expression_place_length(expression)));
  describe_value(call, &focused.context, place, value, FORMAT_NATURAL, call->fields);
  return true;
}

static const char *note_on_optimised_code(const EvalContext *context, const json_t *list,
                                          bool are_arguments) {
  if (!are_arguments && optimised_source_is_edited(context))
    return "No debug info, and no local is inferred: the source has changed since it was compiled.\n";
  if (!json_array_size(list)) return "No debug info: variables need -G.\n";
  if (!are_arguments) return "(worked out from the source: any other locals need -G)\n";
  for (size_t at = 0; at < json_array_size(list); at++)
    if (json_object_get(json_array_get(list, at), "source_name")) return "";
  return "(the kernel's raw parameters: names need its source, or -G)\n";
}

bool handle_info_variables(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  AUTO_NAME_PATTERN NamePattern pattern = {0};
  if (!name_pattern_parse(call, &pattern) ||
      !focused_open_either(&focused, call->debugger->inferior, call->error))
    return false;
  const bool wants_arguments = call->variant == LIST_ARGUMENTS,
             has_debug_info = frame_has_debug_info(&focused.context);
  json_t *list = json_put_list(call->fields, "variables");
  describe_variables(call, &focused.context, wants_arguments ? LIST_ARGUMENTS : LIST_LOCALS, &pattern, "",
                     list);
  json_put(call->fields, "reason",
           json_of_text(has_debug_info ? NULL : availability_text(UNKNOWN_NO_DEBUG_INFO)));
  if (!has_debug_info && focused.stack.host)
    text_add(call->text, "No debug info: host variables need -g.\n");
  else if (!has_debug_info)
    text_add(call->text, note_on_optimised_code(&focused.context, list, wants_arguments));
  else if (!json_array_size(list))
    text_printf(call->text, "No %s%s.\n", pattern.is_given ? "such " : "",
                wants_arguments ? "arguments" : "locals");
  return true;
}

static json_t *display_row(json_t *list, const Display *display) {
  json_t *row = json_add_row(list);
  json_put(row, "id", json_of_count(display->id));
  json_put(row, "expression", json_of_text(display->expression));
  return row;
}

static void add_instruction(const Call *call, const EvalContext *context, Value address) {
  Bits pc;
  Error error;
  json_auto_t *fields = json_object();
  Call inner = *call;
  inner.fields = fields;
  inner.error = &error;
  if (type_is_scalar(address.type) && value_bits(context, address, &pc) == KNOWN &&
      !describe_instructions(&inner, (uint64_t)pc, 1))
    text_printf(call->text, "%s\n", error.message);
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
    if (display->format == FORMAT_INSTRUCTION) add_instruction(call, context, value);
    return;
  }
  json_put(row, "value", json_null());
  json_put(row, "reason", json_of_text(error.message));
  text_printf(call->text, "%s = <%s>\n", name, error.message);
}

void describe_displays(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!call->debugger->displays.count || !focused_open_either(&focused, call->debugger->inferior, &ignored))
    return;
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
  if (focused_open_either(&focused, debugger->inferior, &ignored))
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
