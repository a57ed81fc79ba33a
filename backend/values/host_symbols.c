#include "backend/values/host_symbols.h"

#include "backend/symbols/demangle.h"
#include "backend/symbols/dwarf_entry.h"

// A library's data lies past its code, so only the last that begins below an address can hold it.
static HostActivation library_below(HostStack *stack, uint64_t address) {
  const Library *best = NULL;
  VEC_EACH (library, stack->libraries)
    if (library->base <= address && (!best || library->base > best->base)) best = library;
  return best ? host_stack_library(stack, (size_t)(best - stack->libraries.items)) : (HostActivation){0};
}

HostLandmark host_landmark_at(HostStack *stack, uint64_t address, Arena *arena) {
  const HostActivation home = library_below(stack, address);
  if (!home.file) return (HostLandmark){0};
  const uint64_t in_file = address - home.bias;
  const bool is_code = libraries_at(&stack->libraries, address);
  const HostSymbol function = is_code ? host_function_at(home.file, in_file) : (HostSymbol){0};
  const HostSymbol symbol = function.name ? function : host_object_at(home.file, in_file);
  if (!symbol.name) return (HostLandmark){0};
  AUTO_FREE char *name = demangle_name(symbol.name);
  return (HostLandmark){
      .name = arena_strdup(arena, name), .offset = in_file - symbol.start, .is_code = function.name};
}

uint64_t host_function_start(HostStack *stack, const char *name) {
  for (size_t at = 0; at < stack->libraries.count; at++) {
    const HostActivation home = host_stack_library(stack, at);
    AUTO_FREE Addresses bodies = {0};
    host_file_find_function(home.file, name, false, &bodies);
    const HostSymbol function = bodies.count ? host_function_at(home.file, *bodies.items) : (HostSymbol){0};
    if (function.name) return function.start + home.bias;
  }
  return 0;
}

TypeList host_signature(HostStack *stack, uint64_t pc) {
  TypeList types = {0};
  const HostActivation home = host_stack_library_at(stack, pc);
  Dwarf_Die unit, function, original;
  if (!home.file || !host_entry_at(home.file, pc - home.bias, &unit, &function)) return types;
  // The optimiser's copy of a function may have lost parameters, or put them in another order.
  Dwarf_Attribute attribute;
  if (dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute), &original))
    function = original;

  HostNames *names = host_file_names(home.file);
  VEC_PUSH(types, host_names_type(names, &function));
  EACH_CHILD (child, NULL, &function)
    if (dwarf_tag(child) == DW_TAG_formal_parameter) VEC_PUSH(types, host_names_type(names, child));
  return types;
}
