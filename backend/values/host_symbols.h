// The functions and global objects of a host process, by the names that its files' symbols give them.
#pragma once

#include "backend/values/host_stack.h"

typedef struct {
  const char *name;  // demangled; NULL if nothing is known there
  uint64_t offset;
  bool is_code;
} HostLandmark;

// What holds the address. Its name lives in `arena`.
HostLandmark host_landmark_at(HostStack *stack, uint64_t address, Arena *arena);
// Where the first function of that name starts, or 0.
uint64_t host_function_start(HostStack *stack, const char *name);
// The result of the function there, and then its parameters; none with no debug information.
TypeList host_signature(HostStack *stack, uint64_t pc);
