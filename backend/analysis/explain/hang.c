#include "backend/analysis/explain/hang.h"

#include "backend/analysis/explain/naming.h"
#include "backend/base/file.h"
#include "backend/symbols/instruction.h"

enum { MOST_KINDS_TOLD = 8 };

// The threads of one block that do one thing in one place.
typedef struct {
  Party party;  // the first of them
  SourceLine place;
  Addresses threads;
} Crowd;

typedef VEC(Crowd) Crowds;

typedef struct {
  Analyst *analyst;
  Sources *sources;
  const Grid *grid;
  Dim3 block;
  Crowds crowds;  // the largest first
  Addresses exited;
} Scene;

static int compare_crowds(const void *a, const void *b) {
  return COMPARE(((const Crowd *)b)->threads.count, ((const Crowd *)a)->threads.count);
}

// A loop's line is that of its outermost frame: a poll is often a call.
static SourceLine place_of(const Analyst *analyst, const Party *party) {
  const Code code = party->read.function ? party->read : party->code;
  AUTO_FREE Places places = {0};
  places_at(code, &places);
  return party->doing == DOING_LOOP && places.count && places.items[places.count - 1].file
             ? place_line(&places.items[places.count - 1])
             : own_place(analyst, code, party->first);
}

static void set_scene(Scene *scene, const Party *parties, size_t count) {
  bool is_resident[MAX_BLOCK_THREADS] = {false};
  scene->grid = parties->first.grid;
  scene->block = parties->first.warp->block;
  for (const Party *party = parties; party < parties + count; party++) {
    Crowd *crowd = NULL;
    VEC_EACH (known, scene->crowds)
      if (known->party.doing == party->doing && code_pc(known->party.code) == code_pc(party->code))
        crowd = known;
    if (!crowd) VEC_PUSH(scene->crowds, (Crowd){*party, place_of(scene->analyst, party), {0}});
    if (!crowd) crowd = &scene->crowds.items[scene->crowds.count - 1];
    EACH_LANE (lane, party->lanes) {
      VEC_PUSH(crowd->threads, party->first.warp->first_thread + lane);
      is_resident[(party->first.warp->first_thread + lane) % MAX_BLOCK_THREADS] = true;
    }
  }
  VEC_EACH (crowd, scene->crowds) addresses_sort(&crowd->threads);
  VEC_SORT(scene->crowds, compare_crowds);
  for (uint64_t thread = 0; thread < MIN(dim3_volume(scene->grid->block_dim), MAX_BLOCK_THREADS); thread++)
    if (!is_resident[thread]) VEC_PUSH(scene->exited, thread);
}

static void scene_deinit(Scene *scene) {
  VEC_EACH (crowd, scene->crowds) VEC_FREE(crowd->threads);
  VEC_FREE(scene->crowds);
  VEC_FREE(scene->exited);
}

static bool waits(const Crowd *crowd) { return crowd->party.doing <= DOING_WARP_WAIT; }

static size_t threads_doing(const Scene *scene, Doing doing) {
  size_t count = 0;
  VEC_EACH (crowd, scene->crowds) count += crowd->party.doing == doing ? crowd->threads.count : 0;
  return count;
}

// The quorum is 0 unless the barrier says how many threads it is for.
static NamedBarrier barrier_of(const Scene *scene, const Crowd *crowd) {
  const Instruction *instruction =
      crowd->party.doing == DOING_BARRIER ? sass_at(scene->analyst, crowd->party.code) : NULL;
  NamedBarrier barrier;
  return instruction && instruction_named_barrier(instruction, &barrier) ? barrier : (NamedBarrier){0};
}

// A block is stuck if some wait and nobody is on the way, or if all poll. Many threads in an ordinary loop
// are just at work.
static bool is_stuck(const Scene *scene) {
  const size_t waiting = threads_doing(scene, DOING_BARRIER) + threads_doing(scene, DOING_WARP_WAIT),
               looping = threads_doing(scene, DOING_LOOP);
  if (threads_doing(scene, DOING_WORK) || looping > WARP_SIZE || (looping && looping >= waiting))
    return false;
  const Crowd *only = scene->crowds.count == 1 && waits(scene->crowds.items) ? scene->crowds.items : NULL;
  return !only || barrier_of(scene, only).quorum > only->threads.count;
}

static void add_polled(const Scene *scene, const Crowd *crowd, Text *text, Culprit *sample) {
  const Thread thread = crowd->party.first;
  const Operand *operand = instruction_access(sass_at(scene->analyst, crowd->party.read), 0);
  LaneMask sure;
  if (!operand) return;
  const Access access =
      hindsight_access(scene->analyst, crowd->party.read, operand, thread, lane_bit(thread.lane), &sure);
  const LaneAccess *lane = &access.lanes[thread.lane];
  if (!lane_has_address(lane)) return;
  const Naming naming =
      name_address(scene->analyst, thread, &access, source_line_text(scene->sources, crowd->place));
  *sample = (Culprit){.has_address = true, .address = lane->raw};
  if (crowd->party.doing == DOING_MBARRIER) {
    text_printf(text, " (shared address 0x%lx)", lane->place.offset);
    return;
  }
  if (*naming.element.text) text_printf(text, " reading `%s`", naming.element.text);
  if (!*naming.element.text) text_printf(text, " reading 0x%lx", lane->raw);
  uint64_t value = 0;
  if (target_read(scene->analyst->inspector.target, thread, lane->place, &value,
                  MIN(access.size, sizeof value)) == KNOWN)
    text_printf(text, " (%lu)", value);
}

// As in "spins on line 9 reading `*flag` (0)".
static void add_doing(const Scene *scene, const Crowd *crowd, Text *text, Culprit *sample) {
  const char *ending = crowd->threads.count == 1 ? "s" : "";
  const NamedBarrier barrier = barrier_of(scene, crowd);
  const Instruction *wait = waits(crowd) ? sass_at(scene->analyst, crowd->party.code) : NULL;
  const bool is_syncwarp = wait && instruction_operation(wait) == OPERATION_WARP_SYNC;
  switch (crowd->party.doing) {
    case DOING_BARRIER:
      if (barrier.quorum)
        text_printf(text, "wait%s at barrier %lu, which is for %lu threads,", ending, barrier.number,
                    barrier.quorum);
      else
        text_printf(text, "wait%s at the barrier", ending);
      break;
    case DOING_WARP_WAIT:
      text_printf(text, "wait%s %s", ending, is_syncwarp ? "at __syncwarp" : "for the rest of the warp");
      break;
    case DOING_MBARRIER: text_printf(text, "poll%s an mbarrier", ending); break;
    default: text_printf(text, crowd->party.doing == DOING_POLL ? "spin%s" : "loop%s", ending);
  }
  if (crowd->place.file) text_printf(text, " on line %u", crowd->place.line);
  if (!crowd->place.file && crowd->party.code.function)
    text_printf(text, " in %s", function_name(crowd->party.code.function));
  if (crowd->party.read.function) add_polled(scene, crowd, text, sample);
}

static void add_culprits(const Scene *scene, const Addresses *threads, Culprit sample, Draft *draft) {
  VEC_EACH (thread, *threads) {
    sample.thread = (ThreadId){scene->grid->device, scene->grid->id, scene->block,
                               dim3_unflatten(*thread, scene->grid->block_dim)};
    VEC_PUSH(draft->culprits, sample);
  }
}

// Those that the rest wait for: whoever does not wait; or else lanes that keep their warp from the barrier;
// or else the fewest.
static const Crowd *find_awaited(const Scene *scene) {
  const Crowd *awaited = NULL;
  VEC_EACH (crowd, scene->crowds) {
    const int rank = !waits(crowd) ? 2 : crowd->party.doing == DOING_WARP_WAIT;
    if (!awaited || rank >= (!waits(awaited) ? 2 : awaited->party.doing == DOING_WARP_WAIT)) awaited = crowd;
  }
  return awaited;
}

// Returns whether the culprits are beyond doubt, if the block stays as it is.
static bool tell_story(const Scene *scene, Text *text, Draft *draft, AnswerRow *row) {
  const Crowd *awaited = find_awaited(scene);
  const bool is_alone = scene->crowds.count == 1,
             blames_exited = is_alone && scene->exited.count && awaited->party.doing != DOING_POLL;
  Culprit sample = {0};
  VEC_EACH (crowd, scene->crowds) {
    if (crowd == awaited && !is_alone) continue;
    text_printf(text, text->length ? ", and %zu" : "%zu", crowd->threads.count);
    if (!strchr(text->data, ' '))
      text_printf(text, " thread%s of block %s", plural(crowd->threads.count),
                  dim3_label(scene->block, scene->grid->grid_dim).text);
    text_add(text, " ");
    add_doing(scene, crowd, text, &sample);
  }
  if (!is_alone) {
    sample = (Culprit){0};
    text_add(text, scene->crowds.count > 2 ? ", for " : " for ");
    add_thread_list(text, &awaited->threads, scene->grid->block_dim);
    text_add(text, ", which ");
    add_doing(scene, awaited, text, &sample);
    if (waits(awaited)) text_add(text, ", so neither can go on");
  } else if (blames_exited) {
    text_add(text, ", but ");
    add_thread_list(text, &scene->exited, scene->grid->block_dim);
    text_printf(text, " %s exited", scene->exited.count == 1 ? "has" : "have");
  }
  text_add(text, ".");
  add_culprits(scene, blames_exited ? &scene->exited : &awaited->threads,
               blames_exited ? (Culprit){0} : sample, draft);
  draft_set_place(draft, awaited->place);
  *row = (AnswerRow){.has_thread = true, .is_warning = true, .thread = thread_id(awaited->party.first)};
  // In a deadlock, or when all poll, who is wrong is a matter of intent.
  return !is_alone && awaited->party.doing == DOING_POLL &&
         threads_doing(scene, DOING_POLL) == awaited->threads.count && !threads_doing(scene, DOING_LOOP);
}

// Blocks with the same kind of trouble in the same places share one story.
static uint64_t story_key(const Scene *scene) {
  uint64_t key = scene->exited.count > 0;
  VEC_EACH (crowd, scene->crowds)
    key += (code_pc(crowd->party.code) * 8 + crowd->party.doing) * 0x9e3779b97f4a7c15;
  return key;
}

static void add_crowd_rows(const Scene *scene, Draft *draft) {
  for (size_t at = scene->crowds.count; scene->crowds.count > 1 && at--;) {
    const Crowd *crowd = &scene->crowds.items[at];
    AUTO_FREE Text text = {0};
    Culprit unused;
    add_thread_list(&text, &crowd->threads, scene->grid->block_dim);
    text_add(&text, " ");
    add_doing(scene, crowd, &text, &unused);
    draft_add(draft,
              (AnswerRow){.has_thread = true, .is_detail = true, .thread = thread_id(crowd->party.first)},
              text.data);
  }
}

static void add_verdict(const Analyst *analyst, const GpuState *gpu, const Looks *looks, Draft *draft) {
  const char *verdict =
      draft->kind        ? (!looks->count      ? "One look cannot tell a hang from a slow moment."
                            : looks->has_moved ? "Other blocks are getting on, so this may only be slow."
                                               : "No thread got anywhere while gputui watched.")
      : !gpu->warp_count ? "No kernel is on the GPU, and nothing has faulted."
      : looks->has_moved ? "Nothing has faulted, and the kernel is getting on."
      : looks->count     ? "Nothing has faulted, and no thread waits for another. They stayed in the same "
                           "loops while gputui watched, which may just be long."
                         : "Nothing has faulted, and no thread is seen to wait for one that is stuck.";
  draft_add(draft, (AnswerRow){0}, verdict);
  if (*analyst->trouble.message)
    draft_add(
        draft, (AnswerRow){0},
        arena_format(draft->arena, "Telling what a loop reads needs the code. %s", analyst->trouble.message));
}

void explain_hang(Analyst *analyst, const GpuState *gpu, const Looks *looks, Sources *sources, Draft *draft) {
  AUTO_FREE Parties parties = find_parties(analyst, gpu);
  AUTO_FREE Addresses keys = {0}, repeats = {0}, first_rows = {0};
  AUTO_FREE Index still = {0};
  VEC_EACH (digest, looks->still) index_put(&still, *digest, 0);
  bool is_certain = looks->count > 1 && !looks->has_moved;
  for (size_t at = 0, count, story; at < parties.count; at += count) {
    count = parties_in_block(&parties, at);
    if (looks->count && !index_find(&still, parties_digest(parties.items + at, count), &story)) continue;
    __attribute__((cleanup(scene_deinit))) Scene scene = {.analyst = analyst, .sources = sources};
    set_scene(&scene, parties.items + at, count);
    is_certain &= is_stuck(&scene);
    if (!is_stuck(&scene)) continue;
    AUTO_FREE Text text = {0};
    AnswerRow row;
    is_certain &= tell_story(&scene, &text, draft, &row);
    draft->kind = TROUBLE_HANG;
    for (story = 0; story < keys.count && keys.items[story] != story_key(&scene);) story++;
    if (story < keys.count) repeats.items[story]++;
    if (story < keys.count || story == MOST_KINDS_TOLD) continue;
    VEC_PUSH(keys, story_key(&scene));
    VEC_PUSH(repeats, 0);
    VEC_PUSH(first_rows, draft->rows.count);
    draft_add(draft, row, text.data);
    add_crowd_rows(&scene, draft);
  }
  for (size_t story = 0; story < keys.count; story++) {
    AnswerRow *row = &draft->rows.items[first_rows.items[story]];
    const uint64_t more = repeats.items[story];
    if (more)
      row->text = arena_format(draft->arena, "%s %s more block%s in the same state.", row->text,
                               with_commas(more).text, more == 1 ? " is" : "s are");
  }
  draft->is_certain = is_certain && draft->kind;
  draft_sort(draft);
  add_verdict(analyst, gpu, looks, draft);
}
