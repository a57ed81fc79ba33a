// Counts what a check has covered in this run, and what it has not.
#pragma once

#include "backend/control/inferior.h"

// Some instructions of one function that are not checked, or all of them.
typedef struct {
  const char *function;
  uint32_t count;  // 0 for all
  const char *reason;
} Uncovered;

// Its strings last until the program runs on.
typedef struct {
  size_t kernels;
  uint64_t sites, trapped_sites;
  VEC(Uncovered) gaps;
  uint64_t unchecked_sites;
  Strings notes;  // sentences on what else has gone unchecked, or is slow
  bool is_whole;  // nothing has gone unchecked
} Coverage;

Coverage check_coverage(Inferior *inferior, const Breakpoint *breakpoint);
void coverage_deinit(Coverage *coverage);
#define AUTO_COVERAGE __attribute__((cleanup(coverage_deinit)))

// "31 instructions in 2 kernels, on the GPU; 4 are not checked"
void coverage_add_summary(const Coverage *coverage, Text *text);
// For the end of a program: sentences on a check that has never stopped it, or has had gaps.
void check_add_verdict(Inferior *inferior, const Breakpoint *breakpoint, Text *remark);
