// Several dumps, one for each rank of a parallel job. The Debugger holds the focused rank's target, program,
// survey, stop and focus, so all that works on one dump works on that rank; the others' wait here.
//
// A rank is known by its position, from 0 to ranks_count. A live program or a lone dump counts as one rank.
#pragma once

#include "backend/analysis/threads/comparison.h"
#include "backend/control/debugger.h"
#include "backend/control/rank_names.h"

typedef struct {
  uint32_t number;
  RankSource source;
  const char *path;
  bool differs;
  bool is_partial;  // its dump is cut off, and lacks threads
  Debugger parked;  // lacks its dump while the rank has the focus
} Rank;

typedef struct {
  uint32_t number;
  const char *path;
  char *problem;
} LostRank;

struct Ranks {
  VEC(Rank) open;  // by number, which two dumps can share
  VEC(LostRank) lost;
  size_t focus;
  Comparison comparison;
};

// Focuses the oddest rank. It fails only if no dump opens. The paths must outlive the debugger.
bool ranks_open(Debugger *debugger, const Strings *paths, Error *error);
void ranks_destroy(Ranks *ranks);  // NULL is fine

static inline size_t ranks_count(const Debugger *debugger) {
  return debugger->ranks ? debugger->ranks->open.count : 1;
}
static inline size_t ranks_focus(const Debugger *debugger) {
  return debugger->ranks ? debugger->ranks->focus : 0;
}
// The debugger that holds a rank's target, program, survey and stop, until the focus goes to another rank.
Debugger *ranks_debugger(Debugger *debugger, size_t at);
bool ranks_are_all_read(const Ranks *ranks);
// A rank that could not be read in full counts, since its fault may be the reason.
bool ranks_any_fault(Debugger *debugger);
// Finds the rank whose number, or whose dump's name, is `text`. Of two with one number it takes the one in
// focus, or else the odder.
bool ranks_find(const Debugger *debugger, const char *text, size_t *at, Error *error);
// Each rank keeps its own focused thread.
void ranks_switch(Debugger *debugger, size_t at);
