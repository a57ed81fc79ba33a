// The program's kernels and source files, for the picker. It never changes, and lives in its arena.
#pragma once

#include "backend/symbols/source.h"

// How likely someone is to look for an entry, the likeliest first.
typedef enum {
  TIER_OWN,      // in the user's sources
  TIER_NEAR,     // it has no lines, but is in the program's own file, or on the GPU now
  TIER_LIBRARY,  // in a library's sources
  TIER_REST,
} Tier;

typedef struct {
  const char *name;     // a kernel's, or the last part of a file's path
  const char *symbol;   // NULL for a file
  SourceLine place;     // a kernel's first line, or a file's first with code; it may be unknown
  const char *library;  // that the place is in, if it is a known one
  Tier tier;
  // In lower case, for searches: the name without its template arguments, and the name with the place's path.
  const char *bare_name, *words;
} CatalogueEntry;

typedef struct {
  Arena *arena;
  const CatalogueEntry *entries;  // by tier
  size_t count;
  bool is_partial;  // there was too much code to read it all, or the user cancelled
} Catalogue;
