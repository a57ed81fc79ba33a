// One breakpoint: what the user has asked for, the code that it is bound to, and how it has fared in this
// run.
#pragma once

#include "backend/control/breakpoints/arrivals.h"
#include "backend/control/breakpoints/code_location.h"
#include "backend/control/checks/check.h"
#include "backend/values/printout.h"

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
  // For a `dprintf`, which prints and never stops the program; else NULL.
  const char *printout_text;
  const Printout *printout;
  Check check;
  bool enabled, temporary;
  bool is_destination;  // while it is there, no other breakpoint stops the program
  bool ends_step;       // it waits for the kernel that a host thread has been stepped into
  uint64_t hits, ignore_count;

  // In this run.
  uint64_t hits_at_start;
  uint64_t arrivals;       // warps that have come to it
  uint64_t passed;         // warps that did not meet the condition, and ignored hits
  uint64_t unseen_blocks;  // that ran while the driver had it lifted: see vacancies.h
  uint64_t dropped;        // lines of a `dprintf`, for which the GPU had no room
  ArrivalQueue waiting;
  bool had_gpu_code, file_was_seen;
  uint32_t bound_line;
  Codes codes;
  Addresses patched;  // the pcs at which the GPU tests its condition and counts its arrivals, with no trap
  VEC(ThreadId) launches;  // where it has stopped each of those that may still be on the GPU
  VEC(HostSite) host_sites;
  HostWish host_wish;         // when the host's traps were last planted
  const char *host_function;  // of the first site; NULL if it has had none
  SourceLine host_place;
} Breakpoint;

// Takes "LOCATION [if EXPRESSION]". It is enabled, and has neither a number nor any code yet.
bool breakpoint_init(Breakpoint *breakpoint, const char *text, const char *current_file, Error *error);
void breakpoint_deinit(Breakpoint *breakpoint);
// What follows the word "if" at the start of the text; NULL if it starts otherwise.
const char *condition_after_if(const char *text);
// NULL removes it. A syntax error's column counts `offset` characters before the text.
bool breakpoint_set_condition(Breakpoint *breakpoint, const char *text, size_t offset, Error *error);
// Makes it a `dprintf`.
bool breakpoint_set_printout(Breakpoint *breakpoint, const char *text, Error *error);
// Whether its condition has a name that only a GPU thread has.
bool breakpoint_asks_about_gpu(const Breakpoint *breakpoint);
// Adds what it names in the program's modules from `first` up to `end`.
void breakpoint_bind(Breakpoint *breakpoint, const Program *program, size_t first, size_t end);
bool breakpoint_is_at(const Breakpoint *breakpoint, uint64_t pc);
static inline bool is_enabled_check(const Breakpoint *breakpoint) {
  return breakpoint->check.kind && breakpoint->enabled;
}
// A check, or a breakpoint on launches, stops each launch once. The driver gives all replays of a graph's
// node one number. So a launch is forgotten when a stop finds it gone, and the last gives whether any was.
void breakpoint_note_launch(Breakpoint *breakpoint, ThreadId thread);
bool breakpoint_has_stopped_launch(const Breakpoint *breakpoint, Thread thread);
bool breakpoint_forget_ended_launches(Breakpoint *breakpoint, const GpuState *gpu);
// Uses up one of its ignore count, if it has any.
bool breakpoint_ignores_hit(Breakpoint *breakpoint);
// At the first instruction of an inlined call, the level that the breakpoint names, from the innermost.
size_t breakpoint_level(const Breakpoint *breakpoint, const SourcePositions *places);
SourceLine breakpoint_place(const Breakpoint *breakpoint, Code code);
// Its places are those on the GPU, or failing that on the host. While it is pending these give 0 and NULL.
size_t breakpoint_place_count(const Breakpoint *breakpoint);
const char *breakpoint_first_function(const Breakpoint *breakpoint);
SourceLine breakpoint_first_place(const Breakpoint *breakpoint);
// In this run: the warps that came to it and got no stop of their own, or on the host the hits that were
// ignored.
uint64_t breakpoint_skipped(const Breakpoint *breakpoint);
// Why a breakpoint has no code, as the end of a sentence; NULL if it has some. The caller frees it.
char *breakpoint_pending_reason(const Breakpoint *breakpoint);
