// What may come next on a line of commands. Nothing here fetches a module, moves the program or changes what
// is shown, and the work is bounded, however large the program is.
#pragma once

#include "backend/base/index.h"
#include "backend/control/debugger.h"

typedef struct {
  Debugger *debugger;
  const char *line;
  Strings lines;  // the completed ones
  Index seen;
  bool is_cut;  // there may be more than were looked for
} Completion;

// In all of these, `word` points into the line, at the start of the unfinished last part.

// Adds the line with `choice` in place of `word`, if it starts that way.
void completion_offer(Completion *completion, const char *word, const char *choice);
// Moves past the quote that opens the word, and gives it; or 0.
char completion_take_quote(const char **word);
bool completion_is_full(Completion *completion);
// Kernels, and unless `kernels_only`, other functions and source files.
void complete_place(Completion *completion, const char *word, bool kernels_only);
// With a `place`, which may be NULL, the variables are those in scope there rather than the focused frame's.
void complete_expression(Completion *completion, const char *expression, const char *place);
void complete_register(Completion *completion, const char *word);
