// Gets the text of a code section's instructions from nvdisasm.
#pragma once

#include "backend/base/progress.h"
#include "backend/symbols/module.h"

// The name under which a section's output is saved beside a dump. It depends on the code alone.
Label nvdisasm_saved_name(const CodeSection *section);
// Where nvdisasm is, for the caller to free; or NULL.
char *nvdisasm_find(void);
// Runs nvdisasm, with no shell, and appends what it prints.
bool nvdisasm_run(const CodeSection *section, Progress *progress, Text *output, Error *error);
// The same, but what this nvdisasm has printed for the same code before comes from the user's cache.
bool nvdisasm_cached(const CodeSection *section, Progress *progress, Text *output, Error *error);
