// The tokens and trees of expressions, shared by the lexer, the parser and the evaluator.
#pragma once

#include "backend/values/expression.h"

typedef enum {
  OP_NONE,
  OP_OR,
  OP_AND,
  OP_BIT_OR,
  OP_BIT_XOR,
  OP_BIT_AND,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_LESS,
  OP_GREATER,
  OP_AT_MOST,
  OP_AT_LEAST,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_REPEAT,
  OP_PLUS,
  OP_MINUS,
  OP_TIMES,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_NOT,
  OP_COMPLEMENT,
  OP_ASSIGN,
  OP_QUESTION,
  OP_COLON,
  OP_DOT,
  OP_ARROW,
  OP_OPEN,
  OP_CLOSE,
  OP_OPEN_INDEX,
  OP_CLOSE_INDEX,
  OP_COMMA,
  OP_OPEN_BRACE,
  OP_CLOSE_BRACE,
  OP_COUNT
} Operator;

const char *operator_text(Operator op);
// Of a binary operator; 0 for any other.
int operator_precedence(Operator op);

typedef enum {
  TOKEN_END,
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_OPERATOR,
  TOKEN_ASSIGNMENT
} TokenKind;

typedef struct {
  TokenKind kind;
  Operator op;  // for an assignment, the operator before its `=`, if any
  size_t start, end;
  const char *name;  // or the bytes of a string
  const Type *type;
  Number number;
} Token;

typedef VEC(Token) Tokens;

// The last token is TOKEN_END.
bool lex_expression(Arena *arena, const char *text, Tokens *tokens, Error *error);
// Sets an error that points at `offset`, and returns false.
bool syntax_error(Error *error, size_t offset, const char *format, ...) PRINTF_LIKE(3, 4);

enum { MOST_DIMENSIONS = 8 };

// A type as it was written; its name is looked up when there is a program.
typedef struct {
  const char *name;
  const Type *built_in;
  Space space;
  bool is_const, points_to_array;
  unsigned stars;
  size_t dimension_count;
  uint64_t dimensions[MOST_DIMENSIONS];
} TypeSyntax;

typedef enum {
  NODE_NUMBER,
  NODE_NAME,
  NODE_UNARY,
  NODE_BINARY,
  NODE_CHOICE,
  NODE_MEMBER,
  NODE_METHOD,  // left.token(right), with or without the argument
  NODE_INDEX,
  NODE_CAST,
  NODE_SIZEOF,
  NODE_CALL,
  NODE_ASSIGN,
  NODE_STRING,
  NODE_SEQUENCE,  // left, right
  NODE_TYPE_AT,   // {type}left
  NODE_ARRAY,     // {left, ...}, whose other elements are the array `right`
} NodeKind;

typedef enum {
  CALL_ISNAN,
  CALL_ISINF,
  CALL_ISFINITE,
  CALL_ABS,
  CALL_ISVOID,
  CALL_MATHS,
  CALL_STREQ,
  CALL_STRLEN,
  CALL_REGEX
} Callee;

static inline bool callee_reads_strings(Callee callee) {
  return callee == CALL_STREQ || callee == CALL_STRLEN || callee == CALL_REGEX;
}

struct Expression {
  NodeKind kind;
  Token token;
  const Expression *left, *right, *third;
  const TypeSyntax *type;
  Callee callee;
  unsigned height;
  bool assigns, changes_program;
  bool gives_old_value;  // an assignment that is written i++
};

const TypeSyntax *parse_type_syntax(Arena *arena, const char *text, Error *error);
