#include "backend/isa/decode.h"

#include "backend/isa/signature.h"

static const char *next_in_list(const char *word) { return skip_spaces(word + strcspn(word, " ")); }

static bool list_has(const char *list, const char *word) {
  const size_t length = strlen(word);
  for (const char *at = list; *at; at = next_in_list(at))
    if (strcspn(at, " ") == length && strncmp(at, word, length) == 0) return true;
  return false;
}

// How much of the mnemonic is one of the row's names; 0 if it begins with none.
static size_t matching_name(const Opcode *opcode, const char *mnemonic) {
  for (const char *name = opcode->names; *name; name = next_in_list(name)) {
    const size_t length = strcspn(name, " ");
    if (strncmp(name, mnemonic, length) == 0 && (!mnemonic[length] || mnemonic[length] == '.')) return length;
  }
  return 0;
}

// Returns whether the row understands all that come after its name.
static bool read_modifiers(Instruction *instruction, const char *mnemonic, size_t name_length) {
  const char *understood = instruction->opcode->modifiers;
  for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
    const Label word = label_format("%.*s", (int)strcspn(dot + 1, "."), dot + 1);
    if (dot < mnemonic + name_length || list_has(understood, word.text))
      modifiers_add(&instruction->modifiers, word.text);
    else if (!list_has(understood, "#") || !modifiers_add_shape(&instruction->modifiers, word.text))
      return false;
  }
  return true;
}

static DataType moved_type(const Instruction *instruction) {
  if (instruction->opcode->type) return instruction->opcode->type;
  return instruction->modifiers.types[0] ? instruction->modifiers.types[0] : DATA_B32;
}

static bool find_row(Instruction *instruction, const char *mnemonic, const OperandTexts *texts) {
  for (const Opcode *opcode = opcodes; opcode < opcodes + opcode_count; opcode++) {
    const size_t name_length = matching_name(opcode, mnemonic);
    if (!name_length) continue;
    Instruction tried = *instruction;
    tried.opcode = opcode;
    if (!read_modifiers(&tried, mnemonic, name_length)) continue;
    tried.type = moved_type(&tried);
    if (!signature_apply(&tried, texts)) continue;
    *instruction = tried;
    return true;
  }
  return false;
}

// A call by absolute address follows the ABI, under which R1, R2 and R16 to R31 survive it, but for the
// return address. The optimiser's other calls follow conventions of its own.
static void add_call_registers(Instruction *instruction) {
  const uint64_t survivors = 0xffcf0006;
  registers_fill(&instruction->reads);
  registers_fill(&instruction->writes);
  if (instruction_operation(instruction) == OPERATION_ABSOLUTE_CALL)
    instruction->writes.bits[BANK_GENERAL][0] = ~survivors;
}

// -G code is full of them.
static bool is_move_to_itself(const Instruction *instruction) {
  const Operand *to = &instruction->operands[0], *from = &instruction->operands[1];
  return instruction_operation(instruction) == OPERATION_MOVE && to->kind == OPERAND_REGISTER &&
         from->kind == OPERAND_REGISTER && to->base.bank == from->base.bank &&
         to->base.number == from->base.number;
}

// The last operand says which of the predicates are restored.
static void mask_predicates(Instruction *instruction) {
  const Operand *mask = &instruction->operands[2];
  if (instruction_operation(instruction) == OPERATION_RESTORE_PREDICATES && mask->kind == OPERAND_NUMBER)
    instruction->writes.bits[instruction->operands[0].base.bank][0] &= mask->number;
}

static void add_hidden_descriptor(Instruction *instruction, const InstructionSource *source) {
  for (Operand *operand = instruction->operands; operand < instruction->operands + instruction->count;
       operand++) {
    if (!operand->access || !operand->is_wide || operand->has_uniform || operand->has_descriptor) continue;
    operand->has_descriptor = encoding_hidden_descriptor(source->bits, instruction->opcode,
                                                         source->sm_version, &operand->descriptor);
  }
}

static void note_registers(Instruction *instruction, const InstructionSource *source) {
  add_hidden_descriptor(instruction, source);
  for (size_t at = 0; at < instruction->count; at++) {
    const bool is_result = at < instruction->result_count;
    registers_add_operand(is_result ? &instruction->writes : &instruction->reads, &instruction->operands[at]);
  }
  mask_predicates(instruction);
  if (instruction->opcode->flow == FLOW_CALL && instruction->flow.kind != FLOW_BRANCH)
    add_call_registers(instruction);
  if (is_move_to_itself(instruction)) instruction->writes = (RegisterSet){0};
}

// How many registers an operand that is not understood may be the first of. A pair starts at an even one and
// anything wider at a multiple of four. Only tensor cores have operands of more than eight.
static uint32_t widest_from(Register first, uint32_t most) {
  if (first.number % 2) return 1;
  return first.number % 4 ? 2 : most;
}

static uint32_t widest_operand(const char *mnemonic) {
  enum { WIDEST_ELSEWHERE = 8 };
  for (const Opcode *opcode = opcodes; opcode < opcodes + opcode_count; opcode++)
    if (matching_name(opcode, mnemonic) && !strpbrk(opcode->signature, "CM")) return WIDEST_ELSEWHERE;
  return MAX_REGISTERS;
}

static void note_unknown_operands(Instruction *instruction, const char *mnemonic, const OperandTexts *texts) {
  const uint32_t most = widest_operand(mnemonic);
  for (; instruction->count < texts->count; instruction->count++) {
    Operand operand = operand_parse(texts->texts[instruction->count]);
    instruction->operands[instruction->count] = operand;
    const bool has_base = operand.kind == OPERAND_REGISTER || operand.has_base;
    operand.width = widest_from(has_base ? operand.base : operand.uniform, most);
    registers_add_operand(&instruction->writes, &operand);
  }
  if (instruction->flow.kind == FLOW_CALL) registers_fill(&instruction->writes);
  instruction->reads = instruction->writes;
}

// Cuts the text in place. Returns false if there are too many.
static bool split_operands(char *text, OperandTexts *texts) {
  for (char *part; (part = strsep(&text, ","));) {
    part = trim(part);
    if (!*part) continue;
    if (texts->count == MOST_OPERANDS) return false;
    texts->texts[texts->count++] = part;
  }
  return true;
}

// The image has 0, or nonsense, for the last operand that is no predicate.
static void mark_symbol(Instruction *instruction) {
  for (size_t at = instruction->count; at--;) {
    Operand *operand = &instruction->operands[at];
    if (operand->is_predicate) continue;
    if (operand->kind == OPERAND_NUMBER) operand->kind = OPERAND_SYMBOL;
    return;
  }
}

Instruction instruction_decode(const InstructionSource *source) {
  Instruction instruction = {.flow = source->flow, .guard = operand_parse("PT")};
  AUTO_FREE char *copy = xstrdup(source->text ? source->text : "");
  char *rest = copy;
  const char *mnemonic = next_word(&rest);
  if (mnemonic && *mnemonic == '@') {
    instruction.guard = operand_parse(mnemonic + 1);
    mnemonic = next_word(&rest);
  }
  OperandTexts texts = {.bits = source->bits};
  if (!mnemonic || !instruction.guard.is_predicate || !split_operands(rest, &texts)) {
    registers_fill(&instruction.reads);
    registers_fill(&instruction.writes);
    return instruction;
  }

  instruction.name = label_format("%.*s", (int)strcspn(mnemonic, "."), mnemonic);
  if (find_row(&instruction, mnemonic, &texts))
    note_registers(&instruction, source);
  else
    note_unknown_operands(&instruction, mnemonic, &texts);
  registers_add_operand(&instruction.reads, &instruction.guard);
  if (instruction_never_runs(&instruction)) instruction.writes = (RegisterSet){0};
  if (source->is_relocated) mark_symbol(&instruction);
  return instruction;
}
