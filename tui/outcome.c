#include "tui/outcome.h"

#include <stdio.h>

#include "backend/base/text.h"

void complain(const char *text) {
  AUTO_FREE Text safe = {0};
  text_add_printable(&safe, text);
  fprintf(stderr, "gputui: %s\n", text_string(&safe));
}
