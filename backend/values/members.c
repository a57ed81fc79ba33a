#include "backend/values/members.h"

#include "backend/base/index.h"

enum { DEEPEST_BASE = 64 };

// Each record is searched once, however many ways lead to it.
static bool find_member(Value record, const char *name, Value *found, Index *searched, int depth) {
  const Members *members = record.type->members;
  size_t unused;
  if (record.type->kind != TYPE_RECORD || depth == DEEPEST_BASE ||
      index_find(searched, (uintptr_t)members, &unused))
    return false;
  index_put(searched, (uintptr_t)members, 0);
  for (size_t i = 0; i < members->count; i++) {
    *found = value_member(record, &members->items[i]);
    if (strcmp(members->items[i].name, name) == 0) return true;
  }
  for (size_t i = 0; i < members->count; i++)
    if ((members->items[i].is_base || !*members->items[i].name) &&
        find_member(value_member(record, &members->items[i]), name, found, searched, depth + 1))
      return true;
  return false;
}

bool lookup_member(Value record, const char *name, Value *member) {
  AUTO_FREE Index searched = {0};
  return find_member(record, name, member, &searched, 0);
}

bool lookup_path(Value value, const char *path, Value *member) {
  AUTO_FREE char *names = xstrdup(path);
  char *rest = names;
  for (const char *name; (name = strsep(&rest, "."));)
    if (!lookup_member(value, name, &value)) return false;
  *member = value;
  return true;
}

bool member_number(const EvalContext *context, Value whole, const char *path, uint64_t *number) {
  Value member;
  Bits bits;
  if (!lookup_path(whole, path, &member) || !type_is_scalar(member.type) ||
      value_bits(context, member, &bits) != KNOWN)
    return false;
  *number = (uint64_t)bits;
  return true;
}
