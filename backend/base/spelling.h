// Finds what a mistyped word was meant to be.
#pragma once

#include "backend/base/text.h"

// Set `typed`, offer every word that would have been right, and read `best`.
typedef struct {
  const char *typed;
  Label best;  // empty while nothing has come near
  size_t slips;
} Guess;

// Letter case does not count. Of two words that are as near, the first stays.
void guess_offer(Guess *guess, const char *word);
