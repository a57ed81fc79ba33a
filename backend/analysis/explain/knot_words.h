// The sentences about a stuck block or cluster.
#pragma once

#include "backend/analysis/explain/knot.h"

// Who waits for whom. It is also the screen's banner, so it is short.
void add_knot(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot);
// What follows from that, or would settle it. It may add nothing.
void add_knot_remark(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot);
