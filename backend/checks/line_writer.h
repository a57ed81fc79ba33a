// The new code with which threads leave their lines for a `dprintf`. check_board.h says how those are kept.
#pragma once

#include "backend/checks/assembly.h"

typedef struct {
  const Sieve *sieve;
  const Capture *capture;
  uint32_t gate;
  uint64_t gates, pages, room;  // their addresses on the GPU
} LineOrder;

// In each lane that gets through the sieve.
void write_line(Assembly *assembly, const LineOrder *order);
