// Commands about the program's file, which work before it has run.
#include "backend/base/file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/symbols/fatbin_summary.h"

enum { MOST_NAMES_SHOWN = 20 };

// PTX is compiled only when it is loaded, so only cubins can tell that something is absent.
static void put_finding(const Call *call, json_t *row, const char *key,
                        const FatbinArchitecture *architecture, bool is_found) {
  const bool is_known = is_found || (architecture->cubins && !architecture->unread);
  json_put(row, key, is_known ? json_boolean(is_found) : json_null());
  text_printf(call->text, "\t%s", !is_known ? "unknown" : is_found ? "yes" : "no");
}

static void put_architectures(const Call *call, const FatbinSummary *summary) {
  json_t *list = json_put_list(call->fields, "architectures");
  const size_t from = call->text->length;
  if (summary->architectures.count) text_add(call->text, "architecture\tcubins\tPTX\tlines\tvariables\n");
  VEC_EACH (architecture, summary->architectures) {
    const Label name = fatbin_architecture_name(architecture);
    json_t *row = json_add_row(list);
    json_put(row, "name", json_of_text(name.text));
    json_put(row, "cubins", json_of_count(architecture->cubins));
    json_put(row, "ptx", json_of_count(architecture->ptx));
    text_printf(call->text, "%s\t%zu\t%zu", name.text, architecture->cubins, architecture->ptx);
    put_finding(call, row, "lines", architecture, architecture->has_lines);
    put_finding(call, row, "variables", architecture, architecture->has_variables);
    text_add(call->text, "\n");
  }
  text_align_columns(call->text, from);
}

static void put_names(const Call *call, const char *key, const char *title, const Strings *names) {
  json_t *list = json_put_list(call->fields, key);
  if (names->count) text_printf(call->text, "%s:\n", title);
  for (size_t at = 0; at < names->count; at++) {
    if (call->wants_json) json_array_append_new(list, json_of_text(names->items[at]));
    if (at < MOST_NAMES_SHOWN) text_printf(call->text, "  %s\n", names->items[at]);
  }
  if (names->count > MOST_NAMES_SHOWN)
    text_printf(call->text, "  and %s more\n", with_commas(names->count - MOST_NAMES_SHOWN).text);
}

static const char *advice_for(const FatbinSummary *summary) {
  bool has_cubins = false, has_lines = false, has_variables = false;
  VEC_EACH (architecture, summary->architectures) {
    has_cubins |= architecture->cubins > 0;
    has_lines |= architecture->has_lines;
    has_variables |= architecture->has_variables;
  }
  if (summary->note || has_variables) return summary->note;
  if (!summary->architectures.count)
    return "It holds no GPU code; it may load some from a library, or compile some as it runs.";
  if (!has_cubins) return "It holds only PTX, which the driver compiles when the program runs.";
  return has_lines ? "Build it with -G to see variables."
                   : "Build it with -lineinfo to see source lines, or with -G for variables too.";
}

bool handle_info_cuda_program(const Call *call) {
  if (!*call->arguments && call->debugger->inferior->is_core)
    return FAIL(call->error,
                "A dump does not name its program; give a file, as in \"info cuda program ./app\".");
  const Label attached = label_format("/proc/%d/exe", call->debugger->inferior->attached_pid);
  const char *name = *call->arguments ? call->arguments
                     : call->debugger->inferior->attached_pid
                         ? attached.text
                         : call->debugger->invocation.launch.arguments[0];
  AUTO_FREE char *found = *call->arguments ? NULL : path_find_program(name);
  const char *path = found ? found : name;
  AUTO_SUMMARY FatbinSummary summary = {0};
  if (!fatbin_describe(path, &summary, call->error)) return false;
  json_put(call->fields, "file", json_of_text(path));
  text_printf(call->text, "%s\n", path);
  put_architectures(call, &summary);
  put_names(call, "kernels", "Kernels", &summary.kernels);
  put_names(call, "sources", "Sources", &summary.files);
  const char *advice = advice_for(&summary);
  json_put(call->fields, "note", json_of_text(advice));
  if (advice) text_printf(call->text, "%s\n", advice);
  return true;
}
