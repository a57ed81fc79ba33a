// An array of numbers as a whole, read piece by piece, so that its size costs no memory.
#pragma once

#include "backend/base/progress.h"
#include "backend/values/value.h"

enum { MOST_AXES = 16 };

typedef struct {
  Value value;
  const Type *element;
  uint64_t shape[MOST_AXES];
  size_t axes;
  uint64_t count;
  // The elements of a tensor need not follow one another. `value` then has all from its first to its last.
  bool is_strided;
  uint64_t strides[MOST_AXES];  // in elements
} NumberArray;

// A struct of numbers of one type, such as a float4, is one more axis.
bool number_array_from(const EvalContext *context, Value value, NumberArray *array, Error *error);
// "[70][3]"; it lives in `arena`.
const char *number_array_index(const NumberArray *array, uint64_t position, Arena *arena);

typedef struct ArraySink ArraySink;

// Its user puts this first in a struct of its own.
struct ArraySink {
  bool (*take)(ArraySink *sink, const uint8_t *elements, uint64_t first, size_t count, Error *error);
};

// It fails if any of it cannot be read, and when it is cancelled.
bool number_array_stream(const EvalContext *context, const NumberArray *array, Progress *progress,
                         ArraySink *sink, Error *error);

// For elements of one or two bytes: the value of each pattern of bits. The caller frees it.
float *small_number_table(const Type *element);
static inline uint16_t small_number_bits(const uint8_t *elements, size_t size, size_t at) {
  return (uint16_t)(size == 1 ? elements[at] : elements[2 * at] | elements[2 * at + 1] << 8);
}
