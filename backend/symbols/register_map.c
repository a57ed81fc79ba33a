#include "backend/symbols/register_map.h"

#include "backend/base/index.h"
#include "backend/symbols/code_flow.h"

typedef enum {
  CLASS_PREDICATE = 2,
  CLASS_HALF = 4,
  CLASS_FULL = 5,
  CLASS_LOCAL = 6,
  CLASS_SPILL = 7,
  CLASS_UNIFORM_PREDICATE = 9,
  CLASS_UNIFORM_HALF = 10,
  CLASS_UNIFORM = 11,
} RegisterClass;

typedef struct {
  uint64_t name;  // packed as DWARF packs it
  uint32_t word, where, start, end;
} Entry;

typedef struct {
  const char *symbol;
  Entry *entries;  // by name
  size_t count;
} FunctionMap;

struct RegisterMap {
  FunctionMap *functions;  // by symbol
  size_t count;
};

bool home_decode(uint32_t packed, Home *home) {
  const uint32_t index = packed & 0xffffff;
  switch ((RegisterClass)(packed >> 24)) {
    case CLASS_PREDICATE: *home = (Home){HOME_REGISTER, {BANK_PREDICATE, index}, 0}; return true;
    case CLASS_HALF:
      *home = (Home){HOME_HALF_REGISTER, {BANK_GENERAL, index >> 1}, 2 * (index & 1)};
      return true;
    case CLASS_FULL: *home = (Home){HOME_REGISTER, {BANK_GENERAL, index}, 0}; return true;
    case CLASS_LOCAL: *home = (Home){HOME_LOCAL, {0}, index}; return true;
    case CLASS_SPILL: *home = (Home){HOME_STACK, {BANK_GENERAL, index >> 16}, index & 0xffff}; return true;
    case CLASS_UNIFORM_PREDICATE:
      *home = (Home){HOME_REGISTER, {BANK_UNIFORM_PREDICATE, index}, 0};
      return true;
    case CLASS_UNIFORM_HALF:
      *home = (Home){HOME_HALF_REGISTER, {BANK_UNIFORM, index >> 1}, 2 * (index & 1)};
      return true;
    case CLASS_UNIFORM: *home = (Home){HOME_REGISTER, {BANK_UNIFORM, index}, 0}; return true;
    default: return false;
  }
}

static int compare_entries(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->start, b->start);
}

static int compare_maps(const void *a, const void *b) {
  return strcmp(((const FunctionMap *)a)->symbol, ((const FunctionMap *)b)->symbol);
}

static FunctionMap read_function(Module *module, Reader *reader) {
  const char *symbol = read_string(reader);
  AUTO_FREE VEC(Entry) entries = {0};
  for (uint32_t left = read_u32(reader); left && !reader->failed; left--) {
    Entry entry = {.word = read_u32(reader) & 3};
    const char *name = read_string(reader);
    for (const char *at = name; *at; at++) entry.name = entry.name << 8 | (uint8_t)*at;
    entry.where = read_u32(reader);
    entry.start = read_u32(reader);
    entry.end = read_u32(reader);
    if (strlen(name) <= sizeof entry.name && !reader->failed) VEC_PUSH(entries, entry);
  }
  VEC_SORT(entries, compare_entries);
  return (FunctionMap){symbol, ARENA_COPY_VEC(module->arena, entries), entries.count};
}

static const FunctionMap *map_for(Code code) {
  Module *module = code_module(code);
  if (!module->register_map) {
    AUTO_FREE VEC(FunctionMap) functions = {0};
    for (Reader reader = reader_of(module_debug_section(module, ".nv_debug_info_reg_sass"));
         reader_more(&reader);) {
      const FunctionMap function = read_function(module, &reader);
      if (reader.failed) module_note_damage(module, "its register map, .nv_debug_info_reg_sass, is cut off");
      if (function.count) VEC_PUSH(functions, function);
    }
    VEC_SORT(functions, compare_maps);
    module->register_map = ARENA_NEW(module->arena, RegisterMap, 1);
    *module->register_map = (RegisterMap){ARENA_COPY_VEC(module->arena, functions), functions.count};
  }
  return bsearch(&(FunctionMap){.symbol = code.function->symbol}, module->register_map->functions,
                 module->register_map->count, sizeof(FunctionMap), compare_maps);
}

// The entries of one PTX register.
typedef struct {
  const Entry *first, *end;
} Entries;

// Which of a wide store's registers holds the word that `spilled` is about.
static uint32_t part_of_spill(Entries entries, const Entry *spilled, Spill spill) {
  for (const Entry *entry = entries.first; entry < entries.end; entry++) {
    const uint32_t part = entry->where - ((uint32_t)CLASS_FULL << 24 | spill.first);
    if (entry->word == spilled->word && entry->start <= spilled->start && spilled->start <= entry->end &&
        part < spill.count)
      return part;
  }
  return spilled->word % spill.count;
}

// ptxas often records a spill slot a little off. The store that begins one of the slot's ranges is right.
static void correct_spill(Function *function, Entries entries, const Entry *entry, Home *home) {
  for (const Entry *other = entries.first; other < entries.end; other++) {
    const bool is_same_slot = other->where == entry->where && other->word == entry->word;
    const Spill spill = is_same_slot
                            ? encoding_spill(code_bits((Code){function, function->start + other->start}))
                            : (Spill){0};
    if (!spill.count || spill.base != home->where.number) continue;
    home->offset = spill.offset + 4 * part_of_spill(entries, other, spill);
    if (other == entry) return;
  }
}

static bool is_about_to_be_written(Code code, const Home *home, uint32_t word) {
  if (home->kind == HOME_STACK) return encoding_spill(code_bits(code)).count;
  return home->where.bank == BANK_GENERAL &&
         idiom_overwrites(code_graph(code), code.address, home->where.number, word % 2);
}

static Homes ptx_homes(Code code, uint64_t name, uint32_t word) {
  const FunctionMap *map = map_for(code);
  if (!map) return (Homes){0};
  const Entry *first = map->entries + COUNT_UP_TO(map->entries, map->count, name, name - 1);
  const Entry *end = map->entries + COUNT_UP_TO(map->entries, map->count, name, name);
  const uint64_t offset = code.address - code.function->start;
  // A range starts at the instruction that writes the register, which a stopped thread has yet to run. But
  // ranges also restart after a branch, so one that starts here counts when nothing else does, unless
  // this is that write.
  Homes holding = {0}, starting = {0};
  for (const Entry *entry = first; entry < end; entry++) {
    Homes *homes = offset > entry->start ? &holding : &starting;
    Home home;
    if (entry->word != word || offset < entry->start || offset > entry->end || homes->count == MOST_HOMES ||
        !home_decode(entry->where, &home))
      continue;
    if (homes == &starting && is_about_to_be_written(code, &home, word)) continue;
    if (home.kind == HOME_STACK) correct_spill(code.function, (Entries){first, end}, entry, &home);
    homes->items[homes->count++] = home;
  }
  return holding.count ? holding : starting;
}

Homes register_homes(Code code, uint64_t operand, uint32_t word) {
  char name[sizeof operand + 1] = "";
  size_t length = 0;
  for (int shift = 56; shift >= 0; shift -= 8)
    if (length || operand >> shift) name[length++] = (char)(operand >> shift);
  if (*name == '%') return ptx_homes(code, operand, word);
  Homes homes = {1, {{HOME_REGISTER, {0}, 0}}};
  Home *home = homes.items;
  if (!register_parse(name, &home->where) && (operand > UINT32_MAX || !home_decode((uint32_t)operand, home)))
    return (Homes){0};
  if (home->kind == HOME_REGISTER)
    home->where.number += word;
  else
    home->offset += 4 * word;
  return homes;
}
