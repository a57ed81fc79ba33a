// Evaluates an expression in every resident thread of one GPU, a slice of time at a go.
#pragma once

#include "backend/analysis/threads/samples.h"
#include "backend/values/expression.h"

typedef enum { SCAN_TRUTH, SCAN_VALUE } ScanKind;

typedef struct {
  const Expression *expression;  // borrowed
  Samples samples;
  size_t next_warp;
  uint64_t done, total, true_count, unknown_count;  // threads
  uint64_t invalid_count;  // of the unknown ones, those in which the expression makes no sense
  Error invalid;           // why, in the first of them
  Availability missing;    // why the first of the other unknown ones is
  Number labelled[MOST_LABELLED_NUMBERS];
  Target *cache;
} Scan;

// Refuses an expression that would change the program.
const Expression *scan_parse(Arena *arena, const char *text, Error *error);
void scan_init(Scan *scan, const Expression *expression, ScanKind kind, const Survey *survey);
void scan_deinit(Scan *scan);  // all zeros is fine
// Goes on until the end, the deadline or a cancel. The GPU must not have moved since scan_init.
void scan_advance(Scan *scan, Inspector inspector, const Progress *progress, int64_t deadline_ms);
static inline bool scan_is_done(const Scan *scan) { return scan->done == scan->total; }
// Why threads are unknown, or NULL if none is.
const char *scan_doubt(const Scan *scan);
