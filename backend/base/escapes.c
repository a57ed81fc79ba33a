#include "backend/base/escapes.h"

#include <string.h>

enum { ESCAPE = 0x1b };

static EscapeState after(EscapeState state, unsigned char byte) {
  if (byte == '\n') return ESCAPE_NONE;
  if (byte == ESCAPE) return ESCAPE_START;
  if (state == ESCAPE_STRING) return byte == '\a' ? ESCAPE_NONE : state;
  if (state == ESCAPE_CONTROL) return byte >= '@' ? ESCAPE_NONE : state;
  return byte == '['                     ? ESCAPE_CONTROL
         : byte && strchr("]P^_X", byte) ? ESCAPE_STRING
         : byte < '0'                    ? ESCAPE_START
                                         : ESCAPE_NONE;
}

bool escape_swallows(EscapeState *state, unsigned char byte) {
  if (!*state && byte != ESCAPE) return false;
  *state = after(*state, byte);
  return byte != '\n';
}
