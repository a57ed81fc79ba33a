#include "backend/analysis/painting.h"

#include <math.h>

#include "backend/analysis/samples.h"

// While threads are sorted, a tone's slot is its kind, or for ranges and names one of those after the kinds.
enum {
  FIRST_RANGE = TONE_KIND_COUNT,
  FIRST_NAME = FIRST_RANGE + RANGE_COUNT,
  SLOT_COUNT = FIRST_NAME + MOST_NAMED_TONES,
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
  Tone tones[SLOT_COUNT];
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
    sorter->label_slots[order[at].id] = (uint8_t)(at < MOST_NAMED_TONES ? FIRST_NAME + at : TONE_OTHERS);
    if (at < MOST_NAMED_TONES)
      sorter->tones[FIRST_NAME + at] =
          (Tone){.kind = TONE_NAMED, .step = at, .label = samples->labels.items[order[at].id]};
  }
}

static uint8_t slot_of(Sorter *sorter, size_t at) {
  static const uint8_t plain[] = {TONE_PENDING, TONE_INACTIVE, TONE_FALSE, TONE_TRUE,
                                  TONE_UNKNOWN, TONE_INFINITE, TONE_NAN};
  const uint32_t mark = sorter->samples->marks[at];
  if (!is_resident(sorter, at)) return TONE_ABSENT;
  if (mark < MARK_NUMBER) return plain[mark];
  if (!sorter->has_ranges) return sorter->label_slots[mark - MARK_LABELLED];
  // Halves, since the span of two doubles can overflow.
  const double number = sorter->samples->numbers[at], width = sorter->usual.high / 2 - sorter->usual.low / 2;
  const double part = width > 0 ? (number / 2 - sorter->usual.low / 2) / width * RANGE_COUNT : 0;
  const uint8_t slot = number < sorter->fence.low ? TONE_LOW
                       : number > sorter->fence.high
                           ? TONE_HIGH
                           : (uint8_t)(FIRST_RANGE + (int)CLAMP(part, 0, RANGE_COUNT - 1));
  widen(&sorter->spans[slot], number);
  return slot;
}

static Label number_label(double number, Scale scale) {
  if (scale == SCALE_ADDRESS && number >= 0 && number < 0x1p64)
    return label_format("0x%lx", (uint64_t)number);
  if (scale == SCALE_INTEGER) return label_format("%.0f", number);
  return label_format("%.*g", fabs(number) >= 1e3 && fabs(number) < 1e7 ? 7 : 4, number);
}

static const char *tone_label(const Sorter *sorter, Arena *arena, uint32_t slot) {
  static const char *const fixed[SLOT_COUNT] = {
      [TONE_ABSENT] = "not resident", [TONE_PENDING] = "not read", [TONE_INACTIVE] = "inactive",
      [TONE_FALSE] = "false",         [TONE_OTHERS] = "others",    [TONE_UNKNOWN] = "unknown",
      [TONE_TRUE] = "true",           [TONE_INFINITE] = "inf",     [TONE_NAN] = "nan"};
  if (fixed[slot]) return fixed[slot];
  if (slot >= FIRST_NAME) return arena_strdup(arena, sorter->tones[slot].label);
  const Span span = sorter->spans[slot];
  const Label low = number_label(span.low, sorter->samples->scale),
              high = number_label(span.high, sorter->samples->scale);
  return span.low == span.high ? arena_strdup(arena, low.text)
                               : arena_format(arena, "%s..%s", low.text, high.text);
}

// Unknown threads hide the usual ones that share their cell, but not the rare ones.
static uint32_t level_of(const Tone *tone, uint64_t total) {
  if (tone->kind != TONE_NAMED && tone->kind != TONE_OTHERS)
    return 2 * (tone->kind == TONE_HIGH ? TONE_LOW : tone->kind);
  return tone->threads * RARE_ONE_IN <= total ? 2 * TONE_UNKNOWN + 1 : 2 * TONE_NAMED;
}

// Fills in the painting's tones, and which of them each slot has become. Within a level the rarer comes
// later, and among ranges the higher.
static void order_tones(const Sorter *sorter, Painting *painting, uint8_t renamed[SLOT_COUNT]) {
  Standing order[SLOT_COUNT];
  uint64_t total = 0;
  for (uint32_t slot = 1; slot < SLOT_COUNT; slot++) total += sorter->tones[slot].threads;
  for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
    if (!slot || sorter->tones[slot].threads)
      order[painting->tone_count++] =
          (Standing){slot, level_of(&sorter->tones[slot], total),
                     sorter->tones[slot].kind == TONE_RANGE ? 0 : sorter->tones[slot].threads};
  sort_items(order, painting->tone_count, sizeof *order, compare_standings);
  Tone *tones = ARENA_NEW(painting->arena, Tone, painting->tone_count);
  for (size_t at = 0; at < painting->tone_count; at++) {
    Tone *tone = &tones[at];
    *tone = sorter->tones[order[at].id];
    tone->label = tone_label(sorter, painting->arena, order[at].id);
    tone->is_odd = tone->kind == TONE_NAMED     ? tone->threads < sorter->tones[FIRST_NAME].threads
                   : tone->kind == TONE_UNKNOWN ? tone->threads < total
                                                : tone->kind > TONE_NAMED;
    renamed[order[at].id] = (uint8_t)at;
  }
  painting->tones = tones;
}

const Painting *painting_create(const Samples *samples, const char *name) {
  const GpuState *gpu = samples->gpu;
  AUTO_FREE uint8_t *label_slots = xcalloc(samples->labels.count + 1, 1);
  Sorter sorter = {
      .samples = samples, .count = gpu->warp_count * WARP_SIZE, .usual = no_span, .label_slots = label_slots};
  for (uint32_t slot = 0; slot < FIRST_NAME; slot++) {
    sorter.tones[slot] =
        slot < FIRST_RANGE ? (Tone){.kind = slot} : (Tone){.kind = TONE_RANGE, .step = slot - FIRST_RANGE};
    sorter.spans[slot] = no_span;
  }
  if (samples->numbers) measure(&sorter);
  if (!sorter.has_ranges) rank_labels(&sorter);

  Arena *arena = arena_create();
  arena_hold(arena, gpu->arena);
  uint8_t *lanes = ARENA_NEW(arena, uint8_t, sorter.count),
          *warps = ARENA_NEW(arena, uint8_t, gpu->warp_count);
  Painting *painting = ARENA_NEW(arena, Painting, 1);
  *painting = (Painting){
      .arena = arena, .gpu = gpu, .name = arena_strdup(arena, name), .lanes = lanes, .warps = warps};
  for (size_t at = 0; at < sorter.count; at++) {
    lanes[at] = slot_of(&sorter, at);
    sorter.tones[lanes[at]].threads++;
  }
  uint8_t renamed[SLOT_COUNT] = {0};
  order_tones(&sorter, painting, renamed);
  for (size_t at = 0; at < sorter.count; at++) {
    lanes[at] = renamed[lanes[at]];
    warps[at / WARP_SIZE] = MAX(warps[at / WARP_SIZE], lanes[at]);
  }
  return painting;
}

static size_t position_of(const Painting *painting, Thread thread) {
  return (size_t)(thread.warp - painting->gpu->warps) * WARP_SIZE + thread.lane;
}

static Thread thread_at(const Painting *painting, size_t at) {
  return gpu_state_thread(painting->gpu, &painting->gpu->warps[at / WARP_SIZE], at % WARP_SIZE);
}

uint8_t painting_tone(const Painting *painting, Thread thread) {
  return thread.warp ? painting->lanes[position_of(painting, thread)] : 0;
}

Thread painting_oddest(const Painting *painting, size_t first, size_t count) {
  size_t best = first * WARP_SIZE;
  for (size_t at = best; at < (first + count) * WARP_SIZE; at++)
    if (painting->lanes[at] > painting->lanes[best]) best = at;
  return count ? thread_at(painting, best) : (Thread){0};
}

Thread painting_next_odd(const Painting *painting, Thread after) {
  size_t at = after.warp ? position_of(painting, after) + 1 : 0;
  for (size_t tone = after.warp ? painting_tone(painting, after) : painting->tone_count - 1; tone;
       tone--, at = 0)
    for (; painting->tones[tone].is_odd && at < painting->gpu->warp_count * WARP_SIZE; at++)
      if (painting->lanes[at] == tone && (at % WARP_SIZE == 0 || painting->lanes[at - 1] != tone))
        return thread_at(painting, at);
  return (Thread){0};
}
