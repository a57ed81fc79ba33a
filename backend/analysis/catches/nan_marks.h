// Follows NaNs through the instructions that a block runs on paper.
//
// A register has no type, so each word that could be a NaN in any format gets a mark, which names where its
// bits came from. Whatever passes the bits on passes the mark on. Only arithmetic that makes a NaN out of
// numbers starts a new one.
#pragma once

#include "backend/analysis/catches/block_memory.h"

typedef enum {
  BIRTH_UNKNOWN,
  BIRTH_COMPUTED,
  BIRTH_DIVIDED,  // the compiler makes dozens of instructions of a division
  BIRTH_LOADED,
  BIRTH_GIVEN,  // a constant in the code, or a parameter
  BIRTH_OF_INTEGERS,
} BirthKind;

enum { MOST_BIRTH_OPERANDS = 3, MOST_BIRTH_CALLS = 6 };

typedef struct {
  BirthKind kind;
  Code code;
  Code calls[MOST_BIRTH_CALLS];          // that led there, innermost first
  uint32_t thread;                       // its flat index
  double operands[MOST_BIRTH_OPERANDS];  // with no `-` or `| |` applied
  // Of one that was loaded.
  Address address;
  uint32_t word;
  uint32_t size;  // of the float; 0 until an instruction has taken it for one
} Birth;

typedef struct {
  Mark registers[2][MAX_REGISTERS + 1];  // general and uniform
  // A division or a root has just been given operands for which it has no value.
  Mark doomed;
  uint32_t doomed_step;
} LaneMarks;

typedef struct {
  Mark *to;
  Mark mark;
} PendingMark;

// Its user sets `memory`, and has `lanes` point to those of the warp that moves.
typedef struct {
  BlockMemory memory;
  LaneMarks *lanes;
  VEC(Birth) births;  // a mark is a position here, from 1
  VEC(PendingMark) pending;
} NanMarks;

void nan_marks_deinit(NanMarks *marks);

// One lane at an instruction that it runs.
typedef struct {
  WarpView *view;
  uint32_t lane, step;
  const Code *calls;  // MOST_BIRTH_CALLS of them
  const Effects *effects;
} LaneStep;

// Whether the instruction's calls are needed, which take time to gather.
bool effects_may_make_nan(const Effects *effects);
void nan_marks_follow(NanMarks *marks, const LaneStep *step);
// For when all the lanes have run the instruction.
void nan_marks_settle(NanMarks *marks);
// Of the float in a register, which must be a NaN.
Birth nan_marks_birth(NanMarks *marks, uint32_t lane, Register where, uint32_t word, DataType type);
