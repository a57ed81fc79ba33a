#include "backend/analysis/explain/hang_words.h"

#include "backend/analysis/explain/mbarrier_name.h"
#include "backend/analysis/explain/naming.h"
#include "backend/analysis/explain/suppliers.h"
#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/owner.h"

enum { BANNER_LENGTH = 160 };

// A loop's line is that of its outermost frame, since what it starts with is often a call.
SourceLine party_place(const Inquiry *inquiry, const Party *party) {
  AUTO_FREE SourcePositions places = {0};
  places_at(party_code(party), &places);
  const SourcePosition *outermost = places.count ? &places.items[places.count - 1] : NULL;
  if (party->lead.kind == WAIT_LOOP && outermost && outermost->file &&
      source_is_own(inquiry->sources, outermost->file->path))
    return place_line(outermost);
  return own_place(inquiry->analysis, party_code(party), party->lead.first);
}

// A line needs its file unless that is the kernel's.
static void add_place(Text *text, const Inquiry *inquiry, const Grid *grid, Code code, SourceLine place) {
  AUTO_FREE SourcePositions entry = {0};
  places_at(program_locate(inquiry->analysis->inspector.program, grid->entry), &entry);
  const SourceRef *home = entry.count ? entry.items[entry.count - 1].file : NULL;
  if (place.file && (!home || same_text(home->path, place.file))) {
    text_printf(text, " on line %u", place.line);
  } else if (place.file) {
    text_printf(text, " at %s:%u", path_base(place.file), place.line);
  } else if (code.function) {
    AUTO_FREE char *name = name_fold(function_name(code.function), SHORT_NAME / 2);
    text_printf(text, " in %s", name);
  }
}

static void add_party_place(Text *text, const Inquiry *inquiry, const Party *party) {
  add_place(text, inquiry, party->lead.first.grid, party_code(party), party_place(inquiry, party));
}

static void add_polled(Text *text, const Inquiry *inquiry, const Party *party) {
  const Outlook *outlook = &party->outlook;
  const Thread thread = party->lead.first;
  Access access = {
      .code = party->lead.read, .kind = ACCESS_LOAD, .space = outlook->place.space, .size = outlook->size};
  access.lanes[thread.lane] =
      (LaneAccess){.verdict = LANE_VALID, .raw = outlook->raw, .place = outlook->place};
  const Naming naming = name_address(inquiry->analysis, thread, &access,
                                     source_line_text(inquiry->sources, party_place(inquiry, party)));
  if (*naming.element.text)
    text_printf(text, "`%s`", naming.element.text);
  else if (outlook->place.space == SPACE_SHARED)
    text_printf(text, "shared 0x%lx", outlook->place.offset);
  else
    text_printf(text, "0x%lx", outlook->raw);
  if (outlook->has_value) text_printf(text, " (%lu)", outlook->value);
}

static void add_mbarrier(Text *text, const Inquiry *inquiry, const Party *party) {
  const uint64_t offset = party->outlook.place.offset;
  const Label name =
      party->outlook.has_address ? mbarrier_name(inquiry->analysis, party->lead.first, offset) : (Label){""};
  if (*name.text)
    text_printf(text, "`%s`", name.text);
  else if (party->outlook.has_address)
    text_printf(text, "mbarrier 0x%lx", offset);
  else
    text_add(text, "an mbarrier");
}

static void add_barrier(Text *text, BarrierId barrier) {
  if (barrier.quorum)
    text_printf(text, "at barrier %u, which is for %u threads,", barrier.number, barrier.quorum);
  else
    text_add(text, barrier.is_cluster ? "at the cluster barrier" : "at the barrier");
}

static bool is_syncwarp(const Inquiry *inquiry, const Party *party) {
  const Instruction *wait = instruction_at(inquiry->analysis, party->lead.code);
  return wait && instruction_operation(wait) == OPERATION_WARP_SYNC;
}

// As in "spins on line 9 reading `*flag` (0)", of so many threads.
static void add_doing(Text *text, const Inquiry *inquiry, const Party *party, size_t count) {
  const char *ending = count == 1 ? "s" : "";
  if (party->has_exited) {
    text_add(text, count == 1 ? "has exited" : "have exited");
    return;
  }
  const bool goes_on = party->lead.kind > WAIT_WARP && party->outlook.kind == OUTLOOK_GOES_ON;
  switch (goes_on ? WAIT_NONE : party->lead.kind) {
    case WAIT_BARRIER:
      text_printf(text, "wait%s ", ending);
      add_barrier(text, party->barrier);
      break;
    case WAIT_WARP:
      text_printf(text, "wait%s %s", ending,
                  is_syncwarp(inquiry, party) ? "at __syncwarp" : "for the rest of the warp");
      break;
    case WAIT_MBARRIER: text_printf(text, "wait%s", ending); break;
    case WAIT_POLL: text_printf(text, "spin%s", ending); break;
    case WAIT_LOOP: text_printf(text, "loop%s", ending); break;
    case WAIT_NONE: text_printf(text, "work%s", ending); break;
  }
  add_party_place(text, inquiry, party);
  if (party->outlook.kind != OUTLOOK_WAITS) return;
  if (party->lead.kind == WAIT_MBARRIER) {
    text_add(text, " for ");
    add_mbarrier(text, inquiry, party);
  } else if (party->outlook.has_address) {
    text_add(text, " reading ");
    add_polled(text, inquiry, party);
  }
}

// "lacks 2 of its 3 arrivals and 3,072 bytes"
static void add_lack(Text *text, Mbarrier mbarrier, bool gives_total) {
  const Label bytes = with_commas((uint64_t)labs(mbarrier.bytes));
  if (gives_total && mbarrier.expected > 1 && mbarrier.missing == mbarrier.expected)
    text_printf(text, "lacks all its %u arrivals", mbarrier.expected);
  else if (mbarrier.missing && gives_total && mbarrier.expected > 1)
    text_printf(text, "lacks %u of its %u arrivals", mbarrier.missing, mbarrier.expected);
  else if (mbarrier.missing)
    text_printf(text, "lacks %u arrival%s", mbarrier.missing, plural(mbarrier.missing));
  if (mbarrier.bytes > 0) text_printf(text, "%s %s bytes", mbarrier.missing ? " and" : "lacks", bytes.text);
  if (mbarrier.bytes < 0)
    text_printf(text, "%shas had %s bytes that were not announced", mbarrier.missing ? " and " : "",
                bytes.text);
}

static void add_state(Text *text, const Party *party, bool gives_total) {
  Mbarrier mbarrier;
  if (outlook_mbarrier(&party->outlook, &mbarrier)) {
    text_add(text, ", which ");
    add_lack(text, mbarrier, gives_total);
  } else if (party->outlook.has_value) {
    text_add(text, ", which seems not to have been initialised");
  }
}

static Label block_label(const Scene *scene, const Party *party) {
  return dim3_label(party->block, scene->grid->grid_dim);
}

static void add_count(Text *text, const Scene *scene, const Party *party) {
  text_printf(text, "%zu thread%s of block %s ", party->threads.count, plural(party->threads.count),
              block_label(scene, party).text);
}

static void add_suspect(Text *text, const Scene *scene, const Knot *knot) {
  const Suspect *suspect = knot->suspects.items;
  const bool is_whole_block = suspect->threads.count == dim3_volume(scene->grid->block_dim);
  const bool is_of_other_block = !dim3_equal(suspect->party->block, knot->waiter->block);
  if (!is_whole_block || !is_of_other_block)
    add_thread_list(text, &suspect->threads, scene->grid->block_dim);
  else
    text_add(text, "the threads");
  if (is_of_other_block) text_printf(text, " of block %s", block_label(scene, suspect->party).text);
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
  text_printf(text, "%s from %s", knot->is_guess ? ", probably" : "",
              knot->suspects.count > 1 ? "several, such as " : "");
  add_suspect(text, scene, knot);
  AUTO_FREE Text doing = {0};
  text_add(&doing, ", which ");
  add_doing(&doing, inquiry, knot->suspects.items->party, knot->suspects.items->threads.count);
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

// "blocks 0, 1 and 3"
static void add_blocks(Text *text, const BlockSet *blocks, Dim3 grid_dim) {
  enum { MOST_RUNS = 3 };
  if (blocks->runs.count > MOST_RUNS) {
    text_printf(text, "%s blocks", with_commas(blocks->count).text);
    return;
  }
  text_printf(text, "block%s ", plural(blocks->count));
  const char *comma = grid_dim.y * grid_dim.z > 1 ? "; " : ", ";
  VEC_EACH (run, blocks->runs) {
    const bool is_last = run == blocks->runs.items + blocks->runs.count - 1,
               is_pair = run->end - run->first == 2;
    if (run != blocks->runs.items) text_add(text, is_last && !is_pair ? " and " : comma);
    text_add(text, dim3_label(dim3_unflatten(run->first, grid_dim), grid_dim).text);
    if (run->end - run->first == 1) continue;
    if (is_pair) text_add(text, is_last ? " and " : comma);
    text_printf(text, "%s%s", is_pair ? "" : " to ",
                dim3_label(dim3_unflatten(run->end - 1, grid_dim), grid_dim).text);
  }
}

static void add_absentees(Text *text, const Gathering *gathering) {
  const Dim3 grid_dim = gathering->scene->grid->grid_dim;
  text_add(text, " for ");
  if (gathering->elsewhere.count) {
    add_blocks(text, &gathering->elsewhere, grid_dim);
    text_printf(text, ", which %s stuck elsewhere", gathering->elsewhere.count == 1 ? "is" : "are");
  } else if (gathering->exited.count) {
    add_blocks(text, &gathering->exited, grid_dim);
    text_printf(text, ", which %s exited", gathering->exited.count == 1 ? "has" : "have");
  } else {
    add_blocks(text, &gathering->unstarted, grid_dim);
    text_add(text, ", which probably cannot start, since the GPU is full");
  }
}

void add_gathering(Text *text, Inquiry *inquiry, const Gathering *gathering) {
  const Party *spinner = gathering->spinner;
  if (gathering->is_grid_barrier) {
    add_blocks(text, &gathering->waiting, gathering->scene->grid->grid_dim);
    text_printf(text, " wait%s at the grid barrier", gathering->waiting.count == 1 ? "s" : "");
    add_party_place(text, inquiry, spinner);
    add_absentees(text, gathering);
  } else {
    text_printf(text, "%s threads in %s blocks spin", with_commas(gathering->threads).text,
                with_commas(gathering->waiting.count).text);
    add_party_place(text, inquiry, spinner);
    text_add(text, spinner->outlook.is_lock ? " for the lock " : " reading ");
    add_polled(text, inquiry, spinner);
    if (spinner->outlook.is_lock && gathering->exited.count && !gathering->elsewhere.count)
      text_add(text, ", which a block that has exited probably kept");
  }
  text_add(text, ".");
}

void add_gathering_remark(Text *text, const Gathering *gathering) {
  const Dim3 grid_dim = gathering->scene->grid->grid_dim;
  const bool are_exited_told = gathering->is_grid_barrier && !gathering->elsewhere.count;
  if (gathering->exited.count && !are_exited_told) {
    add_blocks(text, &gathering->exited, grid_dim);
    text_printf(text, " %s exited. ", gathering->exited.count == 1 ? "has" : "have");
  }
  if (gathering->unstarted.count)
    text_printf(text, "The GPU has room for %s of the %s blocks, and the rest start only as those end. ",
                with_commas(gathering->waiting.count + gathering->elsewhere.count).text,
                with_commas(dim3_volume(grid_dim)).text);
  if (!gathering->is_grid_barrier && gathering->spinner->outlook.is_lock && !gathering->elsewhere.count)
    text_add(text,
             "A lock does not say who has it: look for a way past its release, and at its first value. ");
  if (text->length) text_truncate(text, text->length - 1);
}

static void add_threads(Text *text, const Scene *scene, const Party *party) {
  add_thread_list(text, &party->threads, scene->grid->block_dim);
  if (grid_has_clusters(scene->grid)) text_printf(text, " of block %s", block_label(scene, party).text);
  text_add(text, " ");
}

void add_party(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party) {
  const PipelinePart part =
      scene_threads_doing(scene, WAIT_MBARRIER) ? pipeline_part(inquiry, scene, party) : PART_IN_NO_PIPELINE;
  if (part)
    text_printf(text, "%s%s: ", part == PART_PRODUCER ? "producer" : "consumer",
                plural(party->threads.count));
  add_threads(text, scene, party);
  add_doing(text, inquiry, party, party->threads.count);
  if (party->lead.kind == WAIT_MBARRIER) add_state(text, party, true);
}

void add_waiters(Text *text, Inquiry *inquiry, const Scene *scene, const Party *party) {
  add_threads(text, scene, party);
  text_printf(text, "wait%s", party->threads.count == 1 ? "s" : "");
  add_party_place(text, inquiry, party);
}

void add_barrier_facts(Text *text, const BarrierFacts *facts) {
  if (facts->kind != BARRIER_IN_MEMORY) {
    text_printf(text, "%s has %u of its %u threads waiting.", facts->name, facts->waiting,
                facts->state.expected);
    return;
  }
  if (facts->name)
    text_printf(text, "`%s`, the mbarrier at 0x%lx, ", facts->name, facts->address);
  else
    text_printf(text, "the mbarrier at 0x%lx ", facts->address);
  if (facts->has_state) {
    text_printf(text, "is in phase %u and ", facts->state.phase);
    add_lack(text, facts->state, true);
  } else {
    text_add(text, "cannot be read, or has not been initialised");
  }
  text_add(text, ".");
}
