// The user's breakpoints, and the traps on the GPU that stand for them.
#pragma once

#include "backend/base/index.h"
#include "backend/values/expression.h"

typedef enum { AT_FUNCTION, AT_LINE, AT_ADDRESS, AT_ANY_KERNEL } LocationKind;

typedef struct {
  LocationKind kind;
  const char *name;  // a function or a file
  uint64_t number;   // a line, an address, or an offset into the function
  bool has_offset;
} CodeLocation;

// Takes FUNCTION, FUNCTION+OFFSET, FILE:LINE, LINE or *ADDRESS. A bare line is in `current_file`, if any.
bool code_location_parse(Arena *arena, const char *text, const char *current_file, CodeLocation *location,
                         Error *error);
// Adds what the location names in one module. Returns the line that a line resolves to, or 0.
uint32_t code_location_find(const CodeLocation *location, Module *module, Codes *found);

typedef struct {
  Arena *arena;
  uint32_t id;  // 0 for the hidden one that catches the first kernel
  const char *text, *condition_text;
  CodeLocation location;
  const Expression *condition;
  bool enabled, temporary, was_bound, file_was_seen;
  uint32_t bound_line;
  uint64_t hits;
  Codes codes;
} Breakpoint;

typedef struct {
  uint32_t device;
  uint64_t pc;
} Trap;

typedef VEC(Trap) Traps;

// All zeros is an empty set.
typedef struct {
  VEC(Breakpoint) list;
  uint32_t last_id;
  size_t modules_bound;
  Traps planted;
} Breakpoints;

// Takes "LOCATION [if EXPRESSION]".
Breakpoint *breakpoints_add(Breakpoints *set, const Program *program, const char *text,
                            const char *current_file, Error *error);
void breakpoints_add_first_kernel(Breakpoints *set);
Breakpoint *breakpoints_find(const Breakpoints *set, uint64_t id);
void breakpoints_remove(Breakpoints *set, Breakpoint *breakpoint);
void breakpoints_deinit(Breakpoints *set);
bool breakpoint_is_at(const Breakpoint *breakpoint, uint64_t pc);
// At the first instruction of an inlined call, the level that the breakpoint names, from the innermost.
size_t breakpoint_level(const Breakpoint *breakpoint, const Places *places);
SourceLine breakpoint_place(const Breakpoint *breakpoint, Code code);
// The pcs of the enabled ones.
Addresses breakpoints_pcs(const Breakpoints *set);
// Why a breakpoint has no code, as the end of a sentence. The caller frees it.
char *breakpoint_pending_reason(const Breakpoint *breakpoint);

// Binds to the modules that have arrived.
void breakpoints_bind(Breakpoints *set, const Program *program);
// Drops all bindings and lifts all traps, when modules have gone. `target` is NULL if it has gone too.
void breakpoints_unbind(Breakpoints *set, Target *target);
// Makes the GPU's traps match the enabled breakpoints and `extra`. One that fails does not stop the rest.
bool breakpoints_plant(Breakpoints *set, Target *target, const Traps *extra, Error *error);
