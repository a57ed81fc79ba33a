#include "backend/values/shared_extent.h"

#include "backend/isa/encoder.h"

uint32_t shared_reserved_size(const EvalContext *context) {
  const Module *module = context_module(context);
  return module ? module_reserved_shared_size(module) : 0;
}

// The launch's own figure is in constant bank 0; the block's total is rounded up.
Availability dynamic_shared_extent(const EvalContext *context, uint32_t *start, uint32_t *size) {
  Target *target = context->stack->inspector.target;
  const Thread thread = context->stack->thread;
  const Module *module = context_module(context);
  const Code kernel = program_locate(context->stack->inspector.program, thread.grid->entry);
  if (!module || !kernel.function) return UNKNOWN_NO_DEBUG_INFO;
  uint64_t bank;
  uint32_t bank_size, total;
  Availability availability = target->reads->shared_size(target, thread, &total);
  if (availability == KNOWN)
    availability = target->reads->constant_bank(target, thread, 0, &bank, &bank_size);
  if (availability == KNOWN)
    availability =
        target_read(target, thread, (Address){SPACE_GLOBAL, bank + dynamic_shared_offset(module->sm_version)},
                    size, sizeof *size);
  *start = MAX(kernel_static_shared_size(kernel.function), shared_reserved_size(context));
  return availability == KNOWN && (*start > total || *size > total - *start) ? UNKNOWN_READ_FAILED
                                                                             : availability;
}
