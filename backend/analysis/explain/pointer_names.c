#include "backend/analysis/explain/pointer_names.h"

enum { MOST_FRAMES = 12, MOST_VALUES = 1500, DEEPEST = 8, LONGEST_ARRAY = 8, LARGEST_SCALAR = 8 };

typedef struct {
  EvalContext context;
  NamedPointers found;
  size_t values;
} Collector;

// The members of `this` go by their own names, as they do in the source.
static const char *member_name(Arena *arena, const char *record, const Member *member) {
  // A lambda keeps the `this` that it has captured in a member with no name.
  if (!*member->name && member->type->kind == TYPE_POINTER) return "this";
  if (member->is_base || !*member->name) return record;
  if (same_text(record, "*this")) return member->name;
  if (*record == '*') return arena_format(arena, "%s->%s", record + 1, member->name);
  return arena_format(arena, "%s.%s", record, member->name);
}

static void add_pointer(Collector *collector, const char *name, const Type *type, Address place) {
  VEC_PUSH(collector->found, (NamedPointer){.name = name,
                                            .type = type,
                                            .place = place,
                                            .frame = collector->context.frame,
                                            .is_raw = !frame_has_debug_info(&collector->context)});
}

static void collect(Collector *collector, const char *name, Value value, int depth);

static void collect_array(Collector *collector, const char *name, Value array, int depth) {
  const EvalContext *context = &collector->context;
  if (array.storage == STORED_IN_MEMORY && array.address.space != SPACE_PARAMETER) {
    const Type *pointer = type_pointer(context->arena, &type_void, array.address.space);
    add_pointer(collector, name, array.type, value_resolve_pointer(context, pointer, array.address.offset));
  }
  const TypeKind kind = array.type->target->kind;
  if (array.type->count > LONGEST_ARRAY || (kind != TYPE_POINTER && kind != TYPE_RECORD)) return;
  for (int64_t at = 0; at < (int64_t)array.type->count; at++)
    collect(collector, arena_format(context->arena, "%s[%ld]", name, at), value_element(array, at),
            depth + 1);
}

static void collect(Collector *collector, const char *name, Value value, int depth) {
  const EvalContext *context = &collector->context;
  if (depth > DEEPEST || ++collector->values > MOST_VALUES) return;
  value = value_unwrap(context, value);
  if (value.availability != KNOWN) return;
  Bits bits;
  if (value.type->kind == TYPE_POINTER && value_bits(context, value, &bits) == KNOWN) {
    add_pointer(collector, name, value.type, value_resolve_pointer(context, value.type, (uint64_t)bits));
    if (depth <= 2 && same_text(name, "this"))
      collect(collector, "*this", value_pointee(context, value), depth + 1);
  } else if (value.type->kind == TYPE_ARRAY) {
    collect_array(collector, name, value, depth);
  } else if (value.type->kind == TYPE_RECORD) {
    const Members *members = value.type->members;
    for (const Member *member = members->items; member < members->items + members->count; member++)
      collect(collector, member_name(context->arena, name, member), value_member(value, member), depth + 1);
  }
}

NamedPointers pointers_in_scope(const EvalContext *context) {
  Collector collector = {.context = *context};
  const size_t end = MIN(context->stack->frames.count, context->frame + MOST_FRAMES);
  for (size_t frame = context->frame; frame < end; frame++) {
    collector.context.frame = frame;
    // A library's frame would offer the kernel's parameters by number, where its caller has their names.
    if (!frame_has_debug_info(&collector.context) && frame + 1 < end) continue;
    AUTO_FREE NamedValues variables = frame_variables(&collector.context);
    VEC_EACH (variable, variables)
      if (!variable->is_shadowed) collect(&collector, variable->name, variable->value, 0);
  }
  AUTO_FREE NamedValues shared = shared_variables(&collector.context);
  VEC_EACH (variable, shared) collect(&collector, variable->name, variable->value, 0);
  return collector.found;
}

static const Member *member_at(const Type *record, uint64_t offset) {
  const Members *members = record->members;
  for (const Member *member = members->items; member < members->items + members->count; member++)
    if (offset - member->offset < member->type->size) return member;
  return NULL;
}

static Element part_at(Arena *arena, const char *name, const Type *type, uint64_t offset, uint32_t size) {
  Element part = {.name = name, .type = type, .rest = offset};
  for (int depth = 0; depth < DEEPEST; depth++) {
    const Member *member = part.type->kind == TYPE_RECORD ? member_at(part.type, part.rest) : NULL;
    if (part.type->kind == TYPE_ARRAY && part.type->target->size) {
      const uint64_t step = part.type->target->size;
      const bool is_pointee = *part.name == '*';
      part.name = is_pointee ? arena_format(arena, "%s[0][%lu]", part.name + 1, part.rest / step)
                             : arena_format(arena, "%s[%lu]", part.name, part.rest / step);
      part.rest %= step;
      part.type = part.type->target;
    } else if (member && member->type->size >= size && (size <= LARGEST_SCALAR || part.type->size > size)) {
      part.name = member_name(arena, part.name, member);
      part.rest -= member->offset;
      part.type = member->type;
    } else {
      break;
    }
  }
  return part;
}

Element element_at(Arena *arena, const NamedPointer *pointer, int64_t offset, uint32_t size,
                   uint32_t stride) {
  const Type *type = pointer->type ? pointer->type->target : NULL;
  if (type && (!type->size || type->kind == TYPE_VOID)) type = NULL;
  if (!type && !stride) return (Element){.name = arena_format(arena, "%s->field%ld", pointer->name, offset)};

  const int64_t step = (int64_t)MIN(type ? type->size : stride, INT64_MAX),
                index = offset / step - (offset % step < 0);
  const bool is_array = type && pointer->type->kind == TYPE_ARRAY;
  const char *name = index || is_array ? arena_format(arena, "%s[%ld]", pointer->name, index)
                                       : arena_format(arena, "*%s", pointer->name);
  const uint64_t rest = (uint64_t)offset - (uint64_t)index * (uint64_t)step;
  Element element = type ? part_at(arena, name, type, rest, size) : (Element){.name = name, .rest = rest};
  element.index = index;
  return element;
}

// With no debug information, only a pointer's type is known, from the kernel's mangled name.
static Element describe_parameter(const EvalContext *context, size_t number, bool *is_opaque) {
  EvalContext kernel = *context;
  kernel.frame = kernel.stack->frames.count - 1;
  const Function *function = context_frame(&kernel)->code.function;
  AUTO_FREE NamedValues variables =
      function && function->is_kernel ? frame_variables(&kernel) : (NamedValues){0};
  size_t passed = 0;
  VEC_EACH (variable, variables) {
    if (!variable->is_parameter || passed++ != number || !*variable->name) continue;
    *is_opaque = variable->is_opaque;
    const bool has_type = frame_has_debug_info(&kernel) || variable->value.type->kind == TYPE_POINTER;
    return (Element){.name = variable->name, .type = has_type ? variable->value.type : NULL};
  }
  return (Element){.name = arena_format(kernel.arena, "param%zu", number)};
}

Element parameter_at(const EvalContext *context, uint32_t offset, uint32_t size) {
  const Stack *stack = context->stack;
  const Function *kernel = program_locate(stack->inspector.program, stack->thread.grid->entry).function;
  AUTO_FREE KernelParameters parameters = kernel ? kernel_parameters(kernel) : (KernelParameters){0};
  for (size_t number = 0; number < parameters.count; number++) {
    const KernelParameter parameter = parameters.items[number];
    const uint32_t into = offset - parameter.offset;
    if (into >= parameter.size) continue;
    bool is_opaque = false;
    const Element whole = describe_parameter(context, number, &is_opaque);
    if (whole.type && whole.type->size == parameter.size)
      return part_at(context->arena, whole.name, whole.type, into, size);
    if (parameter.size == size && !(is_opaque && size == sizeof(uint64_t)))
      return (Element){.name = whole.name};
    return (Element){.name = arena_format(context->arena, "%s.field%u", whole.name, into)};
  }
  return (Element){0};
}
