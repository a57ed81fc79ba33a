#include "backend/symbols/module.h"

#include <gelf.h>

#include "backend/base/index.h"
#include "backend/symbols/cubin_sections.h"
#include "backend/symbols/demangle.h"

enum { RELOCATION_ADDRESS = 2, RELOCATION_GENERIC_ADDRESS = 4 };
// Real cubins grow to about twice their size.
enum { MOST_GROWTH = 32, LEAST_ROOM = 16 << 20 };

void module_note_damage(Module *module, const char *format, ...) {
  if (module->damage) return;
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *text = xvformat(format, arguments);
  va_end(arguments);
  module->damage = arena_strdup(module->arena, text);
}

bool module_has_room(Module *module, const char *section) {
  if (arena_size(module->arena) <= LEAST_ROOM + MOST_GROWTH * module->image->bytes.size) return true;
  module_note_damage(module, "%s unfolds to more than %d times the size of its cubin", section, MOST_GROWTH);
  return false;
}

static int compare_section_numbers(const void *a, const void *b) {
  return COMPARE(((const CodeSection *)a)->number, ((const CodeSection *)b)->number);
}

CodeSection *module_section(const Module *module, uint32_t number) {
  if (!module->sections.count) return NULL;
  return bsearch(&(CodeSection){.number = number}, module->sections.items, module->sections.count,
                 sizeof(CodeSection), compare_section_numbers);
}

Function *module_function_at(const Module *module, uint64_t address) {
  const size_t after = COUNT_UP_TO(module->functions.items, module->functions.count, start, address);
  for (size_t at = after;
       at-- && module->functions.items[at].section == module->functions.items[after - 1].section;)
    if (address - module->functions.items[at].start < module->functions.items[at].size)
      return &module->functions.items[at];
  return NULL;
}

// The driver has already relocated whatever it had placed; a cubin from disk has nothing relocated.
static void relocate(const Module *module, Elf_Data *symbols, GElf_Rela relocation, bool has_addend,
                     uint8_t *at) {
  GElf_Sym symbol;
  const uint64_t type = GELF_R_TYPE(relocation.r_info);
  if ((type != RELOCATION_ADDRESS && type != RELOCATION_GENERIC_ADDRESS) ||
      !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
    return;
  const CodeSection *section = module_section(module, symbol.st_shndx);
  const uint64_t base =
      section && section->link == cubin_made_up_address(section->number) ? section->link : 0;
  uint64_t value;
  memcpy(&value, at, sizeof value);
  if (!base && value) return;
  value = base + symbol.st_value + (has_addend ? (uint64_t)relocation.r_addend : value);
  memcpy(at, &value, sizeof value);
}

// The entries of a relocation section, of either kind.
typedef struct {
  GElf_Shdr header;
  Elf_Data *entries, *symbols;
} Relocations;

static bool open_relocations(const Module *module, Elf_Scn *section, Relocations *table) {
  if (!gelf_getshdr(section, &table->header) ||
      (table->header.sh_type != SHT_REL && table->header.sh_type != SHT_RELA))
    return false;
  table->entries = elf_getdata(section, NULL);
  table->symbols = elf_getdata(elf_getscn(module->elf, table->header.sh_link), NULL);
  return true;
}

static bool read_relocation(const Relocations *table, int at, GElf_Rela *relocation) {
  if (table->header.sh_type == SHT_RELA) return gelf_getrela(table->entries, at, relocation);
  GElf_Rel bare;
  if (!gelf_getrel(table->entries, at, &bare)) return false;
  *relocation = (GElf_Rela){bare.r_offset, bare.r_info, 0};
  return true;
}

static void relocate_section(const Module *module, Elf_Scn *section, uint8_t *copy) {
  Relocations table;
  Elf_Scn *patched =
      open_relocations(module, section, &table) ? elf_getscn(module->elf, table.header.sh_info) : NULL;
  if (!patched || !starts_with(cubin_section_name(module->elf, patched), ".debug_")) return;
  const Bytes bytes = cubin_section_bytes(module->image->bytes, patched);
  GElf_Rela relocation;
  for (int at = 0; read_relocation(&table, at, &relocation); at++) {
    const Bytes field = bytes_slice(bytes, relocation.r_offset, sizeof(uint64_t));
    if (field.data)
      relocate(module, table.symbols, relocation, table.header.sh_type == SHT_RELA,
               copy + (field.data - module->image->bytes.data));
  }
}

Fixups section_fixups(const CodeSection *code) {
  enum { LOW_HALF = 0x38, HIGH_HALF = 0x39 };
  Elf *elf = code->module->elf;
  Fixups fixups = {0};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    Relocations table;
    GElf_Shdr symbols;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!open_relocations(code->module, section, &table) || table.header.sh_info != code->number ||
        !gelf_getshdr(elf_getscn(elf, table.header.sh_link), &symbols))
      continue;
    for (int at = 0; read_relocation(&table, at, &relocation) &&
                     gelf_getsym(table.symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
         at++) {
      const uint64_t type = GELF_R_TYPE(relocation.r_info);
      const char *name = elf_strptr(elf, symbols.sh_link, symbol.st_name);
      if (name)
        VEC_PUSH(fixups, (Fixup){relocation.r_offset,
                                 type == LOW_HALF    ? FIXUP_LOW_HALF
                                 : type == HIGH_HALF ? FIXUP_HIGH_HALF
                                                     : FIXUP_OTHER,
                                 name, relocation.r_addend});
    }
  }
  return fixups;
}

bool module_banked_address(const Module *module, uint64_t offset, uint64_t *address) {
  static const char *const names[] = {".rela.nv.constant4", ".rel.nv.constant4"};
  for (size_t name = 0; name < COUNT_OF(names); name++) {
    Relocations table;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!open_relocations(module, cubin_find_section(module->elf, names[name]), &table)) continue;
    for (int at = 0; read_relocation(&table, at, &relocation); at++) {
      if (relocation.r_offset != offset ||
          !gelf_getsym(table.symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
        continue;
      *address = symbol.st_value + (uint64_t)relocation.r_addend;
      return symbol.st_value > UINT32_MAX;
    }
  }
  return false;
}

// The driver has replaced each symbol's offset with its address. So the string is known by its length, if no
// other has the same.
const char *module_string_at(const Module *module, uint64_t address) {
  uint64_t size = 0;
  VEC_EACH (symbol, module->data)
    if (symbol->address.offset == address) size = symbol->size;
  const Bytes initial =
      cubin_section_bytes(module->image->bytes, cubin_find_section(module->elf, ".nv.global.init"));
  const char *found = NULL;
  for (size_t at = 0, length; size > 1 && at < initial.size; at += length + 1) {
    const char *text = (const char *)initial.data + at;
    length = strnlen(text, initial.size - at);
    if (length + 1 != size || length == initial.size - at) continue;
    if (found && strcmp(found, text) != 0) return NULL;
    found = text;
  }
  return found;
}

// libdw opens the files that some sections name, unpacks others, and parses host formats that no cubin has.
static bool is_for_libdw(const char *name) {
  static const char *const names[] = {"info", "abbrev",   "str",      "line",     "loc",        "ranges",
                                      "addr", "line_str", "loclists", "rnglists", "str_offsets"};
  for (size_t i = 0; starts_with(name, ".debug_") && i < COUNT_OF(names); i++)
    if (strcmp(name + strlen(".debug_"), names[i]) == 0) return true;
  return false;
}

// The copy gets a table of its own at its end, which no relocation can reach, and in which only the
// sections that are wanted have contents.
static void write_debug_table(Module *module, uint8_t *copy, size_t offset) {
  Elf64_Ehdr start;
  size_t names = 0;
  bytes_copy(module->image->bytes, 0, &start, sizeof start);
  bytes_copy(module->image->bytes, start.e_shoff, copy + offset, sizeof(Elf64_Shdr));
  start.e_shoff = offset;
  memcpy(copy, &start, sizeof start);
  elf_getshdrstrndx(module->elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(module->elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = cubin_section_name(module->elf, section);
    const Bytes bytes = cubin_section_bytes(module->image->bytes, section);
    const bool is_wanted = is_for_libdw(name), is_there = bytes.data;
    if (is_wanted && !is_there) module_note_damage(module, "%s is cut off", name);
    header.sh_flags = 0;
    header.sh_addralign = 1;
    header.sh_type = elf_ndxscn(section) == names ? SHT_STRTAB
                     : is_wanted && is_there      ? SHT_PROGBITS
                                                  : SHT_NOBITS;
    // A relocation could have turned one name into another.
    if (header.sh_type == SHT_STRTAB && is_there) memcpy(copy + header.sh_offset, bytes.data, bytes.size);
    memcpy(copy + offset + elf_ndxscn(section) * sizeof header, &header, sizeof header);
  }
}

Elf *module_debug_elf(Module *module) {
  // Zeros after the last section end any string or number that damage has left open.
  enum { PADDING = 64 };
  size_t count;
  if (module->debug_elf || !module->sm_version || !cubin_find_section(module->elf, ".debug_line") ||
      elf_getshdrnum(module->elf, &count) != 0)
    return module->debug_elf;
  const Bytes image = module->image->bytes;
  const size_t table = (image.size / PADDING + 2) * PADDING, size = table + count * sizeof(Elf64_Shdr);
  uint8_t *copy = arena_alloc(module->arena, size, 1);
  memcpy(copy, image.data, image.size);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));)
    relocate_section(module, section, copy);
  write_debug_table(module, copy, table);
  module->relocated = (Bytes){copy, image.size};
  return module->debug_elf = elf_memory((char *)copy, size);
}

Bytes module_debug_section(Module *module, const char *name) {
  Elf_Scn *section = module_debug_elf(module) ? cubin_find_section(module->elf, name) : NULL;
  const Bytes bytes = cubin_section_bytes(module->image->bytes, section);
  if (section && !bytes.data) module_note_damage(module, "%s is cut off", name);
  return bytes.data
             ? bytes_slice(module->relocated, (uint64_t)(bytes.data - module->image->bytes.data), bytes.size)
             : bytes;
}

bool module_mentions(const Module *module, const char *section, const char *text) {
  const Bytes bytes = cubin_section_bytes(module->image->bytes, cubin_find_section(module->elf, section));
  return bytes.data && memmem(bytes.data, bytes.size, text, strlen(text));
}

const char *function_name(Function *function) {
  if (!function->name && !module_has_room(function->section->module, "its symbol table")) return "??";
  if (!function->name) {
    AUTO_FREE char *name = demangle_name(function->symbol);
    function->name = arena_strdup(function->section->module->arena, name);
  }
  return function->name;
}

Code code_in(const Module *module, uint64_t address) {
  return (Code){module_function_at(module, address), address};
}

uint64_t code_pc(Code code) {
  const CodeSection *section = code.function ? code.function->section : NULL;
  return section && section->load ? section->load + (code.address - section->link) : 0;
}

static int compare_parameters(const void *a, const void *b) {
  return COMPARE(((const KernelParameter *)a)->offset, ((const KernelParameter *)b)->offset);
}

// The records of the section that describes a function.
static Reader attributes_of(const Module *module, const char *symbol) {
  AUTO_FREE char *name = xformat(".nv.info.%s", symbol);
  return reader_of(cubin_section_bytes(module->image->bytes, cubin_find_section(module->elf, name)));
}

// Returns the next record's payload, which may be empty.
static Reader read_attribute(Reader *records, uint8_t *attribute) {
  enum { HAS_PAYLOAD = 4 };
  const uint8_t format = read_u8(records);
  *attribute = read_u8(records);
  const uint16_t length = read_u16(records);
  return reader_of(read_bytes(records, format == HAS_PAYLOAD ? length : 0));
}

static const char *symbol_name(const Module *module, uint32_t number) {
  Elf_Scn *table = cubin_find_section(module->elf, ".symtab");
  GElf_Shdr header;
  GElf_Sym symbol;
  if (!table || !gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), (int)number, &symbol))
    return NULL;
  return elf_strptr(module->elf, header.sh_link, symbol.st_name);
}

// 0 if the cubin does not give it.
static uint32_t kernel_figure(const Function *kernel, uint8_t wanted) {
  const Module *module = kernel->section->module;
  for (Reader records =
           reader_of(cubin_section_bytes(module->image->bytes, cubin_find_section(module->elf, ".nv.info")));
       reader_more(&records);) {
    uint8_t attribute;
    Reader payload = read_attribute(&records, &attribute);
    if (attribute == wanted && same_text(symbol_name(module, read_u32(&payload)), kernel->symbol))
      return read_u32(&payload);
  }
  return 0;
}

uint32_t kernel_register_count(const Function *kernel) {
  enum { REGISTER_COUNT = 0x2f };
  return kernel_figure(kernel, REGISTER_COUNT);
}

uint32_t kernel_stack_size(const Function *kernel) {
  enum { STACK_SIZE = 0x12 };
  const uint32_t size = kernel_figure(kernel, STACK_SIZE);
  return size == UINT32_MAX ? 0 : size;
}

Addresses function_driver_calls(const Function *function) {
  enum { DRIVER_CALLS = 0x46 };
  Addresses offsets = {0};
  for (Reader records = attributes_of(function->section->module, function->symbol); reader_more(&records);) {
    uint8_t attribute;
    Reader payload = read_attribute(&records, &attribute);
    while (attribute == DRIVER_CALLS && reader_more(&payload)) VEC_PUSH(offsets, read_u32(&payload));
  }
  return offsets;
}

Jumps section_indirect_jumps(const CodeSection *code) {
  enum { INDIRECT_TARGETS = 0x34 };
  Elf *elf = code->module->elf;
  const char *name = cubin_section_name(elf, elf_getscn(elf, code->number));
  Jumps jumps = {0};
  if (!starts_with(name, ".text.")) return jumps;
  for (Reader records = attributes_of(code->module, name + strlen(".text.")); reader_more(&records);) {
    uint8_t attribute;
    Reader payload = read_attribute(&records, &attribute);
    while (attribute == INDIRECT_TARGETS && reader_more(&payload)) {
      const uint64_t from = code->link + read_u32(&payload);
      read_u32(&payload);
      for (uint32_t left = read_u32(&payload); left && reader_more(&payload); left--)
        VEC_PUSH(jumps, (Jump){.to = code->link + read_u32(&payload), .from = from});
    }
  }
  return jumps;
}

KernelParameters kernel_parameters(const Function *kernel) {
  enum { PARAMETER_AREA = 0x0a, PARAMETER = 0x17, LARGE_PARAMETER = 0x45, MOST_PARAMETERS = 1 << 15 };
  Reader records = attributes_of(kernel->section->module, kernel->symbol);
  KernelParameters parameters = {0};
  uint32_t base = 0;
  while (reader_more(&records)) {
    uint8_t attribute;
    Reader payload = read_attribute(&records, &attribute);
    read_u32(&payload);
    const uint16_t first = read_u16(&payload), offset = read_u16(&payload);
    if (attribute == PARAMETER_AREA) base = first;
    if (parameters.count == MOST_PARAMETERS) break;
    if (attribute == PARAMETER) VEC_PUSH(parameters, (KernelParameter){offset, read_u32(&payload) >> 18});
    if (attribute == LARGE_PARAMETER) VEC_PUSH(parameters, (KernelParameter){offset, read_u16(&payload)});
  }
  VEC_EACH (parameter, parameters) parameter->offset += base;
  VEC_SORT(parameters, compare_parameters);
  return parameters;
}

uint32_t kernel_static_shared_size(const Function *kernel) {
  AUTO_FREE char *name = xformat(".nv.shared.%s", kernel->symbol);
  GElf_Shdr header;
  return gelf_getshdr(cubin_find_section(kernel->section->module->elf, name), &header)
             ? (uint32_t)header.sh_size
             : 0;
}
