// Finds, in one pass over a dump's sections, which belong to each grid, warp and thread. Nothing is copied
// but the warps' positions.
#pragma once

#include "backend/target/core/core_format.h"
#include "backend/target/core/core_table.h"
#include "backend/target/target.h"

// A section number; 0 means that the dump has none.
typedef uint32_t SectionNumber;

typedef struct {
  CoreKind kind;
  Bytes bytes;
  uint64_t address, row_size;
  SectionNumber parent;
  uint32_t parent_row;
} CoreSection;

typedef struct {
  SectionNumber registers, predicates, local, returns;
} CoreLane;

typedef struct {
  SectionNumber shared, uniform_registers, uniform_predicates;
  uint32_t shared_size;
  CoreLane lanes[WARP_SIZE];
} CoreWarp;

typedef struct {
  SectionNumber parameters, banks;
  uint64_t parameter_base, shared_window, local_window;
} CoreGrid;

typedef struct {
  uint64_t address;
  Bytes bytes;
} CoreRegion;

typedef struct {
  Bytes file, headers;
  const GpuState *state;
  VEC(CoreWarp) warps;      // by Warp.handle
  VEC(CoreGrid) grids;      // as in the state
  VEC(CoreRegion) regions;  // global and managed memory, by address
  VEC(Bytes) images;
} CoreIndex;

// The file and the table must outlive the index. Fails if the dump is past a limit on what it may hold.
bool core_index_init(CoreIndex *index, const CoreFile *file, const CoreTable *table, Error *error);
void core_index_deinit(CoreIndex *index);
// A bad number or a section that lies outside the file gives CORE_OTHER and no bytes.
CoreSection core_section(const CoreIndex *index, uint64_t number);
size_t core_row_count(const CoreSection *table);
// Fills `row` with as much as the table has of it, and zeros.
void core_read_row(const CoreSection *table, size_t at, void *row, size_t size);
Availability core_read_global(const CoreIndex *index, uint64_t address, uint8_t *bytes, size_t size);
// Its size is 0 if the dump does not have it.
CoreBankRow core_find_bank(const CoreIndex *index, const CoreGrid *grid, uint32_t bank);
