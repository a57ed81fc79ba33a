// What the source and SASS panes share: their cursors move together, and their gutters look alike.
#pragma once

#include "views/view.h"

// Moves both cursors to where a new snapshot stands, if that has changed. `old` is still alive.
void code_take_snapshot(View *view, const Snapshot *old);
// Takes go-to-pc and toggle-breakpoint, from any pane.
bool code_act(View *view, Action action);
void code_source_moved(View *view);
void code_sass_moved(View *view);

// The breakpoint on a line of the shown source, or at a pc; or NULL.
const BreakpointMark *code_mark_on_line(const Snapshot *snapshot, uint32_t line);
const BreakpointMark *code_mark_at_pc(const Snapshot *snapshot, uint64_t pc);

typedef struct {
  const BreakpointMark *mark;
  bool is_focus, is_fault;
  bool has_stopped_here;  // the focused thread, which is shown at an instruction that it has passed
  uint32_t warps;
  ThreadState state;
} Gutter;

// Returns the column after it.
int code_draw_gutter(const View *view, Canvas canvas, int y, Gutter gutter);
// Moves the source there, and not the focus.
void code_show_place(View *view, SourceLine place);
// Whether the focused thread is to blame for the stop.
bool code_shows_culprit(const View *view);
// Whether the explanation blames this line of the shown source. The culprits may be in a call from it, or
// gone.
bool code_line_is_blamed(const Snapshot *snapshot, uint32_t line);
// `detail` may be NULL.
bool code_has_caller_with_line(const Detail *detail);
