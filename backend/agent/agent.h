// What the recorder's files share. The recorder is a library that gputui has each program load. It stands
// between the program and libcuda, and notes launches, allocations and frees in a Ring.
//
// It must never change or crash a program. So it starts no thread, opens no file and takes nothing from the
// heap, and it does nothing at all before the program's first call of the driver. Only while the user has
// asked for checks does it give the GPU work of its own: see checks.h.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "backend/target/host/ring.h"

#define EXPORT __attribute__((visibility("default")))
// The library is loaded with the program, so its thread-local variables need no call to be found.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define DRIVER "libcuda.so.1"

typedef void (*AnyFunction)(void);

enum {
  CACHE_LINE = 64,
  LOG_INDEX_SIZE = 1 << 15,
  BUFFER_BUCKETS = 1 << 15,
  KERNEL_SLOTS = 1 << 12,
  FRAME_MEMO_SIZE = 1 << 14
};

typedef struct {
  uint64_t key;
  LogPlace place;
} LogSlot;

typedef uint64_t DriverHandle;
typedef enum { HANDLE_OF_FUNCTION, HANDLE_OF_KERNEL, HANDLE_KIND_COUNT } HandleKind;

typedef struct {
  uint16_t offset, size;
} ParameterPlace;

// The driver is asked about any further ones at each launch. This many make a memo 256 bytes.
enum { REMEMBERED_PARAMETERS = 58 };

// What the driver has told of a handle.
typedef struct {
  DriverHandle handle;
  uint64_t key;  // of its name, and of the unloads before it
  HandleKind kind;
  uint32_t count;
  ParameterPlace places[REMEMBERED_PARAMETERS];
} KernelMemo;

// All of the recorder's memory. A forked child finds it zeroed: empty, and unlocked.
typedef struct {
  Ring ring;
  pthread_mutex_t lock;
  LogPlace last_python_stack;
  uint64_t lowest, highest;  // of the addresses that buffers have had; 0 before the first
  bool has_pool;             // of PyTorch's
  uint32_t spare_buffer, buckets[BUFFER_BUCKETS];  // each leads to a slot of ring.buffers, counted from 1
  _Alignas(CACHE_LINE) LogSlot log_index[LOG_INDEX_SIZE];
  KernelMemo kernels[KERNEL_SLOTS];
  // It only saves time, and is used without the lock.
  _Atomic uint64_t frame_memo[FRAME_MEMO_SIZE];
} Recorder;

static inline uint64_t mix(uint64_t key, uint64_t part) {
  const uint64_t product = (key ^ part) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

// A ring is larger than the caches, and unlocking waits for every store before it. So each record's memory is
// fetched one event early.
static inline void fetch_for_writing(const void *record, size_t size) {
  for (size_t at = 0; at < size + CACHE_LINE - 1; at += CACHE_LINE)
    __builtin_prefetch((const char *)record + at, 1);
}

// recorder.c
// Zeroed memory, which a forked child finds zeroed again; or NULL.
void *map_unforked(size_t size);
// NULL if this thread is recording already, as in a signal handler, or if there is no memory.
Recorder *recorder_enter(void);
void recorder_leave(void);
// Locks the recorder, and gives the event its serial and the calling thread's stack.
RingEvent recorder_begin_event(Recorder *recorder);
void recorder_end_event(Recorder *recorder);
// NULL until something has been recorded.
Ring *recorder_ring(void);
// Makes a record count, once the rest of it has been written.
void publish_event(RingEvent *record, RingEvent event);
void withdraw_event(RingEvent *record);

// log.c. These need the lock.
// 0 if there is no such entry, or if it is old enough to be written again.
LogPlace log_find(Recorder *recorder, uint64_t key);
// Returns room for the entry's bytes, or NULL if it is too large.
uint8_t *log_add(Recorder *recorder, uint64_t key, LogHeader header, LogPlace *place);
LogPlace log_copy(Recorder *recorder, uint64_t key, LogHeader header, const void *bytes);

// lookup.c. None of these may be called with the lock: the loader has one of its own, and runs constructors
// that launch kernels with it held.
typedef void *(*Lookup)(void *library, const char *name);
Lookup real_dlsym(void);
// In the libraries that all can see, after the recorder; then in `library`, if that is loaded. NULL for none.
void *find_symbol(const char *library, const char *name);
// What the code at `caller` would have been linked to, were it not for the recorder.
void *find_callers_symbol(const void *caller, const char *name);
void *find_global_symbol(const char *name);
bool is_in_driver(const void *function);
// A library that the recorder itself needs.
void *load_symbol(const char *library, const char *name);

// buffers.c
void note_allocation(BufferKind kind, uint64_t address, uint64_t size);
void note_free(BufferKind kind, uint64_t address);
void note_use_of_block(uint64_t address, const LoggedTensor *tensor);
void note_unmapping(uint64_t address, uint64_t size);
// A context takes its buffers with it. This notes them as freed, and leaves those of other contexts.
void note_end_of_context(void);

typedef struct {
  uint64_t start, size;
  bool is_freed;
} Extent;

// Of the buffer that a pointer leads into, or last did. It needs the lock, and leaves `extent` alone if there
// is none, or if nothing says where that was meant to end.
bool find_extent(Recorder *recorder, uint64_t pointer, Extent *extent);

// python_stack.c
typedef struct {
  uint64_t code, key;
  int64_t offset;
} PythonCall;

typedef struct {
  size_t count;
  uint64_t key;
  PythonCall calls[RING_FRAMES];
} PythonCalls;

// Whether the program is a Python of a version that is known.
bool python_is_readable(void);
void python_walk(PythonCalls *stack);
// It needs the lock.
LogPlace python_log(Recorder *recorder, const PythonCalls *stack);

// native_stack.c
typedef struct {
  size_t count;
  uint64_t key;
  uint64_t returns[RING_FRAMES];
} NativeCalls;

void native_walk(Recorder *recorder, NativeCalls *stack);
