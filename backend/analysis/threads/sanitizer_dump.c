#include "backend/analysis/threads/sanitizer_dump.h"

#include "backend/symbols/code_flow.h"
#include "backend/symbols/places.h"

static Code code_of(const Program *program, const Warp *warp) {
  return program_locate(program, warp->pc[warp_leader(warp)]);
}

static bool have_all_trapped(const GpuState *gpu) {
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (!warp->trapped || warp->fault.code) return false;
  return gpu->warp_count;
}

bool sanitizer_is_possible(const Program *program, const GpuState *gpu) {
  if (!have_all_trapped(gpu)) return false;
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (!encoding_touches_memory(code_bits(code_of(program, warp)))) return false;
  return true;
}

static bool lacks_lanes(const GpuState *gpu) {
  for (const Warp *warp = gpu->warps; warp < gpu->warps + gpu->warp_count; warp++)
    if (warp->lacks_lanes) return true;
  return false;
}

// The sanitizer's own code needs this many, and a kernel that has fewer is launched with them all the same.
static bool has_borrowed_registers(const Program *program, const Grid *grid) {
  enum { SANITIZERS_REGISTERS = 24 };
  const Function *kernel = program_locate(program, grid->entry).function;
  if (!kernel || grid->register_count != SANITIZERS_REGISTERS) return false;
  const uint32_t own = kernel_register_count(kernel);
  return own && own < SANITIZERS_REGISTERS;
}

static bool starts_a_line(Code code) {
  const SourcePosition here = innermost_place(code), before = innermost_place(code_step(code, -1));
  return !place_same_line(&here, &before);
}

static bool holds_whole_launch(const GpuState *gpu, const Grid *grid) {
  const uint64_t per_block = (dim3_volume(grid->block_dim) + WARP_SIZE - 1) / WARP_SIZE;
  return gpu->warp_count / per_block >= dim3_volume(grid->grid_dim);
}

// A breakpoint stands at the start of a line. A step can end inside one, but leaves the other warps
// untrapped, or moves a whole block.
static bool is_unlike_a_breakpoint(const Program *program, const GpuState *gpu, const Grid *grid) {
  return sanitizer_is_possible(program, gpu) && !starts_a_line(code_of(program, gpu->warps)) &&
         !holds_whole_launch(gpu, grid);
}

FaultCode sanitizer_verdict(const Program *program, const GpuState *gpu) {
  if (!have_all_trapped(gpu)) return FAULT_NONE;
  const Grid *grid = &gpu->grids[gpu->warps->grid];
  if (lacks_lanes(gpu) || has_borrowed_registers(program, grid)) return FAULT_SANITIZER;
  return is_unlike_a_breakpoint(program, gpu, grid) ? FAULT_LIKELY_SANITIZER : FAULT_NONE;
}
