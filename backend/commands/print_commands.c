// `print` and `output`, and the values that they leave behind.
#include <ctype.h>

#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/settings.h"

enum { VALUES_SHOWN = 10 };

// Reads "-pretty -elements 8 --". Without the last part, the arguments are an expression such as -x.
static bool take_options(const Call *call, const char **rest, Appearance *appearance) {
  const char *end = strstr(*rest, "-- ");
  if (**rest != '-' || !end || (end != *rest && (!isalpha((unsigned char)(*rest)[1]) || end[-1] != ' ')))
    return true;
  AUTO_FREE char *options = xstrndup(*rest, (size_t)(end - *rest));
  *rest = skip_spaces(end + strlen("--"));

  Preferences chosen = call->debugger->preferences;
  char *cursor = options;
  for (const char *name; (name = next_word(&cursor));) {
    const char *value = *skip_spaces(cursor) == '-' ? NULL : next_word(&cursor);
    if (!set_print_option(&chosen, name + 1, value ? value : "", call->error)) return false;
    note_if_idle_print_option(call, name + 1);
  }
  appearance->style = chosen.style;
  appearance->elements = chosen.elements;
  return true;
}

static void describe_void(const Call *call) {
  json_put(call->fields, "value", json_null());
  json_put(call->fields, "type", json_string("void"));
  json_put(call->fields, "reason", json_string("not set"));
  text_add(call->text, call->variant == PRINT_NAMED ? "void\n" : "void");
}

bool handle_print(const Call *call) {
  UserValues *kept = &call->debugger->user_values;
  const bool is_named = call->variant == PRINT_NAMED;
  FormatLetter letter;
  if (!parse_letter(call, &letter)) return false;
  Appearance appearance = usual_appearance(call, letter);
  const char *text = call->arguments;
  if (!take_options(call, &text, &appearance)) return false;
  if (!*text && kept->last_number) text = "$";

  AUTO_FOCUSED Focused focused = {0};
  const EvalContext *context = &focused.context;
  const Expression *expression = parse_span(call, &focused, span_of(text));
  if (!expression) return false;
  if (is_named) text_printf(call->text, "%s = ", text);
  const char *name = expression_lone_name(expression);
  if (name && user_value_is_void(context, name)) {
    describe_void(call);
    return true;
  }

  Value value;
  if (!evaluate_parsed(call, &focused, expression, &value)) return false;
  if (!put_value(call, context, value, letter, call->fields))
    return FAIL(call->error, "That is more than %s values; print a part of it.",
                with_commas(JSON_SCALARS).text);
  text_add(call->text, value_text(context, value, appearance));
  if (focused.stack.has_inferred) json_put(call->fields, "inferred", json_true());
  if (!is_named) return true;
  if (!letter) describe_held_value(call, context, name, call->fields, "holds");
  text_add(call->text, focused.stack.has_inferred ? " (inferred)\n" : "\n");
  json_put(call->fields, "history", json_of_count(user_values_record(kept, context, value)));
  return true;
}

static void describe_kept(const Call *call, json_t *list, const char *name) {
  AUTO_FOCUSED Focused focused = {0};
  open_context(call, &focused);
  json_t *row = json_add_row(list);
  json_put(row, "name", json_of_text(name));
  Error too_large;
  Value value;
  if (user_value_lookup(&focused.context, name, &value, &too_large))
    describe_value(call, &focused.context, name, value, FORMAT_NATURAL, row);
  else
    text_printf(call->text, "%s\n", too_large.message);
}

bool handle_show_values(const Call *call) {
  const UserValues *kept = &call->debugger->user_values;
  json_t *list = json_put_list(call->fields, "values");
  for (uint64_t back = MIN(kept->last_number, VALUES_SHOWN); back--;)
    describe_kept(call, list, label_format("$%lu", kept->last_number - back).text);
  if (!kept->last_number) text_add(call->text, "\"print\" has shown no value yet.\n");
  return true;
}

bool handle_show_convenience(const Call *call) {
  const UserValues *kept = &call->debugger->user_values;
  json_t *list = json_put_list(call->fields, "values");
  VEC_EACH (variable, kept->variables) describe_kept(call, list, variable->name);
  if (!kept->variables.count) text_add(call->text, "There are none; \"set $name = EXPR\" makes one.\n");
  return true;
}

bool handle_init_if_undefined(const Call *call) {
  AUTO_FREE char *head = xstrndup(call->arguments, strcspn(call->arguments, "="));
  const char *name = trim(head);
  if (dollar_kind(name) != DOLLAR_VARIABLE)
    return FAIL(call->error,
                "Give a convenience variable and its value, as in \"init-if-undefined $n = 0\".");
  const bool is_set = user_values_variable(&call->debugger->user_values, name);
  return is_set || handle_set_variable(call);
}
