// The commands and searches that were typed, kept between runs and shared by debuggers that run at once. A
// thread of its own writes the file, so that a slow disk never holds up a key.
#pragma once

#include "backend/base/error.h"
#include "tui/screen/prompt.h"

typedef struct HistoryFile HistoryFile;

// Fills the prompt's history. Never NULL.
HistoryFile *history_file_open(Prompt *prompt);
// Adds to the prompt's history too. What is typed to the program may be a secret, and is not written.
void history_file_add(HistoryFile *file, Prompt *prompt, PromptKind kind, const char *line);
// True once, after the first failure to read or write.
bool history_file_take_trouble(HistoryFile *file, Error *error);
// Waits for the last lines to be written, but not for long.
void history_file_close(HistoryFile *file);
