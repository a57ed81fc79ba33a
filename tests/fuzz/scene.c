#include "tests/fuzz/scene.h"

#include "backend/symbols/code_flow.h"
#include "backend/symbols/register_map.h"
#include "backend/target/core/core.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_SCALARS = 40, SAMPLES = 3, MOST_FUNCTIONS = 8, MOST_FRAMES = 8, MOST_GLOBALS = 16 };

static struct {
  Target *target;
  Thread thread;
  Blob cubin;
  Program program;
  Stack stack;
} scene;

static void open_scene(void) {
  static Progress progress;
  Error error;
  if (scene.target) return;
  scene.target = core_open(SCENE_CORE, &progress, &error);
  REQUIRE(scene.target);
  while (scene.target->images.count > 1) target_remove_image(scene.target, 0);
  const Image *image = scene.target->images.items[0];
  scene.cubin = (Blob){arena_copy(image->arena, image->bytes.data, image->bytes.size, 1), image->bytes.size};
  const GpuState *gpu = scene.target->reads->state(scene.target, &error);
  scene.thread = gpu_state_thread(gpu, gpu->warps, warp_leader(gpu->warps));
}

Stack *scene_stack(void) {
  open_scene();
  if (!scene.stack.frames.count) {
    program_update(&scene.program, scene.target);
    stack_init(&scene.stack, (Inspector){.target = scene.target, .program = &scene.program}, scene.thread);
  }
  return &scene.stack;
}

void scene_show(const EvalContext *context, Value value) {
  const Formatted shown = format_value(context, value, (Format){FORMAT_NATURAL, MOST_SCALARS, true});
  REQUIRE(shown.availability == KNOWN || *shown.text == '<');
  format_value(context, value, (Format){FORMAT_HEX, MOST_SCALARS, false});
  REQUIRE(type_name(context->arena, value.type));
  lookup_member(value, "absent", &value);
}

static void show_all(const EvalContext *context, NamedValues values) {
  VEC_EACH (named, values) scene_show(context, named->value);
  VEC_FREE(values);
}

static void try_thread(const Program *program, Module *module) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, (Inspector){.target = scene.target, .program = program}, scene.thread);
  EvalContext context = {.arena = arena, .stack = &stack};
  Value value;
  show_all(&context, shared_variables(&context));
  lookup_name(&context, "absent", &value);
  const Variables globals = debug_info_globals(module);
  for (size_t i = 0; i < MIN(globals.count, MOST_GLOBALS); i++)
    if (lookup_name(&context, globals.items[i].name, &value)) scene_show(&context, value);
  for (; context.frame < MIN(stack.frames.count, MOST_FRAMES); context.frame++)
    show_all(&context, frame_variables(&context));
}

static void try_function(Function *function) {
  AUTO_FREE SourcePositions places = {0};
  const uint64_t stride = (function->size / INSTRUCTION_SIZE / SAMPLES + 1) * INSTRUCTION_SIZE;
  for (uint64_t offset = 0; offset < function->size; offset += stride) {
    const Code code = {function, function->start + offset};
    FrameRules rules;
    places_at(code, &places);
    REQUIRE(places.count);
    REQUIRE(!frame_rules_at(code, &rules) || rules.base < MAX_REGISTERS);
    instruction_flow(code);
    barrier_behind(code);
  }
  free(section_fixups(function->section).items);
  if (function->is_kernel) free(kernel_parameters(function).items);
}

void scene_try_cubin(Bytes cubin) {
  open_scene();
  scene.target->images.items[0]->bytes = cubin;
  Program program = {0};
  program_update(&program, scene.target);
  Module *module = program.modules.items[0];
  // A sample keeps each run short, and which one is taken differs with the input.
  const size_t stride = module->functions.count / MOST_FUNCTIONS + 1;
  for (size_t at = cubin.size % stride; at < module->functions.count; at += stride)
    try_function(&module->functions.items[at]);
  AUTO_FREE Codes found = {0};
  // These walk every line, so they would take most of the time.
  if (cubin.size % 16 == 0) find_function(module, "absent", &found);
  if (cubin.size % 16 == 8) find_line(module, "rich_values.cu", 40, &found);
  try_thread(&program, module);
  Error damage;
  REQUIRE(program_next_damage(&program, &damage) == (module->damage != NULL));
  program_deinit(&program);
}

void scene_try_section(const char *name, Bytes contents) {
  open_scene();
  AUTO_ARENA Arena *arena = arena_create();
  scene_try_cubin(
      blob_bytes(blob_with_section(arena, scene.cubin, blob_section_named(scene.cubin, name), contents)));
}
