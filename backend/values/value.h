// A typed value in one thread, read only when it is needed. Values live in their EvalContext's arena.
#pragma once

#include "backend/values/number.h"
#include "backend/values/stack.h"

typedef struct Declared Declared;

// The thread and frame in which values are looked at.
typedef struct {
  Arena *arena;
  Stack *stack;
  size_t frame;
  bool hides_locals;             // for a lane that is not in the function that the user is looking at
  const Declared *initialising;  // the local of optimised code whose value is being inferred, or NULL
} EvalContext;

// With no thread in focus the stack has no frames, and only constants and the user's own values can be used.
static inline bool context_has_thread(const EvalContext *context) { return context->stack->frames.count; }

// One that is only for values that have been read may have no stack.
static inline bool context_is_on_host(const EvalContext *context) {
  return context->stack && context->stack->host;
}

// Whether it has the program's names and memory: those of a GPU thread, or of a host thread.
static inline bool context_has_frame(const EvalContext *context) {
  return context_has_thread(context) || context->stack->host;
}

static inline const Frame *context_frame(const EvalContext *context) {
  return &context->stack->frames.items[context->frame];
}

// NULL if the frame's code is not known.
static inline Module *context_module(const EvalContext *context) {
  if (!context_has_thread(context)) return NULL;
  const Code code = context_frame(context)->code;
  return code.function ? code_module(code) : NULL;
}

// Part of a value that is not in one stretch of memory. Any copy may be read; all must be written.
typedef struct {
  uint64_t size;
  const Slot *copies;
  size_t copy_count;
} Piece;

typedef enum { STORED_NOWHERE, STORED_IN_MEMORY, STORED_IN_PIECES } Storage;

typedef struct {
  const Type *type;
  Availability availability;  // KNOWN says only where it is; reading it may still fail
  Storage storage;
  Address address;
  const Piece *pieces;
  size_t piece_count;
  uint64_t offset;          // into the pieces
  const uint8_t *contents;  // once read, or for a computed value
  uint32_t first_bit, bit_count;
  bool is_copy;  // from the history or a convenience variable, so the program no longer has it
} Value;

Value value_unknown(const Type *type, Availability why);
Value value_at(const Type *type, Address address);
Value value_of_bytes(const EvalContext *context, const Type *type, const void *bytes);
Value value_of_number(const EvalContext *context, const Type *type, Number number);
Value value_in_slot(const EvalContext *context, const Type *type, Slot slot);

Value value_member(Value record, const Member *member);
// The index is not checked against the length of an array in memory, as in C.
Value value_element(Value array, int64_t index);
// A value in pieces has an address after all if one piece in memory holds the whole of it.
Value value_placed(Value value);
// What a pointer or reference points to.
Value value_pointee(const EvalContext *context, Value pointer);
// A reference's target; any other value as it is.
Value value_unwrap(const EvalContext *context, Value value);
// The space that a pointer points into and the offset there, as far as they can be told.
Address value_resolve_pointer(const EvalContext *context, const Type *pointer, uint64_t address);

// Reads an aggregate in one go if that works, so that its parts need no further reads.
Value value_prefetch(const EvalContext *context, Value value);
// For a value of at most 16 bytes.
Availability value_bits(const EvalContext *context, Value value, Bits *bits);
Availability value_number(const EvalContext *context, Value value, Number *number);
Availability value_read(const EvalContext *context, Value value, uint8_t *bytes, size_t size);
bool value_write(const EvalContext *context, Value value, const uint8_t *bytes, Error *error);
