// Single instructions: those that no H100 can run, the roles of operands, and what is not understood.
#include "backend/isa/decode.h"
#include "backend/isa/interpreter.h"
#include "tests/isa/encodings.h"
#include "tests/support/test.h"

// Registers as in "R4=0x10 P0=1", the same in every lane. Each byte of memory holds the low byte of its
// address.
typedef struct {
  WarpState state;
  const char *registers;
} Given;

static bool given_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  const Label key = label_format(" %s%u=", bank_prefix(where.bank), where.number);
  const char *found = strstr(((Given *)state)->registers, key.text);
  if (found) *value = (uint32_t)strtoll(found + strlen(key.text), NULL, 0);
  return found;
}

static bool given_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  for (uint32_t at = 0; at < size; at++) bytes[at] = (uint8_t)(address.offset + at);
  return true;
}

static Given given(const char *registers) {
  return (Given){{.read_register = given_register, .read_memory = given_memory}, format(" %s", registers)};
}

static Instruction decode(const char *text) {
  return instruction_decode(&(InstructionSource){.text = text, .sm_version = 120});
}

// Each register that it writes, with its value if that is known.
static const char *results_of(const Instruction *instruction, const char *registers) {
  Given state = given(registers);
  Effects effects;
  interpret(instruction, &state.state, 0, &effects);
  const char *results = "";
  for (Register where = {0, 0}; where.bank < BANK_COUNT; where = (Register){where.bank + 1, 0}) {
    for (; where.number < MAX_REGISTERS; where.number++) {
      uint32_t value;
      if (!registers_have(&instruction->writes, where)) continue;
      results = format("%s %s%u%s", results, bank_prefix(where.bank), where.number,
                       effects_value(&effects, where, &value) ? format("=%#x", value) : "");
    }
  }
  return skip_spaces(results);
}

static const struct {
  const char *text, *registers, *results;
} cases[] = {
    {"IMNMX.S64 PT, PT, R2, RZ, R2, !PT, !PT", "R2=5 R3=-1", "R2=0 R3=0"},
    {"IMNMX.U64 PT, PT, R4, R2, UR8, PT, !PT", "R2=5 R3=1 UR8=9 UR9=0", "R4=0x9 R5=0"},
    {"IMNMX.S64 P0, PT, R4, R2, RZ, PT, !PT", "R2=5 R3=0", "R4=0 R5=0 P0"},
    {"UMOV.64 UR32, 0xfffffffffffffd80", "", "UR32=0xfffffd80 UR33=0xffffffff"},
    {"IADD.64 R4, P0, -R4, -0x280", "R4=1 R5=0", "R4=0xfffffd7f R5=0xffffffff P0=0x1"},
    {"ISETP.GT.S64.AND P0, PT, R2, 0x3, PT", "R2=0 R3=1", "P0=0x1"},
    {"VIMNMX.RELU R4, R4, R0, !PT", "R0=-3 R4=-7", "R4=0"},
    {"VIMNMX R3, PT, PT, R3, 0x46, PT", "R3=0x50", "R3=0x46"},
    {"HFMA2.MMA R5, -RZ, RZ, 0, 2.384185791015625e-07", "", "R5=0x4"},
    {"FFMA2 R2, R12.F32x2.HI_LO, R14.F32, R20.F32x2.HI_LO",
     "R12=0x3f800000 R13=0x40000000 R14=0x40400000 R20=0 R21=0x3f800000", "R2=0x40400000 R3=0x40e00000"},
    {"FFMA2 R2, -R12.F32x2.LO_HI.NP, R14.F32, RZ.F32", "R12=1 R13=1 R14=1", "R2 R3"},
    {"LDG.E.ENL2.256 R16, R8, desc[UR4][R6.64]", "R6=0 R7=1",
     "R8=0x3020100 R9=0x7060504 R10=0xb0a0908 R11=0xf0e0d0c R16=0x13121110 R17=0x17161514 R18=0x1b1a1918 "
     "R19=0x1f1e1d1c"},
    {"TEX.LL R40, R34, R32, R11, UR4, 0x0, 2D", "", "R34 R35 R40 R41"},
    {"TLD.SCR.LZ RZ, R12, R12, 0x0, 0x10a, 1D, 0x1", "", "R12"},
    {"ATOMG.E.ADD.F32x4.FTZ.RN.STRONG.GPU PT, R8, desc[UR8][R22.64], R8", "", "R8 R9 R10 R11"},
    {"B2R.RESULT RZ, P0", "", "P0"},
    {"R2P PR, R6, 0x6", "R6=0x4", "P1=0 P2=0x1"},
    {"MOV R4, R4", "R4=1", ""},
    {"@!PT LDS R4, [RZ]", "", ""},
    {"LDG.E R4, [R2.64], P0", "R2=0 R3=1 P0=1", "R4=0x3020100"},
    {"LDG.E R4, [R2.64], P0", "R2=0 R3=1 P0=0", "R4"},
    // An operand that is not known, or not understood.
    {"IADD3 R4, R5, R6, RZ", "R5=1", "R4"},
    {"S2R R4, SR_CLOCKLO", "", "R4"},
    {"MOV R4, cx[UR4][0x10]", "UR4=0", "R4"},
    {"VOTE.ANY R4, PT, P0", "P0=1", "R4"},
    // An opcode, a modifier or a number of operands that the table lacks.
    {"FROB R5, P1, R6, [UR3]", "R6=1", "R5 R6 R7 P1 UR3"},
    {"IADD3.FROB R5, R7, R9, RZ", "R7=1 R9=1", "R5 R7 R9"},
    {"IABS R5, R7, R9", "R7=1 R9=1", "R5 R7 R9"},
    {"LDS.FROB R4, [R13]", "R13=0", "R4 R5 R6 R7 R8 R9 R10 R11 R13"},
};

TEST(each_instruction_gives_its_results) {
  for (size_t at = 0; at < COUNT_OF(cases); at++) {
    const Instruction instruction = decode(cases[at].text);
    const char *results = results_of(&instruction, cases[at].registers);
    if (!same_text(results, cases[at].results)) FAIL_TEST("%s gives %s", cases[at].text, results);
  }
}

TEST(what_is_not_understood_may_write_far) {
  const Register far = {BANK_GENERAL, 200};
  const char *const texts[] = {"FROBMMA R24, R8", "HGMMA.FROB R24, gdesc[UR8], R24", "", "@ MOV R0, R1",
                               NULL};
  for (size_t at = 0; at < COUNT_OF(texts); at++) {
    const Instruction instruction = decode(texts[at]);
    assert_null(instruction.opcode);
    assert_null(instruction_access(&instruction, 0));
    assert_true(registers_have(&instruction.writes, far));
  }
}

TEST(the_bits_say_which_nan_an_immediate_is) {
  const Instruction instruction = instruction_decode(&(InstructionSource){
      .text = "FSEL R4, RZ, -QNAN , P0", .bits = encoding_of_hex("fff80000ff047808"), .sm_version = 90});
  assert_string_equal(results_of(&instruction, "P0=0"), "R4=0xfff80000");
}

static const char *access_by(const char *text, size_t number, const char *registers, uint32_t lane) {
  const Instruction instruction = decode(text);
  Given state = given(registers);
  MemoryAccess access;
  if (!interpret_access(&instruction, instruction_access(&instruction, number), &state.state, lane, &access))
    return "unknown";
  return access.is_made ? format("%u at %#lx", access.size, access.address) : "none";
}

TEST(a_masked_copy_reads_nothing_but_still_writes) {
  const char *copy = "LDGSTS.E.BYPASS.128 [R9], desc[UR6][R4.64], !P0";
  assert_string_equal(access_by(copy, 0, "P0=1", 0), "none");
  assert_string_equal(access_by(copy, 0, "P0=0 R4=0x20 R5=1", 0), "16 at 0x100000020");
  assert_string_equal(access_by(copy, 0, "R4=0x20 R5=1", 0), "unknown");
  assert_string_equal(access_by(copy, 1, "P0=1 R9=0x400", 0), "16 at 0x400");
}

TEST(the_low_bits_of_a_short_copy_are_no_part_of_its_address) {
  assert_string_equal(access_by("LDGSTS.E.128.ZFILL [R9], [R4.64]", 0, "R4=0x2c R5=1", 0),
                      "4 at 0x100000020");
  assert_string_equal(access_by("LDGSTS.E.64.ZFILL [R9], [R4.64+0x5]", 0, "R4=0x28 R5=1", 0),
                      "3 at 0x100000028");
}

TEST(a_matrix_takes_the_addresses_of_eight_lanes) {
  assert_string_equal(access_by("LDSM.16.M88 R4, [R2]", 0, "R2=0x40", 7), "16 at 0x40");
  assert_string_equal(access_by("LDSM.16.M88 R4, [R2]", 0, "R2=0x40", 8), "none");
  assert_string_equal(access_by("STSM.16.M88.2 [R2], R4", 0, "R2=0x40", 15), "16 at 0x40");
  assert_string_equal(access_by("LDSM.16.MT88.2 R4, [R2]", 0, "R2=0x40", 16), "none");
  assert_string_equal(access_by("LDSM.16.M88.4 R4, [R2+UR4]", 0, "R2=0x40 UR4=0x10", 31), "16 at 0x50");
}

// A listing that is saved beside a dump can hold anything. This is for the sanitizers too.
TEST(a_garbled_instruction_gives_values_only_to_what_it_may_write) {
  static const char *const pieces[] = {"R254", "UR255", "P6",   "[",   "]",  ",",   ", RZ", ".",
                                       ".256", ".64",   ".F64", ".U8", "|",  "1e9", "QNAN", "c[0x",
                                       "+",    "-",     ".X0",  "@",   "PR", " "};
  AUTO_FREE Text lines = {0};
  Error error;
  assert_true(file_read_text("tests/isa/instructions.txt", &lines, &error));
  char *cursor = lines.data;
  size_t understood = 0;
  for (const char *line; (line = next_line(&cursor));) {
    const char *text = strchrnul(line, ' ');
    for (int round = 0; round < 8; round++) {
      const size_t cut = random_below(strlen(text) + 1), skipped = random_below(4);
      AUTO_FREE char *garbled = xformat("%.*s%s%s", (int)cut, text, pieces[random_below(COUNT_OF(pieces))],
                                        text + MIN(cut + skipped, strlen(text)));
      const Instruction instruction = decode(garbled);
      Given state = {
          {.read_register = given_register, .read_memory = given_memory, .active = 1},
          " R0=7 R1=0 R8=-1 R9=-1 R12=0x7f800000 R13=64 R16=0x80000000 R17=1 P0=1 P1=0 UR8=3 UR12=33"};
      Effects effects;
      interpret(&instruction, &state.state, 0, &effects);
      understood += effects.write_count > 0;
      for (size_t at = 0; at < effects.write_count; at++)
        if (!registers_have(&instruction.writes, effects.writes[at].where) &&
            !instruction_never_runs(&instruction))
          FAIL_TEST("%s", garbled);
    }
  }
  assert_true(understood > 50);
}

RUN_TESTS(T(each_instruction_gives_its_results), T(what_is_not_understood_may_write_far),
          T(the_bits_say_which_nan_an_immediate_is), T(a_masked_copy_reads_nothing_but_still_writes),
          T(the_low_bits_of_a_short_copy_are_no_part_of_its_address),
          T(a_matrix_takes_the_addresses_of_eight_lanes),
          T(a_garbled_instruction_gives_values_only_to_what_it_may_write))
