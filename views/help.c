// The keys that matter now, the words and marks of the screen, and every action with the keys that are bound
// to it.
#include "views/first_keys.h"
#include "views/pane.h"
#include "views/rows.h"

enum { TERM_WIDTH = 14, KEYS_WIDTH = 20, NAME_WIDTH = 18, ROOM_FOR_NAMES = 100 };

typedef struct {
  const char *heading;  // the row has nothing else
  uint32_t glyph;       // or 0
  Style style;          // of the glyph and the term
  Text term;            // keys, or a word
  int term_width;
  const char *name;  // of an action, or NULL
  const char *meaning;
} Entry;

static void entry_deinit(Entry *entry) { text_free(&entry->term); }
#define AUTO_ENTRY __attribute__((cleanup(entry_deinit)))

static Entry entry_of(const char *term, Style style, const char *meaning) {
  Entry entry = {.style = style, .term_width = TERM_WIDTH, .meaning = meaning};
  text_add(&entry.term, term);
  return entry;
}

static size_t count_first_keys(const View *view) { return first_keys_for(view).count; }

static Entry first_key_entry(const View *view, size_t at) {
  const FirstKey *key = first_keys_for(view).keys[at];
  return entry_of(first_key_names(view, key).text, BOLD(ROLE_ACCENT), key->meaning);
}

static const char *const words[][2] = {
    {"thread", "runs the kernel once, with its own variables and threadIdx"},
    {"warp", "32 threads of a block, which run each instruction together"},
    {"lane", "a thread's place in its warp, from 0 to 31"},
    {"block", "up to 1,024 threads that share memory and __syncthreads()"},
    {"SM", "one of the GPU's processors; a block stays on one to its end"},
    {"focus", "the thread that all panes are about; the top line names it"},
    {"SASS", "the GPU's machine code"}};

static size_t count_words(const View *view __attribute__((unused))) { return COUNT_OF(words); }

static Entry word_entry(const View *view __attribute__((unused)), size_t at) {
  return entry_of(words[at][0], BOLD(ROLE_TEXT), words[at][1]);
}

static size_t count_marks(const View *view __attribute__((unused))) { return STATE_COUNT + 1; }

static Entry mark_entry(const View *view, size_t at) {
  static const char *const meanings[STATE_COUNT] = {
      [STATE_ABSENT] = "not started, or finished",
      [STATE_ELSEWHERE] = "none of the others",
      [STATE_BARRIER] = "waits for the rest of its block",
      [STATE_BREAKPOINT] = "stands at a breakpoint",
      [STATE_DIVERGED] = "its warp's lanes are at different places",
      [STATE_WAITING] = "waits for an mbarrier, a lock or the rest of its warp",
      [STATE_FAULT] = "is to blame for the fault or the hang"};
  if (at == STATE_COUNT)
    return entry_of("8:1", BOLD(ROLE_TEXT), "eight share a cell, which shows the topmost of these states");
  const ThreadState state = (ThreadState)(STATE_COUNT - 1 - at);
  Entry entry = entry_of(state_word(view->snapshot, state), PLAIN(state_role(state)), meanings[state]);
  entry.glyph = state_glyph(state);
  return entry;
}

// The way to the list of commands comes first, and the user's bindings to commands last.
static size_t count_actions(const View *view) {
  size_t count = ACTION_COUNT;
  VEC_EACH (binding, view->keymap->bindings) count += binding->command != NULL;
  return count;
}

static Entry action_entry(const View *view, size_t at) {
  Entry entry = {.style = BOLD(ROLE_ACCENT), .term_width = KEYS_WIDTH};
  if (at == ACTION_NONE) {
    text_add(&entry.term, view_typed(view, "help").text);
    entry.name = "";
    entry.meaning = "lists the commands; help COMMAND explains one";
  } else if (at < ACTION_COUNT) {
    keymap_list_keys(view->keymap, (Action)at, &entry.term);
    entry.name = action_info((Action)at)->name;
    entry.meaning = action_info((Action)at)->description;
  } else {
    size_t row = ACTION_COUNT;
    VEC_EACH (binding, view->keymap->bindings) {
      if (!binding->command || row++ != at) continue;
      text_add(&entry.term, key_name(binding->key).text);
      entry.name = "command";
      entry.meaning = binding->command;
    }
  }
  return entry;
}

// Each has a heading, its rows, and an empty row.
static const struct {
  const char *heading;  // NULL for that of the first keys
  size_t (*count)(const View *view);
  Entry (*entry)(const View *view, size_t at);
} sections[] = {{NULL, count_first_keys, first_key_entry},
                {"Words", count_words, word_entry},
                {"Marks in the maps", count_marks, mark_entry},
                {"All keys", count_actions, action_entry}};

static uint64_t count_rows(const View *view) {
  uint64_t count = 0;
  for (size_t at = 0; at < COUNT_OF(sections); at++) count += sections[at].count(view) + 2;
  return count - 1;
}

static Entry entry_in_row(const View *view, uint64_t row) {
  for (size_t at = 0; at < COUNT_OF(sections); at++) {
    const size_t count = sections[at].count(view);
    if (!row) return (Entry){.heading = at ? sections[at].heading : first_keys_for(view).heading};
    if (row <= count) return sections[at].entry(view, row - 1);
    if (row == count + 1) break;
    row -= count + 2;
  }
  return (Entry){.heading = ""};
}

static bool shows_name(const View *view, const Entry *entry) {
  if (!entry->name) return false;
  return view->cursors[PANE_HELP].width >= ROOM_FOR_NAMES ||
         (search_find(view, entry->name) && !search_find(view, entry->meaning));
}

static int draw_row(const View *view, Canvas line, int left, uint64_t row) {
  AUTO_ENTRY Entry entry = entry_in_row(view, row);
  if (entry.heading)
    return canvas_text(line, left + 1, 0, entry.heading,
                       (Style){.role = ROLE_TEXT, .bold = true, .underline = true});

  int x = left + 1;
  if (entry.glyph) x = canvas_put(line, x, 0, entry.glyph, entry.style) + 1;
  x = canvas_text(line, x, 0, text_string(&entry.term), entry.style);
  x = MAX(x, left + 1 + entry.term_width) + 1;
  if (shows_name(view, &entry))
    x = MAX(canvas_text(line, x, 0, entry.name, PLAIN(ROLE_DIM)), x + NAME_WIDTH) + 1;
  return canvas_text(line, x, 0, entry.meaning, PLAIN(ROLE_TEXT));
}

static void draw(View *view, Canvas canvas, Text *title) {
  const Cursor *cursor = &view->cursors[PANE_HELP];
  rows_draw(view, PANE_HELP, canvas, count_rows(view), draw_row, title);
  if (cursor->top + (uint64_t)canvas.height < cursor->count) title_add(title, "more below");
}

// It lasts until the next call.
static const char *row_text(const View *view, uint64_t row) {
  static Text text;
  AUTO_ENTRY Entry entry = entry_in_row(view, row);
  if (entry.heading) return entry.heading;
  text_truncate(&text, 0);
  text_printf(&text, "%-*s ", entry.term_width, text_string(&entry.term));
  if (entry.name) text_printf(&text, "%-*s ", NAME_WIDTH, entry.name);
  text_add(&text, entry.meaning);
  return text.data;
}

const Pane help_pane = {
    .draw = draw, .row_text = row_text, .scrolls_only = true, .hints = {ACTION_PAGE_DOWN, ACTION_SEARCH}};
