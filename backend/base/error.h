// Why something failed, as one sentence for the user. The caller owns the Error.
#pragma once

#include "backend/base/memory.h"

typedef struct {
  char message[1024];
  // For an error in typed text, the 1-based column of the mistake; otherwise 0.
  size_t column;
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// `return FAIL(error, ...)` in a function that returns bool; FAIL_NULL in one that returns a pointer.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_NULL(...) (error_set(__VA_ARGS__), NULL)
