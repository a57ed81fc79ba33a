// Commands that say how the resident work is placed: on SMs, in clusters, and under other launches.
#include "backend/base/index.h"
#include "backend/commands/output.h"
#include "backend/commands/survey_table.h"

// The warps that share an SM, or the blocks that share a cluster.
typedef struct {
  const Warp *first;
  uint64_t order, members;
  bool has_focus;
} Gathering;

typedef struct {
  VEC(Gathering) found;
  Index positions;
} Gatherings;

static void gatherings_free(Gatherings *all) {
  VEC_FREE(all->found);
  index_free(&all->positions);
}

static Gathering *gather(Gatherings *all, uint64_t order, const Warp *warp) {
  size_t at;
  if (index_find(&all->positions, order, &at)) return &all->found.items[at];
  index_put(&all->positions, order, all->found.count);
  VEC_PUSH(all->found, (Gathering){.first = warp, .order = order});
  return &all->found.items[all->found.count - 1];
}

static int compare_gatherings(const void *a, const void *b) {
  return COMPARE(((const Gathering *)a)->order, ((const Gathering *)b)->order);
}

bool handle_info_sms(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "sms", "Device\tSM\tWarps\tMask", false)) return false;
  Gatherings sms = {0};
  for (const Warp *warp = table.gpu->warps; warp < table.gpu->warps + table.gpu->warp_count; warp++) {
    if (!table_lanes(&table, warp)) continue;
    Gathering *sm = gather(&sms, (uint64_t)table.gpu->grids[warp->grid].device << 32 | warp->sm, warp);
    sm->members |= 1UL << warp->slot % MAX_WARPS_PER_SM;
    sm->has_focus |= warp == table.focus.warp;
  }

  VEC_SORT(sms.found, compare_gatherings);
  VEC_EACH (sm, sms.found) {
    const uint32_t device = table.gpu->grids[sm->first->grid].device;
    const Label mask = label_format("0x%016lx", sm->members);
    json_t *row = table_add_row(&table, sm->has_focus);
    json_put(row, "device", json_of_count(device));
    json_put(row, "sm", json_of_sm(sm->first));
    json_put(row, "warps", json_integer(__builtin_popcountl(sm->members)));
    json_put(row, "mask", json_string(mask.text));
    text_printf(call->text, "%u\t%s\t%d\t%s\n", device, warp_sm_label(sm->first).text,
                __builtin_popcountl(sm->members), mask.text);
  }
  gatherings_free(&sms);
  return true;
}

static Dim3 cluster_of(const Grid *grid, Dim3 block) {
  return (Dim3){.x = block.x / grid->cluster_dim.x,
                .y = block.y / grid->cluster_dim.y,
                .z = block.z / grid->cluster_dim.z};
}

bool handle_info_clusters(const Call *call) {
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "clusters", "Kernel\tCluster\tResident blocks", false)) return false;
  Gatherings clusters = {0};
  for (const BlockSurvey *block = table.survey->blocks;
       block < table.survey->blocks + table.survey->block_count; block++) {
    const Warp *warp = &table.gpu->warps[block->first_warp];
    const Grid *grid = &table.gpu->grids[warp->grid];
    if (!grid_has_clusters(grid) || !table_has_block(&table, block)) continue;
    Gathering *cluster = gather(
        &clusters, hash_with(warp->grid, dim3_flatten(cluster_of(grid, warp->block), grid->grid_dim)), warp);
    cluster->members++;
    cluster->has_focus |= table.focus.warp && warps_share_block(table.focus.warp, warp);
  }

  VEC_EACH (cluster, clusters.found) {
    const Grid *grid = &table.gpu->grids[cluster->first->grid];
    const Dim3 at = cluster_of(grid, cluster->first->block);
    json_t *row = table_add_row(&table, cluster->has_focus);
    json_put(row, "kernel", json_of_count(cluster->first->grid));
    json_put(row, "cluster", json_of_dim3(at));
    json_put(row, "blocks", json_of_count(cluster->members));
    text_printf(call->text, "%u\t%s\t%lu\n", cluster->first->grid, dim3_label(at, grid->grid_dim).text,
                cluster->members);
  }
  if (!clusters.found.count && !*call->arguments)
    text_add(call->text, "No resident kernel is known to have clusters.\n");
  gatherings_free(&clusters);
  return true;
}

// The driver says that a kernel was launched by a kernel, and not by which.
bool handle_info_launch_family(const Call *call) {
  const bool wants_children = call->variant == LAUNCH_CHILDREN;
  AUTO_TABLE Table table = {0};
  if (!table_open(&table, call, "kernels", "Kernel\tLaunched by\tFunction", true)) return false;
  for (uint32_t at = 0; at < table.gpu->grid_count; at++) {
    const Grid *grid = &table.gpu->grids[at];
    const bool has_focus = grid == table.focus.grid;
    if (wants_children ? has_focus || !grid->is_launched_by_gpu : !has_focus) continue;
    json_t *row = table_add_row(&table, has_focus);
    json_put(row, "kernel", json_of_count(at));
    json_put(row, "function", json_of_text(table.survey->kernels[at]));
    json_put(row, "launched_by_gpu", json_boolean(grid->is_launched_by_gpu));
    text_printf(call->text, "%u\t%s\t%s\n", at,
                grid->is_launched_by_gpu ? "a kernel, but which is not known" : "the host",
                function_text(table.arena, table.survey->kernels[at]));
  }
  if (!json_array_size(table.list))
    text_add(call->text, "No other resident kernel was launched by a kernel.\n");
  return true;
}
