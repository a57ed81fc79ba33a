#include "views/code.h"

#include "backend/base/file.h"
#include "views/pane.h"

static uint32_t cursor_line(const View *view) { return (uint32_t)view->cursors[PANE_SOURCE].at + 1; }

static bool sass_to_line(View *view) {
  const Listing *listing = view->snapshot->listing;
  const SourceText *source = view->snapshot->source;
  for (size_t at = 0; listing && source && at < listing->count; at++) {
    if (!instruction_has_line(&listing->instructions[at], source->path, cursor_line(view))) continue;
    cursor_jump(&view->cursors[PANE_SASS], at);
    return true;
  }
  return false;
}

static void sass_to_pc(View *view) {
  const Snapshot *snapshot = view->snapshot;
  if (!snapshot->listing || !snapshot->detail) return;
  const uint64_t at = (snapshot->detail->shown_pc - snapshot->listing->pc) / INSTRUCTION_SIZE;
  if (at < snapshot->listing->count && !snapshot->listed_line)
    cursor_jump(&view->cursors[PANE_SASS], at);
  else
    sass_to_line(view);
}

static void go_to_pc(View *view) {
  const Snapshot *snapshot = view->snapshot;
  uint32_t line = snapshot->listed_line;
  if (!line && snapshot->detail) line = snapshot->detail->shown_place.line;
  view->request.browsed_line = 0;
  view->cursors[PANE_SOURCE].left = 0;
  if (line) cursor_jump(&view->cursors[PANE_SOURCE], line - 1);
  sass_to_pc(view);
}

void code_take_snapshot(View *view, const Snapshot *old) {
  const Snapshot *snapshot = view->snapshot;
  if (snapshot->focus_serial != old->focus_serial)
    go_to_pc(view);
  else if (snapshot->listing != old->listing && view->request.browsed_line)
    sass_to_line(view);
  else if (snapshot->listing != old->listing)
    sass_to_pc(view);
}

void code_source_moved(View *view) {
  // Only a line that is not in this listing needs another.
  if (!sass_to_line(view)) view->request.browsed_line = cursor_line(view);
}

void code_sass_moved(View *view) {
  const Snapshot *snapshot = view->snapshot;
  const uint64_t at = view->cursors[PANE_SASS].at;
  const ListingRow *instruction = snapshot->listing && snapshot->source && at < snapshot->listing->count
                                      ? &snapshot->listing->instructions[at]
                                      : NULL;
  for (size_t i = 0; instruction && i < instruction->line_count; i++) {
    if (!same_text(instruction->lines[i].file, snapshot->source->path)) continue;
    cursor_jump(&view->cursors[PANE_SOURCE], instruction->lines[i].line - 1);
    return;
  }
}

const BreakpointMark *code_mark_on_line(const Snapshot *snapshot, uint32_t line) {
  for (const BreakpointMark *mark = snapshot->marks; mark < snapshot->marks + snapshot->mark_count; mark++)
    if (mark->place.line == line && mark->place.file &&
        path_ends_with(snapshot->source->path, mark->place.file))
      return mark;
  return NULL;
}

const BreakpointMark *code_mark_at_pc(const Snapshot *snapshot, uint64_t pc) {
  for (size_t at = 0; at < snapshot->mark_count; at++)
    if (snapshot->marks[at].pc == pc) return &snapshot->marks[at];
  return NULL;
}

static void toggle_at_instruction(View *view) {
  const uint64_t pc = view->snapshot->listing->pc + view->cursors[PANE_SASS].at * INSTRUCTION_SIZE;
  const BreakpointMark *mark = code_mark_at_pc(view->snapshot, pc);
  if (mark)
    view_command(view, "delete %u", mark->id);
  else
    view_command(view, "break *0x%lx", pc);
}

static void toggle_on_line(View *view) {
  const BreakpointMark *mark = code_mark_on_line(view->snapshot, cursor_line(view));
  if (mark)
    view_command(view, "delete %u", mark->id);
  else
    view_command(view, "break %s:%u", view->snapshot->source->path, cursor_line(view));
}

static void toggle_breakpoint(View *view) {
  const Snapshot *snapshot = view->snapshot;
  const bool has_source = snapshot->source && snapshot->source->count,
             has_sass = snapshot->listing && snapshot->listing->pc;
  if (has_sass && (view->active == PANE_SASS || !has_source))
    toggle_at_instruction(view);
  else if (has_source)
    toggle_on_line(view);
  else
    view_say(view, "There is no code here yet; %s finds a kernel or a file.",
             view_key(view, ACTION_PICK).text);
  view->outbox.holds_keys = has_sass || has_source;
}

bool code_act(View *view, Action action) {
  if (action == ACTION_TOGGLE_BREAKPOINT) toggle_breakpoint(view);
  if (action == ACTION_GO_TO_PC) go_to_pc(view);
  if (action == ACTION_GO_TO_PC && view->snapshot->listed_line && view->snapshot->state == RUN_STOPPED)
    view_command(view, "frame");
  return action == ACTION_TOGGLE_BREAKPOINT || action == ACTION_GO_TO_PC;
}

bool code_shows_culprit(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  if (!snapshot->detail || snapshot->detail->problem || snapshot->detail->host_thread) return false;
  const Thread thread = gpu_state_find(snapshot->survey->gpu, snapshot->detail->focus);
  return survey_state(snapshot->survey, thread) == STATE_FAULT;
}

void code_show_place(View *view, SourceLine place) {
  const SourceText *source = view->snapshot->source;
  if (source && path_ends_with(source->path, place.file)) {
    cursor_jump(&view->cursors[PANE_SOURCE], place.line - 1);
    code_source_moved(view);
  } else {
    view_command(view, "list \"%s\":%u", place.file, place.line);
  }
}

bool code_line_is_blamed(const Snapshot *snapshot, uint32_t line) {
  const Conclusion *conclusion = snapshot->conclusion;
  if (!conclusion || (!conclusion->culprit_count && conclusion->answer->kind != TROUBLE_FAULT)) return false;
  return conclusion->place.line == line && same_text(conclusion->place.file, snapshot->source->path);
}

bool code_has_caller_with_line(const Detail *detail) {
  if (!detail) return false;
  for (size_t at = detail->frame + 1; at < detail->frame_count; at++)
    if (detail->frames[at].place.line) return true;
  return false;
}

int code_draw_gutter(const View *view, Canvas canvas, int y, Gutter gutter) {
  const Survey *survey = view->snapshot->survey;
  const int count_width = survey ? (int)strlen(label_format("%zuw", survey->gpu->warp_count).text) : 0;
  if (gutter.mark)
    canvas_put(canvas, 0, y, gutter.mark->enabled ? U'●' : U'○',
               PLAIN(gutter.mark->pc || gutter.mark->is_on_host ? ROLE_BREAKPOINT : ROLE_DIM));
  if (gutter.is_focus) canvas_put(canvas, 1, y, U'▶', BOLD(ROLE_GOOD));
  if (gutter.has_stopped_here && !gutter.is_focus) canvas_put(canvas, 1, y, U'▸', PLAIN(ROLE_DIM));
  if (gutter.is_fault)
    canvas_put(canvas, gutter.is_focus ? 0 : 1, y, state_glyph(STATE_FAULT), BOLD(ROLE_FAULT));
  if (gutter.warps)
    canvas_right(canvas, 3, y, count_width, label_format("%uw", gutter.warps).text,
                 PLAIN(state_role(gutter.state)));
  return 3 + count_width + (count_width > 0);
}
