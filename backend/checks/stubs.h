// The new code that checks a section's sites.
//
//   site:    branch to the test            in place of the instruction
//   test:    for each check: is every lane fine? If not, branch to its hold
//            the instruction itself
//            branch to the one after the site
//   hold:    ring the bell and sleep, for as long as the check's gate is open; then back to the next test
//
// A warp is held by a loop and not by a trap. The debug engine ignores a trap that it did not plant, and with
// no engine a trap ends the context. A loop works in both cases, and it ends by itself if gputui goes away.
// All the lanes take each branch together, since the code may have been compiled on that promise.
//
// These tests are only a sieve. gputui judges each warp that is held, and lets it go if it has done no wrong.
#pragma once

#include "backend/checks/assembly.h"

// One check that the user has asked for.
typedef struct {
  CheckKind kind;
  uint32_t gate;
  uint64_t start, size;  // of what is watched
  // In place of a kind: a breakpoint's condition.
  const Sieve *sieve;
  const Capture *capture;  // of a `dprintf`, whose threads leave a line and are not held; or NULL
} Wish;

typedef struct {
  const SiteMap *map;
  uint64_t pc;  // of the section
  const Wish *wishes;
  size_t wish_count;
  uint64_t gates, pages, room;  // their addresses on the GPU
  // The kernel's table of bounds, and what each of its rows is for.
  uint64_t table;
  const PointerSources *rows;
  size_t row_count;
  bool tests_margins;
} StubOrder;

typedef struct {
  Encoding branch;  // for the site; 0 if it needs none
  RegisterSet spoilt;
} SitePatch;

// Appends to `code`, and fills one patch for each of the map's sites.
void stubs_write(const StubOrder *order, NewCode *code, SitePatch *patches);
// The count if there is none.
size_t find_bounds_row(const PointerSources *rows, size_t count, const PointerSources *sources);
