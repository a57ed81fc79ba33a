// Runs a warp's instructions. Lanes that are furthest behind go first, so that they meet again after a
// branch. What the interpreter cannot work out, such as a product of matrices, becomes a NaN.
#include "backend/base/file.h"
#include "backend/isa/atomic.h"
#include "backend/isa/decode.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/listing.h"
#include "backend/symbols/nvdisasm.h"
#include "tests/model/machine.h"

enum { UNKNOWN_RESULT = 0x7fffffff, SM_VERSION = 90 };

static uint32_t *register_at(ModelWarp *warp, uint32_t lane, Register where) {
  if (where.bank >= BANK_UNIFORM) return &warp->uniforms[where.bank - BANK_UNIFORM][where.number];
  return &warp->lanes[lane].registers[where.bank][where.number];
}

static bool read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  *value = *register_at((ModelWarp *)state, lane, where);
  return true;
}

static bool read_special(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  const ModelWarp *warp = (const ModelWarp *)state;
  *value = 0;
  if (special == SPECIAL_THREAD_X) *value = warp->first_thread + lane;
  if (special == SPECIAL_BLOCK_X) *value = warp->block->number;
  if (special == SPECIAL_SHARED_WINDOW) *value = SHARED_WINDOW >> 32;
  return true;
}

static uint8_t *access_memory(ModelWarp *warp, uint32_t lane, Address address, uint32_t size) {
  uint8_t *bytes = memory_at(warp->machine, warp, lane, address, size);
  if (bytes && address.offset % size == 0) return bytes;
  if (!warp->machine->error)
    complain("A bad %s address, 0x%lx, at 0x%lx.", space_name(address.space), address.offset,
             warp->lanes[lane].pc);
  warp->machine->error = CUDA_BAD_ADDRESS;
  return NULL;
}

static bool read_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  const uint8_t *found = access_memory((ModelWarp *)state, lane, address, size);
  return found && memcpy(bytes, found, size);
}

static bool read_constant(WarpState *state, uint32_t bank, uint32_t offset, uint32_t size, uint8_t *bytes) {
  return !bank && read_memory(state, 0, (Address){SPACE_PARAMETER, offset}, size, bytes);
}

void warp_start(ModelWarp *warp) {
  warp->state = (WarpState){.read_register = read_register,
                            .read_special = read_special,
                            .read_constant = read_constant,
                            .read_memory = read_memory};
  warp->valid = (LaneMask)low_bits(MIN(warp->launch->threads - warp->first_thread, WARP_SIZE));
  EACH_LANE (lane, warp->valid) warp->lanes[lane].pc = warp->launch->pc;
}

// Fetching

static bool is_new_code(uint64_t pc) { return pc - DEVICE_BASE >= CODE_SIZE; }

static Encoding fetch(const Machine *machine, uint64_t pc) {
  Encoding bits = 0;
  if (pc - DEVICE_BASE < MEMORY_SIZE)
    memcpy(&bits, (is_new_code(pc) ? machine->memory : machine->cached_code) + (pc - DEVICE_BASE),
           sizeof bits);
  return bits;
}

Encoding original_bits(const Machine *machine, uint64_t pc) {
  return code_bits(program_locate(&machine->code, pc));
}

static uint64_t decoded_key(uint64_t pc, Encoding bits) {
  return hash_with(hash_with(hash_with(0, pc), (uint64_t)bits), (uint64_t)(bits >> 64));
}

static Instruction *remember(Machine *machine, uint64_t pc, Encoding bits) {
  index_put(&machine->decoded_index, decoded_key(pc, bits), machine->decoded.count);
  VEC_PUSH(machine->decoded, xcalloc(1, sizeof(Instruction)));
  return machine->decoded.items[machine->decoded.count - 1];
}

static void decode_text(Machine *machine, uint64_t pc, Encoding bits, const char *text) {
  const Flow flow = encoding_flow(bits, opcode_with_code(encoding_code(bits)), pc, SM_VERSION);
  *remember(machine, pc, bits) = instruction_decode(
      &(InstructionSource){.text = text, .bits = bits, .sm_version = SM_VERSION, .flow = flow});
}

// nvdisasm reads all that was copied with it, so it is not gputui that says what the bits mean.
static void decode_new_code(Machine *machine, uint64_t pc) {
  uint64_t end = UINT64_MAX;
  VEC_EACH (copy_end, machine->copy_ends)
    if (*copy_end > pc) end = MIN(end, *copy_end);
  const CodeSection section = {.module = &(Module){.sm_version = SM_VERSION},
                               .code = {machine->memory + (pc - DEVICE_BASE), end - pc}};
  AUTO_FREE Text output = {0};
  Error error = {.message = "Nothing was copied there."};
  if (end == UINT64_MAX || !nvdisasm_cached(&section, &(Progress){.activity = NULL}, &output, &error)) {
    complain("No code at 0x%lx. %s", pc, error.message);
    return;
  }
  for (char *cursor = output.data, *line; (line = next_line(&cursor));) {
    if (!starts_with(skip_spaces(line), "/*") || !strchr(line, ';')) continue;
    *strchr(line, ';') = '\0';
    const uint64_t at = pc + strtoull(skip_spaces(line) + 2, NULL, 16);
    decode_text(machine, at, fetch(machine, at), trim(strstr(line, "*/") + 2));
  }
}

static void decode_original(Machine *machine, uint64_t pc, Encoding bits) {
  const Code code = program_locate(&machine->code, pc);
  Error error;
  if (!listing_of(code.function->section, NULL, &(Progress){.activity = NULL}, &error)) abort();
  Instruction *instruction = remember(machine, pc, bits);
  listing_decode(code, instruction);
  const Fixup *fixup = listing_row(code)->fixup;
  if (instruction->flow.target) instruction->flow.target += pc - code.address;
  VEC_EACH (callee, code_module(code)->functions)
    if (fixup && instruction->flow.kind == FLOW_CALL && same_text(callee->symbol, fixup->symbol))
      instruction->flow.target = code_pc((Code){callee, callee->start});
}

// NULL if it is no instruction.
static const Instruction *decode(Machine *machine, uint64_t pc, Encoding bits) {
  size_t at;
  if (!index_find(&machine->decoded_index, decoded_key(pc, bits), &at)) {
    if (is_new_code(pc))
      decode_new_code(machine, pc);
    else if (bits == original_bits(machine, pc))
      decode_original(machine, pc, bits);
    else
      decode_text(machine, pc, bits, "BRA 0x0");
  }
  return index_find(&machine->decoded_index, decoded_key(pc, bits), &at) ? machine->decoded.items[at] : NULL;
}

// Running

LaneMask warp_next(const ModelWarp *warp) {
  const LaneMask among = warp->detoured ? warp->detoured : warp->valid & ~warp->waiting;
  const ModelLane *last = NULL;
  LaneMask lanes = 0;
  EACH_LANE (lane, among) {
    const ModelLane *own = &warp->lanes[lane];
    const int order = !last                       ? -1
                      : own->depth != last->depth ? COMPARE(last->depth, own->depth)
                                                  : COMPARE(own->pc, last->pc);
    if (order < 0) lanes = 0, last = own;
    if (order <= 0) lanes |= lane_bit(lane);
  }
  return lanes;
}

static void store(ModelWarp *warp, const Instruction *instruction, uint32_t lane, Effects *effects) {
  const Store *made = &effects->store;
  if (made->kind == STORE_NONE || made->kind == STORE_ANYWHERE) return;
  uint8_t *bytes = access_memory(warp, lane, made->address, made->size);
  if (!bytes) return;
  if (made->kind == STORE_KNOWN) {
    memcpy(bytes, made->bytes, made->size);
    return;
  }
  const Operand *result =
      instruction->result_count ? &instruction->operands[instruction->result_count - 1] : NULL;
  for (uint32_t word = 0; result && result->kind == OPERAND_REGISTER && word < result->width; word++) {
    effects->writes[effects->write_count].where = (Register){BANK_GENERAL, result->base.number + word};
    memcpy(&effects->writes[effects->write_count++].value, bytes + word * sizeof(uint32_t), sizeof(uint32_t));
  }
  if (!interpret_atomic(instruction, &warp->state, lane, bytes))
    complain("An unknown atomic: %s.", instruction->name.text);
}

static void compute(ModelWarp *warp, const Instruction *instruction, LaneMask lanes) {
  Effects effects[WARP_SIZE];
  EACH_LANE (lane, lanes) {
    bool runs = false;
    interpret_guard(instruction, &warp->state, lane, &runs);
    if (!runs) lanes &= ~lane_bit(lane);
    if (runs) interpret(instruction, &warp->state, lane, &effects[lane]);
    if (runs) store(warp, instruction, lane, &effects[lane]);
  }
  EACH_LANE (lane, lanes) {
    EACH_REGISTER (where, &instruction->writes) {
      uint32_t value = bank_is_predicate(where.bank) ? 1 : UNKNOWN_RESULT;
      effects_value(&effects[lane], where, &value);
      *register_at(warp, lane, where) = value;
    }
  }
}

static void jump(ModelWarp *warp, const Instruction *instruction, uint32_t number) {
  ModelLane *lane = &warp->lanes[number];
  bool is_taken = false;
  if (!interpret_jump(instruction, &warp->state, number, &is_taken))
    complain("An unknown jump: %s.", instruction->name.text);
  if (!is_taken) return;
  const FlowKind kind = instruction->flow.kind;
  // The driver fills that in as it loads the code.
  if (instruction_operation(instruction) == OPERATION_ABSOLUTE_CALL)
    memcpy(&lane->registers[BANK_GENERAL][RETURN_ADDRESS_PAIR], &lane->pc, sizeof lane->pc);
  if (kind == FLOW_CALL) lane->returns[lane->depth++] = lane->pc;
  lane->pc = kind == FLOW_RETURN ? lane->returns[--lane->depth] : instruction->flow.target;
  if (kind == FLOW_EXIT) warp->valid &= ~lane_bit(number);
}

static void open_barrier(ModelWarp *any) {
  ModelWarp *const first = any->machine->warps[0], *const end = first + (size_t)MODEL_SMS * MODEL_WARPS;
  for (const ModelWarp *warp = first; warp < end; warp++)
    if (warp->launch && warp->block == any->block && warp->valid & ~warp->waiting) return;
  for (ModelWarp *warp = first; warp < end; warp++)
    if (warp->launch && warp->block == any->block) warp->waiting = 0;
}

static void retire(ModelWarp *warp) {
  open_barrier(warp);
  warp->launch->resident--;
  warp->launch = NULL;
  if (!--warp->block->warps) free(warp->block);
}

static void follow_detour(ModelWarp *warp, LaneMask lanes, uint64_t from) {
  LaneMask detoured = 0;
  const uint64_t first = warp->lanes[next_lane(lanes, 0)].pc;
  EACH_LANE (lane, lanes & warp->valid) {
    if (is_new_code(warp->lanes[lane].pc)) detoured |= lane_bit(lane);
    if (is_new_code(from) && warp->lanes[lane].pc != first)
      complain("New code has split a warp, at 0x%lx.", from);
  }
  if (detoured && !warp->detoured) warp->site_bits = original_bits(warp->machine, from);
  warp->detoured = detoured;
}

static void run(ModelWarp *warp, const Instruction *instruction, LaneMask lanes) {
  const FlowKind kind = instruction->flow.kind;
  warp->state.active = lanes;
  if (kind == FLOW_PLAIN) compute(warp, instruction, lanes);
  EACH_LANE (lane, lanes) {
    warp->lanes[lane].pc += INSTRUCTION_SIZE;
    if (kind >= FLOW_BRANCH && kind <= FLOW_EXIT) jump(warp, instruction, lane);
  }
  if (same_text(instruction->name.text, "NANOSLEEP")) warp->wakes_ms = now_ms() + 2;
  if (kind != FLOW_BARRIER) return;
  warp->waiting |= lanes;
  open_barrier(warp);
}

void warp_step(ModelWarp *warp, bool passes_trap) {
  enum { SCHEDULE_AT = 105 };
  Machine *machine = warp->machine;
  const LaneMask lanes = warp_next(warp);
  if (!lanes) return;
  const uint64_t pc = warp->lanes[next_lane(lanes, 0)].pc;
  const bool has_trap = addresses_contain(&machine->breakpoints, pc);
  warp->is_trapped = has_trap && !passes_trap;
  if (warp->is_trapped) return;
  const Encoding bits = has_trap ? original_bits(machine, pc) : fetch(machine, pc);
  const Instruction *instruction = decode(machine, pc, bits);
  if (!instruction) machine->error = CUDA_BAD_ADDRESS;
  if (instruction) {
    const bool is_moved = !((bits ^ warp->site_bits) << (128 - SCHEDULE_AT));
    check_hazards(warp, instruction, bits, is_new_code(pc) && !is_moved, pc);
    run(warp, instruction, lanes);
    follow_detour(warp, lanes, pc);
  }
  if (!warp->valid || machine->error) retire(warp);
}
