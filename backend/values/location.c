#include "backend/values/location.h"

#include <dwarf.h>

#include "backend/symbols/register_map.h"

enum { WORD_SIZE = 4, MOST_REGISTER_BYTES = 1024 };

typedef enum { RESULT_ADDRESS, RESULT_REGISTER, RESULT_CONSTANT } ResultKind;

typedef struct {
  const Context *context;
  Availability availability;
  ResultKind kind;
  Space space;
  uint64_t operand;  // of RESULT_REGISTER
  uint64_t stack[MOST_LOCATION_OPS];
  size_t depth;
  VEC(Piece) pieces;
} Machine;

static void lose(Machine *machine, Availability why) {
  if (machine->availability == KNOWN) machine->availability = why;
}

static void push(Machine *machine, uint64_t number) {
  if (machine->depth < COUNT_OF(machine->stack)) machine->stack[machine->depth++] = number;
}

static uint64_t pop(Machine *machine) {
  if (!machine->depth) lose(machine, UNKNOWN_NO_DEBUG_INFO);
  return machine->depth ? machine->stack[--machine->depth] : 0;
}

static Slot slot_for(const Context *context, Home home) {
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
static Piece word_of(const Context *context, uint64_t operand, uint32_t word, uint64_t size) {
  const Homes homes = register_homes(context_frame(context)->code, operand, word);
  Slot *copies = ARENA_NEW(context->arena, Slot, homes.count);
  for (size_t i = 0; i < homes.count; i++) copies[i] = slot_for(context, homes.items[i]);
  return (Piece){size, copies, homes.count};
}

static void push_register(Machine *machine, uint64_t operand, uint64_t offset) {
  const Homes homes = register_homes(context_frame(machine->context)->code, operand, 0);
  const Home *home = homes.items;
  // The stack pointer is 32 bits wide and points into local memory; any other base is a 64-bit pair.
  const bool is_stack = homes.count && home->kind == HOME_REGISTER && home->where.bank == BANK_GENERAL &&
                        home->where.number == STACK_POINTER;
  const Piece words[] = {word_of(machine->context, operand, 0, WORD_SIZE),
                         word_of(machine->context, operand, 1, WORD_SIZE)};
  const bool is_narrow =
      is_stack || (machine->space != SPACE_GENERIC && machine->space != SPACE_GLOBAL && !words[1].copy_count);
  const Value base = {.type = is_narrow ? &type_unsigned : &type_unsigned_long,
                      .storage = STORED_IN_PIECES,
                      .pieces = words,
                      .piece_count = 2};
  Bits bits;
  lose(machine, value_bits(machine->context, base, &bits));
  if (is_stack) machine->space = SPACE_LOCAL;
  push(machine, (uint64_t)bits + offset);
}

static void push_frame_address(Machine *machine, uint64_t offset) {
  const Frame *frame = context_frame(machine->context);
  uint64_t address;
  // Until the prologue has run, the stack holds none of the function's values.
  if (frame->code.address < function_body(frame->code.function).address) lose(machine, UNKNOWN_NOT_LIVE);
  lose(machine, stack_frame_address(machine->context->stack, frame->depth, &address));
  machine->space = SPACE_LOCAL;
  push(machine, address + offset);
}

static void push_pointee(Machine *machine, uint64_t size) {
  const Stack *stack = machine->context->stack;
  uint64_t number = 0;
  const Address address = {machine->space, pop(machine)};
  if (machine->availability == KNOWN)
    lose(machine,
         target_read(stack->inspector.target, stack->thread, address, &number, MIN(size, sizeof number)));
  machine->space = SPACE_GENERIC;
  push(machine, number);
}

// LLVM writes an address space as `address, class, swap, xderef`, and means the address, not its contents.
static void select_space(Machine *machine) {
  const uint64_t address = pop(machine);
  machine->space = space_of_class(pop(machine));
  push(machine, address);
}

static void add_piece(Machine *machine, uint64_t size) {
  const Context *context = machine->context;
  if (machine->kind == RESULT_REGISTER) {
    for (uint32_t at = 0; at < MIN(size, MOST_REGISTER_BYTES); at += WORD_SIZE)
      VEC_PUSH(machine->pieces,
               word_of(context, machine->operand, at / WORD_SIZE, MIN(size - at, WORD_SIZE)));
  } else {
    if (!machine->depth) lose(machine, UNKNOWN_NOT_LIVE);
    const uint64_t top = pop(machine);
    const SlotKind kind = machine->availability != KNOWN     ? SLOT_UNKNOWN
                          : machine->kind == RESULT_CONSTANT ? SLOT_CONSTANT
                                                             : SLOT_MEMORY;
    const Slot slot = {
        .kind = kind, .why = machine->availability, .constant = top, .address = {machine->space, top}};
    VEC_PUSH(machine->pieces, (Piece){size, arena_copy(context->arena, &slot, 1, sizeof slot), 1});
  }
  machine->availability = KNOWN;
  machine->kind = RESULT_ADDRESS;
  machine->depth = 0;
}

static void run_binary(Machine *machine, uint8_t code) {
  const uint64_t right = pop(machine), left = pop(machine);
  if (code == DW_OP_swap) push(machine, right);
  push(machine, code == DW_OP_plus    ? left + right
                : code == DW_OP_minus ? left - right
                : code == DW_OP_and   ? left & right
                                      : left);
}

static void run(Machine *machine, LocationOp op) {
  if (op.code >= DW_OP_lit0 && op.code <= DW_OP_lit31)
    op = (LocationOp){DW_OP_constu, (uint64_t)op.code - DW_OP_lit0, 0};
  if (op.code >= DW_OP_const1u && op.code <= DW_OP_consts) op.code = DW_OP_constu;
  switch (op.code) {
    case DW_OP_nop: break;
    case DW_OP_addr:
    case DW_OP_constu: push(machine, op.first); break;
    case DW_OP_plus_uconst: push(machine, pop(machine) + op.first); break;
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
    case DW_OP_swap: run_binary(machine, op.code); break;
    case DW_OP_fbreg: push_frame_address(machine, op.first); break;
    case DW_OP_call_frame_cfa: push_frame_address(machine, 0); break;
    case DW_OP_bregx: push_register(machine, op.first, op.second); break;
    case DW_OP_deref: push_pointee(machine, sizeof(uint64_t)); break;
    case DW_OP_deref_size: push_pointee(machine, op.first); break;
    case DW_OP_xderef: select_space(machine); break;
    case DW_OP_stack_value:
      machine->kind = machine->kind == RESULT_REGISTER ? RESULT_REGISTER : RESULT_CONSTANT;
      break;
    case DW_OP_piece: add_piece(machine, op.first); break;
    case DW_OP_regx:
      machine->kind = RESULT_REGISTER;
      machine->operand = op.first;
      break;
    default: lose(machine, UNKNOWN_NO_DEBUG_INFO);
  }
}

Value location_evaluate(const Context *context, const Location *location, const Type *type) {
  if (location->availability != KNOWN) return value_unknown(type, location->availability);
  Machine machine = {.context = context, .space = location->space};
  for (size_t i = 0; i < location->count; i++) run(&machine, location->ops[i]);
  if (!machine.pieces.count && machine.kind == RESULT_ADDRESS) {
    const uint64_t address = pop(&machine);
    return machine.availability == KNOWN ? value_at(type, (Address){machine.space, address})
                                         : value_unknown(type, machine.availability);
  }
  if (!machine.pieces.count) add_piece(&machine, type->size);
  const Value value = {.type = type,
                       .storage = STORED_IN_PIECES,
                       .pieces = ARENA_COPY_VEC(context->arena, machine.pieces),
                       .piece_count = machine.pieces.count};
  VEC_FREE(machine.pieces);
  return value;
}
