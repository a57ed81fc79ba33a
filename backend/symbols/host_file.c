// Opens host files, and says what is at an address.
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/host_debug_file.h"
#include "backend/symbols/host_file_internal.h"

#define STUB_MARK "__device_stub_"

static void note_linkage(HostFile *file, const GElf_Shdr *header) {
  if (!file->linkage_end) file->linkage_start = header->sh_addr;
  file->linkage_end = header->sh_addr + header->sh_size;
}

// A debug file has the headers of the other sections too, with nothing behind them.
static void read_sections(HostFile *file, Elf *elf) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(elf, names, header.sh_name);
    if (!name || header.sh_type == SHT_NOBITS) continue;
    if (header.sh_type == SHT_DYNSYM)
      file->exports = (HostSymbolTable){elf, elf_getdata(section, NULL), header.sh_link};
    if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !file->symbols.entries))
      file->symbols = (HostSymbolTable){elf, elf_getdata(section, NULL), header.sh_link};
    const Elf_Data *constants = same_text(name, ".rodata") ? elf_rawdata(section, NULL) : NULL;
    if (constants && constants->d_buf) file->constants = (Bytes){constants->d_buf, constants->d_size};
    if (same_text(name, ".debug_line") && !file->dwarf)
      file->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (starts_with(name, ".plt")) note_linkage(file, &header);
    file->has_gpu_code |= same_text(name, ".nv_fatbin");
  }
}

static void read_segments(HostFile *file) {
  enum { PAGE = 4096 };
  GElf_Phdr header;
  bool is_past_code = false;
  for (int at = 0; gelf_getphdr(file->elf, at, &header); at++) {
    // gold and lld put several segments of a small file into its first page. A Library's base is the last
    // mapping of that page up to its code.
    if (header.p_type == PT_LOAD && header.p_offset < PAGE && !is_past_code)
      file->first_address = header.p_vaddr / PAGE * PAGE;
    is_past_code |= header.p_type == PT_LOAD && header.p_flags & PF_X;
    if (header.p_type == PT_TLS)
      file->thread_block_size =
          header.p_memsz + (-(header.p_vaddr + header.p_memsz) & (MAX(header.p_align, 1) - 1));
    // The C library can be run too, but is no program.
    file->is_program |= header.p_type == PT_INTERP && !strstr(path_base(file->name), ".so");
  }
}

HostFile *host_file_open(HostFiles *files, const char *path, const char *name) {
  struct stat identity = {0};
  if (path) stat(path, &identity);
  VEC_EACH (each, *files) {
    const struct stat *known = &(*each)->identity;
    if (known->st_ino == identity.st_ino && known->st_dev == identity.st_dev &&
        known->st_size == identity.st_size &&
        memcmp(&known->st_mtim, &identity.st_mtim, sizeof identity.st_mtim) == 0 &&
        strcmp((*each)->name, name) == 0)
      return *each;
  }
  HostFile *file = xcalloc(1, sizeof *file);
  *file = (HostFile){.name = xstrdup(name), .identity = identity};
  VEC_PUSH(*files, file);
  file->elf = host_elf_open(path);
  if (!file->elf) return file;
  read_sections(file, file->elf);
  read_segments(file);
  if (!file->dwarf) file->debug_elf = host_debug_file_open(file->elf, name);
  if (file->debug_elf) read_sections(file, file->debug_elf);
  return file;
}

void host_files_deinit(HostFiles *files) {
  VEC_EACH (each, *files) {
    HostFile *file = *each;
    VEC_EACH (answer, file->answers) {
      free(answer->question);
      VEC_FREE(answer->found);
    }
    VEC_FREE(file->answers);
    host_names_destroy(file->names);
    dwarf_cfi_end(file->frame_rules);
    dwarf_end(file->dwarf);
    elf_end(file->debug_elf);
    elf_end(file->elf);
    index_free(&file->answer_index);
    VEC_FREE(file->extents);
    free(file->name);
    free(file);
  }
  VEC_FREE(*files);
}

uint64_t host_file_bias(const HostFile *file, uint64_t base) { return base - file->first_address; }

static bool next_function_entry(const HostFile *file, int *at, GElf_Sym *entry) {
  while (file->symbols.entries && gelf_getsym(file->symbols.entries, (*at)++, entry))
    if (GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_shndx != SHN_UNDEF) return true;
  return false;
}

static HostSymbol symbol_of(const HostFile *file, const GElf_Sym *entry) {
  const char *name = elf_strptr(file->symbols.elf, file->symbols.names, entry->st_name);
  return (HostSymbol){name ? name : "", entry->st_value, entry->st_size};
}

bool host_next_function(const HostFile *file, int *at, HostSymbol *symbol) {
  GElf_Sym entry;
  if (!next_function_entry(file, at, &entry)) return false;
  *symbol = symbol_of(file, &entry);
  return true;
}

// Of the names of one function, the first in the table comes last, where a search finds it.
static int compare_extents(const void *left, const void *right) {
  const HostExtent *a = left, *b = right;
  return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->number, a->number);
}

static void sort_functions(HostFile *file) {
  GElf_Sym entry;
  for (int at = 0; next_function_entry(file, &at, &entry);)
    if (entry.st_size)
      VEC_PUSH(file->extents, (HostExtent){.start = entry.st_value, .size = entry.st_size, .number = at - 1});
  VEC_SORT(file->extents, compare_extents);
}

HostSymbol host_function_at(HostFile *file, uint64_t address) {
  // A framework's library has half a million symbols, and a stack has few frames in it.
  enum { LOOKUPS_WORTH_A_SORT = 32 };
  if (++file->lookups == LOOKUPS_WORTH_A_SORT) sort_functions(file);
  GElf_Sym entry;
  if (file->extents.count) {
    const size_t below = COUNT_UP_TO(file->extents.items, file->extents.count, start, address);
    const HostExtent *extent = below ? &file->extents.items[below - 1] : NULL;
    if (!extent || address - extent->start >= extent->size ||
        !gelf_getsym(file->symbols.entries, extent->number, &entry))
      return (HostSymbol){0};
    return symbol_of(file, &entry);
  }
  for (int at = 0; next_function_entry(file, &at, &entry);)
    if (address - entry.st_value < entry.st_size) return symbol_of(file, &entry);
  return (HostSymbol){0};
}

HostSymbol host_object_at(const HostFile *file, uint64_t address) {
  GElf_Sym entry;
  for (int at = 0; file->symbols.entries && gelf_getsym(file->symbols.entries, at, &entry); at++)
    if (GELF_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF &&
        address - entry.st_value < entry.st_size)
      return symbol_of(file, &entry);
  return (HostSymbol){0};
}

bool host_unit_at(const HostFile *file, uint64_t address, Dwarf_Die *unit) {
  if (!file->dwarf) return false;
  if (dwarf_addrdie(file->dwarf, address, unit)) return true;
  // Clang writes no table of address ranges.
  for (Dwarf_CU *each = NULL; dwarf_get_units(file->dwarf, each, &each, NULL, NULL, unit, NULL) == 0;)
    if (dwarf_haspc(unit, address) > 0) return true;
  return false;
}

bool host_symbol_is_stub(const HostFile *file, const char *symbol) {
  if (!file->has_gpu_code || !symbol) return false;
  if (strstr(symbol, STUB_MARK)) return true;
  // A kernel is registered with the runtime by its symbol, which is why that is among the constants.
  if (!file->constants.size ||
      !memmem(file->constants.data, file->constants.size, symbol, strlen(symbol) + 1))
    return false;
  if (starts_with(symbol, "_Z")) return true;
  // A plain name may be there for any reason.
  AUTO_FREE char *behind = xformat(STUB_MARK "_Z%zu%s", strlen(symbol), symbol);
  HostSymbol other;
  for (int at = 0; host_next_function(file, &at, &other);)
    if (strstr(other.name, behind)) return true;
  return false;
}

bool host_entry_at(HostFile *file, uint64_t address, Dwarf_Die *unit, Dwarf_Die *function) {
  const bool is_last = file->last_function.addr && dwarf_haspc(&file->last_function, address) > 0;
  if (!is_last) {
    if (!host_unit_at(file, address, unit) || !host_unit_function(unit, address, function)) return false;
    file->last_unit = *unit;
    file->last_function = *function;
  }
  *unit = file->last_unit;
  *function = file->last_function;
  return true;
}

Dwarf_Frame *host_frame_rules(HostFile *file, uint64_t address) {
  if (!file->frame_rules && file->elf) file->frame_rules = dwarf_getcfi_elf(file->elf);
  Dwarf_Frame *rules;
  if (dwarf_cfi_addrframe(file->frame_rules, address, &rules) == 0) return rules;
  return dwarf_cfi_addrframe(dwarf_getcfi(file->dwarf), address, &rules) == 0 ? rules : NULL;
}

bool host_is_trampoline(HostFile *file, uint64_t address) {
  if (address >= file->linkage_start && address < file->linkage_end) return true;
  // The loader finds a function at its first call, and a thunk adjusts `this` for a virtual one.
  if (starts_with(path_base(file->name), "ld-")) return true;
  const char *symbol = host_function_at(file, address).name;
  return symbol && (starts_with(symbol, "_ZTh") || starts_with(symbol, "_ZTv"));
}

HostNames *host_file_names(HostFile *file) {
  if (!file->names) file->names = host_names_create(file->dwarf);
  return file->names;
}

bool host_file_is_program(const HostFile *file) { return file->is_program; }
uint64_t host_thread_block_size(const HostFile *file) { return file->thread_block_size; }

uint64_t host_exported_variable(const HostFile *file, const char *symbol) {
  const HostSymbolTable *table = &file->exports;
  GElf_Sym entry;
  for (int at = 0; table->entries && gelf_getsym(table->entries, at, &entry); at++)
    if (GELF_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF &&
        same_text(elf_strptr(table->elf, table->names, entry.st_name), symbol))
      return entry.st_value;
  return 0;
}

static SourceLine source_line(Dwarf_Die *unit, const char *name, uint32_t line, Arena *arena) {
  AUTO_FREE char *path = name && line ? host_source_path(unit, name) : NULL;
  return (SourceLine){arena_strdup(arena, path), path ? line : 0};
}

static bool is_cuda_name(const char *name) {
  static const char *const prefixes[] = {"libcudart_static_", "__cuda", "cudart::", "cudaLaunch"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(name, prefixes[i])) return true;
  return strstr(name, STUB_MARK);
}

static void add_frame(const HostFile *file, HostFrame frame, const char *symbol, Arena *arena,
                      HostFrames *frames) {
  AUTO_FREE char *name = symbol ? demangle_name(symbol) : NULL;
  const bool is_launch_code = host_symbol_is_stub(file, symbol);
  frame.function = arena_strdup(arena, name);
  frame.library = arena_strdup(arena, path_base(file->name));
  frame.is_stub = is_launch_code && symbol && !strstr(symbol, STUB_MARK);
  frame.is_cuda = is_launch_code || starts_with(frame.library, "libcuda") || (name && is_cuda_name(name));
  VEC_PUSH(*frames, frame);
}

void host_file_describe(HostFile *file, uint64_t address, Arena *arena, HostFrames *frames) {
  const char *symbol = host_function_at(file, address).name;
  Dwarf_Die unit, function;
  const bool has_entry = host_entry_at(file, address, &unit, &function);
  if (!has_entry && !host_unit_at(file, address, &unit)) {
    add_frame(file, (HostFrame){.pc = address}, symbol, arena, frames);
    return;
  }
  AUTO_FREE const HostPosition position = host_position_at(&unit, has_entry ? &function : NULL, address);
  for (size_t at = position.levels.count; at--;) {
    HostLevel *level = &position.levels.items[at];
    const HostFrame frame = {
        .pc = address, .place = source_line(&unit, level->source, level->line, arena), .inlined = at > 0};
    add_frame(file, frame, at ? host_entry_symbol(&level->scope) : symbol, arena, frames);
  }
}
