// The search for the threads, of every rank, in which an expression is true.
#pragma once

#include "backend/analysis/threads/scan.h"
#include "backend/control/ranks.h"
#include "backend/control/search/matches.h"

// The part of a search that is in one inferior.
typedef struct {
  Inferior *inferior;  // borrowed
  uint32_t rank;       // its number; 0 with no ranks
  Scan scan;
} WhichPart;

typedef struct {
  Arena *arena;
  const char *text;
  WhichPart *parts;  // by the ranks' positions
  size_t part_count;
  bool has_ranks;
  uint64_t epoch;  // the inferior's, when it began
  SearchState state;
  const Matches *matches;  // NULL until asked for, and again whenever there is more
} Which;

// Searches all the ranks, or the inferior alone if they are NULL. Nothing is read yet.
Which *which_create(Inferior *inferior, Ranks *ranks, const char *text, Error *error);
void which_advance(Which *which, int64_t deadline_ms);
void which_cancel(Which *which);
void which_destroy(Which *which);  // NULL is fine
const Scan *which_scan_of(const Which *which, const Inferior *inferior);
// The position of the next rank that has a match, going round; `from` if no other has.
size_t which_next_rank(const Which *which, size_t from);
// They last until the search moves on, unless their arena is held.
const Matches *which_matches(Which *which);
// One sentence on what has been found.
void matches_describe(const Matches *matches, Text *text);
