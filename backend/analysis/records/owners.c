#include "backend/analysis/records/owners.h"

#include "backend/base/index.h"

uint64_t tensor_extent(const Tensor *tensor) {
  uint64_t last = 0;
  for (size_t at = 0; at < tensor->rank; at++) {
    if (!tensor->shape[at]) return 0;
    last += (tensor->shape[at] - 1) * tensor->strides[at];
  }
  return (last + 1) * tensor->element_size;
}

void tensor_add_indices(Text *text, const uint64_t *indices, size_t count) {
  text_add(text, "[");
  for (size_t at = 0; at < count; at++) text_printf(text, "%s%lu", at ? ", " : "", indices[at]);
  text_add(text, "]");
}

// Of those that are not in `done`, and have more than one element; the rank if there is none.
static size_t widest_dimension(const Tensor *tensor, uint32_t done) {
  size_t widest = tensor->rank;
  for (size_t at = 0; at < tensor->rank; at++) {
    if (done >> at & 1 || tensor->shape[at] < 2 || !tensor->strides[at]) continue;
    if (widest == tensor->rank || tensor->strides[at] > tensor->strides[widest]) widest = at;
  }
  return widest;
}

bool tensor_locate(const Tensor *tensor, uint64_t address, uint64_t indices[LARGEST_TENSOR_RANK]) {
  if (address < tensor->address) return false;
  uint64_t left = (address - tensor->address) / tensor->element_size;
  memset(indices, 0, LARGEST_TENSOR_RANK * sizeof *indices);
  uint32_t done = 0;
  for (size_t at; (at = widest_dimension(tensor, done)) < tensor->rank; done |= 1U << at) {
    indices[at] = left / tensor->strides[at];
    left %= tensor->strides[at];
    if (done && indices[at] >= tensor->shape[at]) return false;
  }
  return !left;
}

// The latest that was made before the event. The driver's and PyTorch's are sought apart.
static const RecordedBuffer *latest_with(const Records *records, uint64_t address, uint64_t serial,
                                         bool of_pytorch) {
  for (size_t at = records->buffers.count; at--;) {
    const RecordedBuffer *buffer = &records->buffers.items[at];
    if (buffer->made.serial < serial && (buffer->kind == BUFFER_OF_PYTORCH) == of_pytorch &&
        buffer_holds(buffer, address))
      return buffer;
  }
  return NULL;
}

static Holder buffers_at(const Records *records, uint64_t address, uint64_t serial) {
  Holder holder = {.segment = latest_with(records, address, serial, false),
                   .buffer = latest_with(records, address, serial, true)};
  // A block from before its segment was made is of an earlier one.
  if (!holder.buffer || (holder.segment && holder.buffer->made.serial < holder.segment->made.serial))
    holder.buffer = holder.segment;
  return holder;
}

// The tensors are those of now, so they belong to the last buffer that has had their address. Of several
// views, the best-named one that has the address stands for all.
static const Tensor *tensor_in(const Records *records, const RecordedBuffer *buffer, uint64_t address) {
  if (!records->tensors.count || buffers_at(records, buffer->address, UINT64_MAX).buffer != buffer)
    return NULL;
  const Tensor *first = NULL;
  VEC_EACH (tensor, records->tensors) {
    if (tensor->storage != buffer->address) continue;
    if (!first) first = tensor;
    if (first->name && !tensor->name) break;
    if (address - tensor->address < tensor_extent(tensor)) return tensor;
  }
  return first;
}

Holder holder_at(const Records *records, uint64_t address, uint64_t serial) {
  Holder holder = buffers_at(records, address, serial);
  if (holder.buffer) holder.tensor = tensor_in(records, holder.buffer, address);
  return holder;
}

bool records_cover(const Records *records, uint64_t address) {
  const RecordedBuffer *latest = latest_with(records, address, UINT64_MAX, false);
  return latest && !latest->freed.serial;
}

// A segment comes before the blocks that are cut from it.
static int compare_holders(const void *a, const void *b) {
  const RecordedBuffer *first = ((const Holder *)a)->buffer, *second = ((const Holder *)b)->buffer;
  if (first->address != second->address) return COMPARE(first->address, second->address);
  return COMPARE(first->kind, second->kind);
}

Holders records_live_holders(const Records *records) {
  AUTO_FREE Index by_storage = {0};
  for (size_t at = records->tensors.count; at--;)
    index_put(&by_storage, records->tensors.items[at].storage, at);
  AUTO_FREE Holders all = {0};
  VEC_EACH (buffer, records->buffers)
    if (!buffer->freed.serial) VEC_PUSH(all, (Holder){.buffer = buffer});
  VEC_SORT(all, compare_holders);

  Holders kept = {0};
  uint64_t blocks_end = 0;
  for (size_t at = 0, tensor; at < all.count && all.items[at].buffer; at++) {
    Holder holder = all.items[at];
    const RecordedBuffer *buffer = holder.buffer,
                         *next = at + 1 < all.count ? all.items[at + 1].buffer : NULL;
    if (buffer->kind == BUFFER_OF_PYTORCH)
      blocks_end = buffer->address + buffer->size;
    else if (buffer->address < blocks_end ||
             (next && next->kind == BUFFER_OF_PYTORCH && buffer_holds(buffer, next->address)))
      continue;
    if (index_find(&by_storage, buffer->address, &tensor)) holder.tensor = &records->tensors.items[tensor];
    VEC_PUSH(kept, holder);
  }
  return kept;
}

const Tensor *records_tensor_named(const Records *records, const char *name) {
  VEC_EACH (tensor, records->tensors)
    if (same_text(tensor->name, name)) return tensor;
  return NULL;
}
