// Text files as editors save them. Nothing is guessed: a file is what its byte order mark says, or else what
// the user has named, or else UTF-8.
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

// Whether the C library can convert from the encoding of this name.
bool encoding_is_known(const char *name);

// Each reads a file or a pipe into an empty `contents`, with no byte order mark and LF for line ends.

// UTF-16 with a mark becomes UTF-8. Any other bytes stay as they are, since they may spell a path.
bool file_read_as_saved(const char *path, unsigned limit_mb, Text *contents, Error *error);

typedef struct {
  const char *encoding;     // what the file was read as
  uint32_t first_bad_line;  // 0 if all of it was valid
} Decoding;

// Gives valid UTF-8, with U+FFFD for each bad byte. `encoding` is the user's, or NULL.
bool file_read_as_utf8(const char *path, const char *encoding, Text *contents, Decoding *decoding,
                       Error *error);
