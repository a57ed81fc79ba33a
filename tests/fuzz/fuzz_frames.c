// Frame rules, and the unwinding of a real stack by them.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_section(".debug_frame", (Bytes){data, size});
  return 0;
}
