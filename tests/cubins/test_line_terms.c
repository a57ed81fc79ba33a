// Which variables and paths are chosen to stand beside a line, at stops in code that nvcc has just compiled.
#include "backend/analysis/lines/line_terms.h"
#include "backend/base/text.h"
#include "backend/symbols/module_reader.h"
#include "backend/target/core/core.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#define SOURCE "tests/cubins/terms.cu"
#define MARK "// => "

// Any thread will do to stand at the code, since no value is read.
static char *terms_at(Target *target, Code code, const SourceText *source) {
  static const Program no_modules;
  AUTO_ARENA Arena *arena = arena_create();
  Error error;
  const GpuState *gpu = target->reads->state(target, &error);
  arena_hold(arena, gpu->arena);
  arena_release(gpu->arena);
  AUTO_STACK Stack stack = {.inspector = {.target = target, .program = &no_modules},
                            .thread = gpu_state_thread(gpu, gpu->warps, 0)};
  const SourcePosition place = innermost_place(code);
  VEC_PUSH(stack.frames, (Frame){.code = code, .place = place});
  AUTO_FREE const LineTerms terms =
      line_terms(&(EvalContext){.arena = arena, .stack = &stack}, source, 1, place.line);
  Text text = {0};
  VEC_EACH (term, terms) {
    const Label distance =
        term->line == place.line ? (Label){0} : label_format("^%u", place.line - term->line);
    const char *entry = format(" %s%s ", term->text, distance.text);
    if (!strstr(format("%s ", text_string(&text)), entry)) text_append(&text, entry, strlen(entry) - 1);
  }
  if (!terms.count) text_add(&text, " nothing");
  return text_take(&text);
}

TEST(only_what_is_true_of_a_line_stands_beside_it) {
  if (!has_program("nvcc")) SKIP("this needs nvcc");
  const char *cubin = scratch_path("terms.cubin");
  assert_int_equal(RUN("nvcc", "-w", "-G", "-cubin", "-arch=sm_80", SOURCE, "-o", cubin).status, 0);
  AUTO_ARENA Arena *arena = arena_create();
  const Image image = {.arena = arena, .bytes = blob_bytes(blob_load(arena, cubin))};
  Module *module = module_create(&image);
  Error error;
  static Progress progress;
  Target *target = core_open(CORE("partial_warp"), &progress, &error);
  Sources sources = {0};
  const SourceText *source = sources_load(&sources, find_file(module, SOURCE)->path);

  int stops = 0, mistakes = 0;
  for (uint32_t line = 1; line <= source->count; line++) {
    const char *mark = strstr(source->lines[line - 1], MARK);
    if (!mark) continue;
    AUTO_FREE Codes found = {0};
    assert_int_equal(find_line(module, SOURCE, line, &found), line);
    AUTO_FREE char *terms = terms_at(target, found.items[0], source);
    stops++;
    if (same_text(skip_spaces(terms), mark + strlen(MARK))) continue;
    print_error("line %u has:%s\n", line, terms);
    mistakes++;
  }
  assert_true(stops > 10);
  assert_int_equal(mistakes, 0);
  sources_deinit(&sources);
  target_destroy(target);
  module_destroy(module);
}

RUN_TESTS(T(only_what_is_true_of_a_line_stands_beside_it))
