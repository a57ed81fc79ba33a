// The line at the bottom on which commands, searches and the program's input are typed.
#pragma once

#include "keymaps/key.h"
#include "views/canvas.h"

typedef enum { PROMPT_CLOSED, PROMPT_COMMAND, PROMPT_SEARCH, PROMPT_INPUT, PROMPT_KINDS } PromptKind;

// All zeros is a closed one.
typedef struct {
  PromptKind kind;
  VEC(uint32_t) characters;
  size_t at;
  Strings history[PROMPT_KINDS];
  size_t recalled;
} Prompt;

typedef enum { PROMPT_EDITING, PROMPT_ENTERED, PROMPT_CANCELLED, PROMPT_END_OF_FILE } PromptOutcome;

void prompt_open(Prompt *prompt, PromptKind kind, const char *text);
PromptOutcome prompt_key(Prompt *prompt, Key key);
void prompt_paste(Prompt *prompt, Key key);
// Closes it and remembers the line, which the caller frees.
char *prompt_take(Prompt *prompt);
// Returns the cursor's column.
int prompt_draw(const Prompt *prompt, Canvas line);
void prompt_deinit(Prompt *prompt);
