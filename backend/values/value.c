#include "backend/values/value.h"

#include "backend/values/host_stack.h"

enum { MOST_PREFETCHED_BYTES = 1 << 24 };

Value value_unknown(const Type *type, Availability why) { return (Value){.type = type, .availability = why}; }

Value value_at(const Type *type, Address address) {
  return (Value){.type = type, .storage = STORED_IN_MEMORY, .address = address};
}

Value value_of_bytes(const EvalContext *context, const Type *type, const void *bytes) {
  return (Value){.type = type, .contents = arena_copy(context->arena, bytes, type->size, 1)};
}

Value value_of_number(const EvalContext *context, const Type *type, Number number) {
  const Bits bits = number_to_bits(type, number);
  return value_of_bytes(context, type, &bits);
}

Value value_in_slot(const EvalContext *context, const Type *type, Slot slot) {
  const Piece piece = {type->size, arena_copy(context->arena, &slot, 1, sizeof slot), 1};
  return (Value){.type = type,
                 .storage = STORED_IN_PIECES,
                 .pieces = arena_copy(context->arena, &piece, 1, sizeof piece),
                 .piece_count = 1};
}

static Value part_of(Value whole, const Type *type, uint64_t offset, uint64_t size) {
  Value part = whole;
  const bool inside = offset <= whole.type->size && size <= whole.type->size - offset;
  part.type = type;
  part.address.offset += offset;
  part.offset += offset;
  part.contents = whole.contents && inside ? whole.contents + offset : NULL;
  if (!inside && whole.storage != STORED_IN_MEMORY && whole.availability == KNOWN)
    part.availability = UNKNOWN_OUT_OF_BOUNDS;
  return part;
}

static size_t bit_field_size(uint32_t first_bit, uint32_t bit_count) {
  return (first_bit + bit_count + 7) / 8;
}

Value value_member(Value record, const Member *member) {
  const bool is_field = member->bit_count && type_is_integral(member->type);
  Value part = part_of(record, member->type, member->offset,
                       is_field ? bit_field_size(member->first_bit, member->bit_count) : member->type->size);
  part.first_bit = is_field ? member->first_bit : 0;
  part.bit_count = is_field ? member->bit_count : 0;
  return part;
}

Value value_element(Value array, int64_t index) {
  const Type *element = array.type->target;
  return part_of(array, element, (uint64_t)index * element->size, element->size);
}

Value value_pointee(const EvalContext *context, Value pointer) {
  Bits address;
  const Availability availability = value_bits(context, pointer, &address);
  if (availability != KNOWN) return value_unknown(pointer.type->target, availability);
  return value_at(pointer.type->target, (Address){pointer.type->space, (uint64_t)address});
}

Value value_unwrap(const EvalContext *context, Value value) {
  return value.type->kind == TYPE_REFERENCE ? value_pointee(context, value) : value;
}

Address value_resolve_pointer(const EvalContext *context, const Type *pointer, uint64_t address) {
  Target *target = context->stack->inspector.target;
  const Address stated = {pointer->space, address};
  const HostStack *host = context->stack->host;
  if (host && stated.space == SPACE_GENERIC && host_points_to_device(host->thread, address))
    return (Address){SPACE_GLOBAL, address};
  return stated.space == SPACE_GENERIC && address && context_has_thread(context)
             ? target->reads->resolve(target, context->stack->thread, stated)
             : stated;
}

// The overlap of a value's bytes with one of its pieces.
typedef struct {
  const Piece *piece;
  uint32_t into_piece;
  size_t size;
} Overlap;

static Overlap overlap_at(Value value, size_t done, size_t size) {
  uint64_t offset = value.offset + done;
  for (size_t i = 0; i < value.piece_count; offset -= value.pieces[i++].size)
    if (offset < value.pieces[i].size)
      return (Overlap){&value.pieces[i], (uint32_t)offset, MIN(size - done, value.pieces[i].size - offset)};
  return (Overlap){0};
}

static Slot shifted(Slot slot, uint32_t offset) {
  slot.offset += offset;
  return slot;
}

Value value_placed(Value value) {
  const Overlap overlap = overlap_at(value, 0, value.type->size);
  if (value.availability != KNOWN || !overlap.piece || overlap.size < value.type->size ||
      overlap.piece->copy_count != 1 || overlap.piece->copies->kind != SLOT_MEMORY)
    return value;
  const Slot slot = shifted(overlap.piece->copies[0], overlap.into_piece);
  return value_at(value.type, (Address){slot.address.space, slot.address.offset + slot.offset});
}

static Availability read_slot(const Stack *stack, Slot slot, uint8_t *bytes, size_t size) {
  return stack->host ? host_slot_read(stack->host->thread, slot, bytes, size)
                     : slot_read(stack, slot, bytes, size);
}

static bool write_slot(const Stack *stack, Slot slot, Bytes bytes, Error *error) {
  return stack->host ? host_slot_write(stack->host->thread, slot, bytes, error)
                     : slot_write(stack, slot, bytes, error);
}

Availability value_read(const EvalContext *context, Value value, uint8_t *bytes, size_t size) {
  if (value.availability != KNOWN) return value.availability;
  if (value.contents) {
    memcpy(bytes, value.contents, size);
    return KNOWN;
  }
  context->stack->has_used_thread = true;
  if (value.storage == STORED_IN_MEMORY && !context_has_frame(context)) return UNKNOWN_READ_FAILED;
  if (value.storage == STORED_IN_MEMORY)
    return read_slot(context->stack, (Slot){.kind = SLOT_MEMORY, .address = value.address}, bytes, size);
  for (size_t done = 0; done < size;) {
    const Overlap overlap = overlap_at(value, done, size);
    Availability availability = UNKNOWN_NOT_LIVE;
    for (size_t i = 0; overlap.piece && availability != KNOWN && i < overlap.piece->copy_count; i++)
      availability = read_slot(context->stack, shifted(overlap.piece->copies[i], overlap.into_piece),
                               bytes + done, overlap.size);
    if (availability != KNOWN) return availability;
    done += overlap.size;
  }
  return KNOWN;
}

Value value_prefetch(const EvalContext *context, Value value) {
  if (value.contents || value.availability != KNOWN || value.bit_count || !value.type->size ||
      value.type->size > MOST_PREFETCHED_BYTES)
    return value;
  uint8_t *bytes = arena_alloc(context->arena, value.type->size, 1);
  if (value_read(context, value, bytes, value.type->size) == KNOWN) value.contents = bytes;
  return value;
}

static size_t stored_size(Value value) {
  return value.bit_count ? bit_field_size(value.first_bit, value.bit_count) : value.type->size;
}

Availability value_bits(const EvalContext *context, Value value, Bits *bits) {
  *bits = 0;
  if (value.type->kind == TYPE_UNKNOWN && value.availability == KNOWN) return UNKNOWN_NO_DEBUG_INFO;
  const Availability availability =
      value_read(context, value, (uint8_t *)bits, MIN(stored_size(value), sizeof *bits));
  if (value.bit_count)
    *bits = (Bits)bits_extend(*bits >> value.first_bit, value.bit_count, value.type->is_signed);
  return availability;
}

Availability value_number(const EvalContext *context, Value value, Number *number) {
  Bits bits;
  const Availability availability = value_bits(context, value, &bits);
  *number = number_from_bits(value.type, bits);
  return availability;
}

// Every piece is checked before any is written, so that a value is never left half changed.
static bool write_pieces(const EvalContext *context, Value value, Bytes bytes, bool for_real, Error *error) {
  for (size_t done = 0; done < bytes.size;) {
    const Overlap overlap = overlap_at(value, done, bytes.size);
    size_t written = 0;
    for (size_t i = 0; overlap.piece && i < overlap.piece->copy_count; i++) {
      const Slot slot = shifted(overlap.piece->copies[i], overlap.into_piece);
      if (slot.kind == SLOT_CONSTANT) return write_slot(context->stack, slot, bytes, error);
      if (slot.kind == SLOT_UNKNOWN) continue;
      if (for_real && !write_slot(context->stack, slot, (Bytes){bytes.data + done, overlap.size}, error))
        return false;
      written++;
    }
    if (!written) return FAIL(error, "It cannot be changed: %s.", availability_text(UNKNOWN_NOT_LIVE));
    done += overlap.size;
  }
  return true;
}

bool value_write(const EvalContext *context, Value value, const uint8_t *bytes, Error *error) {
  Target *target = context->stack->inspector.target;
  if (value.is_copy) return FAIL(error, "That is a copy; only a whole convenience variable can be set.");
  if (!context_has_frame(context)) return FAIL(error, "It cannot be changed: no GPU thread is in focus.");
  if (!target->control) return FAIL(error, "A core dump cannot be changed.");
  if (value.availability != KNOWN)
    return FAIL(error, "It cannot be changed: %s.", availability_text(value.availability));
  if (value.storage == STORED_NOWHERE)
    return FAIL(error, "Only a variable, a register or memory can be changed.");
  Bits merged = 0, field = 0;
  if (value.bit_count) {
    const Bits mask = (((Bits)1 << value.bit_count) - 1) << value.first_bit;
    const Availability availability = value_read(context, value, (uint8_t *)&merged, stored_size(value));
    if (availability != KNOWN)
      return FAIL(error, "It cannot be changed: %s.", availability_text(availability));
    memcpy(&field, bytes, value.type->size);
    merged = (merged & ~mask) | (field << value.first_bit & mask);
  }
  const Bytes stored = {value.bit_count ? (const uint8_t *)&merged : bytes, stored_size(value)};
  if (value.storage == STORED_IN_MEMORY)
    return write_slot(context->stack, (Slot){.kind = SLOT_MEMORY, .address = value.address}, stored, error);
  return write_pieces(context, value, stored, false, error) &&
         write_pieces(context, value, stored, true, error);
}
