// The files that commands write. None is ever a dump.
#pragma once

#include "backend/commands/handlers.h"

typedef enum { WRITE_ANEW, WRITE_AT_END } WriteMode;

// Gives a descriptor, or -1. Only a regular file or /dev/null will do, so that no write waits for ever.
int open_for_writing(const Call *call, const char *path, WriteMode mode);
bool write_whole_file(const Call *call, const char *path, const void *bytes, size_t size);
