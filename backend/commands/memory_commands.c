// Commands that show raw memory and registers.
#include <ctype.h>

#include "backend/analysis/threads/regions.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/values/format.h"
#include "backend/values/operators.h"
#include "backend/values/variables.h"

enum { MOST_UNITS = 1 << 20, BYTES_PER_ROW = 16, PREVIEW_VALUES = 64 };

// The /NFU of `x`.
typedef struct {
  uint64_t count;
  char format;
  const Type *unit;
} Examination;

static bool parse_examination(const char *text, Examination *how, Error *error) {
  static const char units[] = "bhwg";
  static const Type *const unit_types[] = {&type_byte, &type_unsigned_short, &type_unsigned,
                                           &type_unsigned_long};
  char *letters;
  *how = (Examination){strtoull(text, &letters, 10), 0, NULL};
  if (!isdigit((unsigned char)*text)) how->count = 1;
  if (!how->count || how->count > MOST_UNITS)
    return FAIL(error, "The count must be from 1 to %s.", with_commas(MOST_UNITS).text);
  for (const char *at = isdigit((unsigned char)*text) ? letters : text; *at; at++) {
    if (strchr(units, *at))
      how->unit = unit_types[strchr(units, *at) - units];
    else if (strchr(FORMAT_LETTERS "si", *at))
      how->format = *at;
    else
      return FAIL(error,
                  "'%c' is neither a format (x, z, d, u, o, t, c, f, a, s, i) nor a unit (b, h, w, g).", *at);
  }
  return true;
}

static void add_units(const Call *call, const EvalContext *context, Address address, const Type *unit,
                      uint64_t count, FormatLetter letter, uint64_t per_row) {
  const Value units = value_prefetch(context, value_at(type_array(context->arena, unit, count), address));
  const size_t from = call->text->length;
  json_t *list = json_put_list(call->fields, "values");
  Availability unknown = KNOWN;
  for (uint64_t at = 0; at < count; at++) {
    const Formatted formatted =
        format_value(context, value_element(units, (int64_t)at), (Format){letter, PREVIEW_VALUES, false});
    if (formatted.availability != KNOWN) unknown = formatted.availability;
    json_array_append_new(list, json_of_text(formatted.availability == KNOWN ? formatted.text : NULL));
    if (at % per_row == 0) text_printf(call->text, "0x%lx:\t", address.offset + at * unit->size);
    text_printf(call->text, "%s%s", formatted.text, (at + 1) % per_row && at + 1 < count ? "\t" : "\n");
  }
  json_put(call->fields, "reason", json_of_text(unknown == KNOWN ? NULL : availability_text(unknown)));
  text_align_columns(call->text, from);
}

static void add_strings(const Call *call, const EvalContext *context, Address address, uint64_t count) {
  json_t *list = json_put_list(call->fields, "values");
  for (uint64_t i = 0; i < count; i++) {
    AUTO_FREE Text string = {0};
    const size_t size = format_string(context, address, &string);
    json_array_append_new(list, json_of_text(*string.data == '"' ? string.data : NULL));
    text_printf(call->text, "0x%lx:  %s\n", address.offset, string.data);
    address.offset += size;
  }
}

static void put_address(const Call *call, const EvalContext *context, Address address) {
  const Space space =
      value_resolve_pointer(context, type_pointer(context->arena, &type_void, address.space), address.offset)
          .space;
  json_put(call->fields, "address", json_of_address(address.offset));
  json_put(call->fields, "space", json_of_text(space == SPACE_GENERIC ? NULL : space_name(space)));
}

bool handle_examine(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  const EvalContext *context = &focused.context;
  Examination how;
  Value value;
  Bits bits;
  if (!parse_examination(call->modifier, &how, call->error) || !evaluate_arguments(call, &focused, &value))
    return false;
  value = value_decay(context, value);
  const bool is_pointer = value.type->kind == TYPE_POINTER;
  if (!is_pointer && value.type->kind != TYPE_INTEGER && value.type->kind != TYPE_UNKNOWN)
    return FAIL(call->error, "\"x\" needs an address, not %s; & gives one.",
                type_name(context->arena, value.type));
  const Availability availability = value_bits(context, value, &bits);
  if (availability != KNOWN)
    return FAIL(call->error, "The address is not known: %s.", availability_text(availability));
  const Address address = {value.type->space, (uint64_t)bits};
  if (how.format == 'i') {
    const Code code = program_locate(&call->debugger->inferior->program, address.offset);
    return code.function ? describe_instructions(call, code, how.count)
                         : FAIL(call->error, "There is no GPU code at 0x%lx.", address.offset);
  }
  put_address(call, context, address);
  if (how.format == 's') {
    add_strings(call, context, address, how.count);
    return true;
  }
  // With no unit, the pointer's own type gives one; with no format either, its values are shown as they are.
  const Type *pointee = is_pointer ? value.type->target : &type_void;
  while (pointee->kind == TYPE_ARRAY) pointee = pointee->target;
  const bool is_typed = !how.unit && type_is_scalar(pointee) &&
                        (!how.format || (how.format == 'f') == (pointee->kind == TYPE_FLOAT));
  const Type *unit = how.unit            ? how.unit
                     : how.format == 'c' ? &type_byte
                     : how.format == 'a' ? &type_unsigned_long
                     : is_typed          ? pointee
                                         : &type_unsigned;
  const FormatLetter letter =
      how.format == 'x' || (!how.format && !is_typed) ? FORMAT_PADDED_HEX : (FormatLetter)how.format;
  add_units(call, context, address, unit, how.count, letter, CLAMP(BYTES_PER_ROW / unit->size, 1, 8));
  return true;
}

bool handle_memory(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Region region;
  if (!*call->arguments)
    return FAIL(call->error, "Give a pointer, an array or an address, as in \"memory out as float by 16\".");
  if (!focused_open(&focused, call->debugger->inferior, call->error) ||
      !region_at(&focused.context, call->arguments, NULL, &region, call->error))
    return false;
  free(call->debugger->memory_request);
  call->debugger->memory_request = xstrdup(call->arguments);
  call->debugger->memory_serial++;
  put_address(call, &focused.context, region.address);
  json_put(call->fields, "type", json_of_text(type_name(focused.context.arena, region.element)));
  json_put(call->fields, "columns", region.columns ? json_of_count(region.columns) : json_null());
  text_printf(call->text, "%s  %s\n", region.name, region.details);
  add_units(call, &focused.context, region.address, region.element, MIN(region.count, PREVIEW_VALUES),
            FORMAT_NATURAL, region.columns ? region.columns : 8);
  return true;
}

static void add_register(const Call *call, const EvalContext *context, const char *name, json_t *registers) {
  Value value;
  lookup_name(context, arena_format(context->arena, "$%s", name), &value);
  const bool is_word = value.type == &type_unsigned;
  const Formatted shown =
      format_value(context, value, (Format){is_word ? FORMAT_PADDED_HEX : FORMAT_NATURAL, 1, false});
  json_put(registers, name, json_of_text(shown.availability == KNOWN ? shown.text : NULL));
  text_printf(call->text, "%s\t%s", name, shown.text);
  if (is_word && shown.availability == KNOWN)
    text_printf(call->text, "\t%s\t%s", format_value(context, value, (Format){FORMAT_SIGNED, 1, false}).text,
                format_value(context, value, (Format){FORMAT_FLOAT, 1, false}).text);
  text_add(call->text, "\n");
}

static void add_all_registers(const Call *call, const EvalContext *context, json_t *registers) {
  Target *target = call->debugger->inferior->target;
  add_register(call, context, "pc", registers);
  if (context->stack->thread.warp->fault.has_pc) add_register(call, context, "errorpc", registers);
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    RegisterValues values;
    const Availability availability = target->reads->registers(target, context->stack->thread, bank, &values);
    if (availability != KNOWN)
      text_printf(call->text, "%s*\t<%s>\n", bank_prefix(bank), availability_text(availability));
    for (uint32_t number = 0; availability == KNOWN && number < values.count; number++)
      add_register(call, context, label_format("%s%u", bank_prefix(bank), number).text, registers);
  }
}

bool handle_info_registers(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, call->debugger->inferior, call->error)) return false;
  json_t *registers = json_object();
  json_put(call->fields, "registers", registers);
  if (!*call->arguments) add_all_registers(call, &focused.context, registers);
  char *cursor = arena_strdup(focused.context.arena, call->arguments);
  for (const char *name; (name = next_word(&cursor));) {
    Register where;
    name += *name == '$';
    const bool is_numbered = register_parse(name, &where);
    if (!is_numbered && strcmp(name, "pc") != 0 && strcmp(name, "errorpc") != 0)
      return FAIL(call->error, "There is no register %s; try R4, UR4, P0, UP0, pc or errorpc.", name);
    add_register(call, &focused.context,
                 is_numbered ? label_format("%s%u", bank_prefix(where.bank), where.number).text : name,
                 registers);
  }
  text_align_columns(call->text, 0);
  return true;
}
