// Commands that say how the program is started, and how gputui behaves.
#include "backend/base/file.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/output.h"
#include "backend/commands/settings.h"

static bool need_program(const Call *call) {
  return call->debugger->invocation.launch.arguments ||
         FAIL(call->error, "That is for a program that gputui launches.");
}

bool set_arguments(const Call *call) {
  return need_program(call) &&
         invocation_set_arguments(&call->debugger->invocation, call->arguments, call->error);
}

bool handle_arguments(const Call *call) {
  if (!(call->variant == SETTING_SET ? set_arguments(call) : need_program(call))) return false;
  AUTO_FREE char *arguments = invocation_arguments(&call->debugger->invocation);
  json_put(call->fields, "args", json_of_text(arguments));
  text_printf(call->text, *arguments ? "The next run gets: %s\n" : "The next run gets no arguments.%s\n",
              arguments);
  return true;
}

static bool show_environment(const Call *call) {
  Strings variables = invocation_environment(&call->debugger->invocation);
  json_t *object = json_object();
  json_put(call->fields, "environment", object);
  VEC_EACH (variable, variables) {
    const size_t length = strcspn(*variable, "=");
    AUTO_FREE char *name = xstrndup(*variable, length);
    if (!(*variable)[length] || (*call->arguments && strcmp(name, call->arguments) != 0)) continue;
    json_put(object, name, json_of_text(*variable + length + 1));
    text_printf(call->text, "%s\n", *variable);
  }
  strings_free(&variables);
  if (!call->text->length) text_printf(call->text, "%s is not set.\n", call->arguments);
  return true;
}

bool handle_environment(const Call *call) {
  if (!need_program(call)) return false;
  if (call->variant == SETTING_SHOW) return show_environment(call);
  const size_t length = strcspn(call->arguments, "= \t");
  AUTO_FREE char *name = xstrndup(call->arguments, length);
  const char *value = skip_spaces(call->arguments + length);
  if (!length) return FAIL(call->error, "Name a variable.");
  if (call->variant == SETTING_UNSET && *value) return FAIL(call->error, "Name one variable, with no value.");
  value = call->variant == SETTING_UNSET ? NULL : skip_spaces(value + (*value == '='));
  invocation_set_variable(&call->debugger->invocation, name, value);
  json_put(call->fields, "name", json_of_text(name));
  json_put(call->fields, "value", json_of_text(value));
  text_printf(call->text, "The next run has %s%s%s.\n", name, value ? "=" : " unset", value ? value : "");
  return true;
}

bool handle_set_launch_stacks(const Call *call) {
  bool is_on;
  if (!need_program(call) || !parse_on_or_off(call->arguments, &is_on, call->error)) return false;
  call->debugger->invocation.launch.wants_launch_stacks = is_on;
  text_printf(call->text, "The next run keeps the host's stack of each launch%s.\n",
              is_on ? "" : " only if it has a breakpoint");
  return true;
}

bool handle_set_launch_blocking(const Call *call) {
  bool is_on;
  if (!parse_switch(call->arguments, &is_on, call->error)) return false;
  if (!call->debugger->invocation.launch.arguments)
    return describe_as_idle(call, "cuda launch_blocking", "it is for a program that gputui launches");
  Call as_variable = *call;
  as_variable.arguments = is_on ? "CUDA_LAUNCH_BLOCKING=1" : "CUDA_LAUNCH_BLOCKING=0";
  return handle_environment(&as_variable);
}

bool handle_target(const Call *call) {
  const char *open = call->debugger->core_path;
  if (!open || !file_is_same(open, call->arguments))
    return FAIL(call->error, "A dump is opened as gputui starts: run \"gputui %s\".",
                *call->arguments ? call->arguments : "FILE");
  json_put(call->fields, "file", json_of_text(open));
  text_printf(call->text, "%s is open.\n", open);
  return true;
}

bool handle_show_confirm(const Call *call) {
  describe_setting(call, "confirm", call->debugger->skips_questions ? "off" : "on");
  return true;
}

bool handle_set_confirm(const Call *call) {
  bool is_on = true;
  if (*call->arguments && !parse_on_or_off(call->arguments, &is_on, call->error)) return false;
  call->debugger->skips_questions = !is_on;
  json_put(call->fields, "confirm", json_boolean(is_on));
  text_printf(call->text, "A key that ends or restarts the program %s.\n",
              is_on ? "asks first" : "does not ask");
  return true;
}
