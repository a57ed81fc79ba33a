// The abbreviations that give each debug entry its forms, which decide how libdw reads it.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_section(".debug_abbrev", (Bytes){data, size});
  return 0;
}
