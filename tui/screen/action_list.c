#include "tui/screen/action_list.h"

#include <strings.h>

#include "views/pane.h"

enum { MOST_ROWS = 12, MARGIN = 2, NAME_WIDTH = 18, MOST_KEYS_WIDTH = 20 };
enum { IS_NAMED, STARTS_NAME, IS_IN_NAME, IS_ELSEWHERE, IS_NOWHERE };

static const char *name_of(const ListedAction *entry) {
  return entry->command ? "command" : action_info(entry->action)->name;
}

static const char *description_of(const ListedAction *entry) {
  return entry->command ? entry->command->command : action_info(entry->action)->description;
}

static char *keys_of(const ListedAction *entry, const Keymap *keymap) {
  Text keys = {0};
  if (entry->command)
    text_add(&keys, key_name(entry->command->key).text);
  else
    keymap_list_keys(keymap, entry->action, &keys);
  return text_take(&keys);
}

static int rank_of(const ListedAction *entry, const Keymap *keymap, const char *query) {
  const char *name = name_of(entry);
  AUTO_FREE char *words = xstrdup(query), *keys = keys_of(entry, keymap);
  AUTO_FREE Text joined = {0};
  bool is_in_name = true;
  for (char *cursor = words, *word; (word = next_word(&cursor));) {
    text_printf(&joined, "%s%s", joined.length ? "-" : "", word);
    if (strcasestr(name, word)) continue;
    if (!strcasestr(description_of(entry), word) && !strcasestr(keys, word)) return IS_NOWHERE;
    is_in_name = false;
  }
  if (strncasecmp(name, text_string(&joined), joined.length) == 0)
    return name[joined.length] ? STARTS_NAME : IS_NAMED;
  return is_in_name ? IS_IN_NAME : IS_ELSEWHERE;
}

void action_list_search(ActionList *list, const Keymap *keymap, const char *query) {
  AUTO_FREE VEC(ListedAction) all = {0};
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
    if (action != ACTION_LIST_ACTIONS) VEC_PUSH(all, (ListedAction){.action = action});
  VEC_EACH (binding, keymap->bindings)
    if (binding->command) VEC_PUSH(all, (ListedAction){.command = binding});
  VEC_EACH (entry, all) entry->rank = rank_of(entry, keymap, query);
  list->entries.count = list->cursor.at = list->cursor.top = 0;
  for (int rank = IS_NAMED; rank < IS_NOWHERE; rank++)
    VEC_EACH (entry, all)
      if (entry->rank == rank) VEC_PUSH(list->entries, *entry);
}

void action_list_move(ActionList *list, int rows) {
  list->cursor.at = (uint64_t)CLAMP((int64_t)list->cursor.at + rows, 0, (int64_t)list->entries.count - 1);
}

bool action_list_key(ActionList *list, Key key) {
  const int page = MAX(1, list->area.height);
  switch (key.code) {
    case NAMED_UP: action_list_move(list, -1); return true;
    case NAMED_DOWN: action_list_move(list, 1); return true;
    case NAMED_TAB: action_list_move(list, key.shift ? -1 : 1); return true;
    case NAMED_PAGE_UP: action_list_move(list, -page); return true;
    case NAMED_PAGE_DOWN: action_list_move(list, page); return true;
    default: return false;
  }
}

bool action_list_click(ActionList *list, int x, int y) {
  const uint64_t at = list->cursor.top + (uint64_t)(y - list->area.y);
  if (!rect_contains(list->area, x, y) || at >= list->entries.count) return false;
  list->cursor.at = at;
  return true;
}

const ListedAction *action_list_choice(const ActionList *list) {
  return list->cursor.at < list->entries.count ? &list->entries.items[list->cursor.at] : NULL;
}

static void draw_row(const ListedAction *entry, const Keymap *keymap, Canvas row, int keys_width,
                     bool is_chosen) {
  AUTO_FREE char *keys = keys_of(entry, keymap);
  if (is_chosen) canvas_put(row, 0, 0, U'▶', BOLD(ROLE_GOOD));
  int x = canvas_left(row, 2, 0, NAME_WIDTH, name_of(entry), (Style){.role = ROLE_TEXT, .bold = is_chosen});
  x = canvas_left(row, x + 1, 0, keys_width, keys, BOLD(ROLE_ACCENT));
  canvas_left(row, x + 1, 0, row.width, description_of(entry), PLAIN(is_chosen ? ROLE_TEXT : ROLE_DIM));
  if (is_chosen) canvas_shade(row, (Rect){0, 0, row.width, 1}, SHADE_CURSOR);
}

void action_list_draw(ActionList *list, const Keymap *keymap, Canvas canvas) {
  const size_t count = list->entries.count;
  const int rows = MIN(CLAMP((int)count, 1, MOST_ROWS), canvas.height - 2);
  if (rows < 1) return;
  const Canvas box = canvas_part(canvas, (Rect){0, canvas.height - rows - 2, canvas.width, rows + 2});
  list->area = (Rect){MARGIN, canvas.height - rows - 1, canvas.width - 2 * MARGIN, rows};
  const Canvas inside = canvas_part(canvas, list->area);
  canvas_frame(box, ROLE_ACCENT);
  const int x = canvas_text(box, 1, 0, " Actions ", BOLD(ROLE_ACCENT));
  if (count)
    canvas_printf(box, x, 0, PLAIN(ROLE_DIM), "%lu of %zu; Enter runs it ", list->cursor.at + 1, count);
  else
    canvas_text(inside, 0, 0, "No action has those words.", PLAIN(ROLE_DIM));
  cursor_fit(&list->cursor, count, rows);
  int keys_width = 0;
  VEC_EACH (entry, list->entries) {
    AUTO_FREE char *keys = keys_of(entry, keymap);
    keys_width = MAX(keys_width, MIN(text_width(keys) + 1, MOST_KEYS_WIDTH));
  }
  for (int y = 0; y < rows && list->cursor.top + (uint64_t)y < count; y++) {
    const uint64_t at = list->cursor.top + (uint64_t)y;
    draw_row(&list->entries.items[at], keymap, canvas_part(inside, (Rect){0, y, inside.width, 1}), keys_width,
             at == list->cursor.at);
  }
}

void action_list_deinit(ActionList *list) { VEC_FREE(list->entries); }
