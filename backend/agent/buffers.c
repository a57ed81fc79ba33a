// Keeps the live buffers in a table, and moves each to a ring when it is freed.
#include "backend/agent/kernel_launch.h"

static FreeRing ring_for(uint32_t kind) {
  return kind == BUFFER_OF_PYTORCH ? FREES_OF_PYTORCH : FREES_OF_DRIVER;
}

static RingBuffer *slot_at(Recorder *recorder, uint32_t link) { return &recorder->ring.buffers[link - 1]; }

// The link that leads to the buffer, or the empty one at the end of its chain. One of PyTorch's blocks can
// start where one of the driver's does.
static uint32_t *find_link(Recorder *recorder, BufferKind kind, uint64_t address) {
  uint32_t *link = &recorder->buckets[mix(0, address) % BUFFER_BUCKETS];
  while (*link) {
    RingBuffer *buffer = slot_at(recorder, *link);
    if (buffer->address == address && ring_for(buffer->kind) == ring_for(kind)) break;
    link = &buffer->next;
  }
  return link;
}

// 0 if the table is full.
static uint32_t take_slot(Recorder *recorder) {
  RingHeader *header = &recorder->ring.header;
  uint32_t link = recorder->spare_buffer;
  if (link)
    recorder->spare_buffer = slot_at(recorder, link)->next;
  else if (header->buffer_slots < RING_BUFFERS)
    link = (uint32_t)++header->buffer_slots;
  if (link) slot_at(recorder, link)->next = 0;
  return link;
}

void note_allocation(BufferKind kind, uint64_t address, uint64_t size) {
  Recorder *recorder = recorder_enter();
  if (!recorder) return;
  const RingEvent event = recorder_begin_event(recorder);
  recorder->has_pool |= kind == BUFFER_OF_PYTORCH;
  if (!recorder->lowest || address < recorder->lowest) recorder->lowest = address;
  if (address + size > recorder->highest) recorder->highest = address + size;
  uint32_t *link = find_link(recorder, kind, address);
  if (!*link) *link = take_slot(recorder);
  if (*link) {
    RingBuffer *buffer = slot_at(recorder, *link);
    withdraw_event(&buffer->made);
    *buffer = (RingBuffer){.address = address, .size = size, .kind = kind, .next = buffer->next};
    publish_event(&buffer->made, event);
  } else {
    __atomic_fetch_add(&recorder->ring.header.left_out, 1, __ATOMIC_RELAXED);
  }
  recorder_end_event(recorder);
  recorder_leave();
}

void note_use_of_block(uint64_t address, const LoggedTensor *tensor) {
  Recorder *recorder = recorder_enter();
  if (!recorder) return;
  uint64_t key = mix(LOG_TENSOR, tensor->type);
  for (uint32_t at = 0; at < tensor->rank; at++) key = mix(mix(key, tensor->shape[at]), tensor->strides[at]);
  const uint64_t size = logged_tensor_size(tensor);

  pthread_mutex_lock(&recorder->lock);
  const uint32_t link = *find_link(recorder, BUFFER_OF_PYTORCH, address);
  RingBuffer *block = link ? slot_at(recorder, link) : NULL;
  if (block && size <= block->size) {
    block->used = size;
    block->tensor = log_copy(recorder, key, (LogHeader){LOG_TENSOR, sizeof *tensor}, tensor);
  }
  pthread_mutex_unlock(&recorder->lock);
  recorder_leave();
}

// Returns its size, or 0 if no buffer starts there.
static uint64_t retire(Recorder *recorder, BufferKind kind, uint64_t address, RingEvent event) {
  uint32_t *link = find_link(recorder, kind, address);
  const uint32_t slot = *link;
  if (!slot) return 0;
  RingBuffer *buffer = slot_at(recorder, slot);
  const FreeRing ring = ring_for(kind);
  RingBuffer *freed = &recorder->ring.frees[ring][recorder->ring.header.free_counts[ring]++ % RING_FREES];
  withdraw_event(&freed->freed);
  *freed = *buffer;
  publish_event(&freed->freed, event);
  fetch_for_writing(freed + 1, sizeof *freed);

  withdraw_event(&buffer->made);
  *link = buffer->next;
  buffer->next = recorder->spare_buffer;
  recorder->spare_buffer = slot;
  return freed->size;
}

// Retires the buffers that lie end to end from `address`, until they cover `size` bytes.
static void note_frees(BufferKind kind, uint64_t address, uint64_t size) {
  Recorder *recorder = recorder_enter();
  if (!recorder) return;
  const RingEvent event = recorder_begin_event(recorder);
  for (uint64_t done = 0, last = 1; done < size && last; done += last)
    last = retire(recorder, kind, address + done, event);
  recorder_end_event(recorder);
  recorder_leave();
}

void note_free(BufferKind kind, uint64_t address) { note_frees(kind, address, 1); }

void note_unmapping(uint64_t address, uint64_t size) { note_frees(BUFFER_MAPPED, address, size); }

static bool is_unknown_to_driver(Recorder *recorder, uint64_t address) {
  enum { TYPE_OF_MEMORY = 2 };
  typedef DriverStatus Question(unsigned count, const int *attributes, unsigned **answers, uint64_t address);
  static Question *_Atomic ask;
  if (!ask) ask = find_symbol(DRIVER, "cuPointerGetAttributes");
  unsigned type = 1;
  recorder->ring.header.questions++;
  const bool has_answered =
      ask && ask(1, &(int){TYPE_OF_MEMORY}, &(unsigned *){&type}, address) == DRIVER_FINE;
  recorder->ring.header.questions--;
  return has_answered && !type;
}

// Pools and mappings belong to no context. 0 if the slot has no other buffer.
static uint64_t address_in_context(Recorder *recorder, size_t slot) {
  pthread_mutex_lock(&recorder->lock);
  const RingBuffer *buffer = &recorder->ring.buffers[slot];
  const bool is_of_context = buffer->kind == BUFFER_PLAIN || buffer->kind == BUFFER_MANAGED;
  const uint64_t address = buffer->made.serial && is_of_context ? buffer->address : 0;
  pthread_mutex_unlock(&recorder->lock);
  return address;
}

void note_end_of_context(void) {
  Recorder *recorder = recorder_ring() ? recorder_enter() : NULL;
  if (!recorder) return;
  for (size_t slot = 0; slot < recorder->ring.header.buffer_slots && slot < RING_BUFFERS; slot++) {
    const uint64_t address = address_in_context(recorder, slot);
    if (!address || !is_unknown_to_driver(recorder, address)) continue;
    retire(recorder, BUFFER_PLAIN, address, recorder_begin_event(recorder));
    recorder_end_event(recorder);
  }
  recorder_leave();
}

static bool holds(const RingBuffer *buffer, uint64_t pointer) {
  return pointer - buffer->address < buffer->size;
}

static const RingBuffer *find_live(Recorder *recorder, FreeRing ring, uint64_t pointer) {
  const uint32_t link =
      *find_link(recorder, ring == FREES_OF_PYTORCH ? BUFFER_OF_PYTORCH : BUFFER_PLAIN, pointer);
  if (link) return slot_at(recorder, link);
  const RingBuffer *const end = recorder->ring.buffers + recorder->ring.header.buffer_slots;
  for (const RingBuffer *buffer = recorder->ring.buffers; buffer < end; buffer++)
    if (holds(buffer, pointer) && buffer->made.serial && ring_for(buffer->kind) == ring) return buffer;
  return NULL;
}

// The latest.
static const RingBuffer *find_freed(const Recorder *recorder, FreeRing ring, uint64_t pointer) {
  const uint64_t count = recorder->ring.header.free_counts[ring];
  for (uint64_t back = 1; back <= count && back <= RING_FREES; back++) {
    const RingBuffer *buffer = &recorder->ring.frees[ring][(count - back) % RING_FREES];
    if (holds(buffer, pointer)) return buffer;
  }
  return NULL;
}

// A freed block of PyTorch's counts only if it is of the segment that is there now.
bool find_extent(Recorder *recorder, uint64_t pointer, Extent *extent) {
  if (pointer < recorder->lowest || pointer >= recorder->highest) return false;
  const RingBuffer *buffer = recorder->has_pool ? find_live(recorder, FREES_OF_PYTORCH, pointer) : NULL;
  if (!buffer) {
    const RingBuffer *segment = find_live(recorder, FREES_OF_DRIVER, pointer);
    const RingBuffer *block = find_freed(recorder, FREES_OF_PYTORCH, pointer);
    if (!segment) segment = find_freed(recorder, FREES_OF_DRIVER, pointer);
    buffer = block && (!segment || block->made.serial > segment->made.serial) ? block : segment;
  }
  if (!buffer || (buffer->kind == BUFFER_MAPPED && !buffer->freed.serial)) return false;
  *extent = (Extent){.start = buffer->address,
                     .size = buffer->used ? buffer->used : buffer->size,
                     .is_freed = buffer->freed.serial != 0};
  return true;
}
