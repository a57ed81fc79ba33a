#include "backend/control/checks/conditions.h"

#include "backend/control/checks/patching.h"

// Each has a gate, and those of retired ones must not be used again soon.
enum { MOST_SITES = GATE_COUNT / 4 };

static bool is_candidate(const Breakpoint *breakpoint) {
  return breakpoint->enabled && breakpoint->condition && !breakpoint->location.is_on_host &&
         !breakpoint->check.kind;
}

bool conditions_are_wanted(const Inferior *inferior) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (inferior->patching.wants_conditions && is_candidate(breakpoint))
      return inferior->patching.has_conditions && !why_not_patching(inferior) &&
             !breakpoints_have_checks(inferior->breakpoints);
  return false;
}

static Breakpoint *owner_of(const Inferior *inferior, const ConditionSite *site) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->serial == site->serial) return breakpoint;
  return NULL;
}

void condition_set_state(Inferior *inferior, ConditionSite *site, ConditionState state) {
  Breakpoint *breakpoint = owner_of(inferior, site);
  site->state = state;
  for (size_t at = breakpoint ? breakpoint->patched.count : 0; at--;)
    if (breakpoint->patched.items[at] == site->pc) VEC_REMOVE(breakpoint->patched, at);
  if (breakpoint && state == CONDITION_PATCHED) VEC_PUSH(breakpoint->patched, site->pc);
  if (state != CONDITION_WAITING) return;
  inferior->checking.generation++;
  inferior->checking.must_drain = true;
}

static bool is_shared(const Breakpoints *set, const Breakpoint *own, uint64_t pc) {
  VEC_EACH (other, set->list)
    if (other != own && other->enabled && breakpoint_is_at(other, pc)) return true;
  return false;
}

static bool is_current(const Inferior *inferior, const ConditionSite *site) {
  const Breakpoint *breakpoint = owner_of(inferior, site);
  return breakpoint && is_candidate(breakpoint) && breakpoint->condition == site->condition &&
         breakpoint_is_at(breakpoint, site->pc) && !is_shared(inferior->breakpoints, breakpoint, site->pc);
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

static bool has_site(const ConditionSites *conditions, const Breakpoint *breakpoint, uint64_t pc) {
  VEC_EACH (site, conditions->sites)
    if (site->serial == breakpoint->serial && site->pc == pc && site->state != CONDITION_RETIRED) return true;
  return false;
}

static uint32_t take_gate(ConditionSites *conditions) {
  for (;;) {
    const uint32_t gate = conditions->next_gate++ % GATE_COUNT;
    bool is_taken = false;
    VEC_EACH (site, conditions->sites) is_taken |= site->gate == gate;
    if (!is_taken) return gate;
  }
}

static void add_site(Inferior *inferior, const Breakpoint *breakpoint, Code code) {
  ConditionSites *conditions = &inferior->checking.conditions;
  ConditionSite site = {.pc = code_pc(code),
                        .serial = breakpoint->serial,
                        .condition = breakpoint->condition,
                        .gate = take_gate(conditions)};
  if (sieve_compile(inferior_inspector(inferior), code, breakpoint->condition, &site.sieve) &&
      site_map_init_for_sieve(&site.map, code, &site.sieve, inferior->progress))
    condition_set_state(inferior, &site, CONDITION_WAITING);
  VEC_PUSH(conditions->sites, site);
}

void conditions_follow(Inferior *inferior) {
  const ConditionSites *conditions = &inferior->checking.conditions;
  const bool are_wanted = conditions_are_wanted(inferior);
  retire_old_sites(inferior, are_wanted);
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!are_wanted || !is_candidate(breakpoint)) continue;
    VEC_EACH (code, breakpoint->codes)
      if (code_pc(*code) && conditions->sites.count < MOST_SITES &&
          !has_site(conditions, breakpoint, code_pc(*code)) &&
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

void conditions_credit(Inferior *inferior) {
  ConditionSites *conditions = &inferior->checking.conditions;
  VEC_EACH (site, conditions->sites) {
    const uint64_t count = inferior->target->checks->counts(inferior->target)->warps[site->gate];
    uint64_t *credited = &conditions->credited.warps[site->gate];
    Breakpoint *breakpoint = owner_of(inferior, site);
    if (!site->branch || count <= *credited) continue;
    if (breakpoint && site->state != CONDITION_RETIRED) {
      breakpoint->arrivals += count - *credited;
      breakpoint->passed += count - *credited;
    }
    *credited = count;
  }
}

const char *condition_way(const Inferior *inferior, const Breakpoint *breakpoint) {
  if (!inferior->patching.wants_conditions || !is_candidate(breakpoint) || !breakpoint->codes.count)
    return NULL;
  size_t waiting = 0, loaded = 0;
  VEC_EACH (site, inferior->checking.conditions.sites)
    waiting += site->serial == breakpoint->serial && site->state == CONDITION_WAITING;
  VEC_EACH (code, breakpoint->codes) loaded += code_pc(*code) != 0;
  if (!loaded) return NULL;
  if (breakpoint->patched.count == loaded) return "on the GPU";
  if (breakpoint->patched.count) return "on the GPU in some places";
  return waiting ? "by gputui, until the next launch" : "by gputui";
}
