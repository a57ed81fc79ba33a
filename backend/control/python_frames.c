#include "backend/control/python_frames.h"

#include <limits.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/symbols/owner.h"

PythonFrames python_frames_open(Libraries *libraries, const Sources *sources, Arena *arena) {
  return (PythonFrames){.python = python_find(libraries, arena), .sources = sources, .arena = arena};
}

void python_frames_close(PythonFrames *reader) {
  python_deinit(&reader->python);
  VEC_FREE(reader->files);
  index_free(&reader->file_index);
}

// In a program that has Python linked in, only the names tell the two apart.
static bool is_of_interpreter(const Python *python, const HostFrame *frame) {
  if (!python_has_code_at(python, frame->pc)) return false;
  if (!python->is_embedded) return true;
  return frame->function && (starts_with(frame->function, "Py") || starts_with(frame->function, "_Py"));
}

bool python_frames_disown(const PythonFrames *reader, const Library *library, const HostFrame *frame) {
  if (!python_frames_exist(reader) || source_ownership(reader->sources, frame->place.file).rule) return false;
  return is_of_interpreter(&reader->python, frame) || !source_is_own(reader->sources, library->name);
}

// Python keeps a relative path as it was given, and that is not from gputui's folder.
static const char *full_path(const PythonFrames *reader, const char *file) {
  if (*file == '/') return file;
  const Label link = label_format("/proc/%d/cwd", reader->python.library->process);
  AUTO_FREE char *through_link = xformat("%s/%s", link.text, file);
  char folder[PATH_MAX] = "";
  if (!file_is_regular(through_link) || readlink(link.text, folder, sizeof folder - 1) <= 0) return file;
  AUTO_FREE char *path = path_join(folder, file);
  return arena_strdup(reader->arena, path);
}

// What all the frames in a file have in common. A name such as <string> is that of no file.
static HostFrame frame_in_file(PythonFrames *reader, const char *file) {
  size_t at;
  if (index_find(&reader->file_index, (uintptr_t)file, &at)) return reader->files.items[at];
  const bool is_path = *file && *file != '<';
  const char *path = is_path ? full_path(reader, file) : file;
  const HostFrame frame = {.library = path_base(reader->python.library->name),
                           .place = {.file = path},
                           .is_python = true,
                           .is_own = is_path && source_is_own(reader->sources, path)};
  index_put(&reader->file_index, (uintptr_t)file, reader->files.count);
  VEC_PUSH(reader->files, frame);
  return frame;
}

static HostFrame describe(PythonFrames *reader, const PythonFrame *python, uint64_t pc) {
  HostFrame frame = frame_in_file(reader, python->file);
  frame.pc = pc;
  frame.function = python->function;
  frame.place.line = python->line;
  if (python->line) return frame;
  frame.place.file = NULL;
  frame.is_own = false;
  return frame;
}

static const char *unread_note(const Python *python, Arena *arena) {
  const Label name = label_format("Python %u.%u", python->major, python->minor);
  const char *const start = "Python's frames are not shown";
  switch (python->status) {
    case PYTHON_TOO_OLD:
      return arena_format(arena, "%s: gputui reads Python 3.%d to 3.%d, and this one is older.", start,
                          OLDEST_PYTHON, NEWEST_PYTHON);
    case PYTHON_TOO_NEW:
      return arena_format(arena, "%s: gputui reads Python 3.%d to 3.%d, and this is %s.", start,
                          OLDEST_PYTHON, NEWEST_PYTHON, name.text);
    case PYTHON_PRERELEASE:
      return arena_format(arena, "%s: this is an alpha or a beta of %s.", start, name.text);
    case PYTHON_FREE_THREADED:
      return arena_format(arena, "%s: this is a free-threaded build of %s.", start, name.text);
    default: return arena_format(arena, "%s: gputui does not know this build of Python.", start);
  }
}

static bool enters_interpreter(const Python *python, const HostFrames *native) {
  VEC_EACH (frame, *native)
    if (is_of_interpreter(python, frame)) return true;
  return false;
}

// Why frames are missing, or NULL.
static const char *loss_note(const PythonFrames *reader, PythonStackEnd end, const HostFrames *native) {
  const Python *python = &reader->python;
  if (python->status != PYTHON_READ)
    return enters_interpreter(python, native) ? unread_note(python, reader->arena) : NULL;
  if (end == STACK_TOO_DEEP)
    return arena_format(reader->arena, "Python's stack is cut after %s frames.",
                        with_commas(MOST_PYTHON_FRAMES).text);
  const bool may_be_unlisted = python->all.is_partial && enters_interpreter(python, native);
  if (end == STACK_WHOLE && !may_be_unlisted) return NULL;
  return "Python frames may be missing: the interpreter's records are being changed, are damaged, or are "
         "those of a build that gputui does not know.";
}

PythonPlacement python_frames_place(PythonFrames *reader, const HostTrace *trace) {
  python_read(&reader->python, reader->arena);
  return python_place(&reader->python, trace);
}

// Frame 0 is always where the thread stands.
static bool is_past_first_python(const PythonPlacement *placement, size_t number) {
  return number && placement->frames.count && number >= placement->frames.items[0].native;
}

bool python_frames_omit(const PythonFrames *reader, const PythonPlacement *placement, size_t number,
                        uint64_t pc) {
  return is_past_first_python(placement, number) &&
         is_of_interpreter(&reader->python, &(HostFrame){.pc = pc});
}

HostFrames python_frames_merge(PythonFrames *reader, const PythonPlacement *placement,
                               const HostFrames *native) {
  HostFrames merged = {.note = loss_note(reader, placement->end, native)};
  merged.lacks_python = merged.note != NULL;
  if (!merged.note && placement->is_unordered)
    merged.note =
        "The Python frames are in their own order, but their places among the native ones are not known.";

  const PlacedFrame *placed = placement->frames.items;
  const size_t count = placement->frames.count;
  size_t next = 0, number = 0;  // among the Python frames, and in the trace
  VEC_EACH (frame, *native) {
    if (!is_past_first_python(placement, number) || !is_of_interpreter(&reader->python, frame))
      VEC_PUSH(merged, *frame);
    if (frame->inlined) continue;
    for (; next < count && placed[next].native == number; next++)
      VEC_PUSH(merged, describe(reader, placed[next].frame, frame->pc));
    number++;
  }
  for (; next < count; next++) VEC_PUSH(merged, describe(reader, placed[next].frame, 0));
  return merged;
}
