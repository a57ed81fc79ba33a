// An answer for the screen and for a batch: paragraphs, of which some stand for a thread. It never changes
// once it has been made.
#pragma once

#include "backend/analysis/explain/cause.h"
#include "backend/analysis/records/call_site.h"
#include "backend/analysis/records/owners.h"
#include "backend/isa/mbarrier.h"
#include "backend/symbols/source.h"
#include "backend/target/gpu_state.h"

typedef struct {
  const char *text;
  bool has_thread;
  bool is_detail;  // of the row above
  bool is_warning;
  ThreadId thread;
  uint32_t depth;    // in a tree
  SourceLine place;  // that it leads to, if any
} AnswerRow;

typedef enum { TROUBLE_NONE, TROUBLE_FAULT, TROUBLE_HANG } TroubleKind;

// What has been asked.
typedef enum {
  TOPIC_TROUBLE,
  TOPIC_STACKS,
  TOPIC_BANKS,
  TOPIC_SECTORS,
  TOPIC_BARRIERS,
  TOPIC_HISTORY
} AnswerTopic;

typedef struct {
  Arena *arena;
  const char *title;  // only to be shown
  AnswerTopic topic;
  TroubleKind kind;
  const AnswerRow *rows;
  size_t count;
} Answer;

typedef struct {
  ThreadId thread;
  bool has_address;
  uint64_t address;
  uint64_t pc;  // the instruction that it is blamed for, or 0
} Culprit;

typedef enum { BARRIER_IN_MEMORY, BARRIER_OF_BLOCK, BARRIER_OF_CLUSTER } BarrierKind;

typedef struct {
  BarrierKind kind;
  const char *name;  // or NULL
  Dim3 block;
  uint64_t address;  // of an mbarrier, in shared memory
  uint32_t number;   // of a block's barrier
  bool has_state;
  Mbarrier state;    // only an mbarrier has a phase and bytes
  uint32_t waiting;  // threads
} BarrierFacts;

// An answer being made. For `explain`, the rest says what was found.
typedef struct {
  Arena *arena;
  VEC(AnswerRow) rows;
  TroubleKind kind;
  Cause cause;
  SourceLine place;
  const char *base;       // the pointer that a bad address was computed from, or NULL
  const char *assertion;  // the text of the one that failed, or NULL
  VEC(Culprit) culprits;
  VEC(ThreadId) stuck;  // in a hang, every thread that cannot go on, culprit or not
  VEC(BarrierFacts) barriers;
  bool is_catch;  // the fault is one that a check has seen coming
  bool is_certain;
  bool is_cut_short;  // there may be more culprits, in warps that have not been examined

  // From the records, which must outlast these.
  VEC(CallSite) launches;  // each line that fits, the latest first
  Holder holder;           // what `base` points into, or the tensor that a bad index is for
  bool is_holder_freed;    // and was when the kernel used it
  bool has_offset, has_rank;
  int64_t offset;  // of the access in it
  BadIndex index;
  uint32_t rank;
} Draft;

Draft draft_create(void);
void draft_deinit(Draft *draft);
#define AUTO_DRAFT __attribute__((cleanup(draft_deinit)))
// The first letter becomes a capital, unless the row is a detail.
void draft_add(Draft *draft, AnswerRow row, const char *text);
// The row's text must live in the draft's arena.
void draft_insert(Draft *draft, size_t at, AnswerRow row);
// The first place that is given stands for all.
void draft_set_place(Draft *draft, SourceLine place);
void culprits_sort(Culprit *culprits, size_t count);
// Sorts the culprits, and drops those that are there twice.
void draft_sort(Draft *draft);
void draft_print(const Draft *draft, Text *text);
// The caller releases its arena.
const Answer *draft_answer(const Draft *draft, AnswerTopic topic);
