// All of a dump but its threads: global memory, devices, contexts, modules and grids.
#include "backend/target/core/core_writer.h"

#include "backend/target/core/core_writer_internal.h"

enum { MOST_BANKS = 18, BANK_SIZE = 1 << 16 };

static bool read_into_page(CoreWriter *writer, Thread thread, Address address, size_t from, size_t to) {
  address.offset += from;
  return writer->target->reads->memory(writer->target, thread, address, writer->page + from, to - from) ==
         KNOWN;
}

Bytes core_writer_read(CoreWriter *writer, Thread thread, Address address, size_t size) {
  size = MIN(size, CORE_PAGE_SIZE);
  if (read_into_page(writer, thread, address, 0, size)) return (Bytes){writer->page, size};
  size_t done = 0;
  for (size_t step = CORE_PAGE_SIZE / 2; step; step /= 2)
    if (done + step < size && read_into_page(writer, thread, address, done, done + step)) done += step;
  return (Bytes){writer->page, done};
}

// The driver does not list its memory, but gives it out in aligned pages, so each is tried.
static void write_global_memory(CoreWriter *writer) {
  const Thread nobody = {.grid = &(Grid){.device = writer->parts->gpu->devices->id}};
  VEC_EACH (place, writer->parts->places) {
    for (uint64_t start = place->start, end; start < place->end && core_sink_is_sound(&writer->sink);
         start = end) {
      end = MIN(place->end, (start / CORE_PAGE_SIZE + 1) * CORE_PAGE_SIZE);
      const Address address = {SPACE_GLOBAL, start};
      if (!read_into_page(writer, nobody, address, 0, 1)) continue;
      core_sink_memory(&writer->sink, CORE_GLOBAL, (CoreParent){0}, start,
                       core_writer_read(writer, nobody, address, end - start));
    }
  }
}

static CoreBankRow find_bank(const CoreWriter *writer, Thread thread, uint32_t bank) {
  CoreBankRow row = {.bank = bank};
  const bool is_known = thread.warp && writer->target->reads->constant_bank(writer->target, thread, bank,
                                                                            &row.address, &row.size) == KNOWN;
  return is_known ? row : (CoreBankRow){0};
}

static Bytes read_first_bank(CoreWriter *writer, Thread thread) {
  const CoreBankRow bank = find_bank(writer, thread, 0);
  if (!bank.size) return (Bytes){0};
  return core_writer_read(writer, thread, (Address){SPACE_GLOBAL, bank.address}, MIN(bank.size, BANK_SIZE));
}

static Space space_at(const CoreWriter *writer, Thread thread, uint64_t generic) {
  return writer->target->reads->resolve(writer->target, thread, (Address){SPACE_GENERIC, generic}).space;
}

// A kernel finds the two windows in its constant bank 0, at places that differ between GPUs. So each number
// there that could be one is tried.
static void find_windows(CoreWriter *writer, const Grid *grid, CoreContextRow *row) {
  const Thread thread = gpu_state_any_thread(writer->parts->gpu, grid);
  const Bytes bank = read_first_bank(writer, thread);
  uint32_t stack = 0;
  if (bank.size)
    target_read_register(writer->target, thread, (Register){BANK_GENERAL, STACK_POINTER}, &stack);
  uint64_t start;
  for (size_t at = 0; bytes_copy(bank, at, &start, sizeof start); at += sizeof start) {
    if (start <= UINT32_MAX || start % WINDOW_SIZE) continue;
    const Space space = space_at(writer, thread, start);
    if (space == SPACE_SHARED && !row->shared_window) row->shared_window = start;
    if (space == SPACE_GENERIC && !row->local_window && stack &&
        space_at(writer, thread, start + stack) == SPACE_LOCAL)
      row->local_window = start;
  }
}

// 0 if it is not known.
static uint64_t context_of(const DumpParts *parts, const Grid *grid) {
  const uint64_t id = parts->grid_modules.items[grid - parts->gpu->grids];
  VEC_EACH (module, parts->modules)
    if (module->id == id) return module->context;
  return 0;
}

static void write_modules(CoreWriter *writer, uint64_t context, CoreParent parent) {
  AUTO_FREE Addresses ids = {0};
  VEC_EACH (module, writer->parts->modules)
    if (module->context == context) VEC_PUSH(ids, module->id);
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_MODULES, parent, ids);
  for (uint32_t row = 0; row < ids.count && core_sink_is_sound(&writer->sink); row++) {
    AUTO_ARENA Arena *arena = arena_create();
    const Bytes image = writer->target->process->read_module(writer->target, ids.items[row], arena);
    if (image.size) core_sink_memory(&writer->sink, CORE_IMAGE, (CoreParent){table, row}, 0, image);
  }
}

static void write_contexts(CoreWriter *writer, const Device *device, CoreParent parent) {
  const DumpParts *parts = writer->parts;
  AUTO_FREE Addresses ids = {0};
  VEC_EACH (module, parts->modules)
    if (module->device == device->id) addresses_add(&ids, module->context);
  AUTO_FREE VEC(CoreLongContextRow) rows = {0};
  VEC_EACH (id, ids) {
    CoreContextRow row = {.id = *id};
    for (const Grid *grid = parts->gpu->grids; grid < parts->gpu->grids + parts->gpu->grid_count; grid++)
      if (context_of(parts, grid) == *id) find_windows(writer, grid, &row);
    VEC_PUSH(rows, (CoreLongContextRow){.known = row, .device = parent.row});
  }
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_CONTEXTS, parent, rows);
  for (uint32_t row = 0; row < ids.count; row++)
    write_modules(writer, ids.items[row], (CoreParent){table, row});
}

// The parameters lie in bank 0, so all of that serves as their section, from offset 0.
static void write_banks(CoreWriter *writer, Thread thread, CoreParent parent) {
  const Bytes parameters = read_first_bank(writer, thread);
  if (parameters.size) core_sink_memory(&writer->sink, CORE_PARAMETERS, parent, 0, parameters);
  AUTO_FREE VEC(CoreBankRow) rows = {0};
  for (uint32_t bank = 0; bank < MOST_BANKS; bank++) {
    const CoreBankRow row = find_bank(writer, thread, bank);
    if (row.size) VEC_PUSH(rows, row);
  }
  CORE_SINK_ROWS(&writer->sink, CORE_BANKS, parent, rows);
}

static void write_grids(CoreWriter *writer, const Device *device, CoreParent parent) {
  enum { OF_PROGRAM = 2, BY_HOST = 0, BY_GPU = 1, RUNNING = 2 };
  const GpuState *gpu = writer->parts->gpu;
  AUTO_FREE VEC(Thread) threads = {0};
  AUTO_FREE VEC(CoreGridRow) rows = {0};
  for (const Grid *grid = gpu->grids; grid < gpu->grids + gpu->grid_count; grid++) {
    if (grid->device != device->id) continue;
    VEC_PUSH(threads, gpu_state_any_thread(gpu, grid));
    VEC_PUSH(rows, (CoreGridRow){.id = grid->id,
                                 .context = context_of(writer->parts, grid),
                                 .entry = grid->entry,
                                 .module = writer->parts->grid_modules.items[grid - gpu->grids],
                                 .type = OF_PROGRAM,
                                 .origin = grid->is_launched_by_gpu ? BY_GPU : BY_HOST,
                                 .status = RUNNING,
                                 .grid_dim = grid->grid_dim,
                                 .block_dim = grid->block_dim,
                                 .cluster_dim = grid->cluster_dim});
  }
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_GRIDS, parent, rows);
  for (uint32_t row = 0; row < rows.count; row++)
    write_banks(writer, threads.items[row], (CoreParent){table, row});
}

static CoreLongDeviceRow device_row(CoreSink *sink, const Device *device) {
  enum { UNIFORM_REGISTERS = 63 };
  const uint64_t name = core_sink_string(sink, device->name);
  const uint64_t architecture = core_sink_string(sink, label_format("sm_%u", device->sm_version).text);
  return (CoreLongDeviceRow){.known = {.name = name,
                                       .type_name = name,
                                       .architecture_name = architecture,
                                       .id = device->id,
                                       .sm_count = device->sm_count,
                                       .warps_per_sm = device->warps_per_sm,
                                       .lane_limits = {WARP_SIZE, MAX_REGISTERS, PREDICATES_STORED},
                                       .sm_major = device->sm_version / 10,
                                       .sm_minor = device->sm_version % 10},
                             .instruction_size = INSTRUCTION_SIZE,
                             .uniform_registers = UNIFORM_REGISTERS,
                             .uniform_predicates = PREDICATES_STORED};
}

static void write_devices(CoreWriter *writer) {
  const GpuState *gpu = writer->parts->gpu;
  AUTO_FREE VEC(CoreLongDeviceRow) rows = {0};
  for (size_t at = 0; at < gpu->device_count; at++)
    VEC_PUSH(rows, device_row(&writer->sink, &gpu->devices[at]));
  const SectionNumber table = CORE_SINK_ROWS(&writer->sink, CORE_DEVICES, (CoreParent){0}, rows);
  for (uint32_t row = 0; row < rows.count; row++) {
    const CoreParent parent = {table, row};
    write_contexts(writer, &gpu->devices[row], parent);
    write_grids(writer, &gpu->devices[row], parent);
    core_write_threads(writer, &gpu->devices[row], parent);
  }
}

bool core_write(Target *target, int file, Progress *progress, Error *error) {
  AUTO_DUMP_PARTS DumpParts parts = {0};
  AUTO_FREE uint8_t *page = xcalloc(CORE_PAGE_SIZE, 1);
  CoreWriter writer = {.target = target, .parts = &parts, .page = page};
  if (!target->process->list_dump_parts(target, &parts, error)) return false;
  if (!core_sink_open(&writer.sink, file, progress, error)) return false;
  write_global_memory(&writer);
  write_devices(&writer);
  return core_sink_close(&writer.sink, error);
}
