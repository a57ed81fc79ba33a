// Walks back from an instruction to those that can have given a register, or a slot of the stack, its value.
#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/isa/sums.h"

enum { WORD_SIZE = 4 };

typedef struct WriterSearch WriterSearch;

struct WriterSearch {
  FlowWalk walk;
  CodeAnalysis *analysis;
  Function *function;
  bool (*is_writer)(WriterSearch *search, const Instruction *instruction);
  Register where;  // that is looked for; or that has been stored in the slot
  uint64_t slot;   // from the stack pointer
  size_t most_writers;
  Codes writers;
  RegisterSet written;
  size_t visited;
  bool reaches_entry, may_write_stack, has_failed;
};

static WalkVerdict visit_for_writer(FlowWalk *walk, uint64_t address) {
  enum { FURTHEST = 20000 };
  WriterSearch *search = (WriterSearch *)walk;
  const Code code = {search->function, address};
  const Instruction *instruction = instruction_at(search->analysis, code);
  search->has_failed |=
      !instruction || ++search->visited > FURTHEST || search->writers.count > search->most_writers;
  if (search->has_failed) return WALK_STOP;

  registers_add_all(&search->written, &instruction->writes);
  add_spoilt_at(search->analysis, code, &search->written);
  if (search->is_writer(search, instruction)) {
    VEC_PUSH(search->writers, code);
    return WALK_STOP;
  }
  search->may_write_stack |= instruction_may_write_stack(instruction);
  search->reaches_entry |= address == search->function->start;
  // Code that nothing is seen to lead to is reached in some way that is not understood, unless it is the
  // padding that -G code jumps over.
  const bool is_padding = instruction_operation(instruction) == OPERATION_NOTHING;
  search->has_failed |=
      address != search->function->start && !is_padding && !flow_graph_has_way_in(walk->graph, address);
  return WALK_ON;
}

static void walk_back(WriterSearch *search, Code code) {
  search->walk = (FlowWalk){.graph = code_graph(code), .goes_backwards = true, .visit = visit_for_writer};
  search->function = code.function;
  add_spoilt_at(search->analysis, code, &search->written);
  search->reaches_entry = code.address == code.function->start;
  search->has_failed = search->walk.graph->has_blind_jump;
  if (!search->has_failed) flow_graph_walk(&search->walk, code.address, NULL);
}

static Writer only_writer(WriterSearch *search, Code code) {
  search->most_writers = 1;
  walk_back(search, code);
  Writer writer = {.written = search->written, .may_write_stack = search->may_write_stack};
  if (!search->has_failed && search->writers.count + search->reaches_entry == 1)
    writer.kind = search->reaches_entry ? WRITER_CALLER : WRITER_INSTRUCTION;
  if (search->writers.count) writer.code = search->writers.items[0];
  VEC_FREE(search->writers);
  return writer;
}

static bool writes_register(WriterSearch *search, const Instruction *instruction) {
  return registers_have(&instruction->writes, search->where);
}

Writer find_writer(CodeAnalysis *analysis, Code code, Register where) {
  const uint64_t key = code_register_key(code, where);
  size_t at = analysis->writers.count;
  if (!index_find(&analysis->writer_index, key, &at)) {
    WriterSearch search = {.analysis = analysis, .is_writer = writes_register, .where = where};
    const Writer writer = only_writer(&search, code);
    VEC_PUSH(analysis->writers, writer);
    index_put(&analysis->writer_index, key, at);
  }
  return analysis->writers.items[at];
}

bool find_all_writers(CodeAnalysis *analysis, Code code, Register where, Codes *writers,
                      bool *reaches_entry) {
  enum { MOST_WRITERS = 32 };
  WriterSearch search = {
      .analysis = analysis, .is_writer = writes_register, .where = where, .most_writers = MOST_WRITERS};
  walk_back(&search, code);
  VEC_EACH (writer, search.writers) VEC_PUSH(*writers, *writer);
  VEC_FREE(search.writers);
  *reaches_entry = search.reaches_entry;
  return !search.has_failed;
}

// NULL unless the instruction accesses whole words at a fixed distance from the stack pointer.
static const Operand *frame_access(const Instruction *instruction) {
  const Operand *address = instruction_access(instruction, 0);
  const bool is_in_frame = address && address->space == SPACE_LOCAL && address->has_base &&
                           !address->has_uniform && address->base.number == STACK_POINTER;
  return is_in_frame && data_size(instruction->type) >= WORD_SIZE ? address : NULL;
}

// Only a variable's slot can be changed through a pointer, and optimised code would then have taken its
// address. So any other store to local memory, and any call, spoils the search.
static bool fills_slot(WriterSearch *search, const Instruction *instruction) {
  const Operand *any = instruction_access(instruction, 0), *address = frame_access(instruction);
  const bool is_store = any && any->access != ACCESS_LOAD;
  const bool may_reach_frame =
      is_store && !address && (any->space == SPACE_LOCAL || any->space == SPACE_GENERIC);
  search->has_failed |= may_reach_frame ||
                        registers_have(&instruction->writes, (Register){BANK_GENERAL, STACK_POINTER}) ||
                        instruction->flow.kind == FLOW_CALL;
  if (!is_store || !address || search->slot - address->number >= data_size(instruction->type)) return false;

  const Operand stored = operand_word(instruction_source(instruction, 1),
                                      (uint32_t)(search->slot - address->number) / WORD_SIZE);
  search->has_failed |= stored.kind != OPERAND_REGISTER || instruction->guard.kind != OPERAND_NUMBER;
  search->where = stored.base;
  return true;
}

Writer find_spill(CodeAnalysis *analysis, Code reload, uint32_t word, Register *stored) {
  const Operand *address = frame_access(instruction_at(analysis, reload));
  if (!address) return (Writer){.kind = WRITER_UNKNOWN};
  WriterSearch search = {
      .analysis = analysis, .is_writer = fills_slot, .slot = address->number + (uint64_t)word * WORD_SIZE};
  const Writer writer = only_writer(&search, reload);
  *stored = search.where;
  return writer;
}
