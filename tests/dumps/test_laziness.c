// Looking for a place reads the debug information of only those modules that could have it.
#include "backend/control/debugger.h"
#include "backend/symbols/module_reader.h"
#include "backend/symbols/places.h"
#include "tests/support/test.h"

static Module *fresh_module(Debugger *debugger, const char *core) {
  Error error;
  assert_true(debugger_open_core(debugger, core, &error));
  return module_create(
      debugger->inferior->target->images.items[debugger->inferior->target->images.count - 1]);
}

TEST(a_module_is_parsed_only_for_a_name_that_it_mentions) {
  static const char *const cores[] = {CORE("typed_values"), CORE("typed_values.opt")};
  for (size_t at = 0; at < COUNT_OF(cores); at++) {
    Debugger debugger;
    debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
    Module *module = fresh_module(&debugger, cores[at]);
    AUTO_FREE Codes found = {0};
    find_line(module, "programs/tiled_matmul.cu", 21, &found);
    find_function(module, "matmul<16>", &found);
    assert_int_equal(found.count, 0);
    assert_true(!module->lines && !module->units && !module->debug && !module->debug_elf);
    // This one exists only inlined.
    find_function(module, "trace", &found);
    assert_true(found.count > 0);
    module_destroy(module);
    debugger_deinit(&debugger);
  }
}

RUN_TESTS(T(a_module_is_parsed_only_for_a_name_that_it_mentions))
