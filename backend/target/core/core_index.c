#include "backend/target/core/core_index.h"

#include <elf.h>

#include "backend/base/index.h"

enum { MOST_CORE_DEVICES = 256, MOST_GRIDS = 1 << 16, MOST_WARPS = 1 << 19, MOST_MODULES = 1 << 18 };

enum { MOST_BANKS = 256 };

typedef VEC(SectionNumber) SectionNumbers;

typedef struct {
  CoreIndex *index;
  const CoreTable *table;
  GpuStateBuilder builder;
  SectionNumbers by_kind[CORE_KIND_COUNT];
  Bytes strings;
  // From a table and a row, to the position of what that row describes.
  Index grid_rows, warp_rows, shared_rows, lane_tables;
  VEC(CoreContextRow) contexts;
  Index contexts_by_id, grids_by_id, faulted_sms;
} Indexer;

static uint64_t row_key(SectionNumber table, uint64_t row) { return (uint64_t)table << 32 | row; }
static uint64_t grid_key(uint32_t device, uint64_t id) { return id ^ (uint64_t)device << 48; }
static uint64_t parent_key(const CoreSection *section) {
  return row_key(section->parent, section->parent_row);
}

static Elf64_Shdr raw_header(const CoreIndex *index, uint64_t number) {
  Elf64_Shdr header = {0};
  if (number < index->headers.size / sizeof header)
    memcpy(&header, index->headers.data + number * sizeof header, sizeof header);
  return header;
}

CoreSection core_section(const CoreIndex *index, uint64_t number) {
  const Elf64_Shdr header = raw_header(index, number);
  const Bytes bytes = bytes_slice(index->file, header.sh_offset, header.sh_size);
  const uint32_t kind = header.sh_type - CORE_SECTION_BASE;
  if (!number || !bytes.data || kind >= CORE_KIND_COUNT) return (CoreSection){0};
  return (CoreSection){kind, bytes, header.sh_addr, header.sh_entsize, header.sh_link, header.sh_info};
}

size_t core_row_count(const CoreSection *table) {
  return table->row_size >= 8 ? table->bytes.size / table->row_size : 0;
}

void core_read_row(const CoreSection *table, size_t at, void *row, size_t size) {
  memset(row, 0, size);
  if (table->bytes.data && at < core_row_count(table))
    memcpy(row, table->bytes.data + at * table->row_size, MIN(size, table->row_size));
}

// A dump may leave out memory that was mapped, so an absent address is not called out of bounds.
Availability core_read_global(const CoreIndex *index, uint64_t address, uint8_t *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const size_t after = COUNT_UP_TO(index->regions.items, index->regions.count, address, address + done);
    if (!after) return UNKNOWN_NOT_IN_DUMP;
    const CoreRegion *region = &index->regions.items[after - 1];
    const uint64_t offset = address + done - region->address;
    if (offset >= region->bytes.size) return UNKNOWN_NOT_IN_DUMP;
    const size_t part = MIN(size - done, region->bytes.size - offset);
    memcpy(bytes + done, region->bytes.data + offset, part);
    done += part;
  }
  return KNOWN;
}

CoreBankRow core_find_bank(const CoreIndex *index, const CoreGrid *grid, uint32_t bank) {
  const CoreSection table = core_section(index, grid->banks);
  for (size_t at = 0; at < MIN(core_row_count(&table), MOST_BANKS); at++) {
    CoreBankRow row;
    core_read_row(&table, at, &row, sizeof row);
    if (row.bank == bank) return row;
  }
  return (CoreBankRow){0};
}

// Reads the row that `child` hangs from, and gives that row's table.
static CoreSection read_parent(const Indexer *indexer, const CoreSection *child, CoreKind kind, void *row,
                               size_t size) {
  CoreSection table = core_section(indexer->index, child->parent);
  if (table.kind != kind || child->parent_row >= core_row_count(&table)) table = (CoreSection){0};
  core_read_row(&table, child->parent_row, row, size);
  return table;
}

static uint32_t device_of(const Indexer *indexer, const CoreSection *child) {
  CoreDeviceRow device;
  read_parent(indexer, child, CORE_DEVICES, &device, sizeof device);
  return device.id;
}

static void sort_sections(Indexer *indexer) {
  const CoreIndex *index = indexer->index;
  for (SectionNumber number = 1; number < index->headers.size / sizeof(Elf64_Shdr); number++) {
    const Elf64_Shdr header = raw_header(index, number);
    const uint32_t kind = header.sh_type - CORE_SECTION_BASE;
    if (header.sh_type == SHT_STRTAB && number != indexer->table->names)
      indexer->strings = bytes_slice(index->file, header.sh_offset, header.sh_size);
    else if (kind < CORE_KIND_COUNT)
      VEC_PUSH(indexer->by_kind[kind], number);
  }
}

// Counted before anything is built, so that a dump past a limit costs no memory.
static bool check_limits(const Indexer *indexer, const char *path, Error *error) {
  static const struct {
    CoreKind kind;
    uint32_t most;
    const char *what;
  } limits[] = {{CORE_DEVICES, MOST_CORE_DEVICES, "GPUs"}, {CORE_SMS, MOST_CORE_DEVICES * MAX_SMS, "SMs"},
                {CORE_CONTEXTS, MOST_GRIDS, "contexts"},   {CORE_GRIDS, MOST_GRIDS, "kernels"},
                {CORE_WARPS, MOST_WARPS, "warps"},         {CORE_IMAGE, MOST_MODULES, "modules"}};
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    uint64_t count = 0, bytes = 0;
    VEC_EACH (number, indexer->by_kind[limits[i].kind]) {
      const CoreSection section = core_section(indexer->index, *number);
      count += section.kind == CORE_IMAGE ? 1 : core_row_count(&section);
      bytes += section.bytes.size;
      if (count > limits[i].most)
        return FAIL(error, "%s lists more than %s %s, which is gputui's limit.", path,
                    with_commas(limits[i].most).text, limits[i].what);
      if (bytes > indexer->index->file.size)
        return FAIL(error, "%s is damaged: the sections of its %s overlap.", path, limits[i].what);
    }
  }
  return true;
}

typedef void SectionVisitor(Indexer *indexer, SectionNumber number, const CoreSection *section);

static void visit(Indexer *indexer, CoreKind kind, SectionVisitor *visitor) {
  VEC_EACH (number, indexer->by_kind[kind]) {
    const CoreSection section = core_section(indexer->index, *number);
    if (section.kind == kind) visitor(indexer, *number, &section);
  }
}

static void add_devices(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  (void)number;
  for (size_t at = 0; at < core_row_count(table); at++) {
    CoreDeviceRow row;
    core_read_row(table, at, &row, sizeof row);
    const char *name = bytes_string(indexer->strings, row.name);
    VEC_PUSH(indexer->builder.devices,
             (Device){row.id, name ? name : "unnamed GPU", row.sm_major * 10 + row.sm_minor, row.sm_count,
                      row.warps_per_sm});
  }
}

static void add_contexts(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  (void)number;
  for (size_t at = 0; at < core_row_count(table); at++) {
    CoreContextRow row;
    core_read_row(table, at, &row, sizeof row);
    index_put(&indexer->contexts_by_id, row.id, indexer->contexts.count);
    VEC_PUSH(indexer->contexts, row);
  }
}

static CoreContextRow find_context(const Indexer *indexer, uint64_t id) {
  size_t at;
  return index_find(&indexer->contexts_by_id, id, &at) ? indexer->contexts.items[at] : (CoreContextRow){0};
}

static void add_grids(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  for (size_t at = 0; at < core_row_count(table); at++) {
    CoreGridRow row;
    core_read_row(table, at, &row, sizeof row);
    const Grid grid = {.device = device_of(indexer, table),
                       .id = row.id,
                       .entry = row.entry,
                       .grid_dim = row.grid_dim,
                       .block_dim = row.block_dim,
                       .cluster_dim = row.cluster_dim,
                       .register_count = row.register_count};
    size_t same;
    if (!grid_is_sane(&grid) || index_find(&indexer->grids_by_id, grid_key(grid.device, grid.id), &same))
      continue;
    index_put(&indexer->grids_by_id, grid_key(grid.device, grid.id), indexer->builder.grids.count);
    const CoreContextRow context = find_context(indexer, row.context);
    index_put(&indexer->grid_rows, row_key(number, at), indexer->builder.grids.count);
    VEC_PUSH(indexer->builder.grids, grid);
    VEC_PUSH(indexer->index->grids,
             (CoreGrid){0, 0, row.parameter_base, context.shared_window, context.local_window});
  }
}

static void add_shared(Indexer *indexer, SectionNumber number, const CoreSection *section) {
  index_put(&indexer->shared_rows, parent_key(section), number);
}

// Older drivers do not say which lanes have exited.
static bool lacks_lanes(const CoreSection *table, const CoreWarpRow *row) {
  return table->row_size >= sizeof *row && row->trapped && (row->valid | row->exited) != UINT32_MAX;
}

static void add_warps(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  CoreBlockRow block;
  CoreSmRow sm;
  const CoreSection blocks = read_parent(indexer, table, CORE_BLOCKS, &block, sizeof block);
  const CoreSection sms = read_parent(indexer, &blocks, CORE_SMS, &sm, sizeof sm);
  const uint32_t device = device_of(indexer, &sms);
  size_t grid;
  if (!sms.kind || !index_find(&indexer->grids_by_id, grid_key(device, block.grid), &grid)) return;
  size_t shared = 0;
  index_find(&indexer->shared_rows, parent_key(table), &shared);
  for (size_t at = 0; at < MIN(core_row_count(table), MAX_WARPS_PER_SM); at++) {
    CoreWarpRow row;
    core_read_row(table, at, &row, sizeof row);
    const uint32_t handle = (uint32_t)indexer->index->warps.count;
    index_put(&indexer->warp_rows, row_key(number, at), handle);
    // `valid` is filled from the lanes that the dump really holds.
    VEC_PUSH(indexer->builder.warps, (Warp){.sm = sm.id,
                                            .slot = row.slot,
                                            .grid = (uint32_t)grid,
                                            .handle = handle,
                                            .block = block.index,
                                            .active = row.active,
                                            .trapped = row.trapped,
                                            .lacks_lanes = lacks_lanes(table, &row),
                                            .sm_is_unknown = indexer->table->lacks_sms,
                                            .fault = {FAULT_NONE, row.has_fault_pc, row.fault_pc}});
    VEC_PUSH(indexer->index->warps,
             (CoreWarp){.shared = (SectionNumber)shared, .shared_size = row.shared_size});
  }
}

static void add_lanes(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  size_t handle;
  if (!index_find(&indexer->warp_rows, parent_key(table), &handle)) return;
  index_put(&indexer->lane_tables, number, handle);
  Warp *warp = &indexer->builder.warps.items[handle];
  for (size_t at = 0; at < MIN(core_row_count(table), WARP_SIZE); at++) {
    CoreLaneRow row;
    core_read_row(table, at, &row, sizeof row);
    if (row.lane >= WARP_SIZE) continue;
    warp->valid |= lane_bit(row.lane);
    warp->pc[row.lane] = row.pc;
    warp->first_thread =
        (uint32_t)dim3_flatten(row.thread, indexer->builder.grids.items[warp->grid].block_dim) - row.lane;
    if (!row.fault) continue;
    warp->fault.code = row.fault;
    index_put(&indexer->faulted_sms, row_key(indexer->builder.grids.items[warp->grid].device, warp->sm), 0);
  }
}

static void add_lane_part(Indexer *indexer, SectionNumber number, const CoreSection *section) {
  size_t handle;
  CoreLaneRow row;
  if (!index_find(&indexer->lane_tables, section->parent, &handle)) return;
  if (!read_parent(indexer, section, CORE_LANES, &row, sizeof row).kind || row.lane >= WARP_SIZE) return;
  CoreLane *lane = &indexer->index->warps.items[handle].lanes[row.lane];
  if (section->kind == CORE_REGISTERS) lane->registers = number;
  if (section->kind == CORE_PREDICATES) lane->predicates = number;
  if (section->kind == CORE_LOCAL) lane->local = number;
  if (section->kind == CORE_RETURNS) lane->returns = number;
}

static void add_warp_part(Indexer *indexer, SectionNumber number, const CoreSection *section) {
  size_t handle;
  if (!index_find(&indexer->warp_rows, parent_key(section), &handle)) return;
  CoreWarp *warp = &indexer->index->warps.items[handle];
  *(section->kind == CORE_UNIFORM_REGISTERS ? &warp->uniform_registers : &warp->uniform_predicates) = number;
}

static void add_grid_part(Indexer *indexer, SectionNumber number, const CoreSection *section) {
  size_t at;
  if (!index_find(&indexer->grid_rows, parent_key(section), &at)) return;
  CoreGrid *grid = &indexer->index->grids.items[at];
  *(section->kind == CORE_BANKS ? &grid->banks : &grid->parameters) = number;
}

static void add_contents(Indexer *indexer, SectionNumber number, const CoreSection *section) {
  (void)number;
  if (section->kind == CORE_IMAGE)
    VEC_PUSH(indexer->index->images, section->bytes);
  else
    VEC_PUSH(indexer->index->regions, (CoreRegion){section->address, section->bytes});
}

static void add_orphans(Indexer *indexer, SectionNumber number, const CoreSection *table) {
  (void)number;
  const uint32_t device = device_of(indexer, table);
  // With no SM numbers, nothing tells which of the SMs' faults the warps already carry.
  if (indexer->table->lacks_sms && indexer->faulted_sms.count) return;
  for (size_t at = 0; at < MIN(core_row_count(table), MAX_SMS); at++) {
    CoreSmRow sm;
    core_read_row(table, at, &sm, sizeof sm);
    size_t unused;
    if (sm.fault && sm.id < MAX_SMS && !index_find(&indexer->faulted_sms, row_key(device, sm.id), &unused))
      VEC_PUSH(indexer->builder.orphans,
               (OrphanFault){device, sm.id, {sm.fault, sm.has_fault_pc, sm.fault_pc}});
  }
}

static uint32_t sm_version_of(const Indexer *indexer, const Grid *grid) {
  VEC_EACH (device, indexer->builder.devices)
    if (device->id == grid->device) return device->sm_version;
  return 0;
}

static void read_true_sizes(Indexer *indexer) {
  const CoreIndex *index = indexer->index;
  VEC_EACH (grid, indexer->builder.grids) {
    if (!grid_size_is_suspect(grid)) continue;
    const size_t at = (size_t)(grid - indexer->builder.grids.items);
    const CoreBankRow bank = core_find_bank(index, &index->grids.items[at], 0);
    const uint64_t address = bank.address + grid_size_offset(sm_version_of(indexer, grid));
    Dim3 size;
    if (bank.size && core_read_global(index, address, (uint8_t *)&size, sizeof size) == KNOWN)
      grid_correct_size(grid, size);
  }
}

static int compare_regions(const void *a, const void *b) {
  return COMPARE(((const CoreRegion *)a)->address, ((const CoreRegion *)b)->address);
}

bool core_index_init(CoreIndex *index, const CoreFile *file, const CoreTable *table, Error *error) {
  // Parents before children: the file itself promises no order.
  static const struct {
    CoreKind kind;
    SectionVisitor *visitor;
  } passes[] = {{CORE_DEVICES, add_devices},
                {CORE_CONTEXTS, add_contexts},
                {CORE_GRIDS, add_grids},
                {CORE_PARAMETERS, add_grid_part},
                {CORE_BANKS, add_grid_part},
                {CORE_SHARED, add_shared},
                {CORE_WARPS, add_warps},
                {CORE_LANES, add_lanes},
                {CORE_REGISTERS, add_lane_part},
                {CORE_PREDICATES, add_lane_part},
                {CORE_LOCAL, add_lane_part},
                {CORE_RETURNS, add_lane_part},
                {CORE_UNIFORM_REGISTERS, add_warp_part},
                {CORE_UNIFORM_PREDICATES, add_warp_part},
                {CORE_IMAGE, add_contents},
                {CORE_GLOBAL, add_contents},
                {CORE_MANAGED, add_contents},
                {CORE_SMS, add_orphans}};
  *index = (CoreIndex){.file = file->bytes, .headers = table->headers};
  Indexer indexer = {.index = index, .table = table};
  sort_sections(&indexer);
  const bool ok = check_limits(&indexer, file->path, error);
  for (size_t i = 0; ok && i < COUNT_OF(passes); i++) visit(&indexer, passes[i].kind, passes[i].visitor);
  VEC_SORT(index->regions, compare_regions);
  read_true_sizes(&indexer);
  index->state = gpu_state_build(&indexer.builder);

  for (CoreKind kind = 0; kind < CORE_KIND_COUNT; kind++) VEC_FREE(indexer.by_kind[kind]);
  index_free(&indexer.grid_rows);
  index_free(&indexer.warp_rows);
  index_free(&indexer.shared_rows);
  index_free(&indexer.lane_tables);
  VEC_FREE(indexer.contexts);
  index_free(&indexer.contexts_by_id);
  index_free(&indexer.grids_by_id);
  index_free(&indexer.faulted_sms);
  return ok && (index->state->device_count || FAIL(error, "%s is damaged: it describes no GPU.", file->path));
}

void core_index_deinit(CoreIndex *index) {
  if (index->state) arena_release(index->state->arena);
  VEC_FREE(index->warps);
  VEC_FREE(index->grids);
  VEC_FREE(index->regions);
  VEC_FREE(index->images);
}
