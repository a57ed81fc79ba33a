// Sees the blocks of PyTorch's caching allocator, of which the driver knows only the large segments.
//
// The allocator tells PyTorch's profiler of each block, whether that is on or not, through a function in
// another library. The recorder has one of the same name.
#include <stdatomic.h>

#include "backend/agent/agent.h"

// c10::reportMemoryUsageToProfiler(void *, int64_t, size_t, size_t, c10::Device)
#define REPORT "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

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
  if (real) real(address, change, allocated, reserved, device);
}
