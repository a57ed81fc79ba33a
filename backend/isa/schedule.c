#include "backend/isa/schedule.h"

enum { STALL_AT = 105, WRITTEN_AT = 110, READ_AT = 113, WAITS_AT = 116, SCHEDULE_END = 126 };

Schedule schedule_of(Encoding bits) {
  return (Schedule){.stall = (uint32_t)encoding_field(bits, STALL_AT, 4),
                    .until_written = (uint32_t)encoding_field(bits, WRITTEN_AT, 3),
                    .until_read = (uint32_t)encoding_field(bits, READ_AT, 3),
                    .waits = (Scoreboards)encoding_field(bits, WAITS_AT, SCOREBOARD_COUNT)};
}

Encoding with_schedule(Encoding bits, Schedule schedule) {
  bits = encoding_with(bits, STALL_AT, SCHEDULE_END - STALL_AT, schedule.stall);
  bits = encoding_with(bits, WRITTEN_AT, 3, schedule.until_written);
  bits = encoding_with(bits, READ_AT, 3, schedule.until_read);
  return encoding_with(bits, WAITS_AT, SCOREBOARD_COUNT, schedule.waits);
}

static bool has_wide_float(const Instruction *instruction) {
  for (size_t at = 0; at < instruction->count; at++)
    if (instruction->operands[at].type == DATA_F64) return true;
  return false;
}

// One of a run of slow instructions may have no scoreboard, and rely on that of the last.
bool instruction_is_prompt(const Instruction *instruction, Encoding bits) {
  const Schedule schedule = schedule_of(bits);
  if (schedule.until_written != NO_SCOREBOARD || schedule.until_read != NO_SCOREBOARD) return false;
  const Operation operation = instruction_operation(instruction);
  const bool is_arithmetic = operation >= OPERATION_NOTHING && operation <= OPERATION_FLOAT_EXTREME;
  const bool is_light = operation == OPERATION_PACK_FLOATS || operation == OPERATION_VOTE;
  const bool is_jump = instruction->opcode && instruction->opcode->flow;
  return is_jump || is_light || (is_arithmetic && !has_wide_float(instruction));
}

bool instruction_can_be_moved(const Instruction *instruction) {
  const Operation operation = instruction_operation(instruction);
  return instruction->flow.kind == FLOW_PLAIN && operation >= OPERATION_NOTHING &&
         operation <= OPERATION_STORE;
}

bool instruction_is_on_tensor_core(const Instruction *instruction) {
  return instruction->opcode && *instruction->opcode->signature == 'C';
}

// The first type that is named is that of the result.
DataType tensor_core_input_type(const Instruction *instruction) {
  DataType type = instruction->modifiers.types[1];
  if (!type) type = instruction->opcode->type ? instruction->opcode->type : DATA_F16;
  if (type == DATA_TF32) return DATA_F32;
  return data_is_float(type) && data_size(type) > 1 ? type : DATA_NONE;
}

uint32_t instruction_new_register_count(const Instruction *instruction) {
  if (!same_text(instruction->name.text, "USETMAXREG") || !instruction->count) return 0;
  return (uint32_t)instruction->operands[instruction->count - 1].number;
}
