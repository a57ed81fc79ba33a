#include "backend/values/format.h"

#include <ctype.h>
#include <math.h>

#include "backend/values/container_uses.h"
#include "backend/values/host_symbols.h"

enum { DEEPEST_VALUE = 64, LONGEST_STRING = 200 };

typedef struct {
  const EvalContext *context;
  Format format;
  PrintStyle style;
  int indent;
  Text text;
  size_t scalars;
  bool any_known, is_cut, has_non_finite;
  bool is_behind_pointer;
  Availability unknown;
} Writer;

static void add_escaped(Text *text, uint8_t byte, char quote) {
  if (byte == '\n')
    text_add(text, "\\n");
  else if (byte == (uint8_t)quote || byte == '\\')
    text_printf(text, "\\%c", byte);
  else
    text_printf(text, byte < 0x80 && isprint(byte) ? "%c" : "\\%03o", byte);
}

size_t format_string(const EvalContext *context, Address address, Text *text) {
  size_t length = 0;
  for (uint8_t byte; length < LONGEST_STRING; length++) {
    const Availability availability = value_read(
        context, value_at(&type_byte, (Address){address.space, address.offset + length}), &byte, 1);
    if (availability != KNOWN) {
      text_printf(text, "%s<%s>", length ? "\"" : "", availability_text(availability));
      return length + 1;
    }
    if (!length) text_add(text, "\"");
    if (!byte) break;
    add_escaped(text, byte, '"');
  }
  text_add(text, length == LONGEST_STRING ? "\"..." : "\"");
  return length + (length < LONGEST_STRING);
}

static void add_digits(Text *text, Bits bits, unsigned bits_per_digit, unsigned at_least) {
  if (bits >> bits_per_digit || at_least > 1)
    add_digits(text, bits >> bits_per_digit, bits_per_digit, at_least - (at_least > 0));
  text_append(text, &"0123456789abcdef"[bits & ((1U << bits_per_digit) - 1)], 1);
}

static void add_character(Text *text, Integer code) {
  text_printf(text, "%s '", integer_label(code, true).text);
  add_escaped(text, (uint8_t)code, '\'');
  text_add(text, "'");
}

// That is, to a function, or to a table of them, whose name tells an object's real class.
static bool leads_to_code(const Type *pointer) {
  const Type *target = pointer->target->kind == TYPE_POINTER ? pointer->target->target : pointer->target;
  return target->kind == TYPE_VOID && same_text(type_original_name(target), FUNCTION_TYPE_NAME);
}

static void add_landmark(Writer *writer, uint64_t address) {
  const HostLandmark landmark =
      host_landmark_at(writer->context->stack->host, address, writer->context->arena);
  if (!landmark.name) return;
  text_printf(&writer->text, " <%s", landmark.name);
  if (landmark.offset) text_printf(&writer->text, "+%lu", landmark.offset);
  text_add(&writer->text, ">");
}

static void add_natural(Writer *writer, const Type *type, Bits bits) {
  Text *text = &writer->text;
  const Number number = number_from_bits(type, bits);
  for (size_t i = 0; type->kind == TYPE_ENUM && i < type->members->count; i++) {
    if (bits_extend((Bits)type->members->items[i].value, (unsigned)(8 * type->size), type->is_signed) !=
        number.integer)
      continue;
    text_add(text, type->members->items[i].name);
    return;
  }
  if (type->kind == TYPE_POINTER) {
    text_printf(text, "0x%lx", (uint64_t)bits);
    const Address address =
        writer->format.annotate ? value_resolve_pointer(writer->context, type, (uint64_t)bits) : (Address){0};
    const bool is_on_host = context_is_on_host(writer->context) && address.offset;
    if (address.space != SPACE_GENERIC) text_printf(text, " @%s", space_name(address.space));
    if (is_on_host && leads_to_code(type)) add_landmark(writer, address.offset);
    if (!type->target->is_character || (address.space == SPACE_GENERIC && !is_on_host)) return;
    text_add(text, " ");
    format_string(writer->context, address, text);
  } else if (type->kind == TYPE_FLOAT) {
    text_add(text, real_label(number.real, type->format == FLOAT_64).text);
    writer->has_non_finite |= !isfinite(number.real);
  } else if (type->kind == TYPE_BOOL && number.integer <= 1) {
    text_add(text, number.integer ? "true" : "false");
  } else if (type->is_character) {
    add_character(text, number.integer);
  } else {
    text_add(text, integer_label(number.integer, type->is_signed).text);
  }
}

const Type *format_float_type(const Type *type) {
  if (type->kind == TYPE_FLOAT) return type;
  switch (type->size) {
    case 2: return type_builtin("half");
    case 4: return &type_float;
    case 8: return &type_double;
    default: return type;
  }
}

// A float shows its bits in hex, octal and binary, and /f takes an integer's bits for a float: both are what
// one wants of a register.
static void add_scalar(Writer *writer, const Type *type, Bits bits) {
  Text *text = &writer->text;
  const unsigned width = (unsigned)(8 * type->size);
  const Bits plain = (Bits)bits_extend(bits, width, false);
  const Integer whole = type->kind == TYPE_FLOAT ? number_as_integer(number_from_bits(type, bits))
                                                 : bits_extend(bits, width, true);
  FormatLetter letter = writer->format.letter;
  if (!letter && type->kind == TYPE_INTEGER && !type->is_character) letter = writer->style.integers;
  switch (letter) {
    case FORMAT_HEX:
    case FORMAT_PADDED_HEX:
    case FORMAT_ADDRESS:
    case FORMAT_INSTRUCTION:
      text_add(text, "0x");
      add_digits(text, plain, 4, letter == FORMAT_PADDED_HEX ? width / 4 : 1);
      break;
    case FORMAT_OCTAL:
      text_add(text, plain ? "0" : "");
      add_digits(text, plain, 3, 1);
      break;
    case FORMAT_BINARY: add_digits(text, plain, 1, 1); break;
    case FORMAT_SIGNED: text_add(text, integer_label(whole, true).text); break;
    case FORMAT_UNSIGNED:
      text_add(text, integer_label(bits_extend((Bits)whole, width, false), false).text);
      break;
    case FORMAT_CHARACTER: add_character(text, bits_extend((Bits)whole, 8, true)); break;
    case FORMAT_FLOAT: add_natural(writer, format_float_type(type), bits); break;
    case FORMAT_STRING:
    case FORMAT_NATURAL: add_natural(writer, type, bits); break;
  }
}

static void add_unknown(Writer *writer, Availability why) {
  text_printf(&writer->text, "<%s>", availability_text(why));
  if (writer->unknown == KNOWN) writer->unknown = why;
}

static bool has_room(Writer *writer) {
  if (writer->scalars < writer->format.most_scalars) return true;
  text_add(&writer->text, "...");
  writer->is_cut = true;
  return false;
}

static void add_value(Writer *writer, Value value, int depth);

static bool is_text(const Writer *writer, Value array) {
  const Type *element = array.type->target;
  const bool is_wanted = writer->format.letter == FORMAT_STRING
                             ? element->kind == TYPE_INTEGER && element->size == 1
                             : element->is_character && !writer->format.letter;
  return is_wanted && array.contents && array.type->count <= writer->format.most_scalars;
}

static void add_quoted(Writer *writer, Bytes characters) {
  text_add(&writer->text, "\"");
  for (size_t i = 0; i < characters.size; i++) add_escaped(&writer->text, characters.data[i], '"');
  text_add(&writer->text, "\"");
  writer->any_known = true;
}

static void add_text(Writer *writer, Value array) {
  uint64_t length = array.type->count;
  if (writer->style.stops_at_null) length = strnlen((const char *)array.contents, length);
  while (length && !array.contents[length - 1]) length--;
  add_quoted(writer, (Bytes){array.contents, length});
}

// How many elements the one at `first` is to stand for.
static uint64_t run_length(const Writer *writer, Value array, uint64_t first) {
  const uint64_t size = array.type->target->size;
  if (!writer->style.repeats || !array.contents) return 1;
  uint64_t end = first + 1;
  while (end < array.type->count &&
         memcmp(array.contents + first * size, array.contents + end * size, size) == 0)
    end++;
  return end - first > writer->style.repeats ? end - first : 1;
}

static void add_array(Writer *writer, Value array, int depth) {
  if (is_text(writer, array)) {
    add_text(writer, array);
    return;
  }
  text_add(&writer->text, "{");
  for (uint64_t i = 0, run; i < array.type->count; i += run) {
    text_add(&writer->text, i ? ", " : "");
    if (!has_room(writer)) break;
    if (writer->style.has_indexes) text_printf(&writer->text, "[%lu] = ", i);
    add_value(writer, value_element(array, (int64_t)i), depth + 1);
    run = run_length(writer, array, i);
    if (run > 1) text_printf(&writer->text, " <repeats %lu times>", run);
  }
  text_add(&writer->text, "}");
}

static void add_map(Writer *writer, Value entries, int depth) {
  text_add(&writer->text, "{");
  for (uint64_t at = 0; at < entries.type->count; at++) {
    text_add(&writer->text, at ? ", " : "");
    if (!has_room(writer)) break;
    const MapEntry entry = container_entry(value_element(entries, (int64_t)at));
    text_add(&writer->text, "[");
    add_value(writer, entry.key, depth + 1);
    text_add(&writer->text, "] = ");
    add_value(writer, entry.value, depth + 1);
  }
  text_add(&writer->text, "}");
}

static void add_optional(Writer *writer, Value held, int depth) {
  if (held.type->count)
    add_value(writer, value_element(held, 0), depth + 1);
  else
    text_add(&writer->text, "nullopt");
}

static void start_row(Writer *writer) { text_printf(&writer->text, "\n%*s", 2 * writer->indent, ""); }

static void add_record(Writer *writer, Value record, int depth) {
  const bool is_pretty = writer->style.is_pretty && record.type->members->count;
  text_add(&writer->text, "{");
  writer->indent++;
  for (size_t i = 0; i < record.type->members->count; i++) {
    const Member *member = &record.type->members->items[i];
    if (i) text_add(&writer->text, is_pretty ? "," : ", ");
    if (is_pretty) start_row(writer);
    if (!has_room(writer)) break;
    if (*member->name) text_printf(&writer->text, member->is_base ? "<%s> = " : "%s = ", member->name);
    add_value(writer, value_member(record, member), depth + 1);
  }
  writer->indent--;
  if (is_pretty) start_row(writer);
  text_add(&writer->text, "}");
}

static void add_parts(Writer *writer, ContainerKind container, Value whole, int depth) {
  if (container == CONTAINER_MAP)
    add_map(writer, whole, depth);
  else if (container == CONTAINER_OPTIONAL)
    add_optional(writer, whole, depth);
  else if (whole.type->kind == TYPE_ARRAY)
    add_array(writer, whole, depth);
  else
    add_record(writer, whole, depth);
}

// A host type with a size, such as long double, is described well enough.
static Availability why_unshown(const Writer *writer, Value value) {
  if (value.availability != KNOWN) return value.availability;
  const bool is_described =
      context_is_on_host(writer->context) && value.type->kind == TYPE_UNKNOWN && value.type->size;
  return is_described ? UNKNOWN_UNSUPPORTED : UNKNOWN_NO_DEBUG_INFO;
}

// Even a cell of a table has room for some words of it.
static void add_string(Writer *writer, Value characters) {
  enum { SHORTEST_CUT = 64 };
  const EvalContext *context = writer->context;
  const uint64_t length = characters.type->count,
                 shown = MIN(length, MAX(writer->format.most_scalars, SHORTEST_CUT));
  uint8_t *bytes = ARENA_NEW(context->arena, uint8_t, shown + 1);
  const Availability availability = shown ? value_read(context, characters, bytes, shown) : KNOWN;
  if (availability != KNOWN) {
    add_unknown(writer, availability);
    return;
  }
  add_quoted(writer, (Bytes){bytes, shown});
  if (shown < length) text_add(&writer->text, "...");
  writer->is_cut |= shown < length;
}

// Only the first is followed, since they may lead in a circle.
static void add_smart_pointer(Writer *writer, Value pointer, int depth) {
  Bits address;
  add_value(writer, pointer, depth);
  const Type *target = pointer.type->target;
  if (writer->is_behind_pointer || target->kind == TYPE_VOID || target->is_character ||
      value_bits(writer->context, pointer, &address) != KNOWN || !address)
    return;
  text_add(&writer->text, " -> ");
  writer->is_behind_pointer = true;
  add_value(writer, value_pointee(writer->context, pointer), depth + 1);
  writer->is_behind_pointer = false;
}

static void add_value(Writer *writer, Value value, int depth) {
  value = value_unwrap(writer->context, value);
  const ContainerKind container = container_open(writer->context, &value);
  const TypeKind kind = value.type->kind;
  const bool is_aggregate = kind == TYPE_ARRAY || kind == TYPE_RECORD;
  const size_t before = writer->scalars;
  Bits bits;
  if (value.availability != KNOWN || depth > DEEPEST_VALUE ||
      (!is_aggregate && !type_is_scalar(value.type))) {
    add_unknown(writer, why_unshown(writer, value));
  } else if (container == CONTAINER_POINTER || container == CONTAINER_CURSOR) {
    add_smart_pointer(writer, value, depth);
  } else if (container == CONTAINER_TEXT &&
             (!writer->format.letter || writer->format.letter == FORMAT_STRING)) {
    add_string(writer, value);
  } else if (is_aggregate) {
    // A container that is empty is known to be.
    writer->any_known |= container != CONTAINER_NONE && kind == TYPE_ARRAY && !value.type->count;
    // A large array of which little is shown is read piece by piece.
    if (value.type->size / sizeof bits <= writer->format.most_scalars || writer->style.repeats)
      value = value_prefetch(writer->context, value);
    add_parts(writer, container, value, depth);
  } else {
    const Availability availability = value_bits(writer->context, value, &bits);
    if (availability == KNOWN)
      add_scalar(writer, value.type, bits);
    else
      add_unknown(writer, availability);
    writer->any_known |= availability == KNOWN;
  }
  writer->scalars += writer->scalars == before;
}

Formatted format_value(const EvalContext *context, Value value, Format format) {
  return format_in_style(context, value, format, (PrintStyle){0});
}

Formatted format_in_style(const EvalContext *context, Value value, Format format, PrintStyle style) {
  Writer writer = {.context = context, .format = format, .style = style};
  add_value(&writer, value, 0);
  const Availability availability = writer.any_known ? KNOWN : writer.unknown;
  const char *text = availability == KNOWN
                         ? arena_strdup(context->arena, text_string(&writer.text))
                         : arena_format(context->arena, "<%s>", availability_text(availability));
  text_free(&writer.text);
  return (Formatted){.text = text,
                     .availability = availability,
                     .is_cut = writer.is_cut && availability == KNOWN,
                     .has_non_finite = writer.has_non_finite};
}
