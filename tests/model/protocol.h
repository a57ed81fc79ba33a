// A model of an H100 that really runs kernels, so that checks can be tested from end to end with no GPU.
//
// A server has the GPU, and runs machine code in gputui's own interpreter. A libcuda.so.1 passes the calls of
// the program and of the debugger on to it, a datagram each. Like the real GPU, it goes on running old code
// after a write, and puts the image's instruction back when a breakpoint is lifted. Unlike the real one, it
// complains of new code that uses a register too early. It shows that gputui's parts agree with each other
// and with what is known of the hardware, and cannot show that the hardware agrees.
//
// MODEL_FOLDER has the server's socket, and the file "complaints". While it has a file "keeps-old-code",
// nothing empties the instruction caches.
#pragma once

#include "backend/target/live/driver/driver_abi.h"

#define EXPORT __attribute__((visibility("default")))

enum {
  MOST_PAYLOAD = 1 << 16,
  MODEL_CONTEXT = 0xc0de,
  MODEL_SMS = 4,
  MODEL_WARPS = 16,
  MODEL_STACK_SIZE = 1024
};
enum { CUDA_INVALID = 1, CUDA_NOT_FOUND = 500, CUDA_NOT_READY = 600, CUDA_BAD_ADDRESS = 700 };

// clang-format off
typedef enum {
#define NAME_REQUEST(name, slot, revision, parameters) ASK_##name = (slot),
  DRIVER_CALLS(NAME_REQUEST)
#undef NAME_REQUEST
  ASK_FOR_NEWS = 200,

  // The program's.
  DO_MEET_DEBUGGER, DO_MAKE_CONTEXT, DO_AWAIT_DEBUGGER, DO_LOAD_FILE, DO_LOAD_PTX, DO_FIND_KERNEL, DO_ALLOCATE,
  DO_SHARE, DO_WRITE, DO_READ, DO_LAUNCH, DO_QUERY,
} RequestKind;
// clang-format on

typedef struct {
  RequestKind kind;
  int sender;
  uint64_t numbers[8];
  uint32_t size;
  uint8_t payload[MOST_PAYLOAD];
} Request;

typedef struct {
  int result;
  uint32_t size;
  uint8_t payload[MOST_PAYLOAD];
} Response;

// What DO_FIND_KERNEL gives.
typedef struct {
  uint64_t pc;
  uint32_t count, offsets[32], sizes[32];  // of its parameters
} FoundKernel;

enum { EVERY_STREAM = 0xa11 };

// Sends `given`, and puts at most `room` bytes of the response in `answer`.
int model_call(RequestKind kind, const uint64_t numbers[8], const void *given, size_t size, void *answer,
               size_t room);
#define NUMBERS(...) ((const uint64_t[8]){__VA_ARGS__})
