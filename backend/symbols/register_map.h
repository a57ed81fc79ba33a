// Where the compiler keeps each PTX register at each instruction, from .nv_debug_info_reg_sass.
#pragma once

#include "backend/symbols/module.h"

typedef enum { HOME_REGISTER, HOME_HALF_REGISTER, HOME_STACK, HOME_LOCAL } HomeKind;

// One place that holds 32 bits of a value.
typedef struct {
  HomeKind kind;
  Register where;   // the register, or the base of a stack slot
  uint32_t offset;  // in bytes, into the register, from the base or in local memory
} Home;

enum { MOST_HOMES = 8, ZERO_REGISTER = 255 };

typedef struct {
  size_t count;
  Home items[MOST_HOMES];
} Homes;

// Every copy of word `word` of a DWARF register operand, for a thread that is about to run `code`. The
// operand may be a PTX name or a SASS name in ASCII, or a class and an index.
Homes register_homes(Code code, uint64_t operand, uint32_t word);
// Decodes the class-and-index form.
bool home_decode(uint32_t packed, Home *home);
