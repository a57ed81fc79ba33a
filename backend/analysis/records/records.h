// What the recorder has noted of one process, as of one stop: its launches and its buffers, each with the
// stack that it came from. control/recording.h reads them from a live program, and stored.h from a dump.
#pragma once

#include "backend/base/reader.h"
#include "backend/symbols/host_file.h"
#include "backend/target/gpu_state.h"
#include "backend/target/host/ring.h"

typedef struct {
  size_t number;            // among the records' stacks
  const HostFrame *frames;  // innermost first, from the caller of CUDA on
  size_t count;
} RecordedStack;

typedef struct {
  uint64_t serial;             // 0 if it has not happened
  const RecordedStack *stack;  // NULL if it is lost
  CallerKind caller;
} RecordedEvent;

typedef struct {
  RecordedEvent event;
  LaunchKind kind;
  const char *symbol;  // NULL for a graph, or if the driver did not tell
  Dim3 grid_dim, block_dim;
  uint32_t shared_size;
  uint64_t stream;
  Bytes parameters;  // their first part
} RecordedLaunch;

enum { LARGEST_TENSOR_RANK = 16 };

typedef struct {
  uint64_t storage, storage_size, address, element_size;
  const char *dtype;
  const char *name;  // NULL for none
  size_t rank;
  uint64_t shape[LARGEST_TENSOR_RANK], strides[LARGEST_TENSOR_RANK];  // the strides are in elements
  uint32_t logged_type;                                               // see records_keep_tensor
} Tensor;

typedef struct {
  RecordedEvent made, freed;
  uint64_t address, size;
  BufferKind kind;
  const Tensor *tensor;  // that PyTorch made in it, which has no name; or NULL
} RecordedBuffer;

// How many of each have fallen out of the recorder's rings, or found no room there.
typedef struct {
  uint64_t launches, captures, frees, others;
} RecordLosses;

typedef struct {
  Arena *arena;
  VEC(const RecordedStack *) stacks;
  VEC(RecordedLaunch) launches;  // oldest first, with those that were captured into graphs
  VEC(RecordedBuffer) buffers;   // live and freed, in the order of their allocation
  RecordLosses lost;

  VEC(Tensor) tensors;         // the best-named first
  const char *tensor_list;     // that they were read from, or NULL if Python has not been asked
  const char *tensor_problem;  // why there are none, as the end of a sentence; or NULL

  // The process's place in a parallel job.
  bool has_rank;
  bool is_first_to_fault;  // of the ranks that gputui has watched, which were several
  uint32_t rank;
  uint64_t time_ms;  // since 1970, when the records were read
} Records;

Records *records_create(void);
void records_destroy(Records *records);  // NULL is fine
// The frames are copied, but their strings must live in the records' arena.
const RecordedStack *records_add_stack(Records *records, const HostFrames *frames);
// Puts the launches and the buffers in their order.
void records_sort(Records *records);
// It is NULL if the tensor makes no sense.
const Tensor *records_keep_tensor(Records *records, uint64_t address, const LoggedTensor *logged);
// Takes what agent/tensors.py writes. A line that makes no sense is left out.
void records_set_tensors(Records *records, const char *list);

static inline bool buffer_holds(const RecordedBuffer *buffer, uint64_t address) {
  return address - buffer->address < buffer->size;
}
