#include "backend/analysis/threads/regions.h"

#include "backend/values/operators.h"
#include "backend/values/variables.h"

// How far a pointer's memory can be scrolled, since its end is not known.
enum { SWIZZLED_PIECE = 16, OPEN_ENDED_BYTES = 1 << 28, MOST_COLUMNS = 1 << 24 };

static Region shaped(Address address, const Type *type, uint64_t size, const Type *element) {
  Region region = {.address = address, .element = type};
  const Type *row = NULL;
  for (; region.element->kind == TYPE_ARRAY && !region.element->is_packed;
       region.element = region.element->target)
    row = region.element;
  const bool has_rows = row && row->size < size;
  if (element) region.element = element;
  if (!region.element->size || region.element->kind == TYPE_VOID)
    region.element = size % 4 ? &type_byte : &type_unsigned;
  region.count = size / region.element->size;
  region.columns = has_rows ? row->size / region.element->size : 0;
  return region;
}

// Cuts " WORD REST" off the end of `text`.
static const char *take_clause(char *text, const char *word) {
  char *found = strstr(text, word);
  if (!found) return NULL;
  *found = '\0';
  return skip_spaces(found + strlen(word));
}

static uint64_t size_left(const EvalContext *context, Address address) {
  Target *target = context->stack->inspector.target;
  uint32_t end = WINDOW_SIZE;
  if (address.space != SPACE_LOCAL &&
      (address.space != SPACE_SHARED ||
       target->reads->shared_size(target, context->stack->thread, &end) != KNOWN))
    return OPEN_ENDED_BYTES;
  return address.offset < end ? end - address.offset : 0;
}

static bool region_of_value(const EvalContext *context, Value value, const Type *element, Region *region,
                            Error *error) {
  const bool is_address =
      value.type->kind == TYPE_POINTER ||
      (value.type->kind == TYPE_INTEGER && (value.type->size == 8 || value.storage != STORED_IN_MEMORY));
  Bits bits = 0;
  const Availability availability = is_address ? value_bits(context, value, &bits) : value.availability;
  region->missing = availability;
  if (availability != KNOWN)
    return FAIL(error, "Its address is not known: %s.", availability_text(availability));
  if (!is_address && value.storage != STORED_IN_MEMORY)
    return FAIL(error, "That is not in memory; give a pointer, an array or an address.");
  const Type *pointer =
      value.type->kind == TYPE_POINTER
          ? value.type
          : type_pointer(context->arena, &type_void, is_address ? SPACE_GENERIC : value.address.space);
  const Address address =
      value_resolve_pointer(context, pointer, is_address ? (uint64_t)bits : value.address.offset);
  const uint64_t size = is_address || !value.type->size ? size_left(context, address) : value.type->size;
  *region = shaped(address, is_address ? pointer->target : value.type, size, element);
  region->is_open_ended = (is_address || !value.type->size) && address.space != SPACE_SHARED;
  return true;
}

static bool is_readable(const EvalContext *context, const Region *region, uint64_t index) {
  const Address last_byte = {region->address.space,
                             region->address.offset + (index + 1) * region->element->size - 1};
  uint8_t byte;
  return value_read(context, value_at(&type_byte, last_byte), &byte, 1) == KNOWN;
}

// Steps that double find a place past the end, and steps that halve come back to it.
void region_find_end(const EvalContext *context, Region *region) {
  if (!region->is_open_ended || !region->count || !is_readable(context, region, 0)) return;
  uint64_t inside = 0, outside = 1;
  while (outside < region->count && is_readable(context, region, outside)) {
    inside = outside;
    outside = MIN(2 * outside, region->count);
  }
  while (inside + 1 < outside) {
    const uint64_t middle = inside + (outside - inside) / 2;
    if (is_readable(context, region, middle))
      inside = middle;
    else
      outside = middle;
  }
  region->count = outside;
}

// A swizzle moves pieces of 16 bytes within a row of its own width. It takes one, two or three bits of the
// shared address, from bit 7, and flips those from bit 4 by them. Done twice, it is undone.
static uint64_t swizzled(uint64_t offset, uint32_t swizzle) {
  return offset ^ (offset >> 3 & (swizzle - SWIZZLED_PIECE));
}

Value region_elements(const EvalContext *context, const Region *region, uint64_t first, uint64_t count) {
  const Address address = {region->address.space, region->address.offset + first * region->element->size};
  Value elements = value_at(type_array(context->arena, region->element, count), address);
  if (!region->swizzle) return value_prefetch(context, elements);
  const uint64_t size = elements.type->size, skipped = address.offset % region->swizzle;
  const uint64_t whole_rows = (skipped + size + region->swizzle - 1) / region->swizzle * region->swizzle;
  const Address start = {address.space, address.offset - skipped};
  AUTO_FREE uint8_t *stored = xcalloc(whole_rows + 1, 1);
  elements.availability = value_read(context, value_at(&type_byte, start), stored, whole_rows);
  uint8_t *bytes = arena_alloc(context->arena, size, 1);
  for (uint64_t at = 0; at < size; at++)
    bytes[at] = stored[swizzled(address.offset + at, region->swizzle) - start.offset];
  elements.contents = bytes;
  return elements;
}

static bool take_swizzle(const char *text, Region *region, Error *error) {
  uint64_t bytes;
  if (!parse_number(text, &bytes) || (bytes != 32 && bytes != 64 && bytes != 128))
    return FAIL(error, "A swizzle is of 32, 64 or 128 bytes, not \"%s\".", text);
  region->swizzle = (uint32_t)bytes;
  return region->address.space == SPACE_SHARED || FAIL(error, "Only shared memory is swizzled.");
}

bool region_at(const EvalContext *context, const char *request, const Type *element, Region *region,
               Error *error) {
  *region = (Region){.missing = KNOWN};
  char *text = arena_strdup(context->arena, request);
  const char *swizzle_text = take_clause(text, " swizzle ");
  const char *columns_text = take_clause(text, " by "), *type_text = take_clause(text, " as ");
  uint64_t columns = 0;
  if (columns_text && (!parse_number(columns_text, &columns) || !columns || columns > MOST_COLUMNS))
    return FAIL(error, "After \"by\" comes the number of columns, not \"%s\".", columns_text);
  if (type_text && !element && !(element = expression_parse_type(context, type_text, error))) return false;
  const Expression *expression = expression_parse(context->arena, text, error);
  Value value;
  if (expression && expression_assigns(expression))
    return FAIL(error, "An address cannot assign; == compares.");
  if (!expression || expression_evaluate(context, expression, &value, error) != EVALUATED) return false;
  value = value_unwrap(context, value);
  if (!region_of_value(context, value, element, region, error)) return false;
  if (columns) region->columns = columns;
  if (swizzle_text && !take_swizzle(swizzle_text, region, error)) return false;
  const bool has_own_shape = value.type->kind == TYPE_ARRAY && !element && !columns;
  region->name = text;
  region->details = arena_format(context->arena, "%s  @%s 0x%lx",
                                 type_name(context->arena, has_own_shape ? value.type : region->element),
                                 space_name(region->address.space), region->address.offset);
  if (region->swizzle)
    region->details =
        arena_format(context->arena, "%s, swizzle of %u undone", region->details, region->swizzle);
  return true;
}

static void add_unnamed(const EvalContext *context, const char *name, uint64_t start, uint64_t end,
                        const Type *element, Regions *regions) {
  if (end <= start) return;
  Region region = shaped((Address){SPACE_SHARED, start}, &type_void, end - start,
                         element && element->size <= end - start ? element : NULL);
  region.name = name;
  region.details = arena_format(context->arena, "%s bytes at 0x%lx", with_commas(end - start).text, start);
  VEC_PUSH(*regions, region);
}

Availability shared_regions(const EvalContext *context, const Type *element, Regions *regions) {
  Target *target = context->stack->inspector.target;
  uint32_t total, dynamic_start, dynamic_size;
  const Availability availability = target->reads->shared_size(target, context->stack->thread, &total);
  if (availability != KNOWN) return availability;
  const bool is_split = dynamic_shared_extent(context, &dynamic_start, &dynamic_size) == KNOWN;
  if (is_split) total = dynamic_start + dynamic_size;
  AUTO_FREE NamedValues named = shared_variables(context);
  uint64_t next = shared_reserved_size(context);
  VEC_EACH (variable, named) {
    const Value value = variable->value;
    // An extern array whose elements do not divide the launch's size may well be another kernel's.
    if (is_split && value.address.offset >= dynamic_start && value.address.offset + value.type->size != total)
      continue;
    // A gap smaller than this is padding.
    if (value.address.offset >= next + 16)
      add_unnamed(context, "unnamed", next, value.address.offset, element, regions);
    Region region = shaped(value.address, value.type, value.type->size, element);
    region.name = arena_strdup(context->arena, variable->name);
    region.details = arena_strdup(context->arena, type_name(context->arena, value.type));
    VEC_PUSH(*regions, region);
    next = value.address.offset + value.type->size;
  }
  if (is_split && next <= dynamic_start) {
    if (!named.count || dynamic_start >= next + 16)
      add_unnamed(context, "static", next, dynamic_start, element, regions);
    add_unnamed(context, "dynamic", dynamic_start, total, element, regions);
  } else if (!named.count || total >= next + 16) {
    add_unnamed(context, "unnamed", next, total, element, regions);
  }
  return KNOWN;
}
