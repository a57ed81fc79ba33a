// One line of text, edited with readline's keys.
#pragma once

#include "keymaps/key.h"
#include "views/canvas.h"

// All zeros is an empty one.
typedef struct {
  VEC(uint32_t) characters;
  size_t at;
  char *killed;     // what Ctrl-y brings back
  bool is_killing;  // the last key killed, so the next kill adds to that
} LineEditor;

void editor_set(LineEditor *editor, const char *text);
void editor_insert(LineEditor *editor, const char *text);
// The characters [from, to), which the caller frees.
char *editor_part(const LineEditor *editor, size_t from, size_t to);
char *editor_text(const LineEditor *editor);
// The key that one of readline's control keys stands for, such as Home for Ctrl-a; or the key itself.
Key editor_plain_key(Key key);
// Returns whether the key means anything here.
bool editor_key(LineEditor *editor, Key key);
// Returns the cursor's column.
int editor_draw(const LineEditor *editor, Canvas field);
void editor_deinit(LineEditor *editor);
