// The top line, which says why the program stopped and where.
#pragma once

#include "views/view.h"

// `activity` is what the worker has been busy with for a while, or NULL.
void status_draw(const View *view, Canvas line, const char *target_name, const char *activity);
