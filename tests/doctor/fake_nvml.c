// A fake libnvidia-ml.so.1. FAKE_NVML is vgpu, confidential or unset.
#include <stdlib.h>
#include <string.h>

static int is_mode(const char *mode) {
  const char *chosen = getenv("FAKE_NVML");
  return chosen && strcmp(chosen, mode) == 0;
}

int nvmlInit_v2(void) { return 0; }

int nvmlDeviceGetHandleByIndex_v2(unsigned position, void **gpu) { return 0; }

int nvmlDeviceGetVirtualizationMode(void *gpu, int *mode) {
  *mode = is_mode("vgpu") ? 2 : 1;
  return 0;
}

int nvmlSystemGetConfComputeState(unsigned state[3]) {
  state[1] = is_mode("confidential");
  return 0;
}
