// Whose code a source file is: the one rule by which gputui tells the user's lines from those of libraries.
// It goes by the path alone, since a dump's paths are those of another machine.
#pragma once

#include "backend/symbols/source.h"

// Of several frames, the one with the earliest owner tells the user most.
typedef enum {
  OWNER_USER,
  OWNER_LIBRARY,     // it has kernels of its own: CUB, a CUTLASS GEMM, PyTorch
  OWNER_PRIMITIVES,  // what kernels are made from: atomics, barriers, the standard library, Triton's language
  OWNER_UNKNOWN,     // code with no line
} Owner;

typedef struct {
  Owner owner;
  const char *library;    // the one that gputui knows to be installed there, or NULL
  const OwnerRule *rule;  // the user's rule that has decided, or NULL
} Ownership;

// `sources` has the user's rules, and may be NULL. So may `path`, for code with no line.
Ownership source_ownership(const Sources *sources, const char *path);
static inline Owner source_owner(const Sources *sources, const char *path) {
  return source_ownership(sources, path).owner;
}
static inline bool source_is_own(const Sources *sources, const char *path) {
  return source_owner(sources, path) == OWNER_USER;
}

// A rule is for a file, or for all under a folder. An absolute path, or one that starts with `.` or `..`,
// means that place; any other means those names wherever a path has them. This replaces a rule for the same
// path, and lends the new one.
const OwnerRule *owner_rule_set(Sources *sources, const char *path, bool is_library);
// Returns whether there was one.
bool owner_rule_remove(Sources *sources, const char *path);
