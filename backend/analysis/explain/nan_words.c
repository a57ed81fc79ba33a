#include "backend/analysis/explain/nan_words.h"

#include <math.h>

#include "backend/analysis/catches/bad_input.h"
#include "backend/analysis/catches/nan_birth.h"
#include "backend/isa/schedule.h"
#include "backend/isa/sums.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/owner.h"
#include "backend/values/number.h"

// The operation

static Label operand_label(const Instruction *instruction, const Birth *birth, size_t at, bool takes_sign) {
  const Operand *source = instruction_source(instruction, at);
  const double value = source->is_absolute ? fabs(birth->operands[at]) : birth->operands[at];
  return real_label(takes_sign && source->is_negated ? -value : value, source->type == DATA_F64);
}

static const char *function_words(const Instruction *instruction) {
  if (instruction_has(instruction, MODIFIER_LOGARITHM)) return "the logarithm";
  if (instruction_has(instruction, MODIFIER_SINE)) return "the sine";
  return instruction_has(instruction, MODIFIER_COSINE) ? "the cosine" : "the square root";
}

// The compiler makes a difference of a sum with a negated operand, and may put that one first.
static void add_sum(const Instruction *instruction, const Birth *birth, Text *text) {
  const size_t second = instruction_source(instruction, 0)->is_negated ? 0 : 1;
  text_printf(text, "%s %c %s", operand_label(instruction, birth, 1 - second, true).text,
              instruction_source(instruction, second)->is_negated ? '-' : '+',
              operand_label(instruction, birth, second, false).text);
}

static void add_operation(const Instruction *instruction, const Birth *birth, Text *text) {
  const Operation operation = instruction_operation(instruction);
  if (operation == OPERATION_FLOAT_ADD) {
    add_sum(instruction, birth, text);
  } else if (operation == OPERATION_APPROXIMATE) {
    text_printf(text, "%s of %s", function_words(instruction),
                operand_label(instruction, birth, 0, true).text);
  } else {
    text_printf(text, "%s %s %s", operand_label(instruction, birth, 0, true).text,
                birth->kind == BIRTH_DIVIDED ? "/" : "×", operand_label(instruction, birth, 1, true).text);
  }
  // A product of halves is often written as a sum with 0.
  const Operand *addend = instruction_source(instruction, 2);
  if (operation == OPERATION_FLOAT_MULTIPLY_ADD &&
      (addend->kind != OPERAND_NUMBER || birth->operands[2] != 0))
    text_printf(text, " %c %s", addend->is_negated ? '-' : '+',
                operand_label(instruction, birth, 2, false).text);
}

// The place

// The compiler's own routines have no lines, or those of a header.
static SourceLine place_of_birth(const CodeAnalysis *analysis, const Birth *birth) {
  SourceLine best = own_place(analysis, birth->code, (Thread){0});
  for (const Code *call = birth->calls; call < birth->calls + MOST_BIRTH_CALLS && call->function; call++) {
    const SourceLine outer = own_place(analysis, *call, (Thread){0});
    const Sources *sources = analysis->inspector.sources;
    if (!best.file || (!source_is_own(sources, best.file) && source_is_own(sources, outer.file)))
      best = outer;
  }
  return best;
}

static void note_instruction(CodeAnalysis *analysis, Code code, Text *notes) {
  AUTO_FREE char *name = name_fold(function_name(code.function), SHORT_NAME);
  text_printf(notes, " The instruction is %s, at %s+0x%lx.", instruction_at(analysis, code)->name.text, name,
              code.address - code.function->start);
}

// The kinds of birth

static void state_loaded(const Suspect *suspect, const Birth *birth, Statement *statement) {
  const Instruction *instruction = instruction_at(suspect->analysis, birth->code);
  Blame blame = *suspect->blame;
  blame.access = access_of(instruction, birth->code, instruction_access(instruction, 0));
  blame.access.size = birth->size;
  blame.access.lanes[suspect->thread.lane] =
      (LaneAccess){.verdict = LANE_VALID, .raw = birth->address.offset, .place = birth->address};
  Suspect loader = *suspect;
  loader.blame = &blame;
  loader.line =
      source_line_text(suspect->analysis->inspector.sources, place_of_birth(suspect->analysis, birth));
  text_add(&statement->deed, "loaded a NaN from ");
  name_access(&loader, &statement->deed, statement);
  text_add(&statement->notes, " It was put there by the host, a copy, or a store that was not checked.");
}

static void state_birth(const Suspect *suspect, const Birth *birth, Statement *statement) {
  Text *deed = &statement->deed;
  if (statement->is_guess) text_add(deed, "probably ");
  if (birth->kind == BIRTH_LOADED) {
    state_loaded(suspect, birth, statement);
  } else if (birth->kind == BIRTH_GIVEN) {
    text_add(deed, "took a NaN from a constant or a parameter");
    text_add(&statement->notes,
             " A library's function gives such a constant for an argument that it cannot take.");
  } else if (birth->kind == BIRTH_OF_INTEGERS) {
    text_add(deed, "made a NaN's bits with an instruction on integers");
  } else {
    text_add(deed, "made a NaN: ");
    add_operation(instruction_at(suspect->analysis, birth->code), birth, deed);
  }
  note_instruction(suspect->analysis, birth->code, &statement->notes);
}

static void note_store(const Suspect *suspect, const Telling *telling, Statement *statement) {
  const ThreadId thread = thread_id(suspect->thread);
  if (thread_id_equal(thread, telling->doer))
    text_add(&statement->notes, " The thread is about to store it to ");
  else
    text_printf(&statement->notes, " Thread %s is about to store it to ",
                dim3_label(thread.thread, suspect->thread.grid->block_dim).text);
  // A NaN that was loaded is told by the buffer that it came from.
  AUTO_STATEMENT Statement unused = {.cause = CAUSE_UNKNOWN};
  name_access(suspect, &statement->notes, statement->has_address ? &unused : statement);
  text_add(&statement->notes, ".");
}

// With no birth

// NULL if the function has none.
static const Instruction *find_tensor_core_instruction(CodeAnalysis *analysis, Function *function) {
  for (Code code = {function, function->start}; code.address < function->start + function->size;
       code = code_step(code, 1)) {
    const Instruction *instruction = instruction_at(analysis, code);
    if (instruction && instruction_is_on_tensor_core(instruction)) return instruction;
  }
  return NULL;
}

static void state_unborn(const Suspect *suspect, const Catch *caught, const BirthSearch *search,
                         Provenance *provenance, Statement *statement) {
  const Instruction *product = find_tensor_core_instruction(suspect->analysis, suspect->blame->code.function);
  text_add(&statement->deed, "is about to store a NaN to ");
  name_access(suspect, &statement->deed, statement);
  state_provenance(suspect, provenance, statement);
  if (product)
    text_printf(&statement->notes,
                " Its birth is not known, since gputui does not work out a tensor core's %s.",
                product->name.text);
  else if (search->is_too_long)
    text_add(&statement->notes, " Its birth is not known: the block's work is too long to do again.");
  else
    text_add(&statement->notes,
             " Its birth is not known: the block's work cannot be done again from what is left.");

  const BadInput input =
      find_bad_input(&(InputSearch){.match = &provenance->match,
                                    .target = suspect->analysis->inspector.target,
                                    .thread = suspect->thread,
                                    .output = statement->address,
                                    .type = product ? tensor_core_input_type(product) : caught->nan.type});
  if (input.address)
    note_bad_input(provenance, input.address, isnan(input.value) ? "a NaN" : "an infinity",
                   &statement->notes);
  else
    text_add(&statement->notes, " \"why\" follows it back as far as the registers allow.");
}

void state_nan(const Suspect *suspect, const Catch *caught, Provenance *provenance, Statement *statement,
               Telling *telling) {
  const BirthSearch search =
      find_nan_birth(suspect->analysis, caught, suspect->thread, &suspect->blame->access);
  statement->cause = CAUSE_NOT_A_NUMBER;
  telling->lacks_birth = !search.birth.kind;
  if (telling->lacks_birth) {
    state_unborn(suspect, caught, &search, provenance, statement);
    return;
  }
  telling->doer.thread = dim3_unflatten(search.birth.thread, suspect->thread.grid->block_dim);
  telling->place = place_of_birth(suspect->analysis, &search.birth);
  statement->is_guess = !search.is_certain;
  state_birth(suspect, &search.birth, statement);
  if (statement->has_address) state_provenance(suspect, provenance, statement);
  const bool is_told = statement->has_address;
  note_store(suspect, telling, statement);
  if (!is_told) state_provenance(suspect, provenance, statement);
}
