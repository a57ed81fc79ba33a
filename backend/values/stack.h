// The call stack of one stopped thread, with inlined calls as frames of their own, and the registers of each.
#pragma once

#include "backend/base/progress.h"
#include "backend/symbols/call_frames.h"
#include "backend/symbols/places.h"
#include "backend/symbols/program.h"

// What it takes to look at a stopped GPU.
typedef struct Inspector {
  Target *target;
  const Program *program;
  Sources *sources;                // for what is library code, and for names in optimised code; may be NULL
  struct UserValues *user_values;  // the history and the convenience variables; may be NULL
  const char *saved_sass;
  Progress *progress;  // NULL if nothing may be disassembled
} Inspector;

typedef struct {
  uint64_t pc;
  Code code;       // for a caller, its call instruction
  uint32_t depth;  // counts real calls only; 0 is the innermost
  SourcePosition place;
} Frame;

typedef VEC(Frame) Frames;

// A real call, and how to undo it.
typedef struct {
  Code code;
  Availability availability;  // of the two below
  uint64_t frame_address;
  FrameRules rules;
} Activation;

// A cheaper way to a thread's registers than asking the target.
typedef struct RegisterSource {
  Availability (*read)(struct RegisterSource *source, Thread thread, Register where, uint32_t *value);
} RegisterSource;

typedef struct {
  Inspector inspector;
  Thread thread;
  struct HostStack *host;       // in place of `thread` and all below, for values on the host; or NULL
  RegisterSource *registers;    // or NULL
  bool has_used_thread;         // whether a value has depended on more than the thread's block
  bool has_inferred;            // the same for a local of optimised code
  Frames frames;                // innermost first; never empty
  Availability callers;         // KNOWN if the frames go all the way out
  VEC(Activation) activations;  // by depth, as far as they have been needed
} Stack;

void stack_init(Stack *stack, Inspector inspector, Thread thread);
// The two halves of stack_init. The first follows from the pc alone, and reads nothing from the target.
void stack_init_innermost(Stack *stack, Inspector inspector, Thread thread);
void stack_add_callers(Stack *stack);
void stack_deinit(Stack *stack);
#define AUTO_STACK __attribute__((cleanup(stack_deinit)))
// The innermost frame that has a source line, or 0.
size_t stack_first_with_line(const Stack *stack);
// The frame that is the same call as `other`, a frame of `others`; the frame count if there is none.
size_t stack_matching_frame(const Stack *stack, const Stack *others, size_t other);

typedef enum { SLOT_UNKNOWN, SLOT_CONSTANT, SLOT_REGISTER, SLOT_MEMORY } SlotKind;

// Where some bytes of a value are now.
typedef struct {
  SlotKind kind;
  Availability why;  // SLOT_UNKNOWN
  uint64_t constant;
  Register where;
  uint32_t offset;  // into the register or constant
  Address address;
} Slot;

// Where the register of the frame at `depth` is kept now.
Slot stack_register(Stack *stack, uint32_t depth, Register where);
Availability stack_register_value(Stack *stack, uint32_t depth, Register where, uint32_t *value);
Availability stack_frame_address(Stack *stack, uint32_t depth, uint64_t *address);
Availability slot_read(const Stack *stack, Slot slot, void *bytes, size_t size);
bool slot_write(const Stack *stack, Slot slot, Bytes bytes, Error *error);
