// Operands, and the instructions that only fetch a value.
#include "backend/analysis/machine/machine.h"

#include "backend/analysis/machine/access.h"

static bool read_constant(const Machine *machine, uint32_t bank, uint64_t offset, uint32_t *value) {
  Target *target = machine->analyst->inspector.target;
  const Thread thread = machine->thread;
  uint64_t address;
  uint32_t size;
  if (target->reads->constant_bank(target, thread, bank, &address, &size) == KNOWN &&
      offset + sizeof *value <= size &&
      target_read(target, thread, (Address){SPACE_GLOBAL, address + offset}, value, sizeof *value) == KNOWN)
    return true;
  // A dump with no memory may still have the parameters, which lie in bank 0.
  return bank == 0 &&
         target_read(target, thread, (Address){SPACE_PARAMETER, offset}, value, sizeof *value) == KNOWN;
}

// The upper half of the shared window's address. Constant bank 0 has a copy, which the target confirms.
static bool read_shared_window(const Machine *machine, uint32_t *value) {
  enum { WINDOW_COPY = 0x1c };
  return read_constant(machine, 0, WINDOW_COPY, value) &&
         access_place(machine->analyst, machine->thread, SPACE_GENERIC, (uint64_t)*value << 32).space ==
             SPACE_SHARED;
}

static bool read_special(const Machine *machine, const char *name, uint32_t *value) {
  if (strcmp(name, "SR_SWINHI") == 0) return read_shared_window(machine, value);
  const ThreadId id = thread_id(machine->thread);
  const struct {
    const char *name;
    uint32_t value;
  } specials[] = {{"SR_TID.X", id.thread.x},
                  {"SR_TID.Y", id.thread.y},
                  {"SR_TID.Z", id.thread.z},
                  {"SR_CTAID.X", id.block.x},
                  {"SR_CTAID.Y", id.block.y},
                  {"SR_CTAID.Z", id.block.z},
                  {"SR_LANEID", machine->thread.lane},
                  // It ends up in the top byte of a shared address, which is not looked at.
                  {"SR_CgaCtaId", 0}};
  for (size_t i = 0; i < COUNT_OF(specials); i++) {
    *value = specials[i].value;
    if (strcmp(specials[i].name, name) == 0) return true;
  }
  return false;
}

static bool read_symbol(const Machine *machine, uint32_t *value) {
  const CodeSection *section = machine->code.function->section;
  AUTO_FREE Fixups fixups = section_fixups(section);
  VEC_EACH (fixup, fixups) {
    if (fixup->offset / INSTRUCTION_SIZE != (machine->code.address - section->link) / INSTRUCTION_SIZE)
      continue;
    VEC_EACH (symbol, section->module->data) {
      *value = (uint32_t)((symbol->address.offset + (uint64_t)fixup->addend) >>
                          (fixup->kind == FIXUP_HIGH_HALF ? 32 : 0));
      if (strcmp(symbol->symbol, fixup->symbol) == 0) return true;
    }
  }
  return false;
}

// `part` counts words from the operand's first.
static bool read_part(Machine *machine, const Operand *operand, uint32_t part, uint32_t *value) {
  uint32_t base = 0, uniform = 0;
  switch (operand->kind) {
    case OPERAND_NUMBER: *value = (uint32_t)(part ? operand->number >> 32 : operand->number); return true;
    case OPERAND_REGISTER:
      return machine->read(machine, (Register){operand->base.bank, operand->base.number + part}, value);
    case OPERAND_SPECIAL: return !part && read_special(machine, operand->text.text, value);
    case OPERAND_SYMBOL: return read_symbol(machine, value);
    case OPERAND_CONSTANT:
      return (!operand->has_base || machine->read(machine, operand->base, &base)) &&
             (!operand->has_uniform || machine->read(machine, operand->uniform, &uniform)) &&
             read_constant(machine, operand->bank, (uint32_t)(operand->number + base + uniform + 4UL * part),
                           value);
    default: return false;
  }
}

bool machine_operand(Machine *machine, const Operand *operand, uint32_t *value) {
  if (!read_part(machine, operand, 0, value)) return false;
  if (operand->is_inverted) *value = operand->is_predicate ? !*value : ~*value;
  if (operand->is_negated) *value = 0 - *value;
  return true;
}

bool machine_wide_operand(Machine *machine, const Operand *operand, uint64_t *value) {
  uint32_t low, high;
  if (!read_part(machine, operand, 0, &low) || !read_part(machine, operand, 1, &high)) return false;
  *value = (uint64_t)high << 32 | low;
  if (operand->is_inverted) *value = ~*value;
  if (operand->is_negated) *value = 0 - *value;
  return true;
}

bool machine_guard(Machine *machine, bool *holds) {
  const Sass *sass = sass_at(machine->analyst, machine->code);
  uint32_t value;
  if (!sass || !machine_operand(machine, &sass->guard, &value)) return false;
  *holds = value;
  return true;
}

static bool read_term(Machine *machine, Register where, bool is_wide, uint64_t *value) {
  uint32_t low, high = 0;
  if (!machine->read(machine, where, &low) ||
      (is_wide && !machine->read(machine, (Register){where.bank, where.number + 1}, &high)))
    return false;
  *value = (uint64_t)high << 32 | low;
  return true;
}

bool machine_address(Machine *machine, const Operand *operand, uint64_t *address) {
  const Sass *sass = sass_at(machine->analyst, machine->code);
  const Space space = access_space(sass, operand);
  // `.E` marks an address of 64 bits, whether or not the operand says so too.
  const bool is_wide =
      (space == SPACE_GLOBAL || space == SPACE_GENERIC) && (sass_has(sass, "E") || operand->is_wide);
  uint64_t base = 0, uniform = 0;
  if ((operand->has_base && !read_term(machine, operand->base, is_wide && !operand->is_narrow, &base)) ||
      (operand->has_uniform && !read_term(machine, operand->uniform, is_wide, &uniform)))
    return false;
  *address = base * operand->scale + uniform + operand->number;
  if (!is_wide) *address = (uint32_t)*address;
  return true;
}

static bool load(Machine *machine, const Sass *sass, uint32_t part, uint32_t *value) {
  const Operand *operand = &sass->operands[1];
  const uint32_t size = MIN(sass_access_size(sass), sizeof *value);
  uint64_t address;
  *value = 0;
  machine->has_read_memory = true;
  if (operand->kind != OPERAND_MEMORY || !machine_address(machine, operand, &address)) return false;
  const Address place =
      access_place(machine->analyst, machine->thread, access_space(sass, operand), address + 4UL * part);
  if (target_read(machine->analyst->inspector.target, machine->thread, place, value, size) != KNOWN)
    return false;
  if (sass_has(sass, "S8")) *value = (*value ^ 0x80) - 0x80;
  if (sass_has(sass, "S16")) *value = (*value ^ 0x8000) - 0x8000;
  return true;
}

bool machine_result(Machine *machine, Register where, uint32_t *value) {
  const Sass *sass = sass_at(machine->analyst, machine->code);
  if (!sass || sass->count < 2) return false;
  const uint32_t part = where.number - sass->operands->base.number;
  if (sass_is(sass, "LD LDG LDS LDL")) return load(machine, sass, part, value);
  if (sass_is(sass, "MOV UMOV LDC ULDC LDCU S2R S2UR CS2R R2UR"))
    return !sass->operands->is_predicate && sass_access_size(sass) >= sizeof *value &&
           read_part(machine, &sass->operands[1], part, value);
  return machine_compute(machine, sass, where, value);
}
