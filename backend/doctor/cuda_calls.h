// The few calls of CUDA's driver API that the checks make. Only a child process may load them.
#pragma once

#include "backend/base/error.h"

// Handles are opaque pointers, a GPU is an int, and every call returns 0 or the number of an error.
// clang-format off
#define CUDA_CALLS(CALL)                                                                                    \
  CALL(init, "cuInit", (unsigned flags))                                                                    \
  CALL(version, "cuDriverGetVersion", (int *version))                                                       \
  CALL(error_name, "cuGetErrorName", (int result, const char **name))                                       \
  CALL(gpu_count, "cuDeviceGetCount", (int *count))                                                         \
  CALL(gpu_at, "cuDeviceGet", (int *gpu, int position))                                                     \
  CALL(gpu_name, "cuDeviceGetName", (char *name, int size, int gpu))                                        \
  CALL(gpu_attribute, "cuDeviceGetAttribute", (int *value, int attribute, int gpu))                         \
  CALL(open_context, "cuDevicePrimaryCtxRetain", (void **context, int gpu))                                 \
  CALL(close_context, "cuDevicePrimaryCtxRelease_v2", (int gpu))                                            \
  CALL(use_context, "cuCtxSetCurrent", (void *context))                                                     \
  CALL(load_module, "cuModuleLoadData", (void **module, const void *image))                                 \
  CALL(find_kernel, "cuModuleGetFunction", (void **kernel, void *module, const char *name))                 \
  CALL(allocate, "cuMemAlloc_v2", (uint64_t *address, size_t size))                                         \
  CALL(copy_out, "cuMemcpyDtoH_v2", (void *bytes, uint64_t address, size_t size))                           \
  CALL(launch, "cuLaunchKernel", (void *kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,    \
                                  unsigned threads_x, unsigned threads_y, unsigned threads_z,               \
                                  unsigned shared_size, void *stream, void **parameters, void **extra))     \
  CALL(wait, "cuCtxSynchronize", (void))
// clang-format on

enum {
  ATTRIBUTE_WATCHDOG = 17,
  ATTRIBUTE_COMPUTE_MODE = 20,
  ATTRIBUTE_MAJOR = 75,
  ATTRIBUTE_MINOR = 76,
  ATTRIBUTE_MPS = 133,
  COMPUTE_MODE_PROHIBITED = 2,
};

typedef struct {
  void *library;
#define DECLARE_CALL(name, symbol, parameters) int(*name) parameters;
  CUDA_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
} Cuda;

// The library is never closed. The error is the loader's own text, with no full stop.
bool cuda_load(Cuda *cuda, Error *error);
// Such as "CUDA_ERROR_NO_DEVICE"; "" if the driver has no name for it.
const char *cuda_error_name(const Cuda *cuda, int result);
