#include "backend/symbols/instruction.h"

// The low nine bits; the three above them give the form of the operands.
typedef enum {
  OP_BAR = 0x11d,
  OP_BSYNC = 0x141,
  OP_CALL_ABSOLUTE = 0x143,
  OP_CALL_RELATIVE = 0x144,
  OP_YIELD = 0x146,
  OP_BRA = 0x147,
  OP_WARPSYNC = 0x148,
  OP_BRX = 0x149,
  OP_JMP = 0x14a,
  OP_JMX = 0x14c,
  OP_EXIT = 0x14d,
  OP_RET = 0x150,
  OP_BRXU = 0x158,
  OP_JMXU = 0x159,
  OP_BPT = 0x15c,
  OP_NANOSLEEP = 0x15d,
  OP_STL = 0x187,
  OP_CLUSTER_BARRIER = 0x1c7,
  OP_DEPENDENCY_WAIT = 0x02e,
  OP_MOV = 0x002,
  OP_FSETP = 0x00b,
  OP_ISETP = 0x00c,
  OP_LOP3 = 0x012,
  OP_PLOP3 = 0x01c,
  OP_DSETP = 0x02a,
  OP_R2UR = 0x0ca,
  OP_NOP = 0x118,
  OP_BREAK = 0x142,
  OP_BSSY = 0x145,
  OP_LDL = 0x183,
  OP_ST = 0x185,
  OP_STG = 0x186,
  OP_STS = 0x188,
} Opcode;

enum { ALWAYS = 7, BAR_ARRIVE = 1, CLUSTER_WAIT_FORM = 6, FIRST_FORM = 4, REGISTER_FORM = 1 };

__extension__ typedef unsigned __int128 Word;

static uint64_t field(Word word, unsigned first, unsigned count) {
  return (uint64_t)(word >> first) & ((1ULL << count) - 1);
}

static bool fetch(Code code, Word *word) {
  if (!code.function || code.address - code.function->start >= code.function->size) return false;
  const CodeSection *section = code.function->section;
  const Bytes bytes = bytes_slice(section->code, code.address - section->link, INSTRUCTION_SIZE);
  if (bytes.data) memcpy(word, bytes.data, sizeof *word);
  return bytes.data;
}

static uint64_t branch_target(Code code, Word word) {
  const uint64_t sign = 1ULL << 47;
  uint64_t words = (field(word, 34, 48) ^ sign) - sign;
  if (code_module(code)->sm_version >= 90) words = words << 8 | field(word, 16, 8);
  return code.address + INSTRUCTION_SIZE + 4 * words;
}

Flow instruction_flow(Code code) {
  Word word;
  if (!fetch(code, &word)) return (Flow){0};
  const bool guarded = field(word, 12, 4) != ALWAYS;
  // Jumps take a second predicate, and a branch may also depend on whether the warp has diverged.
  const bool conditional = guarded || field(word, 87, 4) != ALWAYS;
  switch ((Opcode)field(word, 0, 9)) {
    case OP_BRA:
      return (Flow){
          FLOW_BRANCH,
          conditional || field(word, 32, 2) || field(word, 9, 3) != FIRST_FORM || field(word, 91, 1),
          branch_target(code, word)};
    case OP_BRX:
    case OP_BRXU:
    case OP_JMP:
    case OP_JMX:
    case OP_JMXU: return (Flow){FLOW_INDIRECT, conditional, 0};
    case OP_CALL_ABSOLUTE:
    case OP_CALL_RELATIVE: return (Flow){FLOW_CALL, conditional, 0};
    case OP_RET: return (Flow){FLOW_RETURN, conditional, 0};
    case OP_EXIT: return (Flow){FLOW_EXIT, conditional, 0};
    case OP_BPT: return (Flow){FLOW_TRAP, guarded, 0};
    case OP_BSYNC:
    case OP_WARPSYNC:
    case OP_YIELD:
    case OP_NANOSLEEP: return (Flow){FLOW_CONVERGE, guarded, 0};
    case OP_BAR: return (Flow){field(word, 77, 2) == BAR_ARRIVE ? FLOW_PLAIN : FLOW_BARRIER, guarded, 0};
    case OP_CLUSTER_BARRIER:
      return (Flow){field(word, 9, 3) == CLUSTER_WAIT_FORM ? FLOW_BARRIER : FLOW_PLAIN, guarded, 0};
    case OP_DEPENDENCY_WAIT: return (Flow){FLOW_BARRIER, guarded, 0};
    default: return (Flow){FLOW_PLAIN, guarded, 0};
  }
}

bool runs_straight(Code start, uint64_t end) {
  if (start.address + INSTRUCTION_SIZE == end) return true;
  for (Code at = {start.function, start.function->start};; at = code_step(at, 1)) {
    const Flow flow = instruction_flow(at);
    if (flow.kind == FLOW_UNKNOWN) return true;
    const bool is_between = at.address >= start.address && at.address < end;
    const bool lands_between = flow.kind == FLOW_BRANCH && flow.target > start.address && flow.target <= end;
    // Skipping forwards within the run is fine; a loop in it, or a way in from outside, is not.
    if (lands_between && (!is_between || flow.target <= at.address)) return false;
    const bool leaves = flow.kind == FLOW_INDIRECT || flow.kind == FLOW_RETURN || flow.kind == FLOW_EXIT;
    if (leaves && !flow.conditional && is_between) return false;
  }
}

// Loads, stores, atomics and fences, but not loads of constants.
static bool touches_memory(Code code) {
  enum { FIRST_MEMORY_OP = 0x180, OP_LDC = 0x182 };
  Word word;
  return !fetch(code, &word) || (field(word, 0, 9) >= FIRST_MEMORY_OP && field(word, 0, 9) != OP_LDC);
}

Code barrier_behind(Code code) {
  enum { FURTHEST = 24 };
  for (int back = 1; back <= FURTHEST; back++) {
    const Code earlier = code_step(code, -back);
    const FlowKind kind = instruction_flow(earlier).kind;
    if (kind == FLOW_BARRIER) return earlier;
    if (kind != FLOW_PLAIN || touches_memory(earlier)) break;
  }
  return (Code){0};
}

bool is_meeting_point(Code code) {
  Word word;
  return fetch(code, &word) && (field(word, 0, 9) == OP_BSYNC || field(word, 0, 9) == OP_WARPSYNC);
}

bool is_block_barrier(Code code) {
  Word word;
  return instruction_flow(code).kind == FLOW_BARRIER && fetch(code, &word) &&
         (field(word, 0, 9) == OP_BAR || field(word, 0, 9) == OP_CLUSTER_BARRIER);
}

static bool is_register_move(Word word) {
  return field(word, 0, 9) == OP_MOV && field(word, 9, 3) == REGISTER_FORM;
}

bool instruction_overwrites(Code code, uint32_t number, bool is_upper_word) {
  static const Opcode without_result[] = {OP_FSETP, OP_ISETP, OP_PLOP3, OP_DSETP, OP_R2UR, OP_NOP,
                                          OP_BREAK, OP_BSSY,  OP_ST,    OP_STG,   OP_STL,  OP_STS};
  Word word;
  if (!fetch(code, &word) || instruction_flow(code).kind != FLOW_PLAIN) return false;
  for (size_t i = 0; i < COUNT_OF(without_result); i++)
    if (field(word, 0, 9) == without_result[i]) return false;
  const uint64_t result = field(word, 16, 8);
  // -G code is full of moves from a register to itself.
  if (is_register_move(word)) return result == number && field(word, 32, 8) != number;
  return result == number || (is_upper_word && result + 1 == number);
}

static bool has_rounded_stack(Code code) {
  enum { PROLOGUE = 8 };
  Word word;
  Code at = {code.function, code.function->start};
  for (int i = 0; i < PROLOGUE && at.address < code.address && fetch(at, &word); i++, at = code_step(at, 1))
    if (field(word, 0, 9) == OP_LOP3 && field(word, 16, 8) == STACK_POINTER &&
        field(word, 24, 8) == STACK_POINTER)
      return true;
  return false;
}

// Follows the value backwards, from the move that puts it back in R1 to `code`.
KeptStackPointer callers_stack_pointer(Code code) {
  if (!has_rounded_stack(code)) return (KeptStackPointer){KEPT_BY_FRAME, 0};
  Word word;
  Code at = code;
  while (fetch(at, &word) && !(is_register_move(word) && field(word, 16, 8) == STACK_POINTER &&
                               field(word, 32, 8) != STACK_POINTER))
    at = code_step(at, 1);
  if (!fetch(at, &word))
    return (KeptStackPointer){instruction_flow(code).kind == FLOW_RETURN ? KEPT_BY_FRAME : KEPT_NOWHERE, 0};
  KeptStackPointer kept = {KEPT_IN_REGISTER, STACK_POINTER};
  for (; at.address >= code.address && fetch(at, &word); at = code_step(at, -1)) {
    const uint32_t source = (uint32_t)field(word, 32, 8), offset = (uint32_t)field(word, 40, 24);
    const bool is_on_stack = field(word, 24, 8) == STACK_POINTER;
    if (kept.kind == KEPT_ON_STACK) {
      if (field(word, 0, 9) == OP_STL && is_on_stack && offset == kept.where)
        kept = (KeptStackPointer){KEPT_IN_REGISTER, source};
    } else if (instruction_overwrites(at, kept.where, false)) {
      if (is_register_move(word))
        kept.where = source;
      else if (field(word, 0, 9) == OP_LDL && is_on_stack)
        kept = (KeptStackPointer){KEPT_ON_STACK, offset};
      else
        return (KeptStackPointer){KEPT_NOWHERE, 0};
    }
  }
  return kept;
}

Spill instruction_spill(Code code) {
  enum { WIDTH_64 = 5, WIDTH_128 = 6 };
  Word word;
  if (!fetch(code, &word) || field(word, 0, 9) != OP_STL) return (Spill){0};
  const uint64_t width = field(word, 73, 3);
  return (Spill){(uint32_t)field(word, 32, 8),
                 width == WIDTH_128  ? 4
                 : width == WIDTH_64 ? 2
                                     : 1,
                 (uint32_t)field(word, 24, 8), (uint32_t)field(word, 40, 24)};
}

bool is_whole_block_barrier(Code code) {
  enum { IMMEDIATE_FORM = 5 };
  Word word;
  return instruction_flow(code).kind == FLOW_BARRIER && !instruction_flow(code).conditional &&
         fetch(code, &word) && field(word, 0, 9) == OP_BAR && field(word, 9, 3) == IMMEDIATE_FORM &&
         field(word, 42, 12) == 0;
}
