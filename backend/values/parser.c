// Builds an expression's tree from its tokens.
#include <math.h>

#include "backend/values/maths.h"
#include "backend/values/syntax.h"
#include "backend/values/user_values.h"

// Keeps parsing and evaluation, which both recurse, off the end of the stack.
enum { DEEPEST_NESTING = 200 };

typedef struct {
  Arena *arena;
  const char *text;
  const Token *next;
  unsigned nesting;
  Error *error;
} Parser;

static bool is_operator(const Token *token, Operator op) {
  return token->kind == TOKEN_OPERATOR && token->op == op;
}
static bool is_word(const Token *token, const char *word) {
  return token->kind == TOKEN_NAME && strcmp(token->name, word) == 0;
}

static bool take(Parser *parser, Operator op) {
  const bool found = is_operator(parser->next, op);
  parser->next += found;
  return found;
}

static bool expected(const Parser *parser, const char *what) {
  const Token *token = parser->next;
  if (token->kind == TOKEN_END)
    return syntax_error(parser->error, token->start, "%s is missing at the end", what);
  return syntax_error(parser->error, token->start, "expected %s, not '%.*s'", what,
                      (int)(token->end - token->start), parser->text + token->start);
}

static bool expect(Parser *parser, Operator op) {
  return take(parser, op) || expected(parser, label_format("'%s'", operator_text(op)).text);
}

static bool is_user_variable(const Token *token) {
  return token->kind == TOKEN_NAME && dollar_kind(token->name) == DOLLAR_VARIABLE;
}

static const Expression *make(Parser *parser, Expression node) {
  const Expression *children[] = {node.left, node.right, node.third};
  node.assigns = node.kind == NODE_ASSIGN;
  node.changes_program =
      node.assigns && !(node.left->kind == NODE_NAME && is_user_variable(&node.left->token));
  for (size_t i = 0; i < COUNT_OF(children); i++) {
    node.height = MAX(node.height, children[i] ? children[i]->height + 1 : 0);
    node.assigns |= children[i] && children[i]->assigns;
    node.changes_program |= children[i] && children[i]->changes_program;
  }
  if (node.height <= DEEPEST_NESTING) return arena_copy(parser->arena, &node, 1, sizeof node);
  syntax_error(parser->error, node.token.start, "it is nested more than %d deep", DEEPEST_NESTING);
  return NULL;
}

// The words of a type's name, counted as they come.
typedef struct {
  bool is_unsigned, is_signed, is_char, is_short, is_long, is_int;
} IntegerWords;

static bool take_integer_word(Parser *parser, IntegerWords *words) {
  const struct {
    const char *word;
    bool *seen;
  } known[] = {{"unsigned", &words->is_unsigned}, {"signed", &words->is_signed}, {"char", &words->is_char},
               {"short", &words->is_short},       {"long", &words->is_long},     {"int", &words->is_int}};
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (!is_word(parser->next, known[i].word)) continue;
    parser->next++;
    return *known[i].seen = true;
  }
  return false;
}

static const Type *integer_named(IntegerWords words) {
  if (words.is_char)
    return words.is_unsigned ? &type_byte : words.is_signed ? type_builtin("int8_t") : &type_char;
  if (words.is_short) return words.is_unsigned ? &type_unsigned_short : &type_short;
  if (words.is_long) return words.is_unsigned ? &type_unsigned_long : &type_long;
  return words.is_unsigned ? &type_unsigned : &type_int;
}

static bool take_qualifier(Parser *parser, TypeSyntax *type) {
  static const char *const ignored[] = {"volatile", "restrict", "__restrict__", "struct",
                                        "class",    "union",    "enum"};
  bool found = is_word(parser->next, "const");
  type->is_const |= found && !type->stars;
  for (size_t i = 0; i < COUNT_OF(ignored); i++) found |= is_word(parser->next, ignored[i]);
  for (Space space = 0; !found && space < SPACE_COUNT; space++) {
    found = is_operator(parser->next, OP_REPEAT) && is_word(parser->next + 1, space_name(space));
    if (found) type->space = space;
    parser->next += found;
  }
  parser->next += found;
  return found;
}

static bool take_type_name(Parser *parser, TypeSyntax *type) {
  const Token *first = parser->next++, *last = first;
  int depth = 0;
  for (const Token *token = first + 1;
       is_operator(first + 1, OP_LESS) && token->kind != TOKEN_END && (depth > 0 || token == first + 1);
       token++) {
    depth +=
        is_operator(token, OP_LESS) - is_operator(token, OP_GREATER) - 2 * is_operator(token, OP_SHIFT_RIGHT);
    last = token;
  }
  parser->next = last + 1;
  type->name = arena_strndup(parser->arena, parser->text + first->start, last->end - first->start);
  return depth == 0;
}

// `is_certain` tells a type from something that could also be a variable's name.
static bool take_type(Parser *parser, TypeSyntax *type, bool *is_certain) {
  const Token *start = parser->next;
  IntegerWords words = {0};
  bool is_integer = false;
  for (;;) {
    if (take_qualifier(parser, type)) continue;
    if (!type->name && take_integer_word(parser, &words))
      is_integer = true;
    else if (type->name || is_integer || parser->next->kind != TOKEN_NAME || *parser->next->name == '$')
      break;
    else if (!take_type_name(parser, type))
      return false;
  }
  if (!type->name && !is_integer) return false;
  type->built_in = is_integer ? integer_named(words) : NULL;
  const bool is_keyword =
      is_word(start, "float") || is_word(start, "double") || is_word(start, "bool") || is_word(start, "void");
  const bool is_one_word = parser->next == start + 1;
  for (bool is_star; (is_star = take(parser, OP_TIMES)) || take_qualifier(parser, type);)
    type->stars += is_star && type->stars < MOST_DIMENSIONS;
  type->points_to_array = is_operator(parser->next, OP_OPEN) && is_operator(parser->next + 1, OP_TIMES) &&
                          is_operator(parser->next + 2, OP_CLOSE);
  if (type->points_to_array) parser->next += 3;
  *is_certain = is_integer || is_keyword || !is_one_word || type->stars || type->points_to_array;
  while (is_operator(parser->next, OP_OPEN_INDEX) && parser->next[1].kind == TOKEN_NUMBER &&
         is_operator(parser->next + 2, OP_CLOSE_INDEX) && type->dimension_count < MOST_DIMENSIONS) {
    type->dimensions[type->dimension_count++] = (uint64_t)number_as_integer(parser->next[1].number);
    parser->next += 3;
  }
  return true;
}

// Takes `(TYPE)` if that is what comes. With no program to ask, `(name)` is a cast only when a value follows.
static const TypeSyntax *take_cast(Parser *parser, bool needs_operand) {
  const Token *start = parser->next;
  TypeSyntax type = {0};
  bool is_certain = false;
  if (take(parser, OP_OPEN) && take_type(parser, &type, &is_certain) && take(parser, OP_CLOSE)) {
    const Token *next = parser->next;
    const bool is_built_in = type.name && type_builtin(type.name) && strchr(type.name, '_');
    const bool value_follows = next->kind == TOKEN_NAME || next->kind == TOKEN_NUMBER ||
                               is_operator(next, OP_OPEN) || is_operator(next, OP_NOT) ||
                               is_operator(next, OP_COMPLEMENT);
    if (is_certain || is_built_in || (needs_operand && value_follows))
      return arena_copy(parser->arena, &type, 1, sizeof type);
  }
  parser->next = start;
  return NULL;
}

static const Expression *parse_whole(Parser *parser);

static const Expression *parse_sequence(Parser *parser) {
  const Expression *left = parse_whole(parser);
  while (left && is_operator(parser->next, OP_COMMA)) {
    Expression node = {.kind = NODE_SEQUENCE, .token = *parser->next++, .left = left};
    left = (node.right = parse_whole(parser)) ? make(parser, node) : NULL;
  }
  return left;
}

// ++ or --. They are not tokens, since 5--3 is a subtraction.
static bool is_increment(const Token *token) {
  return (is_operator(token, OP_PLUS) || is_operator(token, OP_MINUS)) && is_operator(token + 1, token->op) &&
         token[1].start == token->end;
}

static bool starts_operand(const Token *token) {
  static const Operator openers[] = {OP_MINUS, OP_PLUS,    OP_NOT,  OP_COMPLEMENT,
                                     OP_TIMES, OP_BIT_AND, OP_OPEN, OP_OPEN_BRACE};
  for (size_t i = 0; i < COUNT_OF(openers); i++)
    if (is_operator(token, openers[i])) return true;
  return token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER;
}

static const Expression *make_increment(Parser *parser, Token sign, const Expression *place,
                                        bool is_postfix) {
  const Token one = {.kind = TOKEN_NUMBER, .type = &type_int, .number = number_integer(1)};
  return make(parser, (Expression){.kind = NODE_ASSIGN,
                                   .token = sign,
                                   .left = place,
                                   .right = make(parser, (Expression){.kind = NODE_NUMBER, .token = one}),
                                   .gives_old_value = is_postfix});
}

// One or two, after the opening parenthesis.
static const Expression *parse_call_arguments(Parser *parser, Token name, Callee callee, size_t count) {
  Expression node = {.kind = NODE_CALL, .token = name, .callee = callee};
  if (!(node.left = parse_whole(parser)) ||
      (count == 2 && !(expect(parser, OP_COMMA) && (node.right = parse_whole(parser)))))
    return NULL;
  return expect(parser, OP_CLOSE) ? make(parser, node) : NULL;
}

static const Expression *parse_call(Parser *parser, Token name) {
  static const struct {
    const char *name;
    Callee callee;
    size_t argument_count;
  } callees[] = {{"isnan", CALL_ISNAN, 1},     {"isinf", CALL_ISINF, 1},   {"isfinite", CALL_ISFINITE, 1},
                 {"abs", CALL_ABS, 1},         {"fabs", CALL_ABS, 1},      {"fabsf", CALL_ABS, 1},
                 {"$_isvoid", CALL_ISVOID, 1}, {"$_streq", CALL_STREQ, 2}, {"$_strlen", CALL_STRLEN, 1},
                 {"$_regex", CALL_REGEX, 2}};
  for (size_t i = 0; i < COUNT_OF(callees); i++)
    if (same_text(callees[i].name, name.name))
      return parse_call_arguments(parser, name, callees[i].callee, callees[i].argument_count);
  const MathsFunction *maths = maths_function(name.name);
  if (maths) return parse_call_arguments(parser, name, CALL_MATHS, maths_argument_count(maths));
  syntax_error(parser->error, name.start,
               "%s cannot be called; the functions are isnan, isinf, isfinite, abs, $_streq, $_strlen, "
               "$_regex and those of maths, such as sqrtf",
               name.name);
  return NULL;
}

static bool descend(Parser *parser) {
  return ++parser->nesting <= 2 * DEEPEST_NESTING ||
         syntax_error(parser->error, parser->next->start, "it is nested more than %d deep", DEEPEST_NESTING);
}

// After the opening brace of an array.
static const Expression *parse_elements(Parser *parser) {
  if (!descend(parser)) return NULL;
  Expression node = {.kind = NODE_ARRAY, .token = *parser->next};
  bool ok = (node.left = parse_whole(parser));
  if (ok && take(parser, OP_COMMA))
    ok = (node.right = parse_elements(parser));
  else if (ok)
    ok = expect(parser, OP_CLOSE_BRACE);
  parser->nesting--;
  return ok ? make(parser, node) : NULL;
}

static const Expression *make_unary(Parser *parser, Token token, Operator op, const Expression *operand) {
  token.op = op;
  return operand ? make(parser, (Expression){.kind = NODE_UNARY, .token = token, .left = operand}) : NULL;
}

static const Expression *make_cast(Parser *parser, Token token, TypeSyntax type, const Expression *operand) {
  const TypeSyntax *kept = arena_copy(parser->arena, &type, 1, sizeof type);
  return operand
             ? make(parser, (Expression){.kind = NODE_CAST, .token = token, .left = operand, .type = kept})
             : NULL;
}

static bool starts_named_cast(const Token *token) {
  return (is_word(token, "static_cast") || is_word(token, "const_cast") ||
          is_word(token, "reinterpret_cast") || is_word(token, "dynamic_cast")) &&
         is_operator(token + 1, OP_LESS);
}

// C++'s casts become C's. One to a reference is that of the address, and one that reinterprets goes by way of
// `void *`, so that it moves to no base class.
static const Expression *parse_named_cast(Parser *parser) {
  const Token name = *parser->next;
  if (is_word(&name, "dynamic_cast")) {
    syntax_error(parser->error, name.start, "an object's class is not tested; use static_cast");
    return NULL;
  }
  parser->next += 2;
  TypeSyntax type = {0};
  bool is_certain;
  if (!take_type(parser, &type, &is_certain)) {
    expected(parser, "a type");
    return NULL;
  }
  const bool is_reference = !type.points_to_array && take(parser, OP_BIT_AND);
  if (!expect(parser, OP_GREATER) || !expect(parser, OP_OPEN)) return NULL;
  const Expression *operand = parse_sequence(parser);
  if (!operand || !expect(parser, OP_CLOSE)) return NULL;

  type.stars += is_reference;
  if (is_reference) operand = make_unary(parser, name, OP_BIT_AND, operand);
  if (is_word(&name, "reinterpret_cast"))
    operand = make_cast(parser, name, (TypeSyntax){.built_in = &type_void, .stars = 1}, operand);
  const Expression *cast = make_cast(parser, name, type, operand);
  return is_reference ? make_unary(parser, name, OP_TIMES, cast) : cast;
}

static const Expression *parse_primary(Parser *parser) {
  static const struct {
    const char *name;
    const Type *type;
    double value;
  } constants[] = {{"true", &type_bool, 1}, {"false", &type_bool, 0},  {"nullptr", &type_long, 0},
                   {"NULL", &type_long, 0}, {"NAN", &type_float, NAN}, {"INFINITY", &type_float, INFINITY}};
  if (take(parser, OP_OPEN)) {
    const Expression *inner = parse_sequence(parser);
    return inner && expect(parser, OP_CLOSE) ? inner : NULL;
  }
  if (take(parser, OP_OPEN_BRACE)) return parse_elements(parser);
  if (starts_named_cast(parser->next)) return parse_named_cast(parser);
  if (parser->next->kind == TOKEN_STRING)
    return make(parser, (Expression){.kind = NODE_STRING, .token = *parser->next++});
  Token token = *parser->next;
  if (token.kind != TOKEN_NAME && token.kind != TOKEN_NUMBER) {
    expected(parser, "a value");
    return NULL;
  }
  parser->next++;
  for (size_t i = 0; i < COUNT_OF(constants); i++)
    if (is_word(&token, constants[i].name))
      token = (Token){TOKEN_NUMBER,
                      OP_NONE,
                      token.start,
                      token.end,
                      NULL,
                      constants[i].type,
                      number_real(constants[i].value)};
  if (token.kind == TOKEN_NAME && take(parser, OP_OPEN)) return parse_call(parser, token);
  return make(parser,
              (Expression){.kind = token.kind == TOKEN_NAME ? NODE_NAME : NODE_NUMBER, .token = token});
}

static const Expression *parse_member(Parser *parser, const Expression *record) {
  if (parser->next->kind != TOKEN_NAME) {
    expected(parser, "a member's name");
    return NULL;
  }
  Expression node = {.kind = NODE_MEMBER, .token = *parser->next++, .left = record};
  if (!take(parser, OP_OPEN)) return make(parser, node);
  node.kind = NODE_METHOD;
  if (take(parser, OP_CLOSE)) return make(parser, node);
  node.right = parse_whole(parser);
  return node.right && expect(parser, OP_CLOSE) ? make(parser, node) : NULL;
}

static const Expression *parse_postfix(Parser *parser) {
  const Expression *node = parse_primary(parser);
  while (node) {
    const Token token = *parser->next;
    if (take(parser, OP_OPEN_INDEX)) {
      const Expression *index = parse_whole(parser);
      node =
          index && expect(parser, OP_CLOSE_INDEX)
              ? make(parser, (Expression){.kind = NODE_INDEX, .token = token, .left = node, .right = index})
              : NULL;
    } else if (take(parser, OP_DOT) || take(parser, OP_ARROW)) {
      node = parse_member(parser, node);
    } else if (is_increment(parser->next) &&
               (is_user_variable(parser->next - 1) || !starts_operand(parser->next + 2))) {
      parser->next += 2;
      node = make_increment(parser, token, node, true);
    } else {
      break;
    }
  }
  return node;
}

// Takes `{TYPE}` if that is what comes, with a value behind it.
static const TypeSyntax *take_braced_type(Parser *parser) {
  const Token *start = parser->next;
  TypeSyntax type = {0};
  bool is_certain;
  if (take(parser, OP_OPEN_BRACE) && take_type(parser, &type, &is_certain) && take(parser, OP_CLOSE_BRACE) &&
      starts_operand(parser->next))
    return arena_copy(parser->arena, &type, 1, sizeof type);
  parser->next = start;
  return NULL;
}

static const Expression *parse_unary(Parser *parser) {
  if (!descend(parser)) return NULL;
  Expression node = {.kind = NODE_UNARY, .token = *parser->next};
  const Expression *result = NULL;
  if (is_word(parser->next, "sizeof")) {
    parser->next++;
    node.kind = NODE_SIZEOF;
    if ((node.type = take_cast(parser, false)) || (node.left = parse_unary(parser)))
      result = make(parser, node);
  } else if (is_increment(parser->next) && is_user_variable(parser->next + 2)) {
    parser->next += 2;
    if ((node.left = parse_postfix(parser))) result = make_increment(parser, node.token, node.left, false);
  } else if ((node.type = take_braced_type(parser))) {
    node.kind = NODE_TYPE_AT;
    if ((node.left = parse_unary(parser))) result = make(parser, node);
  } else if (take(parser, OP_MINUS) || take(parser, OP_PLUS) || take(parser, OP_NOT) ||
             take(parser, OP_COMPLEMENT) || take(parser, OP_TIMES) || take(parser, OP_BIT_AND) ||
             (node.type = take_cast(parser, true))) {
    node.kind = node.type ? NODE_CAST : NODE_UNARY;
    if ((node.left = parse_unary(parser))) result = make(parser, node);
  } else {
    result = parse_postfix(parser);
  }
  parser->nesting--;
  return result;
}

static const Expression *parse_binary(Parser *parser, int weakest) {
  const Expression *left = parse_unary(parser);
  while (left && parser->next->kind == TOKEN_OPERATOR && operator_precedence(parser->next->op) >= weakest) {
    const Token token = *parser->next++;
    const Expression *right = parse_binary(parser, operator_precedence(token.op) + 1);
    left = right
               ? make(parser, (Expression){.kind = NODE_BINARY, .token = token, .left = left, .right = right})
               : NULL;
  }
  return left;
}

static const Expression *parse_whole(Parser *parser) {
  if (!descend(parser)) return NULL;
  const Expression *result = parse_binary(parser, 1);
  Expression node = {.kind = NODE_CHOICE, .token = *parser->next, .left = result};
  if (result && take(parser, OP_QUESTION)) {
    result =
        (node.right = parse_whole(parser)) && expect(parser, OP_COLON) && (node.third = parse_whole(parser))
            ? make(parser, node)
            : NULL;
  } else if (result && parser->next->kind == TOKEN_ASSIGNMENT) {
    parser->next++;
    node.kind = NODE_ASSIGN;
    result = (node.right = parse_whole(parser)) ? make(parser, node) : NULL;
  }
  parser->nesting--;
  return result;
}

const Expression *expression_parse(Arena *arena, const char *text, Error *error) {
  AUTO_FREE Tokens tokens = {0};
  if (!lex_expression(arena, text, &tokens, error)) return NULL;
  Parser parser = {arena, text, tokens.items, 0, error};
  const Expression *expression = parse_sequence(&parser);
  return expression && (parser.next->kind == TOKEN_END || expected(&parser, "an operator")) ? expression
                                                                                            : NULL;
}

bool expression_assigns(const Expression *expression) { return expression->assigns; }

bool expression_changes_program(const Expression *expression) { return expression->changes_program; }

bool expression_sets_user_variable(const Expression *expression) {
  if (expression->kind == NODE_SEQUENCE) return expression_sets_user_variable(expression->right);
  return expression->kind == NODE_ASSIGN && expression->left->kind == NODE_NAME &&
         is_user_variable(&expression->left->token);
}

size_t expression_place_length(const Expression *expression) { return expression->token.start; }

bool expression_uses_name(const Expression *expression, const char *name) {
  if (!expression) return false;
  return same_text(expression_lone_name(expression), name) || expression_uses_name(expression->left, name) ||
         expression_uses_name(expression->right, name) || expression_uses_name(expression->third, name);
}

const char *expression_lone_name(const Expression *expression) {
  return expression->kind == NODE_NAME ? expression->token.name : NULL;
}

const TypeSyntax *parse_type_syntax(Arena *arena, const char *text, Error *error) {
  AUTO_FREE Tokens tokens = {0};
  if (!lex_expression(arena, text, &tokens, error)) return NULL;
  Parser parser = {arena, text, tokens.items, 0, error};
  TypeSyntax type = {0};
  bool is_certain;
  if (!take_type(&parser, &type, &is_certain) || parser.next->kind != TOKEN_END)
    return FAIL_NULL(error, "\"%s\" is not a type.", text);
  return arena_copy(arena, &type, 1, sizeof type);
}
