// The sentences about blocks that wait for other blocks.
#pragma once

#include "backend/analysis/explain/gathering.h"

// Who waits for whom. It is also the screen's banner, so it is short.
void add_gathering(Text *text, Inquiry *inquiry, const Gathering *gathering);
// What follows from that, or would settle it. It may add nothing.
void add_gathering_remark(Text *text, const Gathering *gathering);
