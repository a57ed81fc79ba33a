#include "backend/analysis/history/step_words.h"

#include "backend/analysis/explain/naming.h"
#include "backend/values/format.h"

typedef struct {
  const Recall *recall;
  const EvalContext *context;
  const HistorySteps *steps;
  const HistoryStep *step;
} Writing;

static Label register_name(Register where) {
  return label_format("%s%u", bank_prefix(where.bank), where.number);
}

static const char *special_name(Special special) {
  static const char *const names[] = {
      [SPECIAL_THREAD_X] = "threadIdx.x", [SPECIAL_THREAD_Y] = "threadIdx.y",
      [SPECIAL_THREAD_Z] = "threadIdx.z", [SPECIAL_BLOCK_X] = "blockIdx.x",
      [SPECIAL_BLOCK_Y] = "blockIdx.y",   [SPECIAL_BLOCK_Z] = "blockIdx.z",
      [SPECIAL_LANE] = "$lane",           [SPECIAL_RANK_IN_CLUSTER] = "(its rank in the cluster)"};
  return special < COUNT_OF(names) && names[special] ? names[special] : "(a special register)";
}

// A parameter of 64 bits, or a member of one, is often used a word at a time.
static Name parameter_name(const Writing *writing, const Operand *constant, bool is_wide) {
  if (constant->bank) return (Name){""};
  return name_parameter_at(writing->recall->analysis, writing->recall->thread, (uint32_t)constant->number,
                           is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

// Whether the step has the lower word of a parameter of 64 bits, or of a pointer in one.
static bool is_part_of_wide_parameter(const Writing *writing, const HistoryStep *step) {
  const Operand *constant = &step->definition.word;
  if (step->end != TRAIL_AT_SOURCE || constant->kind != OPERAND_CONSTANT || constant->bank ||
      step->used.width != 1)
    return false;
  const Function *kernel =
      program_locate(writing->context->stack->inspector.program, writing->recall->thread.grid->entry)
          .function;
  AUTO_FREE const KernelParameters parameters = kernel ? kernel_parameters(kernel) : (KernelParameters){0};
  const Name whole = parameter_name(writing, constant, true);
  VEC_EACH (parameter, parameters)
    if (parameter->offset == constant->number && parameter->size == sizeof(uint64_t))
      return !strchr(whole.text, '.');
  return step->is_lower_half && *whole.text;
}

// Bank 0 has the launch's sizes before its parameters.
static const char *constant_name(const Writing *writing, const HistoryStep *step) {
  static const char *const sizes[] = {"blockDim.x", "blockDim.y", "blockDim.z",
                                      "gridDim.x",  "gridDim.y",  "gridDim.z"};
  enum { SIZES_FROM_SM_100 = 0x360 };
  const Operand *constant = &step->definition.word;
  Arena *arena = writing->context->arena;
  const uint64_t first = code_module(step->used_at.code)->sm_version >= 100 ? SIZES_FROM_SM_100 : 0;
  const uint64_t word = (constant->number - first) / sizeof(uint32_t);
  if (!constant->bank && word < COUNT_OF(sizes)) return sizes[word];
  const Name name =
      parameter_name(writing, constant, step->used.width == 2 || is_part_of_wide_parameter(writing, step));
  return *name.text ? arena_strdup(arena, name.text)
                    : arena_format(arena, "c[%u][0x%lx]", constant->bank, constant->number);
}

static const char *value_text(const Writing *writing, const HistoryStep *step, uint64_t bits) {
  Arena *arena = writing->context->arena;
  if (step->is_lower_half) return arena_format(arena, "0x…%08x", (uint32_t)bits);
  if (step->is_address) return arena_format(arena, "0x%lx", bits);
  const Value value = value_of_bytes(writing->context, step->type, &bits);
  return format_value(writing->context, value, (Format){.most_scalars = 2}).text;
}

// What the step above calls it.
static const char *step_name(const Writing *writing, const HistoryStep *step) {
  const Operand *source = &step->definition.word;
  if (step->end == TRAIL_AT_SOURCE && source->kind == OPERAND_SPECIAL) return special_name(source->special);
  if (step->end == TRAIL_AT_SOURCE && source->kind == OPERAND_CONSTANT) return constant_name(writing, step);
  if (step->end == TRAIL_AT_SOURCE && step->is_known && step->depth)
    return value_text(writing, step, step->bits);
  if (step->used.kind != OPERAND_REGISTER) return "(a constant)";
  return arena_strdup(writing->context->arena, register_name(step->used.base).text);
}

static bool is_same_source(const Operand *a, const Operand *b) {
  if (a->kind != b->kind) return false;
  if (a->kind == OPERAND_REGISTER) return a->base.bank == b->base.bank && a->base.number == b->base.number;
  return a->kind == OPERAND_SPECIAL ? a->special == b->special : a->bank == b->bank && a->number == b->number;
}

static const char *operand_text(const Writing *writing, const Operand *operand) {
  Arena *arena = writing->context->arena;
  const HistoryStep *end = writing->steps->items + writing->steps->count;
  for (const HistoryStep *source = writing->step + 1; source < end && source->depth > writing->step->depth;
       source++)
    if (source->depth == writing->step->depth + 1 && is_same_source(&source->used, operand))
      return step_name(writing, source);
  if (operand->kind == OPERAND_REGISTER) return arena_strdup(arena, register_name(operand->base).text);
  if (operand->kind != OPERAND_NUMBER) return "…";
  if (data_element(operand->type) == DATA_F32)
    return arena_strdup(arena, real_label(number_from_bits(&type_float, operand->number).real, false).text);
  if (operand->type == DATA_F64)
    return arena_strdup(arena, real_label(number_from_bits(&type_double, operand->number).real, true).text);
  enum { LARGEST_DECIMAL = 1 << 20 };
  const int32_t number = (int32_t)operand->number;
  return labs(number) < LARGEST_DECIMAL ? arena_format(arena, "%d", number)
                                        : arena_format(arena, "0x%lx", operand->number);
}

static const char *signed_text(const Writing *writing, const Operand *operand) {
  const char *bars = operand->is_absolute ? "|" : "", *sign = operand->is_negated ? "-" : "";
  if (operand->is_inverted) sign = operand->is_predicate ? "!" : "~";
  return arena_format(writing->context->arena, "%s%s%s%s", sign, bars, operand_text(writing, operand), bars);
}

static void add_sign(Text *text, bool is_first, bool is_negative) {
  if (is_first)
    text_add(text, is_negative ? "-" : "");
  else
    text_add(text, is_negative ? " - " : " + ");
}

static void add_sum(const Writing *writing, const Sum *sum, Text *text) {
  for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
    add_sign(text, addend == sum->addends, addend->scale < 0);
    if (addend->kind == ADDEND_UPPER) text_add(text, "the upper word of ");
    if (addend->kind != ADDEND_UPPER && labs(addend->scale) != 1)
      text_printf(text, "%ld × ", labs(addend->scale));
    text_add(text, operand_text(writing, &addend->word));
    if (addend->kind == ADDEND_PRODUCT) text_printf(text, " × %s", operand_text(writing, &addend->factor));
  }
  if (sum->has_carry) text_add(text, sum->count ? " + a carry" : "a carry");
  const bool is_alone = !sum->count && !sum->has_carry;
  if (!sum->constant && !is_alone) return;
  add_sign(text, is_alone, sum->constant < 0);
  text_printf(text, "%ld", labs(sum->constant));
}

static void add_address(const Writing *writing, const Operand *address, Text *text) {
  const Operand base = register_operand(address->base), uniform = register_operand(address->uniform);
  if (address->has_base && address->scale > 1) text_printf(text, "%u × ", address->scale);
  if (address->has_base) text_add(text, operand_text(writing, &base));
  if (address->has_uniform)
    text_printf(text, "%s%s", address->has_base ? " + " : "", operand_text(writing, &uniform));
  const bool is_alone = !address->has_base && !address->has_uniform;
  if (!address->number && !is_alone) return;
  add_sign(text, is_alone, (int64_t)address->number < 0);
  text_printf(text, "%ld", labs((int64_t)address->number));
}

static void add_load(const Writing *writing, const Operand *address, Text *text) {
  const Definition *load = &writing->step->definition;
  const Thread thread = writing->recall->thread;
  LaneMask sure;
  const Access access = backtrack_access(writing->recall->analysis, load->at.code, address, thread,
                                         lane_bit(thread.lane), &sure);
  // That is the load's latest round, which is this step's only if the addresses agree.
  const Recalled own = recall_operand(writing->recall, &load->at, address);
  const LaneAccess *latest = &access.lanes[thread.lane];
  const Naming naming = own.is_known && lane_has_address(latest) && latest->raw == own.value
                            ? name_address(writing->recall->analysis, thread, &access, NULL)
                            : (Naming){0};
  if (*naming.element.text) text_printf(text, "%s, ", naming.element.text);
  text_add(text, address->access == ACCESS_LOAD ? "loaded from " : "the old value at ");
  add_address(writing, address, text);
}

// NULL unless it is a function of its first two sources that C has a sign for.
static const char *logic_sign(const Instruction *instruction) {
  enum { TABLE_SOURCE = 3, AND = 0xc0, OR = 0xfc, XOR = 0x3c };
  switch (instruction_source(instruction, TABLE_SOURCE)->number) {
    case AND: return "&";
    case OR: return "|";
    case XOR: return "^";
    default: return NULL;
  }
}

static void add_comparison(const Instruction *instruction, const char *const *sources, Text *text) {
  static const char *const signs[] = {"never", "<", "==", "<=", ">", "!=", ">=", "<=>"};
  const Operand *other = instruction_source(instruction, 2);
  text_printf(text, "(%s %s %s", sources[0], signs[instruction->modifiers.comparison & ~(uint32_t)ORDER_NONE],
              sources[1]);
  if (other->kind == OPERAND_REGISTER)
    text_printf(text, " %s %s", instruction_has(instruction, MODIFIER_AND) ? "&&" : "||", sources[2]);
  text_add(text, ")");
}

// Others have a second result, an upper word, or a rule for NaNs, that only the instruction's own text tells
// of.
static bool is_plain_comparison(const Definition *definition) {
  const Instruction *instruction = definition->instruction;
  const Operation operation = instruction_operation(instruction);
  const Operand *other = instruction_source(instruction, 2);
  const bool is_and = instruction_has(instruction, MODIFIER_AND);
  const bool is_joined_plainly = other->kind == OPERAND_REGISTER
                                     ? is_and || instruction_has(instruction, MODIFIER_OR)
                                     : is_and != other->is_inverted;
  return (operation == OPERATION_COMPARE || operation == OPERATION_FLOAT_COMPARE) &&
         instruction->operands[0].is_predicate &&
         instruction->operands[0].base.number == definition->word.base.number && is_joined_plainly &&
         !instruction_has(instruction, MODIFIER_UPPER_HALF) &&
         !(instruction->modifiers.comparison & ORDER_NONE) && !instruction->modifiers.types[0];
}

static void add_operation(const Writing *writing, Text *text) {
  const Instruction *instruction = writing->step->definition.instruction;
  const Operation operation = instruction_operation(instruction);
  const size_t count = instruction->count - instruction->result_count;
  const char *sources[MOST_OPERANDS] = {"", "", ""};
  for (size_t at = 0; at < count; at++)
    sources[at] = signed_text(writing, instruction_source(instruction, at));
  if (operation == OPERATION_FLOAT_ADD && count == 2)
    text_printf(text, "%s + %s", sources[0], sources[1]);
  else if (operation == OPERATION_FLOAT_MULTIPLY && count == 2 && !instruction->modifiers.scale)
    text_printf(text, "%s × %s", sources[0], sources[1]);
  else if (operation == OPERATION_FLOAT_MULTIPLY_ADD && count == 3)
    text_printf(text, "%s × %s + %s", sources[0], sources[1], sources[2]);
  else if (operation == OPERATION_CHECK_DIVISION)
    text_printf(text, "%s / %s", sources[0], sources[1]);
  else if (operation == OPERATION_LOGIC && !writing->step->used.is_predicate && logic_sign(instruction))
    text_printf(text, "%s %s %s", sources[0], logic_sign(instruction), sources[1]);
  else if (operation == OPERATION_SELECT || operation == OPERATION_FLOAT_SELECT)
    text_printf(text, "%s ? %s : %s", sources[2], sources[0], sources[1]);
  else if (is_plain_comparison(&writing->step->definition))
    add_comparison(instruction, sources, text);
  else
    text_printf(text, "`%s`", listing_row(writing->step->definition.at.code)->text);
}

static const char *formula_text(const Writing *writing) {
  const HistoryStep *step = writing->step;
  const Definition *definition = &step->definition;
  Text text = {0};
  Sum sum;
  if (step->used.kind == OPERAND_MEMORY) {
    text_add(&text, "the address = ");
    add_address(writing, &step->used, &text);
  } else if (step->end != TRAIL_GOES_ON) {
    text_add(&text, step_name(writing, step));
  } else {
    text_printf(&text, "%s = ", step_name(writing, step));
    if (instruction_access(definition->instruction, 0))
      add_load(writing, instruction_access(definition->instruction, 0), &text);
    else if (definition_sum(definition, &sum))
      add_sum(writing, &sum, &text);
    else
      add_operation(writing, &text);
  }
  AUTO_FREE char *whole = text_take(&text);
  return arena_strdup(writing->context->arena, whole);
}

static SourceLine own_line(const Writing *writing, Code code) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  if (!places.count) return (SourceLine){0};
  return place_line(
      &places.items[own_level(writing->context->stack->inspector.sources, places.items, places.count)]);
}

static const char *fork_remark(const Writing *writing) {
  enum { MOST_LINES = 4 };
  const Definition *several = &writing->step->definition;
  AUTO_FREE Codes writers = {0};
  AUTO_FREE Addresses lines = {0};
  bool reaches_entry;
  find_all_writers(writing->recall->analysis, several->at.code, several->word.base, &writers, &reaches_entry);
  VEC_EACH (writer, writers) {
    const uint32_t line = own_line(writing, *writer).line;
    if (line) addresses_add(&lines, line);
  }
  addresses_sort(&lines);
  if (!writers.count) return "the trail ends at the start of its function";
  Text text = {0};
  text_add(&text, "the trail ends at a loop or a branch");
  for (size_t at = 0; at < MIN(lines.count, MOST_LINES); at++)
    text_printf(&text, "%s%lu", at ? " or " : ": it was set on line ", lines.items[at]);
  if (lines.count > MOST_LINES) text_add(&text, " or another");
  AUTO_FREE char *whole = text_take(&text);
  return arena_strdup(writing->context->arena, whole);
}

static const char *remark_on(const Writing *writing) {
  const HistoryStep *step = writing->step;
  const bool is_same_for_all = step->end == TRAIL_AT_SOURCE && step->definition.word.kind != OPERAND_SPECIAL;
  if (is_same_for_all && step->is_odd) return "a condition chose it for this lane";
  if (step->end == TRAIL_SEEN) return "as above";
  if (step->end == TRAIL_FORKS) return fork_remark(writing);
  if (step->end == TRAIL_LOST) return "the trail ends in a call, or in code that is not known";
  if (step->end == TRAIL_TOO_LONG) return "the trail is cut here";
  const bool is_load =
      step->definition.kind == DEFINED_BY_INSTRUCTION && instruction_access(step->definition.instruction, 0);
  if (is_load && !step->is_known) return "its register has been reused, and the memory cannot be read";
  return is_load && step->rests_on_memory ? "read again now: the memory may have changed since" : NULL;
}

static const char *whole_parameter(const Writing *writing) {
  const HistoryStep *step = writing->step;
  if (!is_part_of_wide_parameter(writing, step)) return NULL;
  Operand both = step->definition.word;
  both.width = 2;
  const Recalled whole = recall_operand(writing->recall, &step->used_at, &both);
  const HistoryStep wide = {.type = &type_long, .is_address = step->is_address};
  return whole.is_known ? value_text(writing, &wide, whole.value) : NULL;
}

// One word of such a parameter gives only one of the result, and an index that is scaled can outgrow its own.
static bool lacks_upper_word(const Writing *writing) {
  Sum sum;
  const HistoryStep *next = writing->step + 1;
  if (writing->step->type == &type_int && writing->step->end == TRAIL_GOES_ON &&
      definition_sum(&writing->step->definition, &sum) && sum.count == 1 &&
      sum.addends[0].kind == ADDEND_WORD && next < writing->steps->items + writing->steps->count &&
      next->is_known &&
      (int32_t)next->bits * sum.addends[0].scale + sum.constant != (int32_t)writing->step->bits)
    return true;
  const HistoryStep *step = writing->step, *end = writing->steps->items + writing->steps->count;
  for (const HistoryStep *source = step + 1;
       step->type == &type_int && source < end && source->depth > step->depth; source++)
    if (source->depth == step->depth + 1 && is_part_of_wide_parameter(writing, source)) return true;
  return false;
}

StepWords step_words(const Recall *recall, const EvalContext *context, const HistorySteps *steps,
                     size_t number) {
  const HistoryStep *step = &steps->items[number];
  const Writing writing = {.recall = recall, .context = context, .steps = steps, .step = step};
  const bool has_instruction =
      step->definition.kind == DEFINED_BY_INSTRUCTION || step->used.kind == OPERAND_MEMORY;
  const Code code = has_instruction ? step->definition.at.code : step->used_at.code;
  StepWords words = {.text = formula_text(&writing),
                     .value = whole_parameter(&writing),
                     .remark = remark_on(&writing),
                     .place = own_line(&writing, code),
                     .pc = has_instruction ? code_pc(code) : 0};
  HistoryStep shown = *step;
  shown.is_lower_half |= lacks_upper_word(&writing);
  if (!words.value && step->is_known) words.value = value_text(&writing, &shown, step->bits);
  return words;
}
