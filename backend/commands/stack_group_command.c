// The command that splits threads by their whole stacks.
#include "backend/analysis/explain/own_place.h"
#include "backend/analysis/explain/stack_groups.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/explain.h"

static const char *call_text(Arena *arena, const SourcePosition *place) {
  return arena_format(arena, "%s %s", function_text(arena, place->function),
                      place_text(arena, place_line(place)));
}

// A short stack is one row. A longer one is headed by the user's own frame, and has a row for each, with the
// place first.
static void add_group(Draft *draft, const Sources *sources, const StackGroup *group) {
  enum { LONGEST_ROW = 100 };
  Arena *arena = draft->arena;
  const AnswerRow head = {.has_thread = true, .thread = group->first};
  const char *count = arena_format(arena, "%s thread%s, %s: ", with_commas(group->threads).text,
                                   plural(group->threads), state_name(group->state));
  AUTO_FREE Text row = {0};
  text_add(&row, count);
  for (size_t at = 0; at < group->depth; at++)
    text_printf(&row, "%s%s", at ? ", from " : "", call_text(arena, &group->places[at]));
  if (row.length <= LONGEST_ROW || group->depth < 2) {
    draft_add(draft, head, row.data);
    return;
  }

  const SourcePosition *own = &group->places[own_level(sources, group->places, group->depth)];
  draft_add(draft, head,
            arena_format(arena, "%s%s, in %s", count, place_text(arena, place_line(own)),
                         function_text(arena, own->function)));
  for (size_t at = 0; at < group->depth; at++)
    draft_add(draft, (AnswerRow){.is_detail = true},
              arena_format(arena, "#%zu %s in %s", at, place_text(arena, place_line(&group->places[at])),
                           function_text(arena, group->places[at].function)));
}

static void put_group(json_t *row, const Debugger *debugger, const StackGroup *group) {
  json_t *frames = json_put_list(row, "frames");
  for (const SourcePosition *place = group->places; place < group->places + group->depth; place++)
    json_put_place(json_add_row(frames), place->function, place_line(place));
  json_put(row, "threads", json_of_count(group->threads));
  json_put(row, "state", json_string(state_name(group->state)));
  json_put_rank(row, debugger);
  json_put_thread(row, group->first);
}

bool handle_stack_groups(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  const bool is_for_all = same_text(call->arguments, "all");
  Thread focus = {0};
  if (*call->arguments && !is_for_all) return FAIL(call->error, "Only \"all\" can follow \"stacks\".");
  if (!inferior_need_stop(inferior, call->error)) return false;
  if (!is_for_all && !inferior_focused_thread(inferior, &focus, call->error)) return false;

  AUTO_DRAFT Draft draft = draft_create();
  const char *before = progress_set(inferior->progress, "reading stacks");
  AUTO_FREE StackGroups groups =
      group_by_stack(inferior_inspector(inferior), inferior->survey, focus, inferior->progress, draft.arena);
  progress_set(inferior->progress, before);
  if (progress_cancelled(inferior->progress)) return FAIL(call->error, "Cancelled.");

  json_t *list = json_put_list(call->fields, "groups");
  VEC_EACH (group, groups) {
    put_group(json_add_row(list), call->debugger, group);
    add_group(&draft, inferior->sources, group);
  }
  draft_print(&draft, call->text);
  explain_show(inferior, &draft, TOPIC_STACKS);
  return true;
}
