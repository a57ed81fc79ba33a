// The names in a stretch of CUDA source, and what its text does with each. This knows tokens and no types, so
// it cannot tell what a name stands for.
#pragma once

#include "backend/symbols/source.h"

typedef enum {
  USE_READ,
  USE_WRITE,   // x = 1, T x(1) or f(&x)
  USE_UPDATE,  // x += 1 or x++
  USE_ADDRESS,
} Use;

// A name by itself, or a path that starts from one: a[i].x, p->next or *p. A path is followed by the mentions
// that lie inside it, and the first of those is its own name.
typedef struct {
  const char *name;
  const char *path;  // NULL for a name by itself
  size_t inner_count;
  Use use;
  uint32_t line;
  uint32_t end_line;  // of its statement
  bool follows_type;  // and so is being declared
  bool starts_path;
  bool is_guarded;  // its line can run without it
  bool is_simple;   // a path on one line, which calls and changes nothing
} Mention;

typedef VEC(Mention) Mentions;

// In the order of the text. Their strings live in `arena`.
Mentions mentions_in(Arena *arena, const SourceText *source, uint32_t first_line, uint32_t last_line);
