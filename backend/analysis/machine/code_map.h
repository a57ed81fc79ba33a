// The instructions of one section, parsed as they are needed, and the ways between them.
#pragma once

#include "backend/analysis/machine/sass.h"
#include "backend/base/index.h"
#include "backend/symbols/listing.h"
#include "backend/values/stack.h"

// What an analysis has to work with.
typedef struct {
  Inspector inspector;
  const char *saved_sass;
  Progress *progress;
  VEC(struct CodeMap *) maps;
  Error trouble;  // why some code could not be disassembled; empty if all could
} Analyst;

typedef struct {
  uint64_t to, from;
} Jump;

typedef struct CodeMap {
  CodeSection *section;
  const Listing *listing;  // NULL without nvdisasm
  Sass **parsed;
  VEC(Jump) jumps;  // by target
} CodeMap;

void analyst_deinit(Analyst *analyst);
#define AUTO_ANALYST __attribute__((cleanup(analyst_deinit)))

// NULL if the code is not known or cannot be disassembled.
const Sass *sass_at(Analyst *analyst, Code code);
// The instructions that can run just before this one, in its function.
Codes code_before(Analyst *analyst, Code code);
// The instructions on the ways from `from` to `to`, with the first and without the last; a way does not pass
// `from` twice. Returns false if there is no way.
bool code_between(Analyst *analyst, Code from, Code to, Codes *between);
// The loop that holds the instruction and no block barrier, with any that are nested around it. False if
// there is none.
bool code_loop(Analyst *analyst, Code code, Codes *loop);
