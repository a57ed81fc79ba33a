// The operations behind each pane of keymaps/panes.h. Scrolling and search are written once, here.
#pragma once

#include "views/absence.h"
#include "views/view.h"

enum { MOST_HINTS = 6, FURTHEST_RIGHT = 1 << 20 };

typedef struct {
  // Also sets the cursor's count. `title` follows the name in the border.
  void (*draw)(View *view, Canvas canvas, Text *title);
  // The rest are optional. `act` gets an action first, and returns whether it took it.
  bool (*act)(View *view, Action action);
  // Makes a pane of PLACE_OVER_ALL a sheet: it covers only as many of the screen's last rows as this gives.
  int (*height_for)(View *view, int width);
  void (*click)(View *view, int x, int y);
  void (*cursor_moved)(View *view);
  void (*snapshot_changed)(View *view, const Snapshot *old);  // also while the pane is out of sight
  const char *(*row_text)(const View *view, uint64_t row);    // makes the pane searchable
  void (*copy)(const View *view, Text *text);                 // if it is more than the rows' text
  bool scrolls_only;                                          // it has no cursor
  bool shows_stop;                                            // it fades while the program runs
  Action hints[MOST_HINTS];
} Pane;

// Each is defined in its pane's file.
#define DECLARE_PANE(id, name, scope, operations, ...) extern const Pane operations;
PANES(DECLARE_PANE)
#undef DECLARE_PANE

const Pane *pane_of(PaneId id);
// As view_swap_snapshot, and then tells every pane.
void panes_take_snapshot(View *view, const Snapshot *snapshot, bool is_current);
void pane_draw(View *view, PaneId id, Canvas canvas, Text *title);
void pane_act(View *view, PaneId id, Action action);
void pane_click(View *view, PaneId id, int x, int y);
void pane_scroll(View *view, PaneId id, int rows);
// Adds what is at the cursor, or with no cursor, what is in view.
void pane_copy(const View *view, PaneId id, Text *text);

// Adds a part to a title. Where room is short, the last parts are dropped first.
void title_add(Text *title, const char *format, ...) PRINTF_LIKE(2, 3);

// Sets the row count, and scrolls so that the cursor is among the `rows` that are shown.
void cursor_fit(Cursor *cursor, uint64_t count, int rows);
// The same for a pane with no cursor.
void cursor_clamp(Cursor *cursor, uint64_t count, int rows);
// Keeps a pane from scrolling sideways past the end of its widest row, and says in its title how far it has.
void cursor_fit_sideways(Cursor *cursor, int widest, int room, Text *title);
// Moves to a row, and centres it unless it is well in view.
void cursor_jump(Cursor *cursor, uint64_t row);
// Shades the cursor's row, if the pane is the active one.
void cursor_draw(const View *view, PaneId id, Canvas canvas, int first_y);
// Where the search first matches in a text, or NULL.
const char *search_find(const View *view, const char *text);
// The column at which it first matches on a canvas's first row, or -1.
int search_column(const View *view, Canvas canvas);
// Marks what matches the search in one drawn row, from column `x` on.
void search_highlight(const View *view, Canvas canvas, int x, int y);
