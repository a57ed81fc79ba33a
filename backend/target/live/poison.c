#include "backend/target/live/poison.h"

// `zero` is loaded, so that the compiler cannot see a fault coming. The trap is for one that does not come.
#define KERNEL_HEAD                                                                                          \
  ".version 6.3\n.target sm_75\n.address_size 64\n"                                                          \
  ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);\n" \
  ".global .align 8 .b64 cells[2];\n"
#define KERNEL_START                                                    \
  ".visible .entry gputui_passes_the_fault_on() {\n"                    \
  ".reg .b64 zero, a, b, c; .reg .b32 v; .shared .align 4 .b32 near;\n" \
  "ld.volatile.global.u64 zero, [cells];\n"
#define KERNEL_END "trap;\n}\n"

static const char *faulting_code(FaultCode fault) {
  enum {
    ILLEGAL_INSTRUCTION = 4,
    OUT_OF_RANGE = 5,
    WRONG_SPACE = 7,
    DEVICE_ADDRESS = 10,
    WARP_ADDRESS = 14,
    BAD_ENCODING = 26,
    BAD_PARAMETER = 27,
    UNMAPPED = 30
  };
  switch ((int)fault) {
    case FAULT_ASSERT:
      return "cvta.global.u64 a, claim; cvta.global.u64 b, file; cvta.global.u64 c, function;\n"
             "call __assertfail, (a, b, 0, c, 1);\n";
    case FAULT_MISALIGNED:
      return "mov.u64 a, cells; add.u64 a, a, zero; ld.volatile.global.u32 v, [a+1]; st.volatile.global.u32 "
             "[a], v;\n"
             "membar.sys;\n";
    case WRONG_SPACE:
      return "cvta.shared.u64 a, near; add.u64 a, a, zero; atom.global.add.u32 v, [a], 1;\n"
             "st.volatile.global.u32 [cells], v; membar.sys;\n";
    case ILLEGAL_INSTRUCTION:
    case BAD_ENCODING:
    case BAD_PARAMETER: return "cvt.u32.u64 v, zero; add.u32 v, v, 1; bar.sync 1, v; membar.sys;\n";
    case FAULT_STACK_CHECK:
    case FAULT_STACK:
    case OUT_OF_RANGE:
    case DEVICE_ADDRESS:
    case WARP_ADDRESS:
    case UNMAPPED:
      return "ld.volatile.global.u32 v, [zero+8]; st.volatile.global.u32 [cells], v; membar.sys;\n";
    default: return NULL;
  }
}

bool poison_has_kernel(FaultCode fault) { return faulting_code(fault); }

static void declare_string(Text *ptx, const char *name, const char *value) {
  text_printf(ptx, ".global .b8 %s[] = {", name);
  for (; *value; value++) text_printf(ptx, "%d, ", *value);
  text_add(ptx, "0};\n");
}

uint64_t poison_with_kernel(RemoteThread *remote, FaultCode fault) {
  AUTO_FREE Text ptx = {0};
  text_add(&ptx, KERNEL_HEAD);
  // The driver prints these, after the program's own assertion.
  declare_string(&ptx, "file", "gputui");
  declare_string(&ptx, "function", "this line only passes the error on");
  declare_string(&ptx, "claim", "above");
  text_printf(&ptx, KERNEL_START "%s" KERNEL_END, poison_has_kernel(fault) ? faulting_code(fault) : "");
  const uint64_t stream = REMOTE_MAKE(remote, "cuStreamCreate", CUDA_NON_BLOCKING_STREAM);
  const uint64_t module = REMOTE_MAKE(remote, "cuModuleLoadData", remote_text(remote, text_string(&ptx)));
  const uint64_t kernel =
      REMOTE_MAKE(remote, "cuModuleGetFunction", module, remote_text(remote, "gputui_passes_the_fault_on"));
  const CudaLaunch launch = {.grid_dim = {1, 1, 1}, .block_dim = {1, 1, 1}, .stream = stream};
  REMOTE_CALL(remote, "cuLaunchKernelEx", remote_bytes(remote, &launch, sizeof launch), kernel);
  return stream;
}

uint64_t poison_with_write(RemoteThread *remote) {
  enum { PAGE = 2 << 20 };
  const uint64_t stream = REMOTE_MAKE(remote, "cuStreamCreate", CUDA_NON_BLOCKING_STREAM);
  const CudaLocation location = {.kind = CUDA_ON_DEVICE,
                                 .device = (uint32_t)REMOTE_MAKE(remote, "cuCtxGetDevice", 0)};
  const CudaAllocation allocation = {.kind = CUDA_PINNED_MEMORY, .location = location};
  const CudaAccess access = {.location = location, .rights = CUDA_READ_ONLY};
  const uint64_t address = REMOTE_MAKE(remote, "cuMemAddressReserve", PAGE);
  const uint64_t memory =
      REMOTE_MAKE(remote, "cuMemCreate", PAGE, remote_bytes(remote, &allocation, sizeof allocation));
  REMOTE_CALL(remote, "cuMemMap", address, PAGE, 0, memory);
  REMOTE_CALL(remote, "cuMemSetAccess", address, PAGE, remote_bytes(remote, &access, sizeof access), 1);
  REMOTE_CALL(remote, "cuStreamWriteValue32_v2", stream, address, 1);
  return stream;
}
