#include "backend/values/host_location.h"

#include "backend/symbols/dwarf_entry.h"

// A branch can lead backwards.
enum { DEEPEST_STACK = 64, MOST_OPERATIONS = 4096 };

typedef struct {
  const HostLocator *locator;
  Availability availability;
  uint64_t stack[DEEPEST_STACK];
  size_t depth;
  bool has_result;  // the piece is not in memory at the top of the stack, but here:
  Slot result;
  Bytes implicit;
  HostPieces pieces;
} Machine;

static void lose(Machine *machine, Availability why) {
  if (machine->availability == KNOWN) machine->availability = why;
}

static void push(Machine *machine, uint64_t number) {
  if (machine->depth == DEEPEST_STACK) lose(machine, UNKNOWN_UNSUPPORTED);
  if (machine->depth < DEEPEST_STACK) machine->stack[machine->depth++] = number;
}

static uint64_t peek(Machine *machine, uint64_t below) {
  if (below >= machine->depth) lose(machine, UNKNOWN_OPTIMISED_OUT);
  return below < machine->depth ? machine->stack[machine->depth - 1 - below] : 0;
}

static uint64_t pop(Machine *machine) {
  const uint64_t top = peek(machine, 0);
  machine->depth -= machine->depth > 0;
  return top;
}

static Slot memory_slot(uint64_t address) { return (Slot){.kind = SLOT_MEMORY, .address.offset = address}; }

static uint64_t contents_of(Machine *machine, Slot slot, uint64_t size) {
  uint64_t number = 0;
  if (machine->availability == KNOWN)
    lose(machine, host_slot_read(machine->locator->thread, slot, &number, MIN(size, sizeof number)));
  return number;
}

// gcc names a scratch register during a call only if it knows that the callee leaves it alone. Clang names it
// until the call has returned, whatever has become of it.
static Slot register_slot(const HostLocator *locator, uint64_t number) {
  Dwarf_Die unit;
  const bool has_unit = locator->function && dwarf_diecu(locator->function, &unit, NULL, NULL);
  const char *producer = has_unit ? entry_text(&unit, DW_AT_producer) : NULL;
  return host_register_slot(locator->call, number, producer && starts_with(producer, "GNU "));
}

static uint64_t register_value(Machine *machine, uint64_t number) {
  return contents_of(machine, register_slot(machine->locator, number), sizeof(uint64_t));
}

static void set_result(Machine *machine, Slot slot) {
  machine->has_result = true;
  machine->result = slot;
}

static uint64_t frame_base(Machine *machine) {
  HostLocator plain = *machine->locator;
  Dwarf_Attribute attribute;
  if (!plain.function || !dwarf_attr(plain.function, DW_AT_frame_base, &attribute)) {
    lose(machine, UNKNOWN_OPTIMISED_OUT);
    return 0;
  }
  uint64_t number;
  if (host_attribute_register(&attribute, &number)) return register_value(machine, number);
  plain.function = NULL;
  AUTO_FREE const HostPieces pieces = host_locate_attribute(plain, &attribute);
  if (pieces.items->slot.kind != SLOT_MEMORY) lose(machine, UNKNOWN_OPTIMISED_OUT);
  return pieces.items->slot.address.offset;
}

// The linker leaves 0 for a variable that it has dropped.
static void push_address(Machine *machine, uint64_t address) {
  if (!address) lose(machine, UNKNOWN_OPTIMISED_OUT);
  push(machine, address + machine->locator->call->bias);
}

static uint64_t indexed_number(Machine *machine, Dwarf_Op *op) {
  Dwarf_Attribute entry;
  Dwarf_Addr number = 0;
  if (dwarf_getlocation_attr(machine->locator->attribute, op, &entry) != 0 ||
      (dwarf_formaddr(&entry, &number) != 0 && dwarf_formudata(&entry, &number) != 0))
    lose(machine, UNKNOWN_UNSUPPORTED);
  return number;
}

// A library's block is allocated when a thread first uses it, and only the loader knows where.
static void push_thread_local(Machine *machine) {
  const HostFile *file = machine->locator->call->file;
  const uint64_t end = thread_pointer(machine->locator->thread.id);
  const uint64_t offset = pop(machine),
                 size = file && host_file_is_program(file) ? host_thread_block_size(file) : 0;
  // With -gsplit-dwarf, gcc gives an address in place of the offset.
  if (offset >= size || !end) lose(machine, UNKNOWN_UNSUPPORTED);
  push(machine, end - size + offset);
}

static void push_entry_value(Machine *machine, Dwarf_Op *op) {
  const HostLocator *locator = machine->locator;
  Dwarf_Attribute inner;
  uint64_t number, value = 0;
  if (!locator->entry_value || dwarf_getlocation_attr(locator->attribute, op, &inner) != 0 ||
      !host_attribute_register(&inner, &number) || !locator->entry_value(locator, number, &value))
    lose(machine, UNKNOWN_OPTIMISED_OUT);
  push(machine, value);
}

static void take_implicit_value(Machine *machine, Dwarf_Op *op) {
  Dwarf_Block block;
  if (dwarf_getlocation_implicit_value(machine->locator->attribute, op, &block) == 0)
    machine->implicit = (Bytes){block.data, block.length};
  else
    lose(machine, UNKNOWN_OPTIMISED_OUT);
}

void host_pieces_add_bytes(HostPieces *pieces, Bytes bytes) {
  for (size_t at = 0; at < bytes.size; at += sizeof(uint64_t)) {
    HostPiece piece = {.size = MIN(bytes.size - at, sizeof(uint64_t)), .slot.kind = SLOT_CONSTANT};
    memcpy(&piece.slot.constant, bytes.data + at, piece.size);
    VEC_PUSH(*pieces, piece);
  }
}

static void end_piece(Machine *machine, uint64_t size) {
  if (machine->implicit.size && (!size || size <= machine->implicit.size)) {
    host_pieces_add_bytes(&machine->pieces,
                          (Bytes){machine->implicit.data, size ? size : machine->implicit.size});
  } else {
    Slot slot = machine->has_result ? machine->result : memory_slot(pop(machine));
    if (machine->availability != KNOWN) slot = (Slot){.why = machine->availability};
    VEC_PUSH(machine->pieces, (HostPiece){size, slot});
  }
  *machine = (Machine){.locator = machine->locator, .pieces = machine->pieces};
}

static uint64_t quotient(Machine *machine, uint8_t code, uint64_t left, uint64_t right) {
  if (!right) {
    lose(machine, UNKNOWN_OPTIMISED_OUT);
    return 0;
  }
  if (code == DW_OP_mod) return left % right;
  return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
}

static uint64_t binary_result(Machine *machine, uint8_t code, uint64_t left, uint64_t right) {
  enum { BITS = 64 };
  switch (code) {
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_div:
    case DW_OP_mod: return quotient(machine, code, left, right);
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_shl: return right < BITS ? left << right : 0;
    case DW_OP_shr: return right < BITS ? left >> right : 0;
    case DW_OP_shra: return (uint64_t)((int64_t)left >> MIN(right, BITS - 1));
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return (int64_t)left < (int64_t)right;
    case DW_OP_le: return (int64_t)left <= (int64_t)right;
    case DW_OP_gt: return (int64_t)left > (int64_t)right;
    case DW_OP_ge: return (int64_t)left >= (int64_t)right;
    // Among these are the pointer that the compiler never made, and arithmetic in other types.
    default: lose(machine, UNKNOWN_OPTIMISED_OUT); return 0;
  }
}

static void run_on_two(Machine *machine, uint8_t code) {
  const uint64_t right = pop(machine), left = pop(machine);
  if (code != DW_OP_swap && code != DW_OP_rot) {
    push(machine, binary_result(machine, code, left, right));
    return;
  }
  const uint64_t third = code == DW_OP_rot ? pop(machine) : 0;
  push(machine, right);
  if (code == DW_OP_rot) push(machine, third);
  push(machine, left);
}

// The operations that have a register or a small number in their code, as those that take an operand.
static Dwarf_Op widened(Dwarf_Op op) {
  if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31)
    return (Dwarf_Op){.atom = DW_OP_constu, .number = (uint64_t)op.atom - DW_OP_lit0};
  if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts)
    return (Dwarf_Op){.atom = DW_OP_constu, .number = op.number};
  if (op.atom >= DW_OP_reg0 && op.atom <= DW_OP_reg31)
    return (Dwarf_Op){.atom = DW_OP_regx, .number = (uint64_t)op.atom - DW_OP_reg0};
  if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31)
    return (Dwarf_Op){.atom = DW_OP_bregx, .number = (uint64_t)op.atom - DW_OP_breg0, .number2 = op.number};
  return op;
}

static void run(Machine *machine, Dwarf_Op *original) {
  const HostActivation *call = machine->locator->call;
  const Dwarf_Op op = widened(*original);
  switch (op.atom) {
    case DW_OP_nop:
    case DW_OP_GNU_uninit: break;
    case DW_OP_constu: push(machine, op.number); break;
    case DW_OP_addr: push_address(machine, op.number); break;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index: push_address(machine, indexed_number(machine, original)); break;
    case DW_OP_constx:
    case DW_OP_GNU_const_index: push(machine, indexed_number(machine, original)); break;
    case DW_OP_bregx: push(machine, register_value(machine, op.number) + op.number2); break;
    case DW_OP_fbreg: push(machine, frame_base(machine) + op.number); break;
    case DW_OP_call_frame_cfa:
      if (!call->frame_address) lose(machine, UNKNOWN_READ_FAILED);
      push(machine, call->frame_address);
      break;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address: push_thread_local(machine); break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value: push_entry_value(machine, original); break;
    case DW_OP_deref: push(machine, contents_of(machine, memory_slot(pop(machine)), sizeof(uint64_t))); break;
    case DW_OP_deref_size: push(machine, contents_of(machine, memory_slot(pop(machine)), op.number)); break;
    case DW_OP_dup: push(machine, peek(machine, 0)); break;
    case DW_OP_over: push(machine, peek(machine, 1)); break;
    case DW_OP_pick: push(machine, peek(machine, op.number)); break;
    case DW_OP_drop: pop(machine); break;
    case DW_OP_plus_uconst: push(machine, pop(machine) + op.number); break;
    case DW_OP_neg: push(machine, -pop(machine)); break;
    case DW_OP_not: push(machine, ~pop(machine)); break;
    case DW_OP_abs: push(machine, (int64_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine)); break;
    case DW_OP_regx: set_result(machine, register_slot(machine->locator, op.number)); break;
    case DW_OP_stack_value:
      set_result(machine, (Slot){.kind = SLOT_CONSTANT, .constant = pop(machine)});
      break;
    case DW_OP_implicit_value: take_implicit_value(machine, original); break;
    case DW_OP_piece:
      if (op.number) end_piece(machine, op.number);
      break;
    default: run_on_two(machine, op.atom);
  }
}

// Where the run goes on after the operation at `at`. Once something is unknown, it goes straight on to the
// end of the piece.
static size_t follow_branch(Machine *machine, HostOps ops, size_t at) {
  enum { BRANCH_SIZE = 3 };
  const Dwarf_Op *op = &ops.items[at];
  if ((op->atom == DW_OP_bra && !pop(machine)) || machine->availability != KNOWN) return at + 1;
  const uint64_t offset = op->offset + BRANCH_SIZE + (uint64_t)(int16_t)op->number;
  size_t to = 0;
  while (to < ops.count && ops.items[to].offset != offset) to++;
  return to;
}

HostPieces host_locate(const HostLocator *locator, HostOps ops) {
  Machine machine = {.locator = locator};
  for (size_t at = 0, done = 0; at < ops.count; done++) {
    const uint8_t code = ops.items[at].atom;
    // The pieces that follow one of some bits would lie between bytes.
    if (done == MOST_OPERATIONS || code == DW_OP_bit_piece) {
      lose(&machine, UNKNOWN_OPTIMISED_OUT);
      break;
    }
    if (code == DW_OP_bra || code == DW_OP_skip)
      at = follow_branch(&machine, ops, at);
    else
      run(&machine, &ops.items[at++]);
  }
  if (!machine.pieces.count) end_piece(&machine, 0);
  return machine.pieces;
}

HostPieces host_locate_attribute(HostLocator locator, Dwarf_Attribute *attribute) {
  locator.attribute = attribute;
  HostOps ops = {0};
  if (dwarf_getlocation_addr(attribute, locator.call->code - locator.call->bias, &ops.items, &ops.count, 1) !=
      1)
    ops.count = 0;
  return host_locate(&locator, ops);
}

Slot host_locate_whole(const HostLocator *locator, HostOps ops) {
  AUTO_FREE const HostPieces pieces = host_locate(locator, ops);
  return pieces.count == 1 ? pieces.items->slot : (Slot){.why = UNKNOWN_UNSUPPORTED};
}

bool host_attribute_number(HostLocator locator, Dwarf_Attribute *attribute, uint64_t *number) {
  if (dwarf_formudata(attribute, number) == 0) return true;
  Dwarf_Die holder;
  Dwarf_Attribute location;
  if (dwarf_formref_die(attribute, &holder)) {
    if (!dwarf_attr_integrate(&holder, DW_AT_location, &location)) return false;
    AUTO_FREE const HostPieces pieces = host_locate_attribute(locator, &location);
    return pieces.count == 1 &&
           host_slot_read(locator.thread, pieces.items->slot, number, sizeof *number) == KNOWN;
  }
  AUTO_FREE const HostPieces pieces = host_locate_attribute(locator, attribute);
  *number = pieces.items->slot.address.offset;
  return pieces.count == 1 && pieces.items->slot.kind == SLOT_MEMORY;
}

bool host_attribute_register(Dwarf_Attribute *attribute, uint64_t *number) {
  HostOps ops;
  if (dwarf_getlocation(attribute, &ops.items, &ops.count) != 0 || ops.count != 1) return false;
  const Dwarf_Op op = widened(*ops.items);
  *number = op.number;
  return op.atom == DW_OP_regx;
}
