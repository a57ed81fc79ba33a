// The rows under the top line, which say what has happened, to whom and where, and what to press next.
#pragma once

#include "views/view.h"

enum { MOST_BANNER_KEYS = 5 };

typedef struct {
  Action action;
  Label meaning;
} BannerKey;

typedef struct {
  BannerKey items[MOST_BANNER_KEYS];
  size_t count;
} BannerKeys;

// What to do next, in order of use; none if there is nothing to say.
BannerKeys banner_keys(const View *view);
// 0 if the stop has nothing to tell, or the screen no room.
int banner_height(const View *view, Canvas screen);
// Returns how many of its keys it has had room for.
size_t banner_draw(const View *view, Canvas canvas);
// Whether the stop's remark is what the banner says.
bool banner_has_remark(const Snapshot *snapshot);
