// The parts of CUDA's driver API that gputui calls inside the program, declared here so that building needs
// no toolkit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  CUDA_FINE = 0,
  CUDA_NOT_READY = 600,
  CUDA_UNANSWERED = 100000,  // gputui's own: the call could not be made, or did not return
} CudaResult;

// The name of an error after which a context can do nothing more, or NULL for any other.
const char *cuda_fatal_error_name(uint32_t result);

enum {
  CUDA_NON_BLOCKING_STREAM = 1,
  CUDA_RELAXED_CAPTURE = 2,
  CUDA_PINNED_MEMORY = 1,
  CUDA_ON_DEVICE = 1,
  CUDA_READ_ONLY = 1,
};

typedef struct {
  uint32_t grid_dim[3], block_dim[3], shared_size;
  uint64_t stream, attributes;
  uint32_t attribute_count;
} CudaLaunch;

typedef struct {
  uint32_t kind, device;
} CudaLocation;

typedef struct {
  uint32_t kind, handle_kinds;
  CudaLocation location;
  uint64_t unused[2];
} CudaAllocation;

typedef struct {
  CudaLocation location;
  uint32_t rights;
} CudaAccess;
