// Why a pane has nothing to show, and what to do about it, with the keys as they are bound now.
#pragma once

#include "views/view.h"

// Each draws why there is none, and returns NULL, if there is nothing to show.
const Survey *view_survey(const View *view, Canvas canvas);
const Detail *view_detail(const View *view, Canvas canvas);
bool view_is_on_host(const View *view);
// The same, for what a host thread has too.
const Detail *view_detail_of_either(const View *view, Canvas canvas);
// Something could not be read. `why` is a sentence.
void absence_of_values(const View *view, Canvas canvas, const char *why, Availability availability);
