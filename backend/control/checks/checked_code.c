#include "backend/control/checks/checked_code.h"

#include "backend/symbols/many_listings.h"

static void clear(CheckedCode *checked) {
  site_map_deinit(&checked->map);
  free(checked->states);
  free(checked->name);
  free(checked->trouble);
}

void checked_codes_deinit(CheckedCodes *codes) {
  VEC_EACH (checked, codes->list) {
    clear(*checked);
    free(*checked);
  }
  VEC_FREE(codes->list);
  index_free(&codes->by_pc);
}

static uint64_t hash_of(CodeSection *section) {
  if (!section->code_hash) section->code_hash = bytes_hash(section->code);
  return section->code_hash;
}

static void survey(CheckedCode *checked, Function *function, Progress *progress) {
  CodeSection *section = function->section;
  *checked = (CheckedCode){.pc = section->load,
                           .hash = hash_of(section),
                           .device = section->module->image->device,
                           .name = xstrdup(function_name(function)),
                           .is_kernel = function->is_kernel};
  Error error;
  const char *before = progress_set(progress, "finding where to check");
  if (!site_map_init(&checked->map, section, progress, &error)) checked->trouble = xstrdup(error.message);
  progress_set(progress, before);
  checked->states = xcalloc(checked->map.sites.count + 1, sizeof *checked->states);
}

// Other code may have been loaded at the same place since. What has failed, as by a cancel, is tried again.
static CheckedCode *find_or_survey(CheckedCodes *codes, Function *function, Progress *progress) {
  CodeSection *section = function->section;
  size_t at = codes->list.count;
  if (!index_find(&codes->by_pc, section->load, &at)) {
    index_put(&codes->by_pc, section->load, at);
    VEC_PUSH(codes->list, xcalloc(1, sizeof(CheckedCode)));
  }
  CheckedCode *checked = codes->list.items[at];
  if (checked->hash == hash_of(section)) return checked;
  clear(checked);
  survey(checked, function, progress);
  if (progress_cancelled(progress) && checked->trouble) checked->hash = 0;
  return checked;
}

static void reach(CheckedCodes *codes, Function *function, Progress *progress, CheckedCodeList *reached) {
  VEC_EACH (known, *reached)
    if ((*known)->pc == function->section->load) return;
  CheckedCode *checked = find_or_survey(codes, function, progress);
  VEC_PUSH(*reached, checked);
  VEC_EACH (symbol, checked->map.callees)
    VEC_EACH (callee, function->section->module->functions)
      if (callee->section->load && same_text(callee->symbol, *symbol))
        reach(codes, callee, progress, reached);
}

void checked_codes_reach(CheckedCodes *codes, Function *kernel, Progress *progress,
                         CheckedCodeList *reached) {
  AUTO_FREE CodeSections unlisted = {0};
  if (!checked_codes_find(codes, (Code){kernel, kernel->start})) add_unlisted_sections(kernel, &unlisted);
  make_listings(&unlisted, progress);
  reach(codes, kernel, progress, reached);
}

CheckedCode *checked_codes_find(const CheckedCodes *codes, Code code) {
  size_t at;
  CodeSection *section = code.function ? code.function->section : NULL;
  if (!section || !index_find(&codes->by_pc, section->load, &at)) return NULL;
  return codes->list.items[at]->hash == hash_of(section) ? codes->list.items[at] : NULL;
}

const Site *checked_code_site(const CheckedCode *checked, uint64_t pc) {
  return checked ? site_map_find(&checked->map, pc - checked->pc) : NULL;
}

void checked_code_guard_all(CheckedCode *checked, Guard guard) {
  for (size_t at = 0; at < checked->map.sites.count; at++)
    checked->states[at].guard = MAX(checked->states[at].guard, guard);
}
