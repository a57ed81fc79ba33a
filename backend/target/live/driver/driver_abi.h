// The parts of libcuda's debugger interface that gputui uses, declared here so that building needs no
// toolkit. tests/abi holds every slot, offset, size and number against NVIDIA's header.
#pragma once

#include "backend/target/gpu_state.h"

// The revision that these declarations describe, and the oldest that is accepted, which lacks some calls.
enum { DRIVER_MAJOR = 13, DRIVER_MINOR = 0, DRIVER_REVISION = 163, DRIVER_OLDEST_REVISION = 145 };
// The first release of the driver with that oldest revision, and its CUDA version.
#define DRIVER_OLDEST_RELEASE "555"
#define DRIVER_OLDEST_CUDA "12.5"

typedef enum {
  DRIVER_OK = 0,
  DRIVER_INTERNAL = 0x0a,
  DRIVER_ALREADY_SUSPENDED = 0x0f,
  DRIVER_ALREADY_RUNNING = 0x10,
  DRIVER_NO_EVENT = 0x16,
  DRIVER_HOST_ADDRESS = 0x1e,
  DRIVER_CANNOT_ATTACH = 0x28,
  DRIVER_CANNOT_RESUME_WARP = 0x29,
  DRIVER_NOT_SUPPORTED = 0x2e,
} DriverResult;

typedef enum {
  CAPABILITY_LAZY_LOADING = 1,
  CAPABILITY_SUSPEND_EVENTS = 2,
  CAPABILITY_EXITED_WARP_FAULTS = 4,
  CAPABILITY_NO_CONTEXT_SWITCH_EVENTS = 8,
  CAPABILITY_LAUNCH_STACKS = 32,
} DriverCapability;

typedef enum { QUEUE_SYNCHRONOUS = 0, QUEUE_ASYNCHRONOUS = 1 } DriverQueue;
typedef enum { REPORT_FULL = 0, REPORT_UPDATE = 1 } DriverReportKind;
enum {
  DRIVER_NO_LAUNCH_EVENTS = 1,
  DRIVER_RELOCATED_IMAGE = 1,
  DRIVER_SYSTEM_IMAGE = 1,
  DRIVER_HIDE_NOT_READY = 1,
  DRIVER_LAUNCHED_BY_GPU = 1,
  DRIVER_STEP_INTO_CONVERGENCE = 1
};

typedef enum {
  EVENT_NONE = 0,
  EVENT_IMAGE_LOADED = 1,
  EVENT_LAUNCHED = 2,
  EVENT_INTERNAL_ERROR = 4,
  EVENT_CONTEXT_CREATED = 7,
  EVENT_CONTEXT_DESTROYED = 8,
  EVENT_ATTACH_COMPLETE = 10,
  EVENT_DETACH_COMPLETE = 11,
  EVENT_IMAGE_UNLOADED = 12,
  EVENT_FUNCTIONS_LOADED = 13,
  EVENT_SUSPENDED = 14,
} DriverEventKind;

// The bits of a device report's flag words that gputui reads.
typedef enum { DEVICE_UPDATED_SMS = 0, DEVICE_ACTIVE_SMS = 1, DEVICE_FAULTED_SMS = 2 } DeviceAttribute;
typedef enum { SM_UPDATED_WARPS = 0 } SmAttribute;
typedef enum {
  WARP_UPDATED_LANES = 0,
  WARP_LANES_HAVE_FLAGS = 1,
  WARP_FAULT = 2,
  WARP_FAULT_PC = 3
} WarpAttribute;
enum { ATTRIBUTE_COUNT = 32 };

#pragma pack(push, 1)
typedef struct {
  DriverEventKind kind;
  union {
    struct {
      uint32_t device;
      uint64_t context, module, size, handle;
      uint32_t properties;
    } image;
    struct {
      uint32_t device, count;
      uint64_t context, module;
    } functions;
    struct {
      uint32_t device, host_thread;
      uint64_t id;
    } context;
    struct {
      uint32_t device, host_thread;
      uint64_t grid, context, module, unused_function, entry;
      Dim3 grid_dim, block_dim;
    } launch;
    DriverResult error;
    uint8_t room[88];
  };
} DriverEvent;

typedef struct {
  uint8_t unused_launcher[16];
  uint64_t context, module, unused_function, entry;
  Dim3 grid_dim, block_dim;
  uint32_t unused_type;
  uint64_t parent;
  uint32_t origin;
  Dim3 cluster_dim;
} DriverGrid;

typedef struct {
  uint64_t section, address;
} DriverFunction;

typedef struct {
  uint32_t shared_size, register_count;
} DriverResources;

typedef struct {
  uint32_t fixed, attributes[ATTRIBUTE_COUNT];
} DriverLevelSizes;

typedef struct {
  uint32_t buffer;
  DriverLevelSizes device, sm, warp, lane;
} DriverReportSizes;

typedef struct {
  DriverReportKind kind;
  uint32_t flags;
} DriverDeviceRecord;

typedef struct {
  uint64_t valid, trapped;
  uint32_t flags;
} DriverSmRecord;

typedef struct {
  uint64_t grid;
  Dim3 block, first_thread;
  uint32_t valid, active, flags;
} DriverWarpRecord;
#pragma pack(pop)

typedef struct DriverWakeInfo DriverWakeInfo;
typedef void DriverWake(DriverWakeInfo *info);

#define AT_WARP uint32_t device, uint32_t sm, uint32_t warp
#define AT_LANE AT_WARP, uint32_t lane
#define INTO_BYTES uint64_t address, uint8_t *bytes, uint32_t size
#define FROM_BYTES uint64_t address, const uint8_t *bytes, uint32_t size

// X(name, slot in the driver's table, first revision that has it, parameters). A slot never moves and never
// changes its type, and an older driver's table simply ends, so the revision is the only safe test.
// clang-format off
#define DRIVER_CALLS(X) \
  X(start, 0, 0, (void)) \
  X(finish, 1, 0, (void)) \
  X(suspend, 2, 0, (uint32_t device)) \
  X(resume, 3, 0, (uint32_t device)) \
  X(read_parameters, 17, 0, (AT_WARP, INTO_BYTES)) \
  X(read_shared, 18, 0, (AT_WARP, INTO_BYTES)) \
  X(read_local, 19, 0, (AT_LANE, INTO_BYTES)) \
  X(read_register, 20, 0, (AT_LANE, uint32_t number, uint32_t *value)) \
  X(write_parameters, 25, 0, (AT_WARP, FROM_BYTES)) \
  X(write_shared, 26, 0, (AT_WARP, FROM_BYTES)) \
  X(write_local, 27, 0, (AT_LANE, FROM_BYTES)) \
  X(write_register, 28, 0, (AT_LANE, uint32_t number, uint32_t value)) \
  X(sm_name, 34, 0, (uint32_t device, char *text, uint32_t size)) \
  X(sm_count, 36, 0, (uint32_t device, uint32_t *count)) \
  X(warp_count, 37, 0, (uint32_t device, uint32_t *count)) \
  X(register_count, 39, 0, (uint32_t device, uint32_t *count)) \
  X(set_breakpoint, 60, 0, (uint32_t device, uint64_t pc)) \
  X(clear_breakpoint, 61, 0, (uint32_t device, uint64_t pc)) \
  X(host_address, 71, 0, (uint32_t device, uint64_t address, uint64_t *host)) \
  X(set_wake, 73, 0, (DriverWake *wake)) \
  X(acknowledge, 79, 0, (void)) \
  X(set_launch_events, 89, 0, (uint32_t mode)) \
  X(next_event, 94, 0, (DriverQueue queue, DriverEvent *event)) \
  X(read_image, 95, 0, (uint32_t device, uint64_t handle, uint32_t kind, uint8_t *bytes, uint64_t size)) \
  X(run_warps_to, 96, 0, (uint32_t device, uint32_t sm, uint64_t warps, uint64_t pc)) \
  X(read_registers, 98, 0, (AT_LANE, uint32_t first, uint32_t count, uint32_t *values)) \
  X(read_generic, 99, 0, (AT_LANE, INTO_BYTES)) \
  X(write_generic, 100, 0, (AT_LANE, FROM_BYTES)) \
  X(read_global, 101, 0, (INTO_BYTES)) \
  X(write_global, 102, 0, (FROM_BYTES)) \
  X(prepare_detach, 105, 0, (uint32_t must_run)) \
  X(pci_address, 90, 0, (uint32_t device, uint32_t *bus, uint32_t *slot)) \
  X(read_predicates, 106, 0, (AT_LANE, uint32_t count, uint32_t *values)) \
  X(write_predicates, 107, 0, (AT_LANE, uint32_t count, const uint32_t *values)) \
  X(device_name, 111, 0, (uint32_t device, char *text, uint32_t size)) \
  X(uniform_count, 114, 0, (uint32_t device, uint32_t *count)) \
  X(read_uniform, 115, 0, (AT_WARP, uint32_t first, uint32_t count, uint32_t *values)) \
  X(write_uniform, 116, 0, (AT_WARP, uint32_t number, uint32_t value)) \
  X(read_uniform_predicates, 118, 0, (AT_WARP, uint32_t count, uint32_t *values)) \
  X(write_uniform_predicates, 119, 0, (AT_WARP, uint32_t count, const uint32_t *values)) \
  X(grid_info, 121, 0, (uint32_t device, uint64_t id, DriverGrid *grid)) \
  X(error_detail, 125, 134, (char *text, uint32_t size, uint32_t *length)) \
  X(loaded_functions, 126, 135, (uint32_t device, uint64_t module, DriverFunction *functions, uint32_t first, uint32_t count)) \
  X(write_dump, 127, 140, (const char *path, uint32_t flags)) \
  X(report_sizes, 129, 140, (uint32_t device, DriverReportSizes *sizes)) \
  X(report, 130, 140, (uint32_t device, DriverReportKind kind, uint8_t *bytes, uint32_t size, uint32_t *used)) \
  X(constant_bank, 131, 141, (uint32_t device, uint64_t grid, uint32_t bank, uint64_t *address, uint32_t *size)) \
  X(step_warp, 132, 142, (AT_WARP, uint32_t lane_hint, uint32_t steps, uint32_t flags, uint64_t *moved)) \
  X(return_addresses, 133, 144, (AT_LANE, uint64_t *addresses, uint32_t room, uint32_t *depth, uint32_t *system_depth)) \
  X(sm_fault, 135, 145, (uint32_t device, uint32_t sm, uint32_t *code, uint64_t *pc, bool *has_pc)) \
  X(warp_resources, 141, 152, (AT_WARP, DriverResources *resources)) \
  X(launch_stack, 145, 156, (uint32_t device, uint64_t grid, uint64_t *addresses, uint32_t room, uint32_t *count))
// clang-format on

// A call that the driver is too old for is NULL.
typedef struct {
#define DECLARE_CALL(name, slot, revision, parameters) DriverResult(*name) parameters;
  DRIVER_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
} DriverCalls;
