// What the user is to be shown, whichever inferior it comes from.
#pragma once

#include "backend/base/text.h"

// All zeros is an empty one.
typedef struct {
  // Whoever shows them removes them. The log is for what need not be read at once.
  Strings notices, log;
  Text printed;       // by `dprintf`, for where the program's output goes
  char *listed_file;  // shown instead of the focus's file, or NULL
  uint32_t listed_line;
  bool has_screen;
  bool omits_diagnosis;  // of a failed start
  // The screen tells what is new by these. A change of rank counts in each.
  uint64_t stop_serial;
  uint64_t answer_serial;
  uint64_t assignments;   // by the user, to convenience variables too
  uint64_t focus_serial;  // the times that the source should go back to the focus
} Presentation;

// With a NULL file, the source goes back to the focus.
void presentation_list(Presentation *presentation, const char *file, uint32_t line);
void presentation_deinit(Presentation *presentation);
