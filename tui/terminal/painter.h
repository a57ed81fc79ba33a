// Puts canvases on a terminal through ncursesw, which works out what has changed and how to write it. Only
// this module calls curses, and it never reads a key. One can be open at a time.
#pragma once

#include "tui/terminal/capabilities.h"
#include "views/canvas.h"

typedef struct Painter Painter;

// Makes the terminal raw and goes to its other screen. NULL on failure. This sets a variable of the
// environment for a moment, so no other thread may be running.
Painter *painter_open(const Capabilities *capabilities, int descriptor, Error *error);
// Puts the terminal back, if that is still to do.
void painter_close(Painter *painter);

// Writes nothing if the terminal shows this already. A negative `cursor_x` hides the cursor, which is
// otherwise on the last row.
void painter_paint(Painter *painter, Canvas canvas, int cursor_x);
// The next frame is painted whole.
void painter_forget(Painter *painter);
void painter_set_light(Painter *painter, bool is_light);

// These hand the terminal to the shell, and take it back.
void painter_leave(Painter *painter);
void painter_return(Painter *painter);
// Leaves without calling curses, and so is safe in a signal handler.
void painter_abandon(const Painter *painter);
