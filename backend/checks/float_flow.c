#include "backend/checks/float_flow.h"

#include "backend/base/index.h"
#include "backend/checks/forward.h"
#include "backend/isa/register_uses.h"
#include "backend/isa/sums.h"

enum { WORD_SIZE = 4, HALF_BITS = 16, LARGEST_STORE_WORDS = 8 };

// What a register may hold. A number, and what is loaded from global memory, have no bit. Each half of the
// register has its own byte of the fact.
enum {
  IS_HALF = 1 << 0,
  IS_BRAIN_HALF = 1 << 1,
  IS_INTEGER = 1 << 2,
  IS_UNKNOWN = 1 << 3,
  UPPER = 8,
  ONE_HALF = (1 << UPPER) - 1,
  IS_FLOAT = 1 << 16,
  IS_DOUBLE_TOP = 1 << 17,
  // These three are of shared memory. What is stored after a read begins a new round.
  HAS_BEEN_READ = 1 << 18,
  HAS_COPIES = 1 << 19,  // of words whose type is not known
  FEEDS_TENSOR_CORES = 1 << 20,
};
#define BOTH ((Fact)1 | 1 << UPPER)
static const Fact whole_kinds = IS_FLOAT | IS_DOUBLE_TOP, half_kinds = IS_HALF | IS_BRAIN_HALF,
                  doubts = (IS_INTEGER | IS_UNKNOWN) * BOTH;

// What functions leave in the registers when they return.
typedef struct {
  Progress *progress;
  VEC(Facts) results;
  Index by_address;
  uint32_t depth;
} Callees;

typedef struct {
  Forward forward;
  Callees *callees;
  StoredFloats *found;  // or NULL
  Facts at_returns;
} FloatFlow;

static void follow_floats(FloatFlow *flow, const Routine *routine, size_t entry);

static void find_results(Callees *callees, const Routine *routine, size_t entry, size_t position) {
  FloatFlow flow = {.callees = callees};
  callees->depth++;
  follow_floats(&flow, routine, entry);
  callees->depth--;
  callees->results.items[position] = flow.at_returns;
}

// NULL if they are not known. They last until the next call.
static const Facts *results_of_call(Callees *callees, const Routine *routine, size_t call) {
  enum { DEEPEST = 6 };
  size_t entry;
  const bool is_helper = routine_helper(routine, call, &entry);
  Function *callee = is_helper ? NULL : routine_callee(routine, call);
  if (!is_helper && !callee) return NULL;
  const uint64_t address = is_helper ? routine_code(routine, entry).address : callee->start;
  size_t position = callees->results.count;
  if (index_find(&callees->by_address, address, &position)) return &callees->results.items[position];
  if (callees->depth == DEEPEST) return NULL;

  // A function that calls itself finds this.
  index_put(&callees->by_address, address, position);
  VEC_PUSH(callees->results, (Facts){0});
  AUTO_ROUTINE Routine other = {0};
  Error ignored;
  if (is_helper)
    find_results(callees, routine, entry, position);
  else if (routine_open(&other, callee->section, callees->progress, &ignored))
    find_results(callees, &other, 0, position);
  return &callees->results.items[position];
}

static Fact fact_of_word(const Forward *forward, const Operand *word) {
  return word->kind == OPERAND_REGISTER ? forward_get(forward, slot_of(word->base)) : 0;
}

static Fact fact_of_source(const Forward *forward, const Instruction *instruction, size_t source,
                           uint32_t word) {
  const Operand part = operand_word(instruction_source(instruction, source), word);
  return fact_of_word(forward, &part);
}

// Halves are packed and unpacked by choosing their bytes among the eight of two registers.
static Fact fact_of_permutation(const Forward *forward, const Instruction *instruction) {
  const Operand *choice = instruction_source(instruction, 1);
  if (choice->kind != OPERAND_NUMBER) return IS_INTEGER * BOTH;
  Fact fact = 0;
  for (uint32_t half = 0; half < 2; half++) {
    const uint32_t bytes = choice->number >> 8 * half & 0xff, first = bytes % 16;
    const bool is_whole_half = first < 8 && first % 2 == 0 && bytes / 16 == first + 1;
    const Fact from = fact_of_source(forward, instruction, first < WORD_SIZE ? 0 : 2, 0);
    const bool is_cut = !is_whole_half || from & whole_kinds;
    fact |= (is_cut ? IS_INTEGER : from >> (first & 2 ? UPPER : 0) & ONE_HALF) << half * UPPER;
  }
  return fact;
}

// As copysign does, it may give one register another sign and leave the rest.
static Fact fact_of_logic(const Forward *forward, const Instruction *instruction) {
  enum { WHERE_SECOND_IS_CLEAR = 0x33, FIRST_THERE = 0x30, THIRD_THERE = 0x22 };
  const Operand *mask = instruction_source(instruction, 1);
  const uint64_t elsewhere = instruction_source(instruction, 3)->number & WHERE_SECOND_IS_CLEAR;
  Fact kept = 0;
  if (mask->kind == OPERAND_NUMBER && (uint32_t)mask->number == float_sign(DATA_F32)) {
    if (elsewhere == FIRST_THERE) kept = fact_of_source(forward, instruction, 0, 0);
    if (elsewhere == THIRD_THERE) kept = fact_of_source(forward, instruction, 2, 0);
  }
  return (kept & whole_kinds) | IS_INTEGER * BOTH;
}

static Fact fact_of_load(const Forward *forward, const Instruction *instruction, uint32_t word) {
  const Space space = instruction->opcode->space;
  if (space != SPACE_SHARED && space != SPACE_GENERIC)
    return forward_get(forward, slot_in_frame(instruction, word));
  const uint32_t size = data_size(instruction->type);
  const Fact stored = forward_get(forward, SLOT_OWN);
  Fact floats = stored & (whole_kinds | half_kinds * BOTH);
  // Under -G, where floats and doubles share the stack, each is loaded by itself.
  if (space == SPACE_GENERIC && (floats & whole_kinds) == whole_kinds)
    floats = size == 2 * WORD_SIZE ? IS_DOUBLE_TOP : IS_FLOAT;
  if (!floats || size < 2) return 0;
  if (stored & doubts || (stored & HAS_COPIES && !(floats & whole_kinds))) return IS_UNKNOWN * BOTH;
  if (floats & IS_DOUBLE_TOP && word % 2 == 0) return 0;
  return size == 2 ? floats & ONE_HALF : floats | (stored & HAS_COPIES ? IS_INTEGER : 0);
}

static Fact fact_of_holding(Holding holding, const Operand *result) {
  const Fact halves = data_size(result->type) == 2 ? 1 : BOTH;
  switch (holding) {
    case HOLDS_FLOAT: return IS_FLOAT;
    case HOLDS_HALVES: return IS_HALF * halves;
    case HOLDS_BRAIN_HALVES: return IS_BRAIN_HALF * halves;
    case HOLDS_DOUBLE_TOP: return IS_DOUBLE_TOP;
    case HOLDS_DOUBLE: return 0;
    default: return IS_INTEGER * BOTH;
  }
}

static Fact fact_of_arithmetic(const Forward *forward, const Instruction *instruction, Register result,
                               uint32_t word) {
  RegisterUse uses[MOST_USES];
  const size_t count = instruction_register_uses(instruction, uses);
  const RegisterUse *own = NULL;
  Fact copied = 0;
  bool has_source = false;
  for (const RegisterUse *use = uses; use < uses + count; use++) {
    if (use->is_result && use_covers(use, result)) own = use;
    has_source |= !use->is_result;
    if (!use->is_result && use->is_copy)
      copied |= forward_get(forward, slot_of((Register){use->first.bank, use->first.number + word}));
  }
  if (!own || !has_source) return 0;
  if (own->is_copy) return copied;
  const Holding holding = use_holding(own, result);
  const Operation operation = instruction_operation(instruction);
  const bool makes_bytes = operation == OPERATION_PACK_FLOATS && !holding;
  if (makes_bytes ||
      (operation == OPERATION_OTHER && modifiers_type(&instruction->modifiers, true, DATA_NONE) && !holding))
    return IS_UNKNOWN * BOTH;
  return fact_of_holding(holding, instruction->operands);
}

static Fact fact_of_result(const Forward *forward, const Instruction *instruction, Register result) {
  uint32_t word;
  if (!instruction->opcode) return IS_UNKNOWN * BOTH;
  if (!instruction_result_word(instruction, result, &word)) return 0;
  if (instruction_access(instruction, 0)) return fact_of_load(forward, instruction, word);
  switch (instruction_operation(instruction)) {
    case OPERATION_LOAD_CONSTANT:
    case OPERATION_INTEGER_TO_FLOAT: return 0;
    case OPERATION_FLOAT_COMPARE: return IS_INTEGER * BOTH;
    case OPERATION_PERMUTE: return fact_of_permutation(forward, instruction);
    case OPERATION_LOGIC: return fact_of_logic(forward, instruction);
    default: return fact_of_arithmetic(forward, instruction, result, word);
  }
}

// The registers that an instruction stores, in the order of their bytes. Returns how many there are.
static size_t stored_registers(const Instruction *instruction, Operand words[LARGEST_STORE_WORDS]) {
  size_t count = 0;
  for (size_t source = 1; source < instruction_data_sources(instruction); source++) {
    const Operand *data = instruction_source(instruction, source);
    for (uint32_t word = 0; word < data->width && count < LARGEST_STORE_WORDS; word++)
      words[count++] = operand_word(data, word);
  }
  return count;
}

// A block passes its results through shared memory to change their layout. What it loads from there is taken
// for what it has stored since it last loaded, if all of that is floats of one kind. Beside copies,
// such a float is in doubt. A product's last turns fetch tiles that it never reads, and those begin no round.
static void note_shared_store(Forward *forward, const Instruction *instruction) {
  Fact shared = forward_get(forward, SLOT_OWN);
  const bool fetches_tile =
      shared & FEEDS_TENSOR_CORES && instruction_operation(instruction) == OPERATION_ASYNC_COPY;
  if (shared & HAS_BEEN_READ) shared = fetches_tile ? HAS_BEEN_READ | FEEDS_TENSOR_CORES : 0;
  Operand words[LARGEST_STORE_WORDS];
  const size_t count = instruction->opcode->space == SPACE_SHARED ? stored_registers(instruction, words) : 0;
  if (!count) shared |= HAS_COPIES;
  for (size_t at = 0; at < count; at++) {
    if (words[at].kind != OPERAND_REGISTER) continue;
    Fact fact = fact_of_word(forward, &words[at]);
    const bool is_under_double =
        at % 2 == 0 && at + 1 < count && fact_of_word(forward, &words[at + 1]) == IS_DOUBLE_TOP;
    if (data_size(instruction->type) < WORD_SIZE) fact = (fact & ONE_HALF) * BOTH;
    shared |= fact || is_under_double ? fact : HAS_COPIES;
  }
  forward_set(forward, SLOT_OWN, shared);
}

// Under -G, shared memory and the stack are reached by generic addresses, as everything else is.
static void note_generic_store(Forward *forward, const Instruction *instruction) {
  Fact stored = forward_get(forward, SLOT_OWN) | HAS_COPIES;
  Operand words[LARGEST_STORE_WORDS];
  for (size_t at = stored_registers(instruction, words); at--;)
    stored |= fact_of_word(forward, &words[at]) & whole_kinds;
  forward_set(forward, SLOT_OWN, stored);
}

static Fact fact_of_reading(const Instruction *instruction) {
  if (instruction->opcode && instruction->opcode->feeds_tensor_cores)
    return HAS_BEEN_READ | FEEDS_TENSOR_CORES;
  const Operand *address = instruction_access(instruction, 0);
  return address && address->space == SPACE_SHARED && address->access == ACCESS_LOAD ? HAS_BEEN_READ : 0;
}

static void transfer_memory(Forward *forward, const Instruction *instruction) {
  const Operand *address = instruction_access(instruction, 0);
  const bool is_copy = instruction_operation(instruction) == OPERATION_ASYNC_COPY;
  const Fact reading = fact_of_reading(instruction);
  if (reading) forward_set(forward, SLOT_OWN, forward_get(forward, SLOT_OWN) | reading);
  if (!address) return;
  if (is_copy || (address->space == SPACE_SHARED && address->access == ACCESS_STORE))
    note_shared_store(forward, instruction);
  if (address->space == SPACE_GENERIC && address->access == ACCESS_STORE)
    note_generic_store(forward, instruction);
  if (address->space != SPACE_LOCAL || address->access != ACCESS_STORE) return;
  for (uint32_t word = 0; word < instruction_source(instruction, 1)->width; word++)
    forward_set(forward, slot_in_frame(instruction, word), fact_of_source(forward, instruction, 1, word));
}

static void transfer(Forward *forward, size_t at) {
  const Instruction *instruction = &forward->routine->instructions[at];
  const bool is_call = instruction->flow.kind == FLOW_CALL;
  const Facts *results =
      is_call ? results_of_call(((FloatFlow *)forward)->callees, forward->routine, at) : NULL;
  const RegisterSet *writes = &instruction->writes;
  EACH_REGISTER (where, writes) {
    const Slot slot = slot_of(where);
    if (is_call)
      forward_set(forward, slot, results ? results->slots[slot] : IS_UNKNOWN * BOTH);
    else
      forward_set(forward, slot, fact_of_result(forward, instruction, where));
  }
  transfer_memory(forward, instruction);
}

static void add_float(StoredFloats *stored, StoredFloat found) {
  if (stored->count < MOST_STORED_FLOATS) stored->floats[stored->count++] = found;
}

static void add_halves(StoredFloats *stored, Fact fact, StoredFloat word, uint32_t count) {
  for (uint32_t half = 0; half < count; half++, fact >>= UPPER) {
    const Fact kind = fact & ONE_HALF;
    StoredFloat found = word;
    found.type = kind == IS_HALF ? DATA_F16 : DATA_BF16;
    found.shift = (uint8_t)(half * HALF_BITS);
    found.byte = (uint8_t)(word.byte + half * 2);
    if (kind == IS_HALF || kind == IS_BRAIN_HALF)
      add_float(stored, found);
    else
      stored->has_unknown |= (kind & (half_kinds | IS_UNKNOWN)) != 0;
  }
}

static void add_word(StoredFloats *stored, Fact fact, StoredFloat word, uint32_t size) {
  const Fact whole = fact & whole_kinds;
  word.is_in_doubt = whole && fact != whole;
  if (size < 2) {
    stored->has_unknown |= (fact & IS_UNKNOWN) != 0;
  } else if (whole == IS_FLOAT && size >= WORD_SIZE) {
    word.type = DATA_F32;
    add_float(stored, word);
  } else if (whole == IS_DOUBLE_TOP && word.byte % 8) {
    word.type = DATA_F64;
    word.byte -= WORD_SIZE;
    add_float(stored, word);
  } else if (whole) {
    stored->has_unknown = true;
  } else {
    add_halves(stored, fact, word, size < WORD_SIZE ? 1 : 2);
  }
}

// An atomic names its type.
static Fact fact_of_atomic(const Instruction *instruction, size_t word) {
  switch (data_element(instruction->type)) {
    case DATA_F32: return IS_FLOAT;
    case DATA_F16: return IS_HALF * BOTH;
    case DATA_BF16: return IS_BRAIN_HALF * BOTH;
    case DATA_F64: return word % 2 ? IS_DOUBLE_TOP : 0;
    default: return 0;
  }
}

static void visit(Forward *forward, size_t at) {
  FloatFlow *flow = (FloatFlow *)forward;
  const Instruction *instruction = &forward->routine->instructions[at];
  for (Slot slot = 0; instruction->flow.kind == FLOW_RETURN && slot < SLOT_COUNT; slot++)
    flow->at_returns.slots[slot] |= forward->facts.slots[slot];
  const Operand *address = instruction_access(instruction, 0);
  if (!flow->found || !address || address->access == ACCESS_LOAD) return;

  Operand words[LARGEST_STORE_WORDS];
  const size_t count = stored_registers(instruction, words);
  for (size_t word = 0; word < count; word++) {
    if (words[word].kind != OPERAND_REGISTER || words[word].base.bank != BANK_GENERAL) continue;
    const Fact fact = address->access == ACCESS_ATOMIC ? fact_of_atomic(instruction, word)
                                                       : fact_of_word(forward, &words[word]);
    const StoredFloat place = {.number = (uint8_t)words[word].base.number,
                               .byte = (uint8_t)(word * WORD_SIZE)};
    add_word(&flow->found[at], fact, place, data_size(instruction->type));
  }
}

static void follow_floats(FloatFlow *flow, const Routine *routine, size_t entry) {
  // A function in a section of its own may be given floats by any caller.
  const Fact given = routine->function->is_kernel ? 0 : IS_UNKNOWN * BOTH;
  flow->forward = (Forward){.routine = routine, .of_arguments = given, .transfer = transfer, .visit = visit};
  forward_run(&flow->forward, entry);
}

StoredFloats *find_stored_floats(const Routine *routine, Progress *progress) {
  Callees callees = {.progress = progress};
  FloatFlow flow = {.callees = &callees, .found = xcalloc(routine->count, sizeof *flow.found)};
  follow_floats(&flow, routine, 0);
  VEC_FREE(callees.results);
  index_free(&callees.by_address);
  return flow.found;
}

// All arithmetic makes quiet NaNs: the exponent is all ones, and so is the first bit after it.
uint32_t stored_float_pattern(const StoredFloat *stored) {
  if (stored->is_in_doubt) return stored->type == DATA_F64 ? 0xfff80000 : 0x7fffffff;
  const uint32_t width = MIN(data_size(stored->type), WORD_SIZE) * 8,
                 ones = data_types[stored->type].exponent_bits + 1;
  return (uint32_t)(low_bits(ones) << (width - 1 - ones) << stored->shift);
}

bool stored_float_is_nan(const StoredFloat *stored, uint32_t word) {
  const uint32_t pattern = stored_float_pattern(stored);
  return (stored->is_in_doubt ? word : word & pattern) == pattern;
}
