// Turns an initialiser in the source into an expression that gputui can evaluate, if that is sure to give the
// same value later on: it rests only on coordinates, on variables that no longer change, and on memory that
// the kernel only reads.
#pragma once

#include "backend/values/source/kernel_source.h"
#include "backend/values/source/words.h"

typedef struct {
  const Expression *expression;  // NULL if there is none
  uint64_t cost;
  bool reads_memory;
  bool has_only_read_only_pointers;
} Formula;

// The names mean what they do after all that has been found so far.
Formula formula_from(const KernelReader *reader, const Words *words, WordRange range);
// A type as expressions spell it, without the words that say nothing of its values. NULL if none is left.
const char *type_text(Arena *arena, const Words *words, WordRange range);
