// Tells a dump from other files by its first bytes, so that none is written over or mistaken for an argument.
#pragma once

#include "backend/base/error.h"

typedef enum {
  SNIFFED_OTHER,
  SNIFFED_MAYBE_DUMP,  // cut off too early to tell, or packed in a way that gputui does not unpack
  SNIFFED_DUMP,        // of the GPU or the host; plain, gzip or zstd
} Sniffed;

// Opens only regular files, so a pipe or a device is not disturbed.
Sniffed core_sniff(const char *path);
// Fails if writing to `path` could harm a dump. `writer` names the flag or the like, for the message.
bool core_check_not_dump(const char *path, const char *writer, Error *error);
