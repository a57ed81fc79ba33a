// An mbarrier says how many arrivals it lacks, but not whose. Two things point to them: a thread's role,
// which has the mbarriers that its code can arrive at, and the count, if just that many threads are
// elsewhere.
#include "backend/analysis/explain/suppliers.h"

static size_t suspected_threads(const Suspects *suspects) {
  size_t count = 0;
  VEC_EACH (suspect, *suspects) count += suspect->threads.count;
  return count;
}

// One mbarrier, and what is asked about it.
typedef struct {
  Inquiry *inquiry;
  const Scene *scene;
  const Party *waiter;
  SyncKinds kinds;
  bool takes_unknown_addresses;
} Question;

// A block that has gone takes its rank with it, so it is given the waiter's.
static Duties duties_in(const Question *question, const Party *party, uint64_t thread) {
  const Thread any = party->lead.first.warp ? party->lead.first : question->waiter->lead.first;
  return duties_of(&question->inquiry->roles, any, (uint32_t)thread, SYNC_SUPPLY);
}

// A loop that was cut short leaves an unknown address beside those of its first rounds.
static bool is_ever_known(const Duties *duties, const Duty *duty) {
  VEC_EACH (other, *duties)
    if (other->has_address && other->site.address == duty->site.address) return true;
  return false;
}

// The byte above the window is the rank of the mbarrier's block. A copy can go to several blocks at once.
static bool serves(const Question *question, const Party *party, const Duties *duties, const Duty *duty) {
  const Outlook *wait = &question->waiter->outlook;
  if (!(duty->kinds & question->kinds)) return false;
  if (!duty->has_address) return question->takes_unknown_addresses && !is_ever_known(duties, duty);
  if (duty->address % WINDOW_SIZE != wait->place.offset) return false;
  return duty->kinds & SYNC_COPY || !party->lead.first.warp ||
         duty->address / WINDOW_SIZE == wait->raw / WINDOW_SIZE;
}

static const Duty *find_duty(const Question *question, const Party *party, uint64_t thread) {
  const Duties duties = duties_in(question, party, thread);
  VEC_EACH (duty, duties)
    if (serves(question, party, &duties, duty)) return duty;
  return NULL;
}

// Whether they have exited, or gone where no way leads back to their duty.
static bool have_left(const Question *question, const Suspect *suspect) {
  const Party *party = suspect->party;
  if (party->has_exited) return true;
  CodeAnalysis *analysis = question->inquiry->analysis;
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, party->lead.first);
  const Code now = stack.frames.items[stack.frames.count - 1].code;
  const Duties duties = duties_in(question, party, suspect->threads.items[0]);
  VEC_EACH (duty, duties)
    if (serves(question, party, &duties, duty) && trail_between(analysis, now, duty->site).exists)
      return false;
  return true;
}

// A role is for a whole warp or for its first lane, so the second lane stands for all but the first.
static Addresses threads_with_duty(const Question *question, const Party *party) {
  Addresses found = {0};
  const Addresses *threads = &party->threads;
  bool has_duty = false;
  for (size_t at = 0, in_warp = 0; at < threads->count; at++) {
    const bool is_new_warp = !at || threads->items[at] / WARP_SIZE != threads->items[at - 1] / WARP_SIZE;
    in_warp = is_new_warp ? 0 : in_warp + 1;
    if (in_warp < 2) has_duty = find_duty(question, party, threads->items[at]);
    if (has_duty) VEC_PUSH(found, threads->items[at]);
  }
  return found;
}

// Lanes that wait for the rest of their warp have left the work to the one that was elected.
static Suspects find_by_role(const Question *question, bool counts_waiters) {
  Suspects found = {0};
  const Parties *lists[] = {&question->scene->parties, &question->scene->exited};
  for (size_t list = 0; list < COUNT_OF(lists); list++) {
    VEC_EACH (party, *lists[list]) {
      if (party->lead.kind == WAIT_WARP) continue;
      if (!counts_waiters && parties_share_mbarrier(party, question->waiter)) continue;
      const Suspect suspect = {.party = party, .threads = threads_with_duty(question, party)};
      if (suspect.threads.count) VEC_PUSH(found, suspect);
    }
  }
  return found;
}

static Suspects find_suppliers(Question *question, bool counts_waiters) {
  const Suspects exact = find_by_role(question, counts_waiters);
  question->takes_unknown_addresses = !exact.count;
  return exact.count ? exact : find_by_role(question, counts_waiters);
}

// Moves those that have left out of `suspects`.
static Suspects take_those_that_left(const Question *question, Suspects *suspects) {
  Suspects left = {0};
  for (size_t at = 0; at < suspects->count;) {
    if (!have_left(question, &suspects->items[at])) {
      at++;
      continue;
    }
    VEC_PUSH(left, suspects->items[at]);
    VEC_REMOVE(*suspects, at);
  }
  return left;
}

static void add_others_of_block(const Question *question, const Parties *parties, Suspects *suspects) {
  VEC_EACH (party, *parties)
    if (dim3_equal(party->block, question->waiter->block) && !parties_share_mbarrier(party, question->waiter))
      suspects_add_party(suspects, party);
}

// Those of the block that have exited, or else all that do not wait here, if they are just as many.
static Suspects find_by_count(const Question *question, uint32_t missing) {
  Suspects found = {0};
  add_others_of_block(question, &question->scene->exited, &found);
  if (suspected_threads(&found) == missing) return found;
  add_others_of_block(question, &question->scene->parties, &found);
  if (suspected_threads(&found) == missing) return found;
  suspects_deinit(&found);
  add_others_of_block(question, &question->scene->parties, &found);
  if (suspected_threads(&found) != missing) suspects_deinit(&found);
  return found;
}

// How near to the root a wait is. Whatever waits for a thread that waits itself is only a link of the chain.
typedef enum {
  DEPTH_UNKNOWN,
  DEPTH_LINK,
  DEPTH_OVERDUE,        // a link of a circle, whose suppliers have the turn
  DEPTH_UNSERVED,       // nobody is seen to supply it at all, as an idle warp's may be
  DEPTH_PARTLY_SERVED,  // some have arrived, so it is not simply held up with the rest
  DEPTH_SKIPPED,        // of threads that all stand in one place, some have arrived and some have not
  DEPTH_BUSY_SUPPLIER,  // which spins or loops
  DEPTH_PEERS_BYTES,    // which another block may have yet to send
  DEPTH_ABANDONED,
  DEPTH_BROKEN,
} Depth;

typedef struct {
  Knot knot;
  Depth depth;
} Finding;

static Finding finding_with(const Question *question, Suspects suspects, bool have_gone, bool is_guess) {
  Finding finding = {.knot = {.kind = KNOT_UNSUPPLIED,
                              .cause = CAUSE_MBARRIER,
                              .waiter = question->waiter,
                              .suspects = suspects,
                              .is_guess = is_guess},
                     .depth = have_gone ? DEPTH_ABANDONED : DEPTH_LINK};
  const Party *first = suspects.items->party;
  if (!have_gone && (first->lead.kind == WAIT_POLL || first->lead.kind == WAIT_LOOP)) {
    finding.depth = DEPTH_BUSY_SUPPLIER;
    finding.knot.cause = first->lead.kind == WAIT_POLL ? CAUSE_SPIN : CAUSE_ENDLESS_LOOP;
  }
  finding.knot.is_beyond_doubt =
      have_gone && !is_guess && suspects.count == 1 && question->waiter->outlook.is_proven;
  return finding;
}

static Finding finding_with_nobody(const Question *question, Depth depth) {
  return (Finding){.knot = {.kind = KNOT_UNANSWERED, .cause = CAUSE_MBARRIER, .waiter = question->waiter},
                   .depth = depth};
}

static Suspects take(Suspects *suspects) {
  const Suspects taken = *suspects;
  *suspects = (Suspects){0};
  return taken;
}

// Those beside the arrivers that skip the arrival, if they are just as many as are missing.
static Suspects find_skippers(const Suspects *arrivers, uint32_t missing) {
  Suspects skippers = {0};
  VEC_EACH (arriver, *arrivers) {
    Suspect skipper = {.party = arriver->party};
    VEC_EACH (thread, arriver->party->threads)
      if (!addresses_contain(&arriver->threads, *thread)) VEC_PUSH(skipper.threads, *thread);
    if (skipper.threads.count) VEC_PUSH(skippers, skipper);
  }
  if (suspected_threads(&skippers) != missing) suspects_deinit(&skippers);
  return skippers;
}

static Finding finding_of_count(const Question *question, Depth depth) {
  Finding finding = finding_with_nobody(question, depth);
  finding.knot.kind = KNOT_OVERCOUNTED;
  return finding;
}

static Finding weigh_arrivals(Question question, Mbarrier mbarrier) {
  question.kinds = SYNC_ARRIVE;
  // If the threads whose role it is are just as many as have arrived, the count is for others too, or wrong.
  AUTO_SUSPECTS Suspects arrivers = find_by_role(&question, true);
  const size_t arrived = mbarrier.expected - mbarrier.missing;
  const bool have_all_arrived = arrived && suspected_threads(&arrivers) == arrived;
  const Suspects skippers = have_all_arrived ? find_skippers(&arrivers, mbarrier.missing) : (Suspects){0};
  if (skippers.count) return finding_with(&question, skippers, true, true);
  const Grid *grid = question.scene->grid;
  if (have_all_arrived && !grid_has_clusters(grid) && mbarrier.expected > dim3_volume(grid->block_dim))
    return finding_of_count(&question, DEPTH_BROKEN);

  AUTO_SUSPECTS Suspects pending = find_suppliers(&question, false);
  AUTO_SUSPECTS Suspects left = take_those_that_left(&question, &pending);
  const bool is_untouched = mbarrier.missing == mbarrier.expected,
             is_by_address = !question.takes_unknown_addresses;
  const bool is_guess = !is_by_address || have_all_arrived;
  if (left.count && suspected_threads(&left) == mbarrier.missing)
    return finding_with(&question, take(&left), true, is_guess);
  if (pending.count && suspected_threads(&pending) == mbarrier.missing)
    return finding_with(&question, take(&pending), false, is_guess);

  // A thread that skips its arrival by its own index has no such role.
  const bool has_roles = pending.count || left.count;
  AUTO_SUSPECTS Suspects counted =
      has_roles && is_untouched ? (Suspects){0} : find_by_count(&question, mbarrier.missing);
  if (counted.count) {
    const bool have_exited = counted.count == 1 && counted.items->party->has_exited;
    return finding_with(&question, take(&counted), have_exited || !has_roles, is_untouched || !have_exited);
  }

  // The threads are more than the arrivals where one of each warp is elected.
  if (left.count && (!pending.count || !is_untouched))
    return finding_with(&question, take(&left), true, true);
  if (have_all_arrived && arrived > 1) return finding_of_count(&question, DEPTH_PARTLY_SERVED);
  if (pending.count && (is_untouched || suspected_threads(&pending) > mbarrier.missing))
    return finding_with(&question, take(&pending), false, true);
  return finding_with_nobody(&question, is_untouched ? DEPTH_UNSERVED : DEPTH_PARTLY_SERVED);
}

static Finding weigh_bytes(Question question, Mbarrier mbarrier) {
  const bool has_peers = grid_has_clusters(question.scene->grid);
  Question of_copies = question;
  question.kinds = SYNC_EXPECT;
  of_copies.kinds = SYNC_COPY;
  AUTO_SUSPECTS Suspects announcers = find_suppliers(&question, true);
  if (!announcers.count) return finding_with_nobody(&question, has_peers ? DEPTH_PEERS_BYTES : DEPTH_BROKEN);

  const Suspect *announcer = announcers.items;
  of_copies.takes_unknown_addresses = question.takes_unknown_addresses;
  const bool copies_too = find_duty(&of_copies, announcer->party, announcer->threads.items[0]);
  AUTO_SUSPECTS Suspects copiers =
      copies_too || mbarrier.bytes < 0 ? (Suspects){0} : find_suppliers(&of_copies, false);
  if (copiers.count) {
    const bool have_gone = have_left(&of_copies, copiers.items);
    return finding_with(&of_copies, take(&copiers), have_gone, true);
  }

  Knot knot = {.kind = KNOT_MISCOUNTED,
               .cause = CAUSE_MBARRIER,
               .waiter = question.waiter,
               .is_guess = question.takes_unknown_addresses || announcers.count > 1,
               .announcement = find_duty(&question, announcer->party, announcer->threads.items[0])->site};
  knot.is_beyond_doubt = !knot.is_guess && copies_too && !has_peers && announcer->threads.count == 1 &&
                         question.waiter->outlook.is_proven;
  knot.suspects = take(&announcers);
  return (Finding){.knot = knot, .depth = has_peers ? DEPTH_PEERS_BYTES : DEPTH_BROKEN};
}

static Finding weigh(Inquiry *inquiry, const Scene *scene, const Party *waiter) {
  const Question question = {.inquiry = inquiry, .scene = scene, .waiter = waiter};
  Mbarrier mbarrier;
  if (!outlook_mbarrier(&waiter->outlook, &mbarrier))
    return finding_with_nobody(&question, waiter->outlook.has_value ? DEPTH_BROKEN : DEPTH_UNKNOWN);
  if (!mbarrier.missing) return weigh_bytes(question, mbarrier);
  Finding finding = weigh_arrivals(question, mbarrier);
  if (finding.depth == DEPTH_LINK && mbarrier.missing < mbarrier.expected)
    finding.depth =
        suspected_threads(&finding.knot.suspects) > mbarrier.missing ? DEPTH_SKIPPED : DEPTH_PARTLY_SERVED;
  return finding;
}

// Whether the knot's suspects wait for its waiter, at the barrier of the whole block or at an mbarrier.
static bool closes_circle(Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  if (knot->kind != KNOT_UNSUPPLIED) return false;
  const Party *suspect = knot->suspects.items->party, *waiter = knot->waiter;
  if (party_is_at_barrier(suspect))
    return suspect->barrier.is_cluster ||
           (!suspect->barrier.quorum && dim3_equal(suspect->block, waiter->block));
  const Question back = {.inquiry = inquiry, .scene = scene, .waiter = suspect, .kinds = SYNC_ARRIVE};
  return suspect->lead.kind == WAIT_MBARRIER && find_duty(&back, waiter, waiter->threads.items[0]);
}

// A stage of a ring is filled and given back in turn, and each ends a phase of one of its two mbarriers. So
// if a producer and its consumers wait for each other and the phases differ, the stage is full, and it is the
// consumers that are late. That is a guess, since some rings start with all their stages given back.
static bool is_kept_by_consumers(Inquiry *inquiry, const Scene *scene, const Finding *finding) {
  const Knot *knot = &finding->knot;
  if (finding->depth != DEPTH_LINK || !closes_circle(inquiry, scene, knot)) return false;
  const Party *consumers = knot->suspects.items->party;
  Mbarrier empty, full;
  return outlook_mbarrier(&knot->waiter->outlook, &empty) && outlook_mbarrier(&consumers->outlook, &full) &&
         empty.phase != full.phase && pipeline_part(inquiry, scene, knot->waiter) == PART_PRODUCER &&
         pipeline_part(inquiry, scene, consumers) == PART_CONSUMER;
}

Knot knot_of_mbarriers(Inquiry *inquiry, const Scene *scene) {
  Finding best = {0};
  VEC_EACH (party, scene->parties) {
    if (party->lead.kind != WAIT_MBARRIER) continue;
    Finding finding = weigh(inquiry, scene, party);
    if (is_kept_by_consumers(inquiry, scene, &finding)) finding.depth = DEPTH_OVERDUE;
    if (best.knot.waiter && finding.depth <= best.depth) {
      knot_deinit(&finding.knot);
      continue;
    }
    knot_deinit(&best.knot);
    best = finding;
  }
  best.knot.is_circle = closes_circle(inquiry, scene, &best.knot);
  return best.knot;
}

PipelinePart pipeline_part(Inquiry *inquiry, const Scene *scene, const Party *party) {
  if (party->has_exited) return PART_IN_NO_PIPELINE;
  const uint32_t first = (uint32_t)party->threads.items[0];
  const Duties own = duties_of(&inquiry->roles, party->lead.first, first, SYNC_SUPPLY);
  bool arrives = false;
  VEC_EACH (duty, own) {
    if (duty->kinds & SYNC_COPY) return PART_PRODUCER;
    arrives |= (duty->kinds & SYNC_ARRIVE) != 0;
  }
  // One that is at work is known by giving the stages back.
  if (!arrives && party->lead.kind != WAIT_MBARRIER) return PART_IN_NO_PIPELINE;
  const SyncKinds kinds =
      sync_summary(&inquiry->loops.map,
                   program_locate(inquiry->analysis->inspector.program, scene->grid->entry).function)
          .kinds;
  return kinds & SYNC_COPY ? PART_CONSUMER : PART_IN_NO_PIPELINE;
}
