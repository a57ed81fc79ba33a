// Sees the blocks of PyTorch's caching allocator, of which the driver knows only the large segments.
//
// The allocator tells PyTorch's profiler of each block, whether that is on or not, through a function in
// another library. The recorder has one of the same name. In the same way it stands in for the two functions
// that make a new tensor, which tell its shape, and how much of the block it needs.
#include <stdatomic.h>

#include "backend/agent/agent.h"

// c10::reportMemoryUsageToProfiler(void *, int64_t, size_t, size_t, c10::Device)
#define REPORT "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

#define MAKE_DENSE                                                                                        \
  "_ZN2at6detail13empty_genericEN3c108ArrayRefIlEEPNS1_9AllocatorENS1_14DispatchKeySetENS1_10ScalarTypeE" \
  "St8optionalINS1_12MemoryFormatEE"
#define MAKE_STRIDED                                                                                \
  "_ZN2at6detail21empty_strided_genericEN3c108ArrayRefIlEES3_PNS1_9AllocatorENS1_14DispatchKeySetE" \
  "NS1_10ScalarTypeE"

// That this thread has been given.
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

// The arguments of at::detail::empty_generic and empty_strided_generic, which the CUDA library calls in the
// CPU's.
typedef struct {
  const int64_t *items;
  size_t count;
} Sizes;

typedef struct {
  int8_t format;
  bool is_given;
} MemoryFormat;

struct TorchTensor;
struct TorchAllocator;
typedef struct TorchTensor *MakeDense(struct TorchTensor *made, Sizes sizes, struct TorchAllocator *allocator,
                                      uint64_t keys, int8_t type, MemoryFormat format);
typedef struct TorchTensor *MakeStrided(struct TorchTensor *made, Sizes sizes, Sizes strides,
                                        struct TorchAllocator *allocator, uint64_t keys, int8_t type);
EXPORT MakeDense make_dense __asm__(MAKE_DENSE);
EXPORT MakeStrided make_strided __asm__(MAKE_STRIDED);

// With no strides, it is contiguous.
static void note_tensor(int8_t type, Sizes sizes, const int64_t *strides) {
  if (!last_block || sizes.count > LOGGED_RANK || !torch_type((uint8_t)type).size) return;
  LoggedTensor tensor = {.type = (uint8_t)type, .rank = (uint32_t)sizes.count};
  uint64_t below = 1;
  for (size_t at = sizes.count; at--; below *= tensor.shape[at]) {
    tensor.shape[at] = (uint64_t)sizes.items[at];
    tensor.strides[at] = strides ? (uint64_t)strides[at] : below;
  }
  note_use_of_block(last_block, &tensor);
}

struct TorchTensor *make_dense(struct TorchTensor *made, Sizes sizes, struct TorchAllocator *allocator,
                               uint64_t keys, int8_t type, MemoryFormat format) {
  static MakeDense *_Atomic real;
  if (!real) real = find_callers_symbol(__builtin_return_address(0), MAKE_DENSE);
  last_block = 0;
  real(made, sizes, allocator, keys, type, format);
  if (!format.is_given || !format.format) note_tensor(type, sizes, NULL);
  return made;
}

struct TorchTensor *make_strided(struct TorchTensor *made, Sizes sizes, Sizes strides,
                                 struct TorchAllocator *allocator, uint64_t keys, int8_t type) {
  static MakeStrided *_Atomic real;
  if (!real) real = find_callers_symbol(__builtin_return_address(0), MAKE_STRIDED);
  last_block = 0;
  real(made, sizes, strides, allocator, keys, type);
  note_tensor(type, sizes, strides.items);
  return made;
}
