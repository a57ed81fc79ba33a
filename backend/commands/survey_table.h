// A table of what is on the GPU, as text and as a list of rows.
#pragma once

#include "backend/commands/thread_filter.h"

typedef struct {
  const Call *call;
  const Survey *survey;
  const GpuState *gpu;
  Thread focus;
  Arena *arena;
  json_t *list;
  ThreadFilter filter;
} Table;

// The call's arguments are its filter.
bool table_open(Table *table, const Call *call, const char *key, const char *heading, bool needs_focus);
// Lines the text up.
void table_close(Table *table);
#define AUTO_TABLE __attribute__((cleanup(table_close)))

json_t *table_add_row(const Table *table, bool has_focus);
// Ends a row with a thread's pc and line.
void table_end_with_pc(const Table *table, json_t *row, Thread thread);
// Those that pass the filter.
LaneMask table_lanes(const Table *table, const Warp *warp);
bool table_has_block(const Table *table, const BlockSurvey *block);
