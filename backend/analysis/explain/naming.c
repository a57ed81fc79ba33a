#include "backend/analysis/explain/naming.h"

#include <ctype.h>

#include "backend/values/variables.h"

static bool is_word_character(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

// 2 if the line indexes or follows the name, 1 if it only has it.
static int mention_of(const char *name, const char *line) {
  int best = 0;
  for (const char *at = line; at && (at = strstr(at, name)); at++) {
    const char *after = at + strlen(name);
    if ((at > line && is_word_character(at[-1])) || is_word_character(*after)) continue;
    best = MAX(best, *after == '[' || starts_with(after, "->") || (at > line && at[-1] == '*') ? 2 : 1);
  }
  return best;
}

typedef struct {
  const LaneAccess *own, *sound;  // the lane's address, and one that is in bounds or NULL
  const char *line;
  NamedValue best;
  uint64_t base, distance;
  int mention;
} Search;

// Where the variable points, in the terms in which the instruction has its addresses.
static bool base_of(const Search *search, const EvalContext *context, Value value, uint64_t *base) {
  Address place = value.address;
  Bits bits = 0;
  if (value.type->kind == TYPE_POINTER) {
    if (value_bits(context, value, &bits) != KNOWN) return false;
    place = value_resolve_pointer(context, value.type, (uint64_t)bits);
  } else if (value.type->kind != TYPE_ARRAY || value.availability != KNOWN ||
             value.storage != STORED_IN_MEMORY) {
    return false;
  } else if (place.space == SPACE_GENERIC) {
    place =
        value_resolve_pointer(context, type_pointer(context->arena, &type_void, SPACE_GENERIC), place.offset);
  }
  *base = place.offset;
  const LaneAccess *guides[] = {search->sound ? search->sound : search->own, search->own};
  const bool is_in_window = place.space == SPACE_SHARED || place.space == SPACE_LOCAL;
  for (size_t i = 0; i < COUNT_OF(guides); i++) {
    const Space space = guides[i]->place.space;
    if (is_in_window && space == place.space) *base += guides[i]->raw - guides[i]->place.offset;
    if (is_in_window ? space == place.space : space == SPACE_GLOBAL || space == SPACE_GENERIC) return true;
  }
  return !is_in_window && search->own->raw >> 32;
}

static uint64_t gap(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

static void consider(Search *search, const EvalContext *context, NamedValue variable) {
  enum { FURTHEST_UNMENTIONED = 1 << 20 };
  uint64_t base;
  variable.value = value_unwrap(context, variable.value);
  if (!base_of(search, context, variable.value, &base) || !variable.value.type->target->size) return;
  const bool is_array = variable.value.type->kind == TYPE_ARRAY;
  uint64_t distance = gap(search->own->raw, base);
  if (search->sound && search->sound->raw >= base &&
      (!is_array || search->sound->raw - base < variable.value.type->size))
    distance = MIN(distance, search->sound->raw - base);
  const int mention = mention_of(variable.name, search->line);
  if (!mention && distance > FURTHEST_UNMENTIONED) return;
  if (search->best.name &&
      (mention != search->mention ? mention < search->mention : distance >= search->distance))
    return;
  *search = (Search){search->own, search->sound, search->line, variable, base, distance, mention};
}

static Naming spell(const Search *search) {
  const Type *type = search->best.value.type;
  const int64_t offset = (int64_t)(search->own->raw - search->base);
  const bool is_array = type->kind == TYPE_ARRAY;
  Naming naming = {.variable = label_format("%s", search->best.name),
                   .count = is_array ? type->count : 0,
                   .has_rows = is_array && type->target->kind == TYPE_ARRAY,
                   .is_null = !is_array && !search->base};
  AUTO_FREE Text element = {0};
  text_add(&element, search->best.name);
  int64_t rest = offset;
  for (; type == search->best.value.type || type->kind == TYPE_ARRAY; type = type->target) {
    const int64_t size = (int64_t)MAX(type->target->size, 1), index = rest / size - (rest % size < 0);
    text_printf(&element, "[%ld]", index);
    rest -= index * size;
  }
  naming.is_between_elements = rest && type->kind != TYPE_RECORD;
  const bool is_plain_pointee =
      !is_array && offset >= 0 && (uint64_t)offset < search->best.value.type->target->size;
  naming.element =
      is_plain_pointee ? label_format("*%s", search->best.name) : label_format("%s", element.data);
  return naming;
}

Naming name_address(const CodeAnalysis *analysis, Thread thread, const Access *access, const char *line) {
  Search search = {.own = &access->lanes[thread.lane], .line = line};
  for (const LaneAccess *lane = access->lanes; lane < access->lanes + WARP_SIZE; lane++)
    if (lane->verdict == LANE_VALID && (!search.sound || lane->raw < search.sound->raw)) search.sound = lane;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  enum { MOST_FRAMES = 8 };
  for (EvalContext context = {arena, &stack, 0, false}; context.frame < MIN(stack.frames.count, MOST_FRAMES);
       context.frame++) {
    // A library's frame would offer the kernel's parameters by number, where its caller has their names.
    if (!frame_has_debug_info(&context) && context.frame + 1 < MIN(stack.frames.count, MOST_FRAMES)) continue;
    AUTO_FREE NamedValues variables = frame_variables(&context), shared = shared_variables(&context);
    VEC_EACH (variable, variables) consider(&search, &context, *variable);
    VEC_EACH (variable, shared) consider(&search, &context, *variable);
  }
  return search.best.name ? spell(&search) : (Naming){.count = 0};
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
