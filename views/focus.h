// The keys that move the focus from anywhere.
#pragma once

#include "views/view.h"

// Returns false for any other action.
bool focus_act(View *view, Action action);
// Focuses a warp, keeping the lane if the warp has it.
void focus_warp(View *view, const Warp *warp);
void focus_lane(View *view, uint32_t lane);
// Focuses a block, keeping the thread if it is there. The block need not be resident.
void focus_block(View *view, ThreadId block);
// Adds its coordinates, as the `cuda` command takes them.
void focus_copy(const View *view, Text *text);
