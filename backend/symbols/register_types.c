#include "backend/symbols/register_types.h"

#include "backend/symbols/code_flow.h"
#include "backend/symbols/listing.h"

// One question looks at so many instructions, so that a warp's 255 registers take a few milliseconds.
enum { MOST_VISITS = 2000, MOST_COPIES = 4, MOST_WRITERS = 8, KEPT_PLACES = 16 };

typedef struct {
  bool is_read;
  bool is_guarded;
  bool is_opaque;  // a call, or not in the table: it may write any register
  uint8_t count;
  const RegisterUse *uses;
} InstructionUses;

// The answers at one instruction, each plus one.
typedef struct {
  uint64_t address;
  uint8_t holdings[BANK_COUNT][MAX_REGISTERS + 1];
} KeptPlace;

struct RegisterTypes {
  InstructionUses *instructions;
  KeptPlace places[KEPT_PLACES];
};

typedef struct {
  Function *function;
  size_t visits;
  uint32_t by_readers, by_writers;  // a bit for each Holding
} Question;

static const InstructionUses *uses_at(Function *function, uint64_t address) {
  InstructionUses *known =
      &function->register_types->instructions[flow_graph_position(function_graph(function), address)];
  if (known->is_read) return known;
  static const RegisterUse none[1];
  *known = (InstructionUses){.is_read = true, .is_opaque = true, .uses = none};
  Instruction instruction;
  if (!listing_decode((Code){function, address}, &instruction)) return known;
  RegisterUse uses[MOST_USES];
  known->count = (uint8_t)instruction_register_uses(&instruction, uses);
  known->uses = arena_copy(function->section->module->arena, uses, known->count, sizeof *uses);
  known->is_guarded = instruction.guard.kind != OPERAND_NUMBER || instruction_never_runs(&instruction);
  known->is_opaque = !instruction.opcode || instruction.flow.kind == FLOW_CALL;
  return known;
}

static const RegisterUse *result_in(const InstructionUses *instruction, Register where) {
  for (const RegisterUse *use = instruction->uses; use < instruction->uses + instruction->count; use++)
    if (use->is_result && use_covers(use, where)) return use;
  return NULL;
}

// The register at the same place in another operand of a copy.
static Register counterpart(const RegisterUse *from, Register where, const RegisterUse *to) {
  return (Register){to->first.bank, to->first.number + where.number - from->first.number};
}

typedef struct {
  FlowWalk walk;
  Question *question;
  Register where;
  int copies;
  size_t writers;
} Follower;

static void ask_readers(Question *question, uint64_t after, Register where, int copies);
static void ask_writers(Question *question, uint64_t before, Register where, int copies);

static WalkVerdict visit_reader(FlowWalk *walk, uint64_t address) {
  const Follower *follower = (Follower *)walk;
  Question *question = follower->question;
  if (++question->visits > MOST_VISITS) return WALK_STOP;
  const InstructionUses *instruction = uses_at(question->function, address);
  const RegisterUse *end = instruction->uses + instruction->count;
  for (const RegisterUse *use = instruction->uses; use < end; use++) {
    if (use->is_result || !use_covers(use, follower->where)) continue;
    question->by_readers |= 1U << use_holding(use, follower->where);
    const RegisterUse *result = instruction->uses;
    if (use->is_copy && result->is_result && follower->copies < MOST_COPIES)
      ask_readers(question, address, counterpart(use, follower->where, result), follower->copies + 1);
  }
  const bool is_overwritten = result_in(instruction, follower->where) && !instruction->is_guarded;
  return is_overwritten || instruction->is_opaque ? WALK_STOP : WALK_ON;
}

static Follower follower_for(Question *question, Register where, int copies) {
  return (Follower){.walk = {.graph = function_graph(question->function), .visit = visit_reader},
                    .question = question,
                    .where = where,
                    .copies = copies};
}

static void ask_readers(Question *question, uint64_t after, Register where, int copies) {
  Follower follower = follower_for(question, where, copies);
  if (question->visits < MOST_VISITS) flow_graph_walk(&follower.walk, after, NULL);
}

// The readers between a writer and the question have their say too: an address is mostly used up by then.
static WalkVerdict visit_writer(FlowWalk *walk, uint64_t address) {
  Follower *follower = (Follower *)walk;
  Question *question = follower->question;
  if (++question->visits > MOST_VISITS || follower->writers == MOST_WRITERS) return WALK_STOP;
  const InstructionUses *instruction = uses_at(question->function, address);
  const RegisterUse *result = result_in(instruction, follower->where);
  if (!result) return instruction->is_opaque ? WALK_STOP : WALK_ON;
  follower->writers++;
  question->by_writers |= 1U << use_holding(result, follower->where);
  ask_readers(question, address, follower->where, follower->copies);
  const RegisterUse *end = instruction->uses + instruction->count;
  for (const RegisterUse *use = instruction->uses; result->is_copy && use < end; use++)
    if (!use->is_result && use->is_copy && follower->copies < MOST_COPIES)
      ask_writers(question, address, counterpart(result, follower->where, use), follower->copies + 1);
  return instruction->is_guarded ? WALK_ON : WALK_STOP;
}

static void ask_writers(Question *question, uint64_t before, Register where, int copies) {
  Follower follower = follower_for(question, where, copies);
  follower.walk.goes_backwards = true;
  follower.walk.visit = visit_writer;
  if (question->visits < MOST_VISITS) flow_graph_walk(&follower.walk, before, NULL);
}

// Integer arithmetic is done on pointers and on floats' exponents, so it counts only where nothing else does.
static Holding verdict_of(const Question *question) {
  const uint32_t telling = ~(1U << HOLDS_UNKNOWN | 1U << HOLDS_INTEGER);
  uint32_t votes = question->by_readers & telling;
  if (!votes) votes = question->by_writers & telling;
  if (!votes) votes = (question->by_readers | question->by_writers) & 1U << HOLDS_INTEGER;
  return __builtin_popcount(votes) == 1 ? (Holding)__builtin_ctz(votes) : HOLDS_UNKNOWN;
}

static Holding find_holding(Code code, Register where) {
  Question question = {.function = code.function};
  ask_writers(&question, code.address, where, 0);
  Follower here = follower_for(&question, where, 0);
  question.visits = 0;
  if (visit_reader(&here.walk, code.address) == WALK_ON) ask_readers(&question, code.address, where, 0);
  return verdict_of(&question);
}

Holding register_holding(Code code, Register where) {
  Function *function = code.function;
  if (!function || !function->section->listing || !flow_graph_has(code_graph(code), code.address) ||
      bank_is_predicate(where.bank) || where.number > MAX_REGISTERS)
    return HOLDS_UNKNOWN;
  if (!function->register_types) {
    Arena *arena = function->section->module->arena;
    function->register_types = ARENA_NEW(arena, RegisterTypes, 1);
    function->register_types->instructions = ARENA_NEW(arena, InstructionUses, code_graph(code)->count);
  }
  KeptPlace *place = &function->register_types->places[code.address / INSTRUCTION_SIZE % KEPT_PLACES];
  if (place->address != code.address) *place = (KeptPlace){.address = code.address};
  uint8_t *kept = &place->holdings[where.bank][where.number];
  if (!*kept) *kept = (uint8_t)(find_holding(code, where) + 1);
  return (Holding)(*kept - 1);
}
