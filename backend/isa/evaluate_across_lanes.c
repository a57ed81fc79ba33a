// Shuffles, votes and reductions, whose results come from other lanes of the warp.
#include "backend/isa/evaluation.h"

static uint64_t source_in_lane(Evaluation *evaluation, size_t source, uint32_t lane) {
  Evaluation other = *evaluation;
  other.lane = lane;
  const bool is_predicate = source_operand(evaluation, source)->is_predicate;
  const uint64_t value = is_predicate ? source_predicate(&other, source) : source_integer(&other, source);
  evaluation->is_known = other.is_known;
  return value;
}

static bool takes_part(Evaluation *evaluation, uint32_t lane) {
  bool holds = false;
  evaluation->is_known =
      evaluation->is_known && interpret_guard(evaluation->instruction, evaluation->state, lane, &holds);
  return holds;
}

// The active lanes whose guard holds.
static LaneMask participants(Evaluation *evaluation) {
  LaneMask lanes = 0;
  if (!evaluation->state->active) give_up(evaluation);
  EACH_LANE (lane, evaluation->state->active)
    if (takes_part(evaluation, lane)) lanes |= lane_bit(lane);
  return lanes;
}

// The last source has a limit in its low byte. In the next, it has a mask of the bits of a lane's number that
// pick its segment of the warp. A lane whose partner lies beyond the limit keeps its own value.
static void shuffle(Evaluation *evaluation) {
  const uint64_t control = source_integer(evaluation, 2);
  const int lane = (int)evaluation->lane, given = (int)(source_integer(evaluation, 1) % WARP_SIZE);
  const int segment = (int)((control >> 8) % WARP_SIZE), first = lane & segment;
  const int limit = first | ((int)(control % WARP_SIZE) & ~segment);

  int partner = first | (given & ~segment);
  if (has_modifier(evaluation, MODIFIER_UP)) partner = lane - given;
  if (has_modifier(evaluation, MODIFIER_DOWN)) partner = lane + given;
  if (has_modifier(evaluation, MODIFIER_BUTTERFLY)) partner = lane ^ given;
  const bool is_in_range = has_modifier(evaluation, MODIFIER_UP) ? partner >= limit : partner <= limit;
  const uint32_t from = (uint32_t)(is_in_range ? partner : lane);

  // What a lane that takes no part gives is undefined.
  const LaneMask active = evaluation->state->active;
  if ((active && !has_lane(active, from)) || !takes_part(evaluation, from)) give_up(evaluation);
  set_data_result(evaluation, source_in_lane(evaluation, 0, from));
  set_predicate_result(evaluation, 0, is_in_range);
}

static void vote(Evaluation *evaluation) {
  const LaneMask voters = participants(evaluation);
  LaneMask ayes = 0;
  EACH_LANE (lane, voters)
    if (source_in_lane(evaluation, 0, lane)) ayes |= lane_bit(lane);
  bool outcome = !ayes || ayes == voters;
  if (has_modifier(evaluation, MODIFIER_ALL)) outcome = ayes == voters;
  if (has_modifier(evaluation, MODIFIER_ANY)) outcome = ayes;
  set_data_result(evaluation, ayes);
  set_predicate_result(evaluation, 0, outcome);
}

static int64_t reduce_two(const Evaluation *evaluation, int64_t a, int64_t b) {
  if (has_modifier(evaluation, MODIFIER_SUM)) return a + b;
  if (has_modifier(evaluation, MODIFIER_MINIMUM)) return MIN(a, b);
  if (has_modifier(evaluation, MODIFIER_MAXIMUM)) return MAX(a, b);
  if (has_modifier(evaluation, MODIFIER_OR)) return a | b;
  if (has_modifier(evaluation, MODIFIER_XOR)) return a ^ b;
  return a & b;
}

static void reduce(Evaluation *evaluation) {
  const DataType type = modifiers_type(&evaluation->instruction->modifiers, false, DATA_U32);
  const LaneMask lanes = participants(evaluation);
  int64_t result = 0;
  EACH_LANE (lane, lanes) {
    const int64_t value = (int64_t)data_extend(source_in_lane(evaluation, 0, lane), type);
    result = lane == next_lane(lanes, 0) ? value : reduce_two(evaluation, result, value);
  }
  set_data_result(evaluation, (uint64_t)result);
}

static void match(Evaluation *evaluation) {
  const LaneMask lanes = participants(evaluation);
  const uint64_t own = source_integer(evaluation, 0);
  LaneMask equal = 0;
  EACH_LANE (lane, lanes)
    if (source_in_lane(evaluation, 0, lane) == own) equal |= lane_bit(lane);
  if (has_modifier(evaluation, MODIFIER_ALL)) {
    set_predicate_result(evaluation, 0, equal == lanes);
    if (equal != lanes) equal = 0;
  }
  set_data_result(evaluation, equal);
}

bool evaluate_across_lanes(Evaluation *evaluation) {
  switch (instruction_operation(evaluation->instruction)) {
    case OPERATION_SHUFFLE: shuffle(evaluation); return true;
    case OPERATION_VOTE: vote(evaluation); return true;
    case OPERATION_REDUCE: reduce(evaluation); return true;
    case OPERATION_MATCH: match(evaluation); return true;
    default: return false;
  }
}
