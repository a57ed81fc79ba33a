#include "backend/values/optimised.h"

#include "backend/symbols/demangle.h"
#include "backend/values/held_locals.h"
#include "backend/values/operators.h"
#include "backend/values/shared_extent.h"
#include "backend/values/source/read_kernel.h"
#include "backend/values/typed_registers.h"

static Function *launched_kernel(const EvalContext *context) {
  return program_locate(context->stack->inspector.program, context->stack->thread.grid->entry).function;
}

// The types that are built in can be parsed; others are shown as words.
static const Type *parameter_type(const EvalContext *context, const char *spelled, uint32_t size) {
  Error ignored;
  const Type *type = spelled ? expression_parse_type(context, spelled, &ignored) : NULL;
  if (type && type->size == size) return type;
  if (spelled && size == 8 && strchr(spelled, '*') && !strchr(strchr(spelled, '*'), '>'))
    return type_pointer(context->arena, &type_void, SPACE_GENERIC);
  if (size == 8)
    return spelled ? &type_unsigned_long : type_pointer(context->arena, &type_void, SPACE_GENERIC);
  if (size == 4) return &type_unsigned;
  return size % 4 ? type_array(context->arena, &type_byte, size)
                  : type_array(context->arena, &type_unsigned, size / 4);
}

static void add_raw_parameters(const EvalContext *context, NamedValues *values) {
  const Function *kernel = launched_kernel(context);
  if (!kernel) return;
  AUTO_FREE KernelParameters parameters = kernel_parameters(kernel);
  Strings types = demangle_parameters(kernel->symbol);
  for (size_t i = 0; i < parameters.count; i++) {
    const Type *type = parameter_type(context, types.count == parameters.count ? types.items[i] : NULL,
                                      parameters.items[i].size);
    VEC_PUSH(*values,
             (NamedValue){.name = arena_format(context->arena, "param%zu", i),
                          .value = value_at(type, (Address){SPACE_PARAMETER, parameters.items[i].offset}),
                          .is_parameter = true});
  }
  strings_free(&types);
}

bool raw_parameter_lookup(const EvalContext *context, const char *name, Value *value) {
  AUTO_FREE NamedValues parameters = {0};
  if (starts_with(name, "param")) add_raw_parameters(context, &parameters);
  VEC_EACH (parameter, parameters) {
    *value = parameter->value;
    if (strcmp(parameter->name, name) == 0) return true;
  }
  return false;
}

// In a callee, the kernel's names may mean something else.
static const KernelSource *frame_source(const EvalContext *context) {
  const Frame *frame = context_frame(context);
  const bool is_kernels = frame->code.function && frame->code.function->is_kernel && !frame->place.inlined;
  return kernel_source_of(frame->code.function,
                          is_kernels && !frame->place.scope ? context->stack->inspector.sources : NULL);
}

static bool is_in_scope(const EvalContext *context, const KernelSource *source, const Declared *declared) {
  const SourcePosition *place = &context_frame(context)->place;
  const bool has_line = place->file && same_text(place->file->path, source->text->path);
  if (!has_line) return !declared->first_line && declared->last_line == UINT32_MAX;
  return declared->first_line <= place->line && place->line <= declared->last_line;
}

// An initialiser's names mean what they did where it stands.
static const Declared *find_declared(const EvalContext *context, const KernelSource *source, const char *name,
                                     size_t length) {
  if (context->initialising)
    return declared_before(source->items, (size_t)(context->initialising - source->items), name, length);
  for (size_t at = source->count; at--;) {
    const Declared *declared = &source->items[at];
    if (strlen(declared->name) == length && starts_with(name, declared->name) &&
        is_in_scope(context, source, declared))
      return declared;
  }
  return NULL;
}

// Optimised code visits its lines in any order, so a lane can seem to stand above a declaration that it has
// passed.
static const Declared *find_declared_below(const KernelSource *source, const char *name) {
  for (size_t at = 0; at < source->count; at++)
    if (source->items[at].is_outermost && same_text(source->items[at].name, name)) return &source->items[at];
  return NULL;
}

static Value parameter_value(const EvalContext *context, const Declared *parameter) {
  return value_at(parameter_type(context, parameter->type, parameter->size),
                  (Address){SPACE_PARAMETER, parameter->offset});
}

static Value evaluate_at(const EvalContext *context, const Declared *declared, const Expression *expression) {
  EvalContext inner = *context;
  inner.initialising = declared;
  Value value;
  Error ignored;
  if (expression && expression_evaluate(&inner, expression, &value, &ignored) == EVALUATED) return value;
  return value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
}

// A kernel that is given one buffer to read and to write may have changed what it has read.
static bool works_in_place(const EvalContext *context, const KernelSource *source) {
  const Declared *end = source->items + source->count;
  for (const Declared *read = source->items; read < end; read++) {
    for (const Declared *written = source->items; read->is_read_only && written < end; written++) {
      Bits from, to;
      if (read->kind == DECLARED_PARAMETER && written->kind == DECLARED_PARAMETER && written->is_indirect &&
          !written->is_read_only && value_bits(context, parameter_value(context, read), &from) == KNOWN &&
          value_bits(context, parameter_value(context, written), &to) == KNOWN && from == to)
        return true;
    }
  }
  return false;
}

static Value recomputed_value(const EvalContext *context, const KernelSource *source, const Declared *local) {
  const Value unknown = value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
  if (!local->initialiser || (local->reads_memory && works_in_place(context, source))) return unknown;
  Value value = value_decay(context, evaluate_at(context, local, local->initialiser));
  Error ignored;
  const Type *type =
      strstr(local->type, "auto") ? value.type : expression_parse_type(context, local->type, &ignored);
  if (!type || value.type->kind == TYPE_UNKNOWN || !apply_cast(context, type, value, &value, &ignored))
    return unknown;

  // It is a copy: an assignment must not go to what it was worked out from.
  AUTO_FREE uint8_t *bytes = xcalloc(value.type->size, 1);
  const Availability availability = value_read(context, value, bytes, value.type->size);
  return availability == KNOWN ? value_of_bytes(context, value.type, bytes)
                               : value_unknown(value.type, availability);
}

// After a fault the frame is shown where that was, but the registers are those of where the lane stands.
static Value held_value(const EvalContext *context, const Declared *local) {
  const Value unknown = value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
  Stack *stack = context->stack;
  const Frame *frame = context_frame(context);
  if (!local->mention_count || frame->depth || !frame_has_listing(context)) return unknown;
  Error ignored;
  const Type *type = expression_parse_type(context, local->type, &ignored);
  const Code code = program_locate(stack->inspector.program, stack->thread.warp->pc[stack->thread.lane]);
  Register where;
  uint32_t bits;
  if (!type || type->size != sizeof bits || !code.function || code.function != frame->code.function ||
      !local_find_register(local, type->kind == TYPE_FLOAT, code, frame->place.line, &where) ||
      stack_register_value(stack, 0, where, &bits) != KNOWN)
    return unknown;
  const uint64_t start = code_pc((Code){code.function, code.function->start});
  if (detours_spoil_between(&stack->inspector.target->detours, start, start + code.function->size, where))
    return unknown;
  return value_of_bytes(context, type, &bits);
}

// A register has the kernel's own rounding, but costs a read in each thread. So integers are worked out
// first.
static Value inferred_value(const EvalContext *context, const KernelSource *source, const Declared *local) {
  const bool is_real = local->mention_count && strstr(local->type, "float");
  const Value first = is_real ? held_value(context, local) : recomputed_value(context, source, local);
  if (first.type->kind != TYPE_UNKNOWN) return first;
  return is_real ? recomputed_value(context, source, local) : held_value(context, local);
}

// 0 if it is not known.
static uint64_t dimension_of(const EvalContext *context, const Declared *array, size_t number) {
  Number size;
  const Value value = evaluate_at(context, array, array->dimensions[number]);
  const bool is_known = type_is_integral(value.type) && value_number(context, value, &size) == KNOWN;
  return is_known && size.integer > 0 && size.integer <= UINT32_MAX ? (uint64_t)size.integer : 0;
}

// One dimension can follow from the size. With more unknown, or a size that does not fit, it is NULL.
static const Type *shared_type(const EvalContext *context, const Declared *array, uint64_t size) {
  Error ignored;
  const Type *type = array->type ? expression_parse_type(context, array->type, &ignored) : NULL;
  if (!type || !type->size) return NULL;
  uint64_t dimensions[MOST_DECLARED_DIMENSIONS], known = type->size;
  size_t unknown = 0;
  for (size_t at = 0; at < array->dimension_count && known <= size; at++) {
    dimensions[at] = dimension_of(context, array, at);
    known *= MAX(dimensions[at], 1);
    unknown += !dimensions[at];
  }
  const bool may_have_rest = array->kind == DECLARED_DYNAMIC_SHARED;
  if (unknown > 1 || known > size || (!unknown && known != size) || (size % known && !may_have_rest))
    return NULL;
  for (size_t at = array->dimension_count; at--;)
    type = type_array(context->arena, type, dimensions[at] ? dimensions[at] : size / known);
  return type;
}

static Value shared_value(const EvalContext *context, const Declared *array) {
  uint32_t offset = array->offset, size = array->size;
  if (array->kind == DECLARED_DYNAMIC_SHARED && dynamic_shared_extent(context, &offset, &size) != KNOWN)
    size = 0;
  const Type *type = shared_type(context, array, size);
  return type ? value_at(type, (Address){SPACE_SHARED, offset})
              : value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
}

static Value declared_value(const EvalContext *context, const KernelSource *source,
                            const Declared *declared) {
  if (declared->kind == DECLARED_PARAMETER) return parameter_value(context, declared);
  return declared_is_shared(declared) ? shared_value(context, declared)
                                      : inferred_value(context, source, declared);
}

bool optimised_lookup(const EvalContext *context, const char *name, Value *value) {
  const KernelSource *source = frame_source(context);
  const size_t length = strcspn(name, "@");
  const Declared *declared = find_declared(context, source, name, length);
  if (name[length]) {
    while (declared && declared->kind != DECLARED_PARAMETER)
      declared = declared_before(source->items, (size_t)(declared - source->items), name, length);
    if (declared) *value = parameter_value(context, declared);
    return declared;
  }
  if (!declared && !context->initialising) declared = find_declared_below(source, name);
  if (!declared) return false;
  *value = declared_value(context, source, declared);
  context->stack->has_inferred |= declared->initialiser != NULL;
  if (declared->kind == DECLARED_PARAMETER && declared->changes)
    *value = value_unknown(value->type, UNKNOWN_SINCE_LAUNCH);
  return true;
}

bool optimised_has_names(const EvalContext *context) { return frame_source(context)->count; }

bool optimised_source_is_edited(const EvalContext *context) { return frame_source(context)->is_edited; }

void optimised_add_variables(const EvalContext *context, NamedValues *values) {
  const size_t first = values->count;
  add_raw_parameters(context, values);
  const size_t parameter_count = values->count - first;
  const KernelSource *source = frame_source(context);
  for (size_t at = 0; at < source->count; at++) {
    const Declared *declared = &source->items[at];
    const bool is_visible =
        find_declared(context, source, declared->name, strlen(declared->name)) == declared;
    if (declared->kind == DECLARED_PARAMETER && declared->number < parameter_count) {
      NamedValue *parameter = &values->items[first + declared->number];
      Error ignored;
      const bool is_opaque = declared->type && !declared->is_indirect &&
                             !expression_parse_type(context, declared->type, &ignored);
      *parameter = (NamedValue){.name = declared->name,
                                .value = parameter_value(context, declared),
                                .is_parameter = true,
                                .is_of_launch = declared->changes || !is_visible,
                                .is_opaque = is_opaque,
                                .raw_name = parameter->name,
                                .raw = parameter->value};
    } else if (is_visible && (declared->kind == DECLARED_LOCAL || declared_is_shared(declared))) {
      const Value value = declared_value(context, source, declared);
      if (value.type->kind != TYPE_UNKNOWN)
        VEC_PUSH(*values, (NamedValue){.name = declared->name, .value = value, .is_inferred = true});
    }
  }
}

void optimised_add_shared(const EvalContext *context, NamedValues *values) {
  EvalContext kernel = *context;
  kernel.frame = context->stack->frames.count - 1;
  const KernelSource *source = frame_source(&kernel);
  bool has_dynamic = false;
  for (size_t at = 0; at < source->count; at++) {
    const Declared *declared = &source->items[at];
    if (!declared_is_shared(declared) || (has_dynamic && declared->kind == DECLARED_DYNAMIC_SHARED)) continue;
    const Value value = shared_value(&kernel, declared);
    if (value.availability != KNOWN) continue;
    has_dynamic |= declared->kind == DECLARED_DYNAMIC_SHARED;
    VEC_PUSH(*values, (NamedValue){.name = declared->name, .value = value, .is_inferred = true});
  }
}
