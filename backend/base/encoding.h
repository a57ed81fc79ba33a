// Text files as editors save them.
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

// Reads a file or a pipe into an empty `contents`, with no byte order mark and LF for line ends. UTF-16
// becomes UTF-8; any other bytes stay as they are, since they may spell a path.
bool file_read_as_saved(const char *path, Text *contents, Error *error);
// Makes valid UTF-8 of the lines that are not: as GBK if they look like Chinese, and else as Windows-1252,
// which covers Latin-1.
void text_make_utf8(Text *text);
