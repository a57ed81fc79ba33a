#include "backend/symbols/dwarf_units.h"

// Cubins have only plain units. For a skeleton, libdw would open whatever file it names.
static bool check_units(Module *module, Dwarf *dwarf, size_t size) {
  for (Dwarf_Off at = 0, next; at < size; at = next) {
    Dwarf_Half version;
    size_t header_size;
    Dwarf_Die entry;
    uint8_t kind = 0;
    const int status =
        dwarf_next_unit(dwarf, at, &next, &header_size, &version, NULL, NULL, NULL, NULL, NULL);
    if (status > 0) break;
    if (status < 0 || next <= at || next > size || !dwarf_offdie(dwarf, at + header_size, &entry) ||
        dwarf_cu_info(entry.cu, NULL, &kind, NULL, NULL, NULL, NULL, NULL) != 0 ||
        dwarf_tag(&entry) == DW_TAG_invalid) {
      module_note_damage(module, "the unit at byte %lu of .debug_info cannot be read", at);
      break;
    }
    if (kind != DW_UT_compile && kind != DW_UT_partial) {
      module_note_damage(module, "the unit at byte %lu of .debug_info is of a kind that no cubin has", at);
      return false;
    }
    VEC_PUSH(module->units->roots, dwarf_dieoffset(&entry));
  }
  return true;
}

static void index_directories(DwarfUnits *units) {
  VEC_EACH (root, units->roots) {
    Dwarf_Die entry;
    if (!dwarf_offdie(units->dwarf, *root, &entry)) continue;
    const char *directory = entry_text(&entry, DW_AT_comp_dir);
    if (!directory) continue;
    const uint64_t lines = entry_number(&entry, DW_AT_stmt_list, UINT64_MAX);
    index_put(&units->directories_by_lines, lines, units->directories.count);
    VEC_PUSH(units->directories, directory);
  }
}

const DwarfUnits *dwarf_units_of(Module *module) {
  if (module->units) return module->units;
  DwarfUnits *units = xcalloc(1, sizeof *units);
  module->units = units;
  const size_t size = module_debug_section(module, ".debug_info").size;
  if (!size) return units;

  units->dwarf = dwarf_begin_elf(module_debug_elf(module), DWARF_C_READ, NULL);
  if (!units->dwarf)
    module_note_damage(module, ".debug_info cannot be opened (%s)", dwarf_errmsg(-1));
  else if (!check_units(module, units->dwarf, size))
    units->roots.count = 0;
  index_directories(units);
  return units;
}

void dwarf_units_destroy(DwarfUnits *units) {
  if (!units) return;
  dwarf_end(units->dwarf);
  VEC_FREE(units->roots);
  VEC_FREE(units->directories);
  index_free(&units->directories_by_lines);
  free(units);
}

const char *dwarf_unit_directory(Module *module, uint64_t line_offset) {
  const DwarfUnits *units = dwarf_units_of(module);
  size_t at;
  return index_find(&units->directories_by_lines, line_offset, &at) ? units->directories.items[at] : "";
}
