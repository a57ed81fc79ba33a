// Colours source and SASS. It knows tokens only, which is all that a glance needs.
#pragma once

#include "views/canvas.h"

typedef enum { LANGUAGE_CUDA, LANGUAGE_PYTHON } Language;

Language language_of(const char *path);
// Whether a comment or string that spans lines is open at the end of this one.
bool highlight_skip(Language language, const char *line, bool is_open);
// Draws a line, whose tabs have been expanded, with its first column at `x`, which may be negative.
void highlight_source(Canvas canvas, int x, int y, Language language, const char *line, bool is_open);
void highlight_sass(Canvas canvas, int x, int y, const char *text);
