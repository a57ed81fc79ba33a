// The glyphs, and every action with the keys that are bound to it now.
#include "views/pane.h"

enum { KEYS_WIDTH = 20, NAME_WIDTH = 18, HEAD_ROWS = STATE_COUNT + 3 };

static const char *const meanings[STATE_COUNT] = {"not started, or finished",
                                                  "none of the others",
                                                  "waits for the rest of its block",
                                                  "stopped the GPU",
                                                  "its warp's lanes are at different places",
                                                  "its warp raised an exception"};

// The bindings to commands come after the actions.
static const Binding *command_binding(const Keymap *keymap, uint64_t number) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->command && !number--) return binding;
  return NULL;
}

static void draw_entry(Canvas canvas, int y, const char *keys, const char *name, const char *description) {
  const int x = canvas_left(canvas, 1, y, KEYS_WIDTH, keys, BOLD(ROLE_ACCENT)) + 1;
  const bool has_room = canvas.width >= 100;
  if (has_room) canvas_text(canvas, x, y, name, PLAIN(ROLE_DIM));
  canvas_left(canvas, x + (has_room ? NAME_WIDTH + 1 : 0), y, canvas.width, description, PLAIN(ROLE_TEXT));
}

static void draw_row(const View *view, Canvas canvas, int y, uint64_t row) {
  const Action action = (Action)(row - HEAD_ROWS + 1);
  if (row < STATE_COUNT) {
    const ThreadState state = (ThreadState)(STATE_COUNT - 1 - row);
    canvas_put(canvas, 1, y, state_glyph(state), PLAIN(state_role(state)));
    canvas_text(canvas, 3, y, state_name(state), PLAIN(state_role(state)));
    canvas_text(canvas, KEYS_WIDTH + 2, y, meanings[state], PLAIN(ROLE_TEXT));
  } else if (row == STATE_COUNT) {
    draw_entry(canvas, y, "8:1", "", "eight share a cell, which shows the topmost of these states");
  } else if (row == STATE_COUNT + 1) {
    draw_entry(canvas, y, view_typed(view, "help").text, "", "lists the commands; help COMMAND explains one");
  } else if (row >= HEAD_ROWS && action < ACTION_COUNT) {
    AUTO_FREE Text keys = {0};
    keymap_list_keys(view->keymap, action, &keys);
    draw_entry(canvas, y, text_string(&keys), action_info(action)->name, action_info(action)->description);
  } else if (row >= HEAD_ROWS) {
    const Binding *binding = command_binding(view->keymap, action - ACTION_COUNT);
    draw_entry(canvas, y, key_name(binding->key).text, "command", binding->command);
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

static const char *row_text(const View *view, uint64_t row) {
  (void)view;
  return row >= HEAD_ROWS && row - HEAD_ROWS + 1 < ACTION_COUNT
             ? action_info((Action)(row - HEAD_ROWS + 1))->description
             : "";
}

const Pane help_pane = {.name = "Help",
                        .draw = draw,
                        .row_text = row_text,
                        .scrolls_only = true,
                        .hints = {ACTION_PAGE_DOWN, ACTION_SEARCH}};
