#include "backend/symbols/host_names.h"

#include "backend/symbols/dwarf_types.h"

enum { DEEPEST_NAME = 128 };
// Past this many units, a type that is only declared is not worth reading all the others for.
enum { MOST_UNITS_FOR_A_TYPE = 256 };

// Names are known by their position, from 1.
typedef struct {
  Dwarf_Die entry;
  const char *name;  // its own part; NULL for an anonymous scope
  size_t parent;     // 0 at the top of a unit or of a function
  size_t namesake;   // an earlier one whose own part has the same hash
} Name;

struct HostNames {
  TypeReader reader;
  Dwarf *dwarf;
  VEC(Name) all;
  Index by_entry, by_name, units;
  size_t unit_count;  // 0 until they have been counted
  bool is_whole;
};

static size_t position_in(const Index *index, uint64_t key) {
  size_t position;
  return index_find(index, key, &position) ? position : 0;
}

static Name *name_at(const HostNames *names, size_t position) { return &names->all.items[position - 1]; }

static size_t add_name(HostNames *names, Dwarf_Die *entry, size_t parent) {
  const char *name = entry_text(entry, DW_AT_name);
  const uint64_t hash = name ? hash_with_text(0, name) : 0;
  VEC_PUSH(names->all, (Name){.entry = *entry,
                              .name = name,
                              .parent = parent,
                              .namesake = name ? position_in(&names->by_name, hash) : 0});
  if (name) index_put(&names->by_name, hash, names->all.count);
  index_put(&names->by_entry, (uintptr_t)entry->addr, names->all.count);
  return names->all.count;
}

static bool is_record(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_type(int tag) {
  return is_record(tag) || tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef;
}

static void index_children(HostNames *names, Dwarf_Die *scope, size_t parent, bool is_local, int depth) {
  if (depth == DEEPEST_NAME) return;
  EACH_CHILD (child, NULL, scope) {
    const int tag = dwarf_tag(child);
    const bool is_static_member = tag == DW_TAG_member && dwarf_hasattr(child, DW_AT_declaration);
    if (tag == DW_TAG_namespace || is_type(tag))
      index_children(names, child, add_name(names, child, parent), false, depth + 1);
    else if (tag == DW_TAG_enumerator || is_static_member || (tag == DW_TAG_variable && !is_local))
      add_name(names, child, parent);
    else if (tag == DW_TAG_lexical_block ||
             (tag == DW_TAG_subprogram && !dwarf_hasattr(child, DW_AT_declaration)))
      index_children(names, child, 0, true, depth + 1);
  }
}

// Takes any entry of the unit.
static void index_unit(HostNames *names, Dwarf_Die *member) {
  Dwarf_Die unit;
  if (!dwarf_diecu(member, &unit, NULL, NULL)) return;
  Dwarf_Die root = host_unit_root(&unit);
  if (position_in(&names->units, (uintptr_t)root.cu)) return;
  index_put(&names->units, (uintptr_t)root.cu, 1);
  index_children(names, &root, 0, false, 0);
}

static bool next_unit(const HostNames *names, Dwarf_CU **at, Dwarf_Die *unit) {
  return names->dwarf && dwarf_get_units(names->dwarf, *at, at, NULL, NULL, unit, NULL) == 0;
}

static void index_all(HostNames *names) {
  Dwarf_Die unit;
  for (Dwarf_CU *at = NULL; !names->is_whole && next_unit(names, &at, &unit);)
    if (unit.addr) index_unit(names, &unit);
  names->is_whole = true;
}

// A definition outside its class or namespace has the scopes of its declaration, and one that the linker has
// compiled those of its original.
static size_t declared_at(HostNames *names, Dwarf_Die *entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die original, declaration;
  if (dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), &original)) entry = &original;
  if (dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_specification, &attribute), &declaration))
    entry = &declaration;
  index_unit(names, entry);
  return position_in(&names->by_entry, (uintptr_t)entry->addr);
}

static void add_full_name(const HostNames *names, size_t position, Text *text) {
  if (!position) return;
  const Name *name = name_at(names, position);
  add_full_name(names, name->parent, text);
  if (name->name) text_printf(text, "%s%s", text->length ? "::" : "", name->name);
}

static const char *full_name(TypeReader *reader, Dwarf_Die *entry) {
  HostNames *names = (HostNames *)reader;
  if (!is_type(dwarf_tag(entry)) || !entry_text(entry, DW_AT_name)) return NULL;
  AUTO_FREE Text text = {0};
  add_full_name(names, declared_at(names, entry), &text);
  return arena_strdup(reader->arena, text.data);
}

// The last part of a name, outside template arguments.
static const char *own_part(const char *name) {
  const char *part = name;
  int depth = 0;
  for (const char *at = name; *at; at++) {
    depth += (*at == '<') - (*at == '>');
    if (!depth && starts_with(at, "::")) part = at + strlen("::");
  }
  return part;
}

static bool is_of_kind(Dwarf_Die *entry, HostNameKind kind) {
  const int tag = dwarf_tag(entry);
  if (tag == DW_TAG_namespace || is_type(tag) != (kind == HOST_NAME_OF_TYPE)) return false;
  return !dwarf_hasattr(entry, DW_AT_declaration) || dwarf_hasattr(entry, DW_AT_const_value);
}

enum { RANK_NONE, RANK_ELSEWHERE, RANK_IN_SCOPE };

// The nearer the scope that has it lies to the function, the higher. A name in another namespace may have
// been brought in by `using`, but the members of classes and the libraries' own are too many to be guessed
// at.
static size_t rank_in(const HostNames *names, size_t scope, const char *own, HostQuestion question) {
  AUTO_FREE Text full = {0};
  add_full_name(names, scope, &full);
  text_printf(&full, "%s%s", full.length ? "::" : "", own);
  const char *text = text_string(&full);
  const size_t length = strlen(question.name);
  if (full.length < length || strcmp(text + full.length - length, question.name) != 0) return RANK_NONE;
  const size_t prefix = full.length - length;
  if (prefix && text[prefix - 1] != ':') return RANK_NONE;
  if (!prefix || (question.function && strncmp(question.function, text, prefix) == 0))
    return RANK_IN_SCOPE + prefix;
  const bool is_bare_member = scope && is_record(dwarf_tag(&name_at(names, scope)->entry)) &&
                              own_part(question.name) == question.name;
  return is_bare_member || starts_with(text, "std::") || *text == '_' ? RANK_NONE : RANK_ELSEWHERE;
}

// The values of a plain enum are also names of the scope around it.
static size_t rank_of(HostNames *names, Dwarf_Die *entry, HostQuestion question) {
  const size_t position = declared_at(names, entry);
  if (!position || !name_at(names, position)->name) return RANK_NONE;
  const Name *name = name_at(names, position);
  const size_t rank = rank_in(names, name->parent, name->name, question);
  Name *around = dwarf_tag(entry) == DW_TAG_enumerator && name->parent ? name_at(names, name->parent) : NULL;
  if (!around || dwarf_hasattr(&around->entry, DW_AT_enum_class)) return rank;
  const size_t outer_rank = rank_in(names, around->parent, name->name, question);
  return MAX(rank, outer_rank);
}

// Of equals, the unit's own comes first, and then one that is not private to another unit.
static size_t find_indexed(HostNames *names, HostQuestion question, bool only_in_unit, Dwarf_Die *found) {
  const Dwarf_CU *unit = question.unit ? host_unit_root(question.unit).cu : NULL;
  size_t best = 0, best_rank = RANK_NONE;
  for (size_t at = position_in(&names->by_name, hash_with_text(0, own_part(question.name))); at;
       at = name_at(names, at)->namesake) {
    Dwarf_Die entry = name_at(names, at)->entry;
    if (!is_of_kind(&entry, question.kind) || (only_in_unit && entry.cu != unit)) continue;
    const size_t rank = rank_of(names, &entry, question);
    const size_t score = 8 * rank + 4 * (size_t)(entry.cu == unit) +
                         2 * (size_t)dwarf_hasattr_integrate(&entry, DW_AT_external) +
                         (size_t)dwarf_hasattr(&entry, DW_AT_location);
    if (!rank || score <= best) continue;
    best = score;
    best_rank = rank;
    *found = entry;
  }
  return best_rank;
}

// A variable that the unit only declares may lie in a nearer scope than one that it has.
static bool is_final(HostQuestion question, size_t rank) {
  const bool has_scopes = question.function && own_part(question.function) != question.function;
  return rank >= RANK_IN_SCOPE && (question.kind == HOST_NAME_OF_TYPE || !has_scopes);
}

bool host_names_find(HostNames *names, HostQuestion question, Dwarf_Die *found) {
  if (question.unit) {
    index_unit(names, question.unit);
    if (is_final(question, find_indexed(names, question, true, found))) return true;
  }
  index_all(names);
  return find_indexed(names, question, false, found) != RANK_NONE;
}

static bool find_definition(TypeReader *reader, Dwarf_Die *declaration, Dwarf_Die *definition) {
  HostNames *names = (HostNames *)reader;
  Dwarf_Die unit;
  if (!names->unit_count)
    for (Dwarf_CU *at = NULL; next_unit(names, &at, &unit);) names->unit_count++;
  if (names->unit_count <= MOST_UNITS_FOR_A_TYPE) index_all(names);
  const char *name = full_name(reader, declaration);
  if (!name) return false;
  // `typedef struct Node Node` has the name too.
  for (size_t at = position_in(&names->by_name, hash_with_text(0, own_part(name))); at;
       at = name_at(names, at)->namesake) {
    *definition = name_at(names, at)->entry;
    if (is_record(dwarf_tag(definition)) && is_of_kind(definition, HOST_NAME_OF_TYPE) &&
        same_text(full_name(reader, definition), name))
      return true;
  }
  return false;
}

const Type *host_names_type(HostNames *names, Dwarf_Die *entry) {
  if (is_type(dwarf_tag(entry))) return type_reader_read(&names->reader, entry);
  if (dwarf_tag(entry) != DW_TAG_enumerator) return type_reader_type_of(&names->reader, entry);
  const size_t position = declared_at(names, entry);
  if (!position || !name_at(names, position)->parent) return &type_unknown;
  Dwarf_Die enumeration = name_at(names, name_at(names, position)->parent)->entry;
  return type_reader_read(&names->reader, &enumeration);
}

HostNames *host_names_create(Dwarf *dwarf) {
  HostNames *names = xcalloc(1, sizeof *names);
  *names = (HostNames){
      .reader = {.arena = arena_create(), .full_name = full_name, .find_definition = find_definition},
      .dwarf = dwarf};
  return names;
}

void host_names_destroy(HostNames *names) {
  if (!names) return;
  type_reader_deinit(&names->reader);
  arena_release(names->reader.arena);
  VEC_FREE(names->all);
  index_free(&names->by_entry);
  index_free(&names->by_name);
  index_free(&names->units);
  free(names);
}
