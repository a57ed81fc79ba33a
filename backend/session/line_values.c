// The values to go beside the lines at and just above the stop. Each is read once, however many lines name
// it.
#include "backend/analysis/lines/line_terms.h"
#include "backend/analysis/threads/lanes.h"
#include "backend/session/tables.h"
#include "backend/target/read_cache.h"

// A path can cost a call of the driver in each lane, where a variable is mostly in a register that has been
// read already.
enum { MOST_VALUES = 32, MOST_PATHS = 8, RECORD_SCALARS = 4 };

// A lane that stands elsewhere may not have given the variables their values yet.
static LaneMask lanes_at_the_same_place(const Lanes *lanes) {
  const uint64_t pc = context_frame(&lanes->contexts[lanes->focus])->pc;
  LaneMask together = 0;
  EACH_LANE (lane, lanes->valid)
    if (!lanes->contexts[lane].hides_locals && context_frame(&lanes->contexts[lane])->pc == pc)
      together |= lane_bit(lane);
  return together;
}

static bool is_small(const Type *type) {
  if (type->kind == TYPE_REFERENCE) type = type->target;
  if (type->kind == TYPE_RECORD) return type->members->count && type->members->count <= RECORD_SCALARS;
  return type->kind != TYPE_ARRAY || type->is_packed;
}

// Returns false for one that has nothing to show.
static bool read_value(const Lanes *lanes, const LineTerm *term, LineValue *value) {
  Arena *arena = lanes->contexts[lanes->focus].arena;
  Error ignored;
  const Expression *expression = expression_parse(arena, term->text, &ignored);
  LaneValues values;
  if (!expression || expression_assigns(expression) || !lanes_evaluate(lanes, expression, &values, &ignored))
    return false;
  const Type *type = lanes_type(lanes, &values);
  if (!is_small(type)) return false;

  LaneTexts texts;
  lanes_format(lanes, &values, (Format){.most_scalars = RECORD_SCALARS}, &texts);
  const LaneSample *own = &texts.of[lanes->focus];
  if (own->is_cut) return false;
  // Where other lanes can be read, this one's address is the news.
  if (own->availability != KNOWN && (!term->is_path || own->availability == UNKNOWN_NOT_LIVE)) return false;
  const LanePhrase phrase = lane_phrase(arena, texts.of, texts.kind, lanes->focus);
  if (!phrase.text) return false;
  const bool is_plain_pointer = type->kind == TYPE_POINTER && phrase.is_uniform && own->number.integer;
  if (is_plain_pointer && term->is_parameter) return false;
  *value = (LineValue){.name = term->text, .is_path = term->is_path, .phrase = phrase};
  return true;
}

// The line that sets a value is the best for it, and then the nearer to the stop the better.
static void add_lines(Arena *arena, const LineTerms *terms, LineValue *value) {
  uint32_t *lines = ARENA_NEW(arena, uint32_t, terms->count);
  VEC_EACH (term, *terms)
    if (term->is_set && same_text(term->text, value->name)) lines[value->line_count++] = term->line;
  VEC_EACH (term, *terms)
    if (!term->is_set && same_text(term->text, value->name)) lines[value->line_count++] = term->line;
  value->lines = lines;
}

static bool is_first_of_its_text(const LineTerms *terms, const LineTerm *term) {
  for (const LineTerm *earlier = terms->items; earlier < term; earlier++)
    if (same_text(earlier->text, term->text)) return false;
  return true;
}

static LineValues read_values(const Lanes *lanes, const LineTerms *terms) {
  Arena *arena = lanes->contexts[lanes->focus].arena;
  LineValue *values = ARENA_NEW(arena, LineValue, MOST_VALUES);
  size_t count = 0, paths = 0;
  VEC_EACH (term, *terms) {
    if (count == MOST_VALUES) break;
    if (!is_first_of_its_text(terms, term) || (term->is_path && ++paths > MOST_PATHS)) continue;
    if (read_value(lanes, term, &values[count])) add_lines(arena, terms, &values[count++]);
  }
  return (LineValues){.items = values, .count = count};
}

LineValues line_values(const EvalContext *context, const SourceText *source, SourceLine stop,
                       uint32_t line_count) {
  if (!source || !line_count || !same_text(source->path, stop.file)) return (LineValues){0};
  AUTO_FREE const LineTerms terms =
      line_terms(context, source, stop.line - MIN(stop.line, line_count - 1), stop.line);
  if (!terms.count) return (LineValues){0};

  // Neighbouring lanes mostly read neighbouring memory, which the cache fetches in one call.
  Stack cached = *context->stack;
  cached.inspector.target = read_cache_create(cached.inspector.target);
  Lanes lanes;
  lanes_init(&lanes, &(EvalContext){.arena = context->arena, .stack = &cached, .frame = context->frame});
  const LaneMask all = lanes.valid;
  lanes.valid = lanes_at_the_same_place(&lanes);
  LineValues values = read_values(&lanes, &terms);
  values.source = source;
  values.stop_line = stop.line;
  lanes.valid = all;
  lanes_deinit(&lanes);
  target_destroy(cached.inspector.target);
  return values;
}
