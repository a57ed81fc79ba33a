#include "backend/control/checks/consultation.h"

#include "backend/checks/stubs.h"
#include "backend/control/checks/conditions.h"
#include "backend/control/checks/guards.h"

// An answer as it is made.
typedef struct {
  Inferior *inferior;
  const Consultation *question;
  uint64_t round;
  NewCode code;
  Pokes pokes;
  uint64_t stack_limit;  // that the new code needs
  Index trapped;         // the pcs at which the driver has a trap
} Plan;

static void plan_deinit(Plan *plan) {
  new_code_deinit(&plan->code);
  VEC_FREE(plan->pokes);
  index_free(&plan->trapped);
}
#define AUTO_PLAN __attribute__((cleanup(plan_deinit)))

// Tables of bounds

// The count if there is none.
static size_t find_table(const Checking *checking, const char *symbol) {
  size_t at = 0;
  while (at < checking->tables.count && !same_text(checking->tables.items[at].symbol, symbol)) at++;
  return at;
}

// Until the recorder has filled a row, anything passes.
static size_t make_table(Plan *plan, const char *symbol) {
  Checking *checking = &plan->inferior->checking;
  const size_t number = find_table(checking, symbol);
  if (number < checking->tables.count) return number;
  VEC_PUSH(checking->tables, (BoundsTable){.symbol = xstrdup(symbol), .address = new_code_end(&plan->code)});
  union {
    BoundsRow rows[MOST_BOUNDS];
    Encoding words[sizeof(BoundsRow[MOST_BOUNDS]) / INSTRUCTION_SIZE];
  } fresh;
  for (size_t row = 0; row < MOST_BOUNDS; row++) fresh.rows[row] = (BoundsRow){.size = UNBOUNDED};
  for (size_t at = 0; at < COUNT_OF(fresh.words); at++) VEC_PUSH(plan->code.words, fresh.words[at]);
  return number;
}

static bool wants_bounds(const Inferior *inferior, const CheckedCode *checked) {
  VEC_EACH (breakpoint, inferior->breakpoints->list)
    if (breakpoint->check.kind == CHECK_OVERRUN && check_applies(breakpoint, checked))
      return checked->is_kernel;
  return false;
}

static void give_table(Plan *plan, CheckedCode *checked) {
  Inferior *inferior = plan->inferior;
  if (checked->table || !wants_bounds(inferior, checked)) return;
  checked->table_number = make_table(plan, program_locate(&inferior->program, checked->pc).function->symbol);
  BoundsTable *table = &inferior->checking.tables.items[checked->table_number];
  checked->table = table->address;
  VEC_EACH (site, checked->map.sites) {
    if (!site->has_check[CHECK_OVERRUN] || !site->sources.count ||
        find_bounds_row(table->rows, table->row_count, &site->sources) < table->row_count)
      continue;
    if (table->row_count < MOST_BOUNDS)
      table->rows[table->row_count++] = site->sources;
    else
      checked->unbounded_sites++;
  }
}

// Stubs

// NULL if it can be patched.
static const char *obstacle_to(Plan *plan, const SiteMap *map) {
  enum { VERSIONS_OF_A_FAMILY = 10 };
  const uint32_t proven = plan->inferior->patching.sm_version;
  if (proven && proven / VERSIONS_OF_A_FAMILY != map->sm_version / VERSIONS_OF_A_FAMILY)
    return "patching was proven on another kind of GPU";
  const uint64_t stack_size = map->stack_size + SCRATCH_STACK_SIZE;
  if (stack_size > plan->question->stack_limit && !plan->question->may_raise_stack_limit)
    return "its stack had no room to spare while a graph was captured, which cudaLimitStackSize would give";
  plan->stack_limit = MAX(plan->stack_limit, stack_size);
  return plan->pokes.count + 2 * map->sites.count > MOST_POKES ? "it has too many instructions" : NULL;
}

static void keep_stubs(const Plan *plan, CheckedCode *checked, const SitePatch *patches) {
  for (size_t at = 0; at < checked->map.sites.count; at++) {
    const Spoilage spoilage = {.site = checked->pc + checked->map.sites.items[at].offset,
                               .registers = patches[at].spoilt};
    checked->states[at].branch = patches[at].branch;
    if (patches[at].branch) detours_add_spoilage(&plan->inferior->target->detours, &spoilage);
  }
}

// Returns false if there is no room for them.
static bool write_stubs(Plan *plan, CheckedCode *checked) {
  const Inferior *inferior = plan->inferior;
  Wish wishes[MOST_CHECKS];
  // Under -G nearly every access has a test of margins, and those must not crowd out the others.
  const uint64_t room = plan->question->room;
  StubOrder order = {.map = &checked->map,
                     .pc = checked->pc,
                     .wishes = wishes,
                     .gates = plan->question->gates,
                     .room = room,
                     .tests_margins = new_code_end(&plan->code) < room + CHECK_ROOM_SIZE / 2};
  uint64_t key = 0;
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (!check_applies(breakpoint, checked)) continue;
    const Check *check = &breakpoint->check;
    wishes[order.wish_count++] = (Wish){
        .kind = check->kind, .gate = check->gate, .start = check->watched.start, .size = check->watched.size};
    key = hash_with(key, breakpoint->serial);
  }
  if (key == checked->stubs_key) return true;
  if (checked->table) {
    const BoundsTable *table = &inferior->checking.tables.items[checked->table_number];
    order.table = table->address;
    order.rows = table->rows;
    order.row_count = table->row_count;
  }

  const size_t words = plan->code.words.count, detours = plan->code.detours.count;
  AUTO_FREE SitePatch *patches = xcalloc(checked->map.sites.count + 1, sizeof *patches);
  stubs_write(&order, &plan->code, patches);
  if (new_code_end(&plan->code) > room + CHECK_ROOM_SIZE) {
    plan->code.words.count = words;
    plan->code.detours.count = detours;
    return false;
  }
  keep_stubs(plan, checked, patches);
  checked->stubs_key = key;
  checked->tests_margins = order.tests_margins;
  return true;
}

// Pokes

static CodeWord code_word(Encoding bits) {
  return (CodeWord){.low = (uint64_t)bits, .high = (uint64_t)(bits >> 64)};
}

static void add_poke(Plan *plan, uint64_t pc, Encoding expected, Encoding wanted) {
  if (expected != wanted)
    VEC_PUSH(plan->pokes,
             (Poke){.address = pc, .expected = code_word(expected), .wanted = code_word(wanted)});
}

// An earlier branch may be there still, or the driver or the recorder may have put the original back.
static void add_pokes(Plan *plan, CheckedCode *checked) {
  VEC_EACH (site, checked->map.sites) {
    SiteState *state = site_state(checked, site);
    const uint64_t pc = checked->pc + site->offset;
    const Encoding wanted = state->branch ? state->branch : site->bits;
    size_t unused;
    if (index_find(&plan->trapped, pc, &unused)) continue;
    if (state->poked) add_poke(plan, pc, state->poked, wanted);
    add_poke(plan, pc, site->bits, wanted);
    state->poked = state->branch;
  }
}

static void plan_code(Plan *plan, CheckedCode *checked) {
  if (checked->round == plan->round || checked->slow_reason || !checked->map.sites.count) return;
  checked->round = plan->round;
  checked->slow_reason = obstacle_to(plan, &checked->map);
  if (!checked->slow_reason && !write_stubs(plan, checked))
    checked->slow_reason = "the room for new code is full";
  if (checked->slow_reason)
    checked_code_guard_all(checked, GUARD_BY_TRAP);
  else
    add_pokes(plan, checked);
}

// Conditions

static bool write_condition(Plan *plan, ConditionSite *site) {
  const Wish wish = {
      .gate = site->gate, .sieve = &site->sieve, .capture = site->capture.count ? &site->capture : NULL};
  const StubOrder order = {.map = &site->map,
                           .pc = site->pc - site->map.sites.items->offset,
                           .wishes = &wish,
                           .wish_count = 1,
                           .gates = plan->question->gates,
                           .pages = plan->question->pages,
                           .room = plan->question->room};
  const Image *image = code_module(program_locate(&plan->inferior->program, site->pc))->image;
  if (obstacle_to(plan, &site->map) || image->context != plan->question->context) return false;
  SitePatch patch;
  stubs_write(&order, &plan->code, &patch);
  detours_add_spoilage(&plan->inferior->target->detours,
                       &(Spoilage){.site = site->pc, .registers = patch.spoilt});
  site->branch = patch.branch;
  return true;
}

// The GPU is idle. What is taken out comes first, since a new condition may be at the same place.
static void plan_conditions(Plan *plan) {
  VEC_EACH (site, plan->inferior->checking.conditions.sites) {
    if (site->state != CONDITION_RETIRED || !site->branch) continue;
    add_poke(plan, site->pc, site->branch, site->map.sites.items->bits);
    site->branch = 0;
  }
  VEC_EACH (site, plan->inferior->checking.conditions.sites) {
    size_t unused;
    if (site->state != CONDITION_PATCHED) continue;
    if (!site->branch && !write_condition(plan, site))
      condition_set_state(plan->inferior, site, CONDITION_REFUSED);
    else if (!index_find(&plan->trapped, site->pc, &unused))
      add_poke(plan, site->pc, site->map.sites.items->bits, site->branch);
  }
}

// The whole

// One that no check is for is left unread, unless it has an earlier check to be rid of.
static void reach_named(Inferior *inferior, const Consultation *question, CheckedCodeList *reached) {
  Checking *checking = &inferior->checking;
  bool is_found = false;
  VEC_EACH (module, inferior->program.modules) {
    VEC_EACH (kernel, (*module)->functions) {
      if ((*module)->image->context != question->context || !kernel->is_kernel || !kernel->section->load ||
          strcmp(kernel->symbol, question->name) != 0)
        continue;
      is_found = true;
      if (checks_want(inferior, kernel) ||
          checked_codes_find(&checking->codes, (Code){kernel, kernel->start}))
        checked_codes_reach(&checking->codes, kernel, inferior->progress, reached);
    }
  }
  if (!is_found && strings_find(&checking->unfound, question->name) == checking->unfound.count)
    VEC_PUSH(checking->unfound, xstrdup(question->name));
}

static void break_down(Inferior *inferior, const char *why) {
  free(inferior->checking.breakdown);
  inferior->checking.breakdown = xstrdup(why);
  inferior_notice(inferior, "Checks go on by the slow way, since %s.", why);
}

static void send(const Plan *plan, const CheckedCodeList *reached) {
  Inferior *inferior = plan->inferior;
  Checking *checking = &inferior->checking;
  Planting planting = {
      .code_offset = checking->room_used,
      .code = {(const uint8_t *)plan->code.words.items, plan->code.words.count * INSTRUCTION_SIZE},
      .pokes = &plan->pokes,
      .stack_limit = plan->stack_limit > plan->question->stack_limit ? plan->stack_limit : 0};
  const CheckedCode *first = reached->count ? reached->items[0] : NULL;
  if (plan->question->kind == CONSULT_ABOUT_KERNEL && first && first->table &&
      wants_bounds(inferior, first)) {
    const BoundsTable *table = &checking->tables.items[first->table_number];
    planting.table = table->address;
    planting.rows = table->rows;
    planting.row_count = table->row_count;
    VEC_EACH (checked, *reached) planting.wants_margins |= (*checked)->map.has_margin_tests;
  }
  checking->room_used += planting.code.size;
  detours_add(&inferior->target->detours, &plan->code.detours);
  Error error;
  if (checking->room_used > CHECK_ROOM_SIZE)
    break_down(inferior, "the room for new code is full");
  else if (!inferior->target->checks->answer(inferior->target, &planting, &error))
    break_down(inferior, "the recorder's memory cannot be written");
}

static void answer(Inferior *inferior, const Consultation *question) {
  Checking *checking = &inferior->checking;
  inferior->target->checks->end_turn(inferior->target);
  inferior_load_all_code(inferior);
  const bool is_idle = question->has_drained && checking->must_drain;
  if (is_idle) checks_lift_passing_traps(inferior);
  AUTO_FREE CheckedCodeList reached = {0};
  if (question->kind == CONSULT_ABOUT_GRAPH)
    checks_reach_loaded(inferior, question->context, &reached);
  else
    reach_named(inferior, question, &reached);
  checking->lacks_graph_bounds |= question->kind == CONSULT_ABOUT_GRAPH && question->lacks_bounds;

  AUTO_PLAN Plan plan = {.inferior = inferior,
                         .question = question,
                         .round = hash_with(hash_with(0, checking->generation), question->unloads),
                         .code.start = question->room + checking->room_used};
  VEC_EACH (trap, inferior->breakpoints->planted) index_put(&plan.trapped, trap->pc, 0);
  for (size_t at = 0; !checking->room_used && at < sizeof(RoomHead) / INSTRUCTION_SIZE; at++)
    VEC_PUSH(plan.code.words, 0);
  if (is_idle) plan_conditions(&plan);
  VEC_EACH (checked, reached) give_table(&plan, *checked);
  VEC_EACH (checked, reached) plan_code(&plan, *checked);
  send(&plan, &reached);
}

// The word there was not the image's, so that is not what the GPU runs, or something else has rewritten it.
static void trap_failed_pokes(Inferior *inferior) {
  AUTO_FREE Addresses failed = inferior->target->checks->failed_pokes(inferior->target);
  VEC_EACH (pc, failed) {
    const CheckedCode *checked =
        checked_codes_find(&inferior->checking.codes, program_locate(&inferior->program, *pc));
    const Site *site = checked_code_site(checked, *pc);
    if (site) site_state(checked, site)->guard = GUARD_BY_TRAP;
    VEC_EACH (condition, inferior->checking.conditions.sites)
      if (condition->pc == *pc && condition->state == CONDITION_PATCHED)
        condition_set_state(inferior, condition, CONDITION_REFUSED);
  }
}

void checks_answer(Inferior *inferior, const Consultation *consultation) {
  Checking *checking = &inferior->checking;
  if (checking->context_number && checking->context_number != consultation->context_number) {
    VEC_EACH (site, checking->conditions.sites) condition_set_state(inferior, site, CONDITION_RETIRED);
    checking_forget_code(checking);
    detours_deinit(&inferior->target->detours);
  }
  checking->context_number = consultation->context_number;
  if (why_not_patching(inferior)) return;
  if (consultation->failure) {
    AUTO_FREE char *why =
        xformat("the driver gave error %u when %s", consultation->failure,
                consultation->kind == CONSULT_DONE ? "new code was written" : "room was made for new code");
    break_down(inferior, why);
  } else if (consultation->kind == CONSULT_DONE) {
    trap_failed_pokes(inferior);
  } else {
    answer(inferior, consultation);
  }
}
