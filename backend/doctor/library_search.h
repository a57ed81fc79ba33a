// Finds a shared library where the loader would, without loading it.
#pragma once

// The file with links resolved, for the caller to free, or NULL. It tries LD_LIBRARY_PATH, and then, under
// `root`, the loader's cache and the system's folders.
char *library_search(const char *root, const char *name);
