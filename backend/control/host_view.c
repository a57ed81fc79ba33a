#include "backend/control/host_view.h"

#include "backend/control/python_frames.h"
#include "backend/symbols/owner.h"
#include "backend/target/host/mapped_file.h"
#include "backend/target/host/ring_access.h"

// What the stacks of one process share. Threads and recursions repeat a few addresses, and each is looked up
// once.
struct StackReader {
  pid_t process;
  Arena *arena;  // borrowed, for the frames' strings
  HostUnwinder *unwinder;
  Libraries libraries;
  HostFrames known;  // for each address, its inlined frames and then its function
  Index known_index;
  PythonFrames python;
};

static StackReader *reader_create(const HostView *view, pid_t process, Arena *arena) {
  StackReader *reader = xcalloc(1, sizeof *reader);
  *reader = (StackReader){.process = process, .arena = arena, .libraries = process_libraries(process, arena)};
  if (!view->hides_python) reader->python = python_frames_open(&reader->libraries, view->sources, arena);
  return reader;
}

static void reader_destroy(StackReader *reader) {
  if (!reader) return;
  host_unwinder_destroy(reader->unwinder);
  python_frames_close(&reader->python);
  VEC_FREE(reader->libraries);
  VEC_FREE(reader->known);
  index_free(&reader->known_index);
  free(reader);
}

static StackReader *reader_for(HostView *view, pid_t process) {
  if (view->reader && view->reader->process == process) return view->reader;
  reader_destroy(view->reader);
  view->reader = reader_create(view, process, view->arena);
  return view->reader;
}

void host_view_forget(HostView *view) {
  VEC_EACH (thread, view->threads) VEC_FREE(thread->frames);
  VEC_FREE(view->threads);
  index_free(&view->thread_index);
  reader_destroy(view->reader);
  view->reader = NULL;
  VEC_FREE(view->launch);
  arena_release(view->arena);
  view->arena = NULL;
  view->launch_key = 0;
}

void host_view_deinit(HostView *view) {
  host_view_forget(view);
  host_files_deinit(&view->files);
}

// Where the address's frames start among the known ones.
static size_t look_up(StackReader *reader, HostView *view, uint64_t pc) {
  size_t first;
  if (index_find(&reader->known_index, pc, &first)) return first;
  first = reader->known.count;
  index_put(&reader->known_index, pc, first);
  Library *library = libraries_at(&reader->libraries, pc);
  if (library) {
    HostFile *file = host_file_open(&view->files, mapped_file_locate(library, reader->arena), library->name);
    host_file_describe(file, pc - host_file_bias(file, library->base), reader->arena, &reader->known);
  } else {
    VEC_PUSH(reader->known, (HostFrame){0});
  }
  for (size_t at = first; at < reader->known.count; at++) {
    HostFrame *frame = &reader->known.items[at];
    frame->pc = pc;
    frame->is_cuda |= library && library_is_recorder(library);
    frame->is_own = !frame->is_cuda && source_is_own(view->sources, frame->place.file) &&
                    !python_frames_disown(&reader->python, library, frame);
  }
  return first;
}

static void add_frames_at(StackReader *reader, HostView *view, uint64_t pc, HostFrames *frames) {
  for (size_t at = look_up(reader, view, pc); at < reader->known.count && reader->known.items[at].pc == pc;
       at++)
    VEC_PUSH(*frames, reader->known.items[at]);
}

static HostFrames finish(HostFrames frames, HostTrace trace) {
  if (trace.is_cut && frames.count) frames.items[frames.count - 1].is_cut_here = true;
  VEC_FREE(trace.pcs);
  VEC_FREE(trace.stack_pointers);
  return frames;
}

// Each takes over the trace.
static HostFrames describe(StackReader *reader, HostView *view, HostTrace trace) {
  HostFrames frames = {0};
  VEC_EACH (pc, trace.pcs) add_frames_at(reader, view, *pc, &frames);
  return finish(frames, trace);
}

static HostFrames describe_with_python(StackReader *reader, HostView *view, HostTrace trace) {
  AUTO_FREE const PythonPlacement placement = python_frames_place(&reader->python, &trace);
  AUTO_FREE HostFrames native = {0};
  for (size_t at = 0; at < trace.pcs.count; at++) {
    const uint64_t pc = trace.pcs.items[at];
    if (python_frames_omit(&reader->python, &placement, at, pc))
      VEC_PUSH(native, (HostFrame){.pc = pc});
    else
      add_frames_at(reader, view, pc, &native);
  }
  return finish(python_frames_merge(&reader->python, &placement, &native), trace);
}

static HostFrames read_stack(StackReader *reader, HostView *view, pid_t thread) {
  if (!reader->unwinder) reader->unwinder = host_unwinder_create(thread);
  if (python_frames_exist(&reader->python))
    return describe_with_python(reader, view, host_unwinder_survey(reader->unwinder, thread));
  return describe(reader, view, host_unwinder_trace(reader->unwinder, thread));
}

const HostThreadViews *host_view_threads(HostView *view, Target *target) {
  if (view->arena) return &view->threads;
  view->arena = arena_create();
  AUTO_FREE Pids processes = target->host->processes(target);
  VEC_EACH (process, processes) {
    AUTO_FREE Pids threads = target->host->threads(target, *process);
    VEC_EACH (id, threads)
      VEC_PUSH(view->threads, (HostThreadView){.process = *process, .id = *id, .name = process_name(*id)});
  }
  for (size_t at = 0; at < view->threads.count; at++)
    index_put(&view->thread_index, (uint64_t)view->threads.items[at].id, at);
  return &view->threads;
}

bool host_view_has_python(HostView *view, Target *target, pid_t process) {
  host_view_threads(view, target);
  return python_frames_exist(&reader_for(view, process)->python);
}

const HostFrames *host_view_stack(HostView *view, Target *target, pid_t thread) {
  static const HostFrames none;
  host_view_threads(view, target);
  size_t at;
  if (!index_find(&view->thread_index, (uint64_t)thread, &at)) return &none;
  HostThreadView *found = &view->threads.items[at];
  if (!found->has_frames) found->frames = read_stack(reader_for(view, found->process), view, thread);
  found->has_frames = true;
  return &found->frames;
}

HostFrames host_view_callers_of_cuda(HostView *view, HostTrace trace) {
  if (!trace.pcs.count) return (HostFrames){0};
  HostFrames frames = describe(reader_for(view, trace.process), view, trace);
  // The innermost frames are the recorder's, the driver's and the runtime's way to the GPU.
  size_t inner = 0;
  for (size_t at = 0; at + 1 < frames.count; at++)
    if (frames.items[at].is_cuda) inner = at + 1;
  while (inner--) VEC_REMOVE(frames, 0);
  return frames;
}

const HostFrames *host_view_launch(HostView *view, Target *target, const Grid *grid) {
  const uint64_t key = grid_launch_key(grid) + 1;
  host_view_threads(view, target);
  if (key == view->launch_key) return &view->launch;
  VEC_FREE(view->launch);
  const HostTrace trace = target->host->launch_trace(target, grid);
  view->launch = host_view_callers_of_cuda(view, trace);
  view->launch_key = key;
  return &view->launch;
}

HostFrames host_view_passing_stack(HostView *view, pid_t thread, Arena *arena) {
  StackReader *reader = reader_create(view, thread, arena);
  const HostFrames frames = read_stack(reader, view, thread);
  reader_destroy(reader);
  return frames;
}

size_t host_frames_own(const HostFrames *frames) {
  VEC_EACH (frame, *frames)
    if (frame->is_own) return (size_t)(frame - frames->items);
  VEC_EACH (frame, *frames)
    if (frame->is_python) return (size_t)(frame - frames->items);
  return 0;
}
