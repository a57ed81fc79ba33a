#include "backend/analysis/explain/knot_words.h"

#include "backend/analysis/explain/naming.h"
#include "backend/analysis/explain/party_words.h"

enum { BANNER_LENGTH = 160 };

static void add_count(Text *text, const Scene *scene, const Party *party) {
  text_printf(text, "%zu thread%s of block %s ", party->threads.count, plural(party->threads.count),
              party_block(scene, party).text);
}

static void add_suspect(Text *text, const Scene *scene, const Knot *knot) {
  const Suspect *suspect = knot->suspects.items;
  const bool is_whole_block = suspect->threads.count == dim3_volume(scene->grid->block_dim);
  const bool is_of_other_block = !dim3_equal(suspect->party->block, knot->waiter->block);
  if (!is_whole_block || !is_of_other_block)
    add_thread_list(text, &suspect->threads, scene->grid->block_dim);
  else
    text_add(text, "the threads");
  if (is_of_other_block) text_printf(text, " of block %s", party_block(scene, suspect->party).text);
}

static void add_suspect_doing(Text *text, const Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  add_suspect(text, scene, knot);
  text_add(text, ", which ");
  add_doing(text, inquiry, knot->suspects.items->party, knot->suspects.items->threads.count);
}

// All that wait in the block are named if there is room, and else only the most.
static void add_awaited(Text *text, const Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  AUTO_FREE Text others = {0}, rest = {0};
  VEC_EACH (party, scene->parties) {
    if (party == knot->waiter || party->lead.kind > WAIT_WARP || party == knot->suspects.items->party)
      continue;
    if (!dim3_equal(party->block, knot->waiter->block)) continue;
    text_printf(&others, ", and %zu ", party->threads.count);
    add_doing(&others, inquiry, party, party->threads.count);
  }
  text_add(&rest, " for ");
  add_suspect_doing(&rest, inquiry, scene, knot);
  if (knot->is_circle) text_add(&rest, ", so neither can go on");
  if (others.length && text->length + others.length + rest.length < BANNER_LENGTH)
    text_printf(text, "%s,", others.data);
  text_add(text, rest.data);
}

// What does not fit is left to the rows below.
static void add_if_it_fits(Text *text, const Text *more) {
  if (text->length + more->length < BANNER_LENGTH) text_add(text, text_string(more));
}

static void add_announcement(Text *text, const Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  add_place(text, inquiry, scene->grid, knot->announcement,
            own_place(inquiry->analysis, knot->announcement, (Thread){0}));
}

static void add_suppliers(Text *text, const Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  add_state(text, knot->waiter, false);
  text_add(text, knot->is_guess ? ", probably from " : " from ");
  const Suspect *suspect = knot->suspects.items;
  Mbarrier mbarrier;
  outlook_mbarrier(&knot->waiter->outlook, &mbarrier);
  if (knot->suspects.count > 1)
    text_add(text, "several, such as ");
  else if (mbarrier.missing && suspect->threads.count > mbarrier.missing &&
           dim3_equal(suspect->party->block, knot->waiter->block))
    text_add(text, "among ");
  add_suspect(text, scene, knot);
  AUTO_FREE Text doing = {0};
  text_add(&doing, ", which ");
  add_doing(&doing, inquiry, suspect->party, suspect->threads.count);
  add_if_it_fits(text, &doing);
}

static void add_miscount(Text *text, const Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  Mbarrier mbarrier;
  outlook_mbarrier(&knot->waiter->outlook, &mbarrier);
  text_printf(
      text, mbarrier.bytes > 0 ? ", which is %s bytes short of what " : ", which has had %s bytes more than ",
      with_commas((uint64_t)labs(mbarrier.bytes)).text);
  add_suspect(text, scene, knot);
  text_add(text, knot->is_guess ? " probably announced" : " announced");
  AUTO_FREE Text place = {0};
  add_announcement(&place, inquiry, scene, knot);
  add_if_it_fits(text, &place);
}

void add_knot(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  const Party *waiter = knot->waiter;
  add_count(text, scene, waiter);
  add_doing(text, inquiry, waiter, waiter->threads.count);
  switch (knot->kind) {
    case KNOT_UNANSWERED:
      if (waiter->lead.kind == WAIT_MBARRIER) add_state(text, waiter, true);
      break;
    case KNOT_AWAITED: add_awaited(text, inquiry, scene, knot); break;
    case KNOT_DESERTED:
      text_add(text, ", but ");
      add_suspect(text, scene, knot);
      text_add(text, " ");
      add_doing(text, inquiry, knot->suspects.items->party, knot->suspects.items->threads.count);
      break;
    case KNOT_LOCK_HELD:
      text_add(text, ", a lock that is probably held by ");
      add_suspect_doing(text, inquiry, scene, knot);
      break;
    case KNOT_UNSUPPLIED: add_suppliers(text, inquiry, scene, knot); break;
    case KNOT_OVERCOUNTED:
      add_state(text, waiter, true);
      text_add(text, ": its count is probably too large");
      break;
    case KNOT_MISCOUNTED: add_miscount(text, inquiry, scene, knot); break;
  }
  text_add(text, ".");
}

static const char *remark_on_unanswered(const Party *waiter) {
  Mbarrier mbarrier;
  if (party_is_at_barrier(waiter)) return "The block has no other threads.";
  if (waiter->lead.kind != WAIT_MBARRIER) return "";
  if (!waiter->outlook.has_address)
    return "Which mbarrier that is could not be worked out; \"disassemble\" shows its test.";
  if (!waiter->outlook.has_value) return "Its shared memory cannot be read, so what it lacks is not known.";
  if (!outlook_mbarrier(&waiter->outlook, &mbarrier))
    return "Check its address, and that its set-up comes before a barrier.";
  if (!mbarrier.missing) return "Compare the bytes that are announced with those that are copied.";
  return "Who should arrive is not known: compare the count that it was initialised with to the arrivals in "
         "the code.";
}

void add_knot_remark(Text *text, Inquiry *inquiry, const Scene *scene, const Knot *knot) {
  if (knot->kind == KNOT_UNANSWERED) text_add(text, remark_on_unanswered(knot->waiter));
  if (knot->kind == KNOT_OVERCOUNTED)
    text_add(text,
             "It has had one arrival for each thread whose code makes one. Compare that with the count that "
             "it was initialised with.");
  if (knot->kind == KNOT_MISCOUNTED) {
    text_add(text, "It has all its arrivals: compare the bytes that are announced");
    add_announcement(text, inquiry, scene, knot);
    text_add(text, " with those that are copied.");
  }
  if (knot->kind != KNOT_UNSUPPLIED) return;
  if (knot->is_circle) text_add(text, "Those wait in turn for the first, so neither can go on.");
  if (knot->is_circle && knot->suspects.items->party->lead.kind == WAIT_MBARRIER)
    text_add(text,
             " Either side may be wrong: check the phases that they wait for, and that each round has its "
             "arrival.");
}
