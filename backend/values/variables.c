#include "backend/values/variables.h"

#include "backend/symbols/demangle.h"
#include "backend/values/expression.h"
#include "backend/values/host_symbols.h"
#include "backend/values/host_variables.h"
#include "backend/values/location.h"
#include "backend/values/optimised.h"

bool frame_has_debug_info(const EvalContext *context) {
  return context->stack->host ? host_frame_has_debug_info(context)
                              : context_frame(context)->place.scope != NULL;
}

static Value with_launch_length(const EvalContext *context, Value array) {
  Target *target = context->stack->inspector.target;
  uint32_t start, size, end = 0;
  if (dynamic_shared_extent(context, &start, &size) == KNOWN)
    end = (uint32_t)array.address.offset + size;
  else if (target->reads->shared_size(target, context->stack->thread, &end) != KNOWN)
    return array;
  if (end > array.address.offset && array.type->target->size)
    array.type = type_array(context->arena, array.type->target,
                            (end - array.address.offset) / array.type->target->size);
  return array;
}

static Value variable_value(const EvalContext *context, const Variable *variable) {
  Location location;
  variable_location(context_module(context), variable, context_frame(context)->code.address, &location);
  const Value value = location_evaluate(context, &location, variable_type(context_module(context), variable));
  const bool is_dynamic = value.storage == STORED_IN_MEMORY && value.address.space == SPACE_SHARED &&
                          value.type->kind == TYPE_ARRAY && !value.type->count;
  return is_dynamic ? with_launch_length(context, value) : value;
}

static void add_scope(const EvalContext *context, const Scope *scope, NamedValues *values) {
  if (scope_enclosing(scope)) add_scope(context, scope_enclosing(scope), values);
  for (size_t i = 0; i < scope->variables.count; i++) {
    const Variable *variable = &scope->variables.items[i];
    VEC_EACH (outer, *values) outer->is_shadowed |= strcmp(outer->name, variable->name) == 0;
    VEC_PUSH(*values, (NamedValue){.name = variable->name,
                                   .value = variable_value(context, variable),
                                   .is_parameter = variable->is_parameter});
  }
}

NamedValues frame_variables(const EvalContext *context) {
  if (context->stack->host) return host_frame_variables(context);
  NamedValues values = {0};
  if (frame_has_debug_info(context))
    add_scope(context, context_frame(context)->place.scope, &values);
  else
    optimised_add_variables(context, &values);
  return values;
}

const char *variable_expression(Arena *arena, const NamedValue *variable) {
  return arena_format(arena, "%s%s", variable->name, variable->is_of_launch ? ENTRY_SUFFIX : "");
}

static void add_if_shared(const EvalContext *context, Variables variables, NamedValues *values) {
  for (size_t i = 0; i < variables.count; i++) {
    Location location;
    variable_location(context_module(context), &variables.items[i], context_frame(context)->code.address,
                      &location);
    const Value value =
        location.space == SPACE_SHARED ? variable_value(context, &variables.items[i]) : (Value){0};
    bool wanted = value.storage == STORED_IN_MEMORY && value.type->size;
    // The module lists the shared variables of all its kernels, whose addresses overlap.
    VEC_EACH (other, *values)
      wanted = wanted && (value.address.offset >= other->value.address.offset + other->value.type->size ||
                          other->value.address.offset >= value.address.offset + value.type->size);
    if (wanted) VEC_PUSH(*values, (NamedValue){.name = variables.items[i].name, .value = value});
  }
}

static void add_shared_in_tree(const EvalContext *context, const Scope *scope, NamedValues *values) {
  add_if_shared(context, scope->variables, values);
  for (const Scope *child = scope->first_child; child; child = child->next_sibling)
    add_shared_in_tree(context, child, values);
}

static int compare_addresses(const void *a, const void *b) {
  return COMPARE(((const NamedValue *)a)->value.address.offset,
                 ((const NamedValue *)b)->value.address.offset);
}

NamedValues shared_variables(const EvalContext *context) {
  NamedValues values = {0};
  EvalContext inner = *context;
  for (inner.frame = 0; inner.frame < context->stack->frames.count; inner.frame++) {
    const Scope *scope = context_frame(&inner)->place.inlined ? NULL : context_frame(&inner)->place.scope;
    while (scope && scope->parent) scope = scope->parent;
    if (scope) add_shared_in_tree(&inner, scope, &values);
  }
  inner.frame--;
  if (context_module(&inner)) add_if_shared(&inner, debug_info_globals(context_module(&inner)), &values);
  if (!values.count) optimised_add_shared(context, &values);
  uint32_t total;
  Target *target = context->stack->inspector.target;
  if (target->reads->shared_size(target, context->stack->thread, &total) == KNOWN)
    for (size_t at = values.count; at--;)
      if (values.items[at].value.address.offset + values.items[at].value.type->size > total)
        VEC_REMOVE(values, at);
  VEC_SORT(values, compare_addresses);
  return values;
}

static bool lookup_in_scopes(const EvalContext *context, const char *name, Value *value) {
  if (context->stack->host) return host_lookup_local(context, name, value);
  for (const Scope *scope = context_frame(context)->place.scope; scope; scope = scope_enclosing(scope)) {
    for (size_t i = scope->variables.count; i--;) {
      if (strcmp(scope->variables.items[i].name, name) != 0) continue;
      *value = variable_value(context, &scope->variables.items[i]);
      return true;
    }
  }
  return false;
}

static bool lookup_local(const EvalContext *context, const char *name, Value *value) {
  if (lookup_in_scopes(context, name, value)) return true;
  // A method's members, and a lambda's captures.
  Value self;
  return lookup_in_scopes(context, "this", &self) && self.type->kind == TYPE_POINTER &&
         lookup_member(value_pointee(context, self), name, value);
}

static bool lookup_global(const EvalContext *context, const char *name, Value *value) {
  Module *module = context_module(context);
  if (!module) return false;
  const Variables globals = debug_info_globals(module);
  const Variable *best = NULL;
  for (size_t i = 0; i < globals.count; i++)
    if (strcmp(globals.items[i].name, name) == 0 || (!best && name_matches(globals.items[i].name, name)))
      best = &globals.items[i];
  if (best) {
    *value = variable_value(context, best);
    return true;
  }
  int64_t number;
  const Type *enumeration = debug_info_find_enumerator(module, name, &number);
  if (enumeration) {
    *value = value_of_number(context, enumeration, number_integer(number));
    return true;
  }
  VEC_EACH (symbol, module->data) {
    AUTO_FREE char *plain = demangle_name(symbol->symbol);
    *value = value_at(&type_unknown, symbol->address);
    if (name_matches(plain, name)) return true;
  }
  return false;
}

static bool lookup_built_in(const EvalContext *context, const char *name, Value *value) {
  static const Member axes[] = {{.name = "x", .type = &type_unsigned},
                                {.name = "y", .type = &type_unsigned, .offset = 4},
                                {.name = "z", .type = &type_unsigned, .offset = 8}};
  static const Members members = {axes, COUNT_OF(axes)};
  static const Type index = {.kind = TYPE_RECORD, .name = "uint3", .size = sizeof(Dim3), .members = &members};
  static const Type extent = {.kind = TYPE_RECORD, .name = "dim3", .size = sizeof(Dim3), .members = &members};
  const Thread thread = context->stack->thread;
  const ThreadId id = thread_id(thread);
  const uint32_t warp_size = WARP_SIZE, warp = thread.warp->first_thread / WARP_SIZE;
  const Type *code = type_pointer(context->arena, &type_void, SPACE_GENERIC);
  const struct {
    const char *name;
    const Type *type;
    const void *bytes;
  } names[] = {{"threadIdx", &index, &id.thread},
               {"blockIdx", &index, &id.block},
               {"blockDim", &extent, &thread.grid->block_dim},
               {"gridDim", &extent, thread.grid->is_larger ? NULL : &thread.grid->grid_dim},
               {"warpSize", &type_int, &warp_size},
               {"$lane", &type_unsigned, &thread.lane},
               {"$warp", &type_unsigned, &warp},
               {"$sm", &type_unsigned, thread.warp->sm_is_unknown ? NULL : &thread.warp->sm},
               {"$pc", code, &context_frame(context)->pc},
               {"$errorpc", code, thread.warp->fault.has_pc ? &thread.warp->fault.pc : NULL}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(names[i].name, name) != 0) continue;
    *value = names[i].bytes ? value_of_bytes(context, names[i].type, names[i].bytes)
                            : value_unknown(names[i].type,
                                            names[i].type == code ? UNKNOWN_NOT_LIVE : UNKNOWN_NOT_IN_DUMP);
    return true;
  }
  Register where;
  if (strcmp(name, "$sp") == 0) {
    const Slot slot = stack_register(context->stack, context_frame(context)->depth,
                                     (Register){.bank = BANK_GENERAL, .number = STACK_POINTER});
    const Type *pointer = type_pointer(context->arena, &type_void, SPACE_LOCAL);
    Number offset;
    const Availability known = value_number(context, value_in_slot(context, &type_unsigned, slot), &offset);
    *value = known == KNOWN ? value_of_number(context, pointer, offset) : value_unknown(pointer, known);
    return true;
  }
  if (*name != '$' || !register_parse(name + 1, &where)) return false;
  const bool is_predicate = bank_is_predicate(where.bank);
  *value = value_in_slot(context, is_predicate ? &type_byte : &type_unsigned,
                         stack_register(context->stack, context_frame(context)->depth, where));
  return true;
}

// 'FILE'::VARIABLE, or FUNCTION::VARIABLE in the innermost call of that function.
static bool lookup_qualified(const EvalContext *context, const char *name, Value *value) {
  const char *colon = strrchr(name, ':');
  if (!colon || colon == name || colon[-1] != ':') return false;
  AUTO_FREE char *qualifier = xstrndup(name, (size_t)(colon - 1 - name));
  if (strchr(qualifier, '.'))
    return context_module(context) && find_file(context_module(context), qualifier) &&
           lookup_global(context, colon + 1, value);
  EvalContext call = *context;
  for (call.frame = 0; call.frame < context->stack->frames.count; call.frame++) {
    const char *called = context_frame(&call)->place.function;
    if (called && name_matches(called, qualifier)) return lookup_local(&call, colon + 1, value);
  }
  return false;
}

static const Type type_code = {.kind = TYPE_VOID, .name = FUNCTION_TYPE_NAME, .size = 1};

bool value_is_function(Value value) {
  return value.type->kind == TYPE_POINTER && value.type->target == &type_code;
}

static uint64_t gpu_function_start(Module *module, const char *name) {
  if (!module) return 0;
  AUTO_FREE char *identifier = name_last_identifier(name);
  VEC_EACH (function, module->functions) {
    if (!strstr(function->symbol, identifier) || !name_matches(function_name(function), name)) continue;
    const uint64_t pc = code_pc((Code){.function = function, .address = function->start});
    if (pc) return pc;
  }
  return 0;
}

bool lookup_function(const EvalContext *context, const char *name, Value *value) {
  HostStack *host = context->stack->host;
  const uint64_t pc =
      host ? host_function_start(host, name) : gpu_function_start(context_module(context), name);
  if (pc) *value = value_of_bytes(context, type_pointer(context->arena, &type_code, SPACE_GENERIC), &pc);
  return pc;
}

static bool lookup_on_host(const EvalContext *context, const char *name, Value *value) {
  if (*name == '$') return host_lookup_register(context, name, value);
  return lookup_local(context, name, value) || host_lookup_global(context, name, value);
}

bool lookup_name(const EvalContext *context, const char *name, Value *value) {
  context->stack->has_used_thread |=
      strcmp(name, "blockIdx") != 0 && strcmp(name, "blockDim") != 0 && strcmp(name, "gridDim") != 0;
  if (context->stack->host) return lookup_on_host(context, name, value);
  if (!context_has_thread(context)) return false;
  if (starts_with(name, "::")) return lookup_global(context, name + 2, value);
  if (context->initialising)
    return optimised_lookup(context, name, value) || lookup_built_in(context, name, value);
  return (!context->hides_locals &&
          (lookup_local(context, name, value) || optimised_lookup(context, name, value))) ||
         lookup_built_in(context, name, value) || lookup_global(context, name, value) ||
         raw_parameter_lookup(context, name, value) || lookup_qualified(context, name, value);
}

const Type *lookup_type(const EvalContext *context, const char *name) {
  const Type *type = type_builtin(name);
  if (!type && context->stack->host) type = host_lookup_type(context, name);
  if (!type && context_module(context)) type = debug_info_find_type(context_module(context), name);
  return type ? type : type_vector(context->arena, name);
}
