// Commands that say what is at a place or an address, and where a name is.
#include "backend/base/file.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/host_places.h"
#include "backend/commands/locations.h"
#include "backend/commands/output.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/demangle.h"
#include "backend/values/host_symbols.h"
#include "backend/values/variables.h"

// At any level of its inlined calls.
static bool is_on_line(Code code, SourceLine line) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  VEC_EACH (place, places)
    if (place->line == line.line && same_text(place_line(place).file, line.file)) return true;
  return false;
}

static bool is_inside(Code code) { return code.address - code.function->start < code.function->size; }

static void describe_extent(const Call *call, Code code, SourceLine place) {
  Code first = code, end = code_step(code, 1);
  while (is_inside(code_step(first, -1)) && is_on_line(code_step(first, -1), place))
    first = code_step(first, -1);
  while (is_inside(end) && is_on_line(end, place)) end = code_step(end, 1);
  describe_line_extent(call, (LineExtent){.function = function_name(code.function),
                                          .place = place,
                                          .pc = code_pc(first),
                                          .offset = first.address - code.function->start,
                                          .size = end.address - first.address});
}

// A function's name leads past its prologue, as for a breakpoint, but here its start is meant.
static void go_back_to_entry(const Call *call, Code *code, SourceLine *place) {
  if (!*call->arguments || !name_matches(function_name(code->function), call->arguments)) return;
  code->address = code->function->start;
  const SourcePosition entry = innermost_place(*code);
  *place = place_line(&entry);
}

bool handle_info_line(const Call *call) {
  const HostLineResult on_host = describe_host_line(call);
  if (on_host == HOST_LINE_DESCRIBED) return true;
  if (on_host == HOST_LINE_UNKNOWN)
    return FAIL(call->error, "This code has no line information; build it with -g.");

  AUTO_ARENA Arena *arena = arena_create();
  Code code;
  SourceLine place;
  if (!find_code(call, arena, call->arguments, &code, &place)) return false;
  go_back_to_entry(call, &code, &place);
  if (!place.file)
    return FAIL(call->error, "This code has no line information; build it with -lineinfo or -G.");
  if (!is_on_line(code, place)) {
    text_printf(call->text, "%s has no code of its own. ", place_text(arena, place));
    const SourcePosition next = innermost_place(code);
    place = place_line(&next);
  }
  describe_extent(call, code, place);
  return true;
}

static bool describe_symbol(const Call *call, const char *name, uint64_t offset, const char *space) {
  AUTO_ARENA Arena *arena = arena_create();
  json_put(call->fields, "name", json_of_text(name));
  json_put(call->fields, "offset", json_of_count(offset));
  json_put(call->fields, "space", json_string(space));
  text_add(call->text, function_text(arena, name));
  if (offset) text_printf(call->text, " + %lu", offset);
  text_printf(call->text, ", in %s memory\n", space);
  return true;
}

static bool describe_variable_at(const Call *call, const NamedValues *variables, Address address) {
  VEC_EACH (variable, *variables) {
    const Value *value = &variable->value;
    const uint64_t offset = address.offset - value->address.offset;
    if (value->storage == STORED_IN_MEMORY && value->address.space == address.space &&
        offset < value->type->size)
      return describe_symbol(call, variable->name, offset, space_name(address.space));
  }
  return false;
}

static bool describe_data_at(const Call *call, Address address) {
  VEC_EACH (module, call->debugger->inferior->program.modules) {
    VEC_EACH (symbol, (*module)->data) {
      const uint64_t offset = address.offset - symbol->address.offset;
      if (offset >= symbol->size) continue;
      AUTO_FREE char *name = demangle_name(symbol->symbol);
      return describe_symbol(call, name, offset, space_name(symbol->address.space));
    }
  }
  return false;
}

bool handle_info_symbol(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  const EvalContext *context = &focused.context;
  Address address;
  if (!evaluate_address(call, &focused, span_of(call->arguments), &address, NULL)) return false;
  HostStack *host = focused.stack.host;
  const HostLandmark landmark =
      host ? host_landmark_at(host, address.offset, context->arena) : (HostLandmark){0};
  if (landmark.name)
    return describe_symbol(call, landmark.name, landmark.offset, landmark.is_code ? "code" : "host");

  inferior_load_all_code(call->debugger->inferior);
  const Code code = program_locate(&call->debugger->inferior->program, address.offset);
  if (code.function)
    return describe_symbol(call, function_name(code.function), code.address - code.function->start, "code");

  address =
      value_resolve_pointer(context, type_pointer(context->arena, &type_void, address.space), address.offset);
  AUTO_FREE NamedValues variables = {0};
  if (context_has_thread(context))
    variables = address.space == SPACE_SHARED ? shared_variables(context) : frame_variables(context);
  const bool is_per_block =
      address.space == SPACE_SHARED || address.space == SPACE_LOCAL || address.space == SPACE_PARAMETER;
  if (describe_variable_at(call, &variables, address) || (!is_per_block && describe_data_at(call, address)))
    return true;
  json_put(call->fields, "name", json_null());
  text_printf(call->text, "No function or variable is known at 0x%lx.\n", address.offset);
  return true;
}

static void add_memory(Text *text, Address address) {
  text_printf(text, "%s memory at 0x%lx", space_name(address.space), address.offset);
}

static void add_piece(Text *text, const Piece *piece) {
  const Slot *slot = piece->copies, *end = slot + piece->copy_count;
  while (slot < end && slot->kind == SLOT_UNKNOWN) slot++;
  if (slot == end)
    text_printf(text, "<%s>", availability_text(piece->copy_count ? piece->copies->why : UNKNOWN_NOT_LIVE));
  else if (slot->kind == SLOT_REGISTER)
    text_printf(text, "%s%u", bank_prefix(slot->where.bank), slot->where.number);
  else if (slot->kind == SLOT_MEMORY)
    add_memory(text, (Address){.space = slot->address.space, .offset = slot->address.offset + slot->offset});
  else
    text_add(text, "the code, as a constant");
}

bool handle_info_address(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  const Expression *expression = parse_span(call, &focused, span_of(call->arguments));
  Value value;
  if (!expression) return false;
  if (expression_assigns(expression)) return FAIL(call->error, "That would assign; == compares.");
  if (!evaluate_parsed(call, &focused, expression, &value)) return false;

  AUTO_FREE Text where = {0};
  Bits pc;
  if (value.availability != KNOWN)
    text_printf(&where, "<%s>", availability_text(value.availability));
  else if (value_is_function(value) && value_bits(&focused.context, value, &pc) == KNOWN)
    text_printf(&where, "code memory at 0x%lx", (uint64_t)pc);
  else if (value.storage == STORED_IN_MEMORY)
    add_memory(&where, value.address);
  else if (value.storage == STORED_NOWHERE)
    return FAIL(call->error, "%s is worked out, and is not kept anywhere.", call->arguments);
  else if (!expression_lone_name(expression))
    return FAIL(call->error, "That is part of a variable in registers; name the whole variable.");
  for (size_t at = 0; value.availability == KNOWN && at < value.piece_count; at++) {
    text_add(&where, at ? ", " : "");
    add_piece(&where, &value.pieces[at]);
  }
  json_put(call->fields, "where", json_of_text(text_string(&where)));
  text_printf(call->text, "%s is now in %s.\n", call->arguments, text_string(&where));
  return true;
}

bool handle_info_scope(const Call *call) {
  AUTO_ARENA Arena *arena = arena_create();
  Code code;
  SourceLine place;
  if (!find_code(call, arena, call->arguments, &code, &place)) return false;
  const Scope *scope = innermost_place(code).scope;
  if (!scope) return FAIL(call->error, "No debug info: variables need -G.");
  json_t *list = json_put_list(call->fields, "variables");
  for (; scope; scope = scope_enclosing(scope)) {
    for (const Variable *variable = scope->variables.items;
         variable < scope->variables.items + scope->variables.count; variable++) {
      const Type *type = variable_type(code_module(code), variable);
      json_array_append_new(list, json_pack("{sosososb}", "name", json_of_text(variable->name), "type",
                                            json_of_text(type_name(arena, type)), "size",
                                            json_of_count(type->size), "argument", variable->is_parameter));
      text_printf(call->text, "%s\t%s\t%s%s\n", variable->name, type_name(arena, type),
                  size_label(type->size).text, variable->is_parameter ? ", an argument" : "");
    }
  }
  text_align_columns(call->text, 0);
  if (!json_array_size(list)) text_add(call->text, "No variables are in scope there.\n");
  return true;
}

bool handle_info_source(const Call *call) {
  const char *file = current_file(call->debugger);
  if (!file) return FAIL(call->error, "No source file is in focus; \"info sources\" lists them.");
  const SourceText *source = sources_load(&call->debugger->sources, file);
  json_put(call->fields, "file", json_of_text(file));
  json_put(call->fields, "found", json_of_text(source->found));
  json_put(call->fields, "lines", source->problem ? json_null() : json_of_count(source->count));
  json_put(call->fields, "reason", json_of_text(source->problem));
  describe_owner(call, file);
  if (source->problem)
    text_printf(call->text, "%s\n", source->problem);
  else
    text_printf(call->text, "Its %s line%s read from %s\n", with_commas(source->count).text,
                source->count == 1 ? " is" : "s are", source->found);
  return true;
}
