#include "backend/analysis/explain/party_words.h"

#include "backend/analysis/explain/naming.h"
#include "backend/analysis/explain/shared_name.h"
#include "backend/analysis/explain/suppliers.h"
#include "backend/base/file.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/owner.h"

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
void add_place(Text *text, const Inquiry *inquiry, const Grid *grid, Code code, SourceLine place) {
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

void add_party_place(Text *text, const Inquiry *inquiry, const Party *party) {
  add_place(text, inquiry, party->lead.first.grid, party_code(party), party_place(inquiry, party));
}

static bool passes_the_word(const Inquiry *inquiry, const Party *party, const Operand *argument) {
  const Code call = party->lead.read;
  if (instruction_flow(call).kind != FLOW_CALL) return false;
  // Whatever the thread has done since, the argument is worked out anew.
  Trail since = trail_from(inquiry->analysis, call, party->lead.first);
  registers_add_run(&since.written, argument->base, argument->width);
  uint64_t value;
  return since.exists &&
         backtrack_operand(inquiry->analysis, call, party->lead.first, &since.written, argument, &value) &&
         value == party->outlook.raw;
}

static Name name_polled(const Inquiry *inquiry, const Party *party) {
  const Outlook *outlook = &party->outlook;
  const Thread thread = party->lead.first;
  Access access = {
      .code = party->lead.read, .kind = ACCESS_LOAD, .space = outlook->place.space, .size = outlook->size};
  access.lanes[thread.lane] =
      (LaneAccess){.verdict = LANE_VALID, .raw = outlook->raw, .place = outlook->place};
  const Operand argument = sync_first_argument();
  if (passes_the_word(inquiry, party, &argument)) access.operand = &argument;
  const Naming naming = name_address(inquiry->analysis, thread, &access,
                                     source_line_text(inquiry->sources, party_place(inquiry, party)));
  if (*naming.element.text || outlook->place.space != SPACE_SHARED) return naming.element;
  return name_of(shared_name(inquiry->analysis, thread, outlook->place.offset, outlook->size).text);
}

// Of several words, the one that is named need not be one that holds them, so its value would mislead.
void add_polled(Text *text, const Inquiry *inquiry, const Party *party) {
  const Outlook *outlook = &party->outlook;
  const Name name = name_polled(inquiry, party);
  if (outlook->is_one_of_many) text_add(text, "words such as ");
  if (*name.text)
    text_printf(text, "`%s`", name.text);
  else if (outlook->place.space == SPACE_SHARED)
    text_printf(text, "shared 0x%lx", outlook->place.offset);
  else
    text_printf(text, "0x%lx", outlook->raw);
  if (outlook->has_value && !outlook->is_one_of_many) text_printf(text, " (%lu)", outlook->value);
}

static void add_mbarrier(Text *text, const Inquiry *inquiry, const Party *party) {
  const uint64_t offset = party->outlook.place.offset;
  const Label name = party->outlook.has_address
                         ? shared_name(inquiry->analysis, party->lead.first, offset, MBARRIER_SIZE)
                         : (Label){""};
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

// The compiler gathers a warp with the same instruction before it arrives at a cluster's barrier.
static bool is_syncwarp(const Inquiry *inquiry, const Party *party) {
  enum { REACH = 10 };
  const Instruction *wait = instruction_at(inquiry->analysis, party->lead.code);
  if (!wait || instruction_operation(wait) != OPERATION_WARP_SYNC) return false;
  for (int ahead = 1; ahead <= REACH; ahead++) {
    const Instruction *next = instruction_at(inquiry->analysis, code_step(party->lead.code, ahead));
    if (!next || next->flow.kind != FLOW_PLAIN) break;
    if (instruction_operation(next) == OPERATION_CLUSTER_BARRIER) return false;
  }
  return true;
}

void add_doing(Text *text, const Inquiry *inquiry, const Party *party, size_t count) {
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

void add_state(Text *text, const Party *party, bool gives_total) {
  Mbarrier mbarrier;
  if (outlook_mbarrier(&party->outlook, &mbarrier)) {
    text_add(text, ", which ");
    add_lack(text, mbarrier, gives_total);
  } else if (party->outlook.has_value) {
    text_add(text, ", which seems not to have been initialised");
  }
}

Label party_block(const Scene *scene, const Party *party) {
  return dim3_label(party->block, scene->grid->grid_dim);
}

static void add_threads(Text *text, const Scene *scene, const Party *party) {
  add_thread_list(text, &party->threads, scene->grid->block_dim);
  if (grid_has_clusters(scene->grid)) text_printf(text, " of block %s", party_block(scene, party).text);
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
