#include "tui/tab_bar.h"

#include "views/pane.h"

// As in "+12", which stands for the tabs that have no room.
enum { COUNTER_WIDTH = 3, SHORTEST_TITLE = 10 };

typedef struct {
  const View *view;
  Canvas screen;
  const Box *box;
  PaneId top;
  const char *title;
  Rect *tabs;
  PaneId order[PANE_COUNT];
  int count;
} Bar;

static Label tab_key(const View *view, PaneId pane) {
  const Key key = keymap_key_for(view->keymap, SCOPE_GLOBAL, action_showing(pane));
  return key.code ? label_format("%s ", key_name(key).text) : (Label){""};
}

// Of the tabs [from, to), with a space after each.
static int tabs_width(const Bar *bar, int from, int to) {
  int width = 0;
  for (; from < to; from++)
    width += text_width(tab_key(bar->view, bar->order[from]).text) +
             text_width(pane_of(bar->order[from])->name) + 1;
  return width;
}

// A title's parts are separated by tabs, and are dropped from the end if there is no room.
static int draw_title(Canvas line, int x, const char *title, int room) {
  for (const char *part = title; *part;) {
    AUTO_FREE char *text = xstrndup(part, strcspn(part, "\t"));
    const int width = text_width(text) + (part == title ? 1 : 2);
    if (width > room && (part != title || room < SHORTEST_TITLE)) break;
    const int start = canvas_text(line, x, 0, part == title ? " " : ", ", PLAIN(ROLE_DIM));
    x = canvas_left(line, start, 0, MIN(width, room) - (start - x), text,
                    PLAIN(part == title ? ROLE_TEXT : ROLE_DIM));
    room -= width;
    part += strlen(text) + (part[strlen(text)] != '\0');
  }
  return x;
}

// Draws the tabs [from, to) on row `y`, and says how many are left if `counts_rest`.
static void draw_tabs(const Bar *bar, int y, int from, int to, bool counts_rest) {
  const View *view = bar->view;
  const int left = bar->box->frame.x + 1;
  const Canvas line = canvas_part(bar->screen, (Rect){left, y, bar->box->frame.width - 2, 1});
  const int room = line.width + 1 - tabs_width(bar, from, to) - (counts_rest ? COUNTER_WIDTH : 0);
  const bool is_roomy = room > (from ? 0 : text_width(bar->title)) + 2 * (to - from - 1);
  int x = 0;
  for (int at = from; at < to; at++) {
    const PaneId pane = bar->order[at];
    const int start = x;
    const Style style = pane != bar->top ? PLAIN(ROLE_DIM)
                                         : (Style){.role = pane == view->active ? ROLE_ACCENT : ROLE_TEXT,
                                                   .bold = true,
                                                   .reverse = pane == view->active};
    x = canvas_text(line, x, 0, tab_key(view, pane).text, PLAIN(ROLE_ACCENT));
    x = canvas_text(line, x, 0, pane_of(pane)->name, style);
    if (pane == bar->top) x = draw_title(line, x, bar->title, room);
    bar->tabs[pane] = (Rect){left + start, y, x - start, 1};
    x = canvas_put(line, x, 0, ' ', PLAIN(ROLE_DIM));
    if (is_roomy && at + 1 < to) x = canvas_put(line, x + 1, 0, ' ', PLAIN(ROLE_DIM));
  }
  if (!counts_rest) return;
  // A click on the count brings up the first of them.
  const int end = canvas_printf(line, x, 0, PLAIN(ROLE_DIM), "+%d ", bar->count - to);
  bar->tabs[bar->order[to]] = (Rect){left + x, y, MIN(end, line.width) - x, 1};
}

// Where the tabs that start at `from` and fit in the room end.
static int fitting(const Bar *bar, int from, int room) {
  int to = from;
  while (to < bar->count && tabs_width(bar, from, to + 1) <= room) to++;
  return to;
}

void tab_bar_draw(const View *view, Canvas screen, const Box *box, PaneId top, const char *title,
                  Rect *tabs) {
  Bar bar = {view, screen, box, top, title, NULL, {0}, (int)(box->last - box->first) + 1};
  bar.tabs = tabs;
  const int room = box->frame.width - 1, upper = box->frame.y, lower = upper + box->frame.height - 1;
  for (int at = 0; at < bar.count; at++) bar.order[at] = box->first + (PaneId)at;
  if (fitting(&bar, 0, room) == bar.count || bar.count == 1) {
    draw_tabs(&bar, upper, 0, bar.count, false);
    return;
  }
  for (int at = 0; at < bar.count; at++)
    bar.order[at] = box->first + (top - box->first + (PaneId)at) % (PaneId)bar.count;
  // Any other box's lower border has the tabs of the box below.
  if (lower != screen.height - 2) {
    draw_tabs(&bar, upper, 0, MAX(1, fitting(&bar, 0, room - COUNTER_WIDTH)), true);
    return;
  }
  // The lower border takes as many as it can, which leaves room for the title.
  const int fullest = MAX(1, fitting(&bar, 0, room));
  int split = 1;
  while (fitting(&bar, split, room) < bar.count) split++;
  if (split > fullest) split = MAX(1, fitting(&bar, 0, room - MIN((int)strcspn(title, "\t") + 1, room / 2)));
  const bool has_all = fitting(&bar, split, room) == bar.count;
  draw_tabs(&bar, upper, 0, split, false);
  draw_tabs(&bar, lower, split, has_all ? bar.count : fitting(&bar, split, room - COUNTER_WIDTH), !has_all);
}
