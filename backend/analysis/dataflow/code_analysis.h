// What an analysis of the code has to work with, and the instructions that it has decoded so far.
#pragma once

#include "backend/analysis/records/records.h"
#include "backend/base/index.h"
#include "backend/isa/instruction.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/listing.h"
#include "backend/values/stack.h"

typedef struct {
  CodeSection *section;
  const Listing *listing;  // NULL without nvdisasm
  Instruction **decoded;   // for each of its rows; NULL until it is needed
} DecodedSection;

// Who can have given a register the value that it has at some instruction.
typedef enum { WRITER_UNKNOWN, WRITER_INSTRUCTION, WRITER_CALLER } WriterKind;

typedef struct {
  WriterKind kind;
  Code code;             // for WRITER_INSTRUCTION
  RegisterSet written;   // from there on
  bool may_write_stack;  // after it
} Writer;

// What a lane has done from some instruction to another.
typedef struct {
  bool exists;           // it can have come from there
  bool is_straight;      // with no decision, and no meeting with other lanes, on the way
  bool has_joined;       // it may have met lanes that went another way
  bool can_be_avoided;   // a lane can also have come here without passing the first instruction
  bool may_write_stack;  // after the first instruction
  RegisterSet written;
} Trail;

// Only the first five members are set by its creator. The rest remembers what is the same for every warp.
typedef struct {
  Inspector inspector;
  const char *saved_sass;
  Progress *progress;
  bool is_live;
  const Records *records;  // for an explanation, if there are any
  Error trouble;           // why some code could not be disassembled; empty if all could
  VEC(DecodedSection) sections;
  VEC(Writer) writers;
  VEC(Trail) trails;
  Codes returns;
  Index writer_index, trail_index, return_index;
  Index constants;        // the words of constant banks, in place of positions
  Index pages;            // of global memory, and whether each is mapped
  uint64_t replay_steps;  // spent so far
} CodeAnalysis;

void code_analysis_deinit(CodeAnalysis *analysis);
#define AUTO_CODE_ANALYSIS __attribute__((cleanup(code_analysis_deinit)))

// NULL if the code is not known or cannot be disassembled.
const Instruction *instruction_at(CodeAnalysis *analysis, Code code);
// What the driver fills in for the instruction's last operand, or NULL.
const Fixup *fixup_at(CodeAnalysis *analysis, Code code);
// The mangled name of the function that a call leads to, or NULL.
const char *callee_symbol(CodeAnalysis *analysis, Code call);
// That function, if the module has it and it is loaded; else NULL.
Function *callee_of(CodeAnalysis *analysis, Code call);
// The return of the function that a call always leads to; no function unless it has just one.
Code callee_return(CodeAnalysis *analysis, Code call);

// A check uses registers whose values the code no longer needs, and those count as written there.
static inline void add_spoilt_at(const CodeAnalysis *analysis, Code code, RegisterSet *written) {
  const Target *target = analysis->inspector.target;
  if (target) detours_add_spoilt(&target->detours, code_pc(code), written);
}

// The one instruction that can have written the register last, before `code` runs.
Writer find_writer(CodeAnalysis *analysis, Code code, Register where);
// Adds all that can have. Returns false if they cannot be told.
bool find_all_writers(CodeAnalysis *analysis, Code code, Register where, Codes *writers, bool *reaches_entry);
// For a load from the function's own frame: the one store that can have put this word of it there, from the
// register `stored`.
Writer find_spill(CodeAnalysis *analysis, Code reload, uint32_t word, Register *stored);
// Within one function. A way does not pass `from` twice, and ends just before `to`.
Trail trail_between(CodeAnalysis *analysis, Code from, Code to);

// A key for an Index, of code that is loaded.
static inline uint64_t code_register_key(Code code, Register where) {
  return (code_pc(code) / INSTRUCTION_SIZE * BANK_COUNT + where.bank) * (MAX_REGISTERS + 1) + where.number;
}
