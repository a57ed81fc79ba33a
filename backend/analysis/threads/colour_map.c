#include "backend/analysis/threads/colour_map.h"

#include <math.h>

// While threads are sorted, a class's slot is its kind, or for ranges and names one of those after the kinds.
enum {
  FIRST_RANGE = CLASS_KIND_COUNT,
  FIRST_NAME = FIRST_RANGE + RANGE_COUNT,
  SLOT_COUNT = FIRST_NAME + MOST_NAMED_CLASSES,
  MOST_PROBES = 2039,
  FENCE_SPREADS = 3,
  RARE_ONE_IN = 20
};

typedef struct {
  double low, high;
} Span;

typedef struct {
  const Samples *samples;
  size_t count;
  bool has_ranges;
  Span fence, usual, spans[SLOT_COUNT];
  uint8_t *label_slots;
  ColourClass classes[SLOT_COUNT];
} Sorter;

// Where a slot or a label comes in some order.
typedef struct {
  uint32_t id, level;
  uint64_t threads;
} Standing;

static const Span no_span = {INFINITY, -INFINITY};

static void widen(Span *span, double number) {
  *span = (Span){MIN(span->low, number), MAX(span->high, number)};
}

static bool is_resident(const Sorter *sorter, size_t at) {
  return has_lane(sorter->samples->gpu->warps[at / WARP_SIZE].valid, at % WARP_SIZE);
}

static int compare_numbers(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

static int compare_standings(const void *left, const void *right) {
  const Standing *a = left, *b = right;
  if (a->level != b->level) return COMPARE(a->level, b->level);
  return a->threads != b->threads ? COMPARE(b->threads, a->threads) : COMPARE(a->id, b->id);
}

// One wild number must not squeeze all the others into a single range, so those far from the middle half are
// set apart.
static void measure(Sorter *sorter) {
  const Samples *samples = sorter->samples;
  size_t total = 0, seen = 0;
  for (size_t at = 0; at < sorter->count; at++) {
    total += samples->marks[at] >= MARK_NUMBER;
    sorter->has_ranges |= samples->marks[at] == MARK_NUMBER;
  }
  if (!sorter->has_ranges) return;
  // An odd stride does not fall in step with the lanes.
  const size_t stride = total / MOST_PROBES | 1;
  AUTO_FREE VEC(double) probes = {0};
  for (size_t at = 0; at < sorter->count; at++)
    if (samples->marks[at] >= MARK_NUMBER && seen++ % stride == 0) VEC_PUSH(probes, samples->numbers[at]);
  if (!probes.count) return;
  VEC_SORT(probes, compare_numbers);
  const double low = probes.items[probes.count / 4], high = probes.items[probes.count * 3 / 4];
  sorter->fence = (Span){low - FENCE_SPREADS * (high - low), high + FENCE_SPREADS * (high - low)};
  for (size_t at = 0; at < sorter->count; at++)
    if (samples->marks[at] >= MARK_NUMBER && samples->numbers[at] >= sorter->fence.low &&
        samples->numbers[at] <= sorter->fence.high)
      widen(&sorter->usual, samples->numbers[at]);
}

static void rank_labels(Sorter *sorter) {
  const Samples *samples = sorter->samples;
  const size_t count = samples->labels.count;
  AUTO_FREE Standing *order = xcalloc(count + 1, sizeof *order);
  for (uint32_t at = 0; at < count; at++) order[at].id = at;
  for (size_t at = 0; at < sorter->count; at++)
    if (samples->marks[at] >= MARK_LABELLED && is_resident(sorter, at))
      order[samples->marks[at] - MARK_LABELLED].threads++;
  sort_items(order, count, sizeof *order, compare_standings);
  for (uint32_t at = 0; at < count; at++) {
    sorter->label_slots[order[at].id] = (uint8_t)(at < MOST_NAMED_CLASSES ? FIRST_NAME + at : CLASS_OTHERS);
    if (at < MOST_NAMED_CLASSES)
      sorter->classes[FIRST_NAME + at] =
          (ColourClass){.kind = CLASS_NAMED, .step = at, .label = samples->labels.items[order[at].id]};
  }
}

static uint32_t range_of(Span all, double number) {
  // Halves, since the span of two doubles can overflow.
  const double width = all.high / 2 - all.low / 2;
  const double part = width > 0 ? (number / 2 - all.low / 2) / width * RANGE_COUNT : 0;
  return (uint32_t)CLAMP(part, 0, RANGE_COUNT - 1);
}

static uint8_t slot_of_number(const Sorter *sorter, double number) {
  if (number < sorter->fence.low) return CLASS_LOW;
  if (number > sorter->fence.high) return CLASS_HIGH;
  return (uint8_t)(FIRST_RANGE + range_of(sorter->usual, number));
}

static uint8_t slot_of(Sorter *sorter, size_t at) {
  static const uint8_t plain[] = {CLASS_PENDING, CLASS_INACTIVE, CLASS_FALSE, CLASS_TRUE,
                                  CLASS_UNKNOWN, CLASS_INFINITE, CLASS_NAN};
  const uint32_t mark = sorter->samples->marks[at];
  if (!is_resident(sorter, at)) return CLASS_ABSENT;
  if (mark < MARK_NUMBER) return plain[mark];
  if (!sorter->has_ranges) return sorter->label_slots[mark - MARK_LABELLED];
  const double number = sorter->samples->numbers[at];
  const uint8_t slot = slot_of_number(sorter, number);
  widen(&sorter->spans[slot], number);
  return slot;
}

// A real has as many digits as it takes to tell the ranges of `all` apart.
static Label number_label(double number, Scale scale, Span all) {
  enum { MOST_DIGITS = 17 };
  if (scale == SCALE_ADDRESS && number >= 0 && number < 0x1p64)
    return label_format("0x%lx", (uint64_t)number);
  if (scale == SCALE_INTEGER) return label_format("%.0f", number);
  int digits = fabs(number) >= 1e3 && fabs(number) < 1e7 ? 7 : 4;
  const double width = (all.high - all.low) / RANGE_COUNT;
  while (width > 0 && digits < MOST_DIGITS && fabs(number) / pow(10, digits - 1) > width) digits++;
  return label_format("%.*g", digits, number);
}

static void label_span(Arena *arena, Span span, Scale scale, Span all, ColourClass *colour_class) {
  const Label low = number_label(span.low, scale, all), high = number_label(span.high, scale, all);
  const bool is_one_number = span.low == span.high;
  colour_class->label =
      is_one_number ? arena_strdup(arena, low.text) : arena_format(arena, "%s..%s", low.text, high.text);
  colour_class->brief = colour_class->label;
  if (colour_class->kind == CLASS_RANGE && !is_one_number)
    colour_class->brief = arena_format(arena, "%s..", low.text);
}

static void label_ends(ColourMap *colour_map, Span all) {
  colour_map->lowest = arena_strdup(colour_map->arena, number_label(all.low, colour_map->scale, all).text);
  colour_map->highest = arena_strdup(colour_map->arena, number_label(all.high, colour_map->scale, all).text);
}

static void label_class(const Sorter *sorter, Arena *arena, uint32_t slot, ColourClass *colour_class) {
  static const char *const fixed[SLOT_COUNT] = {
      [CLASS_ABSENT] = "not resident", [CLASS_PENDING] = "not read", [CLASS_INACTIVE] = "inactive",
      [CLASS_FALSE] = "false",         [CLASS_OTHERS] = "others",    [CLASS_UNKNOWN] = "unknown",
      [CLASS_TRUE] = "true",           [CLASS_INFINITE] = "inf",     [CLASS_NAN] = "nan"};
  if (fixed[slot] || slot >= FIRST_NAME) {
    colour_class->label = fixed[slot] ? fixed[slot] : arena_strdup(arena, colour_class->label);
    colour_class->brief = colour_class->label;
    return;
  }
  const Span span = sorter->spans[slot];
  label_span(arena, span, sorter->samples->scale, slot >= FIRST_RANGE ? sorter->usual : no_span,
             colour_class);
}

static bool stands_out(const Sorter *sorter, const ColourClass *colour_class, uint64_t total) {
  const uint64_t commonest_name = sorter->classes[FIRST_NAME].threads;
  if (colour_class->kind == CLASS_NAMED) return colour_class->threads < commonest_name;
  if (colour_class->kind == CLASS_UNKNOWN) return colour_class->threads < total;
  return colour_class->kind > CLASS_NAMED;
}

// Unknown threads hide the usual ones that share their cell, but not the rare ones.
static uint32_t level_of(const ColourClass *colour_class, uint64_t total) {
  if (colour_class->kind != CLASS_NAMED && colour_class->kind != CLASS_OTHERS)
    return 2 * (colour_class->kind == CLASS_HIGH ? CLASS_LOW : colour_class->kind);
  return colour_class->threads * RARE_ONE_IN <= total ? 2 * CLASS_UNKNOWN + 1 : 2 * CLASS_NAMED;
}

// Fills in the colour map's classes, and which of them each slot has become. Within a level the rarer comes
// later, and among ranges the higher.
static void order_classes(const Sorter *sorter, ColourMap *colour_map, uint8_t renamed[SLOT_COUNT]) {
  Standing order[SLOT_COUNT];
  uint64_t total = 0;
  for (uint32_t slot = 1; slot < SLOT_COUNT; slot++) total += sorter->classes[slot].threads;
  for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
    if (!slot || sorter->classes[slot].threads)
      order[colour_map->class_count++] =
          (Standing){slot, level_of(&sorter->classes[slot], total),
                     sorter->classes[slot].kind == CLASS_RANGE ? 0 : sorter->classes[slot].threads};
  sort_items(order, colour_map->class_count, sizeof *order, compare_standings);
  ColourClass *classes = ARENA_NEW(colour_map->arena, ColourClass, colour_map->class_count);
  for (size_t at = 0; at < colour_map->class_count; at++) {
    ColourClass *colour_class = &classes[at];
    *colour_class = sorter->classes[order[at].id];
    label_class(sorter, colour_map->arena, order[at].id, colour_class);
    colour_class->is_odd = stands_out(sorter, colour_class, total);
    renamed[order[at].id] = (uint8_t)at;
  }
  colour_map->classes = classes;
}

const ColourMap *colour_map_create(const Samples *samples, const char *name) {
  const GpuState *gpu = samples->gpu;
  AUTO_FREE uint8_t *label_slots = xcalloc(samples->labels.count + 1, 1);
  Sorter sorter = {
      .samples = samples, .count = gpu->warp_count * WARP_SIZE, .usual = no_span, .label_slots = label_slots};
  for (uint32_t slot = 0; slot < FIRST_NAME; slot++) {
    sorter.classes[slot] = slot < FIRST_RANGE
                               ? (ColourClass){.kind = slot}
                               : (ColourClass){.kind = CLASS_RANGE, .step = slot - FIRST_RANGE};
    sorter.spans[slot] = no_span;
  }
  if (samples->numbers) measure(&sorter);
  if (!sorter.has_ranges) rank_labels(&sorter);

  Arena *arena = arena_create();
  arena_hold(arena, gpu->arena);
  uint8_t *lanes = ARENA_NEW(arena, uint8_t, sorter.count),
          *warps = ARENA_NEW(arena, uint8_t, gpu->warp_count);
  ColourMap *colour_map = ARENA_NEW(arena, ColourMap, 1);
  *colour_map = (ColourMap){
      .arena = arena, .gpu = gpu, .name = arena_strdup(arena, name), .lanes = lanes, .warps = warps};
  for (size_t at = 0; at < sorter.count; at++) {
    lanes[at] = slot_of(&sorter, at);
    sorter.classes[lanes[at]].threads++;
  }
  uint8_t renamed[SLOT_COUNT] = {0};
  order_classes(&sorter, colour_map, renamed);
  for (size_t at = 0; at < sorter.count; at++) {
    lanes[at] = renamed[lanes[at]];
    warps[at / WARP_SIZE] = MAX(warps[at / WARP_SIZE], lanes[at]);
  }
  if (sorter.has_ranges) {
    colour_map->numbers = arena_copy(arena, samples->numbers, sorter.count, sizeof(double));
    colour_map->scale = samples->scale;
    label_ends(colour_map, sorter.usual);
  }
  return colour_map;
}

const ColourMap *colour_map_refit(const ColourMap *whole, size_t first, size_t count) {
  Arena *arena = arena_create();
  arena_hold(arena, whole->arena);
  const uint8_t *old_lanes = whole->lanes + first * WARP_SIZE;
  const double *numbers = whole->numbers + first * WARP_SIZE;
  const size_t lane_count = count * WARP_SIZE;
  Span all = no_span, spans[RANGE_COUNT] = {no_span, no_span, no_span, no_span};
  for (size_t at = 0; at < lane_count; at++)
    if (whole->classes[old_lanes[at]].kind == CLASS_RANGE) widen(&all, numbers[at]);

  // Every range gets a place, at which the whole's ranges were. The classes after those move up.
  ColourClass *classes = ARENA_NEW(arena, ColourClass, whole->class_count + RANGE_COUNT);
  uint8_t renamed[SLOT_COUNT] = {0}, first_range = 0, class_count = 0;
  for (size_t at = 0; at < whole->class_count; at++) {
    if (whole->classes[at].kind != CLASS_RANGE) {
      renamed[at] = class_count;
      classes[class_count] = whole->classes[at];
      classes[class_count++].threads = 0;
    } else if (!first_range) {
      first_range = class_count;
      for (uint32_t step = 0; step < RANGE_COUNT; step++)
        classes[class_count++] = (ColourClass){.kind = CLASS_RANGE, .step = step};
    }
  }

  uint8_t *lanes = ARENA_NEW(arena, uint8_t, lane_count);
  for (size_t at = 0; at < lane_count; at++) {
    lanes[at] = renamed[old_lanes[at]];
    if (whole->classes[old_lanes[at]].kind == CLASS_RANGE) {
      const uint32_t step = range_of(all, numbers[at]);
      widen(&spans[step], numbers[at]);
      lanes[at] = (uint8_t)(first_range + step);
    }
    classes[lanes[at]].threads++;
  }
  for (ColourClass *each = classes; each < classes + class_count; each++)
    if (each->kind == CLASS_RANGE && each->threads)
      label_span(arena, spans[each->step], whole->scale, all, each);
  ColourMap *part = ARENA_NEW(arena, ColourMap, 1);
  *part = (ColourMap){.arena = arena,
                      .gpu = whole->gpu,
                      .name = whole->name,
                      .classes = classes,
                      .class_count = class_count,
                      .lanes = lanes,
                      .scale = whole->scale};
  if (all.low <= all.high) label_ends(part, all);
  return part;
}

static size_t position_of(const ColourMap *colour_map, Thread thread) {
  return (size_t)(thread.warp - colour_map->gpu->warps) * WARP_SIZE + thread.lane;
}

static Thread thread_at(const ColourMap *colour_map, size_t at) {
  return gpu_state_thread(colour_map->gpu, &colour_map->gpu->warps[at / WARP_SIZE], at % WARP_SIZE);
}

uint8_t colour_map_class(const ColourMap *colour_map, Thread thread) {
  return thread.warp ? colour_map->lanes[position_of(colour_map, thread)] : 0;
}

Thread colour_map_oddest(const ColourMap *colour_map, size_t first, size_t count) {
  size_t best = first * WARP_SIZE;
  for (size_t at = best; at < (first + count) * WARP_SIZE; at++)
    if (colour_map->lanes[at] > colour_map->lanes[best]) best = at;
  return count ? thread_at(colour_map, best) : (Thread){0};
}

// The first lane from `from` on that starts a run of this class, or none.
static Thread next_run(const ColourMap *colour_map, size_t colour_class, size_t from) {
  for (size_t at = from; at < colour_map->gpu->warp_count * WARP_SIZE; at++) {
    if (colour_map->lanes[at] != colour_class) continue;
    if (at % WARP_SIZE == 0 || colour_map->lanes[at - 1] != colour_class) return thread_at(colour_map, at);
  }
  return (Thread){0};
}

Thread colour_map_next_odd(const ColourMap *colour_map, Thread after) {
  const size_t first_class = after.warp ? colour_map_class(colour_map, after) : colour_map->class_count - 1;
  for (size_t colour_class = first_class; colour_class; colour_class--) {
    if (!colour_map->classes[colour_class].is_odd) continue;
    const bool goes_on = after.warp && colour_class == first_class;
    const Thread next = next_run(colour_map, colour_class, goes_on ? position_of(colour_map, after) + 1 : 0);
    if (next.warp) return next;
  }
  return (Thread){0};
}
