// The tour's dumps, with their sources and SASS. They are compiled in, and laid out in a folder while it
// runs.
#pragma once

#include "backend/base/error.h"

// Returns the private folder, or NULL.
char *material_unpack(Error *error);
// Removes the folder, and frees its name. NULL is fine.
void material_remove(char *folder);
