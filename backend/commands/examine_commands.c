// `x` and `dump`: memory as it lies.
#include <ctype.h>

#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/commands/written_files.h"

enum { MOST_UNITS = 1 << 20, BYTES_PER_ROW = 16, LARGEST_DUMP = 1 << 30 };

// The /NFU of `x`.
typedef struct {
  int64_t count;  // below 0 for what comes before the address; 0 if none was given
  char format;
  const Type *unit;
} Examination;

static bool parse_examination(const char *text, Examination *how, Error *error) {
  static const char units[] = "bhwg";
  static const Type *const unit_types[] = {&type_byte, &type_unsigned_short, &type_unsigned,
                                           &type_unsigned_long};
  const bool goes_back = *text == '-';
  text += goes_back;
  const size_t digits = strspn(text, "0123456789");
  const uint64_t count = digits ? strtoull(text, NULL, 10) : goes_back;
  if (digits && (!count || count > MOST_UNITS))
    return FAIL(error, "The count must be from 1 to %s.", with_commas(MOST_UNITS).text);
  *how = (Examination){.count = goes_back ? -(int64_t)count : (int64_t)count};
  for (const char *at = text + digits; *at; at++) {
    if (strchr(units, *at))
      how->unit = unit_types[strchr(units, *at) - units];
    else if (strchr(FORMAT_LETTERS, *at))
      how->format = *at;
    else
      return FAIL(error,
                  "'%c' is neither a format (x, z, d, u, o, t, c, f, a, s, i) nor a unit (b, h, w, g).", *at);
  }
  return true;
}

// With no unit, the pointer's own type gives one; with no format either, its values are shown as they are.
static void choose_unit(Examination *how, const Type *pointee) {
  while (pointee->kind == TYPE_ARRAY) pointee = pointee->target;
  const bool is_typed = !how->unit && type_is_scalar(pointee) &&
                        (!how->format || (how->format == 'f') == (pointee->kind == TYPE_FLOAT));
  if (!how->format && !is_typed) how->format = 'x';
  if (how->unit) return;
  if (how->format == 'c')
    how->unit = &type_byte;
  else if (how->format == 'a')
    how->unit = &type_unsigned_long;
  else
    how->unit = is_typed ? pointee : &type_unsigned;
}

// With no address it goes on as it did last time, but for what the letters change.
static bool find_start(const Call *call, Focused *focused, Examination *how, Address *address) {
  const Examined *last = &call->debugger->examined;
  const Type *pointee = arena_copy(focused->context.arena, &last->unit, 1, sizeof last->unit);
  if (*call->arguments || !last->count) {
    if (!evaluate_address(call, focused, span_of(call->arguments), address, &pointee)) return false;
    if (!how->count) how->count = 1;
  } else {
    *address = last->next;
    if (!how->count) how->count = *call->modifier ? 1 : last->count;
    if (!how->format) how->format = last->format;
    if (!how->unit && how->format && how->format == last->format) how->unit = pointee;
  }
  choose_unit(how, pointee);
  return true;
}

static Address string_before(const EvalContext *context, Address address) {
  enum { LONGEST = 200 };
  const uint64_t end = address.offset--;
  for (uint8_t byte; end - address.offset < LONGEST; address.offset--) {
    const Value before =
        value_at(&type_byte, (Address){.space = address.space, .offset = address.offset - 1});
    if (value_read(context, before, &byte, 1) != KNOWN || !byte) break;
  }
  return address;
}

// Returns the address after the last.
static Address add_strings(const Call *call, const EvalContext *context, Address address, uint64_t count) {
  json_t *list = json_put_list(call->fields, "values");
  for (uint64_t i = 0; i < count && !progress_cancelled(call->debugger->progress); i++) {
    AUTO_FREE Text string = {0};
    const size_t size = format_string(context, address, &string);
    json_array_append_new(list, json_of_text(*string.data == '"' ? string.data : NULL));
    text_printf(call->text, "0x%lx:  %s\n", address.offset, string.data);
    address.offset += size;
  }
  return address;
}

// $_ is the address of the last unit that was shown, and $__ its value.
static void keep_last_unit(const Call *call, const EvalContext *context, const Type *unit, Address address) {
  UserValues *kept = &call->debugger->user_values;
  user_values_set(
      kept, context, "$_",
      value_of_bytes(context, type_pointer(context->arena, unit, address.space), &address.offset));
  user_values_set(kept, context, "$__", value_at(unit, address));
}

// `*address` becomes where the next `x` starts.
static bool describe_memory(const Call *call, const EvalContext *context, Examination how, Address *address) {
  if (how.format == 'i') {
    const uint64_t pc = address->offset;
    address->offset += (uint64_t)(how.count * INSTRUCTION_SIZE);
    return describe_instructions(call, pc, how.count);
  }
  const uint64_t count = (uint64_t)llabs(how.count);
  for (uint64_t at = 0; how.count < 0 && at < count && !progress_cancelled(call->debugger->progress); at++) {
    if (how.format == 's')
      *address = string_before(context, *address);
    else
      address->offset -= how.unit->size;
  }
  put_address(call, context, *address);

  Address end = {.space = address->space, .offset = address->offset + count * how.unit->size};
  if (how.format == 's') {
    end = add_strings(call, context, *address, count);
  } else {
    const FormatLetter letter = how.format == 'x' ? FORMAT_PADDED_HEX : (FormatLetter)how.format;
    add_units(call, context, *address, how.unit, count, letter, CLAMP(BYTES_PER_ROW / how.unit->size, 1, 8));
    keep_last_unit(call, context, how.format == 'f' ? format_float_type(how.unit) : how.unit,
                   (Address){.space = end.space, .offset = end.offset - how.unit->size});
  }
  if (how.count > 0) *address = end;
  return true;
}

// It must outlast the module that the type came from.
static Type bare_scalar(const Type *unit) {
  const Type *builtin = unit->name ? type_builtin(unit->name) : NULL;
  if (builtin && builtin->size == unit->size) return *builtin;
  return (Type){.kind = unit->kind == TYPE_ENUM ? TYPE_INTEGER : unit->kind,
                .name = "unit",
                .size = unit->size,
                .is_signed = unit->is_signed,
                .is_character = unit->is_character,
                .format = unit->format,
                .target = &type_void};
}

bool handle_examine(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  Examination how;
  Address address;
  if (!parse_examination(call->modifier, &how, call->error) ||
      !focused_open_either(&focused, call->debugger->inferior, call->error))
    return false;
  if (how.format == 'i' && focused.stack.host) return FAIL(call->error, "Host code is not disassembled.");
  if (how.format == 's' && how.unit && how.unit->size > 1)
    return FAIL(call->error, "Strings are read as bytes; x/uh or x/uw shows the codes of a wide one.");
  if (!find_start(call, &focused, &how, &address) || !describe_memory(call, &focused.context, how, &address))
    return false;
  call->debugger->examined =
      (Examined){.next = address, .count = how.count, .format = how.format, .unit = bare_scalar(how.unit)};
  return true;
}

static bool find_dumped_range(const Call *call, Focused *focused, const char *text, Value *value) {
  const Span from = {.start = text, .length = span_unquoted(text, " \t")};
  Address start, end;
  if (!text[from.length])
    return FAIL(call->error, "Give the file, the first address, and the one after the last.");
  if (!evaluate_address(call, focused, from, &start, NULL) ||
      !evaluate_address(call, focused, span_of(text + from.length), &end, NULL))
    return false;
  *value = value_at(type_array(focused->context.arena, &type_byte, end.offset - start.offset), start);
  return end.offset > start.offset || FAIL(call->error, "The end must come after the start.");
}

bool handle_dump(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open_either(&focused, call->debugger->inferior, call->error)) return false;
  char *words = arena_strdup(focused.context.arena, call->arguments), *cursor = words;
  const char *path = next_path(&cursor), *rest = skip_spaces(call->arguments + (cursor - words));
  if (!path) return FAIL(call->error, "Name the file to write.");
  Value value;
  if (call->variant == DUMP_VALUE ? !evaluate_span(call, &focused, span_of(rest), &value)
                                  : !find_dumped_range(call, &focused, rest, &value))
    return false;

  value = value_unwrap(&focused.context, value);
  const size_t size = value.type->size;
  if (size > LARGEST_DUMP)
    return FAIL(call->error, "That is more than %s; save it in parts.", size_label(LARGEST_DUMP).text);
  if (value.bit_count)
    return FAIL(call->error, "A bit-field has no bytes of its own; cast it to an integer.");
  AUTO_FREE uint8_t *bytes = xcalloc(size + 1, 1);
  const Availability availability =
      size ? value_read(&focused.context, value, bytes, size) : UNKNOWN_NO_DEBUG_INFO;
  if (availability != KNOWN)
    return FAIL(call->error, "Not all of it can be read: %s.", availability_text(availability));
  return write_whole_file(call, path, bytes, size);
}
