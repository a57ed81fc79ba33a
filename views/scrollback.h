// The last lines of a stream of text, as a dumb terminal would show them. Escape sequences are swallowed.
#pragma once

#include "backend/base/escapes.h"
#include "backend/base/text.h"

// All zeros is an empty one.
typedef struct {
  Strings lines;
  Text open;  // the line that has not ended yet
  bool returned;
  EscapeState escape;
} Scrollback;

void scrollback_feed(Scrollback *scrollback, const char *bytes, size_t size);
void scrollback_print(Scrollback *scrollback, const char *text);
size_t scrollback_count(const Scrollback *scrollback);
const char *scrollback_line(const Scrollback *scrollback, size_t at);
void scrollback_deinit(Scrollback *scrollback);
