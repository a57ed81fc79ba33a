#include "backend/values/host_variables.h"

#include "backend/symbols/demangle.h"
#include "backend/symbols/dwarf_entry.h"
#include "backend/values/host_entry_values.h"

// The selected frame. AUTO_FREE releases it.
typedef struct {
  HostScopes scopes;  // its function or inlined call, and then its blocks; none without debug information
  HostActivation call;
  Dwarf_Die unit, function;
} FrameScopes;

static FrameScopes open_frame(const EvalContext *context) {
  HostStack *stack = context->stack->host;
  FrameScopes frame = {0};
  if (!host_stack_call(stack, stack->depth, &frame.call) || !frame.call.file) return frame;
  const uint64_t address = frame.call.code - frame.call.bias;
  if (!host_entry_at(frame.call.file, address, &frame.unit, &frame.function)) return frame;
  HostScopes *scopes = &frame.scopes;
  *scopes = host_scopes_at(&frame.function, address);
  for (size_t left = stack->inner_levels; left && scopes->count;)
    left -= dwarf_tag(&scopes->items[--scopes->count]) == DW_TAG_inlined_subroutine;
  size_t first = 0;
  for (size_t at = 0; at < scopes->count; at++)
    if (dwarf_tag(&scopes->items[at]) == DW_TAG_inlined_subroutine) first = at;
  while (first--) VEC_REMOVE(*scopes, 0);
  return frame;
}

bool host_frame_has_debug_info(const EvalContext *context) {
  AUTO_FREE const FrameScopes frame = open_frame(context);
  return frame.scopes.count;
}

static Value value_of_pieces(const EvalContext *context, const Type *type, const HostPieces *found) {
  const HostPiece *first = found->items;
  const bool is_whole = found->count == 1 && (!first->size || first->size >= type->size);
  if (is_whole && first->slot.kind == SLOT_UNKNOWN) return value_unknown(type, first->slot.why);
  if (is_whole && first->slot.kind == SLOT_MEMORY) return value_at(type, first->slot.address);

  // What the pieces leave out at the end has been optimised out too.
  static const Slot lost = {.why = UNKNOWN_OPTIMISED_OUT};
  Piece *pieces = ARENA_NEW(context->arena, Piece, found->count + 1);
  for (size_t at = 0; at < found->count; at++) {
    const HostPiece *piece = &found->items[at];
    pieces[at] = (Piece){.size = piece->size ? piece->size : type->size,
                         .copies = arena_copy(context->arena, &piece->slot, 1, sizeof piece->slot),
                         .copy_count = 1};
  }
  pieces[found->count] = (Piece){.size = type->size, .copies = &lost, .copy_count = 1};
  return (Value){
      .type = type, .storage = STORED_IN_PIECES, .pieces = pieces, .piece_count = found->count + 1};
}

static HostPieces constant_pieces(Dwarf_Attribute *attribute) {
  HostPieces pieces = {0};
  Dwarf_Block block;
  Dwarf_Word number;
  const char *text = dwarf_formstring(attribute);
  if (text)
    host_pieces_add_bytes(&pieces, (Bytes){(const uint8_t *)text, strlen(text) + 1});
  else if (dwarf_formblock(attribute, &block) == 0)
    host_pieces_add_bytes(&pieces, (Bytes){block.data, block.length});
  else if (dwarf_formudata(attribute, &number) == 0)
    VEC_PUSH(pieces, (HostPiece){.slot = {.kind = SLOT_CONSTANT, .constant = number}});
  if (!pieces.count) VEC_PUSH(pieces, (HostPiece){.slot.why = UNKNOWN_UNSUPPORTED});
  return pieces;
}

// The type of a variable-length array, or of a pointer to one, has its bounds in the frame. NULL if they are
// not there.
static const Type *with_bounds(const EvalContext *context, const HostLocator *locator, Dwarf_Die *owner,
                               const Type *type) {
  if (type->kind == TYPE_POINTER ? type->target->kind != TYPE_ARRAY || type->target->size
                                 : type->kind != TYPE_ARRAY || type->size)
    return type;
  Dwarf_Attribute attribute;
  Dwarf_Die entry;
  if (!entry_bare_type(owner, &entry)) return type;
  if (type->kind == TYPE_POINTER) {
    const Type *rows = with_bounds(context, locator, &entry, type->target);
    return type_pointer(context->arena, rows ? rows : &type_void, SPACE_GENERIC);
  }
  AUTO_FREE Addresses counts = {0};
  EACH_CHILD (range, NULL, &entry) {
    const bool is_count = dwarf_attr(range, DW_AT_count, &attribute);
    uint64_t bound = UINT64_MAX;
    const bool is_stated = is_count || dwarf_attr(range, DW_AT_upper_bound, &attribute);
    if (type->kind != TYPE_ARRAY || (is_stated && !host_attribute_number(*locator, &attribute, &bound)))
      return NULL;
    VEC_PUSH(counts, bound + !is_count);
    type = type->target;
  }
  while (counts.count--) {
    if (((Bits)counts.items[counts.count] * MAX(type->size, 1)) >> LARGEST_ARRAY_BITS) return NULL;
    type = type_array(context->arena, type, counts.items[counts.count]);
  }
  return type;
}

static Value variable_value(const EvalContext *context, const HostActivation *call, Dwarf_Die *function,
                            Dwarf_Die *variable) {
  HostStack *stack = context->stack->host;
  const HostLocator locator = {.thread = stack->thread,
                               .call = call,
                               .function = function,
                               .entry_value = function ? host_entry_value : NULL,
                               .stack = stack,
                               .depth = stack->depth};
  const Type *stated = host_names_type(host_file_names(call->file), variable);
  if (stated->kind == TYPE_VOID) stated = &type_unknown;
  const Type *type = with_bounds(context, &locator, variable, stated);
  if (!type) return value_unknown(stated, UNKNOWN_NOT_LIVE);
  Dwarf_Attribute attribute;
  AUTO_FREE HostPieces pieces = {0};
  if (!dwarf_hasattr(variable, DW_AT_location) &&
      dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
    pieces = constant_pieces(&attribute);
  else if (dwarf_attr_integrate(variable, DW_AT_location, &attribute))
    pieces = host_locate_attribute(locator, &attribute);
  return pieces.count ? value_of_pieces(context, type, &pieces) : value_unknown(type, UNKNOWN_OPTIMISED_OUT);
}

// Unoptimised code gives a variable one place in the frame for the whole function, though nothing is there
// until the prologue has run.
static bool awaits_prologue(FrameScopes *frame, Dwarf_Die *variable) {
  Dwarf_Attribute attribute;
  HostOps ops;
  if (frame->call.code != frame->call.pc || !dwarf_attr(variable, DW_AT_location, &attribute) ||
      dwarf_getlocation(&attribute, &ops.items, &ops.count) != 0 || !ops.count ||
      ops.items->atom != DW_OP_fbreg)
    return false;
  const uint64_t address = frame->call.code - frame->call.bias;
  const HostSymbol symbol = host_function_at(frame->call.file, address);
  return symbol.name && !strstr(symbol.name, ".cold") &&
         address < host_prologue_end(&frame->unit, symbol.start, symbol.start + symbol.size);
}

static Value local_value(const EvalContext *context, FrameScopes *frame, Dwarf_Die *variable) {
  const Value value = variable_value(context, &frame->call, &frame->function, variable);
  return awaits_prologue(frame, variable) ? value_unknown(value.type, UNKNOWN_NOT_LIVE) : value;
}

typedef VEC(Dwarf_Die) Entries;

static bool has_name(const Entries *entries, const char *name) {
  VEC_EACH (entry, *entries)
    if (same_text(entry_text(entry, DW_AT_name), name)) return true;
  return false;
}

static void add_declared(Dwarf_Die *scope, Entries *entries) {
  EACH_CHILD (child, NULL, scope) {
    const int tag = dwarf_tag(child);
    const char *name = entry_text(child, DW_AT_name);
    if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && name &&
        !dwarf_hasattr(child, DW_AT_declaration) && !has_name(entries, name))
      VEC_PUSH(*entries, *child);
  }
}

// A copy of an inlined function lists only the variables that are left of it. The others are taken from the
// original, or their names would lead to some outer variable.
static Entries variables_of(Dwarf_Die *scope) {
  Entries entries = {0};
  add_declared(scope, &entries);
  Dwarf_Attribute attribute;
  Dwarf_Die original;
  if (!dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attribute), &original)) return entries;
  Entries in_order = {0};
  add_declared(&original, &in_order);
  VEC_EACH (entry, entries) {
    size_t at = 0;
    while (at < in_order.count &&
           !same_text(entry_text(&in_order.items[at], DW_AT_name), entry_text(entry, DW_AT_name)))
      at++;
    if (at < in_order.count)
      in_order.items[at] = *entry;
    else
      VEC_PUSH(in_order, *entry);
  }
  VEC_FREE(entries);
  return in_order;
}

// Such as the range of a `for`. A lambda's captures are made up by the compiler too, but have the user's
// names.
static bool is_compilers(Dwarf_Die *variable, const char *name) {
  return starts_with(name, "__") && dwarf_hasattr_integrate(variable, DW_AT_artificial);
}

NamedValues host_frame_variables(const EvalContext *context) {
  AUTO_FREE FrameScopes frame = open_frame(context);
  NamedValues values = {0};
  VEC_EACH (scope, frame.scopes) {
    AUTO_FREE const Entries entries = variables_of(scope);
    VEC_EACH (entry, entries) {
      const char *name = entry_text(entry, DW_AT_name);
      if (is_compilers(entry, name)) continue;
      VEC_EACH (outer, values) outer->is_shadowed |= strcmp(outer->name, name) == 0;
      VEC_PUSH(values, (NamedValue){.name = name,
                                    .value = local_value(context, &frame, entry),
                                    .is_parameter = dwarf_tag(entry) == DW_TAG_formal_parameter});
    }
  }
  return values;
}

bool host_lookup_local(const EvalContext *context, const char *name, Value *value) {
  AUTO_FREE FrameScopes frame = open_frame(context);
  for (size_t at = frame.scopes.count; at--;) {
    AUTO_FREE const Entries entries = variables_of(&frame.scopes.items[at]);
    VEC_EACH (entry, entries) {
      if (!same_text(entry_text(entry, DW_AT_name), name)) continue;
      *value = local_value(context, &frame, entry);
      return true;
    }
  }
  return false;
}

// In the frame's own file, then in the program, and then in the libraries.
static bool find_global(const EvalContext *context, HostNameKind kind, const char *name, HostActivation *home,
                        Dwarf_Die *entry) {
  HostStack *stack = context->stack->host;
  AUTO_FREE FrameScopes frame = open_frame(context);
  const bool is_from_top = starts_with(name, "::");
  const char *symbol = frame.scopes.count && !is_from_top ? host_entry_symbol(frame.scopes.items) : NULL;
  AUTO_FREE char *function = symbol ? demangle_name(symbol) : NULL;
  HostQuestion question = {.kind = kind,
                           .name = is_from_top ? name + strlen("::") : name,
                           .function = function,
                           .unit = frame.scopes.count ? &frame.unit : NULL};
  *home = frame.call;
  if (home->file && host_names_find(host_file_names(home->file), question, entry)) return true;
  question.unit = NULL;
  for (size_t at = 0; at < stack->libraries.count; at++) {
    *home = host_stack_library(stack, at);
    if (host_names_find(host_file_names(home->file), question, entry)) return true;
  }
  return false;
}

// A program that uses a library's variable has the loader copy it, and all then use the copy. The library's
// debug information still leads to the original, which keeps its first value for good.
static Value follow_copy(HostStack *stack, const HostActivation *home, Dwarf_Die *variable, Value value) {
  const char *symbol = host_entry_symbol(variable);
  if (value.storage != STORED_IN_MEMORY || host_file_is_program(home->file) ||
      host_exported_variable(home->file, symbol) + home->bias != value.address.offset)
    return value;
  for (size_t at = 0; at < stack->libraries.count; at++) {
    const HostActivation other = host_stack_library(stack, at);
    if (!host_file_is_program(other.file)) continue;
    const uint64_t copy = host_exported_variable(other.file, symbol);
    return copy ? value_at(value.type, (Address){.offset = copy + other.bias}) : value;
  }
  return value;
}

bool host_lookup_global(const EvalContext *context, const char *name, Value *value) {
  HostActivation home;
  Dwarf_Die entry;
  if (!find_global(context, HOST_NAME_OF_VALUE, name, &home, &entry)) return false;
  *value = follow_copy(context->stack->host, &home, &entry, variable_value(context, &home, NULL, &entry));
  return true;
}

const Type *host_lookup_type(const EvalContext *context, const char *name) {
  HostActivation home;
  Dwarf_Die entry;
  if (!find_global(context, HOST_NAME_OF_TYPE, name, &home, &entry)) return NULL;
  return host_names_type(host_file_names(home.file), &entry);
}

bool host_lookup_register(const EvalContext *context, const char *name, Value *value) {
  HostStack *stack = context->stack->host;
  HostRegister which = same_text(name, "$pc") ? HOST_RIP : HOST_RSP;
  if (!same_text(name, "$pc") && !same_text(name, "$sp") && !host_register_parse(name + 1, &which))
    return false;
  const bool is_pointer = which == HOST_RIP || which == HOST_RSP || which == HOST_RBP;
  const Type *type = is_pointer ? type_pointer(context->arena, &type_void, SPACE_GENERIC) : &type_long;
  HostActivation call;
  *value = host_stack_call(stack, stack->depth, &call)
               ? value_in_slot(context, type, host_register_slot(&call, which, false))
               : value_unknown(type, UNKNOWN_NO_DEBUG_INFO);
  return true;
}
