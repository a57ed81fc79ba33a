// Works out a fact about each register at each instruction, from all the ways that lead there.
//
// Optimised code computes a value under a predicate and uses it under the same one, while the register may
// hold anything in the other lanes. So within a block, an instruction sees what was written under its own
// guard as certain.
#pragma once

#include "backend/checks/routine.h"

// A set of bits, which an analysis gives a meaning.
typedef uint64_t Fact;

// What a fact is kept for: registers, the first words of the function's frame, and one thing of an analysis's
// own choice.
typedef uint32_t Slot;
enum {
  SLOT_PREDICATES = MAX_REGISTERS + 1,
  SLOT_UNIFORMS = SLOT_PREDICATES + PREDICATE_COUNT + 1,
  SLOT_FRAME = SLOT_UNIFORMS + 80,
  SLOT_OWN = SLOT_FRAME + 160,
  // For all else. It never has a fact.
  SLOT_NONE,
  SLOT_COUNT
};

Slot slot_of(Register where);
// That of a word which the instruction stores to the frame, or loads from there.
Slot slot_in_frame(const Instruction *instruction, uint32_t word);

typedef struct {
  Fact slots[SLOT_COUNT];
} Facts;

typedef struct {
  Slot slot;
  Fact fact;
  uint32_t guard;
} GuardedFact;

typedef struct Forward Forward;

// Its user puts this first in a struct of its own, and sets the first five members.
struct Forward {
  const Routine *routine;
  Fact of_arguments;     // the general registers' at the start; all else starts as 0
  bool needs_every_way;  // a bit holds only if it does on all ways; else, if it does on any
  // Says what the instruction does, through forward_set.
  void (*transfer)(Forward *forward, size_t at);
  // Once for each instruction, with the final facts before it.
  void (*visit)(Forward *forward, size_t at);

  Facts facts;  // in all lanes
  uint32_t guard;
  VEC(GuardedFact) guarded, pending;
};

// As the instruction's own lanes have it.
Fact forward_get(const Forward *forward, Slot slot);
// It takes effect after the instruction, and the last call for a slot holds.
void forward_set(Forward *forward, Slot slot, Fact fact);
void forward_set_all(Forward *forward, const RegisterSet *registers, Fact fact);

// Visits what can be reached from `entry`, and the helpers that it calls. From 0, that is all of the section.
void forward_run(Forward *forward, size_t entry);
