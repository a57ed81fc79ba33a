// What every fuzz target needs. They run from the repository's root.
#pragma once

#include "backend/base/reader.h"

// libFuzzer's entry point.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A promise that must hold for any input; libFuzzer keeps the one that breaks it.
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

// The input up to its first NUL. The caller frees it.
static inline char *input_text(const uint8_t *data, size_t size) {
  return xstrndup(size ? (const char *)data : "", size);
}
