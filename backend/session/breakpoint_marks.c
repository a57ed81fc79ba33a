#include "backend/control/checks/coverage.h"
#include "backend/session/tables.h"
#include "backend/symbols/demangle.h"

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

static const char *coverage_words(Inferior *inferior, const Breakpoint *breakpoint, Arena *arena) {
  if (!breakpoint->check.kind) return NULL;
  AUTO_COVERAGE Coverage coverage = check_coverage(inferior, breakpoint);
  AUTO_FREE Text words = {0};
  if (breakpoint->enabled) coverage_add_summary(&coverage, &words);
  return arena_strdup(arena, text_string(&words));
}

static BreakpointRow row_of(Inferior *inferior, const Breakpoint *breakpoint, Arena *arena) {
  const CodeLocation *location = &breakpoint->location;
  AUTO_FREE char *pending = breakpoint_pending_reason(breakpoint);
  const char *condition = breakpoint->condition ? arena_strdup(arena, breakpoint->condition_text) : NULL;
  AUTO_FREE char *text = name_fold(breakpoint->text, SHORT_NAME);
  SourceLine place = breakpoint_first_place(breakpoint);
  if (pending && location->kind == AT_LINE) place = (SourceLine){location->name, (uint32_t)location->number};
  return (BreakpointRow){
      .id = breakpoint->id,
      .wish = condition ? arena_format(arena, "%s if %s", text, condition) : arena_strdup(arena, text),
      .condition = condition,
      .enabled = breakpoint->enabled,
      .temporary = breakpoint->temporary,
      .is_on_line = location->kind == AT_LINE && location->number == place.line,
      .is_on_host = !breakpoint->codes.count && breakpoint->host_sites.count,
      .hits = breakpoint->hits,
      .skipped = breakpoint_skipped(breakpoint),
      .ignore_count = breakpoint->ignore_count,
      .command_count = breakpoint->commands.count,
      .place_count = breakpoint_place_count(breakpoint),
      .pending = arena_strdup(arena, pending),
      .coverage = coverage_words(inferior, breakpoint, arena),
      .function = arena_strdup(arena, breakpoint_first_function(breakpoint)),
      .place = {arena_strdup(arena, place.file), place.line}};
}

void add_breakpoint_marks(const Debugger *debugger, Snapshot *snapshot) {
  AUTO_FREE VEC(BreakpointRow) rows = {0};
  AUTO_FREE BreakpointMarks marks = {0};
  VEC_EACH (breakpoint, debugger->breakpoints.list) {
    // One with no number is gputui's own.
    if (!breakpoint->id) continue;
    snapshot->has_breakpoints = true;
    mark_breakpoint(breakpoint, &marks);
    VEC_PUSH(rows, row_of(debugger->inferior, breakpoint, snapshot->arena));
  }
  VEC_EACH (mark, marks) mark->place.file = arena_strdup(snapshot->arena, mark->place.file);
  snapshot->marks = ARENA_COPY_VEC(snapshot->arena, marks);
  snapshot->mark_count = marks.count;
  snapshot->breakpoints = ARENA_COPY_VEC(snapshot->arena, rows);
  snapshot->breakpoint_count = rows.count;
}
