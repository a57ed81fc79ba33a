// The host's part in the stack pane.
#include "backend/control/recording.h"
#include "backend/session/tables.h"

static const FrameRow *copy_frames(Arena *arena, const HostFrames *frames) {
  FrameRow *rows = ARENA_NEW(arena, FrameRow, frames->count);
  for (size_t at = 0; at < frames->count; at++) {
    const HostFrame *frame = &frames->items[at];
    rows[at] = (FrameRow){.function = arena_strdup(arena, frame->function),
                          .place = {arena_strdup(arena, frame->place.file), frame->place.line},
                          .pc = frame->pc,
                          .inlined = frame->inlined,
                          .is_own = frame->is_own,
                          .library = arena_strdup(arena, frame->library)};
  }
  return rows;
}

void add_host_focus(Inferior *inferior, Detail *detail) {
  const HostFrames *frames = inferior_host_stack(inferior);
  detail->host_thread = inferior->host_thread;
  detail->frames = copy_frames(detail->arena, frames);
  detail->frame_count = frames->count;
  detail->lacks_python = frames->lacks_python;
  detail->frame = inferior->host_frame;
  if (frames->count) detail->place = detail->shown_place = detail->frames[detail->frame].place;
}

void add_launch_frames(Inferior *inferior, Detail *detail) {
  size_t own;
  const HostFrames *frames = recording_focused_launch(inferior, &own);
  detail->launch_frames = copy_frames(detail->arena, frames);
  detail->launch_frame_count = frames->count;
  if (!inferior->launch_level || inferior->launch_level > frames->count || detail->problem) return;
  detail->launch_level = inferior->launch_level;
  detail->place = detail->shown_place = detail->launch_frames[detail->launch_level - 1].place;
  detail->line_values = (LineValues){0};
}

void add_host_rows(Inferior *inferior, Detail *detail) {
  const HostThreadViews *threads = host_view_threads(&inferior->host, inferior->target);
  HostThreadRow *rows = ARENA_NEW(detail->arena, HostThreadRow, threads->count);
  VEC_EACH (thread, *threads) rows[detail->host_thread_count++] = (HostThreadRow){thread->id, thread->name};
  detail->host_threads = rows;
}
