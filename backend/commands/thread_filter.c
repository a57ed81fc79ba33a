#include "backend/commands/thread_filter.h"

#include <strings.h>

void thread_filter_keep(ThreadFilter *filter, Coordinate by, Thread focus) {
  Dim3 values[BY_COUNT];
  coordinates_of(focus, values);
  filter->coordinates.given[by] = true;
  filter->coordinates.parts[by] = 3;
  filter->coordinates.value[by] = values[by];
}

static bool take_breakpoint(const Call *call, const char *word, ThreadFilter *filter) {
  filter->breakpoints = &call->debugger->breakpoints;
  if (same_text(word, "all")) return true;
  if (!word || !parse_number(word, &filter->breakpoint))
    return FAIL(call->error, "After \"breakpoint\" comes its number, or \"all\".");
  return need_breakpoint(call, filter->breakpoint);
}

static Coordinate coordinate_named(const char *word) {
  Coordinate by = 0;
  while (by < BY_COUNT && strcasecmp(word, coordinate_names[by]) != 0) by++;
  return by;
}

static bool starts_with_word(const char *text, const char *word) {
  text = skip_spaces(text);
  return strcspn(text, " ") == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

bool thread_filter_parse(const Call *call, Thread focus, ThreadFilter *filter) {
  *filter = (ThreadFilter){0};
  if (same_text(call->arguments, "all")) return true;
  AUTO_FREE char *words = xstrdup(call->arguments);
  AUTO_FREE Text numbered = {0};
  char *cursor = words;
  for (const char *word; (word = next_word(&cursor));) {
    const Coordinate by = coordinate_named(word);
    const bool is_current = starts_with_word(cursor, "current");
    if (strcasecmp(word, "breakpoint") == 0) {
      if (!take_breakpoint(call, next_word(&cursor), filter)) return false;
    } else if (by < BY_COUNT && (is_current || starts_with_word(cursor, "all"))) {
      if (is_current && !focus.warp)
        return FAIL(call->error, "No GPU thread is in focus, so nothing is \"current\".");
      if (is_current) thread_filter_keep(filter, by, focus);
      next_word(&cursor);
    } else {
      text_printf(&numbered, " %s", word);
    }
  }
  return parse_coordinates(text_string(&numbered), &filter->coordinates, call->error);
}

// As in cuda-gdb, "block 1" is every block whose X is 1.
static bool has_parts(const CoordinateFilter *filter, Coordinate by, Dim3 value) {
  if (filter->parts[by] < 2) value.y = 0;
  if (filter->parts[by] < 3) value.z = 0;
  return coordinates_allow(filter, by, value);
}

static bool is_at_breakpoint(const ThreadFilter *filter, uint64_t pc) {
  VEC_EACH (breakpoint, filter->breakpoints->list) {
    const bool counts =
        filter->breakpoint ? breakpoint->id == filter->breakpoint : breakpoint->id && breakpoint->enabled;
    if (counts && breakpoint_is_at(breakpoint, pc)) return true;
  }
  return false;
}

LaneMask thread_filter_lanes(const ThreadFilter *filter, const GpuState *gpu, const Warp *warp) {
  bool is_open = !filter->breakpoints;
  for (Coordinate by = 0; by < BY_COUNT; by++) is_open &= !filter->coordinates.given[by];
  if (is_open) return warp->valid;
  LaneMask lanes = 0;
  EACH_LANE (lane, warp->valid) {
    Dim3 values[BY_COUNT];
    coordinates_of(gpu_state_thread(gpu, warp, lane), values);
    bool fits = !filter->breakpoints || is_at_breakpoint(filter, warp->pc[lane]);
    for (Coordinate by = 0; by < BY_COUNT && fits; by++)
      fits = has_parts(&filter->coordinates, by, values[by]);
    if (fits) lanes |= lane_bit(lane);
  }
  return lanes;
}
