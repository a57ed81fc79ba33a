// The registers that each instruction reads and writes, against the life ranges that nvdisasm prints.
// GPUTUI_LIBRARIES names libraries to survey too, with colons between them.
#include "backend/isa/decode.h"
#include "backend/symbols/fatbin.h"
#include "tests/isa/compiled.h"
#include "tests/isa/encodings.h"
#include "tests/support/fixtures.h"

enum { WIDEST_CHART = 1024, MOST_TOLD = 200 };

// nvdisasm draws a column for each register, under a heading of several rows: the banks, and then the
// registers' numbers, downwards.
typedef struct {
  VEC(const char *) heading;
  Register columns[WIDEST_CHART];
} Chart;

typedef struct {
  size_t instructions, uncharted, exact, unknown, wrong;
  Strings told;
} Tally;

static RegisterBank bank_titled(const char *title) {
  static const char *const titles[BANK_COUNT] = {"GPR", "PRED", "UGPR", "UPRED"};
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++)
    if (starts_with(title, titles[bank])) return bank;
  return BANK_GENERAL;
}

static void read_heading(Chart *chart) {
  RegisterBank bank = BANK_GENERAL;
  const char *titles = chart->heading.items[0];
  assert_true(strlen(titles) < WIDEST_CHART);
  for (size_t x = 0; titles[x]; x++) {
    if (titles[x] == '|') bank = bank_titled(skip_spaces(titles + x + 1));
    chart->columns[x] = (Register){bank, 0};
    VEC_EACH (row, chart->heading)
      if (isdigit((*row)[x]))
        chart->columns[x].number = 10 * chart->columns[x].number + (uint32_t)((*row)[x] - '0');
  }
  chart->heading.count = 0;
}

static bool covers(const RegisterSet *set, RegisterSet part) {
  registers_remove_all(&part, set);
  return memcmp(&part, &(RegisterSet){0}, sizeof part) == 0;
}

// Once for each mnemonic and fault.
static void tell(Tally *tally, uint32_t sm_version, const char *text, const char *fault) {
  const char *mnemonic = *text == '@' ? skip_spaces(strchr(text, ' ')) : text;
  const Label key = label_format("%.3s %.*s", fault, (int)strcspn(mnemonic, " "), mnemonic);
  if (strings_find(&tally->told, key.text) < tally->told.count || tally->told.count == MOST_TOLD) return;
  VEC_PUSH(tally->told, xstrdup(key.text));
  print_message("sm_%u: %s: %s\n", sm_version, text, fault);
}

// Where the chart is known to be wrong, or is not about the instruction itself. Returns whether it is of use.
static bool correct_chart(const Instruction *instruction, uint32_t sm_version, RegisterSet *writes) {
  const Operation operation = instruction_operation(instruction);
  // It marks the mask of a load or a copy as written too. On a GPU, a copy leaves it alone.
  if (operation == OPERATION_LOAD || operation == OPERATION_ASYNC_COPY) writes->bits[BANK_PREDICATE][0] = 0;
  // From sm_100 on it marks three registers in a row for a texel of four, which the code then reads as two
  // pairs.
  if (sm_version >= 100 && strchr(instruction->opcode->signature, 't')) *writes = (RegisterSet){0};
  const bool keeps_itself = operation == OPERATION_MOVE && covers(&(RegisterSet){0}, instruction->writes);
  if (keeps_itself && covers(&instruction->reads, *writes)) *writes = (RegisterSet){0};
  return instruction->opcode->flow != FLOW_CALL && !instruction_never_runs(instruction);
}

// The table may name too many registers only where it says "at most", and where the chart leaves out
// predicates that are moved as a whole.
static bool may_name_more(const Instruction *instruction) {
  return strpbrk(instruction->opcode->signature, "24tKP");
}

static void check(const Chart *chart, const InstructionSource *source, const char *marks, Tally *tally) {
  RegisterSet reads = {0}, writes = {0};
  for (size_t x = 0; marks[x] && x < WIDEST_CHART; x++) {
    if (marks[x] == 'v' || marks[x] == 'x') registers_add(&reads, chart->columns[x]);
    if (marks[x] == '^' || marks[x] == 'x') registers_add(&writes, chart->columns[x]);
  }
  const Instruction instruction = instruction_decode(source);
  if (instruction.opcode && !correct_chart(&instruction, source->sm_version, &writes)) return;
  const Opcode *by_bits = opcode_with_code(encoding_code(source->bits));
  const bool is_exact = covers(&reads, instruction.reads) && covers(&writes, instruction.writes);

  const char *fault = NULL;
  if (!covers(&instruction.writes, writes))
    fault = "writes more";
  else if (!covers(&instruction.reads, reads))
    fault = "reads more";
  else if (instruction.opcode && !is_exact && !may_name_more(&instruction))
    fault = "uses fewer registers";
  else if (instruction.opcode && instruction.opcode->flow != (by_bits ? by_bits->flow : 0))
    fault = "its bits give another flow";
  if (fault || !instruction.opcode) tell(tally, source->sm_version, source->text, fault ? fault : "unknown");
  tally->instructions++;
  tally->wrong += fault != NULL;
  tally->exact += !fault && is_exact;
  tally->unknown += !instruction.opcode;
}

static void check_is_known(const InstructionSource *source, Tally *tally) {
  tally->uncharted++;
  if (instruction_decode(source).opcode) return;
  tally->unknown++;
  tell(tally, source->sm_version, source->text, "unknown");
}

// As nvdisasm prints it for bare bytes, where a label or a symbol is a number.
static const char *bare_text(char *text) {
  static char bare[256];
  *strchrnul(text, ';') = '\0';
  const char *half = strstr(text, "32@"), *end = half ? half : text + strcspn(text, "`(");
  snprintf(bare, sizeof bare, "%.*s%s", (int)(end - text), text, half || *end == '`' ? "0x0" : "");
  return trim(bare);
}

static void check_cubin(const char *path, uint32_t sm_version, Tally *tally) {
  const char *listing = scratch_path("chart");
  // It cannot chart a kernel that changes its number of registers. Its instructions must still be known.
  const bool is_charted =
      !RUN("sh", "-c", "nvdisasm -c -hex -plr -lrm narrow \"$0\" > \"$1\"", path, listing).status;
  if (!is_charted)
    assert_int_equal(RUN("sh", "-c", "nvdisasm -c -hex \"$0\" > \"$1\"", path, listing).status, 0);
  FILE *file = fopen(listing, "r");
  assert_non_null(file);

  static Chart chart;
  AUTO_ARENA Arena *arena = arena_create();
  InstructionSource source = {.text = "", .sm_version = sm_version};
  AUTO_FREE char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
    char *start = trim(line);
    const char *marks = strstr(start, "// |"), *bits = strstr(start, "/* 0x");
    if (marks) marks += strlen("// ");
    if (starts_with(start, "// |")) VEC_PUSH(chart.heading, arena_strdup(arena, marks));
    if (starts_with(start, "// +-") && chart.heading.count) read_heading(&chart);
    if (!bits) continue;
    // The lower half of the bits stands beside the text, and the upper half beside the marks.
    const Encoding half = encoding_of_hex(bits + strlen("/* 0x"));
    if (bits != start) {
      source.bits = half;
      source.text = bare_text(strstr(start, "*/") + strlen("*/"));
    } else if (marks) {
      source.bits |= half << 64;
      check(&chart, &source, marks, tally);
    } else if (!is_charted) {
      check_is_known(&source, tally);
    }
  }
  fclose(file);
  VEC_FREE(chart.heading);
}

// Returns the share of the instructions that the table lacks.
static double conclude(Tally *tally, size_t least) {
  print_message("%zu instructions, and %zu with no chart: %zu exact, %zu unknown, %zu wrong\n",
                tally->instructions, tally->uncharted, tally->exact, tally->unknown, tally->wrong);
  strings_free(&tally->told);
  assert_int_equal(tally->wrong, 0);
  assert_true(tally->instructions >= least);
  return (double)tally->unknown / (double)tally->instructions;
}

TEST(cub_and_rare_instructions_use_the_registers_that_nvdisasm_marks) {
  NEED_TOOLKIT();
  static const char *const architectures[] = {"75", "86", "90a", "100a", "120a"};
  AUTO_FREE Text source = {0};
  Error error;
  assert_true(file_read_text("tests/isa/variety.cu", &source, &error));
  Tally tally = {0};
  for (size_t at = 0; at < COUNT_OF(architectures); at++)
    check_cubin(compile_cubin(source.data, architectures[at]), (uint32_t)strtoul(architectures[at], NULL, 10),
                &tally);
  assert_true(conclude(&tally, 5000) == 0);
}

TEST(unoptimised_code_uses_the_registers_that_nvdisasm_marks) {
  NEED_NVDISASM();
  static const uint32_t architectures[] = {80, 120};
  AUTO_ARENA Arena *arena = arena_create();
  Tally tally = {0};
  for (size_t at = 0; at < COUNT_OF(architectures); at++) {
    const Blob cubin =
        blob_load(arena, format("tests/fixtures/cubins/detours.sm_%u.cubin.zst", architectures[at]));
    check_cubin(blob_save(blob_bytes(cubin), scratch_path("cubin")), architectures[at], &tally);
  }
  assert_true(conclude(&tally, 500) == 0);
}

// A seeded sample of each generation's cubins, since nvdisasm charts only some 10,000 instructions a second.
static void survey_library(const char *path, Tally *tally) {
  enum { SMALLEST = 15000, LARGEST = 1000000, BYTES_FOR_EACH_GENERATION = 500000, NEWEST = 121 };
  AUTO_FATBIN Fatbin fatbin = {0};
  Error error;
  if (!fatbin_open(&fatbin, path, &error)) FAIL_TEST("%s", error.message);
  uint64_t taken[NEWEST + 1] = {0};
  while (fatbin.images.count) {
    const size_t at = random_below(fatbin.images.count);
    const FatbinImage image = fatbin.images.items[at];
    VEC_REMOVE(fatbin.images, at);
    if (image.kind != FATBIN_CUBIN || image.sm_version < 75 || image.sm_version > NEWEST ||
        image.size < SMALLEST || image.size > LARGEST || taken[image.sm_version] >= BYTES_FOR_EACH_GENERATION)
      continue;
    taken[image.sm_version] += image.size;
    AUTO_ARENA Arena *arena = arena_create();
    Bytes cubin;
    if (!fatbin_unpack(&image, arena, &cubin, &error)) FAIL_TEST("%s: %s", path, error.message);
    check_cubin(blob_save(cubin, scratch_path("cubin")), image.sm_version, tally);
  }
}

TEST(libraries_use_the_registers_that_nvdisasm_marks) {
  const char *libraries = getenv("GPUTUI_LIBRARIES");
  if (!libraries || !has_program("nvdisasm"))
    SKIP("this takes minutes, and needs nvdisasm and GPUTUI_LIBRARIES");
  Tally tally = {0};
  for (char *rest = (char *)format("%s", libraries); rest;) survey_library(strsep(&rest, ":"), &tally);
  assert_true(conclude(&tally, 1) < 0.001);
}

RUN_TESTS(T(cub_and_rare_instructions_use_the_registers_that_nvdisasm_marks),
          T(unoptimised_code_uses_the_registers_that_nvdisasm_marks),
          T(libraries_use_the_registers_that_nvdisasm_marks))
