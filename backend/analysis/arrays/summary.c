#include "backend/analysis/arrays/summary.h"

#include <math.h>

// IEEE's 128-bit float. That is what long double is on Arm, but on x86-64 it has fewer digits.
#ifdef __SIZEOF_FLOAT128__
__extension__ typedef __float128 Quad;
#else
typedef long double Quad;
#endif

typedef struct {
  ArraySink sink;
  const Type *element;
  const float *table;  // for small floats
  ArraySummary summary;
  Quad sum;  // doubles near their limit would overflow a double
} Summer;

static double real_at(const Summer *summer, const uint8_t *elements, size_t at) {
  const size_t size = summer->element->size;
  if (summer->table) return summer->table[small_number_bits(elements, size, at)];
  float single;
  double wide;
  if (size == sizeof single) return *(float *)memcpy(&single, elements + at * sizeof single, sizeof single);
  return *(double *)memcpy(&wide, elements + at * sizeof wide, sizeof wide);
}

static bool take_reals(ArraySink *sink, const uint8_t *elements, uint64_t first, size_t count, Error *error) {
  (void)error;
  Summer *summer = (Summer *)sink;
  ArraySummary *summary = &summer->summary;
  // Exact, and small enough that a piece's sum cannot overflow.
  const double scale = summer->element->size == sizeof(double) ? 0x1p-20 : 1;
  double least = summary->least.real, greatest = summary->greatest.real, sum = 0;
  for (size_t at = 0; at < count; at++) {
    const double real = real_at(summer, elements, at);
    if (isfinite(real)) {
      least = MIN(least, real);
      greatest = MAX(greatest, real);
      sum += real * scale;
    } else if (!isnan(real)) {
      summary->infinities++;
    } else if (!summary->nans++) {
      summary->first_nan = first + at;
    }
  }
  summary->least.real = least;
  summary->greatest.real = greatest;
  summer->sum += (Quad)sum / scale;
  return true;
}

static Integer integer_at(const Type *element, const uint8_t *elements, size_t at) {
  uint64_t bits = 0;
  if (element->size <= sizeof(uint16_t))
    bits = small_number_bits(elements, element->size, at);
  else if (element->size == sizeof(uint32_t))
    memcpy(&bits, elements + at * sizeof(uint32_t), sizeof(uint32_t));
  else
    memcpy(&bits, elements + at * sizeof bits, sizeof bits);
  const unsigned unused = 64 - 8 * (unsigned)element->size;
  return element->is_signed ? (Integer)((int64_t)(bits << unused) >> unused) : (Integer)bits;
}

static bool take_integers(ArraySink *sink, const uint8_t *elements, uint64_t first, size_t count,
                          Error *error) {
  (void)error;
  Summer *summer = (Summer *)sink;
  Integer least = first ? summer->summary.least.integer : integer_at(summer->element, elements, 0);
  Integer greatest = first ? summer->summary.greatest.integer : least, sum = 0;
  for (size_t at = 0; at < count; at++) {
    const Integer integer = integer_at(summer->element, elements, at);
    least = MIN(least, integer);
    greatest = MAX(greatest, integer);
    sum += integer;
  }
  summer->summary.least = number_integer(least);
  summer->summary.greatest = number_integer(greatest);
  summer->sum += (Quad)sum;
  return true;
}

bool array_summarise(const EvalContext *context, const NumberArray *array, Progress *progress,
                     ArraySummary *summary, Error *error) {
  const bool is_real = array->element->kind == TYPE_FLOAT;
  AUTO_FREE const float *table =
      is_real && array->element->size < sizeof(float) ? small_number_table(array->element) : NULL;
  Summer summer = {.sink = {.take = is_real ? take_reals : take_integers},
                   .element = array->element,
                   .table = table,
                   .summary = {.least = number_real(INFINITY), .greatest = number_real(-INFINITY)}};
  if (!number_array_stream(context, array, progress, &summer.sink, error)) return false;
  *summary = summer.summary;
  summary->finite = array->count - summary->nans - summary->infinities;
  if (summary->finite) summary->mean = (double)(summer.sum / (Quad)summary->finite);
  return true;
}
