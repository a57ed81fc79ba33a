#include "backend/values/container_uses.h"

#include "backend/values/members.h"
#include "backend/values/operators.h"

Value container_smart_pointer(const EvalContext *context, Value value) {
  if (!context_is_on_host(context)) return value;
  Value contents = value_unwrap(context, value);
  return container_open_handle(context, &contents) == CONTAINER_POINTER ? contents : value;
}

Value container_pointer(const EvalContext *context, Value value) {
  if (!context_is_on_host(context)) return value;
  Value contents = value_unwrap(context, value);
  const ContainerKind kind = container_open_handle(context, &contents);
  if (kind == CONTAINER_POINTER || kind == CONTAINER_CURSOR) return contents;
  if (kind != CONTAINER_OPTIONAL || contents.storage != STORED_IN_MEMORY) return value;
  const uint64_t address = contents.type->count ? contents.address.offset : 0;
  return value_of_bytes(context, type_pointer(context->arena, contents.type->target, SPACE_GENERIC),
                        &address);
}

MapEntry container_entry(Value pair) {
  MapEntry entry;
  if (lookup_member(pair, "first", &entry.key) && lookup_member(pair, "second", &entry.value)) return entry;
  const Value unknown = value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
  return (MapEntry){.key = unknown, .value = unknown};
}

static bool compare_keys(const EvalContext *context, Value a, Value b, Value *are_equal, Error *error) {
  return container_compare_texts(context, a, b, are_equal) ||
         apply_binary(context, OP_EQUAL, a, b, are_equal, error);
}

// A map has a piece for each entry that has been reached, and at most one more for the rest.
bool container_find(const EvalContext *context, Value entries, Value key, Value *found, Error *error) {
  const Type *pair = entries.type->target;
  *found = value_unknown(container_entry(value_at(pair, (Address){0})).value.type, UNKNOWN_OUT_OF_BOUNDS);
  for (const Piece *piece = entries.pieces; piece < entries.pieces + entries.piece_count; piece++) {
    const Slot slot = piece->copies[0];
    const MapEntry entry = container_entry(slot.kind == SLOT_MEMORY ? value_at(pair, slot.address)
                                                                    : value_unknown(pair, slot.why));
    Value are_equal = entry.key;
    if (entry.key.availability == KNOWN && !compare_keys(context, entry.key, key, &are_equal, error))
      return false;
    Number truth;
    const Availability availability = value_number(context, are_equal, &truth);
    if (availability != KNOWN) found->availability = availability;
    if (availability != KNOWN || !number_is_true(truth)) continue;
    *found = entry.value;
    break;
  }
  return true;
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
    *result = value_placed(value_element(array, same_text(name, "front") ? 0 : (int64_t)count - 1));
  else
    *result = value_unknown(element, UNKNOWN_OUT_OF_BOUNDS);
  return true;
}

static bool optional_method(const EvalContext *context, Value array, const char *name, Value *result) {
  if (same_text(name, "value")) return sequence_method(context, array, "front", result);
  *result = value_of_number(context, &type_bool, number_integer(array.type->count));
  return same_text(name, "has_value");
}

Value container_behind(const EvalContext *context, Value object) {
  object = container_pointer(context, value_unwrap(context, object));
  return object.type->kind == TYPE_POINTER ? value_pointee(context, object) : object;
}

bool container_method(const EvalContext *context, Value object, const char *name, Value *result) {
  Value own = value_unwrap(context, object), contents = container_behind(context, object);
  const ContainerKind own_kind = container_open_handle(context, &own);
  *result = own;
  if (own_kind == CONTAINER_POINTER && same_text(name, "get")) return true;
  if (own_kind == CONTAINER_OPTIONAL && optional_method(context, own, name, result)) return true;
  const ContainerKind kind = container_open(context, &contents);
  return (kind == CONTAINER_SEQUENCE || kind == CONTAINER_TEXT || kind == CONTAINER_MAP) &&
         sequence_method(context, contents, name, result);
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
