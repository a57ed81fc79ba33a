// The lines on which a kernel sets and reads one of its locals, for finding the register that holds it.
#pragma once

#include "backend/values/source/changes.h"

typedef enum {
  MENTION_READ,
  MENTION_STORED,  // the whole statement is `PLACE = name;`
  // It is set, and the last thing that is done to get its value is this.
  MENTION_SET_TO_CONSTANT,
  MENTION_SET_TO_LOAD,
  MENTION_SET_TO_SUM,
  MENTION_SET_TO_PRODUCT,
  MENTION_SET_TO_EXTREME,
  MENTION_SET_TO_SHUFFLE,
  MENTION_SET_OTHERWISE,  // or its line sets something else too
} MentionKind;

typedef struct {
  uint32_t line;
  MentionKind kind;
  bool is_factor;         // a read that stands beside a `*`
  bool is_unconditional;  // its statement is one of those of the block that declares it
} Mention;

typedef VEC(Mention) Mentions;

static inline bool mention_sets(Mention mention) { return mention.kind >= MENTION_SET_TO_CONSTANT; }

// In the order of the source. `declarator` runs from the name to the end of its initialiser, and the passage
// is the rest of its scope. There are none if it can change in any other way than by a plain assignment.
Mentions find_mentions(Passage scope, WordRange declarator, const char *name, bool is_real);
