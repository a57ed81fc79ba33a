// Why a scene is stuck: the wait at the root of the others, and who fails to end it.
#pragma once

#include "backend/analysis/explain/cause.h"
#include "backend/analysis/explain/scene.h"

typedef enum {
  KNOT_UNANSWERED,   // nobody is seen who could end the waiter's wait
  KNOT_AWAITED,      // the others wait for the suspects, which spin, loop or wait elsewhere
  KNOT_DESERTED,     // the suspects have exited
  KNOT_LOCK_HELD,    // the suspect has gone past the lock that the waiter spins on
  KNOT_UNSUPPLIED,   // an mbarrier lacks what the suspects should bring
  KNOT_OVERCOUNTED,  // an mbarrier has had as many arrivals as threads make one, and expects more
  KNOT_MISCOUNTED,   // an mbarrier has its arrivals, but not the bytes that the suspects announced
} KnotKind;

// Some or all of a party's threads.
typedef struct {
  const Party *party;
  Addresses threads;
} Suspect;

typedef VEC(Suspect) Suspects;

void suspects_add_party(Suspects *suspects, const Party *party);
void suspects_deinit(Suspects *suspects);
#define AUTO_SUSPECTS __attribute__((cleanup(suspects_deinit)))

typedef struct {
  KnotKind kind;
  Cause cause;
  const Party *waiter;
  Suspects suspects;     // the one to name first
  bool is_guess;         // they fit, but others might
  bool is_beyond_doubt;  // if the scene stays as it is
  bool is_circle;        // they in turn wait for the waiter
  Code announcement;     // for KNOT_MISCOUNTED
} Knot;

void knot_deinit(Knot *knot);
// The party at its root, if that spins on global memory, where any block may be what it waits for; else NULL.
const Party *knot_global_spinner(const Knot *knot);
