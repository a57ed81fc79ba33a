// What a kernel's source declares, for optimised code, whose cubin has no names.
//
// This is no compiler. It knows a declaration only in its common forms, and whatever it is unsure of gets no
// name or no value: a wrong one is worse than none.
#pragma once

#include "backend/symbols/module.h"
#include "backend/symbols/source.h"
#include "backend/values/expression.h"
#include "backend/values/source/mentions.h"

typedef enum {
  DECLARED_PARAMETER,
  DECLARED_CONSTANT,  // outside the kernel
  DECLARED_LOCAL,
  DECLARED_SHARED,
  DECLARED_DYNAMIC_SHARED,
} DeclaredKind;

enum { MOST_DECLARED_DIMENSIONS = 4, KEPT_HELD_PLACES = 4 };

// What has been found out about a local's register at one instruction.
typedef struct {
  uint64_t address;
  uint32_t line;
  bool is_held;
  Register where;
} HeldPlace;

struct Declared {
  DeclaredKind kind;
  const char *name;
  const char *type;  // as C spells it, or "auto"; of an array, its element's. NULL if it is not known
  uint32_t number;   // of a parameter in the cubin
  size_t end;        // the first declaration that lies outside its scope
  uint32_t first_line, last_line;  // on which it is surely in scope
  bool is_outermost;               // a local whose scope is the rest of the kernel
  bool changes;                    // the kernel may assign to it

  // Gives its value wherever it is in scope; NULL if nothing does.
  const Expression *initialiser;
  uint64_t cost;      // of that, in words, with those of all that it rests on
  bool reads_memory;  // the same

  // For a number of 32 bits that may be found in a register: see held_locals.h. Otherwise there are none.
  const Mention *mentions;
  size_t mention_count;
  HeldPlace *held;  // KEPT_HELD_PLACES of them

  bool is_indirect;   // a pointer, a reference or an array
  bool is_read_only;  // the kernel stores nothing through it

  const Expression *dimensions[MOST_DECLARED_DIMENSIONS];  // NULL for one that cannot be parsed
  size_t dimension_count;
  uint32_t offset, size;  // of a parameter or a static shared variable; a size of 0 if it is not known
};

static inline bool declared_is_shared(const Declared *declared) {
  return declared->kind == DECLARED_SHARED || declared->kind == DECLARED_DYNAMIC_SHARED;
}

// In the order of the source.
typedef VEC(Declared) Declarations;

struct KernelSource {
  const SourceText *text;
  bool is_edited;  // since it was compiled, so that no local is inferred
  const Declared *items;
  size_t count;
};

// The kernel that is being read. What is found lives in `arena`.
typedef struct {
  Arena *arena;
  Function *function;
  const SourceText *text;
  uint32_t line;      // of its name
  bool is_unchanged;  // as far as can be told, the file is the one that was compiled
  Declarations found;
} KernelReader;

// What `name` means just before the declaration at `position`, or NULL.
const Declared *declared_before(const Declared *all, size_t position, const char *name, size_t length);
