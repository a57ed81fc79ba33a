// A whole cubin: sections, symbols, relocations and all that is read through them.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  scene_try_cubin((Bytes){data, size});
  return 0;
}
