#include "backend/values/user_values.h"

#include <fnmatch.h>
#include <strings.h>

#include "backend/base/index.h"
#include "backend/target/host/thread_access.h"

enum { LONGEST_HISTORY = 1024, LARGEST_KEPT = 1 << 16, LARGEST_PARTLY_KNOWN = 1024, DEEPEST_TYPE = 256 };

typedef struct {
  Arena *arena;
  Index positions;  // in `copies`, by the original's address
  VEC(const Type *) copies;
} TypeCopier;

static const Type *copy_type(TypeCopier *copier, const Type *type, int depth);

static const Members *copy_members(TypeCopier *copier, const Members *members, int depth) {
  Member *items = arena_copy(copier->arena, members->items, members->count, sizeof *items);
  for (Member *member = items; member < items + members->count; member++) {
    member->name = arena_strdup(copier->arena, member->name);
    member->type = copy_type(copier, member->type, depth + 1);
  }
  return arena_copy(copier->arena, &(Members){items, members->count}, 1, sizeof *members);
}

static const Type *copy_type(TypeCopier *copier, const Type *type, int depth) {
  size_t at;
  if (!type) return NULL;
  if (copier->copies.count && index_find(&copier->positions, (uintptr_t)type, &at))
    return copier->copies.items[at];
  if (depth > DEEPEST_TYPE) return &type_unknown;
  Type *copy = arena_copy(copier->arena, type, 1, sizeof *type);
  index_put(&copier->positions, (uintptr_t)type, copier->copies.count);
  VEC_PUSH(copier->copies, copy);

  copy->name = arena_strdup(copier->arena, type->name);
  copy->target = copy_type(copier, type->target, depth + 1);
  copy->aliased = copy_type(copier, type->aliased, depth + 1);
  if (type->members) copy->members = copy_members(copier, type->members, depth);
  return copy;
}

// A struct in registers may have members that are not live. Each byte then says for itself whether it is
// known.
static void keep_bytewise(Arena *arena, const EvalContext *context, Value value, Value *kept) {
  const size_t size = value.type->size;
  Piece *pieces = ARENA_NEW(arena, Piece, size);
  Slot *slots = ARENA_NEW(arena, Slot, size);
  for (size_t at = 0; at < size; at++) {
    uint8_t byte = 0;
    const Value part = value_member(value, &(Member){.type = &type_byte, .offset = at});
    const Availability why = value_read(context, part, &byte, 1);
    slots[at] = (Slot){.kind = why == KNOWN ? SLOT_CONSTANT : SLOT_UNKNOWN, .why = why, .constant = byte};
    pieces[at] = (Piece){.size = 1, .copies = &slots[at], .copy_count = 1};
  }
  kept->storage = STORED_IN_PIECES;
  kept->pieces = pieces;
  kept->piece_count = size;
}

static void keep_contents(Arena *arena, const EvalContext *context, Value value, Value *kept) {
  const size_t size = value.type->size;
  uint8_t *bytes = arena_alloc(arena, size, 1);
  const Availability availability = value_read(context, value, bytes, size);
  if (availability == KNOWN)
    kept->contents = bytes;
  else if (!type_is_scalar(value.type) && size <= LARGEST_PARTLY_KNOWN)
    keep_bytewise(arena, context, value, kept);
  else
    kept->availability = availability;
}

static UserValue keep(const EvalContext *context, const char *name, Value value) {
  value = value_unwrap(context, value);
  Number field;
  if (value.bit_count) {
    const Availability availability = value_number(context, value, &field);
    value = availability == KNOWN ? value_of_number(context, value.type, field)
                                  : value_unknown(value.type, availability);
  }

  TypeCopier copier = {.arena = arena_create()};
  Value kept = {
      .type = copy_type(&copier, value.type, 0), .availability = value.availability, .is_copy = true};
  index_free(&copier.positions);
  VEC_FREE(copier.copies);
  // Its address stays, so that an array can still stand for a pointer.
  if (value.storage == STORED_IN_MEMORY) {
    kept.storage = STORED_IN_MEMORY;
    kept.address = value.address;
  }
  if (value.availability == KNOWN && value.type->size <= LARGEST_KEPT)
    keep_contents(copier.arena, context, value, &kept);
  return (UserValue){.arena = copier.arena, .name = arena_strdup(copier.arena, name), .value = kept};
}

void user_values_deinit(UserValues *values) {
  VEC_EACH (kept, values->history) arena_release(kept->arena);
  VEC_EACH (kept, values->variables) arena_release(kept->arena);
  VEC_FREE(values->history);
  VEC_FREE(values->variables);
}

uint64_t user_values_record(UserValues *values, const EvalContext *context, Value value) {
  const UserValue kept = keep(context, NULL, value);
  if (values->history.count == LONGEST_HISTORY) {
    arena_release(values->history.items[0].arena);
    VEC_REMOVE(values->history, 0);
  }
  VEC_PUSH(values->history, kept);
  return ++values->last_number;
}

const UserValue *user_values_variable(const UserValues *values, const char *name) {
  VEC_EACH (variable, values->variables)
    if (strcmp(variable->name, name) == 0) return variable;
  return NULL;
}

void user_values_set(UserValues *values, const EvalContext *context, const char *name, Value value) {
  const UserValue kept = keep(context, name, value), *old = user_values_variable(values, name);
  if (!old) {
    VEC_PUSH(values->variables, kept);
    return;
  }
  arena_release(old->arena);
  values->variables.items[old - values->variables.items] = kept;
}

void user_values_set_integer(UserValues *values, const char *name, int64_t integer) {
  AUTO_ARENA Arena *arena = arena_create();
  const EvalContext context = {.arena = arena};
  user_values_set(values, &context, name, value_of_number(&context, &type_int, number_integer(integer)));
}

static bool has_only_digits(const char *text) { return !text[strspn(text, "0123456789")]; }

DollarKind dollar_kind(const char *name) {
  static const char *const machine[] = {"$lane", "$warp", "$sm", "$pc", "$errorpc", "$sp"};
  if (*name != '$') return DOLLAR_NONE;
  if (has_only_digits(name + 1 + (name[1] == '$'))) return DOLLAR_HISTORY;
  for (size_t i = 0; i < COUNT_OF(machine); i++)
    if (strcmp(name, machine[i]) == 0) return DOLLAR_MACHINE;
  HostRegister on_host;
  if (host_register_parse(name + 1, &on_host)) return DOLLAR_MACHINE;
  // $R999 is a register that does not exist, and no variable.
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    const size_t length = strlen(bank_prefix(bank));
    uint64_t number;
    if (strncasecmp(name + 1, bank_prefix(bank), length) == 0 && parse_number(name + 1 + length, &number))
      return DOLLAR_MACHINE;
  }
  return DOLLAR_VARIABLE;
}

static const UserValues *values_of(const EvalContext *context) {
  static const UserValues none = {0};
  const UserValues *values = context->stack->inspector.user_values;
  return values ? values : &none;
}

// gdb always has these, so to call one void would be a wrong answer. NULL for any other name.
static const char *advice_on_gdbs_variable(const char *name) {
  static const struct {
    const char *pattern, *advice;
  } known[] = {
      {"$@(cuda_focus_*|laneid|warpid|smid)", "threadIdx, blockIdx, $lane, $warp and $sm give the focus"},
      {"$@(cuda_*|gridid)", "\"info cuda kernels\" and \"info cuda errors\" list launches and failed calls"},
      {"$_?(g)thread*", "\"thread\" shows the host thread in focus"},
      {"$_inferior*", "\"rank\" shows the dump in focus"},
      {"$_@(siginfo|exitsignal)*", "\"info program\" names the signal"},
      {"$_hit_bpnum*", "\"info program\" names the breakpoint"},
      {"$_gdb_*", "\"show version\" gives its version"},
      {"$?(U)RZ", "it is always 0"},
      {"$e@([abcd]x|[sd]i|[sb]p)", "cast the whole register, as in (int)$rax"},
      {"$@(fp|eflags|[xyz]mm+([0-9]))", "\"info registers\" lists those that it has"}};
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (fnmatch(known[i].pattern, name, FNM_EXTMATCH) == 0) return known[i].advice;
  return NULL;
}

bool user_value_is_void(const EvalContext *context, const char *name) {
  const UserValues *values = values_of(context);
  if (dollar_kind(name) == DOLLAR_VARIABLE)
    return !user_values_variable(values, name) && !advice_on_gdbs_variable(name);
  return !values->last_number && (same_text(name, "$") || same_text(name, "$$"));
}

static const UserValue *find_in_history(const UserValues *values, const char *name, Error *error) {
  const bool is_relative = name[1] == '$';
  const char *digits = name + 1 + is_relative;
  const uint64_t last = values->last_number, number = *digits ? strtoull(digits, NULL, 10) : is_relative;
  const uint64_t back = is_relative || !number ? number : last - number;
  if (back >= last || number > last)
    return FAIL_NULL(error, "There is no %s: \"print\" has shown %lu value%s so far.", name, last,
                     plural(last));
  if (back >= values->history.count)
    return FAIL_NULL(error, "%s is gone: the history keeps the last %d values.", name, LONGEST_HISTORY);
  return &values->history.items[values->history.count - 1 - back];
}

static const UserValue *find_variable(const UserValues *values, const char *name, Error *error) {
  const UserValue *variable = user_values_variable(values, name);
  if (variable) return variable;
  const char *advice = advice_on_gdbs_variable(name);
  if (advice) return FAIL_NULL(error, "gputui has no %s: %s.", name, advice);
  return FAIL_NULL(error,
                   "There is no register %s, and no \"set %s = ...\" has made it a variable; try "
                   "$R4, $UR4, $P0, $UP0, $pc or $errorpc.",
                   name, name);
}

bool user_value_lookup(const EvalContext *context, const char *name, Value *value, Error *error) {
  const UserValues *values = values_of(context);
  const UserValue *kept = dollar_kind(name) == DOLLAR_HISTORY ? find_in_history(values, name, error)
                                                              : find_variable(values, name, error);
  if (!kept) return false;
  if (kept->value.type->size > LARGEST_KEPT)
    return FAIL(error, "%s was not kept, since it is larger than %s.", name, size_label(LARGEST_KEPT).text);
  // The same expression may go on to replace it.
  arena_hold(context->arena, kept->arena);
  *value = kept->value;
  return true;
}
