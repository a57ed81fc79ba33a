// Puts addresses and threads into the user's words.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/analysis/explain/own_place.h"

typedef struct {
  Label element;   // "bins[100000]" or "*flag"; empty if no variable fits
  Label variable;  // "bins"
  uint64_t count;  // of an array's elements; 0 for a pointer
  bool has_rows;   // those are arrays too
  bool is_null;
  bool is_between_elements;
} Naming;

// Names one lane's address after the pointer or array that it most likely came from: one that is on `line`,
// which may be NULL, and near the addresses of the lanes that are in bounds.
Naming name_address(const CodeAnalysis *analysis, Thread thread, const Access *access, const char *line);

// "threads 3, 5 and 32 to 63", of flat indices in order.
void add_thread_list(Text *text, const Addresses *threads, Dim3 block_dim);
