#include "backend/analysis/threads/lane_pattern.h"

#include <math.h>

enum { MOST_EXCEPTIONS = 3 };

// value = base + step * lane
typedef struct {
  Number base, step;
  LaneMask fits;
} Line;

static bool is_zero(Number number) { return !number_is_true(number); }

static LaneMask lanes_with_text(const LaneSample *samples, LaneMask known, const char *text) {
  LaneMask lanes = 0;
  EACH_LANE (lane, known)
    if (strcmp(samples[lane].text, text) == 0) lanes |= lane_bit(lane);
  return lanes;
}

static bool lies_on(const Line *line, Number value, uint32_t lane, SampleKind kind) {
  if (!value.is_real)
    return (Bits)value.integer == (Bits)line->base.integer + (Bits)line->step.integer * lane;
  // Room for the rounding of the values, but never so much that a step could hide in it.
  const double scale = fabs(line->base.real) + fabs(line->step.real) * WARP_SIZE;
  const double slack = MIN(scale * (kind == SAMPLES_FLOAT ? 1e-6 : 1e-14), fabs(line->step.real) / 100);
  return fabs(value.real - (line->base.real + line->step.real * lane)) <= slack;
}

static Line line_through(const LaneSample *samples, LaneMask known, uint32_t a, uint32_t b, SampleKind kind) {
  const Number first = samples[a].number, second = samples[b].number;
  Line line = {.fits = 0};
  line.step = first.is_real ? number_real((second.real - first.real) / (b - a))
                            : number_integer((Integer)((Bits)second.integer - (Bits)first.integer) / (b - a));
  line.base = first.is_real ? number_real(first.real - line.step.real * a)
                            : number_integer((Integer)((Bits)first.integer - (Bits)line.step.integer * a));
  if (is_zero(line.step)) return line;
  EACH_LANE (lane, known)
    if (lies_on(&line, samples[lane].number, lane, kind)) line.fits |= lane_bit(lane);
  return line;
}

// With at most three exceptions, one of four disjoint pairs of lanes has none.
static Line best_line(const LaneSample *samples, LaneMask known, SampleKind kind) {
  Line best = {0};
  LaneMask left = known;
  for (int pair = 0; pair <= MOST_EXCEPTIONS && count_lanes(left) >= 2; pair++) {
    const uint32_t a = next_lane(left, 0), b = 31 - (uint32_t)__builtin_clz(left);
    const Line line = line_through(samples, known, a, b, kind);
    if (count_lanes(line.fits) > count_lanes(best.fits)) best = line;
    left &= ~(lane_bit(a) | lane_bit(b));
  }
  return best;
}

static Label coefficient(Number number, SampleKind kind) {
  if (number.is_real) return label_format("%.*g", kind == SAMPLES_FLOAT ? 6 : 14, number.real);
  return kind == SAMPLES_HEX && number.integer > 9 ? label_format("0x%lx", (uint64_t)number.integer)
                                                   : integer_label(number.integer, true);
}

static void add_line(Text *text, const Line *line, SampleKind kind) {
  const bool falls = number_as_real(line->step) < 0;
  const Number size = !falls               ? line->step
                      : line->step.is_real ? number_real(-line->step.real)
                                           : number_integer((Integer)(-(Bits)line->step.integer));
  const bool has_base =
      !is_zero(line->base) && (!line->base.is_real || fabs(line->base.real) > size.real * 1e-5);
  if (has_base)
    text_printf(text, "%s %c ", kind == SAMPLES_ADDRESS ? "base" : coefficient(line->base, kind).text,
                falls ? '-' : '+');
  else if (falls)
    text_add(text, "-");
  if (number_as_real(size) != 1)
    text_printf(text, "%s*", coefficient(size, kind == SAMPLES_HEX ? SAMPLES_INTEGER : kind).text);
  text_add(text, "lane");
}

// "lane 3", "lanes 3, 9" or "lanes 4-15"
static void add_lanes(Text *text, LaneMask lanes) {
  text_printf(text, "lane%s ", plural((uint64_t)count_lanes(lanes)));
  for (uint32_t first = next_lane(lanes, 0), last; first < WARP_SIZE; first = next_lane(lanes, last + 1)) {
    last = next_lane(~lanes, first) - 1;
    text_printf(text, "%s%u", first == next_lane(lanes, 0) ? "" : ", ", first);
    if (last > first) text_printf(text, last == first + 1 ? ", %u" : "-%u", last);
  }
}

typedef struct {
  uint32_t lowest, highest;
} Extremes;

static Extremes extremes_of(const LaneSample *samples, LaneMask finite) {
  Extremes ends = {.lowest = next_lane(finite, 0), .highest = next_lane(finite, 0)};
  EACH_LANE (lane, finite) {
    if (number_as_real(samples[lane].number) < number_as_real(samples[ends.lowest].number))
      ends.lowest = lane;
    if (number_as_real(samples[lane].number) > number_as_real(samples[ends.highest].number))
      ends.highest = lane;
  }
  return ends;
}

static void add_range(Text *text, const LaneSample *samples, LaneMask finite, LanePattern *pattern) {
  // The tallest blocks are left out, so that the lines of neighbouring rows do not touch.
  enum { LOWEST_BAR = 0x2581, BARS = 6 };
  const Extremes ends = extremes_of(samples, finite);
  const uint32_t lowest = ends.lowest, highest = ends.highest;
  text_printf(text, "%s to %s ", samples[lowest].text, samples[highest].text);
  pattern->bars_at = text->length;
  // Halved, so that the span of two huge doubles stays finite.
  const double low = number_as_real(samples[lowest].number) / 2,
               span = number_as_real(samples[highest].number) / 2 - low;
  for (uint32_t lane = next_lane(finite, 0); next_lane(finite, lane) < WARP_SIZE; lane++) {
    const double height = span > 0 ? (number_as_real(samples[lane].number) / 2 - low) / span : 0;
    text_add_codepoint(text,
                       has_lane(finite, lane) ? LOWEST_BAR + (uint32_t)lround(height * (BARS - 1)) : ' ');
    pattern->bar_count++;
  }
}

static bool is_good_fit(LaneMask fits, LaneMask known, int fewest) {
  return count_lanes(fits) >= fewest &&
         count_lanes(known & ~fits) <= MIN(MOST_EXCEPTIONS, count_lanes(known) / 4);
}

// The known lanes, sorted by what they have in common.
typedef struct {
  LaneMask commonest, finite;
  LaneMask firsts;  // the first with each text
  Line line;
} Likeness;

static Likeness likeness_of(const LaneSample *samples, LaneMask known, SampleKind kind) {
  LaneMask commonest = 0, finite = 0, firsts = 0;
  for (LaneMask left = known; left;) {
    const uint32_t first = next_lane(left, 0);
    const LaneMask alike = lanes_with_text(samples, left, samples[first].text);
    if (count_lanes(alike) > count_lanes(commonest)) commonest = alike;
    firsts |= lane_bit(first);
    left &= ~alike;
  }
  EACH_LANE (lane, known)
    if (kind != SAMPLES_TEXT && isfinite(number_as_real(samples[lane].number))) finite |= lane_bit(lane);
  return (Likeness){
      .commonest = commonest, .finite = finite, .firsts = firsts, .line = best_line(samples, finite, kind)};
}

static void add_known(Text *text, const LaneSample *samples, LaneMask known, SampleKind kind,
                      LanePattern *pattern) {
  const Likeness likeness = likeness_of(samples, known, kind);
  const LaneMask commonest = likeness.commonest, finite = likeness.finite, firsts = likeness.firsts;
  const Line line = likeness.line;
  const bool is_constant = is_good_fit(commonest, known, 1);
  pattern->has_non_finite = kind != SAMPLES_TEXT && finite != known && commonest != known;
  if (is_constant || is_good_fit(line.fits, known, 3)) {
    const LaneMask odd = known & ~(is_constant ? commonest : line.fits);
    if (is_constant)
      text_printf(text, "all %s", samples[next_lane(commonest, 0)].text);
    else
      add_line(text, &line, kind);
    pattern->is_constant = is_constant;
    pattern->has_exceptions = odd;
    if (!odd) return;
    text_add(text, ", except ");
    add_lanes(text, odd);
    if (odd & ~finite && kind != SAMPLES_TEXT)
      text_printf(text, " (%s)", samples[next_lane(odd & ~finite, 0)].text);
  } else if (finite) {
    if (known & ~finite)
      text_printf(text, "%s in %d lane%s; ", samples[next_lane(known & ~finite, 0)].text,
                  count_lanes(known & ~finite), plural((uint64_t)count_lanes(known & ~finite)));
    add_range(text, samples, finite, pattern);
  } else if (count_lanes(firsts) <= MOST_EXCEPTIONS && strlen(samples[next_lane(known, 0)].text) <= 24) {
    EACH_LANE (lane, firsts)
      text_printf(text, "%s%s in %d", text->length ? ", " : "", samples[lane].text,
                  count_lanes(lanes_with_text(samples, known, samples[lane].text)));
  } else {
    text_printf(text, "%d different values", count_lanes(firsts));
  }
}

static LaneMask lanes_that_are(const LaneSample *samples, Availability availability) {
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    if (samples[lane].availability == availability) lanes |= lane_bit(lane);
  return lanes;
}

LanePattern lane_pattern(const LaneSample samples[WARP_SIZE], SampleKind kind) {
  const LaneMask known = lanes_that_are(samples, KNOWN),
                 unknown = ~known & ~lanes_that_are(samples, UNKNOWN_NO_THREAD);
  Text text = {0};
  LanePattern pattern = {.has_unknown = unknown};
  if (known) add_known(&text, samples, known, kind, &pattern);
  if (unknown)
    text_printf(&text, "%s%s", known ? "; " : "",
                availability_text(samples[next_lane(unknown, 0)].availability));
  if (known && unknown)
    text_printf(&text, " in %d lane%s", count_lanes(unknown), plural((uint64_t)count_lanes(unknown)));
  pattern.text = text_take(&text);
  return pattern;
}

// Halved, so that the span of two huge doubles stays finite.
static double half_span(const LaneSample *samples, LaneMask finite) {
  const Extremes ends = extremes_of(samples, finite);
  return number_as_real(samples[ends.highest].number) / 2 - number_as_real(samples[ends.lowest].number) / 2;
}

// Among numbers that follow no rule, the lane that is far from all the others, or none.
static LaneMask far_lane(const LaneSample *samples, LaneMask finite) {
  enum { FEWEST_LANES = 8, FAR_SPANS = 50 };
  if (count_lanes(finite) < FEWEST_LANES) return 0;
  const Extremes ends = extremes_of(samples, finite);
  EACH_LANE (lane, lane_bit(ends.lowest) | lane_bit(ends.highest))
    if (half_span(samples, finite) / FAR_SPANS > half_span(samples, finite & ~lane_bit(lane)))
      return lane_bit(lane);
  return 0;
}

// "nan in lanes 3, 9 and 7 in lane 20"
static void add_own_values(Text *text, const LaneSample *samples, LaneMask lanes) {
  const LaneMask known = lanes & lanes_that_are(samples, KNOWN);
  for (LaneMask left = lanes; left;) {
    const uint32_t first = next_lane(left, 0);
    const bool is_known = has_lane(known, first);
    const LaneMask alike = is_known ? lanes_with_text(samples, known, samples[first].text) : lanes & ~known;
    text_printf(text, "%s%s in ", left == lanes ? "" : " and ",
                is_known ? samples[first].text : "unreadable");
    add_lanes(text, alike);
    left &= ~alike;
  }
}

// Words what most lanes have, and returns those that it speaks for.
static LaneMask add_rule(Text *text, const LaneSample *samples, LaneMask known, SampleKind kind,
                         uint32_t focus) {
  const Likeness likeness = likeness_of(samples, known, kind);
  if (is_good_fit(likeness.commonest, known, 1)) {
    text_add(text, samples[next_lane(likeness.commonest, 0)].text);
    return likeness.commonest;
  }
  if (is_good_fit(likeness.line.fits, known, 3)) {
    add_line(text, &likeness.line, kind == SAMPLES_ADDRESS ? SAMPLES_HEX : kind);
    return likeness.line.fits;
  }
  const uint32_t own = has_lane(known, focus) ? focus : next_lane(known, 0);
  if (!likeness.finite) {
    add_own_values(text, samples, lane_bit(own));
    text_printf(text, " (%d different values)", count_lanes(likeness.firsts));
    return known;
  }
  const LaneMask usual = likeness.finite & ~far_lane(samples, likeness.finite);
  const Extremes ends = extremes_of(samples, usual);
  text_add(text, samples[ends.lowest].text);
  if (ends.highest == ends.lowest) return usual;
  text_printf(text, " to %s", samples[ends.highest].text);
  if (usual == known) text_printf(text, " (%s in lane %u)", samples[own].text, own);
  return usual;
}

LanePhrase lane_phrase(Arena *arena, const LaneSample samples[WARP_SIZE], SampleKind kind, uint32_t focus) {
  const LaneMask known = lanes_that_are(samples, KNOWN),
                 present = ~lanes_that_are(samples, UNKNOWN_NO_THREAD);
  if (!known) return (LanePhrase){0};
  AUTO_FREE Text text = {0}, brief = {0};
  const LaneMask odd = present & ~add_rule(&text, samples, known, kind, focus);
  if (odd) text_add(&text, ", but ");
  add_own_values(&text, samples, odd);
  add_own_values(&brief, samples, lane_bit(!odd || has_lane(odd, focus) ? focus : next_lane(odd, 0)));
  return (LanePhrase){.text = arena_strdup(arena, text.data),
                      .brief = arena_strdup(arena, brief.length < text.length ? brief.data : text.data),
                      .is_uniform = lanes_with_text(samples, known, samples[focus].text) == present,
                      .has_odd_lane = odd,
                      .has_unknown = known != present};
}
