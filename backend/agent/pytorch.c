// Sees the blocks of PyTorch's caching allocator, of which the driver knows only the large segments.
//
// The allocator tells PyTorch's profiler of each block, whether that is on or not, through a function in
// another library. The recorder has one of the same name. A block is rounded up, so the size of the storage
// in it is taken from the constructor of the tensor that follows, which is reached in the same way.
#include <stdatomic.h>

#include "backend/agent/agent.h"

// c10::reportMemoryUsageToProfiler(void *, int64_t, size_t, size_t, c10::Device)
#define REPORT "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

// c10::TensorImpl::TensorImpl(c10::Storage &&, c10::DispatchKeySet, caffe2::TypeMeta)
#define CONSTRUCT "_ZN3c1010TensorImplC1EONS_7StorageENS_14DispatchKeySetEN6caffe28TypeMetaE"

// That this thread has been given, if no tensor has been made since.
static THREAD_LOCAL uint64_t last_block;

typedef struct {
  int8_t type, index;
} TorchDevice;

// The change is negative for a free.
typedef void Report(uint64_t address, int64_t change, size_t allocated, size_t reserved, TorchDevice device);
EXPORT Report report_block __asm__(REPORT);

void report_block(uint64_t address, int64_t change, size_t allocated, size_t reserved, TorchDevice device) {
  enum { TORCH_CUDA = 1 };
  static Report *_Atomic real;
  if (!real) real = find_symbol("libc10.so", REPORT);
  if (device.type == TORCH_CUDA && change > 0) note_allocation(BUFFER_OF_PYTORCH, address, (uint64_t)change);
  if (device.type == TORCH_CUDA && change < 0) note_free(BUFFER_OF_PYTORCH, address);
  last_block = device.type == TORCH_CUDA && change > 0 ? address : 0;
  if (real) real(address, change, allocated, reserved, device);
}

// The part of a c10::StorageImpl that follows its counts of references.
typedef struct {
  uint64_t data;
  uint64_t owner[2];  // a deleter and what it is given, which the caching allocator sets to `data`
  TorchDevice device;
  uint64_t size;
} StorageMembers;

// The counts take one word or two, by the version.
static void note_storage(const uint64_t *storage, uint64_t block) {
  enum { EARLIEST_WORD = 2, LATEST_WORD = 3 };
  for (size_t word = EARLIEST_WORD; word <= LATEST_WORD; word++) {
    const StorageMembers *members = (const StorageMembers *)(storage + word);
    if (members->data == block && (members->owner[0] == block || members->owner[1] == block))
      note_use_of_block(block, members->size);
  }
}

struct TorchTensor;
typedef void Construct(struct TorchTensor *tensor, const uint64_t *const *storage, uint64_t keys,
                       uint64_t type);
EXPORT Construct construct_tensor __asm__(CONSTRUCT);

void construct_tensor(struct TorchTensor *tensor, const uint64_t *const *storage, uint64_t keys,
                      uint64_t type) {
  static Construct *_Atomic real;
  if (!real) real = find_callers_symbol(__builtin_return_address(0), CONSTRUCT);
  if (last_block && *storage) note_storage(*storage, last_block);
  last_block = 0;
  real(tensor, storage, keys, type);
}
