#include "backend/session/tables.h"

typedef VEC(BreakpointMark) BreakpointMarks;

// One for each place in GPU code; or else one for its line, if it is on the host or waits for that line's
// code.
static void mark_breakpoint(const Breakpoint *breakpoint, BreakpointMarks *marks) {
  const CodeLocation *location = &breakpoint->location;
  BreakpointMark mark = {.id = breakpoint->id, .enabled = breakpoint->enabled};
  VEC_EACH (code, breakpoint->codes) {
    mark.place = breakpoint_place(breakpoint, *code);
    mark.pc = code_pc(*code);
    VEC_PUSH(*marks, mark);
  }
  if (breakpoint->codes.count) return;
  mark.is_on_host = breakpoint->host_sites.count;
  mark.place =
      mark.is_on_host ? breakpoint->host_place : (SourceLine){location->name, (uint32_t)location->number};
  if (mark.is_on_host || location->kind == AT_LINE) VEC_PUSH(*marks, mark);
}

void add_breakpoint_marks(const Debugger *debugger, Snapshot *snapshot) {
  AUTO_FREE BreakpointMarks marks = {0};
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    // One with no number is gputui's own.
    if (!breakpoint->id) continue;
    snapshot->has_breakpoints = true;
    mark_breakpoint(breakpoint, &marks);
  }
  VEC_EACH (mark, marks) mark->place.file = arena_strdup(snapshot->arena, mark->place.file);
  snapshot->marks = ARENA_COPY_VEC(snapshot->arena, marks);
  snapshot->mark_count = marks.count;
}
