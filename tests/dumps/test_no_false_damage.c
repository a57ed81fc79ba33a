// What NVIDIA's tools really write must never be called damaged.
#include <glob.h>

#include "backend/symbols/call_frames.h"
#include "backend/symbols/module_reader.h"
#include "backend/symbols/places.h"
#include "backend/symbols/register_map.h"
#include "backend/target/core/core.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

static void read_variables(Code code, Variables variables) {
  for (size_t i = 0; i < variables.count; i++) {
    Location location;
    variable_type(code_module(code), &variables.items[i]);
    variable_location(code_module(code), &variables.items[i], code.address, &location);
  }
}

static void read_scope(Code code, const Scope *scope) {
  for (; scope; scope = scope->next_sibling) {
    read_variables(code, scope->variables);
    read_scope(code, scope->first_child);
  }
}

static void assert_whole(const Image *image, const char *path) {
  Module *module = module_create(image);
  VEC_EACH (function, module->functions) {
    const Code last = {function, function->start + function->size - INSTRUCTION_SIZE};
    FrameRules rules;
    innermost_place(last);
    frame_rules_at(last, &rules);
    register_homes(last, '%' << 16 | 'r' << 8 | '1', 0);
    read_scope(last, debug_info_scope(module, last.address));
    read_variables(last, debug_info_globals(module));
  }
  if (module->damage) FAIL_TEST("%s: %s", path, module->damage);
  // Far inside the limit on growth.
  assert_in_range(arena_size(module->arena), 0, 4 * image->bytes.size + 65536);
  module_destroy(module);
}

TEST(no_module_of_any_dump_is_damaged) {
  glob_t found;
  assert_int_equal(glob(CORE("*"), 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    Error error;
    Target *target = core_open(found.gl_pathv[i], &(Progress){.activity = NULL}, &error);
    if (!target) FAIL_TEST("%s", error.message);
    VEC_EACH (image, target->images) assert_whole(*image, found.gl_pathv[i]);
    target_destroy(target);
  }
  globfree(&found);
}

TEST(no_cubin_of_any_architecture_is_damaged) {
  glob_t found;
  assert_int_equal(glob("tests/fixtures/cubins/*.zst", 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    AUTO_ARENA Arena *arena = arena_create();
    assert_whole(&(Image){.arena = arena, .bytes = blob_bytes(blob_load(arena, found.gl_pathv[i]))},
                 found.gl_pathv[i]);
  }
  globfree(&found);
}

RUN_TESTS(T(no_module_of_any_dump_is_damaged), T(no_cubin_of_any_architecture_is_damaged))
