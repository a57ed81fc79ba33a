// Finds the declarations among a kernel's statements.
#pragma once

#include "backend/values/source/kernel_source.h"
#include "backend/values/source/macros.h"

typedef struct {
  KernelReader *reader;
  const Macros *macros;
  const Words *file;
} StatementReader;

// Those before `end`, in the file or its namespaces. `body` is the kernel's, in which any may be hidden.
void read_constants(const StatementReader *statements, size_t end, const Words *body);
// The words run from the body's `{` to its `}`.
void read_locals(const StatementReader *statements, const Words *body);
