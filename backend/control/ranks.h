// Several dumps, one for each rank of a parallel job. Each is an inferior, so all that works on one dump
// works on any rank. A rank is known by its position in `open`.
#pragma once

#include "backend/analysis/threads/comparison.h"
#include "backend/control/inferior.h"
#include "backend/control/rank_names.h"

typedef struct {
  uint32_t number;
  RankSource source;
  const char *path;
  bool differs;
  bool is_partial;  // its dump is cut off, and lacks threads
  Inferior inferior;
} Rank;

typedef struct {
  uint32_t number;
  const char *path;
  char *problem;
} LostRank;

typedef struct {
  VEC(Rank) open;  // by number, which two dumps can share
  VEC(LostRank) lost;
  size_t focus;
  RankComparison comparison;
} Ranks;

// Each rank starts as a copy of `blank`, which must never have had a target. NULL only if no dump opens, or
// on a cancel. The paths must outlive the ranks.
Ranks *ranks_open(Inferior *blank, const Strings *paths, Error *error);
void ranks_destroy(Ranks *ranks);  // NULL is fine

// Both take NULL for a live program or a lone dump, which counts as one rank.
static inline size_t ranks_count(const Ranks *ranks) { return ranks ? ranks->open.count : 1; }
static inline size_t ranks_focus(const Ranks *ranks) { return ranks ? ranks->focus : 0; }
bool ranks_are_all_read(const Ranks *ranks);
// Finds the rank whose number, or whose dump's name, is `text`. Of two with one number it takes the one in
// focus, or else the odder. For NULL it fails, and says how to have ranks.
bool ranks_find(const Ranks *ranks, const char *text, size_t *at, Error *error);
