// The bits with which the compiler keeps an instruction from running too early. The GPU checks nothing
// itself: with wrong ones, a register is read before it has been written, and no error is raised.
//
// Arithmetic takes a fixed time, and the next instruction is stalled for that. Anything slower counts itself
// on one of six scoreboards until it has read its sources, and on another until it has written its results,
// and whoever needs either waits for that scoreboard.
#pragma once

#include "backend/isa/instruction.h"

enum { SCOREBOARD_COUNT = 6, NO_SCOREBOARD = 7 };

// A bit for each scoreboard.
typedef uint32_t Scoreboards;
enum { ALL_SCOREBOARDS = (1 << SCOREBOARD_COUNT) - 1 };

typedef struct {
  uint32_t stall;  // in cycles, before the next instruction
  uint32_t until_written, until_read;
  Scoreboards waits;
} Schedule;

Schedule schedule_of(Encoding bits);
// For an instruction in a new place. Its hints, to keep operands for the next one and to go straight on, are
// dropped.
Encoding with_schedule(Encoding bits, Schedule schedule);

static inline Scoreboards scoreboard_bit(uint32_t number) {
  return number < SCOREBOARD_COUNT ? 1U << number : 0;
}

// Whether it is done with all its registers by the time that a branch after it has arrived.
bool instruction_is_prompt(const Instruction *instruction, Encoding bits);
// Whether it does the same at another address.
bool instruction_can_be_moved(const Instruction *instruction);
// Whether it goes on using its registers after it has left every scoreboard.
bool instruction_is_on_tensor_core(const Instruction *instruction);
// The floats that such an instruction multiplies; DATA_NONE if they are of no type that has infinities.
DataType tensor_core_input_type(const Instruction *instruction);
// The count that it cuts or raises the warp's registers to; 0 for any other instruction.
uint32_t instruction_new_register_count(const Instruction *instruction);
