#include "tui/screen/action_list.h"

#include <strings.h>

enum { NAME_WIDTH = 18, MOST_KEYS_WIDTH = 20 };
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
  list->entries.count = 0;
  for (int rank = IS_NAMED; rank < IS_NOWHERE; rank++)
    VEC_EACH (entry, all)
      if (entry->rank == rank) VEC_PUSH(list->entries, *entry);
  chooser_reset(&list->chooser, list->entries.count);
}

const ListedAction *action_list_choice(const ActionList *list) {
  return list->entries.count ? &list->entries.items[list->chooser.cursor.at] : NULL;
}

static void draw_row(const ListedAction *entry, const Keymap *keymap, Canvas row, int keys_width,
                     bool is_chosen) {
  AUTO_FREE char *keys = keys_of(entry, keymap);
  int x = canvas_left(row, 0, 0, NAME_WIDTH, name_of(entry), (Style){.role = ROLE_TEXT, .bold = is_chosen});
  x = canvas_left(row, x + 1, 0, keys_width, keys, BOLD(ROLE_ACCENT));
  canvas_left(row, x + 1, 0, row.width, description_of(entry), PLAIN(is_chosen ? ROLE_TEXT : ROLE_DIM));
}

void action_list_draw(ActionList *list, const Keymap *keymap, Canvas canvas) {
  const ChooserWords words = {
      .title = "Actions", .advice = "Enter runs it", .absence = "No action has those words."};
  const Canvas rows = chooser_draw_box(&list->chooser, canvas, words);
  int keys_width = 0;
  VEC_EACH (entry, list->entries) {
    AUTO_FREE char *keys = keys_of(entry, keymap);
    keys_width = MAX(keys_width, MIN(text_width(keys) + 1, MOST_KEYS_WIDTH));
  }
  const Cursor *cursor = &list->chooser.cursor;
  for (int y = 0; y < rows.height && cursor->top + (uint64_t)y < cursor->count; y++) {
    const uint64_t at = cursor->top + (uint64_t)y;
    draw_row(&list->entries.items[at], keymap, canvas_part(rows, (Rect){0, y, rows.width, 1}), keys_width,
             at == cursor->at);
  }
  chooser_draw_choice(&list->chooser, canvas);
}

void action_list_deinit(ActionList *list) { VEC_FREE(list->entries); }
