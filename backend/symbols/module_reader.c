#include "backend/symbols/module_reader.h"

#include "backend/symbols/cubin_check.h"
#include "backend/symbols/cubin_sections.h"
#include "backend/symbols/debug_info.h"
#include "backend/symbols/dwarf_units.h"

enum { KERNEL_MARK = 0x10 };

static void add_symbol(Module *module, const GElf_Sym *symbol, const char *name) {
  CodeSection *section = module_section(module, symbol->st_shndx);
  if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && section) {
    const uint64_t offset = symbol->st_value - section->load;
    if (offset >= section->code.size) return;
    VEC_PUSH(module->functions, (Function){.section = section,
                                           .start = section->link + offset,
                                           .size = MIN(symbol->st_size, section->code.size - offset),
                                           .symbol = name,
                                           .is_kernel = symbol->st_other & KERNEL_MARK});
  } else if (symbol->st_size && symbol->st_value) {
    const char *home = cubin_section_name(module->elf, elf_getscn(module->elf, symbol->st_shndx));
    const bool is_constant = starts_with(home, ".nv.constant");
    if (is_constant || starts_with(home, ".nv.global"))
      VEC_PUSH(module->data,
               (DataSymbol){
                   name, {is_constant ? SPACE_CONSTANT : SPACE_GLOBAL, symbol->st_value}, symbol->st_size});
  }
}

static int compare_functions(const void *left, const void *right) {
  const Function *a = left, *b = right;
  return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->size, a->size);
}

// An image that is fetched after several of its functions were loaded, one by one, gives the address of only
// the last one's section. The others have theirs in their symbols alone, and would pass for unloaded: a fault
// in one of them for a jump to nowhere. A section starts with its lowest function.
static void place_sections_by_symbols(Module *module, Elf_Data *symbols) {
  GElf_Sym symbol;
  for (int at = 0; gelf_getsym(symbols, at, &symbol); at++) {
    CodeSection *section = module_section(module, symbol.st_shndx);
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !section) continue;
    if (section->link != cubin_made_up_address(section->number) || symbol.st_value <= UINT32_MAX) continue;
    if (!section->load || symbol.st_value < section->load) section->load = symbol.st_value;
  }
  VEC_EACH (section, module->sections)
    if (section->load) section->link = section->load;
}

static void read_symbols(Module *module) {
  Elf_Scn *table = NULL;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(module->elf, section)) && gelf_getshdr(section, &header);) {
    if (header.sh_type == SHT_SYMTAB) table = section;
    if (header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_EXECINSTR)) continue;
    const size_t number = elf_ndxscn(section);
    if (!cubin_section_bytes(module->image->bytes, section).data)
      module_note_damage(module, "some of its code is cut off");
    VEC_PUSH(module->sections,
             (CodeSection){.module = module,
                           .number = (uint32_t)number,
                           .link = header.sh_addr ? header.sh_addr : cubin_made_up_address(number),
                           .load = header.sh_addr,
                           .code = cubin_section_bytes(module->image->bytes, section)});
  }
  if (!table || !gelf_getshdr(table, &header)) return;
  Elf_Data *data = elf_getdata(table, NULL);
  if (!data) module_note_damage(module, "its symbol table cannot be read");
  place_sections_by_symbols(module, data);
  GElf_Sym symbol;
  for (int at = 0; gelf_getsym(data, at, &symbol); at++) {
    const char *name = elf_strptr(module->elf, header.sh_link, symbol.st_name);
    if (name)
      add_symbol(module, &symbol, name);
    else
      module_note_damage(module, "a symbol's name lies outside the table of names");
  }
  VEC_SORT(module->functions, compare_functions);
}

Module *module_create(const Image *image) {
  Module *module = xcalloc(1, sizeof *module);
  *module = (Module){.arena = arena_create(), .image = image};
  arena_hold(module->arena, image->arena);
  Error error;
  if (!cubin_check(image->bytes, &error)) {
    // The driver hands over no bytes for some of its own modules.
    if (image->bytes.size) module_note_damage(module, "%s", error.message);
    return module;
  }
  elf_version(EV_CURRENT);
  // libelf only reads this memory.
  module->elf = elf_memory((char *)image->bytes.data, image->bytes.size);
  GElf_Ehdr header;
  if (module->elf && gelf_getehdr(module->elf, &header)) {
    module->sm_version = (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xff;
    read_symbols(module);
  } else {
    module_note_damage(module, "its header cannot be read (%s)", elf_errmsg(-1));
  }
  return module;
}

void module_destroy(Module *module) {
  debug_info_destroy(module->debug);
  dwarf_units_destroy(module->units);
  elf_end(module->debug_elf);
  elf_end(module->elf);
  VEC_FREE(module->sections);
  VEC_FREE(module->functions);
  VEC_FREE(module->data);
  arena_release(module->arena);
  free(module);
}
