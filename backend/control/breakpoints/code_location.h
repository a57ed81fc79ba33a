// A place in the code as the user names it.
#pragma once

#include "backend/symbols/places.h"

typedef enum { AT_FUNCTION, AT_LINE, AT_ADDRESS, AT_LAUNCH, AT_CHECK } LocationKind;

typedef struct {
  LocationKind kind;
  const char *name;  // a function, a file, or a pattern for kernels, which NULL leaves open
  uint64_t number;   // a line, an address, or an offset into the function
  bool has_offset, is_on_host;
} CodeLocation;

// Takes FUNCTION, FUNCTION+OFFSET, FILE:LINE, LINE, *ADDRESS, "-launch [PATTERN]" or "-host LOCATION". A bare
// line is in `current_file`, if any.
bool code_location_parse(Arena *arena, const char *text, const char *current_file, CodeLocation *location,
                         Error *error);
// Adds what the location names in one module. Returns the line that a line resolves to, or 0.
uint32_t code_location_find(const CodeLocation *location, Module *module, Codes *found);
// With no wildcard, a pattern matches any part of the name. NULL matches all.
bool kernel_name_matches(const char *name, const char *pattern);
