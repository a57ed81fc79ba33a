#include "backend/analysis/explain/naming.h"

#include "backend/analysis/explain/base_search.h"
#include "backend/values/expression.h"

Name name_of(const char *text) {
  Name name = {{0}};
  if (text && strlen(text) < sizeof name.text) memcpy(name.text, text, strlen(text));
  return name;
}

// A shared address also names a block of the cluster, and a variable's does not.
static int64_t distance_from(const Namer *namer, const Base *base, const Access *access) {
  const uint64_t raw = access->lanes[namer->recall.thread.lane].raw;
  const uint64_t blocks = dim3_volume(namer->recall.thread.grid->cluster_dim);
  if (base->pointer.place.space == SPACE_SHARED && (uint32_t)raw / WINDOW_SIZE < blocks &&
      raw >> 32 == base->value >> 32)
    return (int64_t)(raw % WINDOW_SIZE - base->value % WINDOW_SIZE);
  return access->space == SPACE_SHARED || access->space == SPACE_LOCAL ? (int32_t)(raw - base->value)
                                                                       : (int64_t)(raw - base->value);
}

static Element element_of(const Namer *namer, const Base *base, const Origin *origin, const Access *access) {
  const uint32_t stride = origin->stride && origin->stride < access->size ? origin->stride : access->size;
  return element_at(namer->context.arena, &base->pointer, distance_from(namer, base, access), access->size,
                    stride);
}

static const char *find_alias(const Namer *namer, const Base *base, const Origin *origin,
                              const Access *access) {
  VEC_EACH (pointer, namer->pointers) {
    Base alias = {.pointer = *pointer};
    if (pointer->frame != namer->context.frame || pointer->is_raw ||
        same_text(pointer->name, base->pointer.name))
      continue;
    if (namer->line && !mention_of(pointer->name, namer->line)) continue;
    if (stages_back(namer, origin, pointer, &alias.value) >= 0 && alias.value != base->value && alias.value)
      return element_of(namer, &alias, origin, access).name;
  }
  return NULL;
}

static bool evaluate_integer(const Namer *namer, const char *text, int64_t *integer) {
  Error ignored;
  Value value;
  Number number;
  const Expression *expression = expression_parse(namer->context.arena, text, &ignored);
  if (!expression || expression_assigns(expression) ||
      expression_evaluate(&namer->context, expression, &value, &ignored) != EVALUATED ||
      !type_is_integral(value.type) || value_number(&namer->context, value, &number) != KNOWN)
    return false;
  *integer = (int64_t)number.integer;
  return true;
}

static bool evaluates_to(const Namer *namer, const char *text, int64_t wanted) {
  int64_t integer;
  return evaluate_integer(namer, text, &integer) && integer == wanted;
}

// What lies between the bracket at `start` and its partner; NULL if there is no bracket.
static char *bracketed(Arena *arena, const char *start) {
  if (*start != '[') return NULL;
  const char *end = start;
  for (int depth = 0; *end && (depth += (*end == '[') - (*end == ']'));) end++;
  return trim(arena_strndup(arena, start + 1, (size_t)(end - start - 1)));
}

// An address that has gone through an object, such as an atomic_ref, cannot be followed back. But the line
// may have an element that lies just there.
static Base find_indexed_on_line(const Namer *namer, const LaneAccess *lane) {
  VEC_EACH (pointer, namer->pointers) {
    if (pointer->frame != namer->context.frame || pointer->is_raw) continue;
    for (const char *at = namer->line; (at = find_word(namer->line, at, pointer->name)); at++) {
      const char *inside = bracketed(namer->context.arena, at + strlen(pointer->name));
      int64_t index;
      if (inside && evaluate_integer(namer, inside, &index) &&
          pointer->place.offset + (uint64_t)index * pointer->type->target->size == lane->raw)
        return (Base){.pointer = *pointer, .has_value = true, .value = pointer->place.offset};
    }
  }
  return (Base){0};
}

// What the line has between the brackets after the name, if that is worth the index. With no line, a variable
// that is worth an index too large for that to be chance.
static const char *find_subscript(const Namer *namer, const char *name, int64_t index) {
  enum { LEAST_TELLING = 1000 };
  for (const char *at = namer->line; (at = find_word(namer->line, at, name)); at++) {
    const char *inside = bracketed(namer->context.arena, at + strlen(name));
    uint64_t literal;
    if (inside && !parse_number(inside, &literal) && evaluates_to(namer, inside, index)) return inside;
  }
  if (namer->line || !frame_has_debug_info(&namer->context) ||
      (index < LEAST_TELLING && index > -LEAST_TELLING))
    return NULL;
  AUTO_FREE NamedValues variables = frame_variables(&namer->context);
  for (size_t at = variables.count; at--;)
    if (evaluates_to(namer, variables.items[at].name, index)) return variables.items[at].name;
  return NULL;
}

static Naming spell(const Namer *namer, const Base *base, const Origin *origin, const Access *access) {
  const NamedPointer *pointer = &base->pointer;
  Naming naming = {.variable = name_of(pointer->name),
                   .holder = name_of(base->holder),
                   .is_from_source = frame_has_debug_info(&namer->context),
                   .has_base = base->has_value,
                   .base = base->value,
                   .place = pointer->place,
                   .is_array = pointer->type && pointer->type->kind == TYPE_ARRAY};
  if (naming.is_array) {
    naming.count = pointer->type->count;
    naming.has_rows = pointer->type->target->kind == TYPE_ARRAY;
  }
  if (!pointer->name || !base->has_value || !lane_has_address(&access->lanes[namer->recall.thread.lane]))
    return naming;

  const Element element = element_of(namer, base, origin, access);
  naming.element = name_of(element.name);
  naming.index = element.index;
  naming.is_between_elements = element.rest && (!element.type || element.type->kind != TYPE_RECORD);
  naming.alias = name_of(find_alias(namer, base, origin, access));
  naming.subscript = name_of(find_subscript(namer, pointer->name, element.index));
  return naming;
}

Naming name_address(CodeAnalysis *analysis, Thread thread, const Access *access, const char *line) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  Namer namer = {.recall = recall_from(analysis, access->code, thread),
                 .context = {.arena = arena, .stack = &stack, .frame = own_frame(&stack)},
                 .line = line};
  AUTO_FREE NamedPointers pointers = namer.pointers = pointers_in_scope(&namer.context);

  const Operand *operand =
      access->operand ? access->operand : instruction_access(instruction_at(analysis, access->code), 0);
  const Origin origin =
      operand ? find_origin(&namer.recall, &namer.recall.start, operand) : (Origin){.kind = ORIGIN_UNKNOWN};
  Base base = find_base(&namer, &origin);
  const LaneAccess *lane = &access->lanes[thread.lane];
  if (!base.pointer.name && lane->verdict == LANE_VALID) base = find_indexed_on_line(&namer, lane);
  if (!base.pointer.name && lane->verdict == LANE_VALID) base = find_container(&namer, lane);
  return spell(&namer, &base, &origin, access);
}

Name name_parameter_at(const CodeAnalysis *analysis, Thread thread, uint32_t offset, uint32_t size) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  return name_of(parameter_at(&(EvalContext){.arena = arena, .stack = &stack}, offset, size).name);
}

void add_thread_list(Text *text, const Addresses *threads, Dim3 block_dim) {
  enum { MOST_RUNS = 4 };
  text_printf(text, "thread%s ", plural(threads->count));
  for (size_t at = 0, runs = 0, end; at < threads->count; at = end, runs++) {
    for (end = at + 1; end < threads->count && threads->items[end] == threads->items[end - 1] + 1;) end++;
    if (runs == MOST_RUNS) {
      text_printf(text, " and %zu more", threads->count - at);
      return;
    }
    text_printf(text, "%s%s",
                !at                             ? ""
                : end == threads->count         ? " and "
                : block_dim.y * block_dim.z > 1 ? "; "
                                                : ", ",
                dim3_label(dim3_unflatten(threads->items[at], block_dim), block_dim).text);
    if (end > at + 1)
      text_printf(text, " to %s",
                  dim3_label(dim3_unflatten(threads->items[end - 1], block_dim), block_dim).text);
  }
}
