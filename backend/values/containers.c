#include "backend/values/containers.h"

#include "backend/values/members.h"
#include "backend/values/node_containers.h"

#define HEAD_NAME "std::_Head_base<"

enum { MOST_FLAGS = 1 << 20, MOST_ALTERNATIVES = 1024, DEEPEST_BASE = 64 };

static bool array_behind(const EvalContext *context, Value pointer, uint64_t count, Value *contents) {
  if (pointer.type->kind != TYPE_POINTER ||
      ((Bits)count * MAX(pointer.type->target->size, 1)) >> LARGEST_ARRAY_BITS)
    return false;
  *contents = value_pointee(context, pointer);
  contents->type = type_array(context->arena, contents->type, count);
  uint8_t last;
  const Address end = {contents->address.space, contents->address.offset + contents->type->size - 1};
  return contents->availability == KNOWN &&
         (!contents->type->size || value_read(context, value_at(&type_byte, end), &last, 1) == KNOWN);
}

static bool open_counted(const EvalContext *context, Value whole, const char *start, const char *size,
                         Value *contents) {
  Value pointer;
  uint64_t count;
  return lookup_path(whole, start, &pointer) && member_number(context, whole, size, &count) &&
         array_behind(context, pointer, count, contents);
}

static bool open_vector(const EvalContext *context, Value whole, Value *contents) {
  Value pointer;
  uint64_t start, finish;
  if (!lookup_path(whole, "_M_impl._M_start", &pointer) || pointer.type->kind != TYPE_POINTER ||
      !member_number(context, whole, "_M_impl._M_start", &start) ||
      !member_number(context, whole, "_M_impl._M_finish", &finish))
    return false;
  uint64_t limit = finish;
  member_number(context, whole, "_M_impl._M_end_of_storage", &limit);
  const uint64_t size = pointer.type->target->size;
  return size && start <= finish && finish <= limit && (finish - start) % size == 0 &&
         array_behind(context, pointer, (finish - start) / size, contents);
}

// Its elements are bits, so they are a copy.
static bool open_flags(const EvalContext *context, Value whole, Value *contents) {
  uint64_t start, finish, rest;
  if (!member_number(context, whole, "_M_impl._M_start._M_p", &start) ||
      !member_number(context, whole, "_M_impl._M_finish._M_p", &finish) ||
      !member_number(context, whole, "_M_impl._M_finish._M_offset", &rest) ||
      finish - start > MOST_FLAGS / 8 || rest >= 64)
    return false;
  const uint64_t count = 8 * (finish - start) + rest;
  uint8_t *flags = ARENA_NEW(context->arena, uint8_t, count + 1);
  if (count &&
      value_read(context, value_at(&type_byte, (Address){.offset = start}), flags, (count + 7) / 8) != KNOWN)
    return false;
  for (uint64_t at = count; at--;) flags[at] = flags[at / 8] >> at % 8 & 1;
  *contents = (Value){.type = type_array(context->arena, &type_bool, count), .contents = flags};
  return true;
}

static bool open_array(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return lookup_path(whole, "_M_elems", contents) && contents->type->kind == TYPE_ARRAY;
}

// Clang leaves some or all of std::string to the library's own debug information, which few have. It is a
// pointer and then a length.
static bool open_string(const EvalContext *context, Value whole, Value *contents) {
  Value described;
  if (lookup_path(whole, "_M_dataplus._M_p", &described))
    return open_counted(context, whole, "_M_dataplus._M_p", "_M_string_length", contents);
  if (whole.type->size != STRING_TYPE_SIZE) return false;
  const Type *pointer = type_pointer(context->arena, &type_char, SPACE_GENERIC);
  const Member length = {.type = &type_unsigned_long, .offset = pointer->size};
  Bits count;
  return value_bits(context, value_member(whole, &length), &count) == KNOWN &&
         array_behind(context, value_member(whole, &(Member){.type = pointer}), (uint64_t)count, contents);
}

// Before C++11's ABI, which PyTorch long kept to, the length lay three words before the characters.
static bool open_old_string(const EvalContext *context, Value whole, Value *contents) {
  const Type *pointer = type_pointer(context->arena, &type_char, SPACE_GENERIC);
  const Value characters = value_member(whole, &(Member){.type = pointer});
  Bits address, count;
  if (whole.type->size != pointer->size || value_bits(context, characters, &address) != KNOWN) return false;
  const Value length =
      value_at(&type_unsigned_long, (Address){.offset = (uint64_t)address - 3 * pointer->size});
  return value_bits(context, length, &count) == KNOWN &&
         array_behind(context, characters, (uint64_t)count, contents);
}

static bool open_initializer_list(const EvalContext *context, Value whole, Value *contents) {
  return open_counted(context, whole, "_M_array", "_M_len", contents);
}

static bool open_string_view(const EvalContext *context, Value whole, Value *contents) {
  return open_counted(context, whole, "_M_str", "_M_len", contents);
}

static bool open_span(const EvalContext *context, Value whole, Value *contents) {
  return open_counted(context, whole, "_M_ptr", "_M_extent._M_extent_value", contents);
}

// A device_vector's iterator wraps a device_ptr, which wraps the pointer.
static bool open_thrust_vector(const EvalContext *context, Value whole, Value *contents) {
  return open_counted(context, whole, "m_storage.m_begin.m_iterator.m_iterator", "m_size", contents) ||
         open_counted(context, whole, "m_storage.m_begin.m_iterator", "m_size", contents);
}

// Each element of a tuple is in a base that has its number, and all have members of the same name. An element
// that is a tuple itself has such bases too, so the search ends at them.
static bool find_head(Value record, size_t number, int depth, Value *head) {
  if (record.type->kind != TYPE_RECORD || depth == DEEPEST_BASE) return false;
  const char *name = type_original_name(record.type);
  if (starts_with(name, HEAD_NAME)) {
    // Before gcc 11, an empty element is a base of its head.
    if (!lookup_member(record, "_M_head_impl", head)) *head = record;
    return strtoul(name + strlen(HEAD_NAME), NULL, 10) == number;
  }
  for (size_t at = 0; at < record.type->members->count; at++)
    if (find_head(value_member(record, &record.type->members->items[at]), number, depth + 1, head))
      return true;
  return false;
}

static Value with_members(const EvalContext *context, Value record, Members members) {
  Type *type = arena_copy(context->arena, record.type, 1, sizeof *type);
  type->members = arena_copy(context->arena, &members, 1, sizeof members);
  record.type = type;
  return record;
}

static bool open_tuple(const EvalContext *context, Value whole, Value *contents) {
  AUTO_FREE VEC(Member) found = {0};
  for (Value head; find_head(value_at(whole.type, (Address){0}), found.count, 0, &head);) {
    const char *name = arena_format(context->arena, "[%zu]", found.count);
    VEC_PUSH(found, (Member){.name = name, .type = head.type, .offset = head.address.offset});
  }
  *contents = with_members(context, whole, (Members){ARENA_COPY_VEC(context->arena, found), found.count});
  return found.count;
}

// It has an empty base before its two members.
static bool open_pair(const EvalContext *context, Value whole, Value *contents) {
  if (whole.type->kind != TYPE_RECORD || whole.type->members->count < 2) return false;
  const Members *all = whole.type->members;
  *contents = with_members(context, whole, (Members){all->items + all->count - 2, 2});
  return true;
}

static bool open_optional(const EvalContext *context, Value whole, Value *contents) {
  uint64_t count;
  if (!member_number(context, whole, "_M_payload._M_engaged", &count) || count > 1 ||
      !lookup_path(whole, "_M_payload._M_payload._M_value", contents))
    return false;
  contents->type = type_array(context->arena, contents->type, count);
  return true;
}

// Its storage is a union of the first alternative and of the rest, which are such a union again. One that an
// exception has left with no value has an index past them all.
static bool open_variant(const EvalContext *context, Value whole, Value *contents) {
  uint64_t index;
  Value rest, room;
  if (!member_number(context, whole, "_M_index", &index) ||
      !lookup_member(value_at(whole.type, (Address){0}), "_M_u", &rest))
    return false;
  for (uint64_t at = 0; at < index; at++)
    if (at == MOST_ALTERNATIVES || !lookup_member(rest, "_M_rest", &rest)) return false;
  if (!lookup_member(rest, "_M_first", &room) || !room.type->argument) return false;

  Member *held = ARENA_NEW(context->arena, Member, 1);
  *held = (Member){.name = arena_format(context->arena, "[%lu]", index),
                   .type = room.type->argument,
                   .offset = room.address.offset};
  *contents = with_members(context, whole, (Members){held, 1});
  return true;
}

static bool open_unique(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return find_head(whole, 0, 0, contents) && contents->type->kind == TYPE_POINTER;
}

static bool open_shared(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return lookup_path(whole, "_M_ptr", contents) && contents->type->kind == TYPE_POINTER;
}

static bool open_iterator(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return lookup_path(whole, "_M_current", contents) && contents->type->kind == TYPE_POINTER;
}

// What it pointed to has gone with the last owner.
static bool open_weak(const EvalContext *context, Value whole, Value *contents) {
  Value counts;
  uint64_t address, owners = 0;
  if (!open_shared(context, whole, contents) || !lookup_path(whole, "_M_refcount._M_pi", &counts) ||
      !member_number(context, whole, "_M_refcount._M_pi", &address) ||
      (address && !member_number(context, value_pointee(context, counts), "_M_use_count", &owners)))
    return false;
  if (!owners) *contents = value_of_number(context, contents->type, number_integer(0));
  return true;
}

typedef struct {
  const char *name;  // how its template's begins
  ContainerKind kind;
  bool (*open)(const EvalContext *context, Value whole, Value *contents);
} KnownContainer;

static const KnownContainer known[] = {
    {"std::vector<bool,", CONTAINER_SEQUENCE, open_flags},
    {"std::vector<", CONTAINER_SEQUENCE, open_vector},
    {"std::array<", CONTAINER_SEQUENCE, open_array},
    {"std::span<", CONTAINER_SEQUENCE, open_span},
    {"std::initializer_list<", CONTAINER_SEQUENCE, open_initializer_list},
    {"std::deque<", CONTAINER_SEQUENCE, open_deque},
    {"std::__cxx11::list<", CONTAINER_SEQUENCE, open_list},
    {"std::forward_list<", CONTAINER_SEQUENCE, open_forward_list},
    {"std::set<", CONTAINER_SEQUENCE, open_tree},
    {"std::multiset<", CONTAINER_SEQUENCE, open_tree},
    {"std::unordered_set<", CONTAINER_SEQUENCE, open_hash_table},
    {"std::unordered_multiset<", CONTAINER_SEQUENCE, open_hash_table},
    {"std::map<", CONTAINER_MAP, open_tree},
    {"std::multimap<", CONTAINER_MAP, open_tree},
    {"std::unordered_map<", CONTAINER_MAP, open_hash_table},
    {"std::unordered_multimap<", CONTAINER_MAP, open_hash_table},
    {"std::optional<", CONTAINER_OPTIONAL, open_optional},
    {"std::tuple<", CONTAINER_TUPLE, open_tuple},
    {"std::pair<", CONTAINER_TUPLE, open_pair},
    {"std::variant<", CONTAINER_VARIANT, open_variant},
    {STRING_TYPE_NAME, CONTAINER_TEXT, open_string},
    {"std::basic_string<char,", CONTAINER_TEXT, open_old_string},
    {"std::basic_string_view<char,", CONTAINER_TEXT, open_string_view},
    {"std::unique_ptr<", CONTAINER_POINTER, open_unique},
    {"std::shared_ptr<", CONTAINER_POINTER, open_shared},
    {"std::weak_ptr<", CONTAINER_POINTER, open_weak},
    {"__gnu_cxx::__normal_iterator<", CONTAINER_POINTER, open_iterator},
    {"std::_Rb_tree_iterator<", CONTAINER_CURSOR, open_tree_iterator},
    {"std::_Rb_tree_const_iterator<", CONTAINER_CURSOR, open_tree_iterator},
    {"std::_List_iterator<", CONTAINER_CURSOR, open_list_iterator},
    {"std::_List_const_iterator<", CONTAINER_CURSOR, open_list_iterator},
    {"std::__detail::_Node_iterator<", CONTAINER_CURSOR, open_hash_iterator},
    {"std::__detail::_Node_const_iterator<", CONTAINER_CURSOR, open_hash_iterator},
    // Its versions have namespaces of their own.
    {"thrust::", CONTAINER_SEQUENCE, open_thrust_vector},
};

static const KnownContainer *find_known(const EvalContext *context, const Type *type) {
  if (!context_is_on_host(context) || (type->kind != TYPE_RECORD && type->kind != TYPE_UNKNOWN)) return NULL;
  const char *name = type_original_name(type);
  for (const KnownContainer *each = known; each < known + COUNT_OF(known); each++)
    // A member type, such as an iterator, begins in the same way.
    if (starts_with(name, each->name)) return name[strlen(name) - 1] == '>' ? each : NULL;
  return NULL;
}

ContainerKind container_open(const EvalContext *context, Value *value) {
  const KnownContainer *found = find_known(context, value->type);
  Value contents;
  if (!found || !found->open(context, *value, &contents)) return CONTAINER_NONE;
  *value = contents;
  return found->kind;
}

ContainerKind container_open_handle(const EvalContext *context, Value *value) {
  const KnownContainer *found = find_known(context, value->type);
  const bool is_handle = found && (found->kind == CONTAINER_POINTER || found->kind == CONTAINER_CURSOR ||
                                   found->kind == CONTAINER_OPTIONAL);
  return is_handle ? container_open(context, value) : CONTAINER_NONE;
}

Value container_contents(const EvalContext *context, Value value) {
  value = value_unwrap(context, value);
  container_open(context, &value);
  return value;
}
