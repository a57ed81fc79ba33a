// Line programs, with the inlining opcodes.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_section(".debug_line", (Bytes){data, size});
  return 0;
}
