// A host file with GPU images in it.
#include "backend/symbols/fatbin_summary.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  AUTO_FATBIN Fatbin fatbin = {0};
  Error error = {.message = ""};
  // The images before a fault are looked into as well.
  REQUIRE(fatbin_read(&fatbin, (Bytes){data, size}, "input", &error) || *error.message);
  AUTO_SUMMARY FatbinSummary summary = {0};
  fatbin_summarize(&fatbin, &summary);
  size_t images = 0;
  VEC_EACH (architecture, summary.architectures) {
    images += architecture->cubins + architecture->ptx;
    REQUIRE(!architecture->unread || summary.note);
  }
  REQUIRE(images == fatbin.images.count);
  return 0;
}
