// What `which` has found so far. It never changes, and lives as long as its arena is held.
#pragma once

#include "backend/target/gpu_state.h"

enum { MOST_MATCHES = 1000 };

typedef struct {
  uint32_t rank;  // its number; 0 with no ranks
  ThreadId id;
  uint32_t kernel;
  const char *text;  // "block 8 thread 9", after its rank and kernel if there are several
} Match;

typedef enum { SEARCH_GOING, SEARCH_DONE, SEARCH_CANCELLED, SEARCH_FAILED } SearchState;

typedef struct {
  Arena *arena;
  const char *expression;
  SearchState state;
  uint64_t count, unknown, done, total;  // threads
  const char *doubt;                     // why some are unknown or why it failed; or NULL
  const Match *rows;                     // the first MOST_MATCHES, by rank, block and thread
  size_t row_count;
} Matches;
