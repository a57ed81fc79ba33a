#include "backend/control/host_view.h"

#include "backend/target/live/live_host.h"

void host_view_forget(HostView *view) {
  VEC_EACH (thread, view->threads) VEC_FREE(thread->frames);
  VEC_FREE(view->threads);
  VEC_FREE(view->launch);
  arena_release(view->arena);
  view->arena = NULL;
  view->launch_key = 0;
}

void host_view_deinit(HostView *view) {
  host_view_forget(view);
  host_files_deinit(&view->files);
}

// Takes over the trace.
static HostFrames describe(HostView *view, HostTrace trace, Arena *arena) {
  AUTO_FREE Libraries libraries = process_libraries(trace.process, arena);
  HostFrames frames = {0};
  VEC_EACH (pc, trace.pcs) {
    const size_t first = frames.count;
    VEC_EACH (library, libraries) {
      if (*pc < library->code_start || *pc >= library->code_end) continue;
      HostFile *file = host_file_open(&view->files, library->path);
      host_file_describe(file, *pc - host_file_bias(file, library->base), arena, &frames);
    }
    if (frames.count == first) VEC_PUSH(frames, (HostFrame){0});
    for (size_t at = first; at < frames.count; at++) frames.items[at].pc = *pc;
  }
  VEC_FREE(trace.pcs);
  return frames;
}

const HostThreadViews *host_view_threads(HostView *view, Target *target) {
  if (view->arena) return &view->threads;
  view->arena = arena_create();
  AUTO_FREE Pids processes = live_processes(target);
  VEC_EACH (process, processes) {
    AUTO_FREE Pids threads = live_threads(target, *process);
    VEC_EACH (id, threads)
      VEC_PUSH(view->threads, (HostThreadView){.process = *process, .id = *id, .name = process_name(*id)});
  }
  return &view->threads;
}

const HostFrames *host_view_stack(HostView *view, Target *target, pid_t thread) {
  static const HostFrames none;
  host_view_threads(view, target);
  VEC_EACH (each, view->threads) {
    if (each->id != thread) continue;
    if (!each->has_frames) each->frames = describe(view, host_thread_trace(thread), view->arena);
    each->has_frames = true;
    return &each->frames;
  }
  return &none;
}

const HostFrames *host_view_launch(HostView *view, Target *target, const Grid *grid) {
  const uint64_t key = grid_launch_key(grid) + 1;
  host_view_threads(view, target);
  if (key == view->launch_key) return &view->launch;
  VEC_FREE(view->launch);
  view->launch = describe(view, live_launch_trace(target, grid), view->arena);
  view->launch_key = key;
  // The innermost frames are the driver's and the runtime's way to the GPU.
  size_t inner = 0;
  for (size_t at = 0; at + 1 < view->launch.count; at++)
    if (view->launch.items[at].is_cuda) inner = at + 1;
  while (inner--) VEC_REMOVE(view->launch, 0);
  return &view->launch;
}

HostFrames host_view_passing_stack(HostView *view, pid_t thread, Arena *arena) {
  return describe(view, host_thread_trace(thread), arena);
}

size_t host_frames_own(const HostFrames *frames) {
  VEC_EACH (frame, *frames)
    if (frame->place.file && !frame->is_cuda && !starts_with(frame->place.file, "/usr/include/"))
      return (size_t)(frame - frames->items);
  return 0;
}
