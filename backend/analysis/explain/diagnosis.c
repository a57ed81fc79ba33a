#include "backend/analysis/explain/diagnosis.h"

#include "backend/analysis/dataflow/origin.h"
#include "backend/target/host/process.h"

static bool is_readable(const CodeAnalysis *analysis, Thread thread, uint64_t address) {
  uint8_t byte;
  return target_read(analysis->inspector.target, thread, (Address){SPACE_GLOBAL, address}, &byte, 1) == KNOWN;
}

// Even a dump that was written without global memory has the constant banks. So the test is whether one of
// the kernel's parameters leads anywhere.
bool dump_has_memory(const CodeAnalysis *analysis, Thread thread) {
  const Function *kernel = program_locate(analysis->inspector.program, thread.grid->entry).function;
  AUTO_FREE KernelParameters parameters = kernel ? kernel_parameters(kernel) : (KernelParameters){0};
  VEC_EACH (parameter, parameters) {
    uint64_t value;
    for (uint32_t into = 0; into + sizeof value <= MIN(parameter->size, UINT16_MAX); into += sizeof value) {
      const Address place = {SPACE_PARAMETER, parameter->offset + into};
      if (target_read(analysis->inspector.target, thread, place, &value, sizeof value) == KNOWN &&
          is_readable(analysis, thread, value))
        return true;
    }
  }
  return false;
}

// Linux puts a program with its heap, and its first stack, in ranges of their own. All else, the GPU's memory
// included, is mapped from below that stack downwards; right below it if addresses are not randomised.
static bool is_where_only_the_host_maps(uint64_t address, uint64_t gpu_code) {
  const uint64_t program = 0x555555554000, past_program = 0x566000000000;
  const uint64_t stack = 0x7ffc00000000, top_stack = 0x7ffff8000000, end = 0x800000000000;
  const uint64_t lowest_stack = gpu_code < 0x7ff000000000 ? stack : top_stack;
  return (address >= program && address < past_program) || (address >= lowest_stack && address < end);
}

MemoryKind memory_kind(const CodeAnalysis *analysis, Thread thread, uint64_t address) {
  if (is_readable(analysis, thread, address)) return MEMORY_MAPPED;
  const pid_t process = target_gpu_process(analysis->inspector.target);
  const HostMapping mapping = process ? process_mapping_at(process, address) : MAPPING_NONE;
  if (mapping == MAPPING_DRIVER) return MEMORY_UNKNOWN;
  if (mapping == MAPPING_ORDINARY || is_where_only_the_host_maps(address, thread.grid->entry))
    return MEMORY_HOST;
  return analysis->is_live || dump_has_memory(analysis, thread) ? MEMORY_UNMAPPED : MEMORY_UNKNOWN;
}

// An index that is wild anyway may overflow too, and then that is not the cause.
static bool overflow_explains(const Suspect *suspect, const Overflow *overflow, uint64_t address) {
  const int64_t largest_buffer = 1LL << 40;
  if (!overflow->is_found || overflow->scale <= 0 || overflow->exact > largest_buffer / overflow->scale)
    return false;
  const uint64_t meant = address + (uint64_t)((overflow->exact - overflow->wrapped) * overflow->scale);
  const MemoryKind memory = memory_kind(suspect->analysis, suspect->thread, meant);
  return memory == MEMORY_MAPPED || memory == MEMORY_UNKNOWN;
}

static Cause cause_of_lost_address(const Suspect *suspect, const Diagnosis *diagnosis) {
  if (diagnosis->base_memory == MEMORY_HOST) return CAUSE_HOST_MEMORY;
  const FaultCode code = suspect->thread.warp->fault.code;
  return diagnosis->base_memory == MEMORY_MAPPED ? CAUSE_OUT_OF_BOUNDS : cause_of_fault(code);
}

static Cause cause_of_global_address(const Suspect *suspect, const Diagnosis *diagnosis, uint64_t address) {
  const Naming *naming = &diagnosis->naming;
  if (address < NULL_REACH && (!naming->has_base || naming->base < NULL_REACH)) return CAUSE_NULL_POINTER;
  // A wild index can lead from the GPU's memory into the host's, and then the index is to blame.
  const bool may_be_hosts = !naming->has_base || diagnosis->base_memory == MEMORY_HOST;
  if (may_be_hosts && memory_kind(suspect->analysis, suspect->thread, address) == MEMORY_HOST)
    return CAUSE_HOST_MEMORY;
  if (diagnosis->base_memory == MEMORY_UNMAPPED) return CAUSE_UNMAPPED;
  if (overflow_explains(suspect, &diagnosis->overflow, address)) return CAUSE_INDEX_OVERFLOW;
  const bool has_left_base =
      naming->has_base && naming->base >> LARGE_PAGE_BITS != address >> LARGE_PAGE_BITS;
  return has_left_base || diagnosis->base_memory == MEMORY_MAPPED ? CAUSE_OUT_OF_BOUNDS : CAUSE_UNMAPPED;
}

static Cause cause_of(const Suspect *suspect, const Diagnosis *diagnosis) {
  const Access *access = &suspect->blame->access;
  const LaneAccess *lane = &access->lanes[suspect->thread.lane];
  const Naming *naming = &diagnosis->naming;
  const bool has_address = lane_has_address(lane);
  if (has_address ? lane->verdict == LANE_MISALIGNED : suspect->thread.warp->fault.code == FAULT_MISALIGNED)
    return CAUSE_MISALIGNED;
  if (space_is_window(access->space) || space_is_window(naming->place.space)) return CAUSE_OUT_OF_BOUNDS;
  if (naming->has_base && !naming->base) return CAUSE_NULL_POINTER;
  if (!has_address) return cause_of_lost_address(suspect, diagnosis);
  if (space_is_window(lane->place.space)) return CAUSE_OUT_OF_BOUNDS;
  return cause_of_global_address(suspect, diagnosis, lane->raw);
}

Diagnosis diagnose_access(const Suspect *suspect) {
  const Access *access = &suspect->blame->access;
  const Recall recall = recall_from(suspect->analysis, access->code, suspect->thread);
  Diagnosis diagnosis = {.naming = name_address(suspect->analysis, suspect->thread, access, suspect->line),
                         .overflow = find_overflow(&recall, access->operand)};
  const Naming *naming = &diagnosis.naming;
  if (naming->has_base && access->operand->width == 2 &&
      !space_is_window(
          access_place(suspect->analysis, suspect->thread, (Address){SPACE_GENERIC, naming->base}).space))
    diagnosis.base_memory = memory_kind(suspect->analysis, suspect->thread, naming->base);
  diagnosis.is_vtable = *naming->holder.text && loads_callee(&recall);
  diagnosis.cause = cause_of(suspect, &diagnosis);
  return diagnosis;
}
