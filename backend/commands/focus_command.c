// The `cuda` command, which moves the focus by logical or by hardware coordinates.
#include "backend/analysis/explain/own_place.h"
#include "backend/commands/coordinates.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/ranks.h"
#include "backend/symbols/owner.h"

// Among the threads that fit the wish, the one that keeps most of the current focus.
static Thread best_match(const GpuState *gpu, const CoordinateFilter *filter, Thread current) {
  static const int worth[BY_COUNT] = {[BY_DEVICE] = 128, [BY_SM] = 8,     [BY_WARP] = 1,  [BY_LANE] = 2,
                                      [BY_KERNEL] = 64,  [BY_BLOCK] = 16, [BY_THREAD] = 4};
  const bool by_hardware = filter->given[BY_SM] || filter->given[BY_WARP] || filter->given[BY_LANE];
  Dim3 kept[BY_COUNT] = {{0}}, values[BY_COUNT];
  if (current.warp) coordinates_of(current, kept);
  Thread best = {0};
  int best_score = -1;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!coordinates_allow(filter, BY_BLOCK, warp->block) ||
        !coordinates_allow(filter, BY_SM, (Dim3){warp->sm, 0, 0}))
      continue;
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(gpu, warp, lane);
      coordinates_of(thread, values);
      int score = 0;
      for (Coordinate by = 0; by < BY_COUNT && score >= 0; by++) {
        const bool counts = current.warp && (by_hardware || by == BY_DEVICE || by > BY_LANE);
        score = !coordinates_allow(filter, by, values[by])
                    ? -1
                    : score + (counts && dim3_equal(kept[by], values[by]) ? worth[by] : 0);
      }
      if (score <= best_score) continue;
      best = thread;
      best_score = score;
    }
  }
  return best;
}

static bool explain_miss(const Call *call, const CoordinateFilter *filter) {
  Inferior *inferior = call->debugger->inferior;
  const Grid *grid = inferior->has_focus && !filter->given[BY_KERNEL]
                         ? gpu_state_grid(inferior->gpu, inferior->focus)
                         : NULL;
  if (grid && filter->given[BY_BLOCK] && !dim3_inside(filter->value[BY_BLOCK], grid->grid_dim))
    return FAIL(call->error, "There is no such block: the grid is %s.", dim3_size_label(grid->grid_dim).text);
  if (grid && filter->given[BY_THREAD] && !dim3_inside(filter->value[BY_THREAD], grid->block_dim))
    return FAIL(call->error, "There is no such thread: a block is %s.",
                dim3_size_label(grid->block_dim).text);
  if (grid && (filter->given[BY_BLOCK] || filter->given[BY_THREAD]))
    return FAIL(call->error, "\"%s\" is %s.", call->arguments, inferior_absence(inferior));
  return FAIL(call->error, "No resident thread is at \"%s\".", call->arguments);
}

// For a thread that is shown in a library, the user's line that it has come from.
static void describe_own_line(const Call *call, const Focused *focused, const SourcePosition *shown) {
  const Inferior *inferior = call->debugger->inferior;
  const SourcePosition own =
      own_position(focused->stack.inspector, focused_shown_code(focused, inferior), focused->stack.thread);
  if (source_is_own(inferior->sources, place_line(shown).file) ||
      !source_is_own(inferior->sources, place_line(&own).file)) {
    json_put(call->fields, "own_line", json_null());
    return;
  }
  json_t *entry = json_object();
  json_put_place(entry, own.function, place_line(&own));
  json_put(call->fields, "own_line", entry);
  text_printf(call->text, ", from %s", place_text(focused->context.arena, place_line(&own)));
}

static void describe_focus(const Call *call, const Focused *focused) {
  const Thread thread = focused->stack.thread;
  const SourcePosition place = focused_shown_place(focused, call->debugger->inferior);
  Dim3 values[BY_COUNT];
  coordinates_of(thread, values);
  for (Coordinate by = 0; by < BY_COUNT; by++)
    json_put(call->fields, coordinate_names[by],
             by < BY_BLOCK ? json_of_count(values[by].x) : json_of_dim3(values[by]));
  json_put(call->fields, coordinate_names[BY_SM], json_of_sm(thread.warp));
  json_put_place(call->fields, place.function, place_line(&place));
  text_add(call->text, "Focus: ");
  text_add_rank(call->text, call->debugger);
  text_add_thread(call->text, thread.grid, thread_id(thread));
  text_printf(call->text, " (kernel %u, device %u, SM %s, warp %u, lane %u), %s", thread.warp->grid,
              thread.grid->device, warp_sm_label(thread.warp).text, thread.warp->slot, thread.lane,
              place_text(focused->context.arena, place_line(&place)));
  describe_own_line(call, focused, &place);
  text_add(call->text, "\n");
}

static bool move_focus(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  CoordinateFilter filter = {0};
  if (!parse_coordinates(call->arguments, &filter, call->error) || !inferior_need_stop(inferior, call->error))
    return false;
  bool moves = false;
  for (Coordinate by = 0; by < BY_COUNT; by++) moves |= filter.given[by];
  if (moves) {
    // "thread 5" means that of the focused block, and never some other block's.
    if (inferior->has_focus && filter.given[BY_THREAD] && !filter.given[BY_BLOCK] &&
        !filter.given[BY_KERNEL] && !filter.given[BY_GRID] && !filter.given[BY_SM] &&
        !filter.given[BY_DEVICE]) {
      filter.given[BY_BLOCK] = true;
      filter.value[BY_BLOCK] = inferior->focus.block;
    }
    const Thread thread =
        best_match(inferior->gpu, &filter,
                   inferior->has_focus ? gpu_state_find(inferior->gpu, inferior->focus) : (Thread){0});
    if (!thread.warp) return explain_miss(call, &filter);
    // As in cuda-gdb, a script that switches threads starts from the innermost frame.
    inferior->frame = 0;
    inferior_set_focus(inferior, thread_id(thread));
  }
  if (inferior->host_thread && inferior->has_focus) inferior_set_focus(inferior, inferior->focus);
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, inferior, call->error)) return false;
  describe_focus(call, &focused);
  return true;
}

// A rank comes before the other coordinates, since it says in which dump they are looked for.
bool handle_cuda(const Call *call) {
  AUTO_FREE char *words = xstrdup(call->arguments);
  char *cursor = words;
  if (!same_text(next_word(&cursor), "rank")) return move_focus(call);
  const char *number = next_word(&cursor);
  const size_t before = ranks_focus(call->debugger->ranks);
  size_t at = before;
  if (number && !ranks_find(call->debugger->ranks, number, &at, call->error)) return false;
  Call rest = *call;
  rest.arguments = skip_spaces(cursor);
  debugger_switch_rank(call->debugger, at);
  if (move_focus(&rest)) return true;
  debugger_switch_rank(call->debugger, before);
  return false;
}
