// What the files of the live target share.
#pragma once

#include "backend/base/index.h"
#include "backend/target/live/driver/cuda_api.h"
#include "backend/target/live/driver/device_report.h"
#include "backend/target/live/driver/driver.h"
#include "backend/target/live/driver/program_cuda.h"
#include "backend/target/live/guardian/guardian.h"
#include "backend/target/live/live.h"
#include "backend/target/live/ptrace/tracer.h"

enum { MOST_LIVE_DEVICES = 64 };

typedef struct {
  uint32_t id;
  Addresses contexts;
  // The rest is filled at the first stop.
  char name[128];
  uint32_t sm_version, sm_count, warps_per_sm, register_count, uniform_count;
  DriverReportSizes sizes;
  uint8_t *report;
  ReportedSm *sms;
  bool sms_are_current;  // whether the driver's next report may be an update
} LiveDevice;

// No larger than what was read, since fresh pages cost as much as the driver's calls.
typedef struct {
  const uint32_t *values;  // NULL until they have been read
  uint32_t count;
} CachedBank;

// What has been read of one thread since the GPU last moved.
typedef struct {
  CachedBank banks[BANK_COUNT];
  bool has_lone, has_resources;
  uint32_t lone_number, lone_value;  // a general register that was read by itself
  DriverResources resources;
} CachedThread;

// A module that the driver has announced.
typedef struct {
  uint64_t id, handle, size, context;
  uint32_t device;
  bool is_system;
  Image *image;           // NULL until it has been fetched
  LoadedSections loaded;  // until then
} LiveModule;

typedef struct {
  int timer;  // ends the wait for a stop to be announced
  int watch;  // tells of another debugger's turn; -1 until it is needed
  int patience_ms;
  bool keeps_lock;
} LostStops;

// A process that is watched for faults under --on-fault.
typedef struct {
  pid_t process;
  int64_t lock_stamp;      // gpu_lock_stamp when it was last known to have no fault
  uint64_t serial;         // the recorder's, at the last tick
  uint32_t stalled_ticks;  // for which that has not changed
  bool has_serial, has_recorder;
} WatchedProcess;

typedef struct {
  int timer;
  time_t patience_s;  // between its ticks; 0 until there is a process
} Stalls;

typedef enum { LIVE_LAUNCHED, LIVE_ON_FAULT, LIVE_ATTACHED } LiveMode;

// A live target's state has three parts, which change independently: the debug engine, whether the program
// runs, and whether a fault has been found. docs/architecture.md has a diagram of each.

// Outside a call into engine.c it is always ENGINE_OFF or ENGINE_READY.
typedef enum {
  ENGINE_OFF,
  ENGINE_STARTING,         // with a process that is about to start CUDA
  ENGINE_ATTACHING,        // to one that has started it
  ENGINE_ATTACH_COMPLETE,  // the driver has said so, and gputui has yet to finish
  ENGINE_READY,
  ENGINE_DETACHING,        // past the point from which there is a way back
  ENGINE_DETACH_COMPLETE,  // the driver has said so, and gputui has yet to finish
} EngineState;

// As run control sees it. The tracer also holds a running program, and releases a stopped one, for a moment.
typedef enum {
  PROGRAM_RUNNING,
  PROGRAM_STOPPING,  // the driver says that the GPU has stopped; the next poll holds the host and tells
  PROGRAM_STOPPED,
} ProgramState;

// Once a fault has been found, no more are looked for.
typedef enum {
  FOUND_NO_FAULT,
  FOUND_FAULT,
  FOUND_LOST_FAULT,  // the driver's reports lack it, so each SM is asked until the GPU is resumed
} FaultState;

typedef struct {
  EngineState state;
  pid_t process;  // whose GPU is being debugged; 0 exactly while the engine is off
  VEC(LiveDevice) devices;
  size_t trap_count;
  bool owes_acknowledgement;     // a thread of the program waits for it
  bool has_told_of_lost_events;  // since the last one that could be read
} Engine;

typedef struct {
  pid_t parked;    // the thread that waits for the last event to be dealt with
  Arena *scratch;  // for the strings of the last event
  int cuda_timer;  // ticks while an attached process has loaded libcuda and not yet started it
  bool watches_code;
  uint64_t crash_address;  // of the last crash
  pid_t unrecorded;        // the last process that could not be given the recorder
  Error why_unrecorded;
} HostSide;

typedef struct {
  VEC(LiveModule) modules;  // in the order of their arrival; one that has gone has no size
  Index index;
  bool wants_all_images;
  bool has_changed;  // and no poll has told of it yet
} GpuCode;

typedef struct {
  FaultState state;
  VEC(WatchedProcess) watched;
  Pids waiting;            // processes that wait at a fault, and have yet to be given the engine
  Addresses spent_exits;   // exit traps that have been hit, and stay lifted until more code is loaded
  pid_t leaving_thread;    // it is parked at the start of exit, where a lost fault has been found
  pid_t failed_process;    // its context has failed, and so it has its error
  CudaResult fatal_error;  // one that a call has just returned, and that is yet to be looked into
  ContextFailure failure;
  bool has_untold_failure;
  bool wants_past_launches;  // during the attach that fills `failure`
} Faults;

typedef struct {
  VEC(CachedThread) threads;
  Index index;
  Arena *values;
  bool needs_whole_banks;  // one register was not enough for one of the threads
} RegisterCache;

// A process with a recorder that has been told of checks.
typedef struct {
  pid_t process;
  uint64_t orders;  // the address of its CheckOrders
  bool is_left_out;
} CheckedProcess;

typedef struct {
  uint32_t device, sm, slot, lane, predicate;
} HeldWarp;

typedef struct {
  CheckSetup setup;
  VEC(CheckedProcess) processes;
  pid_t process;   // that is served
  uint64_t board;  // its CheckBoard
  int timer;
  bool is_ticking, is_passing, has_given_up;
  bool is_installing;  // the recorder has yet to say how the last answer went
  size_t poke_count;   // of that answer
  bool lingers;        // the engine is on for the checks' sake
  int64_t linger_ms, busy_ms, resumed_ms;
  VEC(HeldWarp) held;  // in the last state
  Addresses disturbed;
  CheckLosses losses;
  uint64_t room;
  GateCounts counts;
  bool has_suspended;   // the GPU, for the question that is being answered
  uint32_t page, line;  // that are to be read next
  CapturedLines lines;
} LiveChecks;

typedef struct {
  Target target;
  ProgramState state;

  // How the program came, and what becomes of it.
  LiveMode mode;
  Launch launch;
  bool runs_on;  // when the target is destroyed
  const char *output_path;

  // The three folders below this one.
  Driver driver;
  Tracer *tracer;
  Guardian guardian;

  // Towards the worker.
  Oversight oversight;
  int wake;  // an epoll set of the tracer's and the driver's descriptors, and the timers
  Strings notices;

  Engine engine;
  HostSide host;
  GpuCode code;
  Faults faults;
  LostStops lost_stops;
  Stalls stalls;
  RegisterCache cache;
  LiveChecks checks;
} Live;

static inline bool engine_is_on(const Live *live) { return live->engine.state != ENGINE_OFF; }
static inline bool live_is_stopped(const Live *live) { return live->state == PROGRAM_STOPPED; }
static inline bool live_has_fault(const Live *live) { return live->faults.state != FOUND_NO_FAULT; }

// The one way from the interface to what is behind it. Only the members of a live target's tables need it.
static inline Live *live_of(const Target *target) { return (Live *)target; }

// The first three arguments of a driver call about this thread's warp, and the first four for its lane.
#define WARP_OF(thread) (thread).grid->device, (thread).warp->sm, (thread).warp->slot
#define LANE_OF(thread) WARP_OF(thread), (thread).lane

// live.c
// The five tables. target.h says what their members do.
Target live_interface(void);
void live_add_notice(Live *live, const Error *error);
bool live_suspend_devices(Live *live, Error *error);
bool live_resume_devices(Live *live, Error *error);
// The driver has said that the GPU stands still.
void live_note_gpu_stop(Live *live);
// The GPU is about to be resumed or let go of, so what is known of its stop no longer holds.
void live_forget_gpu_stop(Live *live);
// Holds the host, now that the GPU has stopped.
void live_settle(Live *live);
// Stops the GPU and the host.
bool live_suspend(Target *target, Error *error);

// live_exit.c. While it is barred, a thread that calls exit waits there.
void live_bar_exit(Live *live, pid_t process, bool is_barred);
bool live_is_exiting(const Target *target, pid_t process);

// live_lifetime.c
void live_destroy(Target *target);
bool live_detach(Target *target, Error *error);
void live_abandon(Target *target);
void live_kill_on_destroy(Target *target);
bool live_go_native(Target *target, Error *error);

// live_dump.c
DumpResult live_write_dump(Target *target, int file, Error *error);
bool live_list_dump_parts(Target *target, DumpParts *parts, Error *error);

// live_delivery.c
Delivery live_deliver_fault(Target *target, const GpuState *gpu, Thread thread, Error *error);

// engine.c. The first is for a process that is about to start CUDA. The other two need the program held,
// let it run meanwhile, and leave it held.
bool engine_start(Live *live, pid_t process, Error *error);
bool engine_attach(Live *live, pid_t process, Error *error);
bool engine_detach(Live *live, Error *error);
// Forgets the engine, and all that it has told.
void engine_forget(Live *live);

// engine_waits.c. Each fails if the process has gone.
// Serves the program's threads and the driver for a moment.
bool engine_serve(Live *live, pid_t process, int nap_ms, Error *error);
// Lets a held program run for a moment.
bool engine_let_run(Live *live, pid_t process, Error *error);
bool engine_outlast_exit(Live *live, pid_t process, Error *error);
// A thread of the held process that can call the driver, or 0.
pid_t engine_find_caller(Live *live, pid_t process, bool may_cancel, Error *error);
// Has that thread start another, which calls a function of the driver's.
bool engine_call(Live *live, const ProgramCuda *cuda, pid_t thread, const char *function, Error *error);
// Until ENGINE_ATTACH_COMPLETE or ENGINE_DETACH_COMPLETE. Only the first can be cancelled.
bool engine_run_until(Live *live, EngineState goal, Error *error);

// live_host.c
Pids live_processes(const Target *target);
Pids live_threads(const Target *target, pid_t process);
HostTrace live_launch_trace(Target *target, const Grid *grid);
void live_watch_host_code(Target *target, bool wanted);
void live_set_host_breakpoints(Target *target, pid_t process, const Addresses *addresses);
void live_set_step_traps(Target *target, pid_t process, const Addresses *addresses);
HostMove live_step_host_thread(Target *target, pid_t thread);
bool live_read_device(Target *target, pid_t process, uint64_t address, void *bytes, size_t size);
bool live_write_device(Target *target, pid_t process, uint64_t address, Bytes bytes);
void live_set_trap(Live *live, pid_t process, TrapUse use, uint64_t address);  // 0 for none
// The traps that go with the engine: on failed calls, and on the exit. Only the first is ever lifted.
void live_watch_gpu_process(Live *live, bool wanted);

// live_host_events.c
TargetEvent live_poll_host(Live *live);

// live_cuda_start.c
// Plants the traps that tell when the process loads libraries or starts CUDA.
void live_watch_process(Live *live, pid_t process);
// For a process that has a thread parked at cuInit.
void live_start_cuda(Live *live, pid_t process);
void live_follow_cuda_timer(Live *live);
// Attaches the engine to a process that uses CUDA, if there is one and it is not on. A failure is a notice.
void live_engage(Live *live, pid_t preferred);

// live_on_fault.c
void live_watch_for_fault(Live *live, pid_t process);
bool live_is_watched(const Live *live, pid_t process);
// For a process that is about to start CUDA while the engine serves another. Returns whether it is watched.
bool live_watch_second_process(Live *live, pid_t process);
bool live_turn_to_fault(Target *target, Error *error);

// live_stalls.c
void live_time_stalls(Live *live);
TargetEvent live_poll_stalls(Live *live);

// live_recorder.c
// For a process that stands at the report of its exec.
void live_load_recorder(Live *live, pid_t process);
const char *live_why_unrecorded(const Target *target);
// Whether a call that has just failed was a question of the recorder's, and so none of the program's.
bool live_is_recorders_error(pid_t process, const char *function);
bool live_survey_tensors(Target *target, Text *answer, Error *error);

// live_checks.c
extern const TargetChecks live_checks;
// For a process that may have loaded libcuda.
void live_give_orders(Live *live, pid_t process);
void live_forget_checks_of(Live *live, pid_t process);
void live_end_checks(Live *live);
void live_name_moving_block(const Live *live, uint32_t key);
// These two are for when the program stops or goes on.
void live_time_checks(Live *live);
void live_rearm_bell(Live *live);
// For a GPU that stands still.
void live_read_counts(Live *live);
// For when the recorder is about to hear the answer to its question.
void live_end_consult(Live *live);

// live_lines.c
void live_open_pages(Live *live);
// Returns whether any lines are waiting to be taken.
bool live_collect_lines(Live *live);
CapturedLines live_take_lines(Target *target);
TargetEvent live_handle_consult(Live *live, pid_t process);
TargetEvent live_poll_checks(Live *live);

// live_detours.c
void live_hide_detours(Live *live, uint32_t device, Warp *warp);
void live_let_held_warps_go(Live *live);
void live_note_trap(Live *live, uint64_t pc);
void live_begin_move(Live *live, Dim3 block);
void live_end_move(Live *live);
bool live_is_in_detour(Live *live, Thread thread);

// live_faults.c
// Switches the engine off in a program that runs. It returns true, and leaves the target stopped, if it finds
// a fault instead.
bool live_rest_engine(Live *live);
void live_note_fault(Live *live);
// Only the engine can ask an SM, so under --on-fault it is attached for a look alone.
bool live_needs_engine_for_look(const Live *live, pid_t process);
void live_watch_exit(Live *live, pid_t process);
void live_renew_exit_traps(Live *live);
// It leaves the target stopped if it finds one.
bool live_find_fault_at_exit(Live *live, pid_t process, uint64_t trap);

// live_dead_contexts.c
const ContextFailure *live_find_context_failure(Target *target);
// It may leave the program held, and leaves the target stopped if it finds one.
bool live_find_dead_context(Live *live);
// After this they are neither suspended nor resumed.
void live_forget_contexts(Live *live);
// It leaves the target stopped.
void live_examine_dead_context(Live *live, CudaResult result);

// live_lost_stops.c
// The driver gives up on a warp or a context that it has lost after five or six seconds, and reports success.
enum { ABANDONED_MOVE_MS = 4500 };
// Holds the other debuggers off if there is a trap in GPU code: until the stop, or for a moment.
void live_keep_gpu_lock(Live *live);
void live_drop_gpu_lock(Live *live);
// Starts the wait for a stop again: `is_afresh` after any word from the driver.
void live_expect_stop(Live *live, bool is_afresh);
// Whether it is time to stop the GPU and see.
bool live_may_have_lost_stop(Live *live);
// For a step of one instruction, or a resume from traps, that began at `start_ms` and has just returned.
void live_warn_if_move_was_lost(Live *live, int64_t start_ms);

// live_events.c
void live_drain_events(Live *live);
bool live_has_context(const Live *live);
void live_acknowledge(Live *live);
LiveDevice *live_device(Live *live, uint32_t id);

// live_modules.c
void live_want_all_images(Target *target, bool wants_all);
bool live_add_module(Live *live, const DriverEvent *event, Error *error);
bool live_place_functions(Live *live, const DriverEvent *event, Error *error);
bool live_is_own_module(const Live *live, uint64_t id);
void live_remove_module(Live *live, uint64_t id);
void live_fetch_module(Live *live, uint64_t id);
// Empty if it cannot be read.
Bytes live_read_module(Target *target, uint64_t id, Arena *arena);
void live_forget_modules(Live *live);

// live_state.c
const GpuState *live_state(Target *target, Error *error);
// The same with no check's new code hidden, as in a dump.
const GpuState *live_reported_state(Live *live, Error *error);
// Where the thread really is now.
bool live_read_pc(Live *live, Thread thread, uint64_t *pc);

// live_access.c
void live_forget_reads(Live *live);
Availability live_registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values);
bool live_lone_register(Target *target, Thread thread, uint32_t number, uint32_t *value);
Availability live_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size);
Address live_resolve(Target *target, Thread thread, Address address);
Availability live_shared_size(Target *target, Thread thread, uint32_t *size);
Availability live_constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                uint32_t *size);
Availability live_return_addresses(Target *target, Thread thread, Addresses *addresses);
bool live_write_register(Target *target, Thread thread, Register where, uint32_t value, Error *error);
bool live_write_memory(Target *target, Thread thread, Address address, Bytes bytes, Error *error);
