// Finds the very file that a process has mapped. The path in its map may lead gputui to another file, or to
// none: the process may be in a container or a chroot, and the file may have been replaced since. Addresses
// from another build of the C library put traps and calls in the middle of instructions, and the job dies.
#pragma once

#include "backend/target/host/process.h"

// Sets `path` and `is_copy`, and returns the path: NULL if there is no file to be sure of. It lives in
// `arena`.
//
// The ordinary path is used whenever it leads to that file, since the driver finds its other parts by it.
const char *mapped_file_locate(Library *library, Arena *arena);
