// The layout of what the recorder keeps inside the program. It is all that gputui knows of the recorder.
//
// gputui can stop a thread in the middle of any write. So a record's `serial` is cleared first and set last,
// and one with no serial is not there. The program can also overwrite any of this, so a reader trusts none.
#pragma once

#include <stdint.h>

// The name of the library's file, and what it exports for gputui.
#define RECORDER_NAME "gputui-recorder"
#define RING_SYMBOL "gputui_ring"
#define SURVEY_SYMBOL "gputui_survey_tensors"
#define WAIT_SYMBOL "gputui_wait_at_faults"

// It changes with the layout, since a job can outlive the gputui that started it.
enum { RING_VERSION = 2 };

enum {
  RING_LAUNCHES = 1 << 12,  // four times what the driver lets a stream queue
  RING_CAPTURES = 1 << 14,
  RING_BUFFERS = 1 << 17,
  RING_FREES = 1 << 14,
  RING_LOG_SIZE = 1 << 23,
  RING_LOG_ENTRY = 1 << 18,  // the largest
  RING_PARAMETER_BYTES = 1 << 9,
  RING_FRAMES = 128,
  RING_ANSWER_SIZE = 1 << 22,
};

// Names, code and stacks repeat, so each is written once into a log that wraps round. A place in it counts
// bytes from the very first, which tells whether the entry has been overwritten since. 0 is none.
typedef uint64_t LogPlace;

typedef enum { LOG_NAME = 1, LOG_CODE, LOG_PYTHON_STACK, LOG_NATIVE_STACK, LOG_TENSOR } LogKind;

// It is followed by a name with its terminator, a LoggedCode, LoggedFrames, or return addresses.
typedef struct {
  uint32_t kind, size;
} LogHeader;

typedef struct {
  uint32_t size;   // in bytes
  uint32_t width;  // of a character
} LoggedString;

// A Python code object, which may be freed long before anybody asks. Its name, file and line table follow.
typedef struct {
  uint32_t minor;
  int32_t first_line;
  LoggedString name, file;
  uint32_t table_size;
} LoggedCode;

typedef struct {
  LogPlace code;
  int64_t offset;  // in bytes of bytecode; negative before the first instruction
} LoggedFrame;

typedef enum {
  CALLER_ITSELF,
  // The thread runs no Python, and the stack is the last one that another thread had.
  CALLER_OF_BACKWARD,
  CALLER_ELSEWHERE,
} CallerKind;

// When something was done, and from where.
typedef struct {
  uint64_t serial;  // counts all that is recorded, from 1
  LogPlace stack;
  // Of an autograd thread that does run Python, which may all be PyTorch's: the last that another thread had.
  LogPlace backward_stack;
  uint32_t caller;  // a CallerKind
} RingEvent;

typedef enum { LAUNCH_OF_KERNEL, LAUNCH_OF_GRAPH, LAUNCH_CAPTURED } LaunchKind;

typedef struct {
  RingEvent event;
  uint32_t kind;  // a LaunchKind
  uint32_t grid[3], block[3], shared_size;
  uint64_t stream;
  LogPlace name;
  uint32_t parameter_size;  // of the part that is kept
  uint8_t parameters[RING_PARAMETER_BYTES];
} RingLaunch;

typedef enum {
  BUFFER_PLAIN,
  BUFFER_MANAGED,
  BUFFER_OF_STREAM,   // from one of the driver's pools
  BUFFER_MAPPED,      // as in an expandable segment
  BUFFER_OF_PYTORCH,  // a part of one of the others
  BUFFER_KIND_COUNT
} BufferKind;

enum { LOGGED_RANK = 8 };

// As PyTorch made it. Its strides are in elements.
typedef struct {
  uint32_t type, rank;
  uint64_t shape[LOGGED_RANK], strides[LOGGED_RANK];
} LoggedTensor;

typedef struct {
  const char *name;
  uint64_t size;  // 0 if the type is not known
} TorchType;

// By its c10::ScalarType.
static inline TorchType torch_type(uint32_t number) {
  static const TorchType types[] = {
      {"uint8", 1},   {"int8", 1},    {"int16", 2},   {"int32", 4},       {"int64", 8},
      {"float16", 2}, {"float32", 4}, {"float64", 8}, [11] = {"bool", 1}, [15] = {"bfloat16", 2}};
  return number < sizeof types / sizeof *types ? types[number] : (TorchType){0};
}

// The bytes of its storage.
static inline uint64_t logged_tensor_size(const LoggedTensor *tensor) {
  uint64_t last = 0;
  for (uint32_t at = 0; at < tensor->rank; at++) last += (tensor->shape[at] - 1) * tensor->strides[at];
  return (last + 1) * torch_type(tensor->type).size;
}

typedef struct {
  RingEvent made, freed;
  uint64_t address, size;
  uint64_t used;  // if a tensor was made in it, the size of its storage; else 0
  LogPlace tensor;
  uint32_t kind;  // a BufferKind
  uint32_t next;  // the recorder's own
} RingBuffer;

// PyTorch frees hundreds of blocks in each step, and they must not push out the driver's few.
typedef enum { FREES_OF_DRIVER, FREES_OF_PYTORCH, FREE_RING_COUNT } FreeRing;

typedef enum { SURVEY_IDLE, SURVEY_ASKED, SURVEY_RUNNING, SURVEY_ABANDONED } SurveyState;

// The counts are of all that has ever been put in a ring.
typedef struct {
  uint64_t version, serial;
  uint64_t launch_count, capture_count, free_counts[FREE_RING_COUNT];
  uint64_t buffer_slots;  // that have ever been used
  uint64_t left_out;      // events for which there was no room, or which interrupted another
  uint64_t log_end;
  uint64_t answer_size;
  _Atomic uint32_t questions;  // that the recorder is putting to the driver, and that may fail
  _Atomic uint32_t survey;     // a SurveyState
} RingHeader;

typedef struct {
  RingHeader header;
  RingLaunch launches[RING_LAUNCHES], captures[RING_CAPTURES];
  RingBuffer buffers[RING_BUFFERS], frees[FREE_RING_COUNT][RING_FREES];
  uint8_t log[RING_LOG_SIZE];
  char answer[RING_ANSWER_SIZE];  // of the last survey of tensors; agent/tensors.py has the format
} Ring;
