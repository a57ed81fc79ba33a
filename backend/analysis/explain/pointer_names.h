// The pointers and arrays that a thread can name: its variables, their members, and a lambda's captures.
#pragma once

#include "backend/values/variables.h"

typedef struct {
  const char *name;  // an expression
  const Type *type;  // a pointer or an array; NULL if that is not known
  Address place;     // that it points to
  size_t frame;
  bool is_raw;  // a kernel's parameter by its number
} NamedPointer;

typedef VEC(NamedPointer) NamedPointers;

// From the context's frame outwards. The names live in its arena.
NamedPointers pointers_in_scope(const EvalContext *context);

// What lies at some distance from a pointer.
typedef struct {
  const char *name;  // "cells[3][1]", "*flag" or "node->next"
  const Type *type;  // NULL if that is not known
  int64_t index;     // the first one
  uint64_t rest;     // the bytes from its start
} Element;

// Goes into arrays and structs as far as they are larger than `size`. A pointer with no type is taken to have
// elements of `stride` bytes; if that is 0, to point to a struct, whose members are named by their offsets.
Element element_at(Arena *arena, const NamedPointer *pointer, int64_t offset, uint32_t size, uint32_t stride);
// The same among the kernel's parameters, for an offset in constant bank 0. It has no name if none lies
// there.
Element parameter_at(const EvalContext *context, uint32_t offset, uint32_t size);
