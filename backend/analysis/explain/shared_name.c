#include "backend/analysis/explain/shared_name.h"

#include "backend/analysis/explain/base_search.h"
#include "backend/isa/mbarrier.h"
#include "backend/values/variables.h"

static const Member *member_at(const Type *record, uint64_t offset) {
  for (size_t at = 0; at < record->members->count; at++) {
    const Member *member = &record->members->items[at];
    if (offset - member->offset < member->type->size) return member;
  }
  return NULL;
}

// It stops at what has the word's size, above the insides of a library's class.
static void add_path(Text *name, const Type *type, uint64_t offset, uint32_t size) {
  enum { DEEPEST = 16 };
  for (int depth = 0; depth < DEEPEST && (type->size > size || type->kind == TYPE_ARRAY); depth++) {
    const Member *member = type->kind == TYPE_RECORD ? member_at(type, offset) : NULL;
    if (member) {
      if (!member->is_base && *member->name) text_printf(name, ".%s", member->name);
      offset -= member->offset;
      type = member->type;
    } else if (type->kind == TYPE_ARRAY && type->target->size) {
      type = type->target;
      text_printf(name, "[%lu]", offset / type->size);
      offset %= type->size;
    } else {
      return;
    }
  }
}

static bool holds_only_mbarriers(Target *target, Thread thread, SharedSymbol symbol) {
  enum { LONGEST_ARRAY = 64 };
  uint64_t words[LONGEST_ARRAY];
  Mbarrier unused;
  if (symbol.size % MBARRIER_SIZE || symbol.size > sizeof words ||
      target_read(target, thread, (Address){SPACE_SHARED, symbol.offset}, words, symbol.size) != KNOWN)
    return false;
  for (size_t at = 0; at < symbol.size / MBARRIER_SIZE; at++)
    if (!mbarrier_decode(words[at], &unused)) return false;
  return true;
}

// There is no type. A variable with nothing else in it is counted as an array, and any other in bytes.
static Label name_from_layout(const EvalContext *context, Thread thread, uint64_t offset, uint32_t size) {
  const Function *kernel = program_locate(context->stack->inspector.program, thread.grid->entry).function;
  SharedSymbol symbol;
  if (!kernel || !shared_symbol_at(kernel, shared_reserved_size(context), offset, &symbol))
    return (Label){""};
  if (symbol.size == size) return symbol.name;
  const uint64_t into = offset - symbol.offset;
  if (holds_only_mbarriers(context->stack->inspector.target, thread, symbol))
    return label_format("%s[%lu]", symbol.name.text, into / MBARRIER_SIZE);
  return label_format("%s+%lu", symbol.name.text, into);
}

Label shared_name(const CodeAnalysis *analysis, Thread thread, uint64_t offset, uint32_t size) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const EvalContext context = {.arena = arena, .stack = &stack};
  AUTO_FREE NamedValues variables = shared_variables(&context);
  VEC_EACH (variable, variables) {
    const uint64_t into = offset - variable->value.address.offset;
    if (into >= variable->value.type->size) continue;
    AUTO_FREE Text name = {0};
    text_add(&name, variable->name);
    add_path(&name, variable->value.type, into, size);
    return name.length < sizeof(Label) ? label_format("%s", name.data)
                                       : label_format("%s+%lu", variable->name, into);
  }
  return name_from_layout(&context, thread, offset, size);
}

// The compiler folds constant indices into an array's start, and reaches one array from another. So the
// address must have lain in the array on its way, and that must be the only one that the line indexes.
bool find_shared_array(CodeAnalysis *analysis, Thread thread, const Access *access, const char *line,
                       SharedSymbol *array) {
  const Function *kernel = program_locate(analysis->inspector.program, thread.grid->entry).function;
  if (!kernel || !line || access->space != SPACE_SHARED) return false;
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const uint32_t reserved = shared_reserved_size(&(EvalContext){.stack = &stack});
  AUTO_FREE SharedSymbols symbols = shared_symbols(kernel, reserved);
  size_t indexed = 0;
  VEC_EACH (symbol, symbols) {
    if (mention_of(symbol->name.text, line) < 2) continue;
    *array = *symbol;
    indexed++;
  }
  if (indexed != 1) return false;

  // Before sm_90 an array's start is often only the instruction's own offset.
  if (!reserved && access->operand->number - array->offset < array->size) return true;
  const Recall recall = recall_from(analysis, access->code, thread);
  const Origin origin = find_origin(&recall, &recall.start, access->operand);
  for (size_t at = 0; at < origin.lower.count; at++)
    if ((origin.lower.values[at] + access->operand->number) % WINDOW_SIZE - array->offset < array->size)
      return true;
  return false;
}
