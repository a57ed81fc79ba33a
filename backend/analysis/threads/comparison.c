#include "backend/analysis/threads/comparison.h"

#include "backend/base/index.h"
#include "backend/base/reader.h"

// Hashes of whether a rank has faulted, of the places that it has, and of those with their counts of threads.
typedef enum { BY_FAULT, BY_PLACES, BY_COUNTS, LIKENESS_COUNT } Likeness;

typedef struct {
  size_t rank;
  uint64_t hashes[LIKENESS_COUNT];
  size_t alike[LIKENESS_COUNT];
  int64_t distance;  // over all groups, how many ranks disagree with it on having them; less a constant
  ThreadState worst;
} Profile;

// A merged group, and where its first rank comes.
typedef struct {
  MergedGroup merged;
  size_t place;
} Placed;

static uint64_t mixed_with(uint64_t hash, uint64_t number, const char *text) {
  const uint64_t parts[] = {hash, number, text ? bytes_hash(bytes_of_text(text)) : 0};
  const uint64_t mixed = bytes_hash((Bytes){(const uint8_t *)parts, sizeof parts});
  return mixed ^ mixed >> 29;
}

static uint64_t group_key(const Group *group) {
  return mixed_with(mixed_with(0, group->state, group->function), group->place.line, group->place.file);
}

static void merge(RankComparison *comparison, Index *index, const Survey *survey, Profile *profile) {
  for (const Group *group = survey->groups; group < survey->groups + survey->group_count; group++) {
    const uint64_t key = group_key(group);
    size_t at = comparison->groups.count;
    if (index_find(index, key, &at)) {
      comparison->groups.items[at].group.threads += group->threads;
      comparison->groups.items[at].group.warps += group->warps;
    } else {
      index_put(index, key, at);
      VEC_PUSH(comparison->groups, (MergedGroup){.group = *group});
    }
    VEC_PUSH(comparison->groups.items[at].ranks, profile->rank);
    profile->hashes[BY_PLACES] += key;
    profile->hashes[BY_COUNTS] += mixed_with(key, group->threads, NULL);
    profile->worst = MAX(profile->worst, group->state);
  }
  if (survey->gpu->orphan_count) profile->worst = STATE_FAULT;
  profile->hashes[BY_FAULT] = profile->worst == STATE_FAULT;
  profile->hashes[BY_PLACES] += profile->hashes[BY_FAULT];
}

static int compare_profiles(const void *left, const void *right) {
  const Profile *a = left, *b = right;
  if (a->alike[BY_FAULT] != b->alike[BY_FAULT]) return COMPARE(a->alike[BY_FAULT], b->alike[BY_FAULT]);
  if (a->hashes[BY_FAULT] != b->hashes[BY_FAULT]) return COMPARE(b->hashes[BY_FAULT], a->hashes[BY_FAULT]);
  if (a->alike[BY_PLACES] != b->alike[BY_PLACES]) return COMPARE(a->alike[BY_PLACES], b->alike[BY_PLACES]);
  if (a->distance != b->distance) return COMPARE(b->distance, a->distance);
  if (a->alike[BY_COUNTS] != b->alike[BY_COUNTS]) return COMPARE(a->alike[BY_COUNTS], b->alike[BY_COUNTS]);
  return a->worst != b->worst ? COMPARE(b->worst, a->worst) : COMPARE(a->rank, b->rank);
}

static void order_ranks(RankComparison *comparison, Profile *profiles, size_t count) {
  VEC_EACH (merged, comparison->groups)
    VEC_EACH (rank, merged->ranks)
      profiles[*rank].distance += (int64_t)count - 2 * (int64_t)merged->ranks.count;
  for (size_t a = 0; a < count; a++)
    for (size_t b = 0; b < count; b++)
      for (Likeness by = 0; by < LIKENESS_COUNT; by++)
        profiles[a].alike[by] += profiles[a].hashes[by] == profiles[b].hashes[by];
  sort_items(profiles, count, sizeof *profiles, compare_profiles);
  // The finer likenesses vary by chance, so each counts only where the coarser ones tell no rank apart.
  Likeness by = BY_FAULT;
  while (by < BY_COUNTS && profiles->alike[by] == count) by++;
  for (const Profile *profile = profiles; profile < profiles + count; profile++)
    VEC_PUSH(comparison->order, (RankStanding){profile->rank, 2 * profile->alike[by] <= count});
}

static int compare_groups(const void *left, const void *right) {
  const Placed *first = left, *second = right;
  const MergedGroup *a = &first->merged, *b = &second->merged;
  if (first->place != second->place) return COMPARE(first->place, second->place);
  if (a->ranks.count != b->ranks.count) return COMPARE(a->ranks.count, b->ranks.count);
  if (a->group.threads != b->group.threads) return COMPARE(a->group.threads, b->group.threads);
  return a->group.state != b->group.state ? COMPARE(b->group.state, a->group.state)
                                          : COMPARE(a->group.place.line, b->group.place.line);
}

static void order_groups(RankComparison *comparison, const Index *index, const Survey *const *surveys) {
  const size_t count = comparison->groups.count;
  AUTO_FREE Placed *placed = xcalloc(count + 1, sizeof *placed);
  // Backwards, so that the oddest rank has the last word.
  for (size_t place = comparison->order.count; place--;) {
    const size_t rank = comparison->order.items[place].rank;
    for (size_t number = 0, at = 0; number < surveys[rank]->group_count; number++) {
      const Group *group = &surveys[rank]->groups[number];
      if (!index_find(index, group_key(group), &at) || at >= count) continue;
      placed[at] = (Placed){comparison->groups.items[at], place};
      placed[at].merged.first_rank = rank;
      placed[at].merged.group.first = group->first;
      placed[at].merged.group.stopped_line = group->stopped_line;
    }
  }
  sort_items(placed, count, sizeof *placed, compare_groups);
  for (size_t at = 0; at < count; at++) comparison->groups.items[at] = placed[at].merged;
}

void comparison_init(RankComparison *comparison, const Survey *const *surveys, size_t count) {
  *comparison = (RankComparison){0};
  AUTO_FREE Index index = {0};
  AUTO_FREE Profile *profiles = xcalloc(count + 1, sizeof *profiles);
  for (size_t rank = 0; rank < count; rank++) {
    profiles[rank].rank = rank;
    merge(comparison, &index, surveys[rank], &profiles[rank]);
  }
  order_ranks(comparison, profiles, count);
  order_groups(comparison, &index, surveys);
}

void comparison_deinit(RankComparison *comparison) {
  VEC_EACH (merged, comparison->groups) VEC_FREE(merged->ranks);
  VEC_FREE(comparison->groups);
  VEC_FREE(comparison->order);
}
