// Puts a library's file together again from a process's memory, for one that has been deleted or replaced.
// The result has its code, its exported symbols and its rules for unwinding, but no lines, and it cannot be
// loaded.
#pragma once

#include "backend/target/host/process.h"

// A descriptor that stays open and is shared by later calls, which must come from one thread; or -1.
int memory_image_of(const Library *library);
