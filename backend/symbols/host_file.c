// Opens host files, and says what is at an address.
#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/host_file_internal.h"

#define STUB_MARK "__device_stub_"

static void read_sections(HostFile *file) {
  size_t names = 0;
  elf_getshdrstrndx(file->elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(file->elf, names, header.sh_name);
    if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !file->symbols)) {
      file->symbols = elf_getdata(section, NULL);
      file->symbol_names = header.sh_link;
    }
    const Elf_Data *constants = same_text(name, ".rodata") ? elf_rawdata(section, NULL) : NULL;
    if (constants && constants->d_buf) file->constants = (Bytes){constants->d_buf, constants->d_size};
    if (same_text(name, ".debug_line")) file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    file->has_gpu_code |= same_text(name, ".nv_fatbin");
  }
}

static void read_segments(HostFile *file) {
  enum { PAGE = 4096 };
  GElf_Phdr header;
  for (int at = 0; gelf_getphdr(file->elf, at, &header); at++) {
    if (header.p_type == PT_LOAD && header.p_offset < PAGE)
      file->first_address = header.p_vaddr / PAGE * PAGE;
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
  Error ignored;
  AUTO_CLOSE const int descriptor = path ? file_open_regular(path, &ignored) : -1;
  elf_version(EV_CURRENT);
  file->elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (!file->elf) return file;
  elf_cntl(file->elf, ELF_C_FDREAD);
  read_sections(file);
  read_segments(file);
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
    dwarf_end(file->dwarf);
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
  while (file->symbols && gelf_getsym(file->symbols, (*at)++, entry))
    if (GELF_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_shndx != SHN_UNDEF) return true;
  return false;
}

static HostSymbol symbol_of(const HostFile *file, const GElf_Sym *entry) {
  const char *name = elf_strptr(file->elf, file->symbol_names, entry->st_name);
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
        !gelf_getsym(file->symbols, extent->number, &entry))
      return (HostSymbol){0};
    return symbol_of(file, &entry);
  }
  for (int at = 0; next_function_entry(file, &at, &entry);)
    if (address - entry.st_value < entry.st_size) return symbol_of(file, &entry);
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

static const char *text_attribute(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? (uint32_t)number : 0;
}

char *host_source_path(Dwarf_Die *unit, const char *name) {
  const char *directory = text_attribute(unit, DW_AT_comp_dir);
  return path_join(directory ? directory : "", name);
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

// Adds the inlined calls at the address, and returns the place in the function that they are inlined into.
static SourceLine add_inlined(const HostFile *file, Dwarf_Die *unit, uint64_t address, Arena *arena,
                              HostFrames *frames) {
  Dwarf_Line *row = dwarf_getsrc_die(unit, address);
  int line = 0;
  dwarf_lineno(row, &line);
  SourceLine place = source_line(unit, dwarf_linesrc(row, NULL, NULL), (uint32_t)line, arena);
  AUTO_FREE Dwarf_Die *lexical = NULL, *scopes = NULL;
  Dwarf_Files *sources = NULL;
  const int count =
      dwarf_getsrcfiles(unit, &sources, NULL) == 0 && dwarf_getscopes(unit, address, &lexical) > 0
          ? dwarf_getscopes_die(lexical, &scopes)
          : 0;
  for (int at = 0; at < count; at++) {
    Dwarf_Die *scope = &scopes[at];
    if (dwarf_tag(scope) != DW_TAG_inlined_subroutine) continue;
    const char *symbol = text_attribute(scope, DW_AT_linkage_name);
    add_frame(file, (HostFrame){.pc = address, .place = place, .inlined = true},
              symbol ? symbol : text_attribute(scope, DW_AT_name), arena, frames);
    place = source_line(unit, dwarf_filesrc(sources, number_attribute(scope, DW_AT_call_file), NULL, NULL),
                        number_attribute(scope, DW_AT_call_line), arena);
  }
  return place;
}

void host_file_describe(HostFile *file, uint64_t address, Arena *arena, HostFrames *frames) {
  Dwarf_Die unit;
  const SourceLine place =
      host_unit_at(file, address, &unit) ? add_inlined(file, &unit, address, arena, frames) : (SourceLine){0};
  add_frame(file, (HostFrame){.pc = address, .place = place}, host_function_at(file, address).name, arena,
            frames);
}
