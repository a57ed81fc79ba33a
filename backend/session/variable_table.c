// The watched values and the frame's variables, as a tree with one value per lane. Every row is counted, but
// only those on the screen are read.
#include <math.h>

#include "backend/analysis/lanes.h"
#include "backend/session/tables.h"
#include "backend/values/variables.h"

enum { MOST_CHILDREN = 1024, DEEPEST_ROW = 32, CELL_SCALARS = 4 };

typedef struct {
  const Lanes *lanes;
  const ViewRequest *request;
  History *history;
  Arena *arena;
  FormatLetter letter;
  uint64_t total;
  VEC(VariableRow) rows;
} Builder;

static bool next_is_visible(Builder *builder) {
  return builder->total++ - builder->request->variables.first < builder->request->variables.count;
}

static bool can_unfold(const Type *type) {
  if (type->kind == TYPE_POINTER)
    return type->target->kind != TYPE_VOID && type->target->kind != TYPE_UNKNOWN;
  return (type->kind == TYPE_RECORD && type->members->count) || (type->kind == TYPE_ARRAY && type->count);
}

static bool is_odd(const LaneSample *sample) {
  return sample->number.is_real ? !isfinite(sample->number.real) : format_has_odd_member(sample->text);
}

// The rows under an unfolded aggregate say it all, so it is not read a second time.
static void fill_lanes(Builder *builder, const LaneValues *values, VariableRow *row) {
  const Lanes *lanes = builder->lanes;
  const Type *type = values->of[lanes->focus].type;
  const Context *focus = &lanes->contexts[lanes->focus];
  if (row->is_unfolded && type->kind != TYPE_POINTER) {
    row->summary = row->type;
    return;
  }
  LaneTexts texts;
  const bool is_hex = builder->request->variables_in_hex && !builder->letter;
  lanes_format(lanes, values, (Format){is_hex ? FORMAT_HEX : builder->letter, CELL_SCALARS, false}, &texts);
  ValueCell *cells = ARENA_NEW(builder->arena, ValueCell, WARP_SIZE);
  const uint64_t place = hash_with_text(
      hash_with(context_frame(focus)->place.instance, focus->stack->frames.count - focus->frame), row->path);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneSample *sample = &texts.of[lane];
    cells[lane] = (ValueCell){.text = sample->text, .availability = sample->availability};
    if (sample->availability != KNOWN) continue;
    cells[lane].is_odd = is_odd(sample);
    cells[lane].changed = history_note(builder->history,
                                       hash_with(hash_with(place, is_hex ? FORMAT_HEX : builder->letter),
                                                 key_of_thread(lanes->stacks[lane].thread)),
                                       hash_with_text(0, sample->text));
  }
  row->lanes = cells;
  row->summary = texts.summary;
  const LaneSample *own = &texts.of[lanes->focus];
  if (type->kind == TYPE_POINTER && own->availability == KNOWN) {
    const Space space = value_resolve_pointer(focus, type, (uint64_t)own->number.integer).space;
    if (space != SPACE_GENERIC)
      row->summary = arena_format(builder->arena, "%s @%s", texts.summary, space_name(space));
  } else if (!type_is_scalar(type) && own->availability == KNOWN) {
    // "..." may hide differences, so no claim is made about the lanes.
    if (strstr(own->text, "...")) row->summary = row->type;
  }
}

static void add_value(Builder *builder, VariableRow row, LaneValues *values);

static void add_note(Builder *builder, VariableRow row, const char *note) {
  row.summary = note;
  if (next_is_visible(builder)) VEC_PUSH(builder->rows, row);
}

static void add_children(Builder *builder, const VariableRow *parent, const LaneValues *values) {
  const Lanes *lanes = builder->lanes;
  const Type *type = values->of[lanes->focus].type;
  const uint64_t count = type->kind == TYPE_RECORD  ? type->members->count
                         : type->kind == TYPE_ARRAY ? type->count
                                                    : 1;
  for (uint64_t at = 0; at < MIN(count, MOST_CHILDREN); at++) {
    const Member *member = type->kind == TYPE_RECORD ? &type->members->items[at] : NULL;
    const bool is_element = type->kind == TYPE_ARRAY;
    LaneValues parts = *values;
    EACH_LANE (lane, lanes->valid) {
      const Value whole = values->of[lane];
      parts.of[lane] = member       ? value_member(whole, member)
                       : is_element ? value_element(whole, (int64_t)at)
                                    : value_pointee(&lanes->contexts[lane], whole);
    }
    VariableRow row = {.depth = parent->depth + 1};
    row.name = member       ? arena_strdup(builder->arena, *member->name ? member->name : "(anonymous)")
               : is_element ? arena_format(builder->arena, "[%lu]", at)
                            : arena_format(builder->arena, "*%s", parent->name);
    row.path = member || is_element
                   ? arena_format(builder->arena, "%s%s%s", parent->path, member ? "." : "", row.name)
                   : arena_format(builder->arena, "(*%s)", parent->path);
    add_value(builder, row, &parts);
  }
  if (count > MOST_CHILDREN)
    add_note(builder, (VariableRow){.name = "...", .path = parent->path, .depth = parent->depth + 1},
             arena_format(builder->arena, "%s more, which the memory pane shows",
                          with_commas(count - MOST_CHILDREN).text));
}

static void add_value(Builder *builder, VariableRow row, LaneValues *values) {
  const Lanes *lanes = builder->lanes;
  EACH_LANE (lane, lanes->valid) values->of[lane] = value_unwrap(&lanes->contexts[lane], values->of[lane]);
  const Type *type = values->of[lanes->focus].type;
  const Strings *expanded = &builder->request->expanded;
  row.is_aggregate = !type_is_scalar(type);
  row.can_unfold = can_unfold(type) && row.depth < DEEPEST_ROW;
  row.is_unfolded = row.can_unfold && strings_find(expanded, row.path) < expanded->count;
  if (next_is_visible(builder)) {
    row.type = arena_strdup(builder->arena, type_name(builder->arena, type));
    fill_lanes(builder, values, &row);
    VEC_PUSH(builder->rows, row);
  }
  if (row.is_unfolded) add_children(builder, &row, values);
}

static void add_display(Builder *builder, const Display *display) {
  const char *text = arena_strdup(builder->arena, display->expression);
  const VariableRow row = {
      .name = text, .path = arena_format(builder->arena, "(%s)", text), .display_id = display->id};
  Error error;
  LaneValues values;
  builder->letter = (FormatLetter)display->format;
  if (lanes_evaluate(builder->lanes, expression_parse(builder->arena, text, &error), &values, &error))
    add_value(builder, row, &values);
  else
    add_note(builder, row, arena_strdup(builder->arena, error.message));
  builder->letter = FORMAT_NATURAL;
}

VariableTable variable_table(const Debugger *debugger, const Context *context, const ViewRequest *request,
                             History *history) {
  Lanes lanes;
  lanes_init(&lanes, context);
  Builder builder = {.lanes = &lanes, .request = request, .history = history, .arena = context->arena};
  VEC_EACH (display, debugger->displays) add_display(&builder, display);
  AUTO_FREE NamedValues variables = frame_variables(context);
  VEC_EACH (variable, variables) {
    if (variable->is_shadowed) continue;
    const char *name = arena_strdup(context->arena, variable->name);
    LaneValues values;
    lanes_lookup(&lanes, name, &values);
    add_value(&builder, (VariableRow){.name = name, .path = name}, &values);
  }
  const VariableTable table = {builder.total,
                               request->variables.first,
                               ARENA_COPY_VEC(context->arena, builder.rows),
                               builder.rows.count,
                               true,
                               frame_has_debug_info(context)};
  VEC_FREE(builder.rows);
  lanes_deinit(&lanes);
  return table;
}
