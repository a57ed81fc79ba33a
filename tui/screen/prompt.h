// The line at the bottom on which commands, searches, the program's input and the names of actions and
// places are typed.
#pragma once

#include "tui/screen/candidates.h"
#include "tui/screen/line_editor.h"

typedef enum {
  PROMPT_CLOSED,
  PROMPT_COMMAND,
  PROMPT_SEARCH,
  PROMPT_INPUT,
  PROMPT_ACTION,
  PROMPT_PLACE,
  PROMPT_KINDS
} PromptKind;

// All zeros is a closed one.
typedef struct {
  PromptKind kind;
  LineEditor editor;
  Strings history[PROMPT_KINDS];  // oldest first
  size_t recalled;                // the history's count while the line is the user's own
  char *own_line;                 // what that was
  bool is_searching;              // the history, for `query`
  LineEditor query;
  Candidates candidates;
  const char *note;  // shown after the line until the next key
} Prompt;

typedef enum {
  PROMPT_EDITING,
  PROMPT_IGNORED,  // the key means nothing here
  PROMPT_ENTERED,
  PROMPT_CANCELLED,
  PROMPT_END_OF_FILE,
  PROMPT_WANTS_COMPLETIONS
} PromptOutcome;

// What is typed there narrows a list, and has no history.
static inline bool prompt_has_list(const Prompt *prompt) {
  return prompt->kind == PROMPT_ACTION || prompt->kind == PROMPT_PLACE;
}
void prompt_open(Prompt *prompt, PromptKind kind, const char *text);
void prompt_close(Prompt *prompt);
PromptOutcome prompt_key(Prompt *prompt, Key key);
// Line ends become spaces, so that nothing runs until Enter is pressed.
void prompt_paste(Prompt *prompt, const char *text);
void prompt_click(Prompt *prompt, int x, int y);
// The command that asks for completions, which the caller frees; and its reply, which may be out of date.
char *prompt_completion_command(const Prompt *prompt);
void prompt_complete(Prompt *prompt, const char *command, const char *rows);
// On the canvas's last row, with its candidates above. Returns the cursor's column.
int prompt_draw(Prompt *prompt, Canvas screen);
void prompt_deinit(Prompt *prompt);
