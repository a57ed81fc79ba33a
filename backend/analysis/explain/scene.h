// What the threads of one block are doing, or of one cluster, whose blocks wait for one another.
#pragma once

#include "backend/analysis/explain/outlook.h"
#include "backend/analysis/explain/roles.h"
#include "backend/analysis/explain/waiting.h"
#include "backend/symbols/source.h"

// What is remembered from one scene to the next. It must not be moved.
typedef struct {
  CodeAnalysis *analysis;
  Sources *sources;
  WaitLoops loops;
  Roles roles;
  uint64_t waits_watched, endless_loops;
} Inquiry;

void inquiry_init(Inquiry *inquiry, CodeAnalysis *analysis, Sources *sources);
void inquiry_deinit(Inquiry *inquiry);
#define AUTO_INQUIRY __attribute__((cleanup(inquiry_deinit)))

// The threads of one block that do one thing in one place, or that have exited.
typedef struct {
  Dim3 block;
  Addresses threads;  // flat indices, in order
  bool has_exited;
  // The first of them. For those that have exited, only `first` is set: to another thread of their block, if
  // there is one.
  LaneGroup lead;
  Outlook outlook;           // of those in a loop
  BarrierId barrier;         // of those at one
  bool has_unknown_barrier;  // its operands cannot be had, so it is taken for that of the whole block
  uint32_t whole_warps;      // that have no running thread elsewhere
} Party;

typedef VEC(Party) Parties;

typedef struct {
  const Grid *grid;
  VEC(const LaneGroup *) groups;
  // These are filled in by scene_examine.
  Parties parties;  // the largest first
  Parties exited;
} Scene;

typedef VEC(Scene) Scenes;

// For the groups of one grid, which must outlive them.
Scenes scenes_of(const LaneGroup *groups, size_t count);
void scenes_deinit(Scenes *scenes);
#define AUTO_SCENES __attribute__((cleanup(scenes_deinit)))

// From the pcs alone. A scene that fails this is at work, and need not be examined.
bool scene_may_be_stuck(const Scene *scene);
// Reads what each thread waits for.
void scene_examine(Inquiry *inquiry, Scene *scene);
// For one that has been examined: whether none of its threads can go on. `was_watched` says that it has been
// seen to stay as it is.
bool scene_is_stuck(const Scene *scene, bool was_watched);

size_t scene_threads_doing(const Scene *scene, WaitKind kind);
ThreadId party_thread(const Scene *scene, const Party *party, uint64_t thread);
// The instruction that stands for it: the barrier, or what its loop reads.
Code party_code(const Party *party);
static inline bool party_is_at_barrier(const Party *party) {
  return !party->has_exited && party->lead.kind == WAIT_BARRIER;
}
bool parties_share_barrier(const Party *a, const Party *b);
bool parties_share_mbarrier(const Party *a, const Party *b);
