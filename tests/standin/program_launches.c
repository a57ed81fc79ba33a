// The stand-in's launches and allocations, which do nothing but let the recorder see them. A function's
// handle points to a StandinKernel, and an allocation lands wherever its caller has asked for.
#include <string.h>

#include "tests/standin/board.h"

enum { INVALID_VALUE = 1, INVALID_HANDLE = 400, NOT_FOUND = 500, PER_THREAD = 2 };

// The last parameter shows that all eleven have come through.
static int launch(const StandinKernel *kernel, unsigned x, unsigned y, unsigned z, unsigned across,
                  unsigned down, unsigned deep, unsigned shared, void *stream, void **parameters,
                  void **options) {
  return kernel && x && across && (parameters || options || !kernel->count) ? 0 : INVALID_VALUE;
}

EXPORT __typeof__(launch) cuLaunchKernel __attribute__((alias("launch")));

static int launch_per_thread(const StandinKernel *kernel, unsigned x, unsigned y, unsigned z, unsigned across,
                             unsigned down, unsigned deep, unsigned shared, void *stream, void **parameters,
                             void **options) {
  return launch(kernel, x, y, z, across, down, deep, shared, stream, parameters, options);
}

EXPORT int cuGraphLaunch(void *graph, void *stream) { return 0; }
EXPORT int cuMemAlloc_v2(uint64_t *address, size_t size) { return size ? 0 : INVALID_VALUE; }
EXPORT int cuMemFree_v2(uint64_t address) { return 0; }

// After a reset it still knows the buffers of another device, which lie below this.
EXPORT int cuPointerGetAttributes(unsigned count, const int *attributes, unsigned **answers,
                                  uint64_t address) {
  *answers[0] = address < 0x7c0000000000 ? 2 : 0;
  return 0;
}

// As the runtime's are, every handle is a library's kernel, and not a function.
EXPORT int cuFuncGetName(const char **name, const StandinKernel *kernel) {
  return standin_report_error("cuFuncGetName", "CUDA_ERROR_INVALID_HANDLE", INVALID_HANDLE);
}

EXPORT int cuKernelGetName(const char **name, const StandinKernel *kernel) {
  *name = kernel->name;
  return 0;
}

EXPORT int cuKernelGetParamInfo(const StandinKernel *kernel, size_t number, size_t *offset, size_t *size) {
  if (number >= kernel->count)
    return standin_report_error("cuKernelGetParamInfo", "CUDA_ERROR_INVALID_VALUE", INVALID_VALUE);
  *offset = 0;
  for (size_t at = 0; at <= number; at++) {
    *size = kernel->sizes[at];
    *offset = (*offset + *size - 1) / *size * *size + (at < number ? *size : 0);
  }
  return 0;
}

// A later version of a call, whose parameters the recorder cannot know.
static int launch_of_the_future(void) { return 0; }

static int look_up(const char *name, void **found, int version, uint64_t flags, int *outcome) {
  enum { FUTURE = 99000 };
  *found = NULL;
  if (!strcmp(name, "cuGetProcAddress") && version >= 12000) *found = look_up;
  if (!strcmp(name, "cuLaunchKernel")) *found = flags == PER_THREAD ? launch_per_thread : launch;
  if (*found == launch && version >= FUTURE) *found = launch_of_the_future;
  return *found ? 0 : NOT_FOUND;
}

EXPORT __typeof__(look_up) cuGetProcAddress_v2 __attribute__((alias("look_up")));
