// The server's side of the program's calls.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tests/model/machine.h"
#include "tests/support/test.h"

static const DriverEvent context_made = {.kind = EVENT_CONTEXT_CREATED, .context.id = MODEL_CONTEXT};

void announce_module(Machine *machine, const Image *image) {
  announce(machine, QUEUE_SYNCHRONOUS,
           (DriverEvent){.kind = EVENT_IMAGE_LOADED,
                         .image = {.context = MODEL_CONTEXT,
                                   .module = image->id,
                                   .size = image->bytes.size,
                                   .handle = image->id}});
}

void announce_functions(Machine *machine, const Image *image) {
  announce(machine, QUEUE_SYNCHRONOUS,
           (DriverEvent){
               .kind = EVENT_FUNCTIONS_LOADED,
               .functions = {
                   .count = (uint32_t)image->loaded.count, .context = MODEL_CONTEXT, .module = image->id}});
}

static int meet_debugger(Machine *machine, int debugger, bool is_attach) {
  machine->debugger = debugger;
  if (machine->has_context) announce(machine, QUEUE_SYNCHRONOUS, context_made);
  VEC_EACH (image, machine->target.images) {
    announce_module(machine, *image);
    if ((*image)->loaded.count) announce_functions(machine, *image);
  }
  if (is_attach) announce(machine, QUEUE_SYNCHRONOUS, (DriverEvent){.kind = EVENT_ATTACH_COMPLETE});
  return 0;
}

static int load_file(Machine *machine, const char *path, Response *response) {
  AUTO_FREE Text bytes = {0};
  Error error;
  if (!file_read_bytes(path, TEXT_LIMIT_MB, &bytes, &error)) return CUDA_NOT_FOUND;
  Image *image = target_add_image(&machine->target, machine->target.images.count + 1, 0);
  image->bytes = (Bytes){arena_copy(image->arena, bytes.data, bytes.length, 1), bytes.length};
  program_update(&machine->code, &machine->target);
  machine->has_new_module = true;
  announce_module(machine, image);
  return respond(response, &image->id, sizeof image->id);
}

static int load_ptx(Machine *machine, const char *ptx, Response *response) {
  const char *cubin = format("%s/%lx.cubin", getenv("MODEL_FOLDER"), hash_with_text(0, ptx));
  const Ran ran = file_is_regular(cubin)
                      ? (Ran){0}
                      : RUN("ptxas", "-arch=sm_90", "-o", cubin, scratch_file("given.ptx", ptx));
  if (ran.status) complain("%s", ran.err);
  return load_file(machine, cubin, response);
}

static void place(Machine *machine, Image *image, const CodeSection *section) {
  enum { ALIGNMENT = 256 };
  VEC_EACH (loaded, image->loaded)
    if (loaded->section == section->number) return;
  VEC_PUSH(image->loaded, (LoadedSection){section->number, DEVICE_BASE + machine->code_used});
  memcpy(machine->memory + machine->code_used, section->code.data, section->code.size);
  memcpy(machine->cached_code + machine->code_used, section->code.data, section->code.size);
  machine->code_used += (section->code.size + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
}

// A kernel is loaded when it is asked for, with all the functions that it could call.
static int find_kernel(Machine *machine, uint64_t id, const char *name, Response *response) {
  Image *image = machine->target.images.items[id - 1];
  Function *kernel = NULL;
  VEC_EACH (function, machine->code.modules.items[id - 1]->functions) {
    if (same_text(function->symbol, name)) kernel = function;
    if (function == kernel || (!function->is_kernel && function->start == function->section->link))
      place(machine, image, function->section);
  }
  if (!kernel) return CUDA_NOT_FOUND;
  program_update(&machine->code, &machine->target);
  announce_functions(machine, image);
  FoundKernel found = {.pc = kernel->section->load};
  AUTO_FREE KernelParameters parameters = kernel_parameters(kernel);
  VEC_EACH (parameter, parameters) {
    found.offsets[found.count] = parameter->offset - PARAMETERS_AT;
    found.sizes[found.count++] = parameter->size;
  }
  return respond(response, &found, sizeof found);
}

static int share(Machine *machine, uint64_t address, uint64_t size, const char *path) {
  AUTO_CLOSE const int file = open(path, O_RDWR | O_CLOEXEC);
  machine->host_memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  machine->host_address = address;
  machine->host_size = size;
  return unlink(path);
}

static int launch(Machine *machine, const Request *request) {
  const uint64_t *numbers = request->numbers;
  ModelLaunch *made = xcalloc(1, sizeof *made);
  machine->last_launch++;
  *made =
      (ModelLaunch){.id = numbers[5] ? numbers[5] : machine->last_launch,
                    .pc = numbers[0],
                    .blocks = (uint32_t)numbers[1],
                    .threads = (uint32_t)numbers[2],
                    .stream = numbers[4],
                    .bank = DEVICE_BASE + MEMORY_SIZE - machine->last_launch % 4096 * BANK_SIZE - BANK_SIZE};
  const Function *kernel = program_locate(&machine->code, made->pc).function;
  made->shared_size = MAX(kernel_static_shared_size(kernel), RESERVED_SHARED) + (uint32_t)numbers[3];
  const uint32_t head[] = {made->threads,
                           1,
                           1,
                           made->blocks,
                           1,
                           1,
                           0,
                           SHARED_WINDOW >> 32,
                           0,
                           LOCAL_WINDOW >> 32,
                           STACK_TOP,
                           (uint32_t)numbers[3],
                           (uint32_t)made->id};
  uint8_t *bank = machine->memory + (made->bank - DEVICE_BASE);
  memcpy(bank, head, sizeof head);
  memcpy(bank + PARAMETERS_AT, request->payload, request->size);
  if (machine->has_new_module) empty_caches(machine);
  machine->has_new_module = false;
  VEC_PUSH(machine->launches, made);
  return machine->error;
}

static int query(const Machine *machine, uint64_t stream) {
  VEC_EACH (each, machine->launches)
    if (stream == EVERY_STREAM || (*each)->stream == stream) return CUDA_NOT_READY;
  return machine->error;
}

static int copy(Machine *machine, const Request *request, Response *response) {
  const uint64_t address = request->numbers[0], size = request->numbers[1];
  uint8_t *bytes = memory_at(machine, NULL, 0, (Address){SPACE_GLOBAL, address}, size);
  if (!bytes || address - DEVICE_BASE < CODE_SIZE) return CUDA_INVALID;
  if (request->kind == DO_READ) return respond(response, bytes, size);
  memcpy(bytes, request->payload, size);
  VEC_PUSH(machine->copy_ends, address + size);
  return 0;
}

int serve_program(Machine *machine, const Request *request, Response *response) {
  const uint64_t *numbers = request->numbers;
  const char *text = (const char *)request->payload;
  switch (request->kind) {
    case DO_MEET_DEBUGGER: return meet_debugger(machine, (int)numbers[0], numbers[1]);
    case DO_MAKE_CONTEXT:
      machine->has_context = true;
      announce(machine, QUEUE_SYNCHRONOUS, context_made);
      return 0;
    case DO_AWAIT_DEBUGGER: return machine->debugger && machine->owes_acknowledgement ? CUDA_NOT_READY : 0;
    case DO_LOAD_FILE: return load_file(machine, text, response);
    case DO_LOAD_PTX: return load_ptx(machine, text, response);
    case DO_FIND_KERNEL: return find_kernel(machine, numbers[0], text, response);
    case DO_ALLOCATE: return respond(response, &(uint64_t){allocate(machine, numbers[0])}, sizeof(uint64_t));
    case DO_SHARE: return share(machine, numbers[0], numbers[1], text);
    case DO_LAUNCH: return launch(machine, request);
    case DO_QUERY: return query(machine, numbers[0]);
    default: return copy(machine, request, response);
  }
}
