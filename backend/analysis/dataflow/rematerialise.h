// Works out the registers that follow from a thread's coordinates and its launch alone, such as an index, in
// place of reading them: the driver takes a minute over a million threads. It starts only after many real
// reads, and keeps comparing some results with the real register; one that differs is never derived again.
//
// It is good for one stop of a program whose registers the user has not changed.
#pragma once

#include "backend/analysis/dataflow/access.h"

// One register at one instruction.
typedef struct {
  Code writer;  // no function if it cannot be derived
  const Instruction *instruction;
  bool varies;  // between the lanes of a warp
  bool is_busy;
  Thread known_in;  // whose `value` it is
  uint32_t value;
  uint64_t uses;
} DerivedRegister;

typedef struct {
  RegisterSource source;
  CodeAnalysis analysis;
  VEC(DerivedRegister) registers;
  Index index;
  uint64_t reads;
} Rematerialiser;

// Its analysis's inspector is the one to evaluate with: it also remembers the memory that threads share.
void rematerialiser_init(Rematerialiser *rematerialiser, CodeAnalysis analysis);
void rematerialiser_deinit(Rematerialiser *rematerialiser);
// An access that the thread has made or will make, with no read of a register. Its caller does the comparing.
LaneAccess rematerialise_access(Rematerialiser *rematerialiser, Thread thread, Code code,
                                const Operand *operand);
#define AUTO_REMATERIALISER __attribute__((cleanup(rematerialiser_deinit)))
