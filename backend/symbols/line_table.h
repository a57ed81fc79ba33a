// A module's line programs. They are read here because libdw follows NVIDIA's inlining opcodes wrongly
// after the first sequence.
#pragma once

#include "backend/symbols/module.h"

typedef struct {
  const char *path;
  uint64_t modified, size;  // of the file when it was compiled, or 0
} SourceRef;

typedef struct LineRow {
  uint64_t address;
  const SourceRef *file;
  uint32_t line;
  // For inlined code in an optimised build: the call's row, and the inlined function's name.
  const struct LineRow *call;
  const char *inlined_name;
} LineRow;

// A run of code; the last of several rows at one address is the innermost.
typedef struct {
  uint64_t start, end;
  const LineRow *rows;
  size_t count;
} LineSequence;

typedef struct {
  uint64_t offset;  // in .debug_line
  const SourceRef *files;
  size_t file_count;
} LineUnit;

struct LineTable {
  const LineUnit *units;
  const LineSequence *sequences;  // by start
  size_t unit_count, sequence_count;
};

const LineTable *line_table_of(Module *module);
const LineSequence *line_sequence_at(const LineTable *table, uint64_t address);
const LineRow *line_row_at(const LineTable *table, uint64_t address);
// File `number`, counted from 1, of the unit at `unit_offset`; or NULL.
const SourceRef *line_table_file(const LineTable *table, uint64_t unit_offset, uint64_t number);
