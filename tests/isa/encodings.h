// Instructions' bits as tests write them.
#pragma once

#include <ctype.h>

#include "backend/isa/encoding.h"

// Of up to 32 digits, the highest first.
static inline Encoding encoding_of_hex(const char *digits) {
  Encoding bits = 0;
  for (; isxdigit((unsigned char)*digits); digits++)
    bits = bits << 4 | strtoul((const char[]){*digits, '\0'}, NULL, 16);
  return bits;
}
