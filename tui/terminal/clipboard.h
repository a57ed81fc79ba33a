// Ways to the clipboard of the machine that the user sits at, however far off that is.
#pragma once

#include <stdbool.h>

// The OSC 52 sequence that sets it, wrapped if it must pass through GNU screen. The caller frees it.
char *clipboard_request(const char *text, bool passes_screen);
// As it is set up by default, tmux ignores that sequence, but sends one itself for its own buffers. This does
// nothing outside tmux, and does not wait.
void clipboard_tell_tmux(const char *text);
