// Finds the escape sequences in a stream of bytes that was meant for a terminal.
#pragma once

#include <stdbool.h>

typedef enum { ESCAPE_NONE, ESCAPE_START, ESCAPE_CONTROL, ESCAPE_STRING } EscapeState;

// Whether the byte is part of a sequence. A line end never is, so that a broken one cannot swallow the rest.
bool escape_swallows(EscapeState *state, unsigned char byte);
