#include "backend/analysis/explain/knot.h"

void suspects_add_party(Suspects *suspects, const Party *party) {
  Suspect suspect = {.party = party};
  VEC_EACH (thread, party->threads) VEC_PUSH(suspect.threads, *thread);
  VEC_PUSH(*suspects, suspect);
}

void suspects_deinit(Suspects *suspects) {
  VEC_EACH (suspect, *suspects) VEC_FREE(suspect->threads);
  VEC_FREE(*suspects);
}

void knot_deinit(Knot *knot) { suspects_deinit(&knot->suspects); }

const Party *knot_global_spinner(const Knot *knot) {
  if (knot->kind == KNOT_LOCK_HELD) return NULL;
  const Party *root = knot->suspects.count ? knot->suspects.items->party : knot->waiter;
  const bool is_global =
      root->lead.kind == WAIT_POLL && root->outlook.has_address && root->outlook.place.space != SPACE_SHARED;
  return is_global && knot->cause == CAUSE_SPIN ? root : NULL;
}
