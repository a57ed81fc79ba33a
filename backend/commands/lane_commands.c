// Commands that show one value in many threads: `lanes` for a warp, and `warps` for a block.
#include "backend/analysis/threads/lanes.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"

typedef struct {
  const Expression *expression;
  FormatLetter letter;
  Focused focused;
} Question;

static bool question_open(Question *question, const Call *call, const char *name, Arena *arena) {
  question->expression = parse_letter(call, &question->letter) ? parse_arguments(call, arena) : NULL;
  if (!question->expression || !focused_open(&question->focused, call->debugger->inferior, call->error))
    return false;
  return !expression_assigns(question->expression) ||
         FAIL(call->error, "\"%s\" only reads; == compares, and \"set var\" assigns.", name);
}

// Puts `values`, `summary` and `type` in `object`. As many `warps` as this share the limit on size.
static bool ask_warp(const Call *call, const Question *question, const Warp *warp, size_t warps,
                     json_t *object, LaneTexts *texts) {
  Lanes lanes;
  LaneValues values;
  lanes_init_at(&lanes, &question->focused.context, warp);
  const Type *type =
      lanes_evaluate(&lanes, question->expression, &values, call->error) ? lanes_type(&lanes, &values) : NULL;
  const bool ok =
      type && (type->size <= JSON_SCALARS / WARP_SIZE / warps ||
               FAIL(call->error, "That is too large to show for every lane; ask for a part of it."));
  if (ok)
    lanes_format(&lanes, &values,
                 (Format){question->letter,
                          call->wants_json ? JSON_SCALARS : call->debugger->preferences.elements, false},
                 texts);
  lanes_deinit(&lanes);
  if (!ok) return false;
  json_t *list = json_put_list(object, "values");
  for (const LaneSample *sample = texts->of; sample < texts->of + WARP_SIZE; sample++)
    json_array_append_new(list, json_of_text(sample->availability == KNOWN ? sample->text : NULL));
  json_put(object, "summary", json_of_text(texts->summary.text));
  json_put(
      object, "type",
      json_of_text(type->kind == TYPE_UNKNOWN ? NULL : type_name(question->focused.context.arena, type)));
  return true;
}

static void add_lane_rows(Text *text, LaneMask valid, const LaneTexts *texts) {
  enum { PER_ROW = 8, WIDEST_CELL = 16 };
  uint32_t per_row = PER_ROW;
  EACH_LANE (lane, valid)
    if (strlen(texts->of[lane].text) > WIDEST_CELL) per_row = 1;
  const size_t from = text->length;
  for (uint32_t first = 0; first < WARP_SIZE; first += per_row) {
    if (next_lane(valid, first) >= first + per_row) continue;
    text_printf(text, "  lane %u\t", first);
    for (uint32_t lane = first; lane < first + per_row; lane++)
      text_printf(text, "%s\t", has_lane(valid, lane) ? texts->of[lane].text : "-");
    text_add(text, "\n");
  }
  text_align_columns(text, from);
}

static bool describe_warp(const Call *call, const Question *question) {
  const Warp *warp = question->focused.stack.thread.warp;
  LaneTexts texts;
  if (!ask_warp(call, question, warp, 1, call->fields, &texts)) return false;
  text_printf(call->text, "%s: %s\n", call->arguments, texts.summary.text);
  add_lane_rows(call->text, warp->valid, &texts);
  return true;
}

// The bars get a column of their own, so that lanes can be compared from row to row.
static void add_warp_row(Text *rows, bool is_focused, Label start, LanePattern summary) {
  text_printf(rows, "%c from thread %s\t", is_focused ? '*' : ' ', start.text);
  if (summary.bar_count) text_printf(rows, "%.*s\t", (int)summary.bars_at - 1, summary.text);
  text_printf(rows, "%s\n", summary.text + summary.bars_at);
}

static bool describe_block(const Call *call, const Question *question) {
  const GpuState *gpu = call->debugger->inferior->gpu;
  const Thread focus = question->focused.stack.thread;
  const WarpRange block = gpu_state_block(gpu, focus.warp);
  AUTO_FREE Text rows = {0};
  json_t *list = json_array();
  bool ok = true;
  for (const Warp *warp = block.first; ok && warp < block.end; warp++) {
    const Dim3 start = thread_id(gpu_state_thread(gpu, warp, 0)).thread;
    json_t *row = json_add_row(list);
    json_put(row, "thread", json_of_dim3(start));
    LaneTexts texts;
    ok = ask_warp(call, question, warp, (size_t)(block.end - block.first), row, &texts);
    if (ok) add_warp_row(&rows, warp == focus.warp, dim3_label(start, focus.grid->block_dim), texts.summary);
  }
  if (!ok) {
    json_decref(list);
    return false;
  }
  json_put(call->fields, "block", json_of_dim3(focus.warp->block));
  json_put(call->fields, "warps", list);
  text_align_columns(&rows, 0);
  text_printf(call->text, "%s in block %s:\n%s", call->arguments,
              dim3_label(focus.warp->block, focus.grid->grid_dim).text, text_string(&rows));
  return true;
}

bool handle_lanes(const Call *call) {
  const bool is_block = call->variant == ACROSS_BLOCK;
  AUTO_ARENA Arena *arena = arena_create();
  Question question = {0};
  const bool ok = question_open(&question, call, is_block ? "warps" : "lanes", arena) &&
                  (is_block ? describe_block : describe_warp)(call, &question);
  focused_close(&question.focused);
  return ok;
}
