#include "backend/values/printout.h"

#include <ctype.h>

#include "backend/values/containers.h"
#include "backend/values/operators.h"
#include "backend/values/strings.h"

enum { WIDEST_FIELD = 4096, LONGEST_STRING = 4096 };

const char *text_add_unescaped(Text *text, const char *at, char end) {
  while (*at && *at != end) {
    char character = *at++;
    if (character == '\\' && !*at) break;
    if (character == '\\') character = expression_take_escape(&at);
    if (character) text_append(text, &character, 1);
  }
  return at;
}

static int take_size(const char **cursor) {
  int size = 0;
  for (; isdigit((unsigned char)**cursor); ++*cursor)
    size = MIN(10 * size + **cursor - '0', WIDEST_FIELD + 1);
  return size;
}

static unsigned take_length(const char **cursor) {
  const char *length = *cursor;
  *cursor += strspn(length, "hlLzjt");
  if (*cursor == length) return 32;
  if (starts_with(length, "hh")) return 8;
  return *length == 'h' ? 16 : 64;
}

// `*cursor` is past the %.
static bool take_conversion(const char **cursor, Conversion *conversion, Error *error) {
  enum { MOST_FLAGS = 8 };
  const char *start = *cursor;
  const size_t flags = strspn(start, "-+ #0");
  *conversion =
      (Conversion){.flags = label_format("%.*s", (int)MIN(flags, MOST_FLAGS), start), .precision = -1};
  *cursor += flags;
  conversion->width = take_size(cursor);
  if (**cursor == '.') {
    ++*cursor;
    conversion->precision = take_size(cursor);
  }
  conversion->bits = take_length(cursor);
  conversion->letter = **cursor;
  if (!conversion->letter || !strchr("diuoxXcspaAeEfFgG", conversion->letter))
    return FAIL(error, "%%%.*s is not a conversion; they end in d, i, u, o, x, c, s, p, e, f, g or a.",
                (int)(*cursor - start) + 1, start);
  ++*cursor;
  return MAX(conversion->width, conversion->precision) <= WIDEST_FIELD ||
         FAIL(error, "A field can be at most %d wide.", WIDEST_FIELD);
}

static void add_padded(Text *text, const Conversion *conversion, const char *string) {
  text_printf(text, "%*s", strchr(conversion->flags.text, '-') ? -conversion->width : conversion->width,
              string);
}

static void add_number(Text *text, const Conversion *conversion, Number number) {
  const char letter = conversion->letter;
  const bool is_real = strchr("aAeEfFgG", letter), is_signed = letter == 'd' || letter == 'i';
  const Integer whole = bits_extend((Bits)number_as_integer(number), conversion->bits, is_signed);
  const Label format = label_format("%%%s*.*%s%c", conversion->flags.text, is_real ? "" : "l", letter);
  if (letter == 'c')
    add_padded(text, conversion, (const char[]){(char)whole, '\0'});
  else if (letter == 'p')
    add_padded(text, conversion, label_format("0x%lx", (uint64_t)number_as_integer(number)).text);
  else if (is_real)
    text_printf(text, format.text, conversion->width, conversion->precision, number_as_real(number));
  else
    text_printf(text, format.text, conversion->width, conversion->precision, (uint64_t)whole);
}

static bool add_string(const Conversion *conversion, const EvalContext *context, Value value, Text *text,
                       Error *error) {
  const TypeKind kind = value.type->kind;
  if (kind != TYPE_ARRAY && kind != TYPE_POINTER)
    return FAIL(error, "%%s needs a string, not %s.", type_name(context->arena, value.type));
  uint64_t most = conversion->precision < 0 ? LONGEST_STRING : (uint64_t)conversion->precision;
  if (kind == TYPE_ARRAY && value.type->size) most = MIN(most, value.type->size);

  AUTO_FREE Text string = {0};
  const Availability availability =
      string_read(context, kind == TYPE_ARRAY ? value : value_pointee(context, value), most, &string);
  if (availability != KNOWN) text_printf(&string, "<%s>", availability_text(availability));
  if (conversion->precision < 0 && string.length == LONGEST_STRING) text_add(&string, "...");
  add_padded(text, conversion, text_string(&string));
  return true;
}

bool conversion_apply(const Conversion *conversion, const EvalContext *context, Value value, Text *text,
                      Error *error) {
  value = value_unwrap(context, value);
  // An array with no length would be read up to a zero.
  if (container_open(context, &value) == CONTAINER_TEXT && !value.type->count)
    value = value_of_bytes(context, type_array(context->arena, &type_char, 1), "");
  const bool is_untyped = value.type->kind == TYPE_UNKNOWN;
  if (conversion->letter == 's' && !is_untyped) return add_string(conversion, context, value, text, error);
  value = value_decay(context, value);
  if (!type_is_scalar(value.type) && !is_untyped)
    return FAIL(error, "%%%c needs a number, not %s.", conversion->letter,
                type_name(context->arena, value.type));

  Number number;
  const Availability availability = value_number(context, value, &number);
  if (availability == KNOWN)
    add_number(text, conversion, number);
  else
    add_padded(text, conversion, arena_format(context->arena, "<%s>", availability_text(availability)));
  return true;
}

// Up to the next conversion, whose % it passes. Returns whether there is one.
static bool take_plain_text(const char **cursor, Text *text) {
  for (const char *at = *cursor;; at++) {
    if (!*at || (*at == '%' && at[1] != '%')) {
      *cursor = at + (*at == '%');
      return *at;
    }
    text_append(text, at, 1);
    at += *at == '%';
  }
}

// `*cursor` is at the comma before it, within `whole`.
static const Expression *take_expression(Arena *arena, const char *whole, const char **cursor, Error *error) {
  if (**cursor != ',') return FAIL_NULL(error, "The format has more conversions than there are values.");
  const char *start = *cursor + 1;
  *cursor = start + expression_length(start);
  const Expression *expression =
      expression_parse(arena, arena_strndup(arena, start, (size_t)(*cursor - start)), error);
  if (!expression && error->column) error->column += (size_t)(start - whole);
  return expression;
}

const Printout *printout_parse(Arena *arena, const char *text, Error *error) {
  AUTO_FREE Text format = {0};
  const char *quote = *text == '"' ? text_add_unescaped(&format, text + 1, '"') : "";
  if (*quote != '"')
    return FAIL_NULL(error, "Give a format in quotes and then its values, as in \"%%d\\n\", row.");
  const char *values = skip_spaces(quote + 1), *at = text_string(&format);
  if (*values && *values != ',') return FAIL_NULL(error, "A comma must follow the format.");

  AUTO_FREE VEC(PrintField) fields = {0};
  AUTO_FREE Text plain = {0};
  while (take_plain_text(&at, &plain)) {
    PrintField field = {.before = arena_strdup(arena, text_string(&plain))};
    if (!take_conversion(&at, &field.conversion, error)) return NULL;
    field.expression = take_expression(arena, text, &values, error);
    if (!field.expression) return NULL;
    VEC_PUSH(fields, field);
    text_truncate(&plain, 0);
  }
  if (*values && *skip_spaces(values + 1))
    return FAIL_NULL(error, "There are more values than the format has conversions.");
  const Printout printout = {.fields = ARENA_COPY_VEC(arena, fields),
                             .count = fields.count,
                             .after = arena_strdup(arena, text_string(&plain))};
  return arena_copy(arena, &printout, 1, sizeof printout);
}
