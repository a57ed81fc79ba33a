// The model's memory, and how it starts blocks and takes turns among warps.
#include "tests/model/machine.h"

#include <stdio.h>
#include <unistd.h>

#include "backend/base/progress.h"

Machine *machine_create(int program) {
  Machine *machine = xcalloc(1, sizeof *machine);
  machine->program = program;
  machine->memory = xcalloc(MEMORY_SIZE, 1);
  machine->cached_code = xcalloc(CODE_SIZE, 1);
  machine->memory_used = CODE_SIZE;
  return machine;
}

void complain(const char *format, ...) {
  AUTO_FREE char *path = xformat("%s/complaints", getenv("MODEL_FOLDER"));
  FILE *file = fopen(path, "ae");
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *text = xvformat(format, arguments);
  va_end(arguments);
  if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file)) abort();
}

int respond(Response *response, const void *bytes, size_t size) {
  if (size) memcpy(response->payload + response->size, bytes, size);
  response->size += (uint32_t)size;
  return 0;
}

void announce(Machine *machine, DriverQueue queue, DriverEvent event) {
  if (!machine->debugger) return;
  VEC_PUSH(machine->events[queue], event);
  machine->owes_acknowledgement |= queue == QUEUE_SYNCHRONOUS;
}

// As with the real driver, small buffers lie side by side.
uint64_t allocate(Machine *machine, uint64_t size) {
  enum { ALIGNMENT = 512 };
  const uint64_t address = DEVICE_BASE + machine->memory_used;
  machine->memory_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (machine->memory_used > MEMORY_SIZE) abort();
  return address;
}

static uint8_t *within(uint8_t *bytes, uint64_t start, uint64_t length, uint64_t address, uint64_t size) {
  return address - start < length && size <= length - (address - start) ? bytes + (address - start) : NULL;
}

uint8_t *memory_at(Machine *machine, ModelWarp *warp, uint32_t lane, Address address, uint64_t size) {
  if (address.space == SPACE_GENERIC && address.offset - SHARED_WINDOW < WINDOW_SIZE)
    address = (Address){SPACE_SHARED, address.offset - SHARED_WINDOW};
  if (address.space == SPACE_GENERIC && address.offset - LOCAL_WINDOW < WINDOW_SIZE)
    address = (Address){SPACE_LOCAL, address.offset - LOCAL_WINDOW};
  if (address.space == SPACE_SHARED) return within(warp->block->shared, 0, SHARED_SIZE, address.offset, size);
  if (address.space == SPACE_LOCAL)
    return within(warp->lanes[lane].stack, STACK_TOP - MODEL_STACK_SIZE, MODEL_STACK_SIZE, address.offset,
                  size);
  if (address.space == SPACE_PARAMETER) address.offset += warp->launch->bank;
  uint8_t *bytes = within(machine->memory, DEVICE_BASE, MEMORY_SIZE, address.offset, size);
  return bytes
             ? bytes
             : within(machine->host_memory, machine->host_address, machine->host_size, address.offset, size);
}

void empty_caches(Machine *machine) {
  AUTO_FREE char *quirk = xformat("%s/keeps-old-code", getenv("MODEL_FOLDER"));
  if (access(quirk, F_OK) != 0) memcpy(machine->cached_code, machine->memory, machine->code_used);
}

static bool start_block(Machine *machine, ModelLaunch *launch, ModelWarp *slots) {
  uint32_t needed = (launch->threads + WARP_SIZE - 1) / WARP_SIZE, free_slots = 0;
  for (const ModelWarp *warp = slots; warp < slots + MODEL_WARPS; warp++) free_slots += !warp->launch;
  if (free_slots < needed) return false;
  ModelBlock *block = xcalloc(1, sizeof *block);
  block->number = launch->started++;
  for (ModelWarp *warp = slots; block->warps < needed; warp++) {
    if (warp->launch) continue;
    *warp = (ModelWarp){
        .machine = machine, .launch = launch, .block = block, .first_thread = block->warps++ * WARP_SIZE};
    warp_start(warp);
    launch->resident++;
  }
  return true;
}

static bool is_first_of_stream(const Machine *machine, size_t at) {
  for (size_t earlier = 0; earlier < at; earlier++)
    if (machine->launches.items[earlier]->stream == machine->launches.items[at]->stream) return false;
  return true;
}

static void start_blocks(Machine *machine) {
  for (size_t at = machine->launches.count; at--;) {
    ModelLaunch *launch = machine->launches.items[at];
    if (launch->resident || (launch->started < launch->blocks && !machine->error)) continue;
    free(launch);
    VEC_REMOVE(machine->launches, at);
  }
  for (size_t at = 0; at < machine->launches.count; at++) {
    ModelLaunch *launch = machine->launches.items[at];
    for (uint32_t turn = 0; is_first_of_stream(machine, at) && turn < MODEL_SMS * MODEL_WARPS &&
                            launch->started < launch->blocks;
         turn++)
      start_block(machine, launch, machine->warps[turn % MODEL_SMS]);
  }
}

// A turn has an odd length, so that a stop finds warps anywhere.
static bool take_turn(ModelWarp *warp, int64_t now) {
  enum { TURN = 23 };
  int steps = 0;
  for (; steps < TURN && warp->launch && !warp->is_trapped && warp->wakes_ms <= now && warp_next(warp);
       steps++)
    warp_step(warp, false);
  return steps;
}

bool machine_run(Machine *machine) {
  if (machine->is_suspended || !machine->launches.count) return false;
  start_blocks(machine);
  bool has_moved = false, has_trapped = false;
  const int64_t now = now_ms();
  for (size_t at = 0; at < (size_t)MODEL_SMS * MODEL_WARPS; at++) {
    ModelWarp *warp = &machine->warps[at % MODEL_SMS][at / MODEL_SMS];
    has_moved |= take_turn(warp, now);
    has_trapped |= warp->launch && warp->is_trapped;
  }
  if (has_trapped && !machine->debugger) complain("A breakpoint was left with no debugger.");
  machine->is_suspended = has_trapped;
  if (has_trapped) announce(machine, QUEUE_ASYNCHRONOUS, (DriverEvent){.kind = EVENT_SUSPENDED});
  return has_moved;
}
