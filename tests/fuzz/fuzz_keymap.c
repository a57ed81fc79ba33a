// Keymap files.
#include "keymaps/keymap.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  AUTO_FREE char *text = input_text(data, size);
  Keymap keymap = {.bindings = {0}};
  keymap_apply(&keymap, "input", text);
  VEC_EACH (binding, keymap.bindings) {
    // The name that the help shows must mean the same key in a file.
    Key again;
    REQUIRE(key_parse(key_name(binding->key).text, &again) && key_equal(again, binding->key));
    REQUIRE(keymap_lookup(&keymap, binding->scope, binding->key) == binding);
  }
  keymap_deinit(&keymap);
  return 0;
}
