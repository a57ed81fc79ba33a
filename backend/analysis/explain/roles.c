#include "backend/analysis/explain/roles.h"

#include "backend/analysis/dataflow/lone_run.h"

enum { STEPS_FOR_A_ROLE = 200000, MOST_DUTIES = 1024 };

void roles_deinit(Roles *roles) {
  VEC_EACH (role, roles->roles) VEC_FREE(role->duties);
  VEC_FREE(roles->roles);
  index_free(&roles->role_index);
}

typedef struct {
  Explorer explorer;
  Duties duties;
  Index seen;
} RoleSearch;

static void note_duty(RoleSearch *search, LoneRun *run, const Instruction *instruction, SyncKinds kinds) {
  Duty duty = {.kinds = kinds, .site = run->call_count ? run->calls[0] : run->view.code};
  Operand address;
  duty.has_address =
      sync_address(instruction, kinds, &address) && lone_run_operand(run, &address, &duty.address);
  if (!duty.has_address) duty.address = 0;
  const uint64_t key = hash_with(hash_with(code_key(duty.site), duty.address), kinds);
  size_t unused;
  if (search->duties.count == MOST_DUTIES || index_find(&search->seen, key, &unused)) return;
  index_put(&search->seen, key, 0);
  VEC_PUSH(search->duties, duty);
}

static LoneAdvice visit(Explorer *explorer, LoneRun *run, const Instruction *instruction) {
  const SyncKinds kinds = sync_kinds_at(run->view.code);
  if (kinds & explorer->wanted) note_duty((RoleSearch *)explorer, run, instruction, kinds);
  if (!(kinds & SYNC_TEST)) return LONE_STEP;
  lone_run_answer(run, instruction, &(uint64_t){true});
  return LONE_ANSWERED;
}

static Role find_role(SyncMap *map, Thread any, uint32_t thread, SyncKinds wanted) {
  RoleSearch search = {.explorer = {.map = map,
                                    .visit = visit,
                                    .wanted = wanted,
                                    .longest_helper = SHORT_HELPER,
                                    .cuts_loops = true,
                                    .steps_left = STEPS_FOR_A_ROLE}};
  LoneRun run = lone_run_from_entry(map->analysis, any, thread);
  if (sync_summary(map, run.view.code.function).kinds & wanted) lone_run_explore(&search.explorer, &run);
  index_free(&search.seen);
  return (Role){.duties = search.duties, .is_complete = !search.explorer.may_miss_code};
}

static Role role_of(Roles *roles, Thread any, uint32_t thread, SyncKinds wanted) {
  WarpView view = warp_view(roles->map->analysis, any, (Code){0});
  uint32_t rank = 0;
  warp_view_read_special(&view.state, any.lane, SPECIAL_RANK_IN_CLUSTER, &rank);
  const uint64_t key =
      hash_with(hash_with(hash_with(hash_with(0, grid_launch_key(any.grid)), rank), thread), wanted);
  size_t at = roles->roles.count;
  if (!index_find(&roles->role_index, key, &at)) {
    const Role role = find_role(roles->map, any, thread, wanted);
    VEC_PUSH(roles->roles, role);
    index_put(&roles->role_index, key, at);
  }
  return roles->roles.items[at];
}

Duties duties_of(Roles *roles, Thread any, uint32_t thread, SyncKinds wanted) {
  return role_of(roles, any, thread, wanted).duties;
}

bool role_may_reach(Roles *roles, Thread thread, Code barrier) {
  if (!barrier.function->is_kernel) return true;
  const Role role = role_of(roles, thread, thread.warp->first_thread + thread.lane, SYNC_BARRIER);
  VEC_EACH (duty, role.duties)
    if (duty->site.address == barrier.address) return true;
  return !role.is_complete;
}
