// What a party does, and what a barrier lacks, in words.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/scene.h"

// In the user's own code.
SourceLine party_place(const Inquiry *inquiry, const Party *party);
Label party_block(const Scene *scene, const Party *party);

// " on line 9"
void add_place(Text *text, const Inquiry *inquiry, const Grid *grid, Code code, SourceLine place);
void add_party_place(Text *text, const Inquiry *inquiry, const Party *party);
// "`*flag` (0)"
void add_polled(Text *text, const Inquiry *inquiry, const Party *party);
// "spins on line 9 reading `*flag` (0)", of so many threads.
void add_doing(Text *text, const Inquiry *inquiry, const Party *party, size_t count);
// ", which lacks 1 arrival", of its mbarrier.
void add_state(Text *text, const Party *party, bool gives_total);

// "consumers: threads 32 to 127 wait on line 20 for `full`, which lacks 1 arrival"
void add_party(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party);
// "threads 32 to 127 wait on line 20"
void add_waiters(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party);
// A whole sentence.
void add_barrier_facts(Text *text, const BarrierFacts *facts);
