// The real terminal: modes and output only. It is put back on exit, suspend and crash. There is one, so this
// module keeps it to itself.
#pragma once

#include "keymaps/settings.h"
#include "views/canvas.h"

// Standard output and error move to `capture` meanwhile, since the GPU driver prints to them.
bool terminal_open(const Settings *settings, int capture, Error *error);
void terminal_close(void);
// Gives a blank canvas of the terminal's current size.
Canvas terminal_canvas(void);
// A negative `cursor_x` hides the cursor, which is otherwise on the last row.
void terminal_show(Canvas canvas, int cursor_x);
void terminal_forget_contents(void);
// Stops the process, and returns when it is continued.
void terminal_suspend(void);

// Asks for the colour of the background, unless the theme is set. An answer, if one ever comes, is input.
void terminal_ask_background(void);
void terminal_take_background(bool is_light);
// False if this terminal is known to have no clipboard. No terminal says whether it has obeyed.
bool terminal_copy(const char *text);
