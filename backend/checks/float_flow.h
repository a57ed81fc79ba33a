// Finds which of the words that a kernel stores are floats that it has computed.
//
// A register has no type, and the integer -1 has a NaN's bits. So a word counts as a float only if an
// instruction on floats made it. One that is merely copied from memory is left alone: whoever made it stored
// it first, and copies of memory that nothing has written are harmless.
#pragma once

#include "backend/checks/routine.h"

// One float in a register.
typedef struct {
  uint8_t number;  // of the register
  uint8_t shift;   // of its bits there; a double is told by its upper word
  uint8_t byte;    // where it lies among those that are stored
  // On some way the word is made by integer instructions, as in the rare cases of a division. It may then be
  // no float at all, so only the very NaN that the GPU makes counts.
  bool is_in_doubt;
  DataType type;
} StoredFloat;

enum { MOST_STORED_FLOATS = 16 };

typedef struct {
  StoredFloat floats[MOST_STORED_FLOATS];
  size_t count;
  bool has_unknown;  // a word that may be a float too
} StoredFloats;

// The bits of the register that are all set in a NaN; or if it is in doubt, all its bits then.
uint32_t stored_float_pattern(const StoredFloat *stored);
bool stored_float_is_nan(const StoredFloat *stored, uint32_t word);

// One for each instruction, which the caller frees.
StoredFloats *find_stored_floats(const Routine *routine, Progress *progress);
