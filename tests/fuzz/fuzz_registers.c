// The map from PTX registers to real ones.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_section(".nv_debug_info_reg_sass", (Bytes){data, size});
  return 0;
}
