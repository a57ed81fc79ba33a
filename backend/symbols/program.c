#include "backend/symbols/program.h"

#include "backend/base/index.h"
#include "backend/symbols/module_reader.h"

static int compare_placed(const void *a, const void *b) {
  return COMPARE(((const PlacedSection *)a)->pc, ((const PlacedSection *)b)->pc);
}

static void drop_module(Program *program, size_t at) {
  Module *module = program->modules.items[at];
  size_t kept = 0;
  VEC_EACH (placed, program->placed)
    if (placed->section->module != module) program->placed.items[kept++] = *placed;
  program->placed.count = kept;
  module_destroy(module);
  VEC_REMOVE(program->modules, at);
}

static void place(Program *program, CodeSection *section) {
  VEC_PUSH(program->placed, (PlacedSection){section->load, section});
}

// A program can load thousands of modules one by one, so the new sections are merged in, not sorted in.
static void merge_placed(Program *program, size_t old_count) {
  PlacedSection *placed = program->placed.items;
  size_t new_count = program->placed.count - old_count;
  AUTO_FREE PlacedSection *added = xcalloc(new_count, sizeof *added);
  memcpy(added, placed + old_count, new_count * sizeof *added);
  sort_items(added, new_count, sizeof *added, compare_placed);
  for (size_t end = program->placed.count; new_count;)
    placed[--end] = old_count && placed[old_count - 1].pc > added[new_count - 1].pc ? placed[--old_count]
                                                                                    : added[--new_count];
}

void program_update(Program *program, const Target *target) {
  // Both lists are oldest first, so a module that does not line up has been unloaded.
  for (size_t at = 0; at < program->modules.count;) {
    const bool lines_up =
        at < target->images.count && program->modules.items[at]->image == target->images.items[at];
    if (lines_up)
      at++;
    else
      drop_module(program, at);
  }
  const size_t placed_before = program->placed.count;
  while (program->modules.count < target->images.count) {
    Module *module = module_create(target->images.items[program->modules.count]);
    VEC_PUSH(program->modules, module);
    VEC_EACH (section, module->sections)
      if (section->load) place(program, section);
  }
  VEC_EACH (each, program->modules) {
    for (Module *module = *each; module->loads_seen < module->image->loaded.count;) {
      const LoadedSection loaded = module->image->loaded.items[module->loads_seen++];
      CodeSection *section = module_section(module, loaded.section);
      if (!section || section->load || !loaded.address) continue;
      section->load = loaded.address;
      place(program, section);
    }
  }
  if (program->placed.count > placed_before) merge_placed(program, placed_before);
}

void program_deinit(Program *program) {
  VEC_EACH (module, program->modules) module_destroy(*module);
  VEC_FREE(program->modules);
  VEC_FREE(program->placed);
}

Code program_locate(const Program *program, uint64_t pc) {
  const size_t after = COUNT_UP_TO(program->placed.items, program->placed.count, pc, pc);
  const CodeSection *section = after ? program->placed.items[after - 1].section : NULL;
  if (!section || pc - section->load >= section->code.size) return (Code){0};
  return code_in(section->module, section->link + (pc - section->load));
}

bool program_next_damage(Program *program, Error *damage) {
  VEC_EACH (each, program->modules) {
    Module *module = *each;
    if (!module->damage || module->damage_was_told) continue;
    module->damage_was_told = true;
    Function *named = module->functions.items;
    VEC_EACH (function, module->functions)
      if (function->is_kernel && !named->is_kernel) named = function;
    if (named)
      error_set(
          damage,
          "The module with %.200s is damaged: %s. Some of its lines or variables may be missing or wrong.",
          function_name(named), module->damage);
    else
      error_set(damage, "Module %zu of %zu cannot be read: %s.", (size_t)(each - program->modules.items) + 1,
                program->modules.count, module->damage);
    return true;
  }
  return false;
}
