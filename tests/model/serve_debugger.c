// The server's side of the debugger's calls.
#include "tests/model/machine.h"

enum { BAD_ADDRESS = 8, NO_SUCH_WARP = 0x0d, BREAKPOINT_BITS = 0x95c };

static int next_event(Machine *machine, DriverQueue queue, Response *response) {
  if (!machine->events[queue].count) return DRIVER_NO_EVENT;
  respond(response, machine->events[queue].items, sizeof(DriverEvent));
  VEC_REMOVE(machine->events[queue], 0);
  return DRIVER_OK;
}

static int resume(Machine *machine) {
  const bool was_suspended = machine->is_suspended;
  machine->is_suspended = false;
  if (was_suspended) empty_caches(machine);
  for (size_t at = 0; at < (size_t)MODEL_SMS * MODEL_WARPS; at++) {
    ModelWarp *warp = &machine->warps[at % MODEL_SMS][at / MODEL_SMS];
    if (warp->launch && warp->is_trapped) warp_step(warp, true);
  }
  if (machine->is_detaching)
    announce(machine, QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_DETACH_COMPLETE});
  machine->is_detaching = false;
  return was_suspended ? DRIVER_OK : DRIVER_ALREADY_RUNNING;
}

// Lifting one writes the image's instruction, whatever was there before.
static int set_breakpoint(Machine *machine, uint64_t pc, bool is_set) {
  if (!program_locate(&machine->code, pc).function) return BAD_ADDRESS;
  const Encoding bits = is_set ? BREAKPOINT_BITS : original_bits(machine, pc);
  memcpy(machine->memory + (pc - DEVICE_BASE), &bits, sizeof bits);
  memcpy(machine->cached_code + (pc - DEVICE_BASE), &bits, sizeof bits);
  for (size_t at = machine->breakpoints.count; at--;)
    if (machine->breakpoints.items[at] == pc) VEC_REMOVE(machine->breakpoints, at);
  if (is_set) VEC_PUSH(machine->breakpoints, pc);
  return DRIVER_OK;
}

static void report_warp(const ModelWarp *warp, Response *response) {
  const LaneMask next = warp_next(warp);
  const DriverWarpRecord record = {.grid = warp->launch->id,
                                   .block = {warp->block->number},
                                   .first_thread = {warp->first_thread},
                                   .valid = warp->valid,
                                   .active = next ? next : warp->valid};
  respond(response, &record, sizeof record);
  EACH_LANE (lane, warp->valid) respond(response, &warp->lanes[lane].pc, sizeof(uint64_t));
}

static int report(const Machine *machine, Response *response) {
  response->size = sizeof(uint32_t);
  respond(response, &(DriverDeviceRecord){REPORT_FULL, 0}, sizeof(DriverDeviceRecord));
  for (uint32_t sm = 0; sm < MODEL_SMS; sm++) {
    const ModelWarp *warps = machine->warps[sm];
    DriverSmRecord record = {0};
    for (uint32_t slot = 0; slot < MODEL_WARPS; slot++) {
      record.valid |= (uint64_t)(warps[slot].launch != NULL) << slot;
      record.trapped |= (uint64_t)(warps[slot].launch && warps[slot].is_trapped) << slot;
    }
    respond(response, &record, sizeof record);
    for (uint32_t slot = 0; slot < MODEL_WARPS; slot++)
      if (warps[slot].launch) report_warp(&warps[slot], response);
  }
  const uint32_t size = response->size - (uint32_t)sizeof size;
  memcpy(response->payload, &size, sizeof size);
  return DRIVER_OK;
}

static int describe_launch(const Machine *machine, const Request *request, Response *response) {
  VEC_EACH (each, machine->launches) {
    const ModelLaunch *launch = *each;
    if (launch->id != request->numbers[0]) continue;
    if (request->kind == ASK_constant_bank)
      return request->numbers[1] ? BAD_ADDRESS
                                 : respond(response, NUMBERS(launch->bank, BANK_SIZE), 2 * sizeof(uint64_t));
    const DriverGrid grid = {.context = MODEL_CONTEXT,
                             .module = code_module(program_locate(&machine->code, launch->pc))->image->id,
                             .entry = launch->pc,
                             .grid_dim = {launch->blocks, 1, 1},
                             .block_dim = {launch->threads, 1, 1}};
    return respond(response, &grid, sizeof grid);
  }
  return NO_SUCH_WARP;
}

static int read_memory(Machine *machine, ModelWarp *warp, Space space, const Request *request,
                       Response *response) {
  const uint64_t *numbers = request->numbers;
  const uint8_t *bytes =
      memory_at(machine, warp, (uint32_t)numbers[2], (Address){space, numbers[3]}, numbers[4]);
  return bytes ? respond(response, bytes, numbers[4]) : BAD_ADDRESS;
}

static int read_bank(const uint32_t *bank, const Request *request, Response *response) {
  return respond(response, bank + request->numbers[3], request->numbers[4] * sizeof *bank);
}

// The driver plants a trap there for the time, and so puts the image's instruction back.
static int run_warps_to(Machine *machine, uint32_t sm, uint64_t slots, uint64_t pc) {
  enum { FURTHEST = 100000 };
  const bool has_trap = addresses_contain(&machine->breakpoints, pc);
  if (!has_trap) set_breakpoint(machine, pc, false);
  for (; slots; slots &= slots - 1) {
    ModelWarp *warp = &machine->warps[sm][__builtin_ctzl(slots)];
    for (int steps = 0; warp->launch && (!steps || warp->lanes[next_lane(warp_next(warp), 0)].pc != pc);
         steps++) {
      if (steps == FURTHEST || !warp_next(warp)) return DRIVER_CANNOT_RESUME_WARP;
      warp_step(warp, true);
    }
  }
  return DRIVER_OK;
}

static int serve_for_warp(Machine *machine, const Request *request, Response *response) {
  ModelWarp *warp = &machine->warps[request->numbers[0] % MODEL_SMS][request->numbers[1] % MODEL_WARPS];
  ModelLane *lane = &warp->lanes[request->numbers[2] % WARP_SIZE];
  if (!warp->launch || !machine->is_suspended) return NO_SUCH_WARP;
  switch (request->kind) {
    case ASK_read_parameters: return read_memory(machine, warp, SPACE_PARAMETER, request, response);
    case ASK_read_shared: return read_memory(machine, warp, SPACE_SHARED, request, response);
    case ASK_read_local: return read_memory(machine, warp, SPACE_LOCAL, request, response);
    case ASK_read_generic: return read_memory(machine, warp, SPACE_GENERIC, request, response);
    case ASK_read_registers: return read_bank(lane->registers[BANK_GENERAL], request, response);
    case ASK_read_predicates: return read_bank(lane->registers[BANK_PREDICATE], request, response);
    case ASK_read_uniform: return read_bank(warp->uniforms[0], request, response);
    case ASK_read_uniform_predicates: return read_bank(warp->uniforms[1], request, response);
    case ASK_write_predicates:
      memcpy(lane->registers[BANK_PREDICATE], request->payload, request->size);
      return DRIVER_OK;
    case ASK_step_warp: warp_step(warp, true); return DRIVER_OK;
    case ASK_warp_resources: {
      const uint32_t count = kernel_register_count(program_locate(&machine->code, warp->launch->pc).function);
      return respond(response, &(DriverResources){warp->launch->shared_size, MAX(count, 16)},
                     sizeof(DriverResources));
    }
    case ASK_return_addresses:
      // The driver finds no callers from new code.
      for (size_t depth = lane->pc - DEVICE_BASE < CODE_SIZE ? lane->depth : 0; depth--;)
        respond(response, &lane->returns[depth], sizeof(uint64_t));
      return DRIVER_OK;
    default: return DRIVER_NOT_SUPPORTED;
  }
}

static int list_functions(const Image *image, Response *response) {
  VEC_EACH (loaded, image->loaded)
    respond(response, &(DriverFunction){loaded->section, loaded->address}, sizeof(DriverFunction));
  return DRIVER_OK;
}

int serve_debugger(Machine *machine, const Request *request, Response *response) {
  const uint64_t *numbers = request->numbers;
  const bool was_suspended = machine->is_suspended;
  switch (request->kind) {
    case ASK_FOR_NEWS:
      return machine->events[0].count || machine->events[1].count ? DRIVER_OK : DRIVER_NO_EVENT;
    case ASK_next_event: return next_event(machine, (DriverQueue)numbers[0], response);
    case ASK_acknowledge:
      machine->owes_acknowledgement = machine->events[QUEUE_SYNCHRONOUS].count;
      return DRIVER_OK;
    case ASK_suspend:
      machine->is_suspended = true;
      return was_suspended ? DRIVER_ALREADY_SUSPENDED : DRIVER_OK;
    case ASK_resume: return resume(machine);
    case ASK_prepare_detach: machine->is_detaching = true; return DRIVER_OK;
    case ASK_finish:
      machine->debugger = 0;
      machine->events[0].count = machine->events[1].count = 0;
      return DRIVER_OK;
    case ASK_set_breakpoint: return set_breakpoint(machine, numbers[0], true);
    case ASK_clear_breakpoint: return set_breakpoint(machine, numbers[0], false);
    case ASK_report: return report(machine, response);
    case ASK_grid_info:
    case ASK_constant_bank: return describe_launch(machine, request, response);
    case ASK_read_global: return read_memory(machine, NULL, SPACE_GLOBAL, request, response);
    case ASK_read_image:
      return respond(response, machine->target.images.items[numbers[0] - 1]->bytes.data + numbers[3],
                     numbers[4]);
    case ASK_loaded_functions: return list_functions(machine->target.images.items[numbers[0] - 1], response);
    case ASK_run_warps_to: return run_warps_to(machine, (uint32_t)numbers[0], numbers[1], numbers[2]);
    default: return serve_for_warp(machine, request, response);
  }
}
