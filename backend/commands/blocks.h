// gdb's blocks: `define`, `if`, `while`, `document`, `python` and the like, each up to its `end`. gputui has
// none of them, and a body that ran line by line would do what its author never meant. So whoever reads lines
// passes them through a filter, which lets only a block's first line through; that then fails, as the block's
// one error.
#pragma once

#include "backend/base/error.h"

// All zeros is outside any block.
typedef struct {
  size_t depth;     // of the blocks that are being skipped
  bool is_in_text;  // the innermost holds prose or another language, in which only `end` counts
  bool is_in_list;  // they lie in a breakpoint's `commands`, whose other lines pass
} BlockFilter;

// Whether the line is to be run.
bool block_filter_passes(BlockFilter *filter, const char *line);
// Fails for the first line of a block.
bool block_refuse(const char *line, Error *error);
// Fails unless the line names a command, with the better reason if it opens a block.
bool command_check(const char *line, Error *error);
// Whether this is a `commands` whose list is on the lines that follow.
bool block_opens_list(const char *line);
