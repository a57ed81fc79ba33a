#include "tui/screen/picker.h"

#include <ctype.h>

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

enum { KIND_WIDTH = 7, GAP = 2 };

typedef enum { IS_NAME, STARTS_NAME, IS_IN_NAME, IS_IN_WORDS, IS_SCATTERED, IS_NOWHERE } Closeness;

static bool has_in_order(const char *text, const char *letters) {
  for (; *letters && text; letters++) {
    text = strchr(text, *letters);
    if (text) text++;
  }
  return text;
}

// Scattered letters are looked for only in the bare name, since a long template has almost any.
static Closeness closeness_of(const CatalogueEntry *entry, const char *word) {
  if (!strstr(entry->bare_name, word)) {
    if (strstr(entry->words, word)) return IS_IN_WORDS;
    return has_in_order(entry->bare_name, word) ? IS_SCATTERED : IS_NOWHERE;
  }
  const char *colon = strrchr(entry->bare_name, ':'), *unscoped = colon ? colon + 1 : entry->bare_name;
  if (!starts_with(unscoped, word)) return IS_IN_NAME;
  return unscoped[strlen(word)] ? STARTS_NAME : IS_NAME;
}

// Cuts ":LINE" off the query, or the colon alone while the number has yet to be typed.
static uint32_t take_line(char *query) {
  char *colon = strrchr(trim(query), ':');
  uint64_t line = 0;
  if (!colon || (colon > query && colon[-1] == ':')) return 0;
  if (colon[1] && (!parse_number(colon + 1, &line) || line > UINT32_MAX)) return 0;
  *colon = '\0';
  return (uint32_t)line;
}

void picker_search(Picker *picker, const char *query) {
  AUTO_FREE char *lowered = xstrdup(query);
  for (char *at = lowered; *at; at++) *at = (char)tolower((unsigned char)*at);
  picker->line = take_line(lowered);
  AUTO_FREE VEC(const char *) words = {0};
  for (char *cursor = lowered, *word; (word = next_word(&cursor));) VEC_PUSH(words, word);

  // Among what is not the user's, a close match counts for more than having lines.
  VEC(const CatalogueEntry *) shelves[TIER_LIBRARY + 1][IS_NOWHERE] = {0};
  for (size_t at = 0; picker->catalogue && at < picker->catalogue->count; at++) {
    const CatalogueEntry *entry = &picker->catalogue->entries[at];
    // Only a file has lines to choose from.
    Closeness worst = picker->line && entry->symbol ? IS_NOWHERE : IS_NAME;
    for (size_t i = 0; i < words.count && worst != IS_NOWHERE; i++) {
      const Closeness closeness = closeness_of(entry, words.items[i]);
      worst = MAX(worst, closeness);
    }
    if (worst != IS_NOWHERE) VEC_PUSH(shelves[MIN(entry->tier, TIER_LIBRARY)][worst], entry);
  }
  picker->found.count = 0;
  for (Tier tier = 0; tier <= TIER_LIBRARY; tier++) {
    for (Closeness closeness = 0; closeness < IS_NOWHERE; closeness++) {
      VEC_EACH (entry, shelves[tier][closeness]) VEC_PUSH(picker->found, *entry);
      VEC_FREE(shelves[tier][closeness]);
    }
  }
  chooser_reset(&picker->chooser, picker->found.count);
}

static const CatalogueEntry *chosen_entry(const Picker *picker) {
  return picker->found.count ? picker->found.items[picker->chooser.cursor.at] : NULL;
}

void picker_set_catalogue(Picker *picker, const Catalogue *catalogue, const char *query) {
  AUTO_ARENA Arena *old = picker->catalogue ? picker->catalogue->arena : NULL;
  const CatalogueEntry *chosen = chosen_entry(picker);
  picker->catalogue = catalogue;
  arena_retain(catalogue->arena);
  picker_search(picker, query);
  for (size_t at = 0; chosen && at < picker->found.count; at++)
    if (same_text(picker->found.items[at]->words, chosen->words)) picker->chooser.cursor.at = at;
}

// A location would take these characters for a line, an offset or a quotation.
static const char *kernel_location(const CatalogueEntry *kernel) {
  return strpbrk(kernel->name, "[.+\"'") ? kernel->symbol : kernel->name;
}

char *picker_command(const Picker *picker, const Snapshot *snapshot, Pick pick, const char **refusal) {
  const CatalogueEntry *entry = chosen_entry(picker);
  *refusal = NULL;
  if (!entry) return NULL;
  const uint32_t line = picker->line ? picker->line : entry->place.line;
  if (pick == PICK_TO_SHOW) {
    if (entry->place.file) return xformat("list \"%s\":%u", entry->place.file, line);
    if (snapshot->state == RUN_STOPPED) return xformat("disassemble %s", kernel_location(entry));
    *refusal = "it has no lines to show";
  } else if (snapshot->is_core) {
    *refusal = "a dump does not run";
  } else if (entry->symbol) {
    return xformat("break %s", kernel_location(entry));
  } else if (picker->line) {
    return xformat("break \"%s\":%u", entry->place.file, line);
  } else {
    *refusal = "add a line, as in :12";
  }
  return NULL;
}

static const char *advice_for(const Picker *picker, const Snapshot *snapshot) {
  const CatalogueEntry *entry = chosen_entry(picker);
  if (!entry) return "";
  const bool can_break = !snapshot->is_core && (entry->symbol || picker->line);
  if (entry->place.file) return can_break ? "Enter shows it, Tab sets a breakpoint" : "Enter shows it";
  if (snapshot->state != RUN_STOPPED) return "Tab sets a breakpoint";
  return can_break ? "Enter shows SASS, Tab sets a breakpoint" : "Enter shows its SASS";
}

static const char *absence_for(const Picker *picker, const Snapshot *snapshot) {
  if (!picker->catalogue) return "Reading the program's GPU code…";
  if (picker->catalogue->count)
    return snapshot->is_core ? "No kernel or file has those letters."
                             : "No kernel or file has those letters. For a kernel that is not loaded yet: "
                               ":break -launch NAME";
  if (snapshot->is_core) return "This dump holds no GPU code.";
  return "The program's own file has no GPU code. A library's is listed while the program has it loaded.";
}

// Where it is. The caller frees it.
static char *aside_for(const CatalogueEntry *entry) {
  if (!entry->place.file) return xstrdup("no lines");
  Text text = {0};
  if (entry->symbol)
    text_printf(&text, "%s:%u", path_base(entry->place.file), entry->place.line);
  else
    text_append(&text, entry->place.file, (size_t)(entry->name - entry->place.file));
  if (entry->tier == TIER_LIBRARY) text_printf(&text, " (%s)", entry->library ? entry->library : "library");
  return text_take(&text);
}

static void draw_entry(const CatalogueEntry *entry, Canvas row, int name_width) {
  AUTO_FREE char *name = name_fold(entry->name, (size_t)name_width), *aside = aside_for(entry);
  const Role role = entry->tier > TIER_NEAR ? ROLE_TEXT : ROLE_TYPE;
  int x = canvas_left(row, 0, 0, KIND_WIDTH, entry->symbol ? "kernel" : "file", PLAIN(ROLE_DIM));
  x = canvas_left(row, x, 0, name_width, name, PLAIN(role)) + GAP;
  canvas_right(row, x, 0, MIN(text_width(aside), row.width - x), aside, PLAIN(ROLE_DIM));
}

void picker_draw(Picker *picker, const Snapshot *snapshot, Canvas canvas) {
  const bool is_partial = picker->catalogue && picker->catalogue->is_partial;
  const CatalogueEntry *chosen = chosen_entry(picker);
  // A library's kernels often differ only in the template arguments, which a row has no room for.
  const bool may_be_folded = chosen && text_width(chosen->name) > (canvas.width - 2 * KIND_WIDTH) / 2;
  const ChooserWords words = {.title = is_partial ? "Some kernels and files" : "Kernels and files",
                              .advice = advice_for(picker, snapshot),
                              .detail = may_be_folded ? chosen->name : NULL,
                              .absence = absence_for(picker, snapshot)};
  const Canvas rows = chooser_draw_box(&picker->chooser, canvas, words);
  const size_t top = picker->chooser.cursor.top, end = MIN(picker->found.count, top + (size_t)rows.height);
  int name_width = 1, aside_width = 0;
  for (size_t at = top; at < end; at++) {
    AUTO_FREE char *aside = aside_for(picker->found.items[at]);
    name_width = MAX(name_width, text_width(picker->found.items[at]->name));
    aside_width = MAX(aside_width, text_width(aside));
  }
  const int room = rows.width - KIND_WIDTH - GAP;
  name_width = CLAMP(name_width, 1, room - MIN(aside_width, room / 2));
  for (size_t at = top; at < end; at++)
    draw_entry(picker->found.items[at], canvas_part(rows, (Rect){0, (int)(at - top), rows.width, 1}),
               name_width);
  chooser_draw_choice(&picker->chooser, canvas);
}

void picker_close(Picker *picker) {
  if (picker->catalogue) arena_release(picker->catalogue->arena);
  VEC_FREE(picker->found);
  *picker = (Picker){0};
}
