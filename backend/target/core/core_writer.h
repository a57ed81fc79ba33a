// Writes a dump in the driver's format from a live target's reads, for when the driver will not.
//
// Driver 580 gives up on the whole dump if one warp has no active lane, which is common at a failed
// assertion, and after a fault on a pool's freed memory.
#pragma once

#include "backend/base/progress.h"
#include "backend/target/target.h"

// For a stopped program, and an empty regular file. What cannot be read is left out, and so is unknown there.
bool core_write(Target *target, int file, Progress *progress, Error *error);
