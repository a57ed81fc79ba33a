#include "backend/analysis/explain/naming.h"

#include "backend/analysis/dataflow/origin.h"
#include "backend/analysis/explain/pointer_names.h"
#include "backend/symbols/demangle.h"
#include "backend/values/expression.h"

enum { POINTER_SIZE = 8, DEEPEST_LOAD = 4 };

typedef struct {
  Recall recall;
  EvalContext context;  // at the user's own frame
  NamedPointers pointers;
  const char *line;
} Namer;

// A pointer with its value as an instruction has it. It has no name if there is none.
typedef struct {
  NamedPointer pointer;
  bool has_value;
  uint64_t value;
  const char *holder;
} Base;

static bool is_in_window(Address place) { return place.space == SPACE_SHARED || place.space == SPACE_LOCAL; }

// The next place where the line has the name as a whole word, or NULL.
static const char *find_word(const char *line, const char *from, const char *name) {
  for (const char *at = from; at && (at = strstr(at, name)); at++)
    if ((at == line || !expression_is_name_part(at[-1])) && !expression_is_name_part(at[strlen(name)]))
      return at;
  return NULL;
}

// 2 if the line indexes or follows the name, 1 if it only has it.
static int mention_of(const char *name, const char *line) {
  int best = 0;
  for (const char *at = line; (at = find_word(line, at, name)); at++) {
    const char *after = at + strlen(name);
    best = MAX(best, *after == '[' || starts_with(after, "->") || (at > line && at[-1] == '*') ? 2 : 1);
  }
  return best;
}

static NamedPointer as_pointer(Element element) {
  const bool is_pointer =
      element.type && (element.type->kind == TYPE_POINTER || element.type->kind == TYPE_REFERENCE);
  return (NamedPointer){.name = element.name, .type = is_pointer ? element.type : NULL};
}

static NamedPointer name_symbol(const Namer *namer, uint64_t address) {
  VEC_EACH (symbol, code_module(namer->recall.start.code)->data) {
    if (symbol->address.offset != address || !address) continue;
    AUTO_FREE char *name = demangle_name(symbol->symbol);
    Value value;
    const char *global = arena_format(namer->context.arena, "::%s", name);
    const bool is_array = lookup_name(&namer->context, global, &value) && value.type->kind == TYPE_ARRAY;
    return (NamedPointer){.name = global + strlen("::"), .type = is_array ? value.type : NULL};
  }
  return (NamedPointer){0};
}

static Base find_base(const Namer *namer, const Origin *origin, int depth);

// After the element or the member that it was loaded from.
static void name_loaded(const Namer *namer, const Origin *origin, int depth, Base *base) {
  const Operand *operand = instruction_access(instruction_at(namer->recall.analysis, origin->load.code), 0);
  const Origin outer = find_origin(&namer->recall, &origin->load, operand);
  const Base holder = find_base(namer, &outer, depth + 1);
  const Recalled address = recall_operand(&namer->recall, &origin->load, operand);
  Arena *arena = namer->context.arena;
  if (!holder.pointer.name) return;
  if (!address.is_known || !holder.has_value) {
    base->pointer.name = arena_format(arena, "%s[?]", holder.pointer.name);
    return;
  }
  const int64_t offset = (int64_t)(address.value + origin->offset - holder.value);
  const uint32_t stride = outer.stride == POINTER_SIZE ? POINTER_SIZE : 0;
  Element element = element_at(arena, &holder.pointer, offset, POINTER_SIZE, stride);
  // It is going to be indexed, which binds tighter than a star.
  if (*element.name == '*') element.name = arena_format(arena, "%s[0]", holder.pointer.name);
  base->pointer = as_pointer(element);
  if (!offset) base->holder = holder.pointer.name;
}

// The name that follows from where the machine got the pointer.
static Base name_origin(const Namer *namer, const Origin *origin, int depth) {
  Base base = {.has_value = origin->has_value, .value = origin->value};
  if (origin->kind == ORIGIN_CONSTANT && !origin->bank)
    base.pointer = as_pointer(parameter_at(&namer->context, origin->offset, POINTER_SIZE));
  else if (origin->kind == ORIGIN_LOAD && depth < DEEPEST_LOAD)
    name_loaded(namer, origin, depth, &base);
  else if (origin->has_value)
    base.pointer = name_symbol(namer, origin->value);
  // What else bank 0 holds is where the windows of shared and local memory start.
  if (origin->kind == ORIGIN_CONSTANT && !origin->bank && !base.pointer.name) base.has_value = false;
  return base;
}

// The variable of the innermost frame that holds the origin's value. Where several do, as when a kernel works
// in place, the line or the origin's own name has to choose.
static const NamedPointer *find_holder(const Namer *namer, const Base *base) {
  const Address place =
      access_place(namer->recall.analysis, namer->recall.thread, (Address){SPACE_GENERIC, base->value});
  const NamedPointer *best = NULL;
  int best_score = -1;
  bool is_tie = false;
  VEC_EACH (pointer, namer->pointers) {
    if (best && pointer->frame != best->frame) break;
    if (pointer->is_raw || pointer->place.offset != place.offset ||
        is_in_window(pointer->place) != is_in_window(place))
      continue;
    const int score =
        3 * same_text(pointer->name, base->pointer.name) + mention_of(pointer->name, namer->line);
    if (score >= best_score) is_tie = score == best_score;
    if (score <= best_score) continue;
    best = pointer;
    best_score = score;
  }
  // Any pointer may be null, so that value alone proves nothing.
  const bool is_unsure = is_tie || (!base->value && !best_score);
  return is_unsure && (base->pointer.name || !base->value) ? NULL : best;
}

// Whether the address had the pointer's value on its way, and so how many stages back; else -1.
static int stage_of(const Namer *namer, const Origin *origin, const NamedPointer *pointer, uint64_t *value) {
  const Address place = pointer->place;
  for (int at = (int)origin->lower.count; at--;) {
    const uint32_t lower = origin->lower.values[at];
    *value = place.offset;
    if (!is_in_window(place)) {
      if (lower == (uint32_t)place.offset && stages_have(&origin->upper, (uint32_t)(place.offset >> 32)))
        return at;
      continue;
    }
    if (lower % WINDOW_SIZE != place.offset) continue;
    *value = lower;
    if (origin->space == place.space) return at;
    for (size_t upper = origin->upper.count; upper--;) {
      *value = (uint64_t)origin->upper.values[upper] << 32 | lower;
      if (access_place(namer->recall.analysis, namer->recall.thread, (Address){SPACE_GENERIC, *value})
              .space == place.space)
        return at;
    }
  }
  return -1;
}

// The variable that is furthest back among the stages; an array rather than a pointer to it.
static Base find_among_stages(const Namer *namer, const Origin *origin) {
  Base best = {0};
  int best_score = -1;
  VEC_EACH (pointer, namer->pointers) {
    uint64_t value;
    const int stage = stage_of(namer, origin, pointer, &value),
              mention = mention_of(pointer->name, namer->line);
    const int score = 8 * stage + 4 * (pointer->type->kind == TYPE_ARRAY) + mention;
    if (stage < 0 || score <= best_score || (!value && !is_in_window(pointer->place) && !mention)) continue;
    best = (Base){.pointer = *pointer, .has_value = true, .value = value};
    best_score = score;
  }
  return best;
}

static Base find_base(const Namer *namer, const Origin *origin, int depth) {
  Base base = name_origin(namer, origin, depth);
  const NamedPointer *holder = base.has_value ? find_holder(namer, &base) : NULL;
  if (holder) base.pointer = *holder;
  if (base.pointer.name) return base;
  const Base staged = find_among_stages(namer, origin);
  return staged.pointer.name ? staged : base;
}

// For an address that is in bounds, whatever it was computed from.
static Base find_container(const Namer *namer, const LaneAccess *lane) {
  VEC_EACH (pointer, namer->pointers) {
    const uint64_t into = lane->place.offset - pointer->place.offset;
    const bool is_same_memory =
        is_in_window(lane->place) ? pointer->place.space == lane->place.space : !is_in_window(pointer->place);
    const uint64_t size =
        pointer->type->kind == TYPE_ARRAY ? pointer->type->size : pointer->type->target->size;
    if (is_same_memory && into < size)
      return (Base){.pointer = *pointer, .has_value = true, .value = lane->raw - into};
  }
  return (Base){0};
}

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
    if (stage_of(namer, origin, pointer, &alias.value) >= 0 && alias.value != base->value && alias.value)
      return element_of(namer, &alias, origin, access).name;
  }
  return NULL;
}

static bool evaluates_to(const Namer *namer, const char *text, int64_t wanted) {
  Error ignored;
  Value value;
  Number number;
  const Expression *expression = expression_parse(namer->context.arena, text, &ignored);
  return expression && !expression_assigns(expression) &&
         expression_evaluate(&namer->context, expression, &value, &ignored) == EVALUATED &&
         type_is_integral(value.type) && value_number(&namer->context, value, &number) == KNOWN &&
         number.integer == wanted;
}

// What the line has between the brackets after the name, if that is worth the index. With no line, a variable
// that is worth an index too large for that to be chance.
static const char *find_subscript(const Namer *namer, const char *name, int64_t index) {
  enum { LEAST_TELLING = 1000 };
  for (const char *at = namer->line; (at = find_word(namer->line, at, name)); at++) {
    const char *start = at + strlen(name), *end = start;
    if (*start != '[') continue;
    for (int depth = 0; *end && (depth += (*end == '[') - (*end == ']'));) end++;
    char *inside = trim(arena_strndup(namer->context.arena, start + 1, (size_t)(end - start - 1)));
    uint64_t literal;
    if (!parse_number(inside, &literal) && evaluates_to(namer, inside, index)) return inside;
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
  Base base = find_base(&namer, &origin, 0);
  const LaneAccess *lane = &access->lanes[thread.lane];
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
