// The `cuda` command, which moves the focus by logical or by hardware coordinates.
#include <ctype.h>
#include <strings.h>

#include "backend/commands/handlers.h"
#include "backend/commands/output.h"

typedef enum {
  BY_DEVICE,
  BY_SM,
  BY_WARP,
  BY_LANE,
  BY_KERNEL,
  BY_GRID,
  BY_BLOCK,
  BY_THREAD,
  BY_COUNT
} Coordinate;
static const char *const coordinate_names[BY_COUNT] = {"device", "sm",   "warp",  "lane",
                                                       "kernel", "grid", "block", "thread"};

typedef struct {
  bool given[BY_COUNT];
  Dim3 value[BY_COUNT];
} Wish;

// Reads "1", "1,2" or "(1, 2, 3)". Returns how many numbers there were, or -1.
static int read_numbers(const char **cursor, Dim3 *value) {
  uint32_t *const parts[] = {&value->x, &value->y, &value->z};
  const char *at = skip_spaces(*cursor);
  const bool is_wrapped = *at == '(';
  int count = 0;
  for (at = skip_spaces(at + is_wrapped); isdigit((unsigned char)*at); at = skip_spaces(at + 1)) {
    char *end;
    const unsigned long number = strtoul(at, &end, 10);
    if (count == 3 || number > UINT32_MAX) return -1;
    *parts[count++] = (uint32_t)number;
    at = skip_spaces(end);
    if (*at != ',') break;
  }
  if (is_wrapped && *at++ != ')') return -1;
  *cursor = at;
  return *at && !isalpha((unsigned char)*skip_spaces(at)) ? -1 : count;
}

static bool parse_wish(const char *text, Wish *wish, Error *error) {
  while (*(text = skip_spaces(text))) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    Coordinate by = 0;
    while (by < BY_COUNT &&
           (strlen(coordinate_names[by]) != length || strncasecmp(text, coordinate_names[by], length) != 0))
      by++;
    if (by == BY_COUNT)
      return FAIL(error,
                  "\"%.*s\" is not a coordinate; they are kernel, block, thread, device, sm, warp and lane.",
                  (int)strcspn(text, " "), text);
    text += length;
    const int count = read_numbers(&text, &wish->value[by]);
    if (count < 0 || (count > 1 && by < BY_BLOCK))
      return FAIL(error, "After \"%s\" comes %s.", coordinate_names[by],
                  by < BY_BLOCK ? "one number" : "X, X,Y or X,Y,Z");
    wish->given[by] = count;
  }
  return true;
}

static bool allows(const Wish *wish, Coordinate by, Dim3 value) {
  return !wish->given[by] || dim3_equal(wish->value[by], value);
}

static void coordinates_of(Thread thread, Dim3 values[BY_COUNT]) {
  const ThreadId id = thread_id(thread);
  const uint32_t numbers[] = {id.device,   thread.warp->sm,   thread.warp->slot,
                              thread.lane, thread.warp->grid, (uint32_t)id.grid};
  for (Coordinate by = 0; by < BY_BLOCK; by++) values[by] = (Dim3){numbers[by], 0, 0};
  values[BY_BLOCK] = id.block;
  values[BY_THREAD] = id.thread;
}

// Among the threads that fit the wish, the one that keeps most of the current focus.
static Thread best_match(const GpuState *gpu, const Wish *wish, Thread current) {
  static const int worth[BY_COUNT] = {[BY_DEVICE] = 128, [BY_SM] = 8,     [BY_WARP] = 1,  [BY_LANE] = 2,
                                      [BY_KERNEL] = 64,  [BY_BLOCK] = 16, [BY_THREAD] = 4};
  const bool by_hardware = wish->given[BY_SM] || wish->given[BY_WARP] || wish->given[BY_LANE];
  Dim3 kept[BY_COUNT] = {{0}}, values[BY_COUNT];
  if (current.warp) coordinates_of(current, kept);
  Thread best = {0};
  int best_score = -1;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++) {
    if (!allows(wish, BY_BLOCK, warp->block) || !allows(wish, BY_SM, (Dim3){warp->sm, 0, 0})) continue;
    EACH_LANE (lane, warp->valid) {
      const Thread thread = gpu_state_thread(gpu, warp, lane);
      coordinates_of(thread, values);
      int score = 0;
      for (Coordinate by = 0; by < BY_COUNT && score >= 0; by++) {
        const bool counts = current.warp && (by_hardware || by == BY_DEVICE || by > BY_LANE);
        score = !allows(wish, by, values[by])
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

static bool explain_miss(const Call *call, const Wish *wish) {
  const Debugger *debugger = call->debugger;
  const Grid *grid =
      debugger->has_focus && !wish->given[BY_KERNEL] ? gpu_state_grid(debugger->gpu, debugger->focus) : NULL;
  if (grid && wish->given[BY_BLOCK] && !dim3_inside(wish->value[BY_BLOCK], grid->grid_dim))
    return FAIL(call->error, "There is no such block: the grid is %s.", dim3_size_label(grid->grid_dim).text);
  if (grid && wish->given[BY_THREAD] && !dim3_inside(wish->value[BY_THREAD], grid->block_dim))
    return FAIL(call->error, "There is no such thread: a block is %s.",
                dim3_size_label(grid->block_dim).text);
  if (grid && (wish->given[BY_BLOCK] || wish->given[BY_THREAD]))
    return FAIL(call->error, "\"%s\" is not resident: it has not started, or has finished.", call->arguments);
  return FAIL(call->error, "No resident thread is at \"%s\".", call->arguments);
}

static void describe_focus(const Call *call, const Focused *focused) {
  const Thread thread = focused->stack.thread;
  const Place place = focused_shown_place(focused, call->debugger);
  Dim3 values[BY_COUNT];
  coordinates_of(thread, values);
  for (Coordinate by = 0; by < BY_COUNT; by++)
    json_put(call->fields, coordinate_names[by],
             by < BY_BLOCK ? json_of_count(values[by].x) : json_of_dim3(values[by]));
  json_put_place(call->fields, place.function, place_line(&place));
  text_add(call->text, "Focus: ");
  text_add_thread(call->text, thread.grid, thread_id(thread));
  text_printf(call->text, " (kernel %u, device %u, SM %u, warp %u, lane %u), %s\n", thread.warp->grid,
              thread.grid->device, thread.warp->sm, thread.warp->slot, thread.lane,
              place_text(focused->context.arena, place_line(&place)));
}

bool handle_cuda(const Call *call) {
  Debugger *debugger = call->debugger;
  Wish wish = {0};
  if (!parse_wish(call->arguments, &wish, call->error) || !debugger_need_stop(debugger, call->error))
    return false;
  bool moves = false;
  for (Coordinate by = 0; by < BY_COUNT; by++) moves |= wish.given[by];
  if (moves) {
    // "thread 5" means that of the focused block, and never some other block's.
    if (debugger->has_focus && wish.given[BY_THREAD] && !wish.given[BY_BLOCK] && !wish.given[BY_KERNEL] &&
        !wish.given[BY_GRID] && !wish.given[BY_SM] && !wish.given[BY_DEVICE]) {
      wish.given[BY_BLOCK] = true;
      wish.value[BY_BLOCK] = debugger->focus.block;
    }
    const Thread thread =
        best_match(debugger->gpu, &wish,
                   debugger->has_focus ? gpu_state_find(debugger->gpu, debugger->focus) : (Thread){0});
    if (!thread.warp) return explain_miss(call, &wish);
    // As in cuda-gdb, a script that switches threads starts from the innermost frame.
    debugger->frame = 0;
    debugger_set_focus(debugger, thread_id(thread));
  }
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, debugger, call->error)) return false;
  describe_focus(call, &focused);
  return true;
}
