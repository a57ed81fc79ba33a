// The watched values and the frame's variables, as a tree with one value per lane. Every row is counted, but
// only those on the screen are read, unless a search is under way.
#include "backend/analysis/threads/lanes.h"
#include "backend/session/tables.h"
#include "backend/values/container_uses.h"
#include "backend/values/variables.h"

enum { MOST_CHILDREN = 1024, DEEPEST_ROW = 32, CELL_SCALARS = 4, ADDRESS_DIGITS = 7 };
// An aggregate is read whole, to be copied, if it is unfolded or takes one read.
enum { WHOLE_SCALARS = 1024, LARGEST_FOLDED_WHOLE = 4096 };

typedef struct {
  const Lanes *lanes;
  const ViewRequest *request;
  History *history;
  Arena *arena;
  FormatLetter letter;
  uint64_t total;
  VEC(VariableRow) rows;
  RowMatch match;
} Builder;

// Counts a row, and says whether it is on the screen.
static bool next_is_visible(Builder *builder) {
  const RowWindow window = builder->request->variables;
  const uint64_t row = builder->total++;
  return row >= window.first && row < window.first + window.count;
}

static bool can_unfold(const Type *type) {
  if (type->kind == TYPE_POINTER)
    return type->target->kind != TYPE_VOID && type->target->kind != TYPE_UNKNOWN;
  return (type->kind == TYPE_RECORD && type->members->count) || (type->kind == TYPE_ARRAY && type->count);
}

static bool shows_as_hex(const Type *type, FormatLetter letter) {
  if (letter == FORMAT_NATURAL) return type->kind == TYPE_POINTER;
  return type_is_scalar(type) &&
         (letter == FORMAT_HEX || letter == FORMAT_PADDED_HEX || letter == FORMAT_ADDRESS);
}

// Cutting a number short would change it, so a long real loses digits instead, and an address its top.
static const char *brief_text(Arena *arena, const LaneSample *sample, bool is_hex) {
  const size_t length = strlen(sample->text);
  if (length <= WIDEST_CELL) return sample->text;
  if (sample->number.is_real) return arena_format(arena, "%.6g", sample->number.real);
  return is_hex ? arena_format(arena, "…%s", sample->text + length - ADDRESS_DIGITS) : sample->text;
}

// Frames count from the outermost, which a step into a call does not renumber. A host's has an address.
static uint64_t call_key(const EvalContext *focus) {
  HostStack *host = focus->stack->host;
  if (!host)
    return hash_with(context_frame(focus)->place.instance, focus->stack->frames.count - focus->frame);
  HostActivation call;
  if (!host_stack_call(host, host->depth, &call) || !call.file) return 0;
  return hash_with(call.frame_address, host_function_at(call.file, call.code - call.bias).start);
}

// The same variable in the same call, shown in the same way.
static uint64_t history_key(const EvalContext *focus, const VariableRow *row, FormatLetter letter) {
  return hash_with(hash_with_text(call_key(focus), row->path), letter);
}

static const ValueCell *lane_cells(const Builder *builder, const VariableRow *row, const LaneTexts *texts,
                                   const Type *type, FormatLetter letter) {
  const Lanes *lanes = builder->lanes;
  const uint64_t key = history_key(&lanes->contexts[lanes->focus], row, letter);
  ValueCell *cells = ARENA_NEW(builder->arena, ValueCell, WARP_SIZE);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneSample *sample = &texts->of[lane];
    ValueCell *cell = &cells[lane];
    *cell = (ValueCell){.text = sample->text, .brief = sample->text, .availability = sample->availability};
    if (sample->availability != KNOWN) continue;
    cell->brief = brief_text(builder->arena, sample, shows_as_hex(type, letter));
    cell->is_odd = sample->has_non_finite;
    const Stack *stack = lanes->contexts[lane].stack;
    cell->changed =
        history_note(builder->history, stack->host ? key : hash_with(key, key_of_thread(stack->thread)),
                     hash_with_text(0, sample->text));
  }
  return cells;
}

static FormatLetter letter_for(const Builder *builder) {
  return builder->letter == FORMAT_NATURAL && builder->request->variables_in_hex ? FORMAT_HEX
                                                                                 : builder->letter;
}

static const char *whole_text(const Builder *builder, const LaneValues *values, const VariableRow *row) {
  const uint32_t focus = builder->lanes->focus;
  const Value value = values->of[focus];
  if (!row->is_aggregate || (!row->is_unfolded && value.type->size > LARGEST_FOLDED_WHOLE)) return NULL;
  const Formatted whole =
      format_value(&builder->lanes->contexts[focus], value,
                   (Format){.letter = letter_for(builder), .most_scalars = WHOLE_SCALARS});
  return whole.availability == KNOWN ? whole.text : NULL;
}

static void fill_lanes(Builder *builder, const LaneValues *values, VariableRow *row) {
  const Lanes *lanes = builder->lanes;
  const Type *type = values->of[lanes->focus].type;
  // The rows under an unfolded aggregate say it all, so it is not read a second time.
  if (row->is_unfolded && type->kind != TYPE_POINTER) {
    row->summary.text = row->type;
    return;
  }
  const FormatLetter letter = letter_for(builder);
  LaneTexts texts;
  lanes_format(lanes, values, (Format){.letter = letter, .most_scalars = CELL_SCALARS}, &texts);
  row->lanes = lane_cells(builder, row, &texts, type, letter);
  row->summary = texts.summary;

  const LaneSample *own = &texts.of[lanes->focus];
  if (own->availability != KNOWN) return;
  // What is left out may hide differences, so no claim is made about the lanes.
  if (own->is_cut) row->summary = (LanePattern){.text = row->type};
  if (type->kind != TYPE_POINTER) return;
  const Space space =
      value_resolve_pointer(&lanes->contexts[lanes->focus], type, (uint64_t)own->number.integer).space;
  row->is_on_device = space != SPACE_GENERIC;
  if (row->is_on_device)
    row->summary.text = arena_format(builder->arena, "%s @%s", texts.summary.text, space_name(space));
}

// How many rows the search passes before it comes to this one.
static uint64_t search_distance(const RowSearch *search, uint64_t row) {
  return (search->goes_back ? search->row - row : row - search->row) - 1;
}

// Whether the row that was counted last would be a nearer match than any so far.
static bool is_sought(const Builder *builder) {
  const RowSearch *search = &builder->request->variable_search;
  return search->serial &&
         (builder->match.outcome == MATCH_NONE ||
          search_distance(search, builder->total - 1) < search_distance(search, builder->match.row));
}

// The lane in which it matches, which is the focused one if that will do; WARP_SIZE for none.
static uint32_t matching_lane(const Builder *builder, const VariableRow *row) {
  const RowSearch *search = &builder->request->variable_search;
  const uint32_t focus = builder->lanes->focus;
  if (row_search_matches(search, row->name) || row_search_matches(search, row->summary.text)) return focus;
  if (row->whole && !row->is_unfolded && row_search_matches(search, row->whole)) return focus;
  for (uint32_t step = 0; row->lanes && step < WARP_SIZE; step++) {
    const uint32_t lane = (focus + step) % WARP_SIZE;
    if (row->lanes[lane].availability == KNOWN && row_search_matches(search, row->lanes[lane].text))
      return lane;
  }
  return WARP_SIZE;
}

static void search_row(Builder *builder, const VariableRow *row) {
  const uint32_t lane = is_sought(builder) ? matching_lane(builder, row) : WARP_SIZE;
  if (lane == WARP_SIZE) return;
  builder->match.outcome = MATCH_FOUND;
  builder->match.row = builder->total - 1;
  builder->match.column = lane;
}

static void add_value(Builder *builder, VariableRow row, LaneValues *values);

static void add_note(Builder *builder, VariableRow row, const char *note) {
  row.summary.text = note;
  if (next_is_visible(builder)) VEC_PUSH(builder->rows, row);
  search_row(builder, &row);
}

// A record's children are its members, an array's its elements, and a pointer's one child is what it points
// to.
static uint64_t child_count(const Type *type) {
  if (type->kind == TYPE_RECORD) return type->members->count;
  return type->kind == TYPE_ARRAY ? type->count : 1;
}

static Value child_value(const EvalContext *context, const Type *type, Value whole, uint64_t at) {
  if (type->kind == TYPE_RECORD) return value_member(whole, &type->members->items[at]);
  return type->kind == TYPE_ARRAY ? value_element(whole, (int64_t)at) : value_pointee(context, whole);
}

static VariableRow child_row(Arena *arena, const VariableRow *parent, const Type *type, uint64_t at) {
  VariableRow row = {.depth = parent->depth + 1};
  if (type->kind == TYPE_RECORD) {
    const char *name = type->members->items[at].name;
    row.name = arena_strdup(arena, *name ? name : "(anonymous)");
    row.path = arena_format(arena, "%s.%s", parent->path, row.name);
  } else if (type->kind == TYPE_ARRAY) {
    row.name = arena_format(arena, "[%lu]", at);
    row.path = arena_format(arena, "%s%s", parent->path, row.name);
  } else {
    row.name = arena_format(arena, "*%s", parent->name);
    row.path = arena_format(arena, "(*%s)", parent->path);
  }
  return row;
}

// A map's rows are named for its keys, and an optional's one row is named as a pointer's is.
static void see_through(const EvalContext *context, ContainerKind container, const VariableRow *parent,
                        VariableRow *row, Value *value) {
  if (container == CONTAINER_OPTIONAL) row->name = arena_format(context->arena, "*%s", parent->name);
  if (container != CONTAINER_MAP) return;
  const MapEntry entry = container_entry(*value);
  const Formatted key = format_value(context, entry.key, (Format){.most_scalars = CELL_SCALARS});
  row->name = arena_format(context->arena, "[%s]", key.text);
  *value = entry.value;
}

static void add_children(Builder *builder, const VariableRow *parent, ContainerKind container,
                         const LaneValues *values) {
  const Lanes *lanes = builder->lanes;
  const Type *type = values->of[lanes->focus].type;
  const uint64_t count = child_count(type);
  for (uint64_t at = 0; at < MIN(count, MOST_CHILDREN); at++) {
    LaneValues parts = *values;
    EACH_LANE (lane, lanes->valid)
      parts.of[lane] = child_value(&lanes->contexts[lane], type, values->of[lane], at);
    VariableRow row = child_row(builder->arena, parent, type, at);
    see_through(&lanes->contexts[lanes->focus], container, parent, &row, &parts.of[lanes->focus]);
    add_value(builder, row, &parts);
  }
  if (count > MOST_CHILDREN)
    add_note(builder, (VariableRow){.name = "...", .path = parent->path, .depth = parent->depth + 1},
             arena_format(builder->arena, "%s more, which %s shows", with_commas(count - MOST_CHILDREN).text,
                          lanes->contexts[lanes->focus].stack->host ? "print" : "the memory pane"));
}

static void add_value(Builder *builder, VariableRow row, LaneValues *values) {
  const Lanes *lanes = builder->lanes;
  EACH_LANE (lane, lanes->valid) values->of[lane] = value_unwrap(&lanes->contexts[lane], values->of[lane]);
  // A container's row has its own type and text, and those under it have its contents.
  LaneValues contents = *values;
  const ContainerKind container = container_open(&lanes->contexts[lanes->focus], &contents.of[lanes->focus]);
  const Type *type = values->of[lanes->focus].type;
  const Strings *expanded = &builder->request->expanded;
  row.is_aggregate = !type_is_scalar(type);
  row.can_unfold =
      can_unfold(contents.of[lanes->focus].type) && container != CONTAINER_TEXT && row.depth < DEEPEST_ROW;
  row.is_unfolded = row.can_unfold && strings_find(expanded, row.path) < expanded->count;
  const bool is_visible = next_is_visible(builder);
  if (is_visible || is_sought(builder)) {
    row.type = arena_strdup(builder->arena, type_name(builder->arena, type));
    fill_lanes(builder, values, &row);
    row.whole = whole_text(builder, values, &row);
    search_row(builder, &row);
  }
  if (is_visible) VEC_PUSH(builder->rows, row);
  if (row.is_unfolded) add_children(builder, &row, container, &contents);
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

VariableTable variable_table(const Debugger *debugger, const EvalContext *context, const ViewRequest *request,
                             History *history) {
  Lanes lanes;
  // A host thread is a warp of one lane.
  if (context->stack->host)
    lanes = (Lanes){.valid = lane_bit(0), .has_focus = true, .contexts = {*context}};
  else
    lanes_init(&lanes, context);
  Builder builder = {.lanes = &lanes,
                     .request = request,
                     .history = history,
                     .arena = context->arena,
                     .match = {.serial = request->variable_search.serial}};
  VEC_EACH (display, debugger->displays) add_display(&builder, display);
  AUTO_FREE NamedValues variables = frame_variables(context);
  bool has_inferred = false;
  VEC_EACH (variable, variables) {
    if (variable->is_shadowed) continue;
    const char *name = variable_expression(context->arena, variable);
    const char *shown = variable->is_inferred ? arena_format(context->arena, "~%s", name) : name;
    has_inferred |= variable->is_inferred;
    LaneValues values;
    lanes_lookup(&lanes, name, &values);
    add_value(&builder, (VariableRow){.name = shown, .path = name}, &values);
  }
  const VariableTable table = {.total = builder.total,
                               .first = request->variables.first,
                               .rows = ARENA_COPY_VEC(context->arena, builder.rows),
                               .count = builder.rows.count,
                               .is_read = true,
                               .match = builder.match,
                               .has_debug_info = frame_has_debug_info(context),
                               .has_inferred = has_inferred};
  VEC_FREE(builder.rows);
  lanes_deinit(&lanes);
  return table;
}
