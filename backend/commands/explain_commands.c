// The command that says why the GPU has stopped or hangs.
#include "backend/commands/barrier_commands.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/commands/record_commands.h"
#include "backend/control/explain.h"

enum { MOST_CULPRITS_LISTED = 1000 };

bool handle_explain(const Call *call) {
  static const char *const kinds[] = {
      [TROUBLE_NONE] = "none", [TROUBLE_FAULT] = "fault", [TROUBLE_HANG] = "hang"};
  AUTO_DRAFT Draft draft = draft_create();
  const bool is_for_all = same_text(call->arguments, "all");
  if (!explain_stop(call->debugger->inferior, call->debugger->ranks, is_for_all ? EFFORT_ALL : EFFORT_USUAL,
                    &draft, call->error))
    return false;
  AUTO_FREE Text text = {0};
  VEC_EACH (row, draft.rows)
    if (!row->is_detail) text_printf(&text, "%s%s", text.length ? " " : "", row->text);
  json_put(call->fields, "kind", json_string(kinds[draft.kind]));
  json_put(call->fields, "cause", json_of_text(cause_name(draft.cause)));
  json_put(call->fields, "base", json_of_text(draft.base));
  json_put(call->fields, "assertion", json_of_text(draft.assertion));
  json_put(call->fields, "file", json_of_text(draft.place.file));
  json_put(call->fields, "line", json_of_line(draft.place.line));
  json_t *list = json_put_list(call->fields, "culprits");
  for (size_t at = 0; at < MIN(draft.culprits.count, MOST_CULPRITS_LISTED); at++) {
    const Culprit *culprit = &draft.culprits.items[at];
    json_t *row = json_add_row(list);
    json_put_rank(row, call->debugger);
    json_put_thread(row, culprit->thread);
    json_put(row, "address", culprit->has_address ? json_of_address(culprit->address) : json_null());
  }
  json_put_barriers(call->fields, &draft);
  json_put_provenance(call, &draft);
  json_put(call->fields, "count", json_of_count(draft.culprits.count));
  json_put(call->fields, "count_is_partial", json_boolean(draft.is_cut_short));
  json_put(call->fields, "certain", json_boolean(draft.is_certain));
  json_put(call->fields, "text", json_of_text(text.data));
  draft_print(&draft, call->text);
  return true;
}
