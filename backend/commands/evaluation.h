// The expressions in a command's arguments, and the values that it shows.
#pragma once

#include "backend/commands/name_pattern.h"

// A stretch of a call's arguments.
typedef struct {
  const char *start;
  size_t length;
} Span;

static inline Span span_of(const char *rest) { return (Span){.start = rest, .length = strlen(rest)}; }
// Up to the first comma that is outside quotes and brackets. `*cursor` moves past that, or becomes NULL.
Span take_until_comma(const char **cursor);

// Opens `focused` unless it is open. With no thread in focus, it serves for constants and the user's values.
void open_context(const Call *call, Focused *focused);
// The result lives in the context of `focused`, which this opens.
const Expression *parse_span(const Call *call, Focused *focused, Span span);
bool evaluate_parsed(const Call *call, Focused *focused, const Expression *expression, Value *value);
bool evaluate_span(const Call *call, Focused *focused, Span span, Value *value);
// For a pointer, an array or an integer. `pointee` may be NULL.
bool evaluate_address(const Call *call, Focused *focused, Span span, Address *address, const Type **pointee);
bool evaluate_truth(const Call *call, Span span, bool *truth);

typedef struct {
  FormatLetter letter;
  PrintStyle style;
  uint64_t elements;
} Appearance;

// As `set print` has it.
Appearance usual_appearance(const Call *call, FormatLetter letter);
const char *value_text(const EvalContext *context, Value value, Appearance appearance);
// Puts `value`, `type`, `reason` and `space`. Returns false if the value is too large for that.
bool put_value(const Call *call, const EvalContext *context, Value value, FormatLetter letter,
               json_t *object);
// The same, and a line of text.
bool describe_value(const Call *call, const EvalContext *context, const char *name, Value value,
                    FormatLetter letter, json_t *object);
// For a register such as "$R4" whose instructions give it a type: " (float 1.5)", and its `type` and `value`
// under `key`.
void describe_held_value(const Call *call, const EvalContext *context, const char *name, json_t *object,
                         const char *key);
// The frame's arguments or locals, as rows of `list` and as lines after `indent`.
void describe_variables(const Call *call, const EvalContext *context, VariablesVariant which,
                        const NamePattern *pattern, const char *indent, json_t *list);
// "(a=1, b=2)", or "" with no debug information. It lives in the context's arena.
const char *arguments_text(const EvalContext *context);
