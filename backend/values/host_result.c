#include "backend/values/host_result.h"

#include "backend/symbols/dwarf_entry.h"
#include "backend/symbols/host_passing.h"
#include "backend/values/host_stack.h"

enum { WORD = 8, MOST_WORDS = 2, LARGEST_IN_REGISTERS = MOST_WORDS * WORD };

// Where a word of a result comes, in the order in which its members override one another.
typedef enum { IN_NO_REGISTER, IN_VECTOR_REGISTER, IN_INTEGER_REGISTER } WordClass;

// An optimiser that sees every call of a function drops a result that none uses. gcc renames such a function.
// Clang does not, but only its optimised code describes its calls.
static bool may_have_dropped_result(HostFile *file, uint64_t address, Dwarf_Die *unit, Dwarf_Die *function) {
  const char *symbol = host_function_at(file, address).name;
  if (symbol && (strstr(symbol, ".isra") || strstr(symbol, ".constprop") || strstr(symbol, ".part")))
    return true;
  Dwarf_Die root = host_unit_root(unit);
  const char *producer = entry_text(&root, DW_AT_producer);
  return producer && strstr(producer, "clang") && !dwarf_hasattr_integrate(function, DW_AT_external) &&
         (dwarf_hasattr(function, DW_AT_call_all_calls) || dwarf_hasattr(function, DW_AT_GNU_all_call_sites));
}

// A word that holds only floats comes in a vector register, and one of padding in none.
static bool classify(const Type *type, uint64_t offset, WordClass classes[MOST_WORDS]) {
  if (offset + type->size > LARGEST_IN_REGISTERS) return false;
  if (type->kind == TYPE_RECORD) {
    for (const Member *member = type->members->items; member < type->members->items + type->members->count;
         member++)
      if (!classify(member->bit_count ? &type_byte : member->type, offset + member->offset, classes))
        return false;
    return true;
  }
  if (type->kind == TYPE_ARRAY) {
    for (uint64_t at = 0; at < type->count; at++)
      if (!classify(type->target, offset + at * type->target->size, classes)) return false;
    return true;
  }
  // CUDA's small floats are classes on the host.
  if (type->kind == TYPE_UNKNOWN || !type->size || offset % type->size ||
      (type->kind == TYPE_FLOAT && type->size < 4))
    return false;
  for (uint64_t at = offset; at < offset + type->size; at++)
    classes[at / WORD] =
        MAX(classes[at / WORD], type->kind == TYPE_FLOAT ? IN_VECTOR_REGISTER : IN_INTEGER_REGISTER);
  return true;
}

static Value from_registers(const EvalContext *context, const Type *type,
                            const WordClass classes[MOST_WORDS]) {
  uint64_t words[MOST_WORDS] = {0};
  HostRegister integer = HOST_RAX, vector = HOST_XMM0;
  for (size_t at = 0; at < MOST_WORDS; at++)
    if (classes[at] != IN_NO_REGISTER &&
        !thread_read_register(context->stack->host->thread.id,
                              classes[at] == IN_INTEGER_REGISTER ? integer++ : vector++, 0, &words[at], WORD))
      return value_unknown(type, UNKNOWN_READ_FAILED);
  return value_of_bytes(context, type, words);
}

bool host_returned_value(const EvalContext *context, HostFile *file, uint64_t address, Value *value) {
  Dwarf_Die unit, function;
  if (!host_entry_at(file, address, &unit, &function)) return false;
  const Type *type = host_names_type(host_file_names(file), &function);
  if (type->kind == TYPE_VOID) return false;
  WordClass classes[MOST_WORDS] = {0};
  uint64_t place;
  const bool is_record = type->kind == TYPE_RECORD;
  const Passing passing = is_record ? host_passing(&function) : PASSED_BY_VALUE;
  if (may_have_dropped_result(file, address, &unit, &function))
    *value = value_unknown(type, UNKNOWN_OPTIMISED_OUT);
  else if (is_record && (type->size > LARGEST_IN_REGISTERS || passing == PASSED_IN_MEMORY) &&
           thread_read_register(context->stack->host->thread.id, HOST_RAX, 0, &place, sizeof place))
    *value = value_at(type, (Address){.offset = place});
  else if (type->kind != TYPE_ARRAY && passing == PASSED_BY_VALUE && classify(type, 0, classes))
    *value = from_registers(context, type, classes);
  else
    *value = value_unknown(type, UNKNOWN_UNSUPPORTED);
  return true;
}
