// Indexes a module's DWARF, and builds the scopes of a function when it is first asked for.
#include "backend/symbols/debug_info_internal.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/dwarf_units.h"

// Whether the entries below this one may be read, at this depth; if not, the module is damaged.
static bool entry_may_descend(Module *module, int depth) {
  if (depth >= DEEPEST_ENTRY)
    module_note_damage(module, ".debug_info is nested more than %d deep", DEEPEST_ENTRY);
  return depth < DEEPEST_ENTRY;
}

void debug_info_destroy(DebugInfo *debug) {
  if (!debug) return;
  VEC_FREE(debug->subprograms);
  VEC_FREE(debug->globals);
  VEC_FREE(debug->named_types);
  type_reader_deinit(&debug->types);
  index_free(&debug->names_by_entry);
  free(debug);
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
      VEC_PUSH(debug->globals, (Variable){.name = scoped, .entry = dwarf_dieoffset(child)});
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

static const char *indexed_name(TypeReader *reader, Dwarf_Die *entry) {
  const DebugInfo *debug = reader->module->debug;
  size_t at;
  return index_find(&debug->names_by_entry, dwarf_dieoffset(entry), &at) ? debug->named_types.items[at].name
                                                                         : NULL;
}

DebugInfo *debug_info_of(Module *module) {
  if (module->debug) return module->debug;
  const DwarfUnits *units = dwarf_units_of(module);
  DebugInfo *debug = xcalloc(1, sizeof *debug);
  debug->dwarf = units->dwarf;
  debug->types = (TypeReader){.arena = module->arena, .module = module, .full_name = indexed_name};
  module->debug = debug;

  Dwarf_Die entry;
  VEC_EACH (unit, units->roots)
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
      VEC_PUSH(variables, (Variable){.name = name,
                                     .entry = dwarf_dieoffset(child),
                                     .is_parameter = tag == DW_TAG_formal_parameter,
                                     .line = (uint32_t)entry_number(child, DW_AT_decl_line, 0)});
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
  location->space = space_of_class(entry_number(&entry, DW_AT_address_class, 0));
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

uint64_t variable_location_start(Module *module, const Variable *variable, uint64_t address) {
  Dwarf_Die entry;
  Dwarf_Attribute attribute;
  if (!dwarf_offdie(debug_info_of(module)->dwarf, variable->entry, &entry) ||
      !dwarf_attr_integrate(&entry, DW_AT_location, &attribute))
    return 0;
  Dwarf_Addr base, start, end;
  Dwarf_Op *ops;
  size_t count;
  for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;)
    if (start <= address && address < end) return start;
  return 0;
}
