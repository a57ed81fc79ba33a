// Says what an address of the GPU's belongs to.
#pragma once

#include "backend/analysis/records/records.h"

typedef struct {
  const RecordedBuffer
      *buffer;  // PyTorch's block if there is one, and else the driver's; NULL if none is known
  const RecordedBuffer *segment;  // the driver's, which may be the same; NULL if its record is lost
  const Tensor *tensor;           // that lives in it, or NULL
} Holder;

// What a pointer meant when the event with this serial took it. Addresses are used again, above all in a
// pool.
Holder holder_at(const Records *records, uint64_t address, uint64_t serial);
// Whether a live buffer of the driver's has the address now.
bool records_cover(const Records *records, uint64_t address);
// PyTorch rounds its blocks up, and a tensor's storage has the size that was asked for.
static inline uint64_t holder_size(Holder holder) {
  return holder.tensor ? holder.tensor->storage_size : holder.buffer->size;
}

// An index that has failed an assertion: see bad_index.h.
typedef struct {
  bool is_found;
  int64_t value;
  uint64_t bound;  // that it must be below; 0 if that is not known
  // The tensor that it was read from, if that is known, and where.
  Holder source;
  uint64_t element[LARGEST_TENSOR_RANK];
  // The one tensor that has a dimension of that size, if there is one.
  Holder table;
  size_t dimension;
} BadIndex;

typedef VEC(Holder) Holders;
// The buffers that are in use now, by address. A segment of PyTorch's pool is there by its blocks, unless it
// has none.
Holders records_live_holders(const Records *records);
// Of the live tensors, or NULL.
const Tensor *records_tensor_named(const Records *records, const char *name);

// "[8, 32]"
void tensor_add_indices(Text *text, const uint64_t *indices, size_t count);
// Fails for an address between its elements, or before the first. The outermost index may be past the end.
bool tensor_locate(const Tensor *tensor, uint64_t address, uint64_t indices[LARGEST_TENSOR_RANK]);
// In bytes, from its first element to the end of its last.
uint64_t tensor_extent(const Tensor *tensor);
