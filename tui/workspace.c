#include "tui/workspace.h"

#include "views/pane.h"

typedef enum { ARM_UP = 1, ARM_DOWN = 2, ARM_LEFT = 4, ARM_RIGHT = 8, ARM_SETS = 16 } Arm;

static const uint32_t joints[ARM_SETS] = {' ',  U'│', U'│', U'│', U'─', U'┘', U'┐', U'┤',
                                          U'─', U'└', U'┌', U'├', U'─', U'┴', U'┬', U'┼'};

void workspace_init(Workspace *workspace) {
  *workspace = (Workspace){.raised = {[PANE_WARPS] = 1, [PANE_SOURCE] = 2}, .clock = 2};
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

static Label tab_key(const View *view, PaneId pane) {
  const Key key = keymap_key_for(view->keymap, SCOPE_GLOBAL, action_showing(pane));
  return key.code ? label_format("%s ", key_name(key).text) : (Label){""};
}

static int tab_width(const View *view, PaneId pane, int name_length) {
  return text_width(tab_key(view, pane).text) + MIN(name_length, text_width(pane_of(pane)->name));
}

// The hidden tabs' names shrink until all fit.
static int hidden_name_length(const View *view, const Box *box, PaneId top) {
  static const int lengths[] = {INT32_MAX, 4, 3};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    int width = 0;
    for (PaneId pane = box->first; pane <= box->last; pane++)
      width += tab_width(view, pane, pane == top ? INT32_MAX : lengths[i]) + 1;
    if (width <= box->frame.width - 2) return lengths[i];
  }
  return 0;
}

// A title's parts are separated by tabs, and are dropped from the end if there is no room.
static int draw_title(Canvas bar, int x, const char *title, int room) {
  for (const char *part = title; *part;) {
    AUTO_FREE char *text = xstrndup(part, strcspn(part, "\t"));
    const int width = text_width(text) + (part == title ? 1 : 2);
    if (width > room && (part != title || room < 10)) break;
    const int start = canvas_text(bar, x, 0, part == title ? " " : ", ", PLAIN(ROLE_DIM));
    x = canvas_left(bar, start, 0, MIN(width, room) - (start - x), text,
                    PLAIN(part == title ? ROLE_TEXT : ROLE_DIM));
    room -= width;
    part += strlen(text) + (part[strlen(text)] != '\0');
  }
  return x;
}

static void draw_tabs(Workspace *workspace, const View *view, Canvas screen, const Box *box, PaneId top,
                      const char *title) {
  const Canvas bar = canvas_part(screen, (Rect){box->frame.x + 1, box->frame.y, box->frame.width - 2, 1});
  const int length = hidden_name_length(view, box, top);
  int room = bar.width + 1, x = 0;
  for (PaneId pane = box->first; pane <= box->last; pane++)
    room -= tab_width(view, pane, pane == top ? INT32_MAX : length) + 1;
  for (PaneId pane = box->first; pane <= box->last; pane++) {
    const int start = x;
    const Label key = tab_key(view, pane);
    x = canvas_printf(bar, x, 0, PLAIN(ROLE_ACCENT), "%.*s", (int)strlen(key.text) - (pane != top && !length),
                      key.text);
    const Style style = pane != top ? PLAIN(ROLE_DIM)
                                    : (Style){.role = pane == view->active ? ROLE_ACCENT : ROLE_TEXT,
                                              .bold = true,
                                              .reverse = pane == view->active};
    x = canvas_printf(bar, x, 0, style, "%.*s", pane == top ? INT32_MAX : length, pane_of(pane)->name);
    if (pane == top) x = draw_title(bar, x, title, room);
    workspace->tabs[pane] = (Rect){box->frame.x + 1 + start, box->frame.y, x - start, 1};
    x = canvas_put(bar, x, 0, ' ', PLAIN(ROLE_DIM));
    if (room > text_width(title) + 2 * (int)(box->last - box->first) + 4 && pane < box->last)
      x = canvas_put(bar, x + 1, 0, ' ', PLAIN(ROLE_DIM));
  }
}

void workspace_draw(Workspace *workspace, View *view, Canvas screen) {
  memset(workspace->tabs, 0, sizeof workspace->tabs);
  memset(workspace->insides, 0, sizeof workspace->insides);
  view->request.variables.count = view->request.shared.rows.count = view->request.memory.rows.count = 0;
  view->request.wants_host_rows = false;
  if (screen.width < 8 || screen.height < 5) return;
  const Layout layout =
      layout_for(screen.width, screen.height,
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
    draw_tabs(workspace, view, screen, box, top, text_string(&title));
  }
}

void workspace_reveal(Workspace *workspace, PaneId pane) { workspace->raised[pane] = ++workspace->clock; }

void workspace_activate(Workspace *workspace, View *view, PaneId pane) {
  if (view->active != PANE_HELP) workspace->before_help = view->active;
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
  else if (action == ACTION_FULL_SCREEN || (action == ACTION_CANCEL && workspace->is_full_screen))
    workspace->is_full_screen = !workspace->is_full_screen;
  else
    return false;
  return true;
}

void workspace_click(Workspace *workspace, View *view, int x, int y) {
  for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
    const Rect inside = workspace->insides[pane];
    if (rect_contains(workspace->tabs[pane], x, y) || rect_contains(inside, x, y))
      workspace_activate(workspace, view, pane);
    if (rect_contains(inside, x, y)) pane_click(view, pane, x - inside.x, y - inside.y);
  }
}

void workspace_scroll(const Workspace *workspace, View *view, int x, int y, int rows) {
  for (PaneId pane = 0; pane < PANE_COUNT; pane++)
    if (rect_contains(workspace->insides[pane], x, y)) pane_scroll(view, pane, rows);
}
