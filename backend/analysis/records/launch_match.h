// Finds the recorded launch that a kernel on the GPU came from.
//
// The driver does not say. A launch fits if it has the kernel's name, its sizes and the bytes of its
// parameters. A loop makes many that fit, all from one line; where they come from different lines, any may be
// the one.
#pragma once

#include "backend/analysis/records/call_site.h"
#include "backend/values/stack.h"

enum { MOST_LAUNCH_SITES = 4 };

typedef struct {
  const Records *records;
  const Sources *sources;
  // The latest that fits from each line, the latest first. There may be more lines than these.
  const RecordedLaunch *launches[MOST_LAUNCH_SITES];
  size_t count;
  bool has_arguments;  // the kernel's could be read, and were compared
  Addresses pointers;  // each aligned word of the kernel's parameters; AUTO_LAUNCH_MATCH frees them
} LaunchMatch;

// `records` may be NULL. With no warp in `thread`, only the kernel's name counts.
LaunchMatch launch_match(const Records *records, Inspector inspector, const Function *kernel, Thread thread);
// For when the launches before an event are known to have ended. The latest launch stays in any case.
void launch_match_drop_before(LaunchMatch *match, uint64_t serial);
void launch_match_deinit(LaunchMatch *match);
#define AUTO_LAUNCH_MATCH __attribute__((cleanup(launch_match_deinit)))

// Of the first that fits.
CallSite launch_match_site(const LaunchMatch *match);
// The latest launch of any graph, or NULL.
const RecordedLaunch *records_last_replay(const Records *records);
