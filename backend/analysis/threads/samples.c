#include "backend/analysis/threads/samples.h"

#include "backend/base/file.h"
#include "backend/base/index.h"
#include "backend/symbols/demangle.h"
#include "backend/values/stack.h"

enum { LONGEST_NAME = 32 };

void samples_init(Samples *samples, const GpuState *gpu, bool has_numbers) {
  const size_t count = MAX(gpu->warp_count, 1) * WARP_SIZE;
  arena_retain(gpu->arena);
  *samples = (Samples){.gpu = gpu,
                       .marks = xcalloc(count, sizeof *samples->marks),
                       .numbers = has_numbers ? xcalloc(count, sizeof *samples->numbers) : NULL};
}

void samples_deinit(Samples *samples) {
  if (samples->gpu) arena_release(samples->gpu->arena);
  free(samples->marks);
  free(samples->numbers);
  strings_free(&samples->labels);
  *samples = (Samples){0};
}

// Takes over the label.
static uint32_t mark_for(Samples *samples, char *label) {
  const size_t at = strings_find(&samples->labels, label);
  if (at == samples->labels.count)
    VEC_PUSH(samples->labels, label);
  else
    free(label);
  return MARK_LABELLED + (uint32_t)at;
}

static bool has_several_files(const Survey *survey) {
  const char *file = NULL;
  for (const Group *group = survey->groups; group < survey->groups + survey->group_count; group++) {
    if (file && group->place.file && !same_text(file, group->place.file)) return true;
    if (group->place.file) file = group->place.file;
  }
  return false;
}

static char *line_label(SourcePosition place, bool names_file, const char *state) {
  Text label = {0};
  AUTO_FREE char *function = name_fold(place.function ? place.function : "??", LONGEST_NAME);
  if (state) text_printf(&label, "%s, ", state);
  if (!place.file)
    text_printf(&label, "in %s", function);
  else if (names_file)
    text_printf(&label, "%s:%u", path_base(place.file->path), place.line);
  else
    text_printf(&label, "line %u", place.line);
  return text_take(&label);
}

void samples_of_lines(Samples *samples, const Survey *survey, const Program *program, bool with_states) {
  const GpuState *gpu = survey->gpu;
  const bool names_files = has_several_files(survey);
  AUTO_FREE Index marks = {0};
  samples_init(samples, gpu, false);
  for (size_t at = 0; at < gpu->warp_count; at++) {
    const Warp *warp = &gpu->warps[at];
    size_t mark = 0;
    uint32_t last = WARP_SIZE;
    EACH_LANE (lane, warp->valid) {
      const ThreadState state = survey->warps[at].lanes[lane];
      if (last == WARP_SIZE || warp->pc[lane] != warp->pc[last] || state != survey->warps[at].lanes[last]) {
        const uint64_t pc = survey_shown_pc(survey, program, gpu_state_thread(gpu, warp, lane));
        const uint64_t key = pc * STATE_COUNT + state;
        if (!index_find(&marks, key, &mark)) {
          mark = mark_for(samples, line_label(innermost_place(program_locate(program, pc)), names_files,
                                              with_states ? state_name(state) : NULL));
          index_put(&marks, key, mark);
        }
      }
      samples->marks[at * WARP_SIZE + lane] = (uint32_t)mark;
      last = lane;
    }
  }
}

void samples_of_kernels(Samples *samples, const Survey *survey) {
  const GpuState *gpu = survey->gpu;
  samples_init(samples, gpu, false);
  for (size_t at = 0; at < gpu->grid_count; at++) {
    AUTO_FREE char *name = name_fold(survey->kernels[at], LONGEST_NAME);
    // Two launches of one function are two kernels.
    VEC_PUSH(samples->labels, gpu->grid_count > 1 ? xformat("#%zu %s", at, name) : xstrdup(name));
  }
  for (size_t at = 0; at < gpu->warp_count * WARP_SIZE; at++)
    samples->marks[at] = MARK_LABELLED + gpu->warps[at / WARP_SIZE].grid;
}

void samples_of_active_lanes(Samples *samples, const GpuState *gpu) {
  uint32_t marks[WARP_SIZE + 1] = {0};
  samples_init(samples, gpu, true);
  for (size_t at = 0; at < gpu->warp_count; at++) {
    const Warp *warp = &gpu->warps[at];
    const int count = count_lanes(warp->active);
    if (!marks[count])
      marks[count] = samples->labels.count < MOST_LABELLED_NUMBERS
                         ? mark_for(samples, xformat("%d active", count))
                         : MARK_NUMBER;
    EACH_LANE (lane, warp->valid) {
      samples->marks[at * WARP_SIZE + lane] = has_lane(warp->active, lane) ? marks[count] : MARK_INACTIVE;
      samples->numbers[at * WARP_SIZE + lane] = count;
    }
  }
}
