// The user's breakpoints, and the traps on the GPU that stand for them.
#pragma once

#include "backend/base/index.h"
#include "backend/control/breakpoints/arrivals.h"
#include "backend/control/breakpoints/code_location.h"
#include "backend/values/expression.h"

typedef struct {
  pid_t process;
  uint64_t address;
} HostSite;

typedef enum { HOST_WISH_NONE, HOST_WISH_BOUND, HOST_WISH_ARMED } HostWish;

typedef struct {
  Arena *arena;
  uint32_t id;      // 0 for a hidden one, which catches the first kernel or is being run to
  uint64_t serial;  // no two share it
  const char *text, *condition_text;
  CodeLocation location;
  const Expression *condition;
  Strings commands;
  bool enabled, temporary;
  bool is_destination;  // while it is there, no other breakpoint stops the program
  uint64_t hits, ignore_count;

  // In this run.
  uint64_t hits_at_start;
  uint64_t arrivals;       // warps that have come to it
  uint64_t passed;         // warps that did not meet the condition, and ignored hits
  uint64_t unseen_blocks;  // that ran while the driver had it lifted: see vacancies.h
  ArrivalQueue waiting;
  bool had_gpu_code, file_was_seen;
  uint32_t bound_line;
  Codes codes;
  Addresses launches;  // those that it has stopped at, and that may still be on the GPU
  VEC(HostSite) host_sites;
  HostWish host_wish;         // when the host's traps were last planted
  const char *host_function;  // of the first site; NULL if it has had none
  SourceLine host_place;
} Breakpoint;

typedef struct {
  uint32_t device;
  uint64_t pc;
  bool is_unloaded;  // its module has gone, and another may have its address
} Trap;

typedef VEC(Trap) Traps;

// All zeros is an empty set.
typedef struct {
  VEC(Breakpoint) list;
  size_t hidden_position;  // in the list, from 1; 0 if there is no hidden one
  uint32_t last_id;
  uint64_t last_serial;
  size_t host_wishes;  // how many had one then
  size_t modules_bound;
  Traps planted;
  Addresses launched;  // the functions with a breakpoint on an exit that have been seen to run
} Breakpoints;

// What follows the word "if" at the start of the text; NULL if it starts otherwise.
const char *condition_after_if(const char *text);
// Takes "LOCATION [if EXPRESSION]". A hidden one replaces the last such.
Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, bool is_hidden, Error *error);
void breakpoints_add_first_kernel(Breakpoints *set, const Program *program);
Breakpoint *breakpoints_find(const Breakpoints *set, uint64_t id);
void breakpoints_remove(Breakpoints *set, Breakpoint *breakpoint);
void breakpoints_deinit(Breakpoints *set);

// NULL removes it. A syntax error's column counts `offset` characters before the text.
bool breakpoint_set_condition(Breakpoint *breakpoint, const char *text, size_t offset, Error *error);
bool breakpoint_is_armed(const Breakpoints *set, const Breakpoint *breakpoint);
bool breakpoint_is_at(const Breakpoint *breakpoint, uint64_t pc);
// Uses up one of its ignore count, if it has any.
bool breakpoint_ignores_hit(Breakpoint *breakpoint);
// At the first instruction of an inlined call, the level that the breakpoint names, from the innermost.
size_t breakpoint_level(const Breakpoint *breakpoint, const SourcePositions *places);
SourceLine breakpoint_place(const Breakpoint *breakpoint, Code code);
// The pcs of the armed ones.
Addresses breakpoints_pcs(const Breakpoints *set);
Addresses breakpoints_planted_pcs(const Breakpoints *set);
// In this run: the warps that came to it and got no stop of their own, or on the host the hits that were
// ignored.
uint64_t breakpoint_skipped(const Breakpoint *breakpoint);
uint64_t breakpoints_passed(const Breakpoints *set);
// Whether an armed one would lose anything if a block passed it unseen.
bool breakpoints_need_every_block(const Breakpoints *set);
void breakpoints_note_unseen_blocks(Breakpoints *set, uint64_t count);
// Whether any armed one may have GPU code.
bool breakpoints_need_gpu(const Breakpoints *set);
// Why a breakpoint has no code, as the end of a sentence; NULL if it has some. The caller frees it.
char *breakpoint_pending_reason(const Breakpoint *breakpoint);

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
