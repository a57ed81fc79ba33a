// The part of the walk that describes the GPU, its code and its kernels.
#include "backend/target/core/core_header.h"
#include "backend/target/core/salvage_walk.h"

enum {
  SEARCH_STEP = 1 << 18,
  MOST_ROWS = 1 << 16,
  METADATA_SIZE = 32,
  // A kernel's parameters and its list of constant banks.
  MOST_BYTES_AFTER_GRID = 1 << 16,
  BANK_COUNT_LIMIT = 32
};

// Lanes in a warp, registers and predicates: the same in every GPU's row.
static const uint32_t device_mark[] = {WARP_SIZE, 255, PREDICATES_STORED};

static bool read_device(const Walk *walk, uint64_t offset, CoreLongDeviceRow *row) {
  return bytes_copy(walk->file, offset, row, sizeof *row) &&
         memcmp(row->known.lane_limits, device_mark, sizeof device_mark) == 0 &&
         row->instruction_size == INSTRUCTION_SIZE && row->known.sm_count - 1 < MAX_SMS &&
         row->known.warps_per_sm - 1 < MAX_WARPS_PER_SM && row->uniform_registers <= UINT8_MAX &&
         row->uniform_predicates <= WARP_SIZE && row->convergence_barriers <= UINT8_MAX;
}

static bool read_context(const Walk *walk, uint64_t offset, uint32_t devices, CoreLongContextRow *row) {
  return bytes_copy(walk->file, offset, row, sizeof *row) && row->known.id && row->device < devices &&
         row->known.shared_window && row->known.shared_window % WINDOW_SIZE == 0 && row->known.local_window &&
         row->known.local_window % WINDOW_SIZE == 0;
}

// The walk follows the first GPU that has a context.
static bool take_devices(Walk *walk, uint64_t last) {
  CoreLongDeviceRow row;
  CoreLongContextRow context;
  if (!read_device(walk, last, &row)) return false;
  uint32_t count = 1;
  for (walk->at = last; count < UINT8_MAX && read_device(walk, walk->at - DEVICE_ROW, &row); count++)
    walk->at -= DEVICE_ROW;
  if (!read_context(walk, last + DEVICE_ROW, count, &context)) return false;
  read_device(walk, walk->at + (uint64_t)context.device * DEVICE_ROW, &row);
  walk->sm_count = row.known.sm_count;
  walk->architecture_name = row.known.architecture_name;
  // The zero register is stored too.
  walk->uniform_registers = row.uniform_registers + 1;
  walk->uniform_predicates = row.uniform_predicates;
  walk->convergence_barriers = row.convergence_barriers;
  walk->found.has_global_memory = walk->at > sizeof(Elf64_Ehdr);
  VEC_PUSH(walk->found.sections, (Elf64_Shdr){0});
  walk->device = (Parent){
      walk_take(walk, CORE_DEVICES, (uint64_t)count * DEVICE_ROW, DEVICE_ROW, (Parent){0}), context.device};
  return true;
}

// Backwards, since what lies before the GPUs can be a hundred gigabytes and what follows them is small.
static bool find_devices(Walk *walk, const CoreFile *file, Progress *progress) {
  const uint64_t size = file->bytes.size, first = size - MIN(size, (uint64_t)SALVAGE_REACH_GB << 30);
  for (uint64_t step = size / SEARCH_STEP + 1;
       step-- > first / SEARCH_STEP && !progress_cancelled(progress);) {
    const uint64_t start = step * SEARCH_STEP;
    if (core_file_is_hole(file, start, SEARCH_STEP)) continue;
    const uint8_t *at = file->bytes.data + start;
    const uint8_t *end = at + MIN(size - start, SEARCH_STEP + sizeof device_mark - 1);
    for (; (at = memmem(at, (size_t)(end - at), device_mark, sizeof device_mark)); at++)
      if (take_devices(walk, (uint64_t)(at - file->bytes.data) - offsetof(CoreDeviceRow, lane_limits)))
        return true;
  }
  return false;
}

// Variables in global, local and shared memory that start with no value have a size, but no bytes.
static bool has_bytes(uint32_t type) {
  enum {
    GLOBAL = SHT_LOPROC + 7,
    LOCAL = SHT_LOPROC + 9,
    SHARED = SHT_LOPROC + 10,
    RESERVED = SHT_LOPROC + 21
  };
  return type != SHT_NULL && type != SHT_NOBITS && type != GLOBAL && type != LOCAL && type != SHARED &&
         type != RESERVED;
}

// A cubin ends with one of its two tables, or with a section. 0 if there is no whole one here.
static uint64_t image_size(const Walk *walk, uint64_t offset) {
  Elf64_Ehdr header;
  if (!bytes_copy(walk->file, offset, &header, sizeof header) ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != CORE_MACHINE ||
      header.e_shoff < sizeof header || header.e_shoff > walk->file.size || header.e_phoff > walk->file.size)
    return 0;
  const uint64_t sections = header.e_shnum
                                ? header.e_shnum
                                : walk_word(walk, offset + header.e_shoff + offsetof(Elf64_Shdr, sh_size));
  uint64_t size = MAX(header.e_shoff + sections * sizeof(Elf64_Shdr),
                      header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  for (uint64_t number = 0; number < sections && walk_has(walk, offset, size); number++) {
    Elf64_Shdr section;
    bytes_copy(walk->file, offset + header.e_shoff + number * sizeof section, &section, sizeof section);
    if (has_bytes(section.sh_type)) size = MAX(size, section.sh_offset + section.sh_size);
  }
  return walk_has(walk, offset, size) ? size : 0;
}

// A handle for each module, and then for each its cubin as built, unless that was left out, and as loaded.
static bool take_modules(Walk *walk) {
  uint64_t modules = 0, images = 0;
  while (modules < MOST_ROWS && walk_has(walk, walk->at, SELFMAG) &&
         memcmp(walk->file.data + walk->at, ELFMAG, SELFMAG) != 0) {
    walk->at += sizeof(uint64_t);
    modules++;
  }
  for (uint64_t at = walk->at, size; images < 2 * modules && (size = image_size(walk, at)); at += size)
    images++;
  const uint64_t first_size = image_size(walk, walk->at);
  const bool in_pairs =
      images > modules || (images < modules && image_size(walk, walk->at + first_size) == first_size);
  for (uint64_t at = 0; at < images; at++) {
    if (in_pairs && at % 2 == 0)
      walk->at += image_size(walk, walk->at);
    else
      walk_take(walk, CORE_IMAGE, image_size(walk, walk->at), 0, (Parent){0});
  }
  return images && images == modules * (in_pairs ? 2 : 1);
}

static bool take_contexts(Walk *walk, Index *ids) {
  uint64_t count = 0;
  CoreLongContextRow row;
  for (; count < MOST_ROWS && read_context(walk, walk->at + count * CONTEXT_ROW, walk->device.row + 1, &row);
       count++)
    index_put(ids, row.known.id, 0);
  walk_take(walk, CORE_CONTEXTS, count * CONTEXT_ROW, CONTEXT_ROW, walk->device);
  while (count--)
    if (!take_modules(walk)) return false;
  return true;
}

static uint32_t take_grids(Walk *walk, const Index *contexts) {
  for (CoreGridRow row; walk->grids.count < MOST_ROWS;) {
    const uint64_t offset = walk->at + walk->grids.count * GRID_ROW;
    bytes_copy(walk->file, offset, &row, sizeof row);
    const Grid grid = {
        .id = row.id, .entry = row.entry, .grid_dim = row.grid_dim, .block_dim = row.block_dim};
    size_t unused;
    if (!walk_has(walk, offset, GRID_ROW) || !index_find(contexts, row.context, &unused) ||
        !grid_is_sane(&grid))
      break;
    index_put(&walk->grids_by_id, grid.id, walk->grids.count);
    VEC_PUSH(walk->grids, grid);
  }
  return walk_take(walk, CORE_GRIDS, walk->grids.count * GRID_ROW, GRID_ROW, walk->device);
}

static bool has_sms_at(const Walk *walk, uint64_t offset) {
  for (uint32_t sm = 0; sm < walk->sm_count; sm++)
    if (walk_word(walk, offset + (uint64_t)sm * SM_ROW) != sm) return false;
  return true;
}

// A grid's parameters are followed by its constant banks, which are listed from bank 0. Between several grids
// nothing marks the borders, so their parameters stay unknown.
static void take_parameters(Walk *walk, uint32_t grids, uint64_t end) {
  uint64_t banks = end;
  CoreBankRow row = {.bank = 1};
  while (row.bank) {
    if (banks - walk->at < sizeof row) return;
    banks -= sizeof row;
    bytes_copy(walk->file, banks, &row, sizeof row);
    if (row.bank >= BANK_COUNT_LIMIT) return;
  }
  if (!row.address || !row.size || banks - walk->at > row.size) return;
  walk_take(walk, CORE_PARAMETERS, banks - walk->at, 0, (Parent){grids, 0});
  walk_take(walk, CORE_BANKS, end - banks, sizeof row, (Parent){grids, 0});
}

// 0 if they are not there.
static uint32_t take_sms(Walk *walk, uint32_t grids) {
  const uint64_t size = (uint64_t)walk->sm_count * SM_ROW;
  const uint64_t last = walk->at + MIN(walk->grids.count, WARP_SIZE) * MOST_BYTES_AFTER_GRID;
  for (uint64_t at = walk->at; at <= last && walk_has(walk, at, size); at++) {
    if (!has_sms_at(walk, at)) continue;
    if (walk->grids.count == 1) take_parameters(walk, grids, at);
    walk->at = at;
    return walk_take(walk, CORE_SMS, size, SM_ROW, walk->device);
  }
  return 0;
}

// The metadata and the strings come after the last thread.
static bool is_at_end(const Walk *walk) {
  const Bytes name = bytes_slice(walk->file, walk->at + METADATA_SIZE + walk->architecture_name - 1, 4);
  return name.data && memcmp(name.data, "\0sm_", name.size) == 0;
}

static const uint8_t *find_after(const Walk *walk, const uint8_t *from, const char *text, size_t length) {
  enum { FARTHEST = 1 << 24 };
  return memmem(from, MIN((size_t)(walk->file.data + walk->file.size - from), FARTHEST), text, length);
}

// An SM with no blocks leaves no bytes, so only the names of the sections tell which SM a list of blocks is
// of.
static bool number_sms(Walk *walk, const uint8_t *names, const Addresses *lists) {
  static const char prefix[] = ".cudbg.wptbl.dev";
  AUTO_FREE Addresses sms = {0};
  while (sms.count < lists->count && (names = find_after(walk, names, prefix, strlen(prefix)))) {
    const char *name = bytes_string(walk->file, (uint64_t)(names++ - walk->file.data));
    const char *number = name ? strstr(name, ".sm") : NULL;
    char *rest;
    const uint64_t sm = number ? strtoull(number + strlen(".sm"), &rest, 10) : walk->sm_count;
    if (sm >= walk->sm_count) return false;
    if (strcmp(rest, ".cta0") == 0) VEC_PUSH(sms, sm);
  }
  if (sms.count < lists->count) return false;
  for (size_t i = 0; i < sms.count; i++)
    walk->found.sections.items[lists->items[i]].sh_info = (uint32_t)sms.items[i];
  return true;
}

static void take_strings(Walk *walk, const Addresses *lists) {
  static const char first_name[] = "\0.cudbg.";
  walk->at += METADATA_SIZE;
  if (walk->at > walk->file.size) return;
  const uint8_t *strings = walk->file.data + walk->at;
  const uint8_t *names = find_after(walk, strings, first_name, sizeof first_name - 1);
  VEC_PUSH(walk->found.sections,
           (Elf64_Shdr){.sh_type = SHT_STRTAB,
                        .sh_offset = walk->at,
                        .sh_size = names ? (uint64_t)(names - strings) : walk->file.size - walk->at});
  if (names && !walk->found.knows_sms) walk->found.knows_sms = number_sms(walk, names, lists);
}

static void take_all_blocks(Walk *walk, uint32_t sms, Progress *progress) {
  AUTO_FREE Addresses lists = {0};
  bool goes_on = true;
  while (goes_on && !is_at_end(walk) && lists.count < walk->sm_count && !progress_cancelled(progress) &&
         walk->found.sections.count < MOST_CORE_SECTIONS) {
    const size_t list = walk->found.sections.count;
    goes_on = salvage_blocks(walk, (Parent){sms, (uint32_t)lists.count});
    if (walk->found.sections.count > list) VEC_PUSH(lists, list);
  }
  walk->found.knows_sms = lists.count == walk->sm_count;
  walk->found.is_complete = goes_on && is_at_end(walk);
  if (walk->found.is_complete) take_strings(walk, &lists);
}

Salvage salvage_dump(const CoreFile *file, Progress *progress) {
  Walk walk = {.file = file->bytes};
  AUTO_FREE Index contexts = {0};
  if (find_devices(&walk, file, progress) && take_contexts(&walk, &contexts)) {
    const uint32_t sms = take_sms(&walk, take_grids(&walk, &contexts));
    if (sms) take_all_blocks(&walk, sms, progress);
  }
  VEC_FREE(walk.grids);
  index_free(&walk.grids_by_id);
  return walk.found;
}
