// The places that `break` and `list` take.
#include "backend/control/breakpoints/breakpoints.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  AUTO_FREE char *text = input_text(data, size);
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Codes found = {0};
  CodeLocation location;
  Error error;
  if (code_location_parse(arena, text, "rich_values.cu", &location, &error))
    code_location_find(&location, scene_stack()->inspector.program->modules.items[0], &found);
  VEC_EACH (code, found) REQUIRE(code->function);
  return 0;
}
