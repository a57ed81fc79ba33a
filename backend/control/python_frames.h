// Merges a thread's Python frames into its native ones.
//
// The innermost frames, up to the first one in Python, stay as they are and keep their numbers. Further out,
// the interpreter's own C frames are left out: the Python frames say what they do.
#pragma once

#include "backend/base/index.h"
#include "backend/symbols/host_file.h"
#include "backend/target/host/python/placement.h"

// For the stacks of one process at one stop.
typedef struct {
  Python python;
  const Sources *sources;  // may be NULL
  Arena *arena;
  // Threads and recursions repeat a few files, and each is judged once.
  HostFrames files;
  Index file_index;
} PythonFrames;

// It borrows all three. This costs one look at the program's exports: memory is read for the first placement.
PythonFrames python_frames_open(Libraries *libraries, const Sources *sources, Arena *arena);
void python_frames_close(PythonFrames *reader);
static inline bool python_frames_exist(const PythonFrames *reader) {
  return reader->python.status != PYTHON_ABSENT;
}

// Whether a library came with Python or with one of its packages. Such a one may have lines, from wherever it
// was built, and yet is not the user's.
bool python_frames_disown(const PythonFrames *reader, const Library *library, const HostFrame *frame);

// The trace is a survey.
PythonPlacement python_frames_place(PythonFrames *reader, const HostTrace *trace);
// Whether a frame of the trace is sure to be left out, so that nothing but its pc need be looked up.
bool python_frames_omit(const PythonFrames *reader, const PythonPlacement *placement, size_t number,
                        uint64_t pc);
// `native` describes the trace. The caller frees the result.
HostFrames python_frames_merge(PythonFrames *reader, const PythonPlacement *placement,
                               const HostFrames *native);
