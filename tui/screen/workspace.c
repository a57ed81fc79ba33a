#include "tui/screen/workspace.h"

#include "tui/screen/frames.h"
#include "tui/screen/tab_bar.h"
#include "views/pane.h"

// A margin inside the frames is worth its columns only where there are plenty.
enum { LEAST_WIDTH_FOR_MARGINS = 100 };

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

static PaneId top_of(const Workspace *workspace, const View *view, const Box *box) {
  if (box_has(box, view->active)) return view->active;
  PaneId top = box->panes[0];
  for (int at = 1; at < box->count; at++)
    if (workspace->raised[box->panes[at]] > workspace->raised[top]) top = box->panes[at];
  return top;
}

static Rect inside_of(const Box *box, Canvas screen) {
  Rect inside = box_inside(box);
  if (screen.width >= LEAST_WIDTH_FOR_MARGINS) {
    inside.x += 1;
    inside.width -= 2;
  }
  return inside;
}

static void draw_box(Workspace *workspace, View *view, Canvas screen, const Box *box) {
  const PaneId top = top_of(workspace, view, box);
  const Rect inside = inside_of(box, screen);
  workspace->insides[top] = inside;
  AUTO_FREE Text title = {0};
  pane_draw(view, top, canvas_part(screen, inside), &title);
  tab_bar_draw(view, screen, box, top, text_string(&title), workspace->tabs);
}

// Over the boxes, which the mouse then no longer finds there.
static void draw_sheet(Workspace *workspace, View *view, Canvas screen) {
  Box box = {.frame = {0, 1, screen.width, screen.height - 2}, .panes = {view->active}, .count = 1};
  const int wanted = pane_of(view->active)->height_for(view, inside_of(&box, screen).width) + 2;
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
  const bool is_alone = workspace->is_full_screen || (covers_all(view->active) && !is_sheet(view->active));
  workspace->layout =
      layout_for(&workspace->arrangement, screen.width, screen.height, is_alone ? view->active : NO_PANE);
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
  workspace_reveal(workspace, pane);
}

void workspace_present(Workspace *workspace, View *view, PaneId pane) {
  workspace_reveal(workspace, pane);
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
    workspace_activate(workspace, view, shown);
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
    if (rect_contains(workspace->tabs[pane], x, y) || rect_contains(inside, x, y))
      workspace_activate(workspace, view, pane);
    if (rect_contains(inside, x, y)) pane_click(view, pane, x - inside.x, y - inside.y);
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
