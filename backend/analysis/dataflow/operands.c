#include "backend/analysis/dataflow/operands.h"

#include "backend/analysis/dataflow/warp_view.h"
#include "backend/values/number.h"

static Label value_label(WarpView *view, const Operand *operand) {
  enum { LARGEST_IN_DECIMAL = 1 << 16 };
  // Of any other that takes several registers, the first is shown.
  Operand shown = *operand;
  if (operand->kind != OPERAND_MEMORY && operand->type != DATA_F64) shown.width = 1;
  uint64_t bits;
  if (!interpret_operand(&shown, &view->state, view->any.lane, &bits)) return (Label){"?"};

  if (operand->kind == OPERAND_MEMORY) return label_format("0x%lx", bits);
  if (operand->type == DATA_F64) return real_label(number_from_bits(&type_double, bits).real, true);
  if (operand->type == DATA_F32) return real_label(number_from_bits(&type_float, bits).real, false);
  const int32_t word = (int32_t)bits;
  if (word >= -LARGEST_IN_DECIMAL && word < LARGEST_IN_DECIMAL) return label_format("%d", word);
  return label_format("0x%lx", bits);
}

static void add_operand(WarpView *view, const Operand *operand, Text *text) {
  Label name;
  switch (operand->kind) {
    case OPERAND_REGISTER:
      name = label_format("%s%u=", bank_prefix(operand->base.bank), operand->base.number);
      break;
    case OPERAND_MEMORY: name = (Label){"@"}; break;
    case OPERAND_CONSTANT: name = (Label){"c="}; break;
    default: return;
  }
  const Label whole = label_format("%s%s ", name.text, value_label(view, operand).text);
  if (!strstr(text_string(text), whole.text)) text_add(text, whole.text);
}

char *operand_values(CodeAnalysis *analysis, Thread thread) {
  const Code code = program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]);
  const Instruction *instruction = instruction_at(analysis, code);
  Text text = {0};
  // Without its row of the table, it is not known which operands it uses, or how wide an address is.
  if (!instruction || !instruction->opcode) return text_take(&text);

  WarpView view = warp_view(analysis, thread, code);
  add_operand(&view, &instruction->guard, &text);
  for (size_t at = instruction->result_count; at < instruction->count; at++)
    add_operand(&view, &instruction->operands[at], &text);
  if (text.length) text_truncate(&text, text.length - 1);
  return text_take(&text);
}
