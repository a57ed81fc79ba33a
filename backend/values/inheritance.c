#include "backend/values/inheritance.h"

// Damaged debug information can make a class its own base.
enum { MOST_BASES = 256 };

typedef struct {
  const char *name;  // of the base that is sought
  size_t visited, ways;
  uint64_t offset;
  bool may_have_more_ways;
} BaseSearch;

// Classes are told apart by name, since each unit has its own copy of them. A virtual base has no type here,
// as only the object knows where it lies.
static void search_bases(const Type *record, uint64_t offset, BaseSearch *search) {
  const bool is_cut_off = ++search->visited > MOST_BASES;
  search->may_have_more_ways |= is_cut_off || record->kind == TYPE_UNKNOWN;
  if (is_cut_off || record->kind != TYPE_RECORD) return;
  for (size_t at = 0; at < record->members->count; at++) {
    const Member *member = &record->members->items[at];
    if (!member->is_base) continue;
    if (same_text(type_original_name(member->type), search->name)) {
      search->ways++;
      search->offset = offset + member->offset;
    } else {
      search_bases(member->type, offset + member->offset, search);
    }
  }
}

static BaseSearch find_base(const Type *derived, const Type *base) {
  BaseSearch search = {.name = type_original_name(base)};
  if (derived->kind == TYPE_RECORD) search_bases(derived, 0, &search);
  return search;
}

// One that its unit only declares has a name and no kind.
static bool may_be_class(const Type *type) {
  return type->kind == TYPE_RECORD || (type->kind == TYPE_UNKNOWN && type != &type_unknown);
}

Kinship kinship_of(const Type *from, const Type *to) {
  if (!may_be_class(from) || !may_be_class(to) || same_text(type_original_name(from), type_original_name(to)))
    return (Kinship){.kind = KINSHIP_NONE};
  const BaseSearch up = find_base(from, to), down = find_base(to, from);
  if (up.ways == 1) return (Kinship){.kind = KINSHIP_BASE, .shift = (int64_t)up.offset};
  if (down.ways == 1) return (Kinship){.kind = KINSHIP_DERIVED, .shift = (int64_t)-down.offset};
  const bool is_in_doubt = up.ways || down.ways || up.may_have_more_ways || down.may_have_more_ways;
  return (Kinship){.kind = is_in_doubt ? KINSHIP_UNKNOWN : KINSHIP_NONE};
}
