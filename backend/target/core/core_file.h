// Maps a core dump into memory, unpacking it first if it is compressed.
#pragma once

#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/base/reader.h"

// Whether the file starts like a core dump of any kind, or like a compressed file.
bool core_file_looks_like_dump(const char *path);
bool core_file_map(const char *path, Progress *progress, Bytes *contents, Error *error);
void core_file_unmap(Bytes contents);
