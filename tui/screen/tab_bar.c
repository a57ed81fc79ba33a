#include "tui/screen/tab_bar.h"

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
    width +=
        text_width(tab_key(bar->view, bar->order[from]).text) + text_width(pane_name(bar->order[from])) + 1;
  return width;
}

// A title's parts are separated by tabs, and are dropped from the end if there is no room. Only the first is
// ever cut short.
static int draw_title(Canvas line, int x, const char *title, int room) {
  AUTO_FREE char *parts = xstrdup(title);
  for (char *rest = parts; rest && *rest;) {
    const bool is_first = rest == parts;
    const char *part = strsep(&rest, "\t"), *separator = is_first ? " " : ", ";
    const int width = text_width(separator) + text_width(part);
    if (width > room && (!is_first || room < SHORTEST_TITLE)) break;
    x = canvas_text(line, x, 0, separator, PLAIN(ROLE_DIM));
    x = canvas_left(line, x, 0, MIN(width, room) - text_width(separator), part,
                    PLAIN(is_first ? ROLE_TEXT : ROLE_DIM));
    room -= width;
  }
  return x;
}

static Style tab_style(const Bar *bar, PaneId pane) {
  if (pane != bar->top) return PLAIN(ROLE_DIM);
  if (pane != bar->view->active) return BOLD(ROLE_TEXT);
  return (Style){.role = ROLE_ACCENT, .bold = true, .reverse = true};
}

// Draws the tabs [from, to) on row `y`, and says how many are left if `counts_rest`.
static void draw_tabs(const Bar *bar, int y, int from, int to, bool counts_rest) {
  const View *view = bar->view;
  const int left = bar->box->frame.x + 1;
  const Canvas line = canvas_part(bar->screen, (Rect){left, y, bar->box->frame.width - 2, 1});
  const int room = line.width + 1 - tabs_width(bar, from, to) - (counts_rest ? COUNTER_WIDTH : 0);
  // With room to spare, a piece of the border shows between two tabs.
  const int title_width = from ? 0 : draw_title((Canvas){.width = line.width}, 0, bar->title, room);
  const bool is_roomy = room > title_width + 2 * (to - from - 1);
  int x = 0;
  for (int at = from; at < to; at++) {
    const PaneId pane = bar->order[at];
    const int start = x;
    x = canvas_text(line, x, 0, tab_key(view, pane).text, PLAIN(ROLE_ACCENT));
    x = canvas_text(line, x, 0, pane_name(pane), tab_style(bar, pane));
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

// The lower border takes as many as it can, which leaves room for the title on the upper one.
static void draw_on_both_borders(const Bar *bar, int upper, int lower, int room) {
  int split = 1;
  while (fitting(bar, split, room) < bar->count) split++;
  const int for_title = MIN(draw_title((Canvas){.width = room}, 0, bar->title, room), room / 2);
  split = CLAMP(split, 1, fitting(bar, 0, room - for_title));
  draw_tabs(bar, upper, 0, split, false);
  if (fitting(bar, split, room) == bar->count)
    draw_tabs(bar, lower, split, bar->count, false);
  else
    draw_tabs(bar, lower, split, fitting(bar, split, room - COUNTER_WIDTH), true);
}

static void order_from(Bar *bar, int first) {
  for (int at = 0; at < bar->count; at++) bar->order[at] = bar->box->panes[(first + at) % bar->count];
}

void tab_bar_draw(const View *view, Canvas screen, const Box *box, PaneId top, const char *title,
                  Rect *tabs) {
  Bar bar = {.view = view, .screen = screen, .box = box, .top = top, .title = title, .count = box->count};
  bar.tabs = tabs;
  const int room = box->frame.width - 1, upper = box->frame.y, lower = upper + box->frame.height - 1;
  order_from(&bar, 0);
  if (fitting(&bar, 0, room) == bar.count || bar.count == 1) {
    draw_tabs(&bar, upper, 0, bar.count, false);
    return;
  }
  order_from(&bar, box_find(box, top));
  // Any other box's lower border has the tabs of the box below.
  const bool is_lowest = lower == screen.height - 2;
  if (is_lowest)
    draw_on_both_borders(&bar, upper, lower, room);
  else
    draw_tabs(&bar, upper, 0, MAX(1, fitting(&bar, 0, room - COUNTER_WIDTH)), true);
}
