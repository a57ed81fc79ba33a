// Loads the driver's libraries, starts CUDA, and asks about the GPUs.
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "backend/doctor/cuda_calls.h"
#include "backend/doctor/probes.h"

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

static void note_path(void *library, char path[MESSAGE_SIZE]) {
  struct link_map *map = NULL;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return;
  AUTO_FREE char *resolved = realpath(map->l_name, NULL);
  snprintf(path, MESSAGE_SIZE, "%s", resolved ? resolved : map->l_name);
}

static uint32_t debugger_revision(const Cuda *cuda) {
  typedef int GetVersion(uint32_t * major, uint32_t * minor, uint32_t * revision);
  GetVersion *get_version = (GetVersion *)dlsym(cuda->library, "cudbgGetAPIVersion");
  uint32_t major, minor, revision = 0;
  return get_version && get_version(&major, &minor, &revision) == 0 ? revision : 0;
}

// An older driver refuses the attributes that it does not know.
static int attribute(const Cuda *cuda, int gpu, int which) {
  int value = 0;
  return cuda->gpu_attribute(&value, which, gpu) == 0 ? value : 0;
}

static int list_gpus(const Cuda *cuda, DriverFacts *facts) {
  int count = 0, result = cuda->gpu_count(&count);
  for (int position = 0; !result && position < MIN(count, MOST_GPUS); position++) {
    GpuFacts *found = &facts->gpus[position];
    int gpu = 0;
    result = cuda->gpu_at(&gpu, position);
    if (!result) result = cuda->gpu_name(found->name, sizeof found->name - 1, gpu);
    found->major = attribute(cuda, gpu, ATTRIBUTE_MAJOR);
    found->minor = attribute(cuda, gpu, ATTRIBUTE_MINOR);
    found->has_watchdog = attribute(cuda, gpu, ATTRIBUTE_WATCHDOG);
    found->forbids_compute = attribute(cuda, gpu, ATTRIBUTE_COMPUTE_MODE) == COMPUTE_MODE_PROHIBITED;
    found->uses_mps = attribute(cuda, gpu, ATTRIBUTE_MPS);
  }
  if (!result) facts->gpu_count = count;
  return result;
}

// Only the management library knows these. Without it they stay unknown, which is no fault.
static void find_modes(DriverFacts *facts) {
  enum { MODE_VGPU_GUEST = 2 };
  typedef struct {
    unsigned environment, is_on, has_devtools;
  } ConfidentialState;
  void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!library) return;
  int (*init)(void) = (int (*)(void))dlsym(library, "nvmlInit_v2");
  int (*gpu_at)(unsigned, void **) =
      (int (*)(unsigned, void **))dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
  int (*get_mode)(void *, int *) = (int (*)(void *, int *))dlsym(library, "nvmlDeviceGetVirtualizationMode");
  int (*get_state)(ConfidentialState *) =
      (int (*)(ConfidentialState *))dlsym(library, "nvmlSystemGetConfComputeState");
  if (!init || init() != 0) return;
  void *gpu = NULL;
  int mode = 0;
  facts->is_vgpu =
      gpu_at && get_mode && gpu_at(0, &gpu) == 0 && get_mode(gpu, &mode) == 0 && mode == MODE_VGPU_GUEST;
  ConfidentialState state = {0};
  if (!get_state || get_state(&state) != 0) return;
  facts->is_confidential = state.is_on != 0;
  facts->has_devtools_mode = state.has_devtools != 0;
}

void probe_driver(DriverFacts *facts) {
  Cuda cuda;
  Error error;
  const bool is_usable = cuda_load(&cuda, &error);
  if (cuda.library) note_path(cuda.library, facts->cuda_path);
  if (!is_usable) {
    SET_TEXT(facts->cuda_error, error.message);
    return;
  }
  facts->revision = debugger_revision(&cuda);
  cuda.version(&facts->cuda_version);

  facts->step = STEP_INIT;
  facts->init_result = cuda.init(0);
  facts->step = STEP_DEVICES;
  if (!facts->init_result) facts->init_result = list_gpus(&cuda, facts);
  if (facts->init_result) SET_TEXT(facts->init_error, cuda_error_name(&cuda, facts->init_result));

  facts->step = STEP_ENGINE;
  void *engine = dlopen("libcudadebugger.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (engine)
    note_path(engine, facts->engine_path);
  else
    SET_TEXT(facts->engine_error, dlerror());

  facts->step = STEP_MODES;
  if (facts->gpu_count) find_modes(facts);
  facts->step = STEP_DONE;
}
