#include "backend/target/live/driver/program_cuda.h"

enum { LONGEST_NAME = 256 };

ProgramCuda program_cuda_find(pid_t process) {
  Arena *arena = arena_create();
  return (ProgramCuda){
      .arena = arena, .process = process, .library = library_lookup(process, "libcuda.so", arena)};
}

void program_cuda_release(const ProgramCuda *cuda) { arena_release(cuda->arena); }

uint32_t program_cuda_get(const ProgramCuda *cuda, const char *name) {
  const uint64_t address = library_symbol(&cuda->library, name);
  uint32_t value;
  return address && process_read(cuda->process, address, &value, sizeof value) ? value : 0;
}

bool program_cuda_set(const ProgramCuda *cuda, const char *name, uint32_t value, Error *error) {
  const uint64_t address = library_symbol(&cuda->library, name);
  if (address && process_write(cuda->process, address, &value, sizeof value)) return true;
  return FAIL(error, "Cannot set %s in the program's libcuda.", name);
}

void program_cuda_switch_off(const ProgramCuda *cuda) {
  Error ignored;
  program_cuda_set(cuda, "cudbgIpcFlag", 0, &ignored);
  program_cuda_set(cuda, "cudbgDebuggerCapabilities", 0, &ignored);
}

bool program_cuda_can_attach(pid_t process) {
  AUTO_CUDA const ProgramCuda cuda = program_cuda_find(process);
  return program_cuda_get(&cuda, "cudbgAttachHandlerAvailable");
}

CudaUse program_cuda_use_by_threads(pid_t process) {
  AUTO_FREE Pids threads = process_threads(process);
  CudaUse use = CUDA_UNUSED;
  VEC_EACH (thread, threads) {
    const Label name = process_name(*thread);
    // The first thread has the program's own name, whatever that is.
    if (*thread == process || !starts_with(name.text, "cuda")) continue;
    const bool comes_with_context = strcmp(name.text, "cuda-EvtHandlr") == 0;
    use = MAX(use, comes_with_context ? CUDA_HAS_CONTEXT : CUDA_STARTED);
  }
  return use;
}

CudaUse program_cuda_use(pid_t process) {
  const CudaUse use = program_cuda_use_by_threads(process);
  return use != CUDA_UNUSED && program_cuda_can_attach(process) ? use : CUDA_UNUSED;
}

static uint64_t read_global(pid_t process, const Library *cuda, const char *field, const char *suffix) {
  AUTO_FREE char *name = xformat("cudbgReportedDriverApiError%s%s", field, suffix);
  const uint64_t address = library_symbol(cuda, name);
  uint64_t value;
  return address && process_read(process, address, &value, sizeof value) ? value : 0;
}

static const char *read_name(pid_t process, const Library *cuda, const char *field, Arena *arena) {
  const size_t size = MIN(read_global(process, cuda, field, "Size"), LONGEST_NAME);
  char *name = ARENA_NEW(arena, char, size + 1);
  return size && process_read(process, read_global(process, cuda, field, "Addr"), name, size) ? name : NULL;
}

ApiError program_cuda_api_error(pid_t process, Arena *arena) {
  const Library cuda = library_lookup(process, "libcuda.so", arena);
  return (ApiError){.function = read_name(process, &cuda, "FuncName", arena),
                    .name = read_name(process, &cuda, "Name", arena),
                    .description = read_name(process, &cuda, "String", arena),
                    .code = (uint32_t)read_global(process, &cuda, "Code", "")};
}
