// How two classes are related, which decides how far a cast moves a pointer.
#pragma once

#include "backend/symbols/type.h"

typedef enum {
  KINSHIP_NONE,
  KINSHIP_BASE,
  KINSHIP_DERIVED,
  KINSHIP_UNKNOWN,  // through a virtual base, one that is not described, or more than one way
} KinshipKind;

typedef struct {
  KinshipKind kind;
  int64_t shift;  // what the cast adds to an address
} Kinship;

// What `to` is of `from`. A class is no kin of itself.
Kinship kinship_of(const Type *from, const Type *to);
