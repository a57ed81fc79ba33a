// A fake libcuda.so.1 for the doctor. Built alone, it has no debug engine that starts. Built together with
// the stand-in driver, whose definitions win over the weak ones here, a kernel can be stopped in.
//
//   FAKE_CUDA  block:CALL, crash:CALL or fail:CALL, where CALL may be "load" too; or no-device, old, pascal,
//              watchdog, mps or miscompute
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default"), weak))
enum { UNKNOWN_ERROR = 999, NO_DEVICE = 100 };

static unsigned launched_threads;

static bool is_mode(const char *mode, const char *call) {
  const char *chosen = getenv("FAKE_CUDA");
  return chosen && strncmp(chosen, mode, strlen(mode)) == 0 && strcmp(chosen + strlen(mode), call) == 0;
}

static int enter(const char *call) {
  while (is_mode("block:", call)) pause();
  if (is_mode("crash:", call)) abort();
  return is_mode("fail:", call) ? UNKNOWN_ERROR : 0;
}

__attribute__((constructor)) static void load(void) {
  enter("load");
  // The real one prints too.
  dprintf(STDOUT_FILENO, "%s", getenv("STANDIN_CORE") ? "" : "fake driver loaded\n");
}

EXPORT int cudbgGetAPIVersion(uint32_t *major, uint32_t *minor, uint32_t *revision) {
  *major = is_mode("old", "") ? 12 : 13;
  *minor = 0;
  *revision = is_mode("old", "") ? 130 : 163;
  return 0;
}

EXPORT int cuInit(unsigned flags) { return is_mode("no-device", "") ? NO_DEVICE : enter(__func__); }

EXPORT int cuDriverGetVersion(int *version) {
  *version = 13000;
  return enter(__func__);
}

EXPORT int cuGetErrorName(int result, const char **name) {
  *name = result == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
  return 0;
}

EXPORT int cuDeviceGetCount(int *count) {
  *count = 1;
  return enter(__func__);
}

EXPORT int cuDeviceGet(int *gpu, int position) {
  *gpu = position;
  return enter(__func__);
}

EXPORT int cuDeviceGetName(char *name, int size, int gpu) {
  snprintf(name, (size_t)size, "Fake\033GPU");
  return enter(__func__);
}

EXPORT int cuDeviceGetAttribute(int *value, int attribute, int gpu) {
  switch (attribute) {
    case 17: *value = is_mode("watchdog", ""); break;
    case 75: *value = is_mode("pascal", "") ? 6 : 9; break;
    case 133: *value = is_mode("mps", ""); break;
    default: *value = 0;
  }
  return enter(__func__);
}

EXPORT int cuDevicePrimaryCtxRetain(void **context, int gpu) { return enter(__func__); }
EXPORT int cuDevicePrimaryCtxRelease_v2(int gpu) { return enter(__func__); }
EXPORT int cuCtxSetCurrent(void *context) { return enter(__func__); }
EXPORT int cuCtxSynchronize(void) { return enter(__func__); }
EXPORT int cuModuleGetFunction(void **kernel, void *module, const char *name) { return enter(__func__); }

// It keeps the PTX, if asked, for the real assembler to check.
EXPORT int cuModuleLoadData(void **module, const void *image) {
  const char *path = getenv("FAKE_CUDA_PTX");
  FILE *file = path ? fopen(path, "we") : NULL;
  if (file) {
    fputs(image, file);
    fclose(file);
  }
  return enter(__func__);
}

EXPORT int cuMemAlloc_v2(uint64_t *address, size_t size) {
  *address = 0x1000;
  return enter(__func__);
}

EXPORT int cuLaunchKernel(void *kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                          unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_size,
                          void *stream, void **parameters, void **extra) {
  launched_threads = blocks_x * blocks_y * blocks_z * threads_x * threads_y * threads_z;
  return enter(__func__);
}

EXPORT int cuMemcpyDtoH_v2(uint32_t *results, uint64_t address, size_t size) {
  for (unsigned thread = 0; thread < launched_threads && thread < size / sizeof *results; thread++)
    results[thread] = is_mode("miscompute", "") ? 1 : thread * thread + 1;
  return enter(__func__);
}
