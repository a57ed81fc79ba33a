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
  FORMAT_STRING = 's',       // arrays of any bytes as text
  FORMAT_INSTRUCTION = 'i',  // for `x` and `display`; elsewhere as an address
} FormatLetter;

#define FORMAT_LETTERS "xzduotcfasi"

typedef struct {
  FormatLetter letter;
  size_t most_scalars;  // "..." stands for the rest
  bool annotate;        // adds a pointer's space, its string, or the host function that it leads to
} Format;

typedef struct {
  const char *text;           // an unknown part reads "<why>"
  Availability availability;  // KNOWN if any part is
  bool is_cut;
  bool has_non_finite;  // the text shows a NaN or an infinity
} Formatted;

// What `set print` changes. All zeros is one plain row.
typedef struct {
  bool is_pretty;  // a member to a row
  bool has_indexes, stops_at_null;
  uint64_t repeats;  // a longer run of equal elements is shown as one; 0 for never
  FormatLetter integers;
} PrintStyle;

Formatted format_value(const EvalContext *context, Value value, Format format);
Formatted format_in_style(const EvalContext *context, Value value, Format format, PrintStyle style);
// What /f takes a scalar's bits for: the float of its size, or its own type if there is none.
const Type *format_float_type(const Type *type);
// Appends the C string at `address` in quotes, and returns its size with the terminator.
size_t format_string(const EvalContext *context, Address address, Text *text);
