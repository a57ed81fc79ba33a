// The key hints on the last row.
#pragma once

#include "views/view.h"

void hints_draw(const View *view, Canvas line);
// Instead of the hints, after the first of two keys.
void second_keys_draw(const View *view, Canvas line, Key first);
