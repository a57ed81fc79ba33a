// Scopes, types and locations, and the values that they give in a real thread.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_section(".debug_info", (Bytes){data, size});
  return 0;
}
