// One interface to a GPU, with a running program or a core dump behind it. Only the thread that created a
// target may use it. A Thread given to it must come from its latest state.
#pragma once

#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/base/reader.h"
#include "backend/target/availability.h"
#include "backend/target/checks.h"
#include "backend/target/detours.h"
#include "backend/target/dump_parts.h"
#include "backend/target/gpu_failure.h"
#include "backend/target/gpu_state.h"
#include "backend/target/host/host_unwind.h"

enum { MAX_CALL_DEPTH = 1024 };
// Shared and local memory each have a window of this size, and aligned to it, in the generic space. Neither
// the driver nor a dump says so.
enum { WINDOW_SIZE = 1 << 24 };

// All that a thread has of one bank. A predicate is 0 or 1.
typedef struct {
  uint32_t count;
  uint32_t values[MAX_REGISTERS];
} RegisterValues;

typedef struct {
  uint32_t section;
  uint64_t address;
} LoadedSection;

typedef VEC(LoadedSection) LoadedSections;

// A cubin on the GPU. Its `bytes` belong to its arena.
typedef struct {
  Arena *arena;
  uint64_t id;
  uint32_t device;
  uint64_t context;  // 0 in a dump
  bool is_system;    // the driver's own, or the recorder's
  Bytes bytes;
  // Where lazily loaded functions went, in the order of their loading. The target frees it.
  LoadedSections loaded;
  bool is_unloaded;
} Image;

typedef enum {
  TARGET_QUIET,
  TARGET_CODE_CHANGED,       // the program waits until the next poll, so breakpoints can be set in time
  TARGET_HOST_CODE_CHANGED,  // the same for the host code of `process`
  TARGET_API_ERROR,          // `thread` stands still until the next poll
  TARGET_CONSULTED,          // the recorder has put a `consultation`, and waits until the next poll
  TARGET_PRINTED,            // threads have left lines for a `dprintf`
  TARGET_BUSY,               // nothing to tell, but more to do
  TARGET_STOPPED,
  TARGET_FAULTED,            // a fault has been found that raised no event; the target is stopped
  TARGET_FAULTED_ELSEWHERE,  // in another process than the one whose GPU is debugged; the target is stopped
  TARGET_HOST_BREAKPOINT,    // `thread` is at `address`; the target is stopped
  TARGET_CRASHED,            // a host thread is about to die of `signal`; the target is stopped
  TARGET_EXITED,             // with `exit_code`, or by `signal` if that is not 0
  TARGET_NOTICE,             // the Error holds something that the user should know
} TargetEventKind;

// A CUDA call that failed. The strings, any of which may be NULL, last until the next poll.
typedef struct {
  const char *function, *name, *description;
  uint32_t code;
} ApiError;

typedef struct {
  TargetEventKind kind;
  int exit_code, signal;
  pid_t process, thread;
  uint64_t address;
  ApiError api_error;
  Consultation consultation;
} TargetEvent;

typedef enum { MOVE_DONE, MOVE_REFUSED, MOVE_FAILED } MoveResult;

typedef enum { DUMP_WRITTEN, DUMP_REFUSED_BY_DRIVER, DUMP_FAILED } DumpResult;

typedef struct Target Target;

typedef struct {
  void (*destroy)(Target *target);
  // The caller releases the state's arena.
  const GpuState *(*state)(Target *target, Error *error);
  Availability (*registers)(Target *target, Thread thread, RegisterBank bank, RegisterValues *values);
  Availability (*memory)(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size);
  // The space that a generic address points into and its offset there; unchanged if that is not known.
  Address (*resolve)(Target *target, Thread thread, Address address);
  // The block's shared memory in bytes, with the part that the driver reserves.
  Availability (*shared_size)(Target *target, Thread thread, uint32_t *size);
  // Where a constant bank of the thread's kernel lies in global memory.
  Availability (*constant_bank)(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                uint32_t *size);
  // Innermost first.
  Availability (*return_addresses)(Target *target, Thread thread, Addresses *addresses);
  // A cheaper way to one general register, or NULL. If it declines, `registers` has the answer.
  bool (*lone_register)(Target *target, Thread thread, uint32_t number, uint32_t *value);
} TargetReads;

typedef struct {
  // Becomes readable when `poll` may have something.
  int (*wake_descriptor)(const Target *target);
  // Never waits. Call it until it is quiet.
  TargetEvent (*poll)(Target *target, Error *notice);
  // What `poll` would give as a TARGET_NOTICE, for when it belongs before a stop's report.
  bool (*take_notice)(Target *target, Error *notice);
  bool (*resume)(Target *target, Error *error);
  // With `needs_gpu`, the debug engine is attached first if it is off.
  bool (*suspend)(Target *target, bool needs_gpu, Error *error);
  bool (*set_breakpoint)(Target *target, uint32_t device, uint64_t pc, bool enabled, Error *error);
  // These two block until the warps have arrived, so they must have nothing to wait for. `slots` is a mask of
  // warps on the thread's SM.
  MoveResult (*step_warp)(Target *target, Thread thread, Error *error);
  MoveResult (*run_warps_to)(Target *target, Thread thread, uint64_t slots, uint64_t pc, Error *error);
  bool (*write_register)(Target *target, Thread thread, Register where, uint32_t value, Error *error);
  bool (*write_memory)(Target *target, Thread thread, Address address, Bytes bytes, Error *error);
} TargetControl;

// The program as a whole: how it is let go of, its debug engine, and what follows a fault.
typedef struct {
  pid_t (*pid)(const Target *target);
  pid_t (*gpu_process)(const Target *target);
  // Where the program's output goes once gputui has ended; NULL if it does not pass through gputui.
  const char *(*output_path)(const Target *target);

  // Lets the program run on by itself; the target can then only be destroyed. The GPU's traps must have been
  // lifted. If this fails or is cancelled, the program is stopped and can still be debugged.
  bool (*detach)(Target *target, Error *error);
  // Gives up a program that cannot be detached from, and leaves it to the guardian.
  void (*abandon)(Target *target);
  void (*kill_on_destroy)(Target *target);

  // Switches the debug engine off again in a stopped program that was launched `on_fault`.
  bool (*go_native)(Target *target, Error *error);
  // A module is fetched from the driver when a kernel of its is found on the GPU. While this is set, all are.
  void (*want_all_images)(Target *target, bool wants_all);
  // The driver writes the dump into a pipe, which is how it can be watched and cancelled.
  DumpResult (*write_dump)(Target *target, int file, Error *error);
  // These two serve core/core_writer.h. A module is as it is now, with every function that has been loaded.
  bool (*list_dump_parts)(Target *target, DumpParts *parts, Error *error);
  Bytes (*read_module)(Target *target, uint64_t id, Arena *arena);

  // Asks the contexts of a stopped program. It gives a failure only once, and otherwise NULL.
  const ContextFailure *(*find_context_failure)(Target *target);
  // For a program that is stopped at a fault of `gpu`'s, or else of `thread`, with the GPU's traps lifted. It
  // is left stopped, with the debug engine off.
  Delivery (*deliver_fault)(Target *target, const GpuState *gpu, Thread thread, Error *error);
  // After TARGET_FAULTED_ELSEWHERE, with the GPU's traps lifted. It leaves the target stopped, and the GPU
  // that is debugged is that of the process which has faulted.
  bool (*turn_to_fault)(Target *target, Error *error);

  // Why the process that uses the GPU has no recorder, if it has none, as the end of a sentence.
  const char *(*why_unrecorded)(const Target *target);
  // Has the stopped program's Python list its tensors, as agent/tensors.py does, or fails with the end of a
  // sentence. The host's threads may run on a little.
  bool (*survey_tensors)(Target *target, Text *answer, Error *error);
} TargetProcess;

typedef struct {
  uint64_t address;  // that a host thread could not access; 0 if it has crashed in another way
  bool is_on_gpu;    // the driver can read there
} HostCrash;

typedef enum {
  HOST_MOVED,
  HOST_AT_TRAP,      // one that it has yet to hit, which only a run of the program brings about
  HOST_CANNOT_MOVE,  // alone: it is in a system call or at one, or has a signal to take
} HostMove;

// The program's host side: its threads, their stacks, and breakpoints in its host code.
typedef struct {
  // The caller frees both.
  Pids (*processes)(const Target *target);
  Pids (*threads)(const Target *target, pid_t process);
  // Whether a thread of the stopped process is running its exit handlers.
  bool (*is_exiting)(const Target *target, pid_t process);
  // For a program that is stopped by TARGET_CRASHED.
  HostCrash (*last_crash)(Target *target);
  // Of the thread that launched a kernel, at the time. It is empty if the driver did not keep it.
  HostTrace (*launch_trace)(Target *target, const Grid *grid);
  // While this is set, TARGET_HOST_CODE_CHANGED tells of each program and library that is loaded.
  void (*watch_code)(Target *target, bool wanted);
  void (*set_breakpoints)(Target *target, pid_t process, const Addresses *addresses);
  // These are reported as breakpoints are. They replace those of the last call, in every process.
  void (*set_step_traps)(Target *target, pid_t process, const Addresses *addresses);
  // Has a thread of the stopped program run one instruction, while all else stands still.
  HostMove (*step_thread)(Target *target, pid_t thread);
  // The GPU's memory as a process of the stopped program has allocated it. No kernel need be running.
  bool (*read_device)(Target *target, pid_t process, uint64_t address, void *bytes, size_t size);
  bool (*write_device)(Target *target, pid_t process, uint64_t address, Bytes bytes);
} TargetHost;

// What a cut-off or damaged dump lacks. All zeros for any other target.
typedef struct {
  const char *remark;  // sentences for the user, owned by the target
  bool lacks_threads;  // so a thread or a fault that is not seen may still have been there
} TargetLoss;

struct Target {
  const TargetReads *reads;
  // These four are NULL for a dump.
  const TargetControl *control;
  const TargetProcess *process;
  const TargetHost *host;
  const TargetChecks *checks;

  VEC(Image *) images;  // oldest first
  char *failure;        // why the program ran with no GPU debugging, or NULL
  TargetLoss loss;
  Detours detours;
  Bytes file;  // all of a dump
};

void target_destroy(Target *target);  // NULL is fine
// The program's first process, and the one whose GPU is being debugged. Each is 0 if there is none.
pid_t target_pid(const Target *target);
pid_t target_gpu_process(const Target *target);
// Reads memory; shared memory is bounded by the block's size, which the driver does not do.
Availability target_read(Target *target, Thread thread, Address address, void *bytes, size_t size);
bool target_write(Target *target, Thread thread, Address address, Bytes bytes, Error *error);
Availability target_read_register(Target *target, Thread thread, Register where, uint32_t *value);

// For the two kinds of target.
Image *target_add_image(Target *target, uint64_t id, uint32_t device);
void target_remove_image(Target *target, size_t at);
// `cause` is 0, the errno of a write to a dump, or ECANCELED.
bool target_check_dump_written(int cause, Error *error);
