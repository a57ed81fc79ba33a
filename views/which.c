// The threads that the last `which` has found. Moving the cursor moves the focus.
#include "views/pane.h"
#include "views/rows.h"

static bool has_focus(const View *view, const Match *match) {
  return view->has_focus && match->rank == view->snapshot->rank && thread_id_equal(match->id, view->focus);
}

// Returns the column after it.
static int draw_count(const View *view, const Matches *matches, Canvas canvas) {
  const uint64_t percent = 100 * matches->done / MAX(matches->total, 1);
  const int x = canvas_printf(canvas, 0, 0, BOLD(matches->count ? ROLE_DIVERGED : ROLE_TEXT), "%s true",
                              with_commas(matches->count).text);
  if (matches->state == SEARCH_GOING)
    return canvas_printf(canvas, x, 0, BOLD(ROLE_WARNING), " so far, %lu%%", percent);
  if (matches->state == SEARCH_CANCELLED)
    return canvas_printf(canvas, x, 0, BOLD(ROLE_WARNING), ", cancelled at %lu%%", percent);
  if (view->snapshot->matches_are_stale)
    return canvas_text(canvas, x, 0, " before the last change", BOLD(ROLE_WARNING));
  return canvas_printf(canvas, x, 0, PLAIN(ROLE_TEXT), " of %s", with_commas(matches->total).text);
}

static void draw_summary(const View *view, const Matches *matches, Canvas canvas) {
  Label aside = {""};
  if (matches->state == SEARCH_GOING)
    aside = label_format("; %s cancels", view_key(view, ACTION_CANCEL).text);
  else if (matches->count > matches->row_count)
    aside = label_format("; the first %s", with_commas(matches->row_count).text);
  const int x = draw_count(view, matches, (Canvas){.width = FURTHEST_RIGHT});
  draw_count(view, matches, canvas);
  canvas_text(canvas, x, 0, aside.text, PLAIN(ROLE_DIM));
  canvas_mark_cuts(canvas, 0, false, x + text_width(aside.text) > canvas.width);
  if (!matches->doubt) return;
  AUTO_FREE char *doubt = xformat("%s unknown: %s", with_commas(matches->unknown).text, matches->doubt);
  canvas_left(canvas, 0, 1, canvas.width, doubt, PLAIN(ROLE_BARRIER));
}

static int heading_height(const Matches *matches) { return matches->doubt ? 2 : 1; }

// Of the rows that are in view.
static int widest_text(const View *view) {
  const Cursor *cursor = &view->cursors[PANE_WHICH];
  int widest = 0;
  for (uint64_t at = cursor->top; at < MIN(cursor->count, cursor->top + (uint64_t)cursor->height); at++)
    widest = MAX(widest, text_width(view->snapshot->matches->rows[at].text));
  return widest;
}

static int draw_row(const View *view, Canvas line, int x, uint64_t row) {
  const Snapshot *snapshot = view->snapshot;
  const Match *match = &snapshot->matches->rows[row];
  if (has_focus(view, match)) canvas_put(line, x, 0, U'▶', BOLD(ROLE_GOOD));
  const int end =
      canvas_text(line, x + 2, 0, match->text, (Style){.role = ROLE_TEXT, .bold = has_focus(view, match)});
  const Survey *survey = match->rank == snapshot->rank ? snapshot->survey : NULL;
  if (!survey) return end;
  const Thread thread = gpu_state_find(survey->gpu, match->id);
  const ThreadState state = thread.warp ? survey_state(survey, thread) : STATE_ABSENT;
  return canvas_text(line, x + 4 + widest_text(view), 0, state_name(state), PLAIN(state_role(state)));
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_WHICH];
  const Matches *matches = view->snapshot->matches;
  cursor->count = 0;
  if (!matches || matches->state == SEARCH_FAILED) {
    canvas_advice(canvas, matches ? matches->doubt : "Nothing has been looked for yet.",
                  "%s finds the threads where an expression is true.", view_key(view, ACTION_ASK_WHICH).text);
    return;
  }
  text_add(title, matches->expression);
  draw_summary(view, matches, canvas);
  const int top = heading_height(matches), rows = canvas.height - top;
  if (!matches->count && matches->state != SEARCH_GOING)
    canvas_advice(canvas_part(canvas, (Rect){0, top, canvas.width, rows}), "No thread was found.",
                  "%s tries another condition.", view_key(view, ACTION_ASK_WHICH).text);
  if (cursor->at < matches->row_count && has_focus(view, &matches->rows[cursor->at]))
    view->awaits_match = false;
  for (size_t at = 0; at < matches->row_count && !view->awaits_match; at++)
    if (has_focus(view, &matches->rows[at])) cursor->at = at;
  const Canvas list = canvas_part(canvas, (Rect){0, top, canvas.width, rows});
  cursor->height = list.height;
  rows_draw(view, PANE_WHICH, list, matches->row_count, draw_row, title);
}

static const Match *match_at_cursor(const View *view) {
  const Matches *matches = view->snapshot->matches;
  const uint64_t at = view->cursors[PANE_WHICH].at;
  return matches && at < matches->row_count ? &matches->rows[at] : NULL;
}

static void choose(View *view) {
  const Snapshot *snapshot = view->snapshot;
  const Match *match = match_at_cursor(view);
  if (!match) return;
  const Dim3 block = match->id.block, thread = match->id.thread;
  view->awaits_match = snapshot->rank_count;
  if (snapshot->rank_count)
    view_command(view, "cuda rank %u kernel %u block %u,%u,%u thread %u,%u,%u", match->rank, match->kernel,
                 block.x, block.y, block.z, thread.x, thread.y, thread.z);
  else if (snapshot->survey && gpu_state_grid(snapshot->survey->gpu, match->id))
    view_move_focus(view, match->id);
  else
    view_say(view, "That kernel is no longer on the GPU.");
}

static bool act(View *view, Action action) {
  const Match *match = match_at_cursor(view);
  // The first move of all goes to the first row, and not past it.
  const bool starts =
      action == ACTION_DOWN && match && !view->cursors[PANE_WHICH].at && !has_focus(view, match);
  if (action != ACTION_SELECT && !starts) return false;
  choose(view);
  return true;
}

static void click(View *view, int x, int y) {
  (void)x;
  Cursor *cursor = &view->cursors[PANE_WHICH];
  const int row = view->snapshot->matches ? y - heading_height(view->snapshot->matches) : -1;
  if (row < 0 || cursor->top + (uint64_t)row >= cursor->count) return;
  cursor->at = cursor->top + (uint64_t)row;
  choose(view);
}

static const char *row_text(const View *view, uint64_t row) {
  const Matches *matches = view->snapshot->matches;
  return matches && row < matches->row_count ? matches->rows[row].text : "";
}

static void follow_new_search(View *view, const Snapshot *old) {
  if (view->snapshot->which_serial != old->which_serial) view->cursors[PANE_WHICH].at = 0;
}

const Pane which_pane = {.draw = draw,
                         .act = act,
                         .click = click,
                         .cursor_moved = choose,
                         .row_text = row_text,
                         .snapshot_changed = follow_new_search,
                         .shows_stop = true,
                         .hints = {ACTION_NEXT_ODD, ACTION_ASK_WHICH, ACTION_CYCLE_COLOUR}};
