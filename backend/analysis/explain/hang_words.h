// The sentences about hangs and barriers. The first of each story is also the screen's banner, so it is
// short.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/gathering.h"
#include "backend/analysis/explain/knot.h"

// In the user's own code.
SourceLine party_place(const Inquiry *inquiry, const Party *party);

// Each adds one sentence: who waits for whom.
void add_knot(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot);
void add_gathering(Text *text, Inquiry *inquiry, const Gathering *gathering);
// What follows from that, or would settle it. Each may add nothing.
void add_knot_remark(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot);
void add_gathering_remark(Text *text, const Gathering *gathering);

// "consumers: threads 32 to 127 wait on line 20 for `full`, which lacks 1 arrival"
void add_party(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party);
// "threads 32 to 127 wait on line 20"
void add_waiters(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party);
void add_barrier_facts(Text *text, const BarrierFacts *facts);
