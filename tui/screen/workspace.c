#include "tui/screen/workspace.h"

#include "tui/screen/content.h"
#include "tui/screen/frames.h"
#include "tui/screen/tab_bar.h"
#include "views/banner.h"
#include "views/pane.h"

void workspace_init(Workspace *workspace, const Settings *settings) {
  *workspace = (Workspace){
      .raised = {[PANE_WARPS] = 1, [PANE_SOURCE] = 2}, .clock = 2, .arrangement = arrangement_from(settings)};
}

static bool covers_all(PaneId pane) { return pane_place(pane) == PLACE_OVER_ALL; }

static bool is_sheet(PaneId pane) { return pane_of(pane)->height_for; }

// The active pane, or the one that it has covered.
static PaneId pane_in_a_box(const Workspace *workspace, const View *view) {
  return covers_all(view->active) ? workspace->covered : view->active;
}

static bool is_above(const Workspace *workspace, const View *view, PaneId pane, PaneId other) {
  if (workspace->raised[pane] != workspace->raised[other])
    return workspace->raised[pane] > workspace->raised[other];
  return content_interest(view, pane) > content_interest(view, other);
}

static PaneId top_of(const Workspace *workspace, const View *view, const Box *box) {
  if (box_has(box, view->active)) return view->active;
  PaneId top = box->panes[0];
  for (int at = 1; at < box->count; at++)
    if (is_above(workspace, view, box->panes[at], top)) top = box->panes[at];
  return top;
}

static void draw_box(Workspace *workspace, View *view, Canvas screen, const Box *box) {
  const PaneId top = top_of(workspace, view, box);
  const Rect inside = box_inside(box, &workspace->layout);
  workspace->insides[top] = inside;
  AUTO_FREE Text title = {0};
  pane_draw(view, top, canvas_part(screen, inside), &title);
  const bool can_widen =
      workspace->layout.is_sass_optional && workspace->wants_sass && !workspace->lacks_lines;
  if (top == PANE_SOURCE && view->active == top && can_widen)
    title_add(&title, "%s widens", view_key(view, ACTION_SHOW_SOURCE).text);
  tab_bar_draw(view, screen, box, top, text_string(&title), workspace->tabs);
  frames_mark_cuts(screen, box, &view->cursors[top]);
}

// SASS takes the source's place, and its keys, for as long as the code has no lines.
static void follow_lines(Workspace *workspace, View *view) {
  const bool lacks_lines = content_lacks_lines(view);
  if (lacks_lines == workspace->lacks_lines) return;
  workspace->lacks_lines = lacks_lines;
  workspace_reveal(workspace, lacks_lines ? PANE_SASS : PANE_SOURCE);
  if (lacks_lines && view->active == PANE_SOURCE) view->active = PANE_SASS;
  if (!lacks_lines && view->active == PANE_SASS && !workspace->wants_sass) view->active = PANE_SOURCE;
}

static CodeWish code_wish(const Workspace *workspace, const View *view) {
  if (workspace->lacks_lines)
    return workspace->raised[PANE_SASS] > workspace->raised[PANE_SOURCE] ? CODE_SASS : CODE_BOTH;
  const bool shows_sass = workspace->wants_sass || view->active == PANE_SASS || content_lacks_source(view);
  return shows_sass ? CODE_BOTH : CODE_SOURCE;
}

static Layout layout_for_content(const Workspace *workspace, const View *view, Canvas screen) {
  const Arrangement *arrangement = &workspace->arrangement;
  if (workspace->is_full_screen || (covers_all(view->active) && !is_sheet(view->active)))
    return layout_for(arrangement, (Content){0}, screen.width, screen.height, view->active);
  Content content = {.banner_rows = banner_height(view, screen),
                     .needs_wide_threads = content_needs_wide_threads(view, screen.width),
                     .has_long_block_size = view_grid(view) && view_grid(view)->block_dim.y > 1,
                     .code = code_wish(workspace, view),
                     .is_sass_active = view->active == PANE_SASS};
  // What the maps can use depends on their widths.
  const Layout roomiest = layout_for(arrangement, content, screen.width, screen.height, NO_PANE);
  content.map_rows = content_map_rows(view, &roomiest);
  return layout_for(arrangement, content, screen.width, screen.height, NO_PANE);
}

// Over the boxes, which the mouse then no longer finds there.
static void draw_sheet(Workspace *workspace, View *view, Canvas screen) {
  Box box = {.frame = {0, 1, screen.width, screen.height - 2}, .panes = {view->active}, .count = 1};
  const Layout *layout = &workspace->layout;
  for (const Box *code = layout->boxes; code < layout->boxes + layout->count; code++)
    if (box_has(code, PANE_SOURCE))
      view->rows_below_code = box.frame.height - code->frame.y - code->frame.height;
  const int wanted = pane_of(view->active)->height_for(view, box_inside(&box, &workspace->layout).width) + 2;
  box.frame.y += MAX(0, box.frame.height - wanted);
  box.frame.height = MIN(box.frame.height, wanted);
  for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
    Rect *tab = &workspace->tabs[pane], *inside = &workspace->insides[pane];
    tab->height = MIN(tab->height, box.frame.y - tab->y);
    inside->height = MIN(inside->height, box.frame.y - inside->y);
  }
  canvas_frame(canvas_part(screen, box.frame), ROLE_ACCENT);
  draw_box(workspace, view, screen, &box);
}

void workspace_draw(Workspace *workspace, View *view, Canvas screen) {
  memset(workspace->tabs, 0, sizeof workspace->tabs);
  memset(workspace->insides, 0, sizeof workspace->insides);
  view_forget_wants(view);
  if (screen.width < 8 || screen.height < 5) return;
  follow_lines(workspace, view);
  workspace->layout = layout_for_content(workspace, view, screen);
  view->keys_in_banner =
      banner_draw(view, canvas_part(screen, (Rect){0, 1, screen.width, workspace->layout.top - 1}));
  frames_draw(&workspace->layout, view->active, screen);
  for (size_t at = 0; at < workspace->layout.count; at++)
    draw_box(workspace, view, screen, &workspace->layout.boxes[at]);
  if (is_sheet(view->active) && !workspace->is_full_screen) draw_sheet(workspace, view, screen);
}

void workspace_reveal(Workspace *workspace, PaneId pane) { workspace->raised[pane] = ++workspace->clock; }

void workspace_activate(Workspace *workspace, View *view, PaneId pane) {
  workspace->covered = pane_in_a_box(workspace, view);
  if (workspace->is_borrowed && pane != view->active)
    workspace->is_borrowed = workspace->is_full_screen = false;
  view->active = pane;
  // SASS stands beside the source, and covers it only while it is active and there is no room for both.
  workspace_reveal(workspace, pane == PANE_SASS && !workspace->lacks_lines ? PANE_SOURCE : pane);
  workspace->chosen[pane] = workspace->raised[pane];
}

// Going to SASS brings it beside the source, and going to the source from the source sends it away.
static void choose(Workspace *workspace, View *view, PaneId pane) {
  if (pane == PANE_SASS) workspace->wants_sass = true;
  if (pane == PANE_SOURCE && view->active == PANE_SOURCE) workspace->wants_sass = false;
  workspace_activate(workspace, view, pane);
}

void workspace_show_values(Workspace *workspace) {
  const Layout *layout = &workspace->layout;
  for (const Box *box = layout->boxes; box < layout->boxes + layout->count; box++) {
    if (!box_has(box, PANE_VARIABLES) || box_has(box, PANE_SOURCE)) continue;
    for (int at = 0; at < box->count; at++)
      workspace->raised[box->panes[at]] = workspace->chosen[box->panes[at]];
  }
}

void workspace_present(Workspace *workspace, View *view, PaneId pane) {
  workspace_reveal(workspace, pane);
  workspace->chosen[pane] = workspace->raised[pane];
  for (size_t at = 0; at < workspace->layout.count; at++)
    if (top_of(workspace, view, &workspace->layout.boxes[at]) == pane) return;
  if (workspace->layout.count) workspace_activate(workspace, view, pane);
}

// A step of 1 goes forwards, and one of PANE_COUNT - 1 back.
static PaneId neighbour(PaneId pane, unsigned step) {
  do {
    pane = (pane + step) % PANE_COUNT;
  } while (covers_all(pane));
  return pane;
}

bool workspace_act(Workspace *workspace, View *view, Action action) {
  const PaneId current = pane_in_a_box(workspace, view), shown = action_pane(action);
  if (covers_all(view->active) && (shown == view->active || action == ACTION_CANCEL))
    workspace_activate(workspace, view, current);
  else if (shown != NO_PANE)
    choose(workspace, view, shown);
  else if (action == ACTION_NEXT_PANE)
    workspace_activate(workspace, view, neighbour(current, 1));
  else if (action == ACTION_PREVIOUS_PANE)
    workspace_activate(workspace, view, neighbour(current, PANE_COUNT - 1));
  else if (action == ACTION_FULL_SCREEN && is_sheet(view->active))
    workspace->is_borrowed = workspace->is_full_screen = !workspace->is_full_screen;
  else if (action == ACTION_FULL_SCREEN || (action == ACTION_CANCEL && workspace->is_full_screen))
    workspace->is_full_screen = !workspace->is_full_screen;
  else
    return false;
  return true;
}

void workspace_click(Workspace *workspace, View *view, int x, int y) {
  workspace->grip = layout_grip(&workspace->layout, x, y);
  for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
    const Rect inside = workspace->insides[pane];
    if (rect_contains(workspace->tabs[pane], x, y)) choose(workspace, view, pane);
    if (!rect_contains(inside, x, y)) continue;
    workspace_activate(workspace, view, pane);
    pane_click(view, pane, x - inside.x, y - inside.y);
  }
}

void workspace_drag(Workspace *workspace, int x, int y) {
  layout_drag(&workspace->layout, workspace->grip, x, y, &workspace->arrangement);
}

void workspace_scroll(const Workspace *workspace, View *view, int x, int y, int rows, bool is_sideways) {
  for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
    if (!rect_contains(workspace->insides[pane], x, y)) continue;
    if (is_sideways)
      pane_act(view, pane, rows < 0 ? ACTION_LEFT : ACTION_RIGHT);
    else
      pane_scroll(view, pane, rows);
  }
}
