#include "backend/commands/survey_table.h"

#include "backend/commands/output.h"

void table_close(Table *table) {
  if (!table->arena) return;
  text_align_columns(table->call->text, 0);
  if (*table->call->arguments && !json_array_size(table->list))
    text_add(table->call->text, "No resident thread passes that filter.\n");
  arena_release(table->arena);
}

bool table_open(Table *table, const Call *call, const char *key, const char *heading, bool needs_focus) {
  Inferior *inferior = call->debugger->inferior;
  Thread focus = {0};
  if (!inferior_need_stop(inferior, call->error) ||
      (!inferior_focused_thread(inferior, &focus, call->error) && needs_focus))
    return false;
  ThreadFilter filter;
  if (!thread_filter_parse(call, focus, &filter)) return false;
  *table = (Table){.call = call,
                   .survey = inferior->survey,
                   .gpu = inferior->survey->gpu,
                   .focus = focus,
                   .arena = arena_create(),
                   .list = json_put_list(call->fields, key),
                   .filter = filter};
  text_printf(call->text, "  %s\n", heading);
  return true;
}

json_t *table_add_row(const Table *table, bool has_focus) {
  text_add(table->call->text, has_focus ? "* " : "  ");
  json_t *row = json_add_row(table->list);
  json_put_rank(row, table->call->debugger);
  return row;
}

void table_end_with_pc(const Table *table, json_t *row, Thread thread) {
  const uint64_t pc = thread.warp->pc[thread.lane];
  const SourcePosition place = innermost_place(program_locate(&table->call->debugger->inferior->program, pc));
  json_put(row, "pc", json_of_address(pc));
  json_put_place(row, place.function, place_line(&place));
  text_printf(table->call->text, "0x%lx\t%s\n", pc, place_text(table->arena, place_line(&place)));
}

LaneMask table_lanes(const Table *table, const Warp *warp) {
  return thread_filter_lanes(&table->filter, table->gpu, warp);
}

bool table_has_block(const Table *table, const BlockSurvey *block) {
  for (size_t at = 0; at < block->warp_count; at++)
    if (table_lanes(table, &table->gpu->warps[block->first_warp + at])) return true;
  return !*table->call->arguments;
}
