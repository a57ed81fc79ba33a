// The interpreter against what an H100 did. record.py made the recording, and says what is in it.
// GPUTUI_RECORDING names another one.
#include <zlib.h>

#include "backend/isa/decode.h"
#include "backend/isa/interpreter.h"
#include "tests/isa/encodings.h"
#include "tests/support/test.h"

enum { COLUMNS = 19, MOST_CODE = 8, SHARED_SIZE = 0x800, SCRATCH_SIZE = 16 };
// The registers that the recorder sets for a case.
enum { LANE_REGISTER = 201, SCRATCH_REGISTER = 202 };
static const uint64_t scratch_start = 0x7f0000000000;

typedef struct {
  Label table;
  uint32_t columns[COLUMNS];
} Row;

typedef struct {
  Register where;
  uint32_t column;
  Addresses results;  // by row; empty if the register kept its value in all
} Variable;

typedef struct {
  const Row *rows;
  uint32_t row_count, lanes;
  Instruction code[MOST_CODE];
  size_t length;
  char text[512];
  VEC(Variable) variables;
} Case;

static struct {
  uint64_t constants_at;
  VEC(uint8_t) constants;
  VEC(Row) rows;
  size_t cases, right, unknown, failed_cases;
  bool is_checked[OPERATION_COUNT];
} recording;

typedef struct {
  WarpState state;
  RegisterSet known[WARP_SIZE];
  uint32_t values[WARP_SIZE][BANK_COUNT][MAX_REGISTERS + 1];
  uint8_t shared[SHARED_SIZE], scratch[WARP_SIZE * SCRATCH_SIZE];
  bool is_approximate;
} Model;

static bool model_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  const Model *model = (const Model *)state;
  *value = model->values[lane][where.bank][where.number];
  return registers_have(&model->known[lane], where);
}

static bool model_constant(WarpState *state, uint32_t bank, uint32_t offset, uint32_t size, uint8_t *bytes) {
  assert_in_range(offset, recording.constants_at, recording.constants_at + recording.constants.count - size);
  memcpy(bytes, recording.constants.items + (offset - recording.constants_at), size);
  return true;
}

static uint8_t *memory_at(Model *model, Address address, uint32_t size) {
  if (address.space == SPACE_SHARED) {
    assert_in_range(address.offset, 0, sizeof model->shared - size);
    return model->shared + address.offset;
  }
  assert_in_range(address.offset, scratch_start, scratch_start + sizeof model->scratch - size);
  return model->scratch + (address.offset - scratch_start);
}

static bool model_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  memcpy(bytes, memory_at((Model *)state, address, size), size);
  return true;
}

static void set(Model *model, uint32_t lane, Register where, uint32_t value) {
  registers_add(&model->known[lane], where);
  model->values[lane][where.bank][where.number] = value;
}

static void load_warp(Model *model, const Case *test, uint32_t first_row, int ulps) {
  model->state = (WarpState){.read_register = model_register,
                             .read_constant = model_constant,
                             .read_memory = model_memory,
                             .active = (LaneMask)low_bits(test->lanes),
                             .ulps = ulps};
  model->is_approximate = false;
  EACH_LANE (lane, model->state.active) {
    const uint64_t scratch = scratch_start + (uint64_t)lane * SCRATCH_SIZE;
    model->known[lane] = (RegisterSet){0};
    set(model, lane, (Register){BANK_GENERAL, LANE_REGISTER}, lane);
    set(model, lane, (Register){BANK_GENERAL, SCRATCH_REGISTER}, (uint32_t)scratch);
    set(model, lane, (Register){BANK_GENERAL, SCRATCH_REGISTER + 1}, (uint32_t)(scratch >> 32));
    VEC_EACH (variable, test->variables)
      set(model, lane, variable->where, test->rows[first_row + lane].columns[variable->column]);
  }
}

static void run_instruction(Model *model, const Instruction *instruction) {
  Effects effects[WARP_SIZE];
  EACH_LANE (lane, model->state.active) interpret(instruction, &model->state, lane, &effects[lane]);
  EACH_LANE (lane, model->state.active) {
    const Effects *own = &effects[lane];
    registers_remove_all(&model->known[lane], &instruction->writes);
    for (size_t at = 0; at < own->write_count; at++) {
      assert_true(registers_have(&instruction->writes, own->writes[at].where));
      set(model, lane, own->writes[at].where, own->writes[at].value);
    }

    if (own->store.kind == STORE_KNOWN)
      memcpy(memory_at(model, own->store.address, own->store.size), own->store.bytes, own->store.size);
    model->is_approximate |= own->is_approximate;
  }
}

static bool is_written(const Case *test, Register where) {
  for (size_t at = 0; at < test->length; at++)
    if (registers_have(&test->code[at].writes, where)) return true;
  return false;
}

typedef struct {
  size_t right, unknown, wrong;
} Score;

static void print_mismatch(const Case *test, const Variable *variable, uint32_t row, uint32_t model,
                           uint64_t real) {
  AUTO_FREE Text inputs = {0};
  VEC_EACH (input, test->variables)
    if (registers_have(&test->code[0].reads, input->where) || test->length > 1)
      text_printf(&inputs, " %s%u=%x", bank_prefix(input->where.bank), input->where.number,
                  test->rows[row].columns[input->column]);
  print_message("%s with%s: %s%u is %lx, not %x\n", test->text, text_string(&inputs),
                bank_prefix(variable->where.bank), variable->where.number, real, model);
}

// A result is right if some error of the approximations gives it.
static void score_warp(const Case *test, uint32_t first_row, Score *score) {
  static Model models[2 * MOST_ULPS + 1];
  size_t count = 0;
  for (; count < COUNT_OF(models) && (!count || models->is_approximate); count++) {
    const int ulps = (int)count > MOST_ULPS ? MOST_ULPS - (int)count : (int)count;
    load_warp(&models[count], test, first_row, ulps);
    for (size_t at = 0; at < test->length; at++) run_instruction(&models[count], &test->code[at]);
  }
  VEC_EACH (variable, test->variables) {
    const bool is_result = is_written(test, variable->where);
    // A whole warp has been given one lane's value for it.
    if (!is_result && test->lanes > 1 && variable->where.bank >= BANK_UNIFORM) continue;
    EACH_LANE (lane, models->state.active) {
      const uint32_t row = first_row + lane;
      const uint64_t real =
          variable->results.count ? variable->results.items[row] : test->rows[row].columns[variable->column];
      uint32_t value = 0;
      bool is_known = true, is_right = false;
      for (size_t at = count; at--;) {
        is_known &= model_register(&models[at].state, lane, variable->where, &value);
        is_right |= value == real;
      }
      score->unknown += !is_known;
      score->right += is_known && is_right && is_result;
      if (is_known && !is_right && score->wrong++ < 2) print_mismatch(test, variable, row, value, real);
    }
  }
}

static void finish_case(Case *test) {
  Score score = {0};
  for (uint32_t row = 0; row < test->row_count; row += test->lanes) score_warp(test, row, &score);
  // Of these, only some operands have a result that is known.
  const Operation first = instruction_operation(test->code);
  const bool may_be_unknown = first == OPERATION_APPROXIMATE || first == OPERATION_CHECK_DIVISION;
  const bool has_gaps = may_be_unknown ? !score.right : score.unknown;
  if (has_gaps) print_message("%s is unknown %zu times\n", test->text, score.unknown);
  recording.failed_cases += score.wrong || has_gaps;
  recording.cases += test->length > 0;
  recording.right += score.right;
  recording.unknown += score.unknown;
  for (size_t at = 0; at < test->length; at++)
    recording.is_checked[instruction_operation(&test->code[at])] = true;
  VEC_EACH (variable, test->variables) VEC_FREE(variable->results);
  VEC_FREE(test->variables);
  *test = (Case){0};
}

static uint64_t next_number(char **line) { return strtoull(*line, line, 16); }

static Register next_register(char **line) {
  Register where;
  assert_true(register_parse(next_word(line), &where));
  return where;
}

static void read_case(Case *test, char *line) {
  const char *table = next_word(&line);
  test->lanes = (uint32_t)next_number(&line);
  VEC_EACH (row, recording.rows) {
    if (!same_text(row->table.text, table)) continue;
    if (!test->rows) test->rows = row;
    test->row_count++;
  }
  assert_true(test->row_count >= WARP_SIZE);
}

static void read_code(Case *test, char *line) {
  const Encoding bits = encoding_of_hex(next_word(&line));
  assert_true(test->length < MOST_CODE);
  test->code[test->length++] =
      instruction_decode(&(InstructionSource){.text = line, .bits = bits, .sm_version = 90});
  const size_t used = strlen(test->text);
  snprintf(test->text + used, sizeof test->text - used, "%s%s", used ? "; " : "", line);
}

static void read_line(Case *test, char *line) {
  const char *kind = next_word(&line);
  if (same_text(kind, "constants")) {
    recording.constants_at = next_number(&line);
    while (*line) VEC_PUSH(recording.constants, (uint8_t)next_number(&line));
  } else if (same_text(kind, "row")) {
    Row row = {.table = label_format("%s", next_word(&line))};
    for (size_t at = 0; at < COLUMNS; at++) row.columns[at] = (uint32_t)next_number(&line);
    VEC_PUSH(recording.rows, row);
  } else if (same_text(kind, "case")) {
    finish_case(test);
    read_case(test, line);
  } else if (same_text(kind, "code")) {
    read_code(test, line);
  } else if (same_text(kind, "input")) {
    const Register where = next_register(&line);
    VEC_PUSH(test->variables, (Variable){.where = where, .column = (uint32_t)next_number(&line)});
  } else {
    assert_string_equal(kind, "result");
    const Register where = next_register(&line);
    VEC_EACH (variable, test->variables)
      while (*line && variable->where.bank == where.bank && variable->where.number == where.number)
        VEC_PUSH(variable->results, next_number(&line));
  }
}

TEST(every_recorded_instruction_gives_what_the_gpu_gave) {
  const char *chosen = getenv("GPUTUI_RECORDING");
  gzFile file = gzopen(chosen ? chosen : "tests/fixtures/instructions/sm_90.txt.gz", "r");
  assert_non_null(file);
  static char line[1 << 16];
  static Case test;
  while (gzgets(file, line, sizeof line)) read_line(&test, trim(line));
  finish_case(&test);
  gzclose(file);
  print_message("%zu cases: %zu results right, %zu unknown\n", recording.cases, recording.right,
                recording.unknown);
  assert_int_equal(recording.failed_cases, 0);

  for (const Opcode *opcode = opcodes; opcode < opcodes + opcode_count; opcode++)
    if (opcode->operation >= OPERATION_MOVE && opcode->operation <= OPERATION_ASYNC_COPY &&
        !recording.is_checked[opcode->operation])
      FAIL_TEST("nothing like %s has been run on a GPU", opcode->names);
}

RUN_TESTS(T(every_recorded_instruction_gives_what_the_gpu_gave))
