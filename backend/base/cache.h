// Results kept on disk between runs, in a private folder under the user's cache. An entry holds its whole key
// and a checksum, so a damaged or foreign one is a miss. Nothing here fails: at worst, nothing is kept.
#pragma once

#include "backend/base/reader.h"
#include "backend/base/text.h"

typedef struct {
  const char *name;     // of the folder
  uint64_t most_bytes;  // past this, the entries that were used longest ago go
} Cache;

// Appends the value that was stored under this key.
bool cache_find(Cache cache, Bytes key, Text *value);
void cache_store(Cache cache, Bytes key, Bytes value);
