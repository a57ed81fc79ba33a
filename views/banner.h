// The rows under the top line, which say what has happened, to whom and where, and what to press next.
#pragma once

#include "views/view.h"

// 0 if the stop has nothing to tell, or the screen no room.
int banner_height(const View *view, Canvas screen);
void banner_draw(const View *view, Canvas canvas);
// Whether the stop's remark is what the banner says.
bool banner_has_remark(const Snapshot *snapshot);
