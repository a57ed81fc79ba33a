#include "backend/commands/evaluation.h"

#include "backend/commands/output.h"
#include "backend/values/container_uses.h"
#include "backend/values/operators.h"
#include "backend/values/typed_registers.h"
#include "backend/values/variables.h"

Span take_until_comma(const char **cursor) {
  const char *start = *cursor, *at = start + expression_length(start);
  *cursor = *at ? at + 1 : NULL;
  return (Span){.start = start, .length = (size_t)(at - start)};
}

void open_context(const Call *call, Focused *focused) {
  Error ignored;
  if (focused->context.arena || focused_open_either(focused, call->debugger->inferior, &ignored)) return;
  focused->stack = (Stack){.inspector = inferior_inspector(call->debugger->inferior)};
  focused->context = (EvalContext){.arena = arena_create(), .stack = &focused->stack};
}

const Expression *parse_span(const Call *call, Focused *focused, Span span) {
  open_context(call, focused);
  const char *text = arena_strndup(focused->context.arena, span.start, span.length);
  if (!*skip_spaces(text)) return FAIL_NULL(call->error, "Give an expression.");
  const Expression *expression = expression_parse(focused->context.arena, text, call->error);
  if (!expression && call->error->column) call->error->column += (size_t)(span.start - call->arguments);
  return expression;
}

static bool evaluate_without_thread(const Call *call, Focused *focused, const Expression *expression,
                                    Value *value) {
  const Evaluation evaluation = expression_evaluate(&focused->context, expression, value, call->error);
  const bool is_unread = evaluation == EVALUATED && value->storage == STORED_IN_MEMORY && !value->contents;
  if (evaluation != NO_SUCH_NAME && !is_unread && !focused->stack.has_used_thread)
    return evaluation == EVALUATED;
  // This says why there is none.
  Thread thread;
  inferior_focused_thread(call->debugger->inferior, &thread, call->error);
  return false;
}

bool evaluate_parsed(const Call *call, Focused *focused, const Expression *expression, Value *value) {
  Inferior *inferior = call->debugger->inferior;
  inferior->write_serial += expression_changes_program(expression);
  inferior->presentation->assignments += expression_assigns(expression);
  if (!context_has_frame(&focused->context)) return evaluate_without_thread(call, focused, expression, value);
  Evaluation evaluation =
      expression_evaluate_with_functions(&focused->context, expression, value, call->error);
  // It may be a __device__ variable of a module that nothing has needed yet.
  if (evaluation == NO_SUCH_NAME && !focused->stack.host && inferior_load_all_code(inferior))
    evaluation = expression_evaluate_with_functions(&focused->context, expression, value, call->error);
  return evaluation == EVALUATED;
}

bool evaluate_span(const Call *call, Focused *focused, Span span, Value *value) {
  const Expression *expression = parse_span(call, focused, span);
  return expression && evaluate_parsed(call, focused, expression, value);
}

bool evaluate_address(const Call *call, Focused *focused, Span span, Address *address, const Type **pointee) {
  const EvalContext *context = &focused->context;
  Value value;
  if (!evaluate_span(call, focused, span, &value)) return false;
  value = value_decay(context, container_contents(context, value));
  const bool is_pointer = value.type->kind == TYPE_POINTER;
  if (!is_pointer && value.type->kind != TYPE_INTEGER && value.type->kind != TYPE_UNKNOWN)
    return FAIL(call->error, "\"%s\" needs an address, not %s; & gives one.", call->name,
                type_name(context->arena, value.type));

  Bits bits;
  const Availability availability = value_bits(context, value, &bits);
  if (availability != KNOWN)
    return FAIL(call->error, "The address is not known: %s.", availability_text(availability));
  *address = (Address){.space = value.type->space, .offset = (uint64_t)bits};
  if (pointee) *pointee = is_pointer ? value.type->target : &type_void;
  return true;
}

bool evaluate_truth(const Call *call, Span span, bool *truth) {
  AUTO_FOCUSED Focused focused = {0};
  Value value;
  if (!evaluate_span(call, &focused, span, &value) ||
      !apply_unary(&focused.context, OP_NOT, container_pointer(&focused.context, value), &value, call->error))
    return false;
  Number is_false;
  const Availability availability = value_number(&focused.context, value, &is_false);
  *truth = !number_is_true(is_false);
  return availability == KNOWN ||
         FAIL(call->error, "The condition is not known: %s.", availability_text(availability));
}

Appearance usual_appearance(const Call *call, FormatLetter letter) {
  const Preferences *preferences = &call->debugger->preferences;
  return (Appearance){.letter = letter, .style = preferences->style, .elements = preferences->elements};
}

const char *value_text(const EvalContext *context, Value value, Appearance appearance) {
  const Format format = {.letter = appearance.letter, .most_scalars = appearance.elements, .annotate = true};
  return format_in_style(context, value, format, appearance.style).text;
}

bool put_value(const Call *call, const EvalContext *context, Value value, FormatLetter letter,
               json_t *object) {
  const Formatted whole = format_value(
      context, value, (Format){.letter = letter, .most_scalars = call->wants_json ? JSON_SCALARS : 1});
  const bool is_cut = whole.is_cut && call->wants_json, is_known = whole.availability == KNOWN && !is_cut;
  const char *reason = is_cut ? "too large" : availability_text(whole.availability);
  json_put(object, "value", json_of_text(is_known ? whole.text : NULL));
  json_put(object, "type",
           json_of_text(value.type->kind == TYPE_UNKNOWN ? NULL : type_name(context->arena, value.type)));
  json_put(object, "reason", json_of_text(is_known ? NULL : reason));
  Bits address;
  if (value.type->kind == TYPE_POINTER && value_bits(context, value, &address) == KNOWN) {
    const Space space = value_resolve_pointer(context, value.type, (uint64_t)address).space;
    json_put(object, "space", json_of_text(space == SPACE_GENERIC ? NULL : space_name(space)));
  }
  return !is_cut;
}

bool describe_value(const Call *call, const EvalContext *context, const char *name, Value value,
                    FormatLetter letter, json_t *object) {
  text_printf(call->text, "%s = %s\n", name, value_text(context, value, usual_appearance(call, letter)));
  return put_value(call, context, value, letter, object);
}

void describe_held_value(const Call *call, const EvalContext *context, const char *name, json_t *object,
                         const char *key) {
  Value value;
  Bits bits;
  if (!typed_register(context, name, &value) || value_bits(context, value, &bits) != KNOWN) return;
  json_t *held = json_object();
  json_put(object, key, held);
  put_value(call, context, value, FORMAT_NATURAL, held);
  const char *kind = value.type->kind == TYPE_POINTER ? "pointer" : type_name(context->arena, value.type);
  text_printf(call->text, " (%s %s)", kind,
              value_text(context, value, usual_appearance(call, FORMAT_NATURAL)));
}

// Scripts know it by its number, and with the type that goes with that.
static void put_named_parameter(const Call *call, const EvalContext *context, const NamedValue *parameter,
                                json_t *row) {
  json_put(row, "source_name", json_of_text(parameter->name));
  json_put(row, "source_type", json_incref(json_object_get(row, "type")));
  json_put(row, "source_value", json_incref(json_object_get(row, "value")));
  json_put(row, "name", json_of_text(parameter->raw_name));
  put_value(call, context, parameter->raw, FORMAT_NATURAL, row);
}

void describe_variables(const Call *call, const EvalContext *context, VariablesVariant which,
                        const NamePattern *pattern, const char *indent, json_t *list) {
  AUTO_FREE NamedValues variables = frame_variables(context);
  VEC_EACH (variable, variables) {
    if (variable->is_parameter != (which == LIST_ARGUMENTS) || !name_pattern_matches(pattern, variable->name))
      continue;
    json_t *row = json_add_row(list);
    json_put(row, "name", json_of_text(variable->name));
    json_put(row, "shadowed", json_boolean(variable->is_shadowed));
    const char *remark = variable->is_shadowed ? " (shadowed)" : "";
    if (variable->is_inferred) {
      json_put(row, "inferred", json_true());
      remark = " (inferred)";
    }
    const char *name =
        arena_format(context->arena, "%s%s%s", indent, variable_expression(context->arena, variable), remark);
    describe_value(call, context, name, variable->value, FORMAT_NATURAL, row);
    if (variable->raw_name) put_named_parameter(call, context, variable, row);
  }
}

const char *arguments_text(const EvalContext *context) {
  enum { ARGUMENT_SCALARS = 4 };
  if (!frame_has_debug_info(context)) return "";
  AUTO_FREE NamedValues variables = frame_variables(context);
  AUTO_FREE Text text = {0};
  VEC_EACH (variable, variables)
    if (variable->is_parameter)
      text_printf(&text, "%s%s=%s", text.length ? ", " : "", variable->name,
                  format_value(context, variable->value, (Format){.most_scalars = ARGUMENT_SCALARS}).text);
  return arena_format(context->arena, "(%s)", text_string(&text));
}
