// Saved SASS for a cubin that a test has loaded itself.
#pragma once

#include "backend/symbols/module.h"

// nvdisasm takes long to start. So it reads all the sections at once, and its output is saved for each.
// Returns the folder.
const char *save_listings(Module *module);
