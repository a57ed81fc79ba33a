#include "tui/workspace.h"

#include "tui/tab_bar.h"
#include "views/pane.h"

typedef enum { ARM_UP = 1, ARM_DOWN = 2, ARM_LEFT = 4, ARM_RIGHT = 8, ARM_SETS = 16 } Arm;

static const uint32_t joints[ARM_SETS] = {' ',  U'│', U'│', U'│', U'─', U'┘', U'┐', U'┤',
                                          U'─', U'└', U'┌', U'├', U'─', U'┴', U'┬', U'┼'};

void workspace_init(Workspace *workspace, const Settings *settings) {
  *workspace = (Workspace){
      .raised = {[PANE_WARPS] = 1, [PANE_SOURCE] = 2}, .clock = 2, .arrangement = arrangement_from(settings)};
}

static PaneId top_of(const Workspace *workspace, const View *view, const Box *box) {
  if (view->active >= box->first && view->active <= box->last) return view->active;
  PaneId top = box->first;
  for (PaneId pane = box->first; pane <= box->last; pane++)
    if (workspace->raised[pane] > workspace->raised[top]) top = pane;
  return top;
}

static void draw_frames(const Layout *layout, const View *view, Canvas screen) {
  AUTO_FREE uint8_t *arms = xcalloc((size_t)screen.width * (size_t)screen.height, 1);
  for (int pass = 0; pass < 3; pass++) {
    for (const Box *box = layout->boxes; box < layout->boxes + layout->count; box++) {
      const Rect frame = box->frame;
      const bool is_active = view->active >= box->first && view->active <= box->last;
      for (int y = 0; y < frame.height && (pass < 2 || is_active); y++) {
        const bool is_level = y == 0 || y == frame.height - 1;
        for (int x = 0; x < frame.width; x += is_level ? 1 : MAX(frame.width - 1, 1)) {
          uint8_t *cell = &arms[(frame.y + y) * screen.width + frame.x + x];
          if (is_level) *cell |= (uint8_t)((x ? ARM_LEFT : 0) | (x < frame.width - 1 ? ARM_RIGHT : 0));
          if (x == 0 || x == frame.width - 1)
            *cell |= (uint8_t)((y ? ARM_UP : 0) | (y < frame.height - 1 ? ARM_DOWN : 0));
          if (pass)
            canvas_put(screen, frame.x + x, frame.y + y, joints[*cell],
                       PLAIN(pass == 2 ? ROLE_ACCENT : ROLE_BORDER));
        }
      }
    }
  }
}

void workspace_draw(Workspace *workspace, View *view, Canvas screen) {
  memset(workspace->tabs, 0, sizeof workspace->tabs);
  memset(workspace->insides, 0, sizeof workspace->insides);
  view->request.variables.count = view->request.shared.rows.count = view->request.memory.rows.count = 0;
  view->request.wants_host_rows = false;
  if (screen.width < 8 || screen.height < 5) return;
  const Layout layout =
      layout_for(&workspace->arrangement, screen.width, screen.height,
                 workspace->is_full_screen || view->active == PANE_HELP ? view->active : PANE_COUNT);
  workspace->layout = layout;
  draw_frames(&layout, view, screen);
  for (const Box *box = layout.boxes; box < layout.boxes + layout.count; box++) {
    const PaneId top = top_of(workspace, view, box);
    AUTO_FREE Text title = {0};
    Rect inside = box_inside(box);
    // A margin is worth its column only where there are plenty.
    if (screen.width >= 100) inside = (Rect){inside.x + 1, inside.y, inside.width - 2, inside.height};
    workspace->insides[top] = inside;
    pane_draw(view, top, canvas_part(screen, inside), &title);
    tab_bar_draw(view, screen, box, top, text_string(&title), workspace->tabs);
  }
}

void workspace_reveal(Workspace *workspace, PaneId pane) { workspace->raised[pane] = ++workspace->clock; }

void workspace_activate(Workspace *workspace, View *view, PaneId pane) {
  if (view->active != PANE_HELP) workspace->before_help = view->active;
  if (workspace->is_borrowed && pane != view->active)
    workspace->is_borrowed = workspace->is_full_screen = false;
  view->active = pane;
  workspace_reveal(workspace, pane);
}

void workspace_present(Workspace *workspace, View *view, PaneId pane) {
  workspace_reveal(workspace, pane);
  for (const Box *box = workspace->layout.boxes; box < workspace->layout.boxes + workspace->layout.count;
       box++)
    if (pane >= box->first && pane <= box->last && top_of(workspace, view, box) == pane) return;
  if (workspace->layout.count) workspace_activate(workspace, view, pane);
}

void workspace_borrow_screen(Workspace *workspace, View *view, PaneId pane) {
  const PaneId before = view->active == PANE_HELP ? workspace->before_help : view->active;
  workspace_activate(workspace, view, pane);
  if (workspace->is_full_screen) return;
  workspace->before_borrowing = before;
  workspace->is_borrowed = workspace->is_full_screen = true;
}

void workspace_give_screen_back(Workspace *workspace, View *view) {
  if (!workspace->is_borrowed) return;
  workspace->is_borrowed = workspace->is_full_screen = false;
  workspace_activate(workspace, view, workspace->before_borrowing);
}

bool workspace_act(Workspace *workspace, View *view, Action action) {
  const bool in_help = view->active == PANE_HELP;
  const PaneId current = in_help ? workspace->before_help : view->active;
  if (in_help && (action == ACTION_HELP || action == ACTION_CANCEL))
    workspace_activate(workspace, view, current);
  else if (action >= ACTION_SHOW_BLOCKS && action <= ACTION_HELP)
    workspace_activate(workspace, view, (PaneId)(action - ACTION_SHOW_BLOCKS));
  else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
    workspace_activate(workspace, view,
                       (current + (action == ACTION_NEXT_PANE ? 1 : PANE_HELP - 1)) % PANE_HELP);
  else if (workspace->is_borrowed && (action == ACTION_FULL_SCREEN || action == ACTION_CANCEL))
    workspace_give_screen_back(workspace, view);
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
