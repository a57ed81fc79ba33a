// The program's host side as the user sees it: threads, their stacks, and the stack that launched a kernel.
// What is read lasts until the program next runs.
#pragma once

#include "backend/base/index.h"
#include "backend/base/text.h"
#include "backend/symbols/host_file.h"
#include "backend/target/target.h"

typedef struct {
  pid_t process, id;
  Label name;
  bool has_frames;
  HostFrames frames;
} HostThreadView;

typedef VEC(HostThreadView) HostThreadViews;

typedef struct StackReader StackReader;

// All zeros is an empty one.
typedef struct {
  const Sources *sources;  // borrowed, for what the user counts as library code; may be NULL
  bool hides_python;
  HostFiles files;
  Arena *arena;  // NULL until something has been read at this stop
  HostThreadViews threads;
  Index thread_index;
  StackReader *reader;  // for the process whose stack was last read, or NULL
  uint64_t launch_key;
  HostFrames launch;
} HostView;

void host_view_forget(HostView *view);
void host_view_deinit(HostView *view);

// Process by process, each with its first thread first. The user knows them by their position, from 1.
const HostThreadViews *host_view_threads(HostView *view, Target *target);
// Whether its stacks are searched for Python's frames. This unwinds nothing.
bool host_view_has_python(HostView *view, Target *target, pid_t process);
// Innermost first, with Python's frames merged in; empty if the thread cannot be unwound.
const HostFrames *host_view_stack(HostView *view, Target *target, pid_t thread);
// The frames of an earlier trace, which is taken over, from its call of CUDA outwards. The threads must have
// been listed. The caller frees the frames, whose strings are in the view's arena.
HostFrames host_view_callers_of_cuda(HostView *view, HostTrace trace);
// From the call that launched the kernel outwards. Empty if the driver did not keep it.
const HostFrames *host_view_launch(HostView *view, Target *target, const Grid *grid);
// The stack of a thread that stands still while the program runs. The caller frees it.
HostFrames host_view_passing_stack(HostView *view, pid_t thread, Arena *arena);
// The frame to show first: the innermost that is the user's own, or else the innermost in Python, or else 0.
size_t host_frames_own(const HostFrames *frames);
