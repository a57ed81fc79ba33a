// The part of a live target through which checks are planted and heard from. host/check_board.h has how the
// recorder takes part, and detours.h how the new code is hidden.
#pragma once

#include "backend/base/error.h"
#include "backend/base/reader.h"
#include "backend/target/host/check_board.h"

typedef struct Target Target;

// What the user's checks come to just now. All zeros is no checks.
typedef struct {
  // It is never 0 while the recorder is to ask. See CheckOrders for these four.
  uint32_t generation;
  bool must_drain, wants_bounds, has_checks;
  bool is_open[GATE_COUNT];
  bool has_counts;  // which are to be read whenever the GPU stops
  bool has_lines;
  // Under --on-fault, the debug engine otherwise goes off again a while after the last question.
  bool needs_engine;
} CheckSetup;

// What the recorder asks. The strings last until the next poll.
typedef struct {
  ConsultKind kind;
  bool has_drained, lacks_bounds, may_raise_stack_limit;
  uint32_t failure;  // see CheckQuestion for these
  uint64_t context, context_number, room, gates, pages, unloads, stack_limit;
  const char *name;
} Consultation;

typedef VEC(Poke) Pokes;

#define NO_LAUNCH_NUMBER UINT32_MAX

typedef struct {
  uint64_t code_offset;  // in the room
  Bytes code;
  const Pokes *pokes;
  uint64_t stack_limit, table;
  const PointerSources *rows;
  size_t row_count;
  bool wants_margins;
} Planting;

// What has gone unchecked, as far as only the target can tell.
typedef struct {
  uint64_t launches;
  size_t processes;  // other than the one that is checked
  bool has_missed[GATE_COUNT];
} CheckLosses;

// What one thread has left for a `dprintf`: see checks/capture.h.
typedef struct {
  uint32_t words[WORDS_OF_LINE];
} CapturedLine;

typedef VEC(CapturedLine) CapturedLines;

typedef struct {
  // Whether the program is given a recorder at all.
  bool (*can_plant)(const Target *target);
  // Lets other debuggers have the GPU, before work that can take seconds.
  void (*end_turn)(Target *target);
  void (*set_up)(Target *target, const CheckSetup *setup);
  // These two are for a TARGET_CONSULTED. The second gives the addresses of the last answer's pokes that
  // failed, for the caller to free. Of several in a row for one word, the last counts.
  bool (*answer)(Target *target, const Planting *planting, Error *error);
  Addresses (*failed_pokes)(Target *target);
  // For a moment, no warp of the launch is held at that gate. NO_LAUNCH_NUMBER ends that.
  void (*pass_launch)(Target *target, uint32_t gate, uint32_t launch_number);
  // The pcs at which the driver has had a trap since the last call, and so may have put the original
  // instruction back. The caller frees them.
  Addresses (*take_disturbed)(Target *target);
  CheckLosses (*losses)(Target *target);
  // As of the last time that the GPU stood still.
  const GateCounts *(*counts)(const Target *target);
  // Those that have come since the last call. The caller frees them.
  CapturedLines (*take_lines)(Target *target);
} TargetChecks;
