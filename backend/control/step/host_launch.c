#include "backend/control/step/host_launch.h"

#include "backend/symbols/demangle.h"

static bool is_launch_call(const char *function) {
  static const char *const starts[] = {"cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                                       "__cudaLaunchKernel", "cuLaunchKernel", "cuLaunchCooperativeKernel"};
  for (size_t at = 0; function && at < COUNT_OF(starts); at++)
    if (starts_with(function, starts[at])) return true;
  return false;
}

bool host_launch_at(const HostActivation *call, char **kernel) {
  if (!call->file) return false;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(call->file, call->code - call->bias, arena, &frames);
  for (size_t at = frames.count; at--;) {
    const HostFrame *frame = &frames.items[at];
    if (!frame->is_stub && !is_launch_call(frame->function)) continue;
    // The two sides spell a lambda among the template's arguments differently.
    if (kernel) *kernel = name_fold_below(frame->is_stub ? frame->function : "", 0, "");
    return true;
  }
  return false;
}
