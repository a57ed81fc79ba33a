#include "backend/analysis/threads/lanes.h"

#include "backend/values/variables.h"

void lanes_init(Lanes *lanes, const EvalContext *focus) {
  lanes_init_at(lanes, focus, focus->stack->thread.warp);
}

void lanes_init_at(Lanes *lanes, const EvalContext *focus, const Warp *warp) {
  Thread thread = focus->stack->thread;
  const bool has_focus = warp == thread.warp;
  *lanes = (Lanes){
      .valid = warp->valid, .focus = has_focus ? thread.lane : warp_leader(warp), .has_focus = has_focus};
  thread.warp = warp;
  EACH_LANE (lane, lanes->valid) {
    Stack *stack = &lanes->stacks[lane];
    thread.lane = lane;
    stack_init(stack, focus->stack->inspector, thread);
    const size_t frame = stack_matching_frame(stack, focus->stack, focus->frame);
    const bool is_elsewhere = frame == stack->frames.count;
    lanes->contexts[lane] = (EvalContext){.arena = focus->arena,
                                          .stack = stack,
                                          .frame = is_elsewhere ? 0 : frame,
                                          .hides_locals = is_elsewhere};
  }
}

void lanes_deinit(Lanes *lanes) {
  EACH_LANE (lane, lanes->valid) stack_deinit(&lanes->stacks[lane]);
}

const Type *lanes_type(const Lanes *lanes, const LaneValues *values) {
  EACH_LANE (lane, lanes->has_focus ? 0 : lanes->valid)
    if (values->of[lane].type->kind != TYPE_UNKNOWN) return values->of[lane].type;
  return values->of[lanes->focus].type;
}

// Lanes in different blocks of code can have different variables of one name.
static void keep_one_type(const Lanes *lanes, LaneValues *values) {
  const Type *type = lanes_type(lanes, values);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    Value *value = &values->of[lane];
    if (!has_lane(lanes->valid, lane))
      *value = value_unknown(type, UNKNOWN_NO_THREAD);
    else if (!type_is_scalar(type) && (value->type->kind != type->kind || value->type->size != type->size))
      *value = value_unknown(type, value->availability == KNOWN ? UNKNOWN_NOT_IN_SCOPE : value->availability);
  }
}

bool lanes_evaluate(const Lanes *lanes, const Expression *expression, LaneValues *values, Error *error) {
  EACH_LANE (lane, lanes->valid) {
    const bool is_focus = lanes->has_focus && lane == lanes->focus;
    Error ignored;
    if (expression_evaluate(&lanes->contexts[lane], expression, &values->of[lane],
                            is_focus ? error : &ignored) == EVALUATED)
      continue;
    if (is_focus) return false;
    values->of[lane] = value_unknown(&type_unknown, UNKNOWN_NOT_IN_SCOPE);
  }
  keep_one_type(lanes, values);
  return true;
}

void lanes_lookup(const Lanes *lanes, const char *name, LaneValues *values) {
  EACH_LANE (lane, lanes->valid)
    if (!lookup_name(&lanes->contexts[lane], name, &values->of[lane]))
      values->of[lane] = value_unknown(&type_unknown, UNKNOWN_NOT_IN_SCOPE);
  keep_one_type(lanes, values);
}

static SampleKind sample_kind(const Type *type, FormatLetter letter) {
  if (type->kind == TYPE_REFERENCE) type = type->target;
  if (type->kind == TYPE_POINTER) return SAMPLES_ADDRESS;
  if (type->kind == TYPE_FLOAT && (!letter || letter == FORMAT_FLOAT))
    return type->format == FLOAT_64 ? SAMPLES_DOUBLE : SAMPLES_FLOAT;
  if (type->kind != TYPE_INTEGER) return SAMPLES_TEXT;
  if (letter == FORMAT_FLOAT) return SAMPLES_FLOAT;
  return letter == FORMAT_HEX || letter == FORMAT_PADDED_HEX ? SAMPLES_HEX : SAMPLES_INTEGER;
}

// The summary takes the bits as the columns do, or it would give a range that no lane shows.
static Number number_as_shown(Number number, const Type *type, SampleKind kind, FormatLetter letter) {
  if (kind == SAMPLES_FLOAT && !number.is_real) {
    if (letter == FORMAT_FLOAT)
      number = number_from_bits(format_float_type(type), number_to_bits(type, number));
    return number_real(number_as_real(number));
  }
  const bool is_unsigned = kind == SAMPLES_HEX || (kind == SAMPLES_INTEGER && letter == FORMAT_UNSIGNED);
  if (letter == FORMAT_SIGNED || is_unsigned)
    number.integer = bits_extend((Bits)number.integer, (unsigned)(8 * type->size), letter == FORMAT_SIGNED);
  return number;
}

static LaneSample sample_of(const EvalContext *context, Value value, Format format, SampleKind kind) {
  value = value_unwrap(context, value);
  const bool is_scalar = type_is_scalar(value.type);
  if (is_scalar) value = value_prefetch(context, value);
  const Formatted formatted = format_value(context, value, format);
  LaneSample sample = {.availability = formatted.availability,
                       .text = formatted.text,
                       .has_non_finite = formatted.has_non_finite,
                       .is_cut = formatted.is_cut};
  if (formatted.availability != KNOWN || kind == SAMPLES_TEXT || !is_scalar) return sample;
  value_number(context, value, &sample.number);
  sample.number = number_as_shown(sample.number, value.type, kind, format.letter);
  return sample;
}

void lanes_format(const Lanes *lanes, const LaneValues *values, Format format, LaneTexts *texts) {
  const SampleKind kind = sample_kind(lanes_type(lanes, values), format.letter);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    if (has_lane(lanes->valid, lane))
      texts->of[lane] = sample_of(&lanes->contexts[lane], values->of[lane], format, kind);
    else
      texts->of[lane] = (LaneSample){.availability = UNKNOWN_NO_THREAD, .text = ""};
  }
  AUTO_FREE const LanePattern summary = lane_pattern(texts->of, kind);
  texts->kind = kind;
  texts->summary = summary;
  texts->summary.text = arena_strdup(lanes->contexts[lanes->focus].arena, summary.text);
}
