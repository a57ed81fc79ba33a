// The SASS of one code section, with each instruction's source lines. A listing never changes, and outlives
// its module as long as its arena is held.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/isa/instruction.h"
#include "backend/symbols/module.h"
#include "backend/symbols/source.h"

typedef struct {
  const char *text;         // with the names of callees and symbols
  const char *bare_text;    // as nvdisasm prints it; NULL if it printed none
  const Fixup *fixup;       // what the driver fills in for its last operand, or NULL
  const char *function;     // set where a function begins
  const SourceLine *lines;  // innermost first
  size_t line_count;
} ListingRow;

typedef struct Listing {
  Arena *arena;
  const char *name;
  uint64_t pc;  // of the first instruction; 0 if the section was not loaded
  const ListingRow *instructions;
  size_t count;  // without the padding at the end
} Listing;

// Cached in the section. Output saved in `saved_directory`, which may be NULL, spares running nvdisasm.
const Listing *listing_of(CodeSection *section, const char *saved_directory, Progress *progress,
                          Error *error);
// From what nvdisasm has printed, which it cuts up.
void listing_take_output(CodeSection *section, char *output);
// These need the section to have its listing. Without a row for the code, they give NULL and false.
const ListingRow *listing_row(Code code);
bool listing_decode(Code code, Instruction *instruction);
bool instruction_has_line(const ListingRow *instruction, const char *file, uint32_t line);
