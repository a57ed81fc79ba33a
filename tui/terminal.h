// The real terminal, through ncurses: modes and output only. It is put back on exit, suspend and crash.
// There is one, so this module keeps it to itself.
#pragma once

#include "backend/base/error.h"
#include "views/canvas.h"

// Standard output and error move to `capture` meanwhile, since the GPU driver prints to them.
bool terminal_open(bool ascii, int capture, Error *error);
void terminal_close(void);
// Adopts the terminal's current size, and gives a blank canvas of it.
Canvas terminal_canvas(void);
// A negative `cursor_x` hides the cursor, which is otherwise on the last row.
void terminal_show(Canvas canvas, int cursor_x);
void terminal_forget_contents(void);
// Stops the process, and returns when it is continued.
void terminal_suspend(void);
