#include "tui/prompt.h"

static void insert(Prompt *prompt, uint32_t character) {
  VEC_PUSH(prompt->characters, 0);
  uint32_t *at = prompt->characters.items + prompt->at;
  memmove(at + 1, at, (prompt->characters.count - ++prompt->at) * sizeof *at);
  *at = character;
}

static void erase(Prompt *prompt, size_t from, size_t to) {
  for (prompt->at = from; to > from; to--) VEC_REMOVE(prompt->characters, from);
}

static void set_text(Prompt *prompt, const char *text) {
  prompt->characters.count = prompt->at = 0;
  while (*text) insert(prompt, utf8_next(&text));
}

void prompt_open(Prompt *prompt, PromptKind kind, const char *text) {
  prompt->kind = kind;
  prompt->recalled = prompt->history[kind].count;
  set_text(prompt, text);
}

static void recall(Prompt *prompt, bool older) {
  const Strings *history = &prompt->history[prompt->kind];
  if (older ? !prompt->recalled : prompt->recalled == history->count) return;
  prompt->recalled = older ? prompt->recalled - 1 : prompt->recalled + 1;
  set_text(prompt, prompt->recalled < history->count ? history->items[prompt->recalled] : "");
}

static size_t word_start(const Prompt *prompt) {
  size_t at = prompt->at;
  while (at && prompt->characters.items[at - 1] == ' ') at--;
  while (at && prompt->characters.items[at - 1] != ' ') at--;
  return at;
}

// The control keys that readline users expect, as the keys that they stand for.
static uint32_t plain_equivalent(uint32_t letter) {
  switch (letter) {
    case 'a': return NAMED_HOME;
    case 'e': return NAMED_END;
    case 'b': return NAMED_LEFT;
    case 'f': return NAMED_RIGHT;
    case 'p': return NAMED_UP;
    case 'n': return NAMED_DOWN;
    case 'h': return NAMED_BACKSPACE;
    case 'd': return NAMED_DELETE;
    case 'c':
    case 'g': return NAMED_ESCAPE;
    default: return 0;
  }
}

PromptOutcome prompt_key(Prompt *prompt, Key key) {
  const size_t count = prompt->characters.count, at = prompt->at;
  if (key.control && key.code == 'd' && !count) return PROMPT_END_OF_FILE;
  if (key.control && (key.code == 'u' || key.code == 'w'))
    erase(prompt, key.code == 'u' ? 0 : word_start(prompt), at);
  if (key.control && key.code == 'k') erase(prompt, at, count);
  const uint32_t code = key.control && key.code < NAMED_ENTER ? plain_equivalent(key.code) : key.code;
  switch (code) {
    case NAMED_ENTER: return PROMPT_ENTERED;
    case NAMED_ESCAPE: return PROMPT_CANCELLED;
    case NAMED_BACKSPACE: erase(prompt, at - (at > 0), at); break;
    case NAMED_DELETE: erase(prompt, at, at + (at < count)); break;
    case NAMED_LEFT: prompt->at -= at > 0; break;
    case NAMED_RIGHT: prompt->at += at < count; break;
    case NAMED_HOME: prompt->at = 0; break;
    case NAMED_END: prompt->at = count; break;
    case NAMED_UP:
    case NAMED_DOWN: recall(prompt, code == NAMED_UP); break;
    default:
      if (code && code < NAMED_ENTER) insert(prompt, code);
  }
  return PROMPT_EDITING;
}

void prompt_paste(Prompt *prompt, Key key) {
  insert(prompt, key.code < NAMED_ENTER && !key.control ? key.code : ' ');
}

char *prompt_take(Prompt *prompt) {
  Text text = {0};
  VEC_EACH (character, prompt->characters) text_add_codepoint(&text, *character);
  Strings *history = &prompt->history[prompt->kind];
  if (text.length && !(history->count && same_text(history->items[history->count - 1], text.data)))
    VEC_PUSH(*history, xstrdup(text.data));
  prompt->kind = PROMPT_CLOSED;
  return text_take(&text);
}

int prompt_draw(const Prompt *prompt, Canvas line) {
  static const char *const leaders[PROMPT_KINDS] = {"", ":", "/", "to the program (Escape leaves)> "};
  const int start = canvas_text(line, 0, 0, leaders[prompt->kind], BOLD(ROLE_ACCENT));
  const Canvas field = canvas_part(line, (Rect){start, 0, line.width, 1});
  int cursor = 0;
  for (size_t at = 0; at < prompt->at; at++) cursor += character_width(prompt->characters.items[at]);
  const int scrolled = MAX(0, cursor - field.width + 1);
  int x = -scrolled;
  VEC_EACH (character, prompt->characters) x = canvas_put(field, x, 0, *character, PLAIN(ROLE_TEXT));
  return start + cursor - scrolled;
}

void prompt_deinit(Prompt *prompt) {
  VEC_FREE(prompt->characters);
  for (PromptKind kind = 0; kind < PROMPT_KINDS; kind++) strings_free(&prompt->history[kind]);
}
