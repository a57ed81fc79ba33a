#include "tui/screen/line_editor.h"

#include <ctype.h>

static void insert(LineEditor *editor, uint32_t character) {
  VEC_PUSH(editor->characters, 0);
  uint32_t *at = editor->characters.items + editor->at;
  editor->at++;
  memmove(at + 1, at, (editor->characters.count - editor->at) * sizeof *at);
  *at = character;
}

void editor_insert(LineEditor *editor, const char *text) {
  while (*text) insert(editor, utf8_next(&text));
  editor->is_killing = false;
}

void editor_set(LineEditor *editor, const char *text) {
  editor->characters.count = editor->at = 0;
  editor_insert(editor, text);
}

char *editor_part(const LineEditor *editor, size_t from, size_t to) {
  Text text = {0};
  for (; from < to; from++) text_add_codepoint(&text, editor->characters.items[from]);
  return text_take(&text);
}

char *editor_text(const LineEditor *editor) { return editor_part(editor, 0, editor->characters.count); }

static void erase_to(LineEditor *editor, size_t place) {
  const size_t from = MIN(place, editor->at), to = MAX(place, editor->at);
  uint32_t *items = editor->characters.items;
  if (to > from) memmove(items + from, items + to, (editor->characters.count - to) * sizeof *items);
  editor->characters.count -= to - from;
  editor->at = from;
}

// As in a shell, kills that follow each other are yanked back as one.
static void kill_to(LineEditor *editor, size_t place, bool adds) {
  editor->is_killing = adds || place != editor->at;
  if (place == editor->at) return;
  AUTO_FREE char *text = editor_part(editor, MIN(place, editor->at), MAX(place, editor->at)),
                 *old = editor->killed;
  if (!adds)
    editor->killed = xstrdup(text);
  else if (place < editor->at)
    editor->killed = xformat("%s%s", text, old);
  else
    editor->killed = xformat("%s%s", old, text);
  erase_to(editor, place);
}

typedef bool Belongs(uint32_t character);
static bool is_in_word(uint32_t character) {
  return character > 0x7f || isalnum((int)character) || character == '_';
}
static bool is_not_space(uint32_t character) { return character != ' '; }

static size_t word_start(const LineEditor *editor, Belongs *belongs) {
  size_t at = editor->at;
  while (at && !belongs(editor->characters.items[at - 1])) at--;
  while (at && belongs(editor->characters.items[at - 1])) at--;
  return at;
}

static size_t word_end(const LineEditor *editor) {
  size_t at = editor->at;
  while (at < editor->characters.count && !is_in_word(editor->characters.items[at])) at++;
  while (at < editor->characters.count && is_in_word(editor->characters.items[at])) at++;
  return at;
}

static bool is_mark_at(const LineEditor *editor, size_t at) {
  return !character_width(editor->characters.items[at]);
}

// A character and its combining marks count as one.
static size_t before(const LineEditor *editor, size_t at) {
  if (at) at--;
  while (at && is_mark_at(editor, at)) at--;
  return at;
}

static size_t after(const LineEditor *editor, size_t at) {
  const size_t count = editor->characters.count;
  if (at < count) at++;
  while (at < count && is_mark_at(editor, at)) at++;
  return at;
}

static void transpose(LineEditor *editor) {
  const size_t end = after(editor, editor->at), middle = before(editor, end), start = before(editor, middle);
  AUTO_FREE char *first = editor_part(editor, start, middle), *second = editor_part(editor, middle, end);
  if (start == middle) return;
  editor->at = end;
  erase_to(editor, start);
  editor_insert(editor, second);
  editor_insert(editor, first);
}

Key editor_plain_key(Key key) {
  static const uint32_t codes[0x80] = {
      ['a'] = NAMED_HOME,   ['e'] = NAMED_END,   ['b'] = NAMED_LEFT,   ['f'] = NAMED_RIGHT,
      ['p'] = NAMED_UP,     ['n'] = NAMED_DOWN,  ['d'] = NAMED_DELETE, ['h'] = NAMED_BACKSPACE,
      ['c'] = NAMED_ESCAPE, ['g'] = NAMED_ESCAPE};
  return key.control && key.code < COUNT_OF(codes) && codes[key.code]
             ? (Key){.code = codes[key.code], .alt = key.alt}
             : key;
}

// The keys with Ctrl or Alt.
static bool edit_words(LineEditor *editor, Key key, bool was_killing) {
  const uint32_t with_control = key.alt ? 0 : key.code, with_alt = key.control ? 0 : key.code;
  if (key.code == NAMED_LEFT || with_alt == 'b')
    editor->at = word_start(editor, is_in_word);
  else if (key.code == NAMED_RIGHT || with_alt == 'f')
    editor->at = word_end(editor);
  else if (key.code == NAMED_BACKSPACE || with_control == 'w')
    kill_to(editor, word_start(editor, with_control == 'w' ? is_not_space : is_in_word), was_killing);
  else if (key.code == NAMED_DELETE || with_alt == 'd')
    kill_to(editor, word_end(editor), was_killing);
  else if (with_control == 'u' || with_control == 'k')
    kill_to(editor, with_control == 'u' ? 0 : editor->characters.count, was_killing);
  else if (with_control == 'y')
    editor_insert(editor, editor->killed ? editor->killed : "");
  else if (with_control == 't')
    transpose(editor);
  else
    return false;
  return true;
}

bool editor_key(LineEditor *editor, Key key) {
  const bool was_killing = editor->is_killing;
  editor->is_killing = false;
  key = editor_plain_key(key);
  if (key.control || key.alt) return edit_words(editor, key, was_killing);
  switch (key.code) {
    case NAMED_BACKSPACE: erase_to(editor, before(editor, editor->at)); break;
    case NAMED_DELETE: erase_to(editor, after(editor, editor->at)); break;
    case NAMED_LEFT: editor->at = before(editor, editor->at); break;
    case NAMED_RIGHT: editor->at = after(editor, editor->at); break;
    case NAMED_HOME: editor->at = 0; break;
    case NAMED_END: editor->at = editor->characters.count; break;
    default:
      if (key.code >= NAMED_ENTER) return false;
      insert(editor, key.code);
  }
  return true;
}

int editor_draw(const LineEditor *editor, Canvas field) {
  int cursor = 0;
  for (size_t at = 0; at < editor->at; at++) cursor += character_width(editor->characters.items[at]);
  // By half a field at a time, so that typing at the end of a long line does not move all of it.
  const int jump = MAX(1, field.width / 2), hidden = cursor - field.width + 2,
            scrolled = hidden > 0 ? (hidden + jump - 1) / jump * jump : 0;
  int x = -scrolled;
  VEC_EACH (character, editor->characters) x = canvas_put(field, x, 0, *character, PLAIN(ROLE_TEXT));
  canvas_mark_cuts(field, 0, scrolled, x > field.width);
  return cursor - scrolled;
}

void editor_deinit(LineEditor *editor) {
  VEC_FREE(editor->characters);
  free(editor->killed);
}
