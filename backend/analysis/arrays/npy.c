#include "backend/analysis/arrays/npy.h"

#include <errno.h>

#include "backend/base/file.h"

bool npy_widens(const Type *element) {
  return element->kind == TYPE_FLOAT && element->size < sizeof(float) && element->format != FLOAT_16;
}

static uint64_t written_size(const Type *element) {
  return npy_widens(element) ? sizeof(float) : element->size;
}

uint64_t npy_size(const NumberArray *array) { return array->count * written_size(array->element); }

// Its first letter is the one that the header has.
static const char *kind_name(const Type *element) {
  if (element->kind == TYPE_FLOAT) return "float";
  if (element->kind == TYPE_BOOL) return "bool";
  return element->is_signed ? "int" : "uint";
}

Label npy_dtype(const Type *element) {
  if (element->kind == TYPE_BOOL) return (Label){"bool"};
  return label_format("%s%lu", kind_name(element), 8 * written_size(element));
}

// The magic and the version, the length of what follows, and a dictionary that is padded to align the data.
static Text header_for(const NumberArray *array) {
  static const char start[] = "\x93NUMPY\x01\x00..";
  enum { LENGTH_AT = 8, ALIGNMENT = 64 };
  Text header = {0};
  text_append(&header, start, sizeof start - 1);
  text_printf(&header, "{'descr': '<%c%lu', 'fortran_order': False, 'shape': (", *kind_name(array->element),
              written_size(array->element));
  for (size_t axis = 0; axis < array->axes; axis++) text_printf(&header, "%lu, ", array->shape[axis]);
  text_add(&header, "), }");
  while ((header.length + 1) % ALIGNMENT) text_add(&header, " ");
  text_add(&header, "\n");
  const uint16_t length = (uint16_t)(header.length - (sizeof start - 1));
  memcpy(header.data + LENGTH_AT, &length, sizeof length);
  return header;
}

typedef struct {
  ArraySink sink;
  int descriptor;
  const char *path;
  size_t size;         // of an element as it is read
  const float *table;  // if they are widened
} NpyWriter;

static bool write_bytes(const NpyWriter *writer, const void *bytes, size_t size, Error *error) {
  return write_all(writer->descriptor, bytes, size) ||
         FAIL(error, "Cannot write %s: %s.", writer->path, strerror(errno));
}

static bool take(ArraySink *sink, const uint8_t *elements, uint64_t first, size_t count, Error *error) {
  (void)first;
  const NpyWriter *writer = (NpyWriter *)sink;
  if (!writer->table) return write_bytes(writer, elements, count * writer->size, error);
  AUTO_FREE float *wide = xcalloc(count, sizeof *wide);
  for (size_t at = 0; at < count; at++)
    wide[at] = writer->table[small_number_bits(elements, writer->size, at)];
  return write_bytes(writer, wide, count * sizeof *wide, error);
}

bool npy_write(const EvalContext *context, const NumberArray *array, Progress *progress, int descriptor,
               const char *path, Error *error) {
  AUTO_FREE const float *table = npy_widens(array->element) ? small_number_table(array->element) : NULL;
  NpyWriter writer = {.sink = {.take = take},
                      .descriptor = descriptor,
                      .path = path,
                      .size = array->element->size,
                      .table = table};
  AUTO_FREE const Text header = header_for(array);
  return write_bytes(&writer, header.data, header.length, error) &&
         number_array_stream(context, array, progress, &writer.sink, error);
}
