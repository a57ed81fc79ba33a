#include "backend/analysis/explain/host_crash.h"

#include "backend/base/file.h"
#include "backend/target/host/process.h"

void explain_host_crash(Target *target, pid_t thread, SourceLine place, Draft *draft) {
  const HostCrash crash = target->host->last_crash(target);
  // The guard below a stack is reserved in the same way, so only the driver can make it certain.
  const bool may_be_on_gpu = crash.address && process_mapping_at(thread, crash.address) == MAPPING_RESERVED;
  AUTO_FREE Text text = {0};
  text_printf(&text, "Host thread %d ", thread);
  if (crash.is_on_gpu || may_be_on_gpu) {
    draft->cause = CAUSE_DEVICE_MEMORY;
    text_printf(&text, "accessed 0x%lx, which is %sdevice memory", crash.address,
                crash.is_on_gpu ? "" : "probably ");
  } else if (crash.address >= NULL_REACH) {
    text_printf(&text, "crashed on an access to 0x%lx", crash.address);
  } else {
    text_add(&text, "has crashed");
  }
  if (place.file) text_printf(&text, ", at %s:%u", path_base(place.file), place.line);
  text_add(&text, draft->cause ? "." : ". Nothing has faulted on the GPU.");
  draft->kind = TROUBLE_FAULT;
  draft->is_certain = crash.is_on_gpu;
  draft_set_place(draft, place);
  draft_add(draft, (AnswerRow){.is_warning = true}, text.data);
  if (!draft->cause) return;

  draft_add(draft, (AnswerRow){0},
            "The host cannot follow a pointer from cudaMalloc. Copy the data with cudaMemcpy, or give Thrust "
            "a device_ptr or the policy thrust::device.");
  if (!crash.is_on_gpu)
    draft_add(draft, (AnswerRow){0},
              "The address is reserved with no access, as the driver does for the GPU's memory, but the "
              "driver cannot read it: it may have been freed, or be the end of a stack. \"backtrace\" shows "
              "how deep that is.");
}
