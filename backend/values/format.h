// Values as text.
#pragma once

#include "backend/values/value.h"

// The letters of print/FMT.
typedef enum {
  FORMAT_NATURAL = 0,
  FORMAT_HEX = 'x',
  FORMAT_PADDED_HEX = 'z',
  FORMAT_SIGNED = 'd',
  FORMAT_UNSIGNED = 'u',
  FORMAT_OCTAL = 'o',
  FORMAT_BINARY = 't',
  FORMAT_CHARACTER = 'c',
  FORMAT_FLOAT = 'f',
  FORMAT_ADDRESS = 'a',
} FormatLetter;

#define FORMAT_LETTERS "xzduotcfa"

typedef struct {
  FormatLetter letter;
  size_t most_scalars;  // "..." stands for the rest
  bool annotate;        // adds a pointer's space, and the string behind a char pointer
} Format;

typedef struct {
  const char *text;           // an unknown part reads "<why>"
  Availability availability;  // KNOWN if any part is
  bool is_cut;
  bool has_non_finite;  // the text shows a NaN or an infinity
} Formatted;

Formatted format_value(const EvalContext *context, Value value, Format format);
// What /f takes a scalar's bits for: the float of its size, or its own type if there is none.
const Type *format_float_type(const Type *type);
// Appends the C string at `address` in quotes, and returns its size with the terminator.
size_t format_string(const EvalContext *context, Address address, Text *text);
