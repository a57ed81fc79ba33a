// The code sections that checks have been asked for in, and how each of their sites is guarded.
//
// They are known by their pcs, and outlast their modules: under --on-fault all of those are forgotten each
// time that the debug engine goes off, while the checks stay in the code.
#pragma once

#include "backend/checks/sites.h"
#include "backend/symbols/program.h"

typedef enum {
  GUARD_BY_PATCH,         // from the kernel's next launch on
  GUARD_BY_TRAP_FOR_NOW,  // until the launches that have been made are over
  GUARD_BY_TRAP,
} Guard;

typedef struct {
  Guard guard;
  Encoding branch;  // to the site's newest stub; 0 if it has none
  Encoding poked;   // the last branch that may have been written there, or 0
} SiteState;

typedef struct {
  uint64_t pc, hash;
  uint32_t device;
  char *name;
  bool is_kernel;
  char *trouble;  // why its sites are not known, or NULL
  SiteMap map;
  SiteState *states;

  uint64_t stubs_key;  // tells which checks its stubs are for
  bool tests_margins;  // in those
  uint64_t round;      // in which it was last poked
  uint64_t table;      // of its kernel's bounds, or 0
  size_t table_number;
  uint32_t unbounded_sites;  // for which that table had no room
  const char *slow_reason;   // why all its sites have traps for good, as the end of a sentence; or NULL
} CheckedCode;

typedef VEC(CheckedCode *) CheckedCodeList;

// All zeros is an empty set.
typedef struct {
  CheckedCodeList list;
  Index by_pc;
} CheckedCodes;

void checked_codes_deinit(CheckedCodes *codes);
// Adds a loaded kernel to `reached`, with the functions that it calls. Those that are new are surveyed.
void checked_codes_reach(CheckedCodes *codes, Function *kernel, Progress *progress, CheckedCodeList *reached);
// Each gives NULL if there is none.
CheckedCode *checked_codes_find(const CheckedCodes *codes, Code code);
const Site *checked_code_site(const CheckedCode *checked, uint64_t pc);

static inline SiteState *site_state(const CheckedCode *checked, const Site *site) {
  return &checked->states[site - checked->map.sites.items];
}
void checked_code_guard_all(CheckedCode *checked, Guard guard);
