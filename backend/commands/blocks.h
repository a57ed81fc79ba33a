// Blocks: `define`, `if`, `while` and the like, each up to its `end`. Whoever reads lines passes them through
// a BlockReader, which joins those of a block with newlines. So a block is one command, with one result, and
// no key that is pressed meanwhile can end up in it. Blocks that gputui lacks, such as `python`, are joined
// too, and fail as one: a body that ran line by line would do what its author never meant.
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

// All zeros is outside any block.
typedef struct {
  Text lines;
  size_t depth;
  bool is_in_text;  // the innermost holds prose or another language, in which only `end` counts
  // Outside blocks, the lines of a breakpoint's `commands` pass one by one, unless it joins those too.
  bool is_in_list, joins_lists;
} BlockReader;

// The command that the line completes, or NULL if a block is still open. The caller frees it.
char *block_reader_take(BlockReader *reader, const char *line);
// The lines of a block that never got its `end`, or NULL. The caller frees them.
char *block_reader_finish(BlockReader *reader);

// The commands in some lines, a block counting as one, without blank lines and comments.
Strings block_commands(const char *lines);

typedef struct {
  char *head;  // its first line
  char *body;  // the lines between that and `end`
} Block;

// Takes a joined block, or one with semicolons for its line ends.
bool block_split(const char *command, Block *block, Error *error);
void block_free(Block *block);
#define AUTO_BLOCK __attribute__((cleanup(block_free)))

// For a prompt of one line: a block with semicolons for its line ends, and any other text as it is. The
// caller frees it.
char *block_on_one_line(const char *text);

// Whether the line is this word alone, in any case.
bool line_is_word(const char *line, const char *word);
// Whether this is a `commands` whose list is on the lines that follow.
bool block_opens_list(const char *line);
// Fails for a block that gputui does not have.
bool block_refuse(const char *line, Error *error);
