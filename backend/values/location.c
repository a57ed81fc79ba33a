#include "backend/values/location.h"

#include <dwarf.h>

#include "backend/symbols/register_map.h"

enum { WORD_SIZE = 4, MOST_REGISTER_BYTES = 1024 };

typedef enum { RESULT_ADDRESS, RESULT_REGISTER, RESULT_CONSTANT } ResultKind;

typedef struct {
  const EvalContext *context;
  Availability availability;
  ResultKind kind;
  Space space;
  uint64_t operand;  // of RESULT_REGISTER
  uint64_t stack[MOST_LOCATION_OPS];
  size_t depth;
  VEC(Piece) pieces;
} Locator;

static void lose(Locator *locator, Availability why) {
  if (locator->availability == KNOWN) locator->availability = why;
}

static void push(Locator *locator, uint64_t number) {
  if (locator->depth < COUNT_OF(locator->stack)) locator->stack[locator->depth++] = number;
}

static uint64_t pop(Locator *locator) {
  if (!locator->depth) lose(locator, UNKNOWN_NO_DEBUG_INFO);
  return locator->depth ? locator->stack[--locator->depth] : 0;
}

static Slot slot_for(const EvalContext *context, Home home) {
  const uint32_t depth = context_frame(context)->depth;
  if (home.kind == HOME_REGISTER || home.kind == HOME_HALF_REGISTER) {
    Slot slot = stack_register(context->stack, depth, home.where);
    slot.offset = home.offset;
    return slot;
  }
  uint32_t base = 0;
  const Availability availability =
      home.kind == HOME_STACK ? stack_register_value(context->stack, depth, home.where, &base) : KNOWN;
  return (Slot){.kind = availability == KNOWN ? SLOT_MEMORY : SLOT_UNKNOWN,
                .why = availability,
                .address = {SPACE_LOCAL, (uint64_t)base + home.offset}};
}

// The words of one value are placed, and die, one by one.
static Piece word_of(const EvalContext *context, uint64_t operand, uint32_t word, uint64_t size) {
  const Homes homes = register_homes(context_frame(context)->code, operand, word);
  Slot *copies = ARENA_NEW(context->arena, Slot, homes.count);
  for (size_t i = 0; i < homes.count; i++) copies[i] = slot_for(context, homes.items[i]);
  return (Piece){size, copies, homes.count};
}

static void push_register(Locator *locator, uint64_t operand, uint64_t offset) {
  const Homes homes = register_homes(context_frame(locator->context)->code, operand, 0);
  const Home *home = homes.items;
  // The stack pointer is 32 bits wide and points into local memory; any other base is a 64-bit pair.
  const bool is_stack = homes.count && home->kind == HOME_REGISTER && home->where.bank == BANK_GENERAL &&
                        home->where.number == STACK_POINTER;
  const Piece words[] = {word_of(locator->context, operand, 0, WORD_SIZE),
                         word_of(locator->context, operand, 1, WORD_SIZE)};
  const bool is_narrow =
      is_stack || (locator->space != SPACE_GENERIC && locator->space != SPACE_GLOBAL && !words[1].copy_count);
  const Value base = {.type = is_narrow ? &type_unsigned : &type_unsigned_long,
                      .storage = STORED_IN_PIECES,
                      .pieces = words,
                      .piece_count = 2};
  Bits bits;
  lose(locator, value_bits(locator->context, base, &bits));
  if (is_stack) locator->space = SPACE_LOCAL;
  push(locator, (uint64_t)bits + offset);
}

static void push_frame_address(Locator *locator, uint64_t offset) {
  const Frame *frame = context_frame(locator->context);
  uint64_t address;
  // Until the prologue has run, the stack holds none of the function's values.
  if (frame->code.address < function_body(frame->code.function).address) lose(locator, UNKNOWN_NOT_LIVE);
  lose(locator, stack_frame_address(locator->context->stack, frame->depth, &address));
  locator->space = SPACE_LOCAL;
  push(locator, address + offset);
}

static void push_pointee(Locator *locator, uint64_t size) {
  const Stack *stack = locator->context->stack;
  uint64_t number = 0;
  const Address address = {locator->space, pop(locator)};
  if (locator->availability == KNOWN)
    lose(locator,
         target_read(stack->inspector.target, stack->thread, address, &number, MIN(size, sizeof number)));
  locator->space = SPACE_GENERIC;
  push(locator, number);
}

// LLVM writes an address space as `address, class, swap, xderef`, and means the address, not its contents.
static void select_space(Locator *locator) {
  const uint64_t address = pop(locator);
  locator->space = space_of_class(pop(locator));
  push(locator, address);
}

static void add_piece(Locator *locator, uint64_t size) {
  const EvalContext *context = locator->context;
  if (locator->kind == RESULT_REGISTER) {
    for (uint32_t at = 0; at < MIN(size, MOST_REGISTER_BYTES); at += WORD_SIZE)
      VEC_PUSH(locator->pieces,
               word_of(context, locator->operand, at / WORD_SIZE, MIN(size - at, WORD_SIZE)));
  } else {
    if (!locator->depth) lose(locator, UNKNOWN_NOT_LIVE);
    const uint64_t top = pop(locator);
    const SlotKind kind = locator->availability != KNOWN     ? SLOT_UNKNOWN
                          : locator->kind == RESULT_CONSTANT ? SLOT_CONSTANT
                                                             : SLOT_MEMORY;
    const Slot slot = {
        .kind = kind, .why = locator->availability, .constant = top, .address = {locator->space, top}};
    VEC_PUSH(locator->pieces, (Piece){size, arena_copy(context->arena, &slot, 1, sizeof slot), 1});
  }
  locator->availability = KNOWN;
  locator->kind = RESULT_ADDRESS;
  locator->depth = 0;
}

static void run_binary(Locator *locator, uint8_t code) {
  const uint64_t right = pop(locator), left = pop(locator);
  if (code == DW_OP_swap) push(locator, right);
  push(locator, code == DW_OP_plus    ? left + right
                : code == DW_OP_minus ? left - right
                : code == DW_OP_and   ? left & right
                                      : left);
}

static void run(Locator *locator, LocationOp op) {
  if (op.code >= DW_OP_lit0 && op.code <= DW_OP_lit31)
    op = (LocationOp){DW_OP_constu, (uint64_t)op.code - DW_OP_lit0, 0};
  if (op.code >= DW_OP_const1u && op.code <= DW_OP_consts) op.code = DW_OP_constu;
  switch (op.code) {
    case DW_OP_nop: break;
    case DW_OP_addr:
    case DW_OP_constu: push(locator, op.first); break;
    case DW_OP_plus_uconst: push(locator, pop(locator) + op.first); break;
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
    case DW_OP_swap: run_binary(locator, op.code); break;
    case DW_OP_fbreg: push_frame_address(locator, op.first); break;
    case DW_OP_call_frame_cfa: push_frame_address(locator, 0); break;
    case DW_OP_bregx: push_register(locator, op.first, op.second); break;
    case DW_OP_deref: push_pointee(locator, sizeof(uint64_t)); break;
    case DW_OP_deref_size: push_pointee(locator, op.first); break;
    case DW_OP_xderef: select_space(locator); break;
    case DW_OP_stack_value:
      locator->kind = locator->kind == RESULT_REGISTER ? RESULT_REGISTER : RESULT_CONSTANT;
      break;
    case DW_OP_piece: add_piece(locator, op.first); break;
    case DW_OP_regx:
      locator->kind = RESULT_REGISTER;
      locator->operand = op.first;
      break;
    default: lose(locator, UNKNOWN_NO_DEBUG_INFO);
  }
}

Value location_evaluate(const EvalContext *context, const Location *location, const Type *type) {
  if (location->availability != KNOWN) return value_unknown(type, location->availability);
  Locator locator = {.context = context, .space = location->space};
  for (size_t i = 0; i < location->count; i++) run(&locator, location->ops[i]);
  if (!locator.pieces.count && locator.kind == RESULT_ADDRESS) {
    const uint64_t address = pop(&locator);
    return locator.availability == KNOWN ? value_at(type, (Address){locator.space, address})
                                         : value_unknown(type, locator.availability);
  }
  if (!locator.pieces.count) add_piece(&locator, type->size);
  const Value value = {.type = type,
                       .storage = STORED_IN_PIECES,
                       .pieces = ARENA_COPY_VEC(context->arena, locator.pieces),
                       .piece_count = locator.pieces.count};
  VEC_FREE(locator.pieces);
  return value;
}
