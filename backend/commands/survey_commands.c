// Commands that list what is on the GPU.
#include "backend/analysis/explain/stack_groups.h"
#include "backend/commands/output.h"
#include "backend/commands/survey_table.h"
#include "backend/control/ranks.h"

// Under a group that stands in a library, the user's lines that it has come from.
static void describe_own_lines(const Table *table, json_t *row, const Group *group, CallTree *tree) {
  // Each thread's callers cost a call of a live driver.
  enum { MOST_LIVE_STACKS = 8192, MOST_STACKS = 65536 };
  Inferior *inferior = table->call->debugger->inferior;
  AUTO_FREE StackGroups lines =
      group_by_own_line(inferior_inspector(inferior), table->survey, group, tree,
                        inferior->is_core ? MOST_STACKS : MOST_LIVE_STACKS, inferior->progress, table->arena);
  Text *text = table->call->text;
  json_t *list = json_put_list(row, "own_lines");
  VEC_EACH (line, lines) {
    json_t *entry = json_add_row(list);
    json_put(entry, "threads", json_of_count(line->threads));
    json_put_place(entry, line->places->function, place_line(line->places));
    json_put_thread(entry, line->first);
    text_printf(text, "  %7s\t\t  from\t%s\t%s\t", with_commas(line->threads).text,
                function_text(table->arena, line->places->function),
                place_text(table->arena, place_line(line->places)));
    text_add_thread(text, gpu_state_grid(table->gpu, line->first), line->first);
    text_add(text, "\n");
  }
}

static void describe_group(const Table *table, json_t *row, const Group *group, const GpuState *gpu,
                           const char *rank) {
  Text *text = table->call->text;
  json_put(row, "threads", json_of_count(group->threads));
  json_put(row, "warps", json_of_count(group->warps));
  json_put(row, "state", json_string(state_name(group->state)));
  json_put_place(row, group->function, group->place);
  json_put(row, "stopped_line", json_of_line(group->stopped_line));
  json_put_thread(row, group->first);
  text_printf(text, "%7s\t%5s\t%s\t%s\t%s", with_commas(group->threads).text, with_commas(group->warps).text,
              state_name(group->state), function_text(table->arena, group->function),
              place_text(table->arena, group->place));
  if (group->state == STATE_FAULT && group->stopped_line && group->stopped_line != group->place.line)
    text_printf(text, " (stopped on %u)", group->stopped_line);
  text_printf(text, "\t%s", rank);
  text_add_thread(text, gpu_state_grid(gpu, group->first), group->first);
  text_add(text, "\n");
}

// As "0-2,5".
static void list_ranks(const Ranks *ranks, const MergedGroup *merged, Text *text, json_t *list) {
  const size_t *members = merged->ranks.items, count = merged->ranks.count;
  for (size_t at = 0; at < count; at++) {
    const uint32_t number = ranks->open.items[members[at]].number;
    const bool follows = at && ranks->open.items[members[at - 1]].number + 1 == number;
    const bool leads = at + 1 < count && ranks->open.items[members[at + 1]].number == number + 1;
    json_array_append_new(list, json_of_count(number));
    if (!follows || !leads) text_printf(text, "%s%u", follows ? "-" : at ? "," : "", number);
  }
  text_add(text, "\t");
}

static void describe_merged_groups(const Table *table) {
  const Call *call = table->call;
  const Ranks *ranks = call->debugger->ranks;
  VEC_EACH (merged, ranks->comparison.groups) {
    const uint32_t number = ranks->open.items[merged->first_rank].number;
    json_t *row = table_add_row(table, false);
    json_put(row, "rank", json_of_count(number));
    list_ranks(ranks, merged, call->text, json_put_list(row, "ranks"));
    describe_group(table, row, &merged->group, ranks->open.items[merged->first_rank].inferior.gpu,
                   label_format("rank %u ", number).text);
  }
  // A rank can differ by what it lacks, which no row shows.
  json_t *odd = json_put_list(call->fields, "odd_ranks");
  VEC_EACH (standing, ranks->comparison.order) {
    if (!standing->differs) continue;
    const uint32_t number = ranks->open.items[standing->rank].number;
    text_printf(call->text, "%s%u", json_array_size(odd) ? ", " : "Ranks that differ: ", number);
    json_array_append_new(odd, json_of_count(number));
  }
  if (json_array_size(odd))
    text_add(call->text, ".\n");
  else if (ranks_are_all_read(ranks))
    text_add(call->text, "No rank differs.\n");
  else
    text_add(call->text, "Whether a rank differs is not known; what could be read is alike.\n");
}

bool handle_groups(const Call *call) {
  AUTO_TABLE Table table = {0};
  const char *heading = call->debugger->ranks ? "Ranks\tThreads\tWarps\tState\tFunction\tPlace\tFirst"
                                              : "Threads\tWarps\tState\tFunction\tPlace\tFirst";
  if (!table_open(&table, call, "groups", heading, false)) return false;
  if (call->debugger->ranks) {
    describe_merged_groups(&table);
    return true;
  }
  AUTO_CALL_TREE CallTree tree = {0};
  for (size_t at = 0; at < table.survey->group_count; at++) {
    json_t *row = table_add_row(&table, false);
    describe_group(&table, row, &table.survey->groups[at], table.gpu, "");
    describe_own_lines(&table, row, &table.survey->groups[at], &tree);
  }
  return true;
}

bool handle_info_devices(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "devices", "Device\tName\tType\tSMs\tWarps per SM", false)) return false;
  for (const Device *device = table.gpu->devices; device < table.gpu->devices + table.gpu->device_count;
       device++) {
    if (!coordinates_allow(&table.filter.coordinates, BY_DEVICE, (Dim3){.x = device->id})) continue;
    json_t *row = table_add_row(&table, table.focus.warp && table.focus.grid->device == device->id);
    const Label type = label_format("sm_%u", device->sm_version);
    json_put(row, "device", json_of_count(device->id));
    json_put(row, "name", json_of_text(device->name));
    json_put(row, "type", json_of_text(device->sm_version ? type.text : NULL));
    json_put(row, "sms", json_of_count(device->sm_count));
    json_put(row, "warps_per_sm", json_of_count(device->warps_per_sm));
    text_printf(call->text, "%u\t%s\t%s\t%u\t%u\n", device->id, device->name,
                device->sm_version ? type.text : "unknown", device->sm_count, device->warps_per_sm);
  }
  return true;
}

bool handle_info_kernels(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "kernels", "Kernel\tDevice\tGrid\tBlocks\tThreads\tResident blocks\tFunction",
                  false))
    return false;
  for (uint32_t at = 0; at < table.gpu->grid_count; at++) {
    const Grid *grid = &table.gpu->grids[at];
    uint64_t resident = 0;
    bool passes = !*call->arguments;
    for (const BlockSurvey *block = table.survey->blocks;
         block < table.survey->blocks + table.survey->block_count; block++) {
      if (table.gpu->warps[block->first_warp].grid != at) continue;
      resident++;
      passes = passes || table_has_block(&table, block);
    }
    if (!passes) continue;
    json_t *row = table_add_row(&table, table.focus.grid == grid);
    json_put(row, "kernel", json_of_count(at));
    json_put(row, "device", json_of_count(grid->device));
    json_put(row, "grid", json_of_count(grid->id));
    json_put(row, "function", json_of_text(table.survey->kernels[at]));
    json_put(row, "grid_dim", grid->is_larger ? json_null() : json_of_dim3(grid->grid_dim));
    json_put(row, "block_dim", json_of_dim3(grid->block_dim));
    json_put(row, "resident_blocks", json_of_count(resident));
    json_put(row, "cluster_dim", grid_has_clusters(grid) ? json_of_dim3(grid->cluster_dim) : json_null());
    json_put(row, "launched_by_gpu", json_boolean(grid->is_launched_by_gpu));
    text_printf(call->text, "%u\t%u\t%ld\t%s%s\t%s\t%s\t%s", at, grid->device, (int64_t)grid->id,
                grid->is_larger ? "at least " : "", dim3_size_label(grid->grid_dim).text,
                dim3_size_label(grid->block_dim).text, with_commas(resident).text,
                function_text(table.arena, table.survey->kernels[at]));
    if (grid_has_clusters(grid))
      text_printf(call->text, ", in clusters of %s", dim3_size_label(grid->cluster_dim).text);
    text_add(call->text, grid->is_launched_by_gpu ? ", launched by a kernel\n" : "\n");
  }
  return true;
}

bool handle_info_blocks(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "blocks", "Kernel\tBlock\tSM\tWarps\tState", false)) return false;
  for (const BlockSurvey *block = table.survey->blocks;
       block < table.survey->blocks + table.survey->block_count; block++) {
    if (!table_has_block(&table, block)) continue;
    const Warp *warp = &table.gpu->warps[block->first_warp];
    json_t *row = table_add_row(&table, table.focus.warp && warps_share_block(table.focus.warp, warp));
    json_put(row, "kernel", json_of_count(warp->grid));
    json_put(row, "block", json_of_dim3(warp->block));
    json_put(row, "sm", json_of_sm(warp));
    json_put(row, "warps", json_of_count(block->warp_count));
    json_put(row, "state", json_string(state_name(block->state)));
    text_printf(call->text, "%u\t%s\t%s\t%u\t%s\n", warp->grid,
                dim3_label(warp->block, table.gpu->grids[warp->grid].grid_dim).text, warp_sm_label(warp).text,
                block->warp_count, state_name(block->state));
  }
  return true;
}

// That is what a command with no filter lists.
static void keep_to_focused_sm(Table *table) {
  thread_filter_keep(&table->filter, BY_DEVICE, table->focus);
  thread_filter_keep(&table->filter, BY_SM, table->focus);
}

bool handle_info_warps(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "warps", "SM\tWarp\tFirst active\tActive\tDiverged\tState\tPC\tPlace",
                  !*call->arguments))
    return false;
  if (!*call->arguments) keep_to_focused_sm(&table);
  for (size_t at = 0; at < table.gpu->warp_count; at++) {
    const Warp *warp = &table.gpu->warps[at];
    const Thread leader = gpu_state_thread(table.gpu, warp, warp_leader(warp));
    if (!table_lanes(&table, warp)) continue;
    json_t *row = table_add_row(&table, warp == table.focus.warp);
    const Label active = label_format("0x%08x", warp->active),
                diverged = label_format("0x%08x", warp->valid & ~warp->active);
    json_put(row, "kernel", json_of_count(warp->grid));
    json_put(row, "sm", json_of_sm(warp));
    json_put(row, "warp", json_of_count(warp->slot));
    json_put_thread(row, thread_id(leader));
    json_put(row, "active", json_string(active.text));
    json_put(row, "diverged", json_string(diverged.text));
    json_put(row, "state", json_string(state_name(table.survey->warps[at].state)));
    text_printf(call->text, "%s\t%u\t", warp_sm_label(warp).text, warp->slot);
    text_add_thread(call->text, leader.grid, thread_id(leader));
    text_printf(call->text, "\t%s\t%s\t%s\t", active.text, diverged.text,
                state_name(table.survey->warps[at].state));
    table_end_with_pc(&table, row, leader);
  }
  return true;
}

static void add_lane(const Table *table, Thread thread) {
  Text *text = table->call->text;
  const char *state = state_name(survey_state(table->survey, thread));
  const bool is_active = has_lane(thread.warp->active, thread.lane);
  json_t *row = table_add_row(table, thread.warp == table->focus.warp && thread.lane == table->focus.lane);
  json_put(row, "lane", json_of_count(thread.lane));
  json_put_thread(row, thread_id(thread));
  json_put(row, "active", json_boolean(is_active));
  json_put(row, "state", json_string(state));
  text_printf(text, "%u\t", thread.lane);
  if (*table->call->arguments)
    text_add_thread(text, thread.grid, thread_id(thread));
  else
    text_add(text, dim3_label(thread_id(thread).thread, thread.grid->block_dim).text);
  text_printf(text, "\t%s\t%s\t", is_active ? "yes" : "no", state);
  table_end_with_pc(table, row, thread);
}

bool handle_info_lanes(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "lanes", "Lane\tThread\tActive\tState\tPC\tPlace", !*call->arguments))
    return false;
  if (!*call->arguments) {
    keep_to_focused_sm(&table);
    thread_filter_keep(&table.filter, BY_WARP, table.focus);
  }
  for (const Warp *warp = table.gpu->warps; warp < table.gpu->warps + table.gpu->warp_count; warp++) {
    const LaneMask lanes = table_lanes(&table, warp);
    EACH_LANE (lane, lanes) add_lane(&table, gpu_state_thread(table.gpu, warp, lane));
  }
  return true;
}

// Consecutive threads at one instruction.
typedef struct {
  Thread first, last;
  uint64_t count;
  bool has_focus;
} Run;

static void add_run(const Table *table, const Run *run) {
  if (!run->count) return;
  json_t *row = table_add_row(table, run->has_focus);
  json_put(row, "kernel", json_of_count(run->first.warp->grid));
  json_put_thread(row, thread_id(run->first));
  json_put(row, "last_block", json_of_dim3(run->last.warp->block));
  json_put(row, "last_thread", json_of_dim3(thread_id(run->last).thread));
  json_put(row, "count", json_of_count(run->count));
  text_printf(table->call->text, "%u\t", run->first.warp->grid);
  text_add_thread(table->call->text, run->first.grid, thread_id(run->first));
  text_add(table->call->text, "\t");
  text_add_thread(table->call->text, run->last.grid, thread_id(run->last));
  text_printf(table->call->text, "\t%s\t", with_commas(run->count).text);
  table_end_with_pc(table, row, run->first);
}

bool handle_info_cuda_threads(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "threads", "Kernel\tFrom\tTo\tCount\tPC\tPlace", false)) return false;
  Run run = {0};
  for (const Warp *warp = table.gpu->warps; warp < table.gpu->warps + table.gpu->warp_count; warp++) {
    const LaneMask lanes = table_lanes(&table, warp);
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(table.gpu, warp, lane);
      // A row must not seem to cover a thread that the filter leaves out.
      if (!has_lane(lanes, lane)) {
        add_run(&table, &run);
        run.count = 0;
        continue;
      }
      if (!run.count || run.first.grid != thread.grid ||
          run.first.warp->pc[run.first.lane] != warp->pc[lane]) {
        add_run(&table, &run);
        run = (Run){.first = thread};
      }
      run.last = thread;
      run.count++;
      run.has_focus |= warp == table.focus.warp && lane == table.focus.lane;
    }
  }
  add_run(&table, &run);
  return true;
}
