// The GPU as one program sees it. protocol.h says what the model is for.
#pragma once

#include "backend/base/index.h"
#include "backend/isa/interpreter.h"
#include "backend/symbols/program.h"
#include "tests/model/protocol.h"

enum {
  CODE_SIZE = 2 << 20,
  MEMORY_SIZE = 256 << 20,
  BANK_SIZE = 0x800,
  SHARED_SIZE = 64 << 10,
  DEEPEST_CALL = 16
};
enum { STACK_TOP = 0xfffdc0, PARAMETERS_AT = 0x210, RESERVED_SHARED = 0x400 };
#define DEVICE_BASE 0x7000000000ULL
#define SHARED_WINDOW 0x7100000000ULL
#define LOCAL_WINDOW 0x7200000000ULL

typedef struct {
  uint64_t id, pc, stream, bank;
  uint32_t blocks, threads, shared_size, started, resident;
} ModelLaunch;

typedef struct {
  uint32_t number, warps;
  uint8_t shared[SHARED_SIZE];
} ModelBlock;

typedef struct {
  uint64_t pc, returns[DEEPEST_CALL];
  size_t depth;
  uint32_t registers[2][MAX_REGISTERS + 1];  // general, and predicates
  uint8_t stack[MODEL_STACK_SIZE];
} ModelLane;

// A use of a register that is under way.
typedef struct {
  uint8_t writing, reading;  // a bit for each scoreboard
  bool is_new;               // by a check
  uint64_t written_at;       // the cycle at which a check's arithmetic did, or 0
} RegisterUse;

typedef struct Machine Machine;

typedef struct {
  WarpState state;
  Machine *machine;
  ModelLaunch *launch;  // NULL for a free slot
  ModelBlock *block;
  uint32_t first_thread;
  LaneMask valid, waiting;
  LaneMask detoured;   // the lanes that are in new code
  Encoding site_bits;  // that they have come from
  bool is_trapped;
  int64_t wakes_ms;
  uint64_t cycle;
  uint32_t uniforms[2][MAX_REGISTERS + 1];
  RegisterUse uses[BANK_COUNT][MAX_REGISTERS + 1];
  ModelLane lanes[WARP_SIZE];
} ModelWarp;

struct Machine {
  int program, debugger;  // their pids; 0 for none
  Target target;
  Program code;
  uint8_t *memory;  // the code comes first
  uint8_t *cached_code;
  uint64_t code_used, memory_used;
  Addresses copy_ends;  // of what the host has written
  uint8_t *host_memory;
  uint64_t host_address, host_size;
  VEC(Instruction *) decoded;
  Index decoded_index;

  VEC(ModelLaunch *) launches;
  uint64_t last_launch;
  ModelWarp warps[MODEL_SMS][MODEL_WARPS];
  int error;

  bool has_context, has_new_module, is_suspended, is_detaching, owes_acknowledgement;
  Addresses breakpoints;
  VEC(DriverEvent) events[2];
};

// machine.c
Machine *machine_create(int program);
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
void announce(Machine *machine, DriverQueue queue, DriverEvent event);
uint64_t allocate(Machine *machine, uint64_t size);
// NULL if nothing is there. A global address needs no warp.
uint8_t *memory_at(Machine *machine, ModelWarp *warp, uint32_t lane, Address address, uint64_t size);
void empty_caches(Machine *machine);
// Returns whether there is more to do at once.
bool machine_run(Machine *machine);

// execute.c
void warp_start(ModelWarp *warp);
// The lanes that move next; 0 if all wait.
LaneMask warp_next(const ModelWarp *warp);
// With `passes_trap`, the image's instruction is run in place of a breakpoint.
void warp_step(ModelWarp *warp, bool passes_trap);
Encoding original_bits(const Machine *machine, uint64_t pc);

// hazards.c
void check_hazards(ModelWarp *warp, const Instruction *instruction, Encoding bits, bool is_new, uint64_t pc);

// These fill the response, and return its result.
int serve_program(Machine *machine, const Request *request, Response *response);
int serve_debugger(Machine *machine, const Request *request, Response *response);
int respond(Response *response, const void *bytes, size_t size);
void announce_module(Machine *machine, const Image *image);
void announce_functions(Machine *machine, const Image *image);
