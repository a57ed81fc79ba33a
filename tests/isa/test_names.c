// What is inferred from the source of optimised kernels, against what their own instructions compute.
#include "backend/base/file.h"
#include "backend/values/expression.h"
#include "backend/values/variables.h"
#include "tests/isa/compiled.h"
#include "tests/isa/one_thread.h"

#define TABLE (BUFFER + 0x1000)
#define OTHER (BUFFER + 0x2000)
#define SIX_AND_A_HALF 0x40d00000

static const struct {
  const char *symbol, *heading;
  uint64_t arguments[5];
} kernels[] = {{"indices", "indices(", {BUFFER, 0, 7, SIX_AND_A_HALF}},
               {"changes", "changes(", {BUFFER, 0, 7, 100}},
               {"scopes", "scopes(", {BUFFER, 0, 7}},
               {"loads", "loads(", {BUFFER, 0, TABLE, TABLE + 64, OTHER}},
               {"in_place", "in_place(", {BUFFER, 0, TABLE, TABLE}},
               {"_Z6shapesIxLi4EEvPVxPVii", "\nshapes(", {BUFFER, 0, 7}}};

static const char *kernels_source(void) {
  AUTO_FREE Text source = {0};
  Error error;
  assert_true(file_read_text("tests/isa/names.cu", &source, &error));
  return format("%s", source.data);
}

static void run_kernel(OneThread *gpu, size_t number) {
  for (uint32_t at = 0; at < BUFFER_SIZE / sizeof at; at++)
    memcpy(gpu->buffer + at * sizeof at, &(uint32_t){3 * at + 1}, sizeof at);
  one_thread_launch(gpu, kernels[number].symbol, kernels[number].arguments);
  one_thread_run_to_fault(gpu, FAULT_NONE);
  gpu->warp.pc[0] = gpu->warp.fault.pc;
}

// The cubin may have been built in another run's scratch folder.
static Sources sources_with(const char *text) {
  Sources sources = {0};
  sources_look_beside(&sources, scratch_file("kernels.cu", text));
  return sources;
}

static bool evaluate(OneThread *gpu, Sources *sources, const char *text, int64_t *result) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, (Inspector){.target = &gpu->target, .program = &gpu->program, .sources = sources},
             (Thread){&gpu->grid, &gpu->warp, 0});
  const EvalContext context = {.arena = arena, .stack = &stack};
  free(frame_variables(&context).items);
  free(shared_variables(&context).items);
  Error error;
  Value value;
  Number number;
  const Expression *expression = expression_parse(arena, text, &error);
  if (expression_evaluate(&context, expression, &value, &error) != EVALUATED ||
      value_number(&context, value, &number) != KNOWN)
    return false;
  *result = (int64_t)number_as_integer(number);
  return true;
}

static int count_wrong(OneThread *gpu, Sources *sources, const char *body) {
  int wrong = 0, count = 0;
  for (const char *end = strstr(body, "*wild = 1"); (body = strstr(body, "seen[")) && body < end;
       body++, count++) {
    const char *start = strchr(body, '=') + 2, *expression = format("%.*s", (int)strcspn(start, ";"), start);
    const bool must_be_known = starts_with(strstr(start, "// "), "// known");
    int64_t stored, inferred = 0;
    memcpy(&stored, gpu->buffer + count * sizeof stored, sizeof stored);
    const bool is_known = evaluate(gpu, sources, expression, &inferred);
    if (is_known == must_be_known && (!is_known || inferred == stored)) continue;
    print_message("%s is %ld, and gputui has %s\n", expression, stored,
                  is_known ? format("%ld", inferred) : "nothing");
    wrong++;
  }
  assert_true(count);
  return wrong;
}

static void check(const char *architecture, const char *saved) {
  const char *source = kernels_source();
  OneThread *gpu = one_thread_load(compile_cubin(source, architecture));
  Sources sources = sources_with(saved);
  int wrong = 0;
  for (size_t at = 0; at < COUNT_OF(kernels); at++) {
    run_kernel(gpu, at);
    wrong += count_wrong(gpu, &sources, strstr(source, kernels[at].heading));
  }
  sources_deinit(&sources);
  target_destroy(&gpu->target);
  assert_int_equal(wrong, 0);
}

TEST(locals_and_shared_arrays_are_right_or_unknown) {
  NEED_TOOLKIT();
  check("80", kernels_source());
  check("90", kernels_source());
}

TEST(a_source_that_windows_has_saved_gives_the_same) {
  NEED_TOOLKIT();
  AUTO_FREE Text saved = {0};
  text_add(&saved, "\xef\xbb\xbf");
  for (const char *at = kernels_source(); *at; at++)
    text_printf(&saved, "%s%c", *at == '\n' ? "\r" : "", *at);
  check("90", saved.data);
}

TEST(an_edited_source_names_the_parameters_and_gives_no_local) {
  NEED_TOOLKIT();
  OneThread *gpu = one_thread_load(compile_cubin(kernels_source(), "90"));
  Sources sources = sources_with(format("// Two more\n// lines.\n%s", kernels_source()));
  int64_t value = 0;
  run_kernel(gpu, 0);
  assert_true(evaluate(gpu, &sources, "n", &value));
  assert_int_equal(value, 7);
  assert_false(evaluate(gpu, &sources, "row", &value));
  run_kernel(gpu, 1);
  assert_true(evaluate(gpu, &sources, "moved@entry", &value));
  assert_int_equal(value, 100);
  sources_deinit(&sources);
  target_destroy(&gpu->target);
}

// The size stays, so that it passes for the file that was compiled.
TEST(a_garbled_source_leaves_the_raw_parameters) {
  NEED_TOOLKIT();
  static const char signs[] = "(){}[]<>,;=*&#\\\"/ \n";
  const char *source = kernels_source();
  OneThread *gpu = one_thread_load(compile_cubin(source, "90"));
  for (size_t kernel = 0; kernel < COUNT_OF(kernels); kernel++) {
    run_kernel(gpu, kernel);
    const size_t start = strstr(source, kernels[kernel].heading) - source - 40;
    for (int round = 0; round < 60; round++) {
      AUTO_FREE char *garbled = xstrdup(source);
      for (int changes = 0; changes < 4; changes++)
        garbled[(start + random_below(900)) % strlen(source)] = signs[random_below(sizeof signs - 1)];
      Sources sources = sources_with(garbled);
      int64_t value = 0;
      assert_true(evaluate(gpu, &sources, "(long)param0", &value));
      assert_int_equal(value, BUFFER);
      sources_deinit(&sources);
    }
  }
  target_destroy(&gpu->target);
}

RUN_TESTS(T(locals_and_shared_arrays_are_right_or_unknown), T(a_source_that_windows_has_saved_gives_the_same),
          T(an_edited_source_names_the_parameters_and_gives_no_local),
          T(a_garbled_source_leaves_the_raw_parameters))
