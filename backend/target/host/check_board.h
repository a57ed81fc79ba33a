// What gputui, the recorder and the GPU share in order to plant checks and to hear from them.
//
// Only a kernel can write to code, so the recorder does the planting, between launches. Before the first
// launch of each kernel it puts a question on the board and calls CONSULT_SYMBOL, where gputui has a trap.
// gputui answers with the words to write. The recorder writes them, and calls again to say how that went.
#pragma once

#include "backend/target/host/ring.h"

#define ORDERS_SYMBOL "gputui_check_orders"
#define CONSULT_SYMBOL "gputui_consult"
// The names of the recorder's own kernels begin so.
#define OWN_KERNEL_PREFIX "gputui_recorder_"

enum {
  GATE_COUNT = 256,
  MOST_POKES = 1 << 16,
  MOST_POINTER_SOURCES = 4,
  MOST_BOUNDS = 32,
  LONGEST_KERNEL_NAME = 1 << 16,
  // In the GPU's memory, for new code and for tables of bounds. No part is used twice.
  CHECK_ROOM_SIZE = 64 << 20,
};

// It is a variable of the library, so gputui can write it before anything has been recorded.
typedef struct {
  // 0 while no checks are wanted. When it changes, every kernel is asked about again.
  _Atomic uint32_t generation;
  // Kernels that are queued are being checked by traps, and must end before those are lifted.
  _Atomic uint32_t must_drain;
  _Atomic uint32_t wants_bounds;
  uint64_t board;                       // the CheckBoard, once there is one
  _Atomic uint64_t unchecked_launches;  // of which the recorder could not ask, or could not give the bounds
} CheckOrders;

// Each check has a gate. A warp that fails the check rings the bell and waits while that gate is open, unless
// its launch is the one to be passed.
typedef struct {
  uint32_t bell;
  uint32_t is_open[GATE_COUNT];
  uint32_t passed_launch[GATE_COUNT];
  uint32_t has_missed[GATE_COUNT];  // a launch has found another's bounds in its table
} Gates;

// The room begins with this. For a breakpoint's condition, its gate's is the number of warps that have come
// to it.
typedef struct {
  uint64_t warps[GATE_COUNT];
} GateCounts;

typedef struct {
  uint64_t low, high;
} CodeWord;

// It is written only over what is expected, and so never over a breakpoint or over another module's code.
typedef struct {
  uint64_t address;
  uint64_t has_failed;  // the GPU found neither word there
  CodeWord expected, wanted;
} Poke;

// The offsets, among a kernel's parameters, of those that are added up to an address. If exactly one of them
// points into a buffer, the address must stay within that.
typedef struct {
  uint16_t count, offsets[MOST_POINTER_SOURCES];
} PointerSources;

// A row of a kernel's table, which the recorder fills in the launch's own stream, just before it.
typedef struct {
  uint64_t minus_start;
  uint64_t size;       // 0 if the buffer has been freed, and UNBOUNDED if there is none
  uint64_t minus_key;  // the key is the sum of the sources' lower words, and tells whose bounds these are
} BoundsRow;

#define UNBOUNDED ((uint64_t)INT64_MAX)

typedef enum { CONSULT_ABOUT_KERNEL, CONSULT_ABOUT_GRAPH, CONSULT_DONE } ConsultKind;

typedef struct {
  uint32_t kind;  // a ConsultKind
  uint32_t has_drained;
  uint32_t lacks_bounds;             // some kernel was put in a graph while none were wanted
  uint32_t failure;                  // the driver's error, in making room or, for CONSULT_DONE, in writing
  uint64_t context, context_number;  // the number changes when the context is reset
  uint64_t room, shared;             // the GPU's addresses for the room and for this board
  uint64_t unloads;                  // of modules, so far
  uint64_t stack_limit;              // of each thread
  char name[LONGEST_KERNEL_NAME];
} CheckQuestion;

typedef enum { ANSWER_NOT_HEARD, ANSWER_GIVEN, ANSWER_REFUSED } AnswerState;

typedef struct {
  _Atomic uint32_t state;  // an AnswerState
  uint32_t poke_count;
  uint64_t code_offset, code_size;  // the new part of the room
  uint64_t table;
  uint32_t row_count;
  PointerSources rows[MOST_BOUNDS];
} CheckAnswer;

typedef struct {
  // The GPU reads and writes these two, in the host's memory.
  Gates gates;
  _Alignas(16) Poke pokes[MOST_POKES];

  _Alignas(4096) CheckQuestion question;
  CheckAnswer answer;
  uint8_t code[CHECK_ROOM_SIZE];
} CheckBoard;
