#include "backend/control/checks/guards.h"

#include "backend/control/checks/conditions.h"

// With all code loaded at once, as under CUDA_MODULE_LOADING=EAGER, a framework has tens of thousands.
enum { MOST_KERNELS_AT_ONCE = 2000 };

bool checks_need_gpu(const Inferior *inferior) {
  return breakpoints_have_checks(inferior->breakpoints) &&
         (why_not_patching(inferior) || inferior->checking.has_traps);
}

bool check_applies(const Breakpoint *breakpoint, const CheckedCode *checked) {
  return is_enabled_check(breakpoint) &&
         (!checked->is_kernel || kernel_name_matches(checked->name, breakpoint->location.name));
}

// Margins are tested by new code alone: a trap at each access of -G code would take hours.
const Site *check_site_at(const Inferior *inferior, const Breakpoint *breakpoint, Thread thread) {
  const uint64_t pc = thread.warp->pc[thread.lane];
  const CheckedCode *checked =
      checked_codes_find(&inferior->checking.codes, program_locate(&inferior->program, pc));
  const Site *site = checked_code_site(checked, pc);
  if (!site || !check_applies(breakpoint, checked)) return NULL;
  const CheckKind kind = breakpoint->check.kind;
  const bool is_at_margin = kind == CHECK_OVERRUN && site->has_margin_test && thread.warp->is_held;
  return site->has_check[kind] || is_at_margin ? site : NULL;
}

bool checks_want(const Inferior *inferior, Function *kernel) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (is_enabled_check(breakpoint) && kernel_name_matches(function_name(kernel), breakpoint->location.name))
      return true;
  return false;
}

void checks_add_sites(Inferior *inferior, Thread thread, Addresses *pcs) {
  Function *kernel = thread.warp ? program_locate(&inferior->program, thread.grid->entry).function : NULL;
  if (!kernel || !checks_want(inferior, kernel)) return;
  AUTO_FREE CheckedCodeList reached = {0};
  checked_codes_reach(&inferior->checking.codes, kernel, inferior->progress, &reached);
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    VEC_EACH (checked, reached)
      VEC_EACH (site, (*checked)->map.sites)
        if (check_applies(breakpoint, *checked) && site->has_check[breakpoint->check.kind])
          VEC_PUSH(*pcs, (*checked)->pc + site->offset);
}

// The kernels that are on the GPU come first, so that they are never left out.
void checks_reach_loaded(Inferior *inferior, uint64_t context, CheckedCodeList *reached) {
  Checking *checking = &inferior->checking;
  const GpuState *gpu = inferior->state == RUN_STOPPED ? inferior->gpu : NULL;
  for (size_t at = 0; gpu && at < gpu->grid_count; at++) {
    Function *kernel = program_locate(&inferior->program, gpu->grids[at].entry).function;
    if (kernel && checks_want(inferior, kernel))
      checked_codes_reach(&checking->codes, kernel, inferior->progress, reached);
  }
  uint64_t count = 0;
  VEC_EACH (module, inferior->program.modules) {
    const Image *image = (*module)->image;
    if (image->is_system || (context && image->context != context)) continue;
    VEC_EACH (kernel, (*module)->functions)
      if (kernel->is_kernel && kernel->section->load && checks_want(inferior, kernel) &&
          ++count <= MOST_KERNELS_AT_ONCE)
        checked_codes_reach(&checking->codes, kernel, inferior->progress, reached);
  }
  if (count > MOST_KERNELS_AT_ONCE)
    checking->kernels_left_out = MAX(checking->kernels_left_out, count - MOST_KERNELS_AT_ONCE);
}

static void trap_loaded_kernels(Inferior *inferior, Guard guard) {
  AUTO_FREE CheckedCodeList reached = {0};
  inferior_load_all_code(inferior);
  checks_reach_loaded(inferior, 0, &reached);
  VEC_EACH (checked, reached) checked_code_guard_all(*checked, guard);
  inferior->checking.must_drain |= reached.count > 0;
}

// A check that is new must hold in the launches that have been made without it.
static void follow_wishes(Inferior *inferior) {
  Checking *checking = &inferior->checking;
  uint64_t key = 0;
  bool has_new = false;
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    has_new |= is_enabled_check(breakpoint) && !breakpoint->check.is_in_force;
    breakpoint->check.is_in_force = is_enabled_check(breakpoint);
    if (is_enabled_check(breakpoint)) key = hash_with(key, breakpoint->serial);
  }
  checking->generation += key != checking->wishes_key;
  checking->wishes_key = key;
  if (!checking->generation) checking->generation = 1;
  if (has_new || (key && why_not_patching(inferior))) trap_loaded_kernels(inferior, GUARD_BY_TRAP_FOR_NOW);
}

static bool add_traps_in(const CheckedCode *checked, CheckKind kind, Traps *traps) {
  const size_t before = traps->count;
  VEC_EACH (site, checked->map.sites)
    if (site->has_check[kind] && site_state(checked, site)->guard != GUARD_BY_PATCH)
      VEC_PUSH(*traps, (Trap){.device = checked->device, .pc = checked->pc + site->offset});
  return traps->count > before;
}

static bool plant_traps(Inferior *inferior, Error *error) {
  Checking *checking = &inferior->checking;
  AUTO_FREE Traps traps = {0};
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    breakpoint->check.has_traps = false;
    if (!is_enabled_check(breakpoint)) continue;
    VEC_EACH (checked, checking->codes.list)
      if (check_applies(breakpoint, *checked) &&
          checked_codes_find(&checking->codes, program_locate(&inferior->program, (*checked)->pc)) ==
              *checked)
        breakpoint->check.has_traps |= add_traps_in(*checked, breakpoint->check.kind, &traps);
  }
  checking->has_traps = traps.count;
  VEC_EACH (trap, *step_traps(inferior->step)) VEC_PUSH(traps, *trap);
  return breakpoints_plant(inferior->breakpoints, inferior->target, &traps, error);
}

// Where a trap has come and gone, the driver may have put the original instruction back. Returns whether a
// patch may have been lost so.
static bool guard_disturbed_sites(Inferior *inferior) {
  Checking *checking = &inferior->checking;
  AUTO_FREE Addresses disturbed = inferior->target->checks->take_disturbed(inferior->target);
  AUTO_FREE Addresses planted =
      disturbed.count ? breakpoints_planted_pcs(inferior->breakpoints) : (Addresses){0};
  bool has_lost = false;
  VEC_EACH (pc, disturbed) {
    if (addresses_contain(&planted, *pc)) continue;
    has_lost |= conditions_note_disturbed(inferior, *pc);
    const CheckedCode *checked =
        checked_codes_find(&checking->codes, program_locate(&inferior->program, *pc));
    const Site *site = checked_code_site(checked, *pc);
    if (!site || site_state(checked, site)->guard != GUARD_BY_PATCH) continue;
    site_state(checked, site)->guard = GUARD_BY_TRAP_FOR_NOW;
    has_lost = true;
  }
  checking->generation += has_lost;
  checking->must_drain |= has_lost;
  return has_lost;
}

static void give_orders(const Inferior *inferior) {
  const Checking *checking = &inferior->checking;
  CheckSetup setup = {.needs_engine =
                          checks_need_gpu(inferior) || breakpoints_need_gpu(inferior->breakpoints)};
  if ((checking->wishes_key && !why_not_patching(inferior)) || conditions_are_wanted(inferior)) {
    setup.generation = checking->generation;
    setup.must_drain = checking->must_drain;
    VEC_EACH (breakpoint, inferior->breakpoints->list) {
      if (!is_enabled_check(breakpoint)) continue;
      setup.is_open[breakpoint->check.gate] = true;
      setup.has_checks = true;
      setup.wants_bounds |= breakpoint->check.kind == CHECK_OVERRUN;
    }
  }
  VEC_EACH (site, checking->conditions.sites) {
    setup.is_open[site->gate] |= site->branch && site->state != CONDITION_RETIRED;
    setup.has_counts |= site->branch != 0;
    setup.has_lines |= site->branch && site->capture.count;
  }
  inferior->target->checks->set_up(inferior->target, &setup);
}

bool checks_plant(Inferior *inferior, Error *error) {
  follow_wishes(inferior);
  conditions_follow(inferior);
  bool ok = plant_traps(inferior, error);
  if (guard_disturbed_sites(inferior)) ok = plant_traps(inferior, error) && ok;
  give_orders(inferior);
  return ok;
}

// A kernel that was asked about while the traps were in must be asked about again.
void checks_lift_passing_traps(Inferior *inferior) {
  Checking *checking = &inferior->checking;
  VEC_EACH (checked, checking->codes.list)
    VEC_EACH (site, (*checked)->map.sites)
      if (site_state(*checked, site)->guard == GUARD_BY_TRAP_FOR_NOW)
        site_state(*checked, site)->guard = GUARD_BY_PATCH;
  VEC_EACH (site, checking->conditions.sites)
    if (site->state == CONDITION_WAITING) condition_set_state(inferior, site, CONDITION_PATCHED);
  checking->must_drain = false;
  checking->generation++;
  Error error;
  if (!plant_traps(inferior, &error)) inferior_notice(inferior, "%s", error.message);
  free(inferior->target->checks->take_disturbed(inferior->target).items);
}
