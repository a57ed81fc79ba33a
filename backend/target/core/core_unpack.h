// Unpacks a gzip or zstd dump into a file, without using up the disk or the memory.
#pragma once

#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/base/reader.h"

bool core_is_packed(Bytes start);
// Data that ends early is no failure: `descriptor` then has what there was. `path` names the dump in errors.
bool core_unpack(Bytes packed, const char *path, int descriptor, Progress *progress, bool *ends_early,
                 Error *error);
