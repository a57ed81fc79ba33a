#include "backend/analysis/machine/operands.h"

#include "backend/analysis/machine/machine.h"
#include "backend/values/number.h"

static bool read_now(Machine *machine, Register where, uint32_t *value) {
  return target_read_register(machine->analyst->inspector.target, machine->thread, where, value) == KNOWN;
}

static Label value_label(Machine *machine, const Sass *sass, const Operand *operand) {
  Operand plain = *operand;
  plain.is_negated = plain.is_inverted = false;
  uint64_t wide;
  uint32_t word;
  if (operand->kind == OPERAND_MEMORY)
    return machine_address(machine, operand, &wide) ? label_format("0x%lx", wide) : (Label){"?"};
  if (sass_is(sass, "DADD DMUL DFMA DSETP") && !operand->is_predicate)
    return machine_wide_operand(machine, &plain, &wide)
               ? real_label(number_from_bits(&type_double, wide).real, true)
               : (Label){"?"};
  if (!machine_operand(machine, &plain, &word)) return (Label){"?"};
  if (sass_is(sass, "FADD FMUL FFMA FSETP FSEL FMNMX MUFU F2I") && !operand->is_predicate)
    return real_label(number_from_bits(&type_float, word).real, false);
  enum { LARGEST_IN_DECIMAL = 1 << 16 };
  return word + LARGEST_IN_DECIMAL < 2 * LARGEST_IN_DECIMAL ? label_format("%d", (int32_t)word)
                                                            : label_format("0x%x", word);
}

static void add_operand(Machine *machine, const Sass *sass, const Operand *operand, Text *text) {
  if (operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_MEMORY &&
      operand->kind != OPERAND_CONSTANT)
    return;
  const Label name = operand->kind == OPERAND_REGISTER
                         ? label_format("%s%u=", bank_prefix(operand->base.bank), operand->base.number)
                     : operand->kind == OPERAND_MEMORY ? (Label){"@"}
                                                       : (Label){"c="};
  const Label whole = label_format("%s%s ", name.text, value_label(machine, sass, operand).text);
  if (!strstr(text_string(text), whole.text)) text_add(text, whole.text);
}

char *operand_values(Analyst *analyst, Thread thread) {
  Machine machine = {analyst, thread,
                     program_locate(analyst->inspector.program, thread.warp->pc[thread.lane]), read_now,
                     false};
  const Sass *sass = sass_at(analyst, machine.code);
  Text text = {0};
  if (sass) add_operand(&machine, sass, &sass->guard, &text);
  for (size_t at = sass ? sass_result_count(sass) : 0; sass && at < sass->count; at++)
    add_operand(&machine, sass, &sass->operands[at], &text);
  text_truncate(&text, text.length - (text.length > 0));
  return text_take(&text);
}
