// The user's breakpoints, and the traps on the GPU that stand for them.
#pragma once

#include "backend/control/breakpoints/breakpoint.h"
#include "backend/control/breakpoints/traps.h"

// All zeros is an empty set.
typedef struct {
  VEC(Breakpoint) list;
  size_t hidden_position;  // in the list, from 1; 0 if there is no hidden one
  uint32_t last_id;
  uint64_t last_serial;
  size_t host_wishes;    // how many breakpoints had one when the host's traps were last planted
  size_t modules_bound;  // how many of the program's, from the first
  uint64_t unloads;      // how often some of those have gone
  Traps planted;
  Addresses launched;  // the functions with a breakpoint on an exit that have been seen to run
} Breakpoints;

// Takes "LOCATION [if EXPRESSION]". A hidden one replaces the last such.
Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, bool is_hidden, Error *error);
// It is for every kernel, and has no text yet.
Breakpoint *breakpoints_add_check(Breakpoints *set, Check check);
void breakpoints_add_first_kernel(Breakpoints *set, const Program *program);
// For 0, the hidden one. Adding or removing any breakpoint moves the others.
Breakpoint *breakpoints_find(const Breakpoints *set, uint64_t id);
void breakpoints_remove(Breakpoints *set, Breakpoint *breakpoint);
void breakpoints_deinit(Breakpoints *set);

// Whether it may stop the program now.
bool breakpoint_is_armed(const Breakpoints *set, const Breakpoint *breakpoint);
// The pcs of the armed ones.
Addresses breakpoints_pcs(const Breakpoints *set);
Addresses breakpoints_planted_pcs(const Breakpoints *set);
uint64_t breakpoints_passed(const Breakpoints *set);
// Whether an armed one would lose anything if a block passed it unseen.
bool breakpoints_need_every_block(const Breakpoints *set);
void breakpoints_note_unseen_blocks(Breakpoints *set, uint64_t count);
// Whether any is enabled.
bool breakpoints_have_checks(const Breakpoints *set);
// Whether any armed one may have GPU code. Checks do not count.
bool breakpoints_need_gpu(const Breakpoints *set);

// Binds to the modules that have arrived.
void breakpoints_bind(Breakpoints *set, const Program *program);
// Call before the program drops the modules that have been unloaded.
void breakpoints_unbind_unloaded(Breakpoints *set, const Program *program);
// A trap that is put on an exit when its kernel is loaded never fires, so the closing brace of optimised code
// would never stop. One that is put there later does. Until this has seen such a kernel run, the trap is on
// its start instead.
void breakpoints_follow_launches(Breakpoints *set, const Program *program, const GpuState *gpu);
// For when the target has gone.
void breakpoints_unbind(Breakpoints *set);
// For a new run: forgets what they have been bound to.
void breakpoints_reset(Breakpoints *set);
// Makes the GPU's traps match the armed breakpoints and `extra`. One that fails does not stop the rest.
bool breakpoints_plant(Breakpoints *set, Target *target, const Traps *extra, Error *error);
bool breakpoints_lift(Breakpoints *set, Target *target, Error *error);
