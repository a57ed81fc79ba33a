#include "tui/screen/prompt.h"

void prompt_close(Prompt *prompt) {
  prompt->kind = PROMPT_CLOSED;
  prompt->is_searching = false;
  prompt->note = NULL;
  candidates_close(&prompt->candidates);
}

void prompt_open(Prompt *prompt, PromptKind kind, const char *text) {
  prompt_close(prompt);
  prompt->kind = kind;
  prompt->recalled = prompt->history[kind].count;
  editor_set(&prompt->editor, text);
}

static const Strings *history_of(const Prompt *prompt) { return &prompt->history[prompt->kind]; }

static void keep_own_line(Prompt *prompt) {
  if (prompt->recalled < history_of(prompt)->count) return;
  free(prompt->own_line);
  prompt->own_line = editor_text(&prompt->editor);
}

static void show_recalled(Prompt *prompt, size_t at) {
  prompt->recalled = at;
  editor_set(&prompt->editor,
             at < history_of(prompt)->count ? history_of(prompt)->items[at] : prompt->own_line);
}

// Goes through the lines that start with what was typed, or through all if none does.
static void recall(Prompt *prompt, bool older) {
  const Strings *history = history_of(prompt);
  keep_own_line(prompt);
  const char *start = "";
  VEC_EACH (line, *history)
    if (starts_with(*line, prompt->own_line)) start = prompt->own_line;
  // The place after the last line is the user's own, which always counts.
  const size_t end = older ? 0 : history->count;
  for (size_t at = prompt->recalled; at != end;) {
    at = older ? at - 1 : at + 1;
    if (at < history->count && !starts_with(history->items[at], start)) continue;
    show_recalled(prompt, at);
    return;
  }
}

// Shows the newest line before `end` that has the query in it.
static void search_history(Prompt *prompt, size_t end) {
  AUTO_FREE char *query = editor_text(&prompt->query);
  while (end && !strcasestr(history_of(prompt)->items[end - 1], query)) end--;
  if (end)
    show_recalled(prompt, end - 1);
  else
    prompt->note = "no earlier line has that";
}

// Any key that it does not take ends the search, and acts on the line that was found.
static bool search_key(Prompt *prompt, Key key) {
  const size_t count = history_of(prompt)->count;
  if (key.control && key.code == 'r') {
    if (!prompt->is_searching) {
      keep_own_line(prompt);
      editor_set(&prompt->query, "");
    } else {
      search_history(prompt, prompt->recalled);
    }
    prompt->is_searching = true;
    return true;
  }
  if (!prompt->is_searching) return false;
  if (!key.control && !key.alt && (key.code < NAMED_ENTER || key.code == NAMED_BACKSPACE)) {
    editor_key(&prompt->query, key);
    search_history(prompt, count);
    return true;
  }
  prompt->is_searching = false;
  if (key.code == NAMED_ESCAPE) show_recalled(prompt, count);
  return key.code == NAMED_ESCAPE || key.code == NAMED_TAB;
}

static char *typed_text(const Prompt *prompt) {
  AUTO_FREE char *text = editor_part(&prompt->editor, 0, prompt->editor.at);
  return xstrdup(skip_spaces(text));
}

// What follows the cursor stays.
static void replace_typed(Prompt *prompt, const char *text) {
  LineEditor *editor = &prompt->editor;
  AUTO_FREE char *rest = editor_part(editor, editor->at, editor->characters.count);
  editor_set(editor, rest);
  editor->at = 0;
  editor_insert(editor, text);
}

static void take_candidate(Prompt *prompt) {
  replace_typed(prompt, prompt->candidates.lines.items[prompt->candidates.chosen]);
}

static bool candidates_key(Prompt *prompt, Key key) {
  Candidates *candidates = &prompt->candidates;
  if (!candidates->lines.count) return false;
  if (key.code == NAMED_ESCAPE) {
    candidates_close(candidates);
    return true;
  }
  if (key.code == NAMED_TAB && candidates->lines.count == 1) candidates_close(candidates);
  if (!candidates->lines.count || (key.code != NAMED_TAB && key.code != NAMED_UP && key.code != NAMED_DOWN))
    return false;
  candidates_step(candidates, key.code != NAMED_UP && !key.shift);
  take_candidate(prompt);
  return true;
}

// The list follows what is typed onto the word, and goes at any other change.
static void follow_edit(Prompt *prompt, bool has_typed) {
  AUTO_FREE char *typed = typed_text(prompt);
  prompt->recalled = history_of(prompt)->count;
  if (has_typed)
    candidates_narrow(&prompt->candidates, typed);
  else
    candidates_close(&prompt->candidates);
}

PromptOutcome prompt_key(Prompt *prompt, Key key) {
  prompt->note = NULL;
  if (key.control && key.code == 'd' && !prompt->editor.characters.count) return PROMPT_END_OF_FILE;
  const bool is_interrupt = key.control && key.code == 'c';
  key = editor_plain_key(key);
  if (is_interrupt) return PROMPT_CANCELLED;
  if (!prompt_has_list(prompt) && (search_key(prompt, key) || candidates_key(prompt, key)))
    return PROMPT_EDITING;
  switch (key.alt ? 0 : key.code) {
    case NAMED_ENTER: return PROMPT_ENTERED;
    case NAMED_ESCAPE: return PROMPT_CANCELLED;
    case NAMED_TAB: return prompt->kind == PROMPT_COMMAND ? PROMPT_WANTS_COMPLETIONS : PROMPT_IGNORED;
    case NAMED_UP:
    case NAMED_DOWN: recall(prompt, key.code == NAMED_UP); return PROMPT_EDITING;
    default: break;
  }
  const size_t length = prompt->editor.characters.count;
  if (!editor_key(&prompt->editor, key)) return PROMPT_IGNORED;
  if (length == prompt->editor.characters.count)
    candidates_close(&prompt->candidates);
  else
    follow_edit(prompt, length < prompt->editor.characters.count);
  return PROMPT_EDITING;
}

void prompt_paste(Prompt *prompt, const char *text) {
  AUTO_FREE Text line = {0};
  const char *end = text + strlen(text);
  while (end > text && (end[-1] == '\r' || end[-1] == '\n')) end--;
  while (text < end) {
    if (starts_with(text, "\r\n")) text++;
    const uint32_t character = utf8_next(&text);
    text_add_codepoint(&line, is_control(character) ? ' ' : character);
  }
  prompt->note = NULL;
  editor_insert(prompt->is_searching ? &prompt->query : &prompt->editor, text_string(&line));
  if (prompt->is_searching)
    search_history(prompt, history_of(prompt)->count);
  else
    follow_edit(prompt, false);
}

void prompt_click(Prompt *prompt, int x, int y) {
  if (candidates_click(&prompt->candidates, x, y)) take_candidate(prompt);
  candidates_close(&prompt->candidates);
}

char *prompt_completion_command(const Prompt *prompt) {
  AUTO_FREE char *typed = typed_text(prompt);
  return xformat("complete %s", typed);
}

void prompt_complete(Prompt *prompt, const char *command, const char *rows) {
  Candidates *candidates = &prompt->candidates;
  AUTO_FREE char *typed = typed_text(prompt), *wanted = prompt_completion_command(prompt);
  if (prompt->kind != PROMPT_COMMAND || !same_text(command, wanted)) return;
  candidates_fill(candidates, typed, rows);
  if (!candidates->lines.count) {
    prompt->note = "nothing to complete";
    return;
  }
  AUTO_FREE char *common = candidates_common(candidates);
  if (strlen(common) >= strlen(typed)) replace_typed(prompt, common);
  if (candidates->lines.count > 1) return;
  // Only after a command's name is a space sure to come: a variable may go on with a dot, a file with a
  // colon.
  const bool is_finished =
      !strchr(common, ' ') || (same_text(common, typed) && !strchr(" /:", common[strlen(common) - 1]));
  if (is_finished && prompt->editor.at == prompt->editor.characters.count)
    editor_insert(&prompt->editor, " ");
  candidates_close(candidates);
}

static void draw_note(const Prompt *prompt, Canvas line, int used) {
  static const char *const invitations[PROMPT_KINDS] = {
      [PROMPT_COMMAND] = "Tab completes, Up recalls, Ctrl-r searches",
      [PROMPT_ACTION] = "type to search",
      [PROMPT_PLACE] = "type some letters of a name, or FILE:LINE"};
  const bool is_blank = !prompt->editor.characters.count && !prompt->is_searching;
  const char *note = prompt->note;
  if (!note && is_blank) note = invitations[prompt->kind];
  if (note && used + 2 + text_width(note) < line.width)
    canvas_text(line, line.width - 1 - text_width(note), 0, note,
                PLAIN(prompt->note ? ROLE_WARNING : ROLE_DIM));
}

int prompt_draw(Prompt *prompt, Canvas screen) {
  static const char *const leaders[PROMPT_KINDS] = {
      [PROMPT_CLOSED] = "",         [PROMPT_COMMAND] = ":",
      [PROMPT_SEARCH] = "/",        [PROMPT_INPUT] = "to the program (Escape leaves)> ",
      [PROMPT_ACTION] = "action> ", [PROMPT_PLACE] = "find> "};
  const Canvas line = canvas_part(screen, (Rect){0, screen.height - 1, screen.width, 1});
  AUTO_FREE char *text = editor_text(&prompt->editor), *query = editor_text(&prompt->query);
  candidates_draw(&prompt->candidates, canvas_part(screen, (Rect){0, 0, screen.width, screen.height - 1}));
  int start = 0, cursor = 0;
  if (prompt->is_searching) {
    const int query_x = canvas_text(line, 0, 0, "history> ", BOLD(ROLE_ACCENT));
    cursor = canvas_text(line, query_x, 0, query, BOLD(ROLE_TEXT));
    start = cursor + 2;
  }
  start = canvas_text(line, start, 0, leaders[prompt->kind], BOLD(ROLE_ACCENT));
  const Canvas field = canvas_part(line, (Rect){start, 0, line.width, 1});
  if (prompt->is_searching)
    canvas_left(field, 0, 0, field.width, text, PLAIN(ROLE_TEXT));
  else
    cursor = start + editor_draw(&prompt->editor, field);
  draw_note(prompt, line, start + text_width(text));
  return cursor;
}

void prompt_deinit(Prompt *prompt) {
  prompt_close(prompt);
  editor_deinit(&prompt->editor);
  editor_deinit(&prompt->query);
  free(prompt->own_line);
  for (PromptKind kind = 0; kind < PROMPT_KINDS; kind++) strings_free(&prompt->history[kind]);
}
