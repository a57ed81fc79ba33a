#include "backend/values/strings.h"

#include <regex.h>

#include "backend/values/containers.h"

enum { LONGEST_ARGUMENT = 1 << 16 };

Availability string_read(const EvalContext *context, Value characters, uint64_t most, Text *string) {
  for (uint64_t at = 0; at < most; at++) {
    uint8_t byte;
    const Value next = value_member(characters, &(Member){.type = &type_byte, .offset = at});
    const Availability availability = value_read(context, next, &byte, 1);
    if (availability != KNOWN || !byte) return availability;
    text_append(string, (const char *)&byte, 1);
  }
  return KNOWN;
}

// `availability` is left as it is if the string can be read.
static bool read_argument(const EvalContext *context, Value value, Text *string, Availability *availability,
                          Error *error) {
  value = value_unwrap(context, value);
  const bool is_counted = container_open(context, &value) == CONTAINER_TEXT;
  const Type *type = value.type;
  if (value.availability != KNOWN) {
    *availability = value.availability;
    return true;
  }
  if ((type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER) || type->target->size != 1)
    return FAIL(error, "That function needs a string, not %s.", type_name(context->arena, type));

  const bool is_bounded = type->kind == TYPE_ARRAY && (type->size || is_counted);
  const uint64_t most = MIN(is_bounded ? type->size : UINT64_MAX, LONGEST_ARGUMENT + 1);
  const Value characters = type->kind == TYPE_ARRAY ? value : value_pointee(context, value);
  const Availability read = string_read(context, characters, most, string);
  if (read != KNOWN) *availability = read;
  return string->length <= LONGEST_ARGUMENT ||
         FAIL(error, "That string is longer than %s.", size_label(LONGEST_ARGUMENT).text);
}

// As in gdb, the match must begin where the string does.
static bool matches(const char *string, const char *pattern, bool *is_match, Error *error) {
  regex_t compiled;
  regmatch_t match;
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
    return FAIL(error, "\"%s\" is not a regular expression.", pattern);
  *is_match = regexec(&compiled, string, 1, &match, 0) == 0 && match.rm_so == 0;
  regfree(&compiled);
  return true;
}

bool string_apply(const EvalContext *context, Callee callee, const Value *arguments, Value *result,
                  Error *error) {
  AUTO_FREE Text first = {0}, second = {0};
  Availability availability = KNOWN;
  const bool is_length = callee == CALL_STRLEN;
  if (!read_argument(context, arguments[0], &first, &availability, error) ||
      (!is_length && !read_argument(context, arguments[1], &second, &availability, error)))
    return false;
  const Type *type = is_length ? &type_int : &type_bool;
  if (availability != KNOWN) {
    *result = value_unknown(type, availability);
    return true;
  }

  bool truth = same_text(text_string(&first), text_string(&second));
  if (callee == CALL_REGEX && !matches(text_string(&first), text_string(&second), &truth, error))
    return false;
  *result = value_of_number(context, type, number_integer(is_length ? first.length : truth));
  return true;
}
