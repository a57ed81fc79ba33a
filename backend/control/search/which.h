// The search for the threads, of every rank, in which an expression is true.
#pragma once

#include "backend/analysis/threads/scan.h"
#include "backend/control/debugger.h"
#include "backend/control/search/matches.h"

struct Which {
  Arena *arena;
  const char *text;
  Scan *scans;  // one for each rank
  size_t scan_count;
  uint64_t serial;  // counts the searches
  uint64_t epoch;   // the debugger's, when it began
  SearchState state;
  const Matches *matches;  // NULL until asked for, and again whenever there is more
};

// Replaces the debugger's last search. Nothing is read yet.
bool which_begin(Debugger *debugger, const char *text, Error *error);
void which_advance(Debugger *debugger, int64_t deadline_ms);
void which_cancel(Which *which);
void which_destroy(Which *which);  // NULL is fine
// They last until the search moves on, unless their arena is held.
const Matches *which_matches(const Debugger *debugger);
// One sentence on what has been found.
void matches_describe(const Matches *matches, Text *text);
