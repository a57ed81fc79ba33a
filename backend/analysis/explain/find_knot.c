#include "backend/analysis/explain/find_knot.h"

#include "backend/analysis/explain/suppliers.h"

static int suspicion_of(const Party *party) {
  if (party->lead.kind > WAIT_WARP) return 3;
  if (party->lead.kind == WAIT_WARP) return 2;
  return party->barrier.is_cluster ? 0 : 1;
}

// Those that the rest wait for: whoever does not wait; or else lanes that keep their warp from the barrier;
// or else the fewest that keep their block from its cluster's.
static const Party *find_awaited(const Scene *scene) {
  const Party *awaited = scene->parties.items;
  VEC_EACH (party, scene->parties) {
    const int order = COMPARE(suspicion_of(party), suspicion_of(awaited));
    if (order > 0 || (!order && party->threads.count < awaited->threads.count)) awaited = party;
    if (!order && party->threads.count == awaited->threads.count && dim3_equal(party->block, awaited->block))
      awaited = party;
  }
  return awaited;
}

static bool do_alike(const Party *a, const Party *b) {
  return a->lead.kind == b->lead.kind && code_key(a->lead.code) == code_key(b->lead.code) &&
         (a == b || !dim3_equal(a->block, b->block));
}

// The largest of the others, in the same block if it has any.
static const Party *find_waiter(const Scene *scene, const Party *awaited) {
  const Party *waiter = NULL;
  VEC_EACH (party, scene->parties) {
    if (do_alike(party, awaited) || party->lead.kind > WAIT_WARP) continue;
    if (dim3_equal(party->block, awaited->block)) return party;
    if (!waiter) waiter = party;
  }
  return waiter;
}

static Cause cause_of_wait(const Party *party) {
  switch (party->lead.kind) {
    case WAIT_POLL: return CAUSE_SPIN;
    case WAIT_LOOP: return CAUSE_ENDLESS_LOOP;
    case WAIT_WARP: return CAUSE_WARP_BARRIER;
    default: return party->barrier.is_cluster ? CAUSE_CLUSTER_BARRIER : CAUSE_BARRIER;
  }
}

static Knot knot_of_lone_party(const Scene *scene, const Party *party) {
  Knot knot = {.kind = KNOT_UNANSWERED, .cause = cause_of_wait(party), .waiter = party};
  VEC_EACH (exited, scene->exited) {
    const bool is_missed =
        party->barrier.is_cluster ? !exited->lead.first.warp : dim3_equal(exited->block, party->block);
    if (!party_is_at_barrier(party) || !is_missed) continue;
    knot.kind = KNOT_DESERTED;
    suspects_add_party(&knot.suspects, exited);
  }
  // With nobody else to come, they have asked for more threads than there are.
  if (party_is_at_barrier(party) && !knot.suspects.count) suspects_add_party(&knot.suspects, party);
  return knot;
}

// If all but one thread of a block spin for a lock, the one that does not is the likeliest to have it.
static const Party *find_holder(const Scene *scene, const Party *spinner) {
  if (spinner->lead.kind != WAIT_POLL || !spinner->outlook.is_lock || spinner->threads.count == 1)
    return NULL;
  const Party *last = &scene->parties.items[scene->parties.count - 1];
  return scene->parties.count == 2 && last->threads.count == 1 && last->lead.kind <= WAIT_WARP ? last : NULL;
}

static Knot knot_of_awaited(const Scene *scene, const Party *waiter, const Party *awaited) {
  Knot knot = {.kind = KNOT_AWAITED, .cause = cause_of_wait(awaited), .waiter = waiter};
  size_t suspected = awaited->threads.count;
  suspects_add_party(&knot.suspects, awaited);
  VEC_EACH (party, scene->parties) {
    if (party == awaited || !do_alike(party, awaited)) continue;
    suspects_add_party(&knot.suspects, party);
    suspected += party->threads.count;
  }
  if (party_is_at_barrier(awaited) && waiter->barrier.is_cluster) knot.cause = CAUSE_CLUSTER_BARRIER;
  knot.is_circle = awaited->lead.kind <= WAIT_WARP && dim3_equal(waiter->block, awaited->block);
  // In a deadlock or an endless count, who is wrong is a matter of intent.
  knot.is_beyond_doubt = awaited->lead.kind == WAIT_POLL && awaited->outlook.is_proven &&
                         scene_threads_doing(scene, WAIT_POLL) == suspected &&
                         !scene_threads_doing(scene, WAIT_LOOP);
  return knot;
}

Knot knot_of(Inquiry *inquiry, const Scene *scene) {
  if (scene_threads_doing(scene, WAIT_MBARRIER)) return knot_of_mbarriers(inquiry, scene);
  const Party *awaited = find_awaited(scene), *waiter = find_waiter(scene, awaited);
  if (!waiter)
    return knot_of_lone_party(scene, awaited->lead.kind == WAIT_POLL ? scene->parties.items : awaited);
  const Party *holder = find_holder(scene, awaited);
  if (!holder) return knot_of_awaited(scene, waiter, awaited);
  Knot knot = {.kind = KNOT_LOCK_HELD, .cause = CAUSE_SPIN, .waiter = awaited, .is_guess = true};
  suspects_add_party(&knot.suspects, holder);
  return knot;
}
