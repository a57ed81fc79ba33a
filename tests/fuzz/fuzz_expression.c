// Expressions and types, parsed and then evaluated in a real thread.
#include "backend/values/expression.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  AUTO_FREE char *text = input_text(data, size);
  AUTO_ARENA Arena *arena = arena_create();
  EvalContext context = {.arena = arena, .stack = scene_stack()};
  Error error;
  expression_parse_type(&context, text, &error);
  const Expression *expression = expression_parse(arena, text, &error);
  REQUIRE(expression || error.column <= strlen(text) + 1);
  for (Value value; expression && context.frame < context.stack->frames.count; context.frame++)
    if (expression_evaluate(&context, expression, &value, &error) == EVALUATED) scene_show(&context, value);
  return 0;
}
