#include "tui/process/outcome.h"

#include <stdio.h>

#include "backend/base/text.h"
#include "tui/process/crash.h"

void outcome_close(Outcome *outcome, Session *session, Ending ending, int patience_ms) {
  crash_set_session(NULL);
  const Parting parting = session_destroy(session, ending, patience_ms);
  outcome->worker_is_stuck = parting.is_stuck;
  outcome->parting_words = parting.words;
  outcome->unfinished = parting.is_stuck && parting.words ? session : NULL;
}

void complain(const char *text) {
  AUTO_FREE Text safe = {0};
  text_add_printable(&safe, text);
  fprintf(stderr, "gputui: %s\n", text_string(&safe));
}
