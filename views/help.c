// The glyphs, and every action with the keys that are bound to it now.
#include <stdio.h>

#include "views/pane.h"

enum { KEYS_WIDTH = 20, NAME_WIDTH = 18, HEAD_ROWS = STATE_COUNT + 3 };

static const char *const meanings[STATE_COUNT] = {"not started, or finished",
                                                  "none of the others",
                                                  "waits for the rest of its block",
                                                  "stands at a breakpoint",
                                                  "its warp's lanes are at different places",
                                                  "waits for an mbarrier, a lock or the rest of its warp",
                                                  "is to blame for the fault or the hang"};

// The bindings to commands come after the actions.
static const Binding *command_binding(const Keymap *keymap, uint64_t number) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->command && !number--) return binding;
  return NULL;
}

// A state's row has its name for keys.
typedef struct {
  char keys[4 * KEYS_WIDTH];
  const char *name, *description;
} Entry;

static ThreadState state_in_row(uint64_t row) { return (ThreadState)(STATE_COUNT - 1 - row); }

static Entry entry_of(const char *keys, const char *name, const char *description) {
  Entry entry = {.name = name, .description = description};
  snprintf(entry.keys, sizeof entry.keys, "%s", keys);
  return entry;
}

static Entry entry_in_row(const View *view, uint64_t row) {
  if (row < STATE_COUNT) return entry_of(state_name(state_in_row(row)), "", meanings[state_in_row(row)]);
  if (row == STATE_COUNT)
    return entry_of("8:1", "", "eight share a cell, which shows the topmost of these states");
  if (row == STATE_COUNT + 1)
    return entry_of(view_typed(view, "help").text, "", "lists the commands; help COMMAND explains one");
  if (row < HEAD_ROWS) return entry_of("", "", "");
  const Action action = (Action)(row - HEAD_ROWS + 1);
  if (action >= ACTION_COUNT) {
    const Binding *binding = command_binding(view->keymap, action - ACTION_COUNT);
    return entry_of(key_name(binding->key).text, "command", binding->command);
  }
  AUTO_FREE Text keys = {0};
  keymap_list_keys(view->keymap, action, &keys);
  return entry_of(text_string(&keys), action_info(action)->name, action_info(action)->description);
}

static void draw_row(const View *view, Canvas canvas, int y, uint64_t row) {
  const Entry entry = entry_in_row(view, row);
  if (row < STATE_COUNT) {
    const ThreadState state = state_in_row(row);
    canvas_put(canvas, 1, y, state_glyph(state), PLAIN(state_role(state)));
    canvas_text(canvas, 3, y, entry.keys, PLAIN(state_role(state)));
    canvas_text(canvas, KEYS_WIDTH + 2, y, entry.description, PLAIN(ROLE_TEXT));
  } else {
    const int x = canvas_left(canvas, 1, y, KEYS_WIDTH, entry.keys, BOLD(ROLE_ACCENT)) + 1;
    const bool has_room = canvas.width >= 100;
    if (has_room) canvas_text(canvas, x, y, entry.name, PLAIN(ROLE_DIM));
    canvas_left(canvas, x + (has_room ? NAME_WIDTH + 1 : 0), y, canvas.width, entry.description,
                PLAIN(ROLE_TEXT));
  }
  search_highlight(view, canvas, 0, y);
}

static void draw(View *view, Canvas canvas, Text *title) {
  Cursor *cursor = &view->cursors[PANE_HELP];
  uint64_t count = HEAD_ROWS + ACTION_COUNT - 1;
  VEC_EACH (binding, view->keymap->bindings) count += binding->command != NULL;
  cursor_clamp(cursor, count, canvas.height);
  if (cursor->top + (uint64_t)canvas.height < count) text_add(title, "more below");
  for (int y = 0; y < canvas.height && cursor->top + (uint64_t)y < count; y++)
    draw_row(view, canvas, y, cursor->top + (uint64_t)y);
}

// It lasts until the next call.
static const char *row_text(const View *view, uint64_t row) {
  static char text[512];
  const Entry entry = entry_in_row(view, row);
  snprintf(text, sizeof text, "%-*s %-*s %s", KEYS_WIDTH, entry.keys, NAME_WIDTH, entry.name,
           entry.description);
  return trim(text);
}

const Pane help_pane = {
    .draw = draw, .row_text = row_text, .scrolls_only = true, .hints = {ACTION_PAGE_DOWN, ACTION_SEARCH}};
