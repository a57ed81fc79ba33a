// Maps a core dump into memory, unpacking it first if it is compressed.
#pragma once

#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/base/reader.h"

typedef struct {
  char *path;
  int descriptor;  // of the unpacked bytes
  Bytes bytes;
  bool ends_early;  // its compressed data does; `bytes` is as much as could be unpacked
} CoreFile;

// Whether the file starts like a core dump of any kind, or like a compressed file.
bool core_file_looks_like_dump(const char *path);
// The file is to be closed even if this fails.
bool core_file_open(CoreFile *file, const char *path, Progress *progress, Error *error);
void core_file_close(CoreFile *file);
// Whether these bytes are known to be zeros without reading them, which on tmpfs would take memory.
bool core_file_is_hole(const CoreFile *file, uint64_t offset, uint64_t size);
