#include "backend/analysis/arrays/array_stream.h"

enum { PIECE_SIZE = 1 << 20 };

static bool is_number(const Type *type) {
  return (type_is_integral(type) || type->kind == TYPE_FLOAT) && type->size <= sizeof(uint64_t);
}

static bool is_vector(const Type *record) {
  if (record->kind != TYPE_RECORD || !record->members->count) return false;
  const Member *members = record->members->items;
  for (size_t at = 0; at < record->members->count; at++) {
    const Type *type = members[at].type, *first = members[0].type;
    if (!is_number(type) || members[at].bit_count || members[at].offset != at * first->size ||
        type->kind != first->kind || type->size != first->size || type->format != first->format ||
        type->is_signed != first->is_signed)
      return false;
  }
  return record->size == record->members->count * members[0].type->size;
}

bool number_array_from(const EvalContext *context, Value value, NumberArray *array, Error *error) {
  value = value_unwrap(context, value);
  if (value.availability != KNOWN)
    return FAIL(error, "It is not known: %s.", availability_text(value.availability));
  if (value.type->kind == TYPE_POINTER)
    return FAIL(error, "A pointer has no length. Give one, as in *p@1024 or *(float (*)[32][32])p.");
  *array = (NumberArray){.value = value, .element = value.type, .count = 1};
  while (array->axes < MOST_AXES && (array->element->kind == TYPE_ARRAY || is_vector(array->element))) {
    const Type *outer = array->element;
    const bool is_array = outer->kind == TYPE_ARRAY;
    array->shape[array->axes] = is_array ? outer->count : outer->members->count;
    array->count *= array->shape[array->axes++];
    array->element = is_array ? outer->target : outer->members->items[0].type;
  }
  if (!array->axes || !is_number(array->element) || !array->element->size)
    return FAIL(error, "That is %s, and not an array of numbers.", type_name(context->arena, value.type));
  return array->count || FAIL(error, "That array's length is not known. Give one, as in *p@1024.");
}

const char *number_array_index(const NumberArray *array, uint64_t position, Arena *arena) {
  const char *text = "";
  for (size_t axis = array->axes; axis--; position /= array->shape[axis])
    text = arena_format(arena, "[%lu]%s", position % array->shape[axis], text);
  return text;
}

static Availability read_elements(const EvalContext *context, const NumberArray *array, uint64_t first,
                                  size_t count, uint8_t *bytes) {
  const Type flat = {
      .kind = TYPE_ARRAY, .size = array->value.type->size, .target = array->element, .count = array->count};
  Value whole = array->value;
  whole.type = &flat;
  return value_read(context, value_element(whole, (int64_t)first), bytes, count * array->element->size);
}

// A piece that cannot be read is halved, to name the element at which the trouble begins.
static bool fail_to_read(const EvalContext *context, const NumberArray *array, uint64_t first, size_t count,
                         uint8_t *bytes, Error *error) {
  while (count > 1) {
    const size_t half = count / 2;
    const bool is_readable = read_elements(context, array, first, half, bytes) == KNOWN;
    first += is_readable ? half : 0;
    count = is_readable ? count - half : half;
  }
  const Availability availability = read_elements(context, array, first, 1, bytes);
  return FAIL(error, "Element %s cannot be read: %s.", number_array_index(array, first, context->arena),
              availability_text(availability == KNOWN ? UNKNOWN_READ_FAILED : availability));
}

// Neighbours in a transposed tensor lie far apart, and each read of a live GPU is a call of the driver. So
// its memory is read in pages, which are kept while the next rows need them too.
enum { PAGE_SIZE = 1 << 13, KEPT_PAGES = 8191 };

typedef struct {
  uint64_t numbers[KEPT_PAGES];  // counted from 1
  uint8_t bytes[KEPT_PAGES][PAGE_SIZE];
} Pages;

static const uint8_t *stored_element(const EvalContext *context, const NumberArray *array, uint64_t place,
                                     Pages *pages) {
  const uint64_t per_page = PAGE_SIZE / array->element->size, number = place / per_page,
                 slot = number % KEPT_PAGES;
  if (pages->numbers[slot] != number + 1) {
    const uint64_t count = MIN(per_page, array->value.type->count - number * per_page);
    if (read_elements(context, array, number * per_page, count, pages->bytes[slot]) != KNOWN) return NULL;
    pages->numbers[slot] = number + 1;
  }
  return pages->bytes[slot] + place % per_page * array->element->size;
}

static bool gather(const EvalContext *context, const NumberArray *array, uint64_t first, size_t count,
                   Pages *pages, uint8_t *bytes, Error *error) {
  const size_t size = array->element->size;
  for (uint64_t position = first; position < first + count; position++, bytes += size) {
    uint64_t place = 0, rest = position;
    for (size_t axis = array->axes; axis--; rest /= array->shape[axis])
      place += rest % array->shape[axis] * array->strides[axis];
    const uint8_t *element = stored_element(context, array, place, pages);
    if (!element)
      return FAIL(error, "Element %s cannot be read.", number_array_index(array, position, context->arena));
    memcpy(bytes, element, size);
  }
  return true;
}

static bool stream(const EvalContext *context, const NumberArray *array, Progress *progress, ArraySink *sink,
                   Error *error) {
  AUTO_FREE uint8_t *bytes = xcalloc(PIECE_SIZE, 1);
  AUTO_FREE Pages *pages = array->is_strided ? xcalloc(1, sizeof *pages) : NULL;
  const size_t most = PIECE_SIZE / array->element->size;
  for (uint64_t first = 0; first < array->count; first += most) {
    const size_t count = MIN(most, array->count - first);
    if (progress_cancelled(progress)) return FAIL(error, "Cancelled.");
    if (pages && !gather(context, array, first, count, pages, bytes, error)) return false;
    if (!pages && read_elements(context, array, first, count, bytes) != KNOWN)
      return fail_to_read(context, array, first, count, bytes, error);
    if (!sink->take(sink, bytes, first, count, error)) return false;
    progress->bytes = (first + count) * array->element->size;
  }
  return true;
}

bool number_array_stream(const EvalContext *context, const NumberArray *array, Progress *progress,
                         ArraySink *sink, Error *error) {
  const char *before = progress_set(progress, "reading the array");
  const bool is_read = stream(context, array, progress, sink, error);
  progress_set(progress, before);
  return is_read;
}

float *small_number_table(const Type *element) {
  const size_t count = (size_t)1 << 8 * element->size;
  float *table = xcalloc(count, sizeof *table);
  for (size_t bits = 0; bits < count; bits++)
    table[bits] = (float)number_as_real(number_from_bits(element, bits));
  return table;
}
