#include "backend/values/containers.h"

#include "backend/values/members.h"

enum { LARGEST_BITS = 40, MOST_FLAGS = 1 << 20, DEEPEST_BASE = 16 };

// `path` is the names of members, with dots between.
static bool follow(Value value, const char *path, Value *member) {
  AUTO_FREE char *names = xstrdup(path);
  char *rest = names;
  for (const char *name; (name = strsep(&rest, "."));)
    if (!lookup_member(value, name, &value)) return false;
  *member = value;
  return true;
}

static bool read_number(const EvalContext *context, Value whole, const char *path, uint64_t *number) {
  Value member;
  Bits bits;
  if (!follow(whole, path, &member) || !type_is_scalar(member.type) ||
      value_bits(context, member, &bits) != KNOWN)
    return false;
  *number = (uint64_t)bits;
  return true;
}

static bool array_behind(const EvalContext *context, Value pointer, uint64_t count, Value *contents) {
  if (pointer.type->kind != TYPE_POINTER ||
      ((Bits)count * MAX(pointer.type->target->size, 1)) >> LARGEST_BITS)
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
  return follow(whole, start, &pointer) && read_number(context, whole, size, &count) &&
         array_behind(context, pointer, count, contents);
}

static bool open_vector(const EvalContext *context, Value whole, Value *contents) {
  Value pointer;
  uint64_t start, finish;
  if (!follow(whole, "_M_impl._M_start", &pointer) || pointer.type->kind != TYPE_POINTER ||
      !read_number(context, whole, "_M_impl._M_start", &start) ||
      !read_number(context, whole, "_M_impl._M_finish", &finish))
    return false;
  uint64_t limit = finish;
  read_number(context, whole, "_M_impl._M_end_of_storage", &limit);
  const uint64_t size = pointer.type->target->size;
  return size && start <= finish && finish <= limit && (finish - start) % size == 0 &&
         array_behind(context, pointer, (finish - start) / size, contents);
}

// Its elements are bits, so they are a copy.
static bool open_flags(const EvalContext *context, Value whole, Value *contents) {
  uint64_t start, finish, rest;
  if (!read_number(context, whole, "_M_impl._M_start._M_p", &start) ||
      !read_number(context, whole, "_M_impl._M_finish._M_p", &finish) ||
      !read_number(context, whole, "_M_impl._M_finish._M_offset", &rest) || finish - start > MOST_FLAGS / 8 ||
      rest >= 64)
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
  return follow(whole, "_M_elems", contents) && contents->type->kind == TYPE_ARRAY;
}

// Clang leaves the members of std::string to the library's own debug information, which few have. They are a
// pointer and then a length.
static bool open_string(const EvalContext *context, Value whole, Value *contents) {
  if (whole.type->kind == TYPE_RECORD)
    return open_counted(context, whole, "_M_dataplus._M_p", "_M_string_length", contents);
  const Type *pointer = type_pointer(context->arena, &type_char, SPACE_GENERIC);
  const Member length = {.type = &type_unsigned_long, .offset = pointer->size};
  Bits count;
  return value_bits(context, value_member(whole, &length), &count) == KNOWN &&
         array_behind(context, value_member(whole, &(Member){.type = pointer}), (uint64_t)count, contents);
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

// It is the first element of a tuple, whose others have members of the same name.
static bool find_head(Value record, int depth, Value *head) {
  if (record.type->kind != TYPE_RECORD || depth == DEEPEST_BASE) return false;
  if (starts_with(type_original_name(record.type), "std::_Head_base<0"))
    return lookup_member(record, "_M_head_impl", head);
  for (size_t at = 0; at < record.type->members->count; at++)
    if (find_head(value_member(record, &record.type->members->items[at]), depth + 1, head)) return true;
  return false;
}

static bool open_unique(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return find_head(whole, 0, contents) && contents->type->kind == TYPE_POINTER;
}

static bool open_shared(const EvalContext *context, Value whole, Value *contents) {
  (void)context;
  return follow(whole, "_M_ptr", contents) && contents->type->kind == TYPE_POINTER;
}

// What it pointed to has gone with the last owner.
static bool open_weak(const EvalContext *context, Value whole, Value *contents) {
  Value counts;
  uint64_t address, owners = 0;
  if (!open_shared(context, whole, contents) || !follow(whole, "_M_refcount._M_pi", &counts) ||
      !read_number(context, whole, "_M_refcount._M_pi", &address) ||
      (address && !read_number(context, value_pointee(context, counts), "_M_use_count", &owners)))
    return false;
  if (!owners) *contents = value_of_number(context, contents->type, number_integer(0));
  return true;
}

static const struct {
  const char *name;  // how its template's begins
  ContainerKind kind;
  bool (*open)(const EvalContext *context, Value whole, Value *contents);
} known[] = {
    {"std::vector<bool,", CONTAINER_SEQUENCE, open_flags},
    {"std::vector<", CONTAINER_SEQUENCE, open_vector},
    {"std::array<", CONTAINER_SEQUENCE, open_array},
    {"std::span<", CONTAINER_SEQUENCE, open_span},
    {STRING_TYPE_NAME, CONTAINER_TEXT, open_string},
    {"std::basic_string_view<char,", CONTAINER_TEXT, open_string_view},
    {"std::unique_ptr<", CONTAINER_POINTER, open_unique},
    {"std::shared_ptr<", CONTAINER_POINTER, open_shared},
    {"std::weak_ptr<", CONTAINER_POINTER, open_weak},
    // Its versions have namespaces of their own.
    {"thrust::", CONTAINER_SEQUENCE, open_thrust_vector},
};

ContainerKind container_open(const EvalContext *context, Value *value) {
  const TypeKind kind = value->type->kind;
  if (!context_is_on_host(context) || (kind != TYPE_RECORD && kind != TYPE_UNKNOWN)) return CONTAINER_NONE;
  const char *name = type_original_name(value->type);
  for (size_t at = 0; at < COUNT_OF(known); at++) {
    if (!starts_with(name, known[at].name)) continue;
    // A member type, such as an iterator, begins in the same way.
    Value contents;
    if (name[strlen(name) - 1] != '>' || !known[at].open(context, *value, &contents)) return CONTAINER_NONE;
    *value = contents;
    return known[at].kind;
  }
  return CONTAINER_NONE;
}

Value container_contents(const EvalContext *context, Value value) {
  value = value_unwrap(context, value);
  container_open(context, &value);
  return value;
}

Value container_pointer(const EvalContext *context, Value value) {
  if (!context_is_on_host(context)) return value;
  Value contents = value_unwrap(context, value);
  return container_open(context, &contents) == CONTAINER_POINTER ? contents : value;
}

static bool sequence_method(const EvalContext *context, Value array, const char *name, Value *result) {
  const uint64_t count = array.type->count;
  const Type *element = array.type->target;
  if (same_text(name, "size") || same_text(name, "length"))
    *result = value_of_number(context, &type_unsigned_long, number_integer(count));
  else if (same_text(name, "empty"))
    *result = value_of_number(context, &type_bool, number_integer(!count));
  else if ((same_text(name, "data") || same_text(name, "c_str")) && array.storage == STORED_IN_MEMORY)
    *result =
        value_of_bytes(context, type_pointer(context->arena, element, SPACE_GENERIC), &array.address.offset);
  else if (!same_text(name, "front") && !same_text(name, "back"))
    return false;
  else if (count)
    *result = value_element(array, same_text(name, "front") ? 0 : (int64_t)count - 1);
  else
    *result = value_unknown(element, UNKNOWN_OUT_OF_BOUNDS);
  return true;
}

bool container_method(const EvalContext *context, Value object, const char *name, Value *result) {
  object = value_unwrap(context, object);
  ContainerKind kind = container_open(context, &object);
  *result = object;
  if (kind == CONTAINER_POINTER && same_text(name, "get")) return true;
  if (object.type->kind == TYPE_POINTER) {
    object = value_pointee(context, object);
    kind = container_open(context, &object);
  }
  return (kind == CONTAINER_SEQUENCE || kind == CONTAINER_TEXT) &&
         sequence_method(context, object, name, result);
}

// An array's text ends at its first zero.
static bool read_text(const EvalContext *context, Value value, bool *is_string, Bytes *text) {
  value = value_unwrap(context, value);
  *is_string = container_open(context, &value) == CONTAINER_TEXT;
  if (value.type->kind != TYPE_ARRAY || !value.type->target->is_character) return false;
  *text = (Bytes){value.type->count ? value_prefetch(context, value).contents : (const uint8_t *)"",
                  value.type->count};
  if (text->data && !*is_string) text->size = strnlen((const char *)text->data, text->size);
  return text->data;
}

bool container_compare_texts(const EvalContext *context, Value left, Value right, Value *are_equal) {
  Bytes a, b;
  bool is_left_string, is_right_string;
  if (!context_is_on_host(context) || !read_text(context, left, &is_left_string, &a) ||
      !read_text(context, right, &is_right_string, &b) || (!is_left_string && !is_right_string))
    return false;
  *are_equal = value_of_number(context, &type_bool,
                               number_integer(a.size == b.size && !memcmp(a.data, b.data, a.size)));
  return true;
}
