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
  CHECKED_PARAMETER_BYTES = 4096,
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
  _Atomic uint32_t has_checks;          // and not only conditions, which can wait
  uint64_t board;                       // the CheckBoard, once there is one
  _Atomic uint64_t unchecked_launches;  // of which the recorder could not ask, or could not give the bounds
} CheckOrders;

// Each check has a gate. A warp that fails the check rings the bell and waits while that gate is open, unless
// its launch is the one to be passed, or its block is being stepped.
typedef struct {
  uint32_t bell;
  uint32_t moving_block;  // its key, or NO_BLOCK
  uint32_t is_open[GATE_COUNT];
  uint32_t passed_launch[GATE_COUNT];
  uint32_t has_missed[GATE_COUNT];  // a launch has found another's bounds in its table
  uint32_t page;                    // the one that gputui is reading: see below
} Gates;

// A block's key is the sum of its x, and of its y and z times these.
enum { KEY_OF_ROW = 0x1e3779b1, KEY_OF_LAYER = 0x05ebca6b, NO_BLOCK = -1 };

// By the gates of breakpoints.
typedef struct {
  uint64_t warps[GATE_COUNT];    // that have come to it
  uint64_t dropped[GATE_COUNT];  // threads that found no room to print
} GateCounts;

// A thread that prints fills in a line of a page. Pages are numbered from 1, and two in a row have memory.
// The thread takes a ticket for a line of the page that gputui is reading, or if that is full for one of the
// next, and else drops its line. So a page has no gaps, and gputui turns it when it has read all of it. Each
// word is stored together with its page's number, which tells it from an old one with no need for a fence.
enum { PAGE_COUNT = 1 << 14, LINES_OF_PAGE = 1 << 15, WORDS_OF_LINE = 32 };
// A line's first word has its gate, and above that the number of its words.
enum { LINE_LENGTH_SHIFT = 16 };

typedef struct {
  uint32_t word, page;
} StampedWord;

typedef struct {
  StampedWord words[WORDS_OF_LINE];
} StampedLine;

// A row of a kernel's table, which the recorder fills in the launch's own stream, just before it.
typedef struct {
  uint64_t minus_start;
  uint64_t size;       // 0 if the buffer has been freed, and UNBOUNDED if there is none
  uint64_t minus_key;  // the key is the sum of the sources' lower words, and tells whose bounds these are
} BoundsRow;

#define UNBOUNDED ((uint64_t)INT64_MAX)

// The driver and PyTorch hand memory out in grains of this size. So from a buffer's end to that of its grain
// lies a margin that no pointer may lead into. A pointer into a freed buffer has one from itself on.
enum { GRAIN_SIZE = 512 };

// The room begins with this.
typedef struct {
  GateCounts counts;
  uint32_t tickets[PAGE_COUNT];  // that have been taken
  // Of the latest launch's parameters, up to one with no size. Kernels share it, as they do their functions.
  BoundsRow margins[MOST_BOUNDS];
} RoomHead;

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
  uint32_t may_raise_stack_limit;
  char name[LONGEST_KERNEL_NAME];
} CheckQuestion;

typedef enum { ANSWER_NOT_HEARD, ANSWER_GIVEN, ANSWER_REFUSED } AnswerState;

typedef struct {
  _Atomic uint32_t state;  // an AnswerState
  uint32_t poke_count;
  uint64_t code_offset, code_size;  // the new part of the room
  uint64_t stack_limit;             // that the new code needs, if it is more; or 0
  uint64_t table;
  uint32_t row_count, wants_margins;
  PointerSources rows[MOST_BOUNDS];
} CheckAnswer;

typedef struct {
  // The GPU reads and writes these three, in the host's memory.
  Gates gates;
  _Alignas(16) Poke pokes[MOST_POKES];
  StampedLine pages[2][LINES_OF_PAGE];

  _Alignas(4096) CheckQuestion question;
  CheckAnswer answer;
  uint8_t code[CHECK_ROOM_SIZE];
} CheckBoard;
