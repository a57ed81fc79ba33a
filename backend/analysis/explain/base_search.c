#include "backend/analysis/explain/base_search.h"

#include "backend/symbols/demangle.h"
#include "backend/values/expression.h"

enum { POINTER_SIZE = 8, DEEPEST_LOAD = 4 };

const char *find_word(const char *line, const char *from, const char *name) {
  for (const char *at = from; at && (at = strstr(at, name)); at++)
    if ((at == line || !expression_is_name_part(at[-1])) && !expression_is_name_part(at[strlen(name)]))
      return at;
  return NULL;
}

int mention_of(const char *name, const char *line) {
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

static Base base_at_depth(const Namer *namer, const Origin *origin, int depth);

// After the element or the member that it was loaded from.
static void name_loaded(const Namer *namer, const Origin *origin, int depth, Base *base) {
  const Operand *operand = instruction_access(instruction_at(namer->recall.analysis, origin->load.code), 0);
  const Origin outer = find_origin(&namer->recall, &origin->load, operand);
  const Base holder = base_at_depth(namer, &outer, depth + 1);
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
static const NamedPointer *find_holder(const Namer *namer, const Base *base, bool is_parameter) {
  const Address place =
      access_place(namer->recall.analysis, namer->recall.thread, (Address){SPACE_GENERIC, base->value});
  const NamedPointer *best = NULL;
  int best_score = -1;
  bool is_tie = false;
  VEC_EACH (pointer, namer->pointers) {
    if (best && pointer->frame != best->frame) break;
    if (pointer->is_raw || pointer->place.offset != place.offset ||
        space_is_window(pointer->place.space) != space_is_window(place.space))
      continue;
    const int score =
        3 * same_text(pointer->name, base->pointer.name) + mention_of(pointer->name, namer->line);
    if (score < best_score) continue;
    is_tie = score == best_score;
    best = pointer;
    best_score = score;
  }
  if (!best || best_score > 0) return is_tie && (base->pointer.name || !base->value) ? NULL : best;

  // Only its value speaks for it. That is little if it is null, or if the origin is a parameter of the same
  // frame, since a variable that is no longer needed can seem to hold what came into its register later.
  const bool is_beside_parameter = is_parameter && best->frame + 1 == namer->context.stack->frames.count;
  if (is_beside_parameter || (!base->value && (is_tie || is_parameter || namer->line))) return NULL;
  return is_tie && base->pointer.name ? NULL : best;
}

int stages_back(const Namer *namer, const Origin *origin, const NamedPointer *pointer, uint64_t *value) {
  const Address place = pointer->place;
  for (int at = (int)origin->lower.count; at--;) {
    const uint32_t lower = origin->lower.values[at];
    *value = place.offset;
    if (!space_is_window(place.space)) {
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

// An array rather than a pointer to it, and of pointers the one that is furthest back. Of arrays it is the
// nearest, because the compiler reaches one by adding to the address of the first in the same memory.
static int rank_among_stages(const NamedPointer *pointer, int stage, int mention) {
  if (pointer->type->kind != TYPE_ARRAY) return 4 * stage + mention;
  return 4 * MOST_STAGES + (mention + 1) * MOST_STAGES - stage;
}

static Base find_among_stages(const Namer *namer, const Origin *origin) {
  Base best = {0};
  int best_rank = -1;
  VEC_EACH (pointer, namer->pointers) {
    uint64_t value;
    const int stage = stages_back(namer, origin, pointer, &value),
              mention = mention_of(pointer->name, namer->line);
    const int rank = rank_among_stages(pointer, stage, mention);
    // A variable that is no longer needed can seem to hold what a later one has put in its register.
    const bool is_better = rank > best_rank || (rank == best_rank && pointer->frame == best.pointer.frame);
    if (stage < 0 || !is_better || (!value && !space_is_window(pointer->place.space) && !mention)) continue;
    best = (Base){.pointer = *pointer, .has_value = true, .value = value};
    best_rank = rank;
  }
  return best;
}

static Base base_at_depth(const Namer *namer, const Origin *origin, int depth) {
  Base base = name_origin(namer, origin, depth);
  const NamedPointer *holder =
      base.has_value ? find_holder(namer, &base, origin->kind == ORIGIN_CONSTANT) : NULL;
  if (holder) base.pointer = *holder;
  if (base.pointer.name) return base;
  const Base staged = find_among_stages(namer, origin);
  return staged.pointer.name ? staged : base;
}

Base find_base(const Namer *namer, const Origin *origin) { return base_at_depth(namer, origin, 0); }

Base find_container(const Namer *namer, const LaneAccess *lane) {
  VEC_EACH (pointer, namer->pointers) {
    const uint64_t into = lane->place.offset - pointer->place.offset;
    const bool is_same_memory = space_is_window(lane->place.space) ? pointer->place.space == lane->place.space
                                                                   : !space_is_window(pointer->place.space);
    const uint64_t size =
        pointer->type->kind == TYPE_ARRAY ? pointer->type->size : pointer->type->target->size;
    if (is_same_memory && into < size)
      return (Base){.pointer = *pointer, .has_value = true, .value = lane->raw - into};
  }
  return (Base){0};
}
