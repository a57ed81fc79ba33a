// The last lines of a stream of text, as a dumb terminal would show them. Escape sequences are swallowed.
#pragma once

#include "backend/base/escapes.h"
#include "backend/base/text.h"

typedef enum { LINE_PLAIN, LINE_COMMAND, LINE_ERROR } LineKind;

typedef struct {
  char *text;
  LineKind kind;
} ScrollbackLine;

// All zeros is an empty one.
typedef struct {
  VEC(ScrollbackLine) lines;
  Text open;      // the line that has not ended yet
  bool returned;  // a carriage return has come, and the next character starts the line again
  EscapeState escape;
  bool keeps_all;  // however many lines there are, and however long
} Scrollback;

// Its lines are plain.
void scrollback_feed(Scrollback *scrollback, const char *bytes, size_t size);
void scrollback_print(Scrollback *scrollback, LineKind kind, const char *text);
size_t scrollback_count(const Scrollback *scrollback);
const char *scrollback_line(const Scrollback *scrollback, size_t at);
LineKind scrollback_kind(const Scrollback *scrollback, size_t at);
void scrollback_deinit(Scrollback *scrollback);
