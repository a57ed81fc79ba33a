#include "backend/control/checks/conditions.h"

#include "backend/control/checks/patching.h"

// Each has a gate, and those of retired ones must not be used again soon.
enum { MOST_SITES = GATE_COUNT / 4 };

static bool is_candidate(const Breakpoint *breakpoint) {
  return breakpoint->enabled && (breakpoint->condition || breakpoint->printout) &&
         !breakpoint->location.is_on_host && !breakpoint->check.kind;
}

static bool has_candidate(const Inferior *inferior, size_t least_codes) {
  if (inferior->patching.keeps_conditions || breakpoints_have_checks(inferior->breakpoints)) return false;
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (is_candidate(breakpoint) && breakpoint->codes.count >= least_codes) return true;
  return false;
}

static bool may_patch(const Inferior *inferior) {
  return inferior->patching.has_conditions && !why_not_patching(inferior);
}

bool conditions_are_wanted(const Inferior *inferior) {
  return has_candidate(inferior, 0) && (may_patch(inferior) || patching_awaits_proof(inferior));
}

Breakpoint *condition_owner(const Inferior *inferior, const ConditionSite *site) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->serial == site->serial) return breakpoint;
  return NULL;
}

void condition_set_state(Inferior *inferior, ConditionSite *site, ConditionState state) {
  Breakpoint *breakpoint = condition_owner(inferior, site);
  site->state = state;
  for (size_t at = breakpoint ? breakpoint->patched.count : 0; at--;)
    if (breakpoint->patched.items[at] == site->pc) VEC_REMOVE(breakpoint->patched, at);
  if (breakpoint && state == CONDITION_PATCHED) VEC_PUSH(breakpoint->patched, site->pc);
  if (state != CONDITION_WAITING && (state != CONDITION_RETIRED || !site->branch)) return;
  inferior->checking.generation++;
  inferior->checking.must_drain = true;
}

static bool is_shared(const Breakpoints *set, const Breakpoint *own, uint64_t pc) {
  VEC_EACH (other, set->list)
    if (other != own && other->enabled && breakpoint_is_at(other, pc)) return true;
  return false;
}

static bool is_current(const Inferior *inferior, const ConditionSite *site) {
  const Breakpoint *breakpoint = condition_owner(inferior, site);
  return breakpoint && is_candidate(breakpoint) && breakpoint->condition == site->condition &&
         !(site->capture.count && breakpoint->ignore_count) && breakpoint_is_at(breakpoint, site->pc) &&
         !is_shared(inferior->breakpoints, breakpoint, site->pc);
}

// Nothing may be poked where code has been unloaded, and which that was is not known here.
static void retire_old_sites(Inferior *inferior, bool are_wanted) {
  ConditionSites *conditions = &inferior->checking.conditions;
  const bool has_lost_code = conditions->unloads != inferior->breakpoints->unloads;
  conditions->unloads = inferior->breakpoints->unloads;
  for (size_t at = conditions->sites.count; at--;) {
    ConditionSite *site = &conditions->sites.items[at];
    if (site->state != CONDITION_RETIRED && (!are_wanted || has_lost_code || !is_current(inferior, site)))
      condition_set_state(inferior, site, CONDITION_RETIRED);
    const bool is_gone = !program_locate(&inferior->program, site->pc).function;
    if (site->state != CONDITION_RETIRED || (site->branch && !is_gone)) continue;
    site_map_deinit(&site->map);
    VEC_REMOVE(conditions->sites, at);
  }
}

// Retired ones are passed over, so there is at most one.
static const ConditionSite *find_site(const ConditionSites *conditions, const Breakpoint *breakpoint,
                                      uint64_t pc) {
  VEC_EACH (site, conditions->sites)
    if (site->serial == breakpoint->serial && site->pc == pc && site->state != CONDITION_RETIRED) return site;
  return NULL;
}

static uint32_t take_gate(ConditionSites *conditions) {
  for (;;) {
    const uint32_t gate = conditions->next_gate++ % GATE_COUNT;
    bool is_taken = false;
    VEC_EACH (site, conditions->sites) is_taken |= site->gate == gate;
    if (!is_taken) return gate;
  }
}

// Lines that gputui would have to sift could crowd out those that it should print.
static bool compile_site(Inferior *inferior, const Breakpoint *breakpoint, Code code, ConditionSite *site) {
  const Inspector inspector = inferior_inspector(inferior);
  site->sieve = (Sieve){.steps = {{SIEVE_NUMBER, 1}}, .count = 1, .is_exact = true};
  if (breakpoint->condition && !sieve_compile(inspector, code, breakpoint->condition, &site->sieve))
    return false;
  if (!breakpoint->printout || breakpoint->ignore_count || !site->sieve.is_exact ||
      !capture_compile(inspector, code, breakpoint->printout, &site->capture))
    site->capture.count = 0;
  return (breakpoint->condition || site->capture.count) &&
         site_map_init_for_sieve(&site->map, code, &site->sieve, &site->capture, inferior->progress);
}

static void add_site(Inferior *inferior, const Breakpoint *breakpoint, Code code) {
  ConditionSites *conditions = &inferior->checking.conditions;
  ConditionSite site = {.pc = code_pc(code),
                        .serial = breakpoint->serial,
                        .condition = breakpoint->condition,
                        .gate = take_gate(conditions)};
  if (compile_site(inferior, breakpoint, code, &site))
    condition_set_state(inferior, &site, CONDITION_WAITING);
  VEC_PUSH(conditions->sites, site);
}

void conditions_follow(Inferior *inferior) {
  const ConditionSites *conditions = &inferior->checking.conditions;
  // The trial takes seconds, so it waits until a condition has turned out to be in a kernel.
  const bool has_any = has_candidate(inferior, 1);
  if (has_any) prove_patching(inferior);
  const bool are_wanted = has_any && may_patch(inferior);
  retire_old_sites(inferior, are_wanted);
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!are_wanted || !is_candidate(breakpoint)) continue;
    VEC_EACH (code, breakpoint->codes)
      if (code_pc(*code) && conditions->sites.count < MOST_SITES &&
          !find_site(conditions, breakpoint, code_pc(*code)) &&
          !is_shared(inferior->breakpoints, breakpoint, code_pc(*code)))
        add_site(inferior, breakpoint, *code);
  }
}

bool conditions_note_disturbed(Inferior *inferior, uint64_t pc) {
  VEC_EACH (site, inferior->checking.conditions.sites) {
    if (site->pc != pc || site->state != CONDITION_PATCHED) continue;
    condition_set_state(inferior, site, CONDITION_WAITING);
    return true;
  }
  return false;
}

bool condition_is_at(const Inferior *inferior, const Breakpoint *breakpoint, uint64_t pc) {
  VEC_EACH (site, inferior->checking.conditions.sites)
    if (site->serial == breakpoint->serial && site->pc == pc && site->branch) return true;
  return false;
}

bool condition_prints_at(const Inferior *inferior, const Breakpoint *breakpoint, uint64_t pc) {
  const ConditionSite *site = find_site(&inferior->checking.conditions, breakpoint, pc);
  return site && site->state == CONDITION_PATCHED && site->capture.count;
}

static uint64_t take_increase(uint64_t count, uint64_t *credited) {
  const uint64_t increase = count - MIN(count, *credited);
  *credited += increase;
  return increase;
}

void conditions_credit(Inferior *inferior) {
  ConditionSites *conditions = &inferior->checking.conditions;
  VEC_EACH (site, conditions->sites) {
    if (!site->branch) continue;
    const GateCounts *counts = inferior->target->checks->counts(inferior->target);
    const uint64_t warps = take_increase(counts->warps[site->gate], &conditions->credited.warps[site->gate]);
    const uint64_t dropped =
        take_increase(counts->dropped[site->gate], &conditions->credited.dropped[site->gate]);
    Breakpoint *breakpoint = condition_owner(inferior, site);
    if (!breakpoint || site->state == CONDITION_RETIRED) continue;
    breakpoint->arrivals += warps;
    breakpoint->passed += warps;
    breakpoint->dropped += dropped;
    if (dropped)
      inferior_notice(
          inferior,
          "dprintf %u has dropped %s line%s, which came faster than they could be printed. Give it a "
          "condition, or \"set gpu-conditions off\".",
          breakpoint->id, with_commas(dropped).text, plural(dropped));
  }
}

const char *condition_way(const Inferior *inferior, const Breakpoint *breakpoint) {
  if (!is_candidate(breakpoint) || !breakpoint->codes.count) return NULL;
  size_t waiting = 0, loaded = 0;
  VEC_EACH (site, inferior->checking.conditions.sites)
    waiting += site->serial == breakpoint->serial && site->state == CONDITION_WAITING;
  VEC_EACH (code, breakpoint->codes) loaded += code_pc(*code) != 0;
  if (!loaded) return NULL;
  if (breakpoint->patched.count == loaded) return "on the GPU";
  if (breakpoint->patched.count) return "on the GPU in some places";
  return waiting ? "by gputui, until the next launch" : "by gputui";
}
