// The top line, which says why the program stopped and where, and the key hints on the bottom one.
#pragma once

#include "views/view.h"

// `activity` is what the worker has been busy with for a while, or NULL.
void status_draw(const View *view, Canvas line, const char *target_name, const char *activity);
void hints_draw(const View *view, Canvas line);
// Instead of the hints, after the first of two keys.
void second_keys_draw(const View *view, Canvas line, Key first);
