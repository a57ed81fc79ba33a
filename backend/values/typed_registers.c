#include "backend/values/typed_registers.h"

#include "backend/symbols/listing.h"
#include "backend/symbols/register_types.h"

bool frame_has_listing(const EvalContext *context) {
  const Inspector *inspector = &context->stack->inspector;
  const Code code = context_frame(context)->code;
  if (!code.function) return false;
  // A scan would otherwise look for nvdisasm once for each thread.
  CodeSection *section = code.function->section;
  Error ignored;
  if (!section->lacks_listing && inspector->progress)
    section->lacks_listing = !listing_of(section, inspector->saved_sass, inspector->progress, &ignored) &&
                             !progress_cancelled(inspector->progress);
  return section->listing;
}

Holding frame_register_holding(const EvalContext *context, Register where) {
  return frame_has_listing(context) ? register_holding(context_frame(context)->code, where) : HOLDS_UNKNOWN;
}

static const Type *pair_of(Arena *arena, const char *element) {
  Type *pair = arena_copy(arena, type_array(arena, type_builtin(element), 2), 1, sizeof *pair);
  pair->is_packed = true;
  return pair;
}

const Type *holding_type(Arena *arena, Holding holding) {
  switch (holding) {
    case HOLDS_FLOAT: return &type_float;
    case HOLDS_HALVES: return pair_of(arena, "half");
    case HOLDS_BRAIN_HALVES: return pair_of(arena, "bfloat16");
    case HOLDS_DOUBLE: return &type_double;
    case HOLDS_POINTER: return type_pointer(arena, &type_void, SPACE_GENERIC);
    default: return NULL;
  }
}

static Value value_in_registers(const EvalContext *context, const Type *type, Register first) {
  enum { WORD_SIZE = 4 };
  const size_t count = type->size / WORD_SIZE;
  Slot *slots = ARENA_NEW(context->arena, Slot, count);
  Piece *pieces = ARENA_NEW(context->arena, Piece, count);
  for (uint32_t at = 0; at < count; at++) {
    slots[at] = stack_register(context->stack, context_frame(context)->depth,
                               (Register){first.bank, first.number + at});
    pieces[at] = (Piece){.size = WORD_SIZE, .copies = &slots[at], .copy_count = 1};
  }
  return (Value){.type = type, .storage = STORED_IN_PIECES, .pieces = pieces, .piece_count = count};
}

static bool parse_name(const EvalContext *context, const char *name, Register *where) {
  return name && *name == '$' && context_has_thread(context) && register_parse(name + 1, where) &&
         !bank_is_predicate(where->bank);
}

bool typed_register(const EvalContext *context, const char *name, Value *value) {
  Register where;
  if (!parse_name(context, name, &where)) return false;
  const Type *type = holding_type(context->arena, frame_register_holding(context, where));
  if (type) *value = value_in_registers(context, type, where);
  return type;
}

bool register_as_real(const EvalContext *context, const char *name, Value *value) {
  Register where;
  if (!parse_name(context, name, &where)) return false;
  Holding holding = frame_register_holding(context, where);
  if (holding == HOLDS_DOUBLE_TOP && where.number) {
    holding = HOLDS_DOUBLE;
    where.number--;
  }
  const Type *type = holding ? holding_type(context->arena, holding) : &type_float;
  if (!type || type->kind == TYPE_POINTER) return false;
  *value = value_in_registers(context, type, where);
  return true;
}
