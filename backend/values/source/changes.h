// Whether some code may change a variable, or the memory behind a pointer. Doubt counts as yes.
#pragma once

#include "backend/values/source/words.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

typedef struct {
  const Words *words;
  WordRange range;
  const Words *file;  // where the functions that it calls may be declared
} Passage;

// An array's elements are part of it, and a pointer's are not.
bool passage_may_change(Passage passage, const char *name, bool is_pointer);
// The same for one mention of a number.
bool passage_changes_at(Passage passage, size_t at);
// Whether the pointer is only ever indexed, to read.
bool passage_only_reads_through(Passage passage, const char *name);
// Whether `name =` is anywhere in it, as where it declares another variable of that name.
bool passage_assigns(Passage passage, const char *name);
