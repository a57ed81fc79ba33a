#include "backend/commands/barrier_commands.h"

#include "backend/analysis/explain/barrier_list.h"
#include "backend/commands/handlers.h"
#include "backend/control/explain.h"

static json_t *json_if(bool is_known, int64_t number) {
  return is_known ? json_integer(number) : json_null();
}

void json_put_barriers(json_t *object, const Draft *draft) {
  static const char *const kinds[] = {[BARRIER_IN_MEMORY] = "mbarrier",
                                      [BARRIER_OF_BLOCK] = "barrier",
                                      [BARRIER_OF_CLUSTER] = "cluster-barrier"};
  json_t *list = json_put_list(object, "barriers");
  VEC_EACH (facts, draft->barriers) {
    const bool is_in_memory = facts->kind == BARRIER_IN_MEMORY;
    json_t *row = json_add_row(list);
    json_put(row, "kind", json_string(kinds[facts->kind]));
    json_put(row, "name", json_of_text(facts->name));
    json_put(row, "block", json_of_dim3(facts->block));
    json_put(row, "address", is_in_memory ? json_of_address(facts->address) : json_null());
    json_put(row, "phase", json_if(facts->has_state && is_in_memory, facts->state.phase));
    json_put(row, "expected", json_if(facts->has_state, facts->state.expected));
    json_put(row, "missing", json_if(facts->has_state, facts->state.missing));
    json_put(row, "bytes", json_if(facts->has_state && is_in_memory, facts->state.bytes));
    json_put(row, "waiting", json_of_count(facts->waiting));
  }
}

bool handle_info_barriers(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  Thread focus;
  if (!inferior_focused_thread(inferior, &focus, call->error)) return false;
  AUTO_DRAFT Draft draft = draft_create();
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  const char *before = progress_set(inferior->progress, "reading barriers");
  list_barriers(&analysis, inferior->gpu, inferior->sources, focus, &draft);
  progress_set(inferior->progress, before);
  if (progress_cancelled(inferior->progress)) return FAIL(call->error, "Cancelled.");
  json_put_barriers(call->fields, &draft);
  draft_print(&draft, call->text);
  explain_show(inferior, &draft, TOPIC_BARRIERS);
  return true;
}
