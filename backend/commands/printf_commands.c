// `echo`, `printf` and `eval`: text that the user lays out.
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/script.h"
#include "backend/values/printout.h"

static bool put_text(const Call *call) {
  json_put(call->fields, "text", json_of_text(text_string(call->text)));
  return true;
}

bool handle_echo(const Call *call) {
  text_add_unescaped(call->text, call->arguments, '\0');
  return put_text(call);
}

static bool lay_out(const Call *call, Text *text) {
  AUTO_FOCUSED Focused focused = {0};
  open_context(call, &focused);
  const Printout *printout = printout_parse(focused.context.arena, call->arguments, call->error);
  if (!printout) return false;
  for (size_t at = 0; at < printout->count; at++) {
    const PrintField *field = &printout->fields[at];
    Value value;
    text_add(text, field->before);
    if (!evaluate_parsed(call, &focused, field->expression, &value) ||
        !conversion_apply(&field->conversion, &focused.context, value, text, call->error))
      return false;
  }
  text_add(text, printout->after);
  return true;
}

bool handle_printf(const Call *call) { return lay_out(call, call->text) && put_text(call); }

bool handle_eval(const Call *call) {
  AUTO_FREE Text line = {0};
  return lay_out(call, &line) && script_enter(call->script, text_string(&line), call->error);
}
