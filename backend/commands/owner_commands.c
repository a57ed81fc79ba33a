// Commands that say which files are library code, and which the user's own.
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/stop_report.h"
#include "backend/symbols/owner.h"

static const char *kind_of_code(bool is_library) { return is_library ? "library code" : "your code"; }

static void put_rule(json_t *object, const OwnerRule *rule) {
  json_put(object, "path", json_of_text(rule->path));
  json_put(object, "own", json_boolean(!rule->is_library));
}

// A dump's stop was placed as it was opened, before any command could have a say.
static void follow_rules(Debugger *debugger) {
  Inferior *inferior = debugger->inferior;
  host_view_forget(&inferior->host);
  if (inferior->is_core && !debugger->ranks) report_dump(inferior);
}

bool handle_set_owner(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name a folder or a file.");
  const OwnerRule *rule =
      owner_rule_set(&call->debugger->sources, call->arguments, call->variant == CODE_OF_LIBRARY);
  put_rule(call->fields, rule);
  text_printf(call->text, "%s is %s from now on.\n", rule->path, kind_of_code(rule->is_library));
  follow_rules(call->debugger);
  return true;
}

bool handle_unset_owner(const Call *call) {
  if (!*call->arguments) return FAIL(call->error, "Name the folder or the file of a rule.");
  if (!owner_rule_remove(&call->debugger->sources, call->arguments))
    return FAIL(call->error, "There is no rule for %s; \"show library-code\" lists them.", call->arguments);
  text_printf(call->text, "The rule for %s is gone.\n", call->arguments);
  follow_rules(call->debugger);
  return true;
}

void describe_owner(const Call *call, const char *file) {
  const Ownership found = source_ownership(&call->debugger->sources, file);
  json_put(call->fields, "own", json_boolean(found.owner == OWNER_USER));
  json_put(call->fields, "part_of", json_of_text(found.library));
  json_put(call->fields, "rule", json_of_text(found.rule ? found.rule->path : NULL));
  text_printf(call->text, "%s is %s", file, kind_of_code(found.owner != OWNER_USER));
  if (found.rule)
    text_printf(call->text, ", by your rule for %s", found.rule->path);
  else if (found.library)
    text_printf(call->text, ": it comes with %s", found.library);
  text_add(call->text, ".\n");
}

bool handle_show_owner(const Call *call) {
  if (*call->arguments) {
    json_put(call->fields, "file", json_of_text(call->arguments));
    describe_owner(call, call->arguments);
    return true;
  }

  text_add(call->text,
           "Library code is that of the CUDA toolkit, Thrust, CUB, libcu++, CUTLASS, CuTe, the system's\n"
           "headers, and installed Python packages.\n");
  json_t *list = json_put_list(call->fields, "rules");
  VEC_EACH (rule, call->debugger->sources.owner_rules) {
    put_rule(json_add_row(list), rule);
    text_printf(call->text, "By your rule, %s is %s.\n", rule->path, kind_of_code(rule->is_library));
  }
  if (!json_array_size(list))
    text_add(call->text, "\"set library-code PATH\" and \"set user-code PATH\" change that.\n");
  return true;
}
