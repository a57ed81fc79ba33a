// Indexes a module's DWARF, and builds the scopes of a function when it is first asked for.
#include "backend/symbols/debug_info_internal.h"
#include "backend/symbols/demangle.h"

uint64_t entry_number(Dwarf_Die *entry, unsigned attribute, uint64_t absent) {
  Dwarf_Attribute storage;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &storage), &value) == 0 ? value : absent;
}

const char *entry_text(Dwarf_Die *entry, unsigned attribute) {
  Dwarf_Attribute storage;
  return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &storage));
}

Space space_of_class(uint64_t address_class) {
  static const Space spaces[] = {
      [4] = SPACE_CONSTANT, [5] = SPACE_GLOBAL, [6] = SPACE_LOCAL, [7] = SPACE_PARAMETER, [8] = SPACE_SHARED};
  return address_class < COUNT_OF(spaces) ? spaces[address_class] : SPACE_GENERIC;
}

Space entry_space(Dwarf_Die *entry) { return space_of_class(entry_number(entry, DW_AT_address_class, 0)); }

void entry_note_damage(Module *module, Dwarf_Die *entry, const char *what) {
  module_note_damage(module, "%s at byte %lu of .debug_info cannot be read", what, dwarf_dieoffset(entry));
}

// Whether the entries below this one may be read, at this depth; if not, the module is damaged.
static bool entry_may_descend(Module *module, int depth) {
  if (depth >= DEEPEST_ENTRY)
    module_note_damage(module, ".debug_info is nested more than %d deep", DEEPEST_ENTRY);
  return depth < DEEPEST_ENTRY;
}

static Dwarf_Die *checked(Module *module, int status, Dwarf_Die *from, Dwarf_Die *entry) {
  const bool is_bad = status < 0 || (status == 0 && dwarf_tag(entry) == DW_TAG_invalid);
  if (is_bad) entry_note_damage(module, status < 0 ? from : entry, "the entry");
  return status == 0 && !is_bad && module_has_room(module, ".debug_info") ? entry : NULL;
}

Dwarf_Die *entry_first_child(Module *module, Dwarf_Die *parent, Dwarf_Die *child) {
  return checked(module, dwarf_child(parent, child), parent, child);
}

Dwarf_Die *entry_next_sibling(Module *module, Dwarf_Die *entry) {
  Dwarf_Die from = *entry;
  return checked(module, dwarf_siblingof(&from, entry), &from, entry);
}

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
    VEC_PUSH(module->debug->units, dwarf_dieoffset(&entry));
  }
  return true;
}

static DebugInfo *open_debug_info(Module *module) {
  if (module->debug) return module->debug;
  DebugInfo *debug = module->debug = xcalloc(1, sizeof *module->debug);
  const size_t size = module_debug_section(module, ".debug_info").size;
  if (!size) return debug;
  debug->dwarf = dwarf_begin_elf(module_debug_elf(module), DWARF_C_READ, NULL);
  if (!debug->dwarf) module_note_damage(module, ".debug_info cannot be opened (%s)", dwarf_errmsg(-1));
  if (debug->dwarf && !check_units(module, debug->dwarf, size)) debug->units.count = 0;
  Dwarf_Die entry;
  VEC_EACH (unit, debug->units) {
    const char *directory =
        dwarf_offdie(debug->dwarf, *unit, &entry) ? entry_text(&entry, DW_AT_comp_dir) : NULL;
    if (!directory) continue;
    index_put(&debug->directories_by_lines, entry_number(&entry, DW_AT_stmt_list, UINT64_MAX),
              debug->directories.count);
    VEC_PUSH(debug->directories, directory);
  }
  return debug;
}

void debug_info_destroy(DebugInfo *debug) {
  if (!debug) return;
  dwarf_end(debug->dwarf);
  VEC_FREE(debug->units);
  VEC_FREE(debug->directories);
  index_free(&debug->directories_by_lines);
  VEC_FREE(debug->subprograms);
  VEC_FREE(debug->globals);
  VEC_FREE(debug->named_types);
  VEC_FREE(debug->types);
  index_free(&debug->names_by_entry);
  index_free(&debug->types_by_entry);
  free(debug);
}

const char *debug_info_directory(Module *module, uint64_t line_offset) {
  const DebugInfo *debug = open_debug_info(module);
  size_t at;
  return index_find(&debug->directories_by_lines, line_offset, &at) ? debug->directories.items[at] : "";
}

// nvcc gives some types their mangled name, and hides what has internal linkage in namespaces of its own.
static const char *scoped_name(Module *module, const char *prefix, const char *name) {
  if (starts_with(name, "_INTERNAL_") || starts_with(name, "_GLOBAL__N_")) return prefix;
  AUTO_FREE char *plain = starts_with(name, "_Z") ? demangle_name(name) : NULL;
  return plain     ? arena_strdup(module->arena, plain)
         : *prefix ? arena_format(module->arena, "%s::%s", prefix, name)
                   : name;
}

static bool names_a_type(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef;
}

static void index_children(Module *module, Dwarf_Die *parent, const char *prefix, int depth) {
  DebugInfo *debug = module->debug;
  EACH_CHILD (child, module, parent) {
    const int tag = dwarf_tag(child);
    const char *name = entry_text(child, DW_AT_name);
    const char *scoped =
        name && tag != DW_TAG_subprogram && tag != DW_TAG_member ? scoped_name(module, prefix, name) : prefix;
    if (!name && dwarf_hasattr(child, DW_AT_name)) entry_note_damage(module, child, "the name");
    Dwarf_Addr start, end;
    if (tag == DW_TAG_subprogram && dwarf_lowpc(child, &start) == 0 && dwarf_highpc(child, &end) == 0 &&
        module_function_at(module, start))
      VEC_PUSH(debug->subprograms, (Subprogram){start, end, dwarf_dieoffset(child), NULL});
    if (tag == DW_TAG_variable && name && dwarf_tag(parent) != DW_TAG_subprogram &&
        dwarf_hasattr(child, DW_AT_location))
      VEC_PUSH(debug->globals, (Variable){scoped, dwarf_dieoffset(child), false});
    if (names_a_type(tag) && name) {
      index_put(&debug->names_by_entry, dwarf_dieoffset(child), debug->named_types.count);
      VEC_PUSH(debug->named_types, (NamedType){scoped, dwarf_dieoffset(child)});
    }
    const bool holds_more = tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
                            tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
    if (holds_more && entry_may_descend(module, depth)) index_children(module, child, scoped, depth + 1);
  }
}

static int compare_subprograms(const void *a, const void *b) {
  return COMPARE(((const Subprogram *)a)->start, ((const Subprogram *)b)->start);
}

DebugInfo *debug_info_of(Module *module) {
  DebugInfo *debug = open_debug_info(module);
  if (debug->indexed) return debug;
  debug->indexed = true;
  Dwarf_Die entry;
  VEC_EACH (unit, debug->units)
    if (dwarf_offdie(debug->dwarf, *unit, &entry)) index_children(module, &entry, "", 0);
  VEC_SORT(debug->subprograms, compare_subprograms);
  return debug;
}

Variables debug_info_globals(Module *module) {
  const DebugInfo *debug = debug_info_of(module);
  return (Variables){debug->globals.items, debug->globals.count};
}

static void describe_inlined(Module *module, Dwarf_Die *entry, Scope *scope) {
  const char *symbol = entry_text(entry, DW_AT_MIPS_linkage_name);
  if (!symbol) symbol = entry_text(entry, DW_AT_linkage_name);
  if (!symbol) symbol = entry_text(entry, DW_AT_name);
  AUTO_FREE char *name = demangle_name(symbol ? symbol : "??");
  scope->name = arena_strdup(module->arena, name);
  Dwarf_Die unit;
  const uint64_t lines = dwarf_diecu(entry, &unit, NULL, NULL) ? entry_number(&unit, DW_AT_stmt_list, 0) : 0;
  scope->call_file = line_table_file(line_table_of(module), lines, entry_number(entry, DW_AT_call_file, 0));
  scope->call_line = (uint32_t)entry_number(entry, DW_AT_call_line, 0);
}

static Scope *build_scope(Module *module, Dwarf_Die *entry, const Scope *parent, int depth) {
  Scope *scope = ARENA_NEW(module->arena, Scope, 1);
  const ScopeKind kind = !parent                                    ? SCOPE_FUNCTION
                         : dwarf_tag(entry) == DW_TAG_lexical_block ? SCOPE_BLOCK
                                                                    : SCOPE_INLINED;
  *scope = (Scope){.kind = kind, .parent = parent, .entry = dwarf_dieoffset(entry)};
  if (kind == SCOPE_INLINED) describe_inlined(module, entry, scope);
  AUTO_FREE VEC(Variable) variables = {0};
  const Scope **link = &scope->first_child;
  EACH_CHILD (child, module, entry) {
    const int tag = dwarf_tag(child);
    const char *name = entry_text(child, DW_AT_name);
    if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && name && *name)
      VEC_PUSH(variables, (Variable){name, dwarf_dieoffset(child), tag == DW_TAG_formal_parameter});
    if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
        entry_may_descend(module, depth)) {
      Scope *inner = build_scope(module, child, scope, depth + 1);
      *link = inner;
      link = &inner->next_sibling;
    }
  }
  scope->variables = (Variables){ARENA_COPY_VEC(module->arena, variables), variables.count};
  return scope;
}

// With no range lists, a scope whose code is split spans its neighbours too: the narrowest one is right.
static const Scope *innermost(const DebugInfo *debug, const Scope *scope, uint64_t address) {
  const Scope *best = NULL;
  uint64_t best_width = UINT64_MAX;
  for (const Scope *child = scope->first_child; child; child = child->next_sibling) {
    Dwarf_Die entry;
    Dwarf_Addr start = 0, end = 0;
    if (!dwarf_offdie(debug->dwarf, child->entry, &entry) || dwarf_haspc(&entry, address) != 1) continue;
    if (dwarf_lowpc(&entry, &start) != 0 || dwarf_highpc(&entry, &end) != 0) start = end = 0;
    if (end - start >= best_width) continue;
    best = child;
    best_width = end - start;
  }
  return best ? innermost(debug, best, address) : scope;
}

const Scope *debug_info_scope(Module *module, uint64_t address) {
  DebugInfo *debug = debug_info_of(module);
  if (debug->last_scope.scope && debug->last_scope.address == address) return debug->last_scope.scope;
  const size_t after = COUNT_UP_TO(debug->subprograms.items, debug->subprograms.count, start, address);
  Subprogram *subprogram = after ? &debug->subprograms.items[after - 1] : NULL;
  Dwarf_Die entry;
  if (!subprogram || address >= subprogram->end || !dwarf_offdie(debug->dwarf, subprogram->entry, &entry))
    return NULL;
  if (!subprogram->scope) subprogram->scope = build_scope(module, &entry, NULL, 0);
  debug->last_scope.address = address;
  return debug->last_scope.scope = innermost(debug, subprogram->scope, address);
}

static void read_location(Module *module, const Variable *variable, uint64_t address, Location *location) {
  *location = (Location){.availability = UNKNOWN_NOT_LIVE};
  Dwarf_Die entry;
  Dwarf_Attribute attribute;
  Dwarf_Sword constant;
  if (!dwarf_offdie(debug_info_of(module)->dwarf, variable->entry, &entry)) return;
  location->space = entry_space(&entry);
  if (dwarf_formsdata(dwarf_attr_integrate(&entry, DW_AT_const_value, &attribute), &constant) == 0) {
    *location = (Location){
        KNOWN, SPACE_GENERIC, 2, {{DW_OP_constu, (uint64_t)constant, 0}, {DW_OP_stack_value, 0, 0}}};
    return;
  }
  if (!dwarf_attr_integrate(&entry, DW_AT_location, &attribute)) return;
  Dwarf_Op *ops;
  size_t count = 0;
  const int found = dwarf_getlocation_addr(&attribute, address, &ops, &count, 1);
  if (found < 0) entry_note_damage(module, &entry, "the location of the variable");
  if (found < 0 || count > MOST_LOCATION_OPS) location->availability = UNKNOWN_NO_DEBUG_INFO;
  if (found <= 0 || !count || count > MOST_LOCATION_OPS) return;
  location->availability = KNOWN;
  location->count = count;
  for (size_t i = 0; i < count; i++)
    location->ops[i] = (LocationOp){ops[i].atom, ops[i].number, ops[i].number2};
}

void variable_location(Module *module, const Variable *variable, uint64_t address, Location *location) {
  DebugInfo *debug = debug_info_of(module);
  if (debug->last_location.entry != variable->entry || debug->last_location.address != address) {
    read_location(module, variable, address, &debug->last_location.location);
    debug->last_location.entry = variable->entry;
    debug->last_location.address = address;
  }
  *location = debug->last_location.location;
}
