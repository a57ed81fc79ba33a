// Why a pane has nothing to show, and what to do about it, with the keys as they are bound now.
#pragma once

#include "views/view.h"

// There is no thread on the GPU to show, whatever state the program is in.
void absence_of_threads(const View *view, Canvas canvas);
// There are threads, but nothing is known of the focused one.
void absence_of_detail(const View *view, Canvas canvas);
// Something could not be read. `why` is a sentence.
void absence_of_values(const View *view, Canvas canvas, const char *why, Availability availability);
