// Judges facts: what was seen, how bad it is, and what to do. It looks at nothing but its argument.
#pragma once

#include "backend/doctor/facts.h"

typedef enum { LEVEL_OK, LEVEL_SKIPPED, LEVEL_WARNING, LEVEL_PROBLEM } Level;

// Both texts are whole sentences in printable UTF-8. In a remedy, something that is to be typed exactly may
// stand between two newlines.
typedef struct {
  const char *check;  // a string literal; one check can give several findings
  Level level;
  char *seen, *remedy;  // the remedy is NULL if there is nothing to do
} Finding;

typedef VEC(Finding) Findings;

Findings findings_of(const Facts *facts);
void findings_free(Findings *findings);
// The problems and their remedies as one paragraph, for the caller to free; "" if there are none.
char *findings_problem_text(const Findings *findings);

// Whether the driver showed a GPU on which to try a stop.
bool facts_allow_stop(const Facts *facts);
// Only a kernel that stopped, was read and ran to its end proves that debugging works.
bool facts_prove_debugging(const Facts *facts);
