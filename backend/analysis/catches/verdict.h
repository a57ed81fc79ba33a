// Judges a warp that stands at a check's site, from its registers. The GPU's own test is only a sieve, and
// where a trap takes its place there is none at all.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/dataflow/access.h"
#include "backend/analysis/records/launch_match.h"

typedef struct {
  CodeAnalysis *analysis;  // with the records, for an overrun
  const Site *site;
  CheckKind kind;
  const Watched *watched;
  uint64_t row;  // the address of the site's BoundsRow; 0 if the GPU has none for this launch
} Trial;

typedef enum { JUDGED_INNOCENT, JUDGED_GUILTY, JUDGED_UNREADABLE } Judgement;

// `found` is set for the guilty among `lanes`.
Judgement judge_lanes(const Trial *trial, Thread any, LaneMask lanes, Catch *found);
// The access that the lanes are about to make. It has no operand if they stand at none.
Access access_ahead(CodeAnalysis *analysis, Thread any, LaneMask lanes);
// Of the buffer that had the address at the launch, or had it in its margin; else the size is UNBOUNDED.
Bounds bounds_around(const LaunchMatch *match, uint64_t address);
