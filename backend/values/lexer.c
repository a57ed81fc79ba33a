// Cuts an expression into tokens.
#include <ctype.h>
#include <errno.h>

#include "backend/values/syntax.h"

static const struct {
  const char *text;
  int precedence;
} operators[OP_COUNT] = {
    [OP_NONE] = {"", 0},         [OP_OR] = {"||", 1},          [OP_AND] = {"&&", 2},
    [OP_BIT_OR] = {"|", 3},      [OP_BIT_XOR] = {"^", 4},      [OP_BIT_AND] = {"&", 5},
    [OP_EQUAL] = {"==", 6},      [OP_NOT_EQUAL] = {"!=", 6},   [OP_LESS] = {"<", 7},
    [OP_GREATER] = {">", 7},     [OP_AT_MOST] = {"<=", 7},     [OP_AT_LEAST] = {">=", 7},
    [OP_SHIFT_LEFT] = {"<<", 8}, [OP_SHIFT_RIGHT] = {">>", 8}, [OP_REPEAT] = {"@", 9},
    [OP_PLUS] = {"+", 10},       [OP_MINUS] = {"-", 10},       [OP_TIMES] = {"*", 11},
    [OP_DIVIDE] = {"/", 11},     [OP_REMAINDER] = {"%", 11},   [OP_NOT] = {"!", 0},
    [OP_COMPLEMENT] = {"~", 0},  [OP_ASSIGN] = {"=", 0},       [OP_QUESTION] = {"?", 0},
    [OP_COLON] = {":", 0},       [OP_DOT] = {".", 0},          [OP_ARROW] = {"->", 0},
    [OP_OPEN] = {"(", 0},        [OP_CLOSE] = {")", 0},        [OP_OPEN_INDEX] = {"[", 0},
    [OP_CLOSE_INDEX] = {"]", 0}, [OP_COMMA] = {",", 0},        [OP_OPEN_BRACE] = {"{", 0},
    [OP_CLOSE_BRACE] = {"}", 0}};

const char *operator_text(Operator op) { return operators[op].text; }
int operator_precedence(Operator op) { return operators[op].precedence; }

static const char syntax_error_opening[] = "Syntax error";

bool syntax_error(Error *error, size_t offset, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *what = xvformat(format, arguments);
  va_end(arguments);
  error_set(error, "%s: %s.", syntax_error_opening, what);
  error->column = offset + 1;
  return false;
}

void syntax_error_locate(Error *error, size_t offset) {
  const size_t column = error->column + offset;
  error_set(error, "%s at column %zu%s", syntax_error_opening, column,
            error->message + strlen(syntax_error_opening));
  error->column = column;
}

bool expression_is_name_part(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }

size_t expression_length(const char *list) {
  const char *at = list;
  for (int depth = 0; *(at += span_unquoted(at, ",()[]{}")) && (*at != ',' || depth > 0); at++)
    if (*at != ',') depth += strchr("([{", *at) ? 1 : -1;
  return (size_t)(at - list);
}

static const Type *integer_type(uint64_t value, bool is_decimal, bool is_unsigned, bool is_long) {
  if (!is_long && !is_unsigned && value <= INT32_MAX) return &type_int;
  if (!is_long && (is_unsigned || !is_decimal) && value <= UINT32_MAX) return &type_unsigned;
  return is_unsigned || value > INT64_MAX ? &type_unsigned_long : &type_long;
}

static bool lex_number(const char *text, Token *token, Error *error) {
  const char *start = text + token->start;
  const bool is_binary = start[0] == '0' && tolower((unsigned char)start[1]) == 'b';
  char *end, *real_end;
  errno = 0;
  const uint64_t integer = strtoull(is_binary ? start + 2 : start, &end, is_binary ? 2 : 0);
  const bool too_large = errno;
  const double real = strtod(start, &real_end);
  token->kind = TOKEN_NUMBER;
  if (real_end > end && strcspn(end, ".eEpP") < (size_t)(real_end - end)) {
    const bool is_single = tolower((unsigned char)*real_end) == 'f';
    token->type = is_single ? &type_float : &type_double;
    token->number = number_real(real);
    end = real_end + is_single;
  } else {
    if (too_large) return syntax_error(error, token->start, "the number is too large");
    const size_t suffix = strspn(end, "uUlL");
    token->type =
        integer_type(integer, *start != '0', strcspn(end, "uU") < suffix, strcspn(end, "lL") < suffix);
    token->number = number_integer(integer);
    end += suffix;
  }
  token->end = (size_t)(end - text);
  return !expression_is_name_part(*end) ||
         syntax_error(error, token->end, "a number cannot go on with '%c'", *end);
}

char expression_take_escape(const char **cursor) {
  static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
  const char *at = *cursor;
  if (!*at) return '\\';
  const bool is_hex = *at == 'x' && isxdigit((unsigned char)at[1]);
  if (is_hex || (*at >= '0' && *at <= '7')) {
    const Label digits = label_format("%.*s", is_hex ? 2 : 3, at + is_hex);
    char *end;
    const unsigned long code = strtoul(digits.text, &end, is_hex ? 16 : 8);
    *cursor = at + is_hex + (end - digits.text);
    return (char)code;
  }
  ++*cursor;
  const char *letter = strchr(letters, *at);
  if (letter) return codes[letter - letters];
  return *at;
}

static char take_character(const char **cursor) {
  const char first = *(*cursor)++;
  if (first == '\\') return expression_take_escape(cursor);
  return first;
}

static const char *name_end(const char *at) {
  while (expression_is_name_part(*at) || starts_with(at, "::")) at += *at == ':' ? 2 : 1;
  return at;
}

static void lex_name(Arena *arena, const char *text, Token *token) {
  const char *start = text + token->start, *end = name_end(start);
  if (starts_with(end, ENTRY_SUFFIX) && !expression_is_name_part(end[strlen(ENTRY_SUFFIX)]))
    end += strlen(ENTRY_SUFFIX);
  token->kind = TOKEN_NAME;
  token->end = (size_t)(end - text);
  token->name = arena_strndup(arena, start, (size_t)(end - start));
}

// A character, or a name that C would not take for one, as in 'matmul<16>'::row.
static bool lex_quoted(Arena *arena, const char *text, Token *token, Error *error) {
  const char *start = text + token->start + 1, *at = start;
  if (*at) token->number = number_integer(take_character(&at));
  if (*at == '\'') {
    token->kind = TOKEN_NUMBER;
    token->type = &type_char;
    token->end = (size_t)(at + 1 - text);
    return true;
  }
  const char *quote = strchr(at, '\'');
  if (!quote) return syntax_error(error, token->start, "the character has no closing quote");
  const char *end = starts_with(quote + 1, "::") ? name_end(quote + 1) : quote + 1;
  token->kind = TOKEN_NAME;
  token->end = (size_t)(end - text);
  token->name =
      arena_format(arena, "%.*s%.*s", (int)(quote - start), start, (int)(end - quote - 1), quote + 1);
  return true;
}

static bool lex_string(Arena *arena, const char *text, Token *token, Error *error) {
  AUTO_FREE VEC(char) bytes = {0};
  const char *at = text + token->start + 1;
  while (*at && *at != '"') VEC_PUSH(bytes, take_character(&at));
  if (!*at) return syntax_error(error, token->start, "the string has no closing quote");
  VEC_PUSH(bytes, '\0');
  token->kind = TOKEN_STRING;
  token->end = (size_t)(at + 1 - text);
  token->name = ARENA_COPY_VEC(arena, bytes);
  token->number = number_integer(bytes.count);
  return true;
}

static bool lex_operator(const char *text, Token *token, Error *error) {
  const char *start = text + token->start;
  for (Operator op = OP_NONE; op < OP_COUNT; op++)
    if (starts_with(start, operator_text(op)) && strlen(operator_text(op)) > strlen(operator_text(token->op)))
      token->op = op;
  if (!token->op)
    return isgraph((unsigned char)*start)
               ? syntax_error(error, token->start, "'%c' has no meaning here", *start)
               : syntax_error(error, token->start, "this character has no meaning here");
  token->end = token->start + strlen(operator_text(token->op));
  const Operator op = token->op;
  const bool is_compound =
      text[token->end] == '=' && ((op >= OP_BIT_OR && op <= OP_BIT_AND) ||
                                  (op >= OP_SHIFT_LEFT && op <= OP_REMAINDER && op != OP_REPEAT));
  token->end += is_compound;
  token->kind = is_compound || op == OP_ASSIGN ? TOKEN_ASSIGNMENT : TOKEN_OPERATOR;
  return true;
}

bool lex_expression(Arena *arena, const char *text, Tokens *tokens, Error *error) {
  enum { LONGEST_EXPRESSION = 16384 };
  if (strnlen(text, LONGEST_EXPRESSION + 1) > LONGEST_EXPRESSION)
    return FAIL(error, "An expression can have at most %s characters.", with_commas(LONGEST_EXPRESSION).text);
  for (const char *at = skip_spaces(text);; at = skip_spaces(text + tokens->items[tokens->count - 1].end)) {
    Token token = {.start = (size_t)(at - text)};
    bool ok = true;
    if (isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1])))
      ok = lex_number(text, &token, error);
    else if (*at == '\'')
      ok = lex_quoted(arena, text, &token, error);
    else if (*at == '"')
      ok = lex_string(arena, text, &token, error);
    else if (expression_is_name_part(*at) || starts_with(at, "::"))
      lex_name(arena, text, &token);
    else if (*at)
      ok = lex_operator(text, &token, error);
    if (!ok) return false;
    VEC_PUSH(*tokens, token);
    if (token.kind == TOKEN_END) return true;
  }
}
