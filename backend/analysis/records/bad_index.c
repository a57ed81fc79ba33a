#include "backend/analysis/records/bad_index.h"

static int64_t with_sign(uint64_t bits, size_t size) {
  return size == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

// The larger of two numbers that are not negative is the index. A negative one is the index itself.
static BadIndex read_comparison(const Comparison *comparison) {
  if (data_is_float(comparison->type)) return (BadIndex){.is_found = false};
  const int64_t left = with_sign(comparison->left, data_size(comparison->type)),
                right = with_sign(comparison->right, data_size(comparison->type));
  const int64_t low = MIN(left, right), high = MAX(left, right);
  const bool is_less = comparison->relation & ORDER_LESS, is_greater = comparison->relation & ORDER_GREATER;
  if (is_less == is_greater) return (BadIndex){.is_found = false};
  if (low < 0)
    return (BadIndex){.is_found = low < -1 || high <= 0 || !data_is_signed(comparison->type), .value = low};
  const bool is_strict = !(comparison->relation & ORDER_EQUAL);
  return (BadIndex){.is_found = low > 0, .value = high, .bound = (uint64_t)low + is_strict};
}

static bool compares(const Comparison *comparison, int64_t value) {
  const size_t size = data_size(comparison->type);
  return with_sign(comparison->left, size) == value || with_sign(comparison->right, size) == value;
}

// An assertion such as `0 <= i && i < n` also leaves the comparisons that held. The index is in them all.
static BadIndex read_comparisons(const Comparisons *comparisons) {
  VEC_EACH (comparison, *comparisons) {
    BadIndex index = read_comparison(comparison);
    VEC_EACH (other, *comparisons) index.is_found &= compares(other, index.value);
    if (index.is_found) return index;
  }
  return (BadIndex){.is_found = false};
}

// torch.compile writes "index out of bounds: 0 <= tmp4 < 1000". 0 for any other text.
static uint64_t bound_in_text(const char *assertion) {
  const char *last = strrchr(assertion, '<');
  uint64_t bound;
  return last && strstr(assertion, "index out of bounds") && parse_number(skip_spaces(last + 1), &bound)
             ? bound
             : 0;
}

static bool is_sought(const BadIndex *index, int64_t value) {
  if (index->is_found) return value == index->value;
  return value >= 0 ? (uint64_t)value >= index->bound : 0 - (uint64_t)value > index->bound;
}

static bool search_tensor(Target *target, Thread thread, Holder holder, BadIndex *index) {
  enum { CHUNK = 1 << 16, MOST_BYTES = 1 << 27 };
  const Tensor *tensor = holder.tensor;
  const size_t size = tensor->element_size;
  if (!starts_with(tensor->dtype, "int") || (size != sizeof(int32_t) && size != sizeof(int64_t)))
    return false;
  const uint64_t extent = MIN(tensor_extent(tensor), MOST_BYTES);
  AUTO_FREE uint8_t *chunk = xcalloc(CHUNK, 1);
  for (uint64_t start = 0; start < extent; start += CHUNK) {
    Reader reader = reader_of((Bytes){chunk, MIN(CHUNK, extent - start)});
    if (target_read(target, thread, (Address){SPACE_GLOBAL, tensor->address + start}, chunk,
                    reader.bytes.size) != KNOWN)
      return false;
    while (reader_more(&reader)) {
      const uint64_t address = tensor->address + start + reader.at;
      const int64_t value = with_sign(read_unsigned(&reader, size), size);
      if (!is_sought(index, value) || !tensor_locate(tensor, address, index->element)) continue;
      index->is_found = true;
      index->value = value;
      index->source = holder;
      return true;
    }
  }
  return false;
}

static void find_table(const Holders *given, BadIndex *index) {
  size_t fitting = 0;
  VEC_EACH (holder, *given) {
    if (holder->buffer == index->source.buffer) continue;
    size_t dimension = 0;
    while (dimension < holder->tensor->rank && holder->tensor->shape[dimension] != index->bound) dimension++;
    if (dimension == holder->tensor->rank) continue;
    fitting++;
    index->table = *holder;
    index->dimension = dimension;
  }
  if (fitting != 1 || !index->table.tensor->name) index->table = (Holder){0};
}

static Holders tensors_given(const LaunchMatch *match) {
  Holders given = {0};
  VEC_EACH (pointer, match->pointers) {
    const Holder holder = holder_at(match->records, *pointer, match->launches[0]->event.serial);
    bool is_new = holder.tensor;
    VEC_EACH (known, given) is_new &= known->buffer != holder.buffer;
    if (is_new) VEC_PUSH(given, holder);
  }
  return given;
}

static bool is_about_an_index(const char *assertion) {
  static const char *const signs[] = {"index", "idx", "n_classes"};
  for (size_t at = 0; at < COUNT_OF(signs); at++)
    if (strcasestr(assertion, signs[at])) return true;
  return false;
}

BadIndex find_bad_index(const LaunchMatch *match, Target *target, Thread thread, const char *assertion,
                        const Comparisons *comparisons) {
  BadIndex index = {.is_found = false};
  if (!match->count || !match->records->tensors.count || !is_about_an_index(assertion)) return index;
  index = read_comparisons(comparisons);
  const uint64_t stated = bound_in_text(assertion);
  if (stated) index = (BadIndex){.bound = stated};
  if (!index.is_found && !index.bound) return index;

  AUTO_FREE const Holders given = tensors_given(match);
  VEC_EACH (holder, given)
    if (search_tensor(target, thread, *holder, &index)) break;
  if (index.is_found && index.bound) find_table(&given, &index);
  return index;
}
