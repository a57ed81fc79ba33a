// The parts of a GPU core dump that gputui reads and writes. Rows grow from driver to driver, so a table is
// walked by its own row size, and a field that an older driver did not write reads as 0.
#pragma once

#include "backend/target/target.h"

enum { CORE_MACHINE = 190, PREDICATES_STORED = 8 };
#define CORE_SECTION_BASE 0x80000000U

// A section's type, less CORE_SECTION_BASE. Its sh_link is its parent table and its sh_info the row there.
typedef enum {
  CORE_OTHER = 0,
  CORE_MANAGED = 1,
  CORE_GLOBAL = 2,
  CORE_LOCAL = 3,
  CORE_SHARED = 4,
  CORE_REGISTERS = 5,
  CORE_IMAGE = 7,
  CORE_RETURNS = 8,
  CORE_DEVICES = 9,
  CORE_CONTEXTS = 10,
  CORE_SMS = 11,
  CORE_GRIDS = 12,
  CORE_BLOCKS = 13,
  CORE_WARPS = 14,
  CORE_LANES = 15,
  CORE_MODULES = 16,
  CORE_PREDICATES = 17,
  CORE_PARAMETERS = 18,
  CORE_UNIFORM_REGISTERS = 19,
  CORE_UNIFORM_PREDICATES = 20,
  CORE_BANKS = 21,
  CORE_KIND_COUNT
} CoreKind;

typedef struct {
  uint64_t name, type_name, architecture_name;
  uint32_t id, unused_bus[2], sm_count, warps_per_sm;
  uint32_t lane_limits[3];  // lanes in a warp, and registers and predicates in a lane
  uint32_t sm_major, sm_minor;
} CoreDeviceRow;

typedef struct {
  uint64_t id, shared_window, local_window;
} CoreContextRow;

// Those two as driver 580 writes them.
typedef struct {
  CoreDeviceRow known;
  uint32_t instruction_size, unused_status, uniform_registers, uniform_predicates, convergence_barriers;
} CoreLongDeviceRow;

typedef struct {
  CoreContextRow known;
  uint64_t unused_window;
  uint32_t device;
} CoreLongContextRow;

typedef struct {
  uint64_t id, context, unused_function, entry, module, unused_parent, parameter_base;
  uint32_t type, origin, status, register_count;
  Dim3 grid_dim, block_dim;
  uint32_t unused_launch[2];
  Dim3 cluster_dim;
} CoreGridRow;

typedef struct {
  uint64_t address;
  uint32_t size, bank;
} CoreBankRow;

typedef struct {
  uint32_t id, unused, fault, has_fault_pc;
  uint64_t fault_pc;
} CoreSmRow;

typedef struct {
  uint64_t grid;
  Dim3 index;
} CoreBlockRow;

typedef struct {
  uint64_t fault_pc;
  uint32_t slot, valid, active, trapped, has_fault_pc, unused_padding, register_count, unused_word,
      shared_size;
  uint32_t unused_masks[3], exited;
} CoreWarpRow;

typedef struct {
  uint64_t pc, unused_offset;
  uint32_t lane;
  Dim3 thread;
  uint32_t fault, call_depth;
} CoreLaneRow;

typedef struct {
  uint64_t unused_offset, address;
  uint32_t level;
} CoreReturnRow;
