#include "backend/checks/sieve.h"

#include "backend/isa/modifiers.h"
#include "backend/target/no_reads.h"
#include "backend/values/syntax.h"
#include "backend/values/variables.h"

enum { WORD_SIZE = 4, ALL_ORDERS = ORDER_LESS | ORDER_EQUAL | ORDER_GREATER | ORDER_NONE };

// A variable whose place rests on anything but the stack pointer is unknown.
static Availability read_made_up(RegisterSource *source, Thread thread, Register where, uint32_t *value) {
  (void)source, (void)thread;
  *value = MADE_UP_STACK;
  return where.bank == BANK_GENERAL && where.number == STACK_POINTER ? KNOWN : UNKNOWN_NO_THREAD;
}

typedef enum { WORD_NONE, WORD_SIGNED, WORD_UNSIGNED, WORD_FLOAT } WordKind;

typedef struct {
  EvalContext context;
  Sieve *sieve;
  uint32_t depth;
} Compiler;

static bool add_step(Compiler *compiler, SieveStepKind kind, uint32_t number) {
  Sieve *sieve = compiler->sieve;
  compiler->depth += kind <= SIEVE_SPECIAL ? 1 : -1U;
  if (sieve->count == MOST_SIEVE_STEPS || compiler->depth > DEEPEST_SIEVE) return false;
  sieve->steps[sieve->count++] = (SieveStep){.kind = kind, .number = number};
  return true;
}

// Words. Each of these adds the steps for one, and gives WORD_NONE if that cannot be done.

static WordKind kind_of(const Type *type) {
  if (type->size != WORD_SIZE) return WORD_NONE;
  if (type->kind == TYPE_FLOAT) return WORD_FLOAT;
  if (type->kind != TYPE_INTEGER) return WORD_NONE;
  return type->is_signed ? WORD_SIGNED : WORD_UNSIGNED;
}

bool sieve_step_for(Address address, SieveStep *step) {
  const bool is_on_stack = address.space == SPACE_LOCAL;
  const uint64_t offset = address.offset - (is_on_stack ? MADE_UP_STACK : 0);
  *step = (SieveStep){.kind = is_on_stack ? SIEVE_STACK : SIEVE_CONSTANT, .number = (uint32_t)offset};
  return (is_on_stack || address.space == SPACE_PARAMETER) && offset <= INT16_MAX && offset % WORD_SIZE == 0;
}

static bool push_from(Compiler *compiler, Address address) {
  SieveStep step;
  return sieve_step_for(address, &step) && add_step(compiler, step.kind, step.number);
}

// Of several copies, the evaluator reads the first.
static bool push_value(Compiler *compiler, Value value) {
  if (value.availability != KNOWN || value.bit_count || value.contents) return false;
  if (value.storage == STORED_IN_MEMORY) return push_from(compiler, value.address);
  if (value.storage != STORED_IN_PIECES || value.offset || value.pieces->size < WORD_SIZE ||
      !value.pieces->copy_count)
    return false;
  const Slot *slot = value.pieces->copies;
  if (slot->kind == SLOT_MEMORY) return push_from(compiler, slot->address);
  return slot->kind == SLOT_REGISTER && !slot->offset && slot->where.bank == BANK_GENERAL &&
         add_step(compiler, SIEVE_REGISTER, slot->where.number);
}

static WordKind compile_name(Compiler *compiler, const char *name) {
  Value value;
  const bool is_found = lookup_name(&compiler->context, name, &value);
  return is_found && push_value(compiler, value) ? kind_of(value.type) : WORD_NONE;
}

static WordKind compile_coordinate(Compiler *compiler, const Expression *member) {
  const char *whole = expression_lone_name(member->left), *part = member->token.name;
  if (!whole || !part || *part < 'x' || *part > 'z' || part[1]) return WORD_NONE;
  const uint32_t axis = (uint32_t)(*part - 'x'), sm_version = context_module(&compiler->context)->sm_version;
  bool is_added = false;
  if (same_text(whole, "threadIdx")) is_added = add_step(compiler, SIEVE_SPECIAL, SPECIAL_THREAD_X + axis);
  if (same_text(whole, "blockIdx")) is_added = add_step(compiler, SIEVE_SPECIAL, SPECIAL_BLOCK_X + axis);
  if (same_text(whole, "gridDim"))
    is_added = add_step(compiler, SIEVE_CONSTANT, grid_size_offset(sm_version) + axis * WORD_SIZE);
  if (same_text(whole, "blockDim") && sieve_knows_block_size(sm_version))
    is_added = add_step(compiler, SIEVE_CONSTANT, axis * WORD_SIZE);
  return is_added ? WORD_UNSIGNED : WORD_NONE;
}

// NULL unless it is a number, perhaps with a minus.
static const Type *read_number(const Expression *expression, Number *number) {
  const bool is_negated = expression->kind == NODE_UNARY && expression->token.op == OP_MINUS;
  if (is_negated) expression = expression->left;
  if (expression->kind != NODE_NUMBER) return NULL;
  *number = expression->token.number;
  if (is_negated) *number = number->is_real ? number_real(-number->real) : number_integer(-number->integer);
  return expression->token.type;
}

static WordKind compile_word(Compiler *compiler, const Expression *expression);

static WordKind compile_arithmetic(Compiler *compiler, const Expression *binary) {
  static const SieveStepKind kinds[OP_COUNT] = {[OP_PLUS] = SIEVE_ADD,
                                                [OP_MINUS] = SIEVE_SUBTRACT,
                                                [OP_TIMES] = SIEVE_MULTIPLY,
                                                [OP_BIT_AND] = SIEVE_AND,
                                                [OP_BIT_OR] = SIEVE_OR};
  const SieveStepKind kind = kinds[binary->token.op];
  const WordKind left = kind ? compile_word(compiler, binary->left) : WORD_NONE;
  const WordKind right = left ? compile_word(compiler, binary->right) : WORD_NONE;
  return right && MAX(left, right) != WORD_FLOAT && add_step(compiler, kind, 0) ? MAX(left, right)
                                                                                : WORD_NONE;
}

static WordKind compile_word(Compiler *compiler, const Expression *expression) {
  Number number;
  const Type *type = read_number(expression, &number);
  if (type)
    return kind_of(type) && add_step(compiler, SIEVE_NUMBER, (uint32_t)number_to_bits(type, number))
               ? kind_of(type)
               : WORD_NONE;
  if (expression->kind == NODE_NAME) return compile_name(compiler, expression->token.name);
  if (expression->kind == NODE_MEMBER) return compile_coordinate(compiler, expression);
  return expression->kind == NODE_BINARY ? compile_arithmetic(compiler, expression) : WORD_NONE;
}

// Truths. Each of these adds the steps for a 0 or a 1, and returns false if that cannot be done.

// C compares a float with a double as doubles. No float equals such a number unless it is a float itself, and
// the nearest one lies on one side of it.
static bool compare_with_number(Compiler *compiler, const Type *type, Number number, uint32_t orders) {
  const double exact = number_as_real(number);
  const float nearest = (float)exact;
  if (number.is_real && type->size > WORD_SIZE && nearest != exact) {
    const bool takes_nearest = orders & (nearest < exact ? ORDER_LESS : ORDER_GREATER);
    orders = (orders & ~(uint32_t)ORDER_EQUAL) | (takes_nearest ? ORDER_EQUAL : 0);
  }
  uint32_t bits;
  memcpy(&bits, &nearest, sizeof bits);
  return add_step(compiler, SIEVE_NUMBER, bits) && add_step(compiler, SIEVE_COMPARE_FLOATS, orders);
}

static bool compile_comparison(Compiler *compiler, const Expression *first, const Expression *second,
                               uint32_t orders) {
  const WordKind left = compile_word(compiler, first);
  Number number;
  const Type *type = read_number(second, &number);
  if (left == WORD_FLOAT && type) return compare_with_number(compiler, type, number, orders);
  const WordKind right = left ? compile_word(compiler, second) : WORD_NONE;
  if (!right || (left == WORD_FLOAT) != (right == WORD_FLOAT)) return false;
  if (left == WORD_FLOAT) return add_step(compiler, SIEVE_COMPARE_FLOATS, orders);
  return add_step(compiler, MAX(left, right) == WORD_SIGNED ? SIEVE_COMPARE_SIGNED : SIEVE_COMPARE_UNSIGNED,
                  orders & ~(uint32_t)ORDER_NONE);
}

static bool compile_test(Compiler *compiler, const Expression *test, bool is_negated) {
  static const uint32_t orders_of[OP_COUNT] = {[OP_EQUAL] = ORDER_EQUAL,
                                               [OP_NOT_EQUAL] = ALL_ORDERS & ~ORDER_EQUAL,
                                               [OP_LESS] = ORDER_LESS,
                                               [OP_GREATER] = ORDER_GREATER,
                                               [OP_AT_MOST] = ORDER_LESS | ORDER_EQUAL,
                                               [OP_AT_LEAST] = ORDER_GREATER | ORDER_EQUAL};
  static const Expression zero = {.kind = NODE_NUMBER, .token.type = &type_int};
  const uint32_t flip = is_negated ? ALL_ORDERS : 0;
  if (test->kind == NODE_CALL && test->callee == CALL_ISNAN)
    return compile_comparison(compiler, test->left, test->left, ORDER_NONE ^ flip);
  if (test->kind == NODE_BINARY && orders_of[test->token.op])
    return compile_comparison(compiler, test->left, test->right, orders_of[test->token.op] ^ flip);
  return compile_comparison(compiler, test, &zero, orders_of[OP_NOT_EQUAL] ^ flip);
}

static bool compile_truth(Compiler *compiler, const Expression *expression, bool is_negated);

// Where both sides must hold, one that cannot be compiled is left out.
static bool compile_junction(Compiler *compiler, const Expression *junction, bool is_negated) {
  const bool needs_both = (junction->token.op == OP_AND) != is_negated;
  const bool has_left = compile_truth(compiler, junction->left, is_negated);
  const bool has_right = compile_truth(compiler, junction->right, is_negated);
  if (has_left && has_right) return add_step(compiler, needs_both ? SIEVE_AND : SIEVE_OR, 0);
  return needs_both && (has_left || has_right);
}

// If it fails, it leaves no step behind.
static bool compile_truth(Compiler *compiler, const Expression *expression, bool is_negated) {
  const Operator op = expression->token.op;
  if (expression->kind == NODE_UNARY && op == OP_NOT)
    return compile_truth(compiler, expression->left, !is_negated);
  const size_t count = compiler->sieve->count;
  const uint32_t depth = compiler->depth;
  const bool is_junction = expression->kind == NODE_BINARY && (op == OP_AND || op == OP_OR);
  if (is_junction ? compile_junction(compiler, expression, is_negated)
                  : compile_test(compiler, expression, is_negated))
    return true;
  compiler->sieve->count = count;
  compiler->sieve->is_exact = false;
  compiler->depth = depth;
  return false;
}

static bool has_all_names(const EvalContext *context, const Expression *expression) {
  Value unused;
  if (!expression) return true;
  if (expression->kind == NODE_NAME) return lookup_name(context, expression->token.name, &unused);
  return has_all_names(context, expression->left) && has_all_names(context, expression->right) &&
         has_all_names(context, expression->third);
}

// As the evaluator does, it takes the innermost of the inlined frames that has all the names.
bool sieve_compile(Inspector inspector, Code code, const Expression *condition, Sieve *sieve) {
  const Grid grid = {.entry = code.function->section->load, .grid_dim = {1, 1, 1}, .block_dim = {1, 1, 1}};
  const Warp warp = {.valid = 1, .active = 1, .pc = {code_pc(code)}};
  inspector.target = &(Target){.reads = &no_reads};
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init_innermost(&stack, inspector, (Thread){&grid, &warp, 0});
  stack.registers = &(RegisterSource){.read = read_made_up};
  Compiler compiler = {.context = {.arena = arena, .stack = &stack}, .sieve = sieve};
  *sieve = (Sieve){.is_exact = true};
  for (; compiler.context.frame < stack.frames.count; compiler.context.frame++)
    if (has_all_names(&compiler.context, condition)) return compile_truth(&compiler, condition, false);
  return false;
}
