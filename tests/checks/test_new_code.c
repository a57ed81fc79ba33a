// The sites that are found in compiled kernels, and the code that is written for them, against nvdisasm.
// GPUTUI_LIBRARIES names libraries to survey too, with colons between them.
#include "backend/checks/stubs.h"
#include "backend/symbols/fatbin.h"
#include "backend/symbols/nvdisasm.h"
#include "backend/symbols/program.h"
#include "tests/isa/compiled.h"
#include "tests/support/fixtures.h"
#include "tests/support/listings.h"

static const char *const architectures[] = {"75", "86", "90", "100", "120"};
static Progress progress;

// One instruction a line, with single spaces and no addresses.
static const char *disassemble(const Encoding *words, size_t count, uint32_t sm_version) {
  const CodeSection section = {.module = &(Module){.sm_version = sm_version},
                               .code = {(const uint8_t *)words, count * sizeof *words}};
  AUTO_FREE Text output = {0}, lines = {0};
  Error error;
  if (!nvdisasm_run(&section, &progress, &output, &error)) FAIL_TEST("sm_%u: %s", sm_version, error.message);
  for (char *cursor = output.data, *line; (line = next_line(&cursor));) {
    if (!starts_with(skip_spaces(line), "/*") || !strchr(line, ';')) continue;
    *strchr(line, ';') = '\0';
    text_printf(&lines, "%s\n", trim(strstr(line, "*/") + 2));
  }
  return format("%s", text_string(&lines));
}

TEST(each_encoding_is_the_instruction_that_was_meant_on_every_generation) {
  NEED_NVDISASM();
  static const uint32_t versions[] = {75, 80, 86, 89, 90, 100, 120};
  for (const uint32_t *sm = versions; sm < versions + COUNT_OF(versions); sm++) {
    const bool is_new = *sm >= 100;
    const Predicate p2 = {.number = 2};
    const Transfer shared = {.space = SPACE_GLOBAL, .data = 6, .base = 4, .offset = 0x404, .is_shared = true};
    const Transfer stack = {.space = SPACE_LOCAL, .data = 4, .base = 1, .offset = -16, .is_pair = true};
    const struct {
      Encoding bits;
      const char *text;
    } cases[] = {
        {encode_branch(0, 0x7654320, *sm), "BRA 0x7654320"},
        {with_guard(encode_branch(0x10, 0, *sm), predicate_not(p2)), "@!P2 BRA 0x0"},
        {encode_move(4, input_number(0x89abcdef)), "MOV R4, 0x89abcdef"},
        {encode_add(4, 4, input_register(8), 2),
         is_new ? "IADD3 R4, P2, PT, R4, R8, RZ" : "IADD3 R4, P2, R4, R8, RZ"},
        {encode_add_with_carry(5, 5, input_uniform(7), 2),
         is_new ? "IADD3.X R5, PT, PT, R5, UR7, RZ, P2, !PT" : "IADD3.X R5, R5, UR7, RZ, P2, !PT"},
        {encode_multiply(4, 9, input_number(8)), "IMAD.SHL.U32 R4, R9, 0x8, RZ"},
        {encode_move(4, input_register(9)), "MOV R4, R9"},
        {encode_multiply(4, 4, input_register(5)), "IMAD.U32 R4, R4, R5, RZ"},
        {encode_or(4, 4, input_register(5)), "LOP3.LUT R4, R4, R5, RZ, 0xfc, !PT"},
        {encode_special(4, SPECIAL_THREAD_Y), "S2R R4, SR_TID.Y"},
        {encode_special(4, SPECIAL_BLOCK_Z), "S2R R4, SR_CTAID.Z"},
        {encode_special(4, SPECIAL_LANES_BELOW), "S2R R4, SR_LTMASK"},
        {encode_active_lanes(4), "VOTE.ANY R4, PT, PT"},
        {encode_accumulate(4, 6, *sm),
         *sm < 90 ? "RED.E.ADD.64.STRONG.GPU [R4], R6" : "REDG.E.ADD.64.STRONG.GPU [R4], R6"},
        {encode_fetch_and_add((Transfer){.data = 6, .base = 4, .offset = 4}, *sm),
         "ATOMG.E.ADD.STRONG.GPU PT, R6, [R4+0x4], R6"},
        {encode_advance(4, 7, 256), "IMAD.WIDE.U32 R4, R7, 0x100, R4"},
        {encode_compare_floats((Compare){.to = 2,
                                         .a = 4,
                                         .b = input_register(5),
                                         .orders = ORDER_LESS | ORDER_NONE,
                                         .also = PREDICATE_ALWAYS}),
         "FSETP.LTU.AND P2, PT, R4, R5, PT"},
        {encode_and(4, 4, input_number(0xffffff)), "LOP3.LUT R4, R4, 0xffffff, RZ, 0xc0, !PT"},
        {encode_lacks_bits(2, 9, 0x7fc00000, p2), "LOP3.LUT.PAND P2, RZ, R9, 0x7fc00000, RZ, 0xc, P2"},
        {encode_flag_unless(4, 2), "SEL R4, RZ, 0x1, P2"},
        {encode_compare((Compare){.to = 2,
                                  .a = 4,
                                  .b = input_number(7),
                                  .orders = ORDER_LESS | ORDER_EQUAL,
                                  .also = PREDICATE_ALWAYS}),
         "ISETP.LE.U32.AND P2, PT, R4, 0x7, PT"},
        {encode_compare((Compare){.to = 2,
                                  .a = 5,
                                  .b = input_register(7),
                                  .orders = ORDER_GREATER,
                                  .is_signed = true,
                                  .is_upper_half = true,
                                  .also = PREDICATE_ALWAYS}),
         "ISETP.GT.AND.EX P2, PT, R5, R7, PT, P2"},
        {encode_vote_all(2), "VOTE.ALL P2, P2"},
        {encode_load(shared, *sm), "LDG.E.STRONG.SYS R6, [R4+0x404]"},
        {encode_store(shared, *sm), "STG.E.STRONG.SYS [R4+0x404], R6"},
        {encode_load(stack, *sm), "LDL.64 R4, [R1+-0x10]"},
        {encode_store(stack, *sm), "STL.64 [R1+-0x10], R4"},
        {encode_load((Transfer){.space = SPACE_CONSTANT, .data = 7, .base = ZERO_REGISTER, .offset = 0x30},
                     *sm),
         "LDC R7, c[0x0][0x30]"},
        {encode_sleep(1000000, *sm), *sm < 80 ? "NANOSLEEP.WARP 0xf4240" : "NANOSLEEP 0xf4240"}};
    Encoding words[COUNT_OF(cases)];
    AUTO_FREE Text expected = {0};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
      words[at] =
          with_schedule(cases[at].bits,
                        (Schedule){.stall = 7, .until_written = NO_SCOREBOARD, .until_read = NO_SCOREBOARD});
      text_printf(&expected, "%s\n", cases[at].text);
    }
    assert_string_equal(disassemble(words, COUNT_OF(cases), *sm), expected.data);
  }
}

typedef struct {
  uint64_t counts[CHECK_KIND_COUNT], gaps[CHECK_KIND_COUNT][GAP_COUNT];
  uint64_t kernels, sites, borrowing, in_doubt;
} Tally;

static void tally_map(const SiteMap *map, Tally *tally) {
  tally->kernels++;
  for (CheckKind kind = CHECK_NAN; kind < CHECK_KIND_COUNT; kind++) {
    tally->counts[kind] += map->counts[kind];
    for (Gap gap = 0; gap < GAP_COUNT; gap++) tally->gaps[kind][gap] += map->gaps[kind][gap];
  }
  VEC_EACH (site, map->sites) {
    tally->sites++;
    tally->borrowing += !site->scratch.pairs[0].is_free || !site->scratch.pairs[1].is_free ||
                        !site->scratch.predicate.is_free;
    tally->in_doubt += site->floats.count && site->floats.floats->is_in_doubt;
  }
}

static void write_all_checks(const SiteMap *map, NewCode *code) {
  static const Wish wishes[] = {{.kind = CHECK_NAN, .gate = 1},
                                {.kind = CHECK_OVERRUN, .gate = 2},
                                {.kind = CHECK_WATCH, .gate = 255, .start = 0x7f0012345678, .size = 8}};
  PointerSources rows[MOST_BOUNDS];
  StubOrder order = {.map = map,
                     .pc = 0x10000000,
                     .wishes = wishes,
                     .wish_count = COUNT_OF(wishes),
                     .gates = 0x7f0000001000,
                     .table = 0x7f0000100000,
                     .rows = rows,
                     .room = 0x7f0000200000,
                     .tests_margins = true};
  VEC_EACH (site, map->sites)
    if (site->sources.count && order.row_count < MOST_BOUNDS &&
        find_bounds_row(rows, order.row_count, &site->sources) == order.row_count)
      rows[order.row_count++] = site->sources;
  AUTO_FREE SitePatch *patches = xcalloc(map->sites.count + 1, sizeof *patches);
  stubs_write(&order, code, patches);
}

typedef void Visitor(Function *function, const SiteMap *map);

// All the new code must be instructions that nvdisasm knows.
static void survey(Bytes cubin, size_t most_kernels, Visitor *visit, Tally *tally) {
  Target target = {0};
  Program program = {0};
  target_add_image(&target, 1, 0)->bytes = cubin;
  program_update(&program, &target);
  Module *module = program.modules.items[0];
  const char *saved = visit ? save_listings(module) : NULL;
  AUTO_NEW_CODE NewCode code = {.start = 0};
  VEC_EACH (function, module->functions) {
    if (!function->is_kernel || !most_kernels) continue;
    most_kernels--;
    AUTO_SITE_MAP SiteMap map = {0};
    Error error;
    if (!listing_of(function->section, saved, &progress, &error) ||
        !site_map_init(&map, function->section, &progress, &error))
      FAIL_TEST("%s: %s", function->symbol, error.message);
    if (visit) visit(function, &map);
    tally_map(&map, tally);
    write_all_checks(&map, &code);
  }
  const char *text =
      code.words.count ? disassemble(code.words.items, code.words.count, module->sm_version) : "";
  assert_lacks(text, "INVALID");
  assert_lacks(text, "???");
  program_deinit(&program);
  target_remove_image(&target, 0);
  VEC_FREE(target.images);
}

static void check_sites(Function *kernel, const SiteMap *map) {
  static const struct {
    const char *kernel;
    DataType type;  // of the floats that it stores
    size_t floats;
  } expected[] = {{"softmax", DATA_F32, 1},          {"in_doubles", DATA_F64, 1},
                  {"in_halves", DATA_F16, 2},        {"four_at_once", DATA_F32, 4},
                  {"accumulate", DATA_F32, 1},       {"plain_sum", DATA_F32, 1},
                  {"minus_ones", DATA_NONE, 0},      {"copy", DATA_NONE, 0},
                  {"count_up", DATA_NONE, 0},        {"fill", DATA_NONE, 0},
                  {"multiply_tiles", DATA_F32, 2},   {"multiply_in_group", DATA_F16, 2},
                  {"multiply_in_turns", DATA_F16, 2}};
  for (size_t at = 0; at < COUNT_OF(expected); at++) {
    if (!same_text(kernel->symbol, expected[at].kernel)) continue;
    const Site *store = &map->sites.items[map->sites.count - 1];
    if (!store->has_check[CHECK_WATCH] || !store->has_check[CHECK_OVERRUN] || store->sources.count != 1 ||
        store->sources.offsets[0] || store->floats.count != expected[at].floats ||
        store->floats.floats->type != expected[at].type)
      FAIL_TEST("sm_%u, %s: %zu floats of type %d, from %u pointers", map->sm_version, kernel->symbol,
                store->floats.count, store->floats.floats->type, store->sources.count);
  }
}

TEST(stores_get_their_types_and_their_pointers_on_every_generation) {
  NEED_TOOLKIT();
  for (size_t at = 0; at < COUNT_OF(architectures); at++) {
    AUTO_FREE Text cubin = {0};
    Error error;
    assert_true(file_read_bytes(compile_file("tests/checks/kernels.cu", architectures[at], true),
                                TEXT_LIMIT_MB, &cubin, &error));
    Tally tally = {0};
    survey((Bytes){(const uint8_t *)cubin.data, cubin.length}, SIZE_MAX, check_sites, &tally);
    assert_true(tally.kernels > 20 && tally.borrowing > 0);
    for (CheckKind kind = CHECK_NAN; kind < CHECK_KIND_COUNT; kind++)
      assert_int_equal(tally.gaps[kind][GAP_NO_REGISTERS], 0);
  }
}

TEST(a_products_halves_keep_their_type_through_shared_memory) {
  NEED_TOOLKIT();
  AUTO_FREE Text cubin = {0};
  Error error;
  assert_true(
      file_read_bytes(compile_file("tests/checks/products.cu", "90a", true), TEXT_LIMIT_MB, &cubin, &error));
  Tally tally = {0};
  survey((Bytes){(const uint8_t *)cubin.data, cubin.length}, SIZE_MAX, check_sites, &tally);
  assert_int_equal(tally.counts[CHECK_NAN], 2);
}

static void print_tally(const char *path, const Tally *tally) {
  static const char *const kinds[] = {
      [CHECK_NAN] = "nan", [CHECK_OVERRUN] = "overrun", [CHECK_WATCH] = "watch"};
  print_message("%s: %lu kernels, %lu sites; %lu borrow, %lu are in doubt\n", path_base(path), tally->kernels,
                tally->sites, tally->borrowing, tally->in_doubt);
  for (CheckKind kind = CHECK_NAN; kind < CHECK_KIND_COUNT; kind++) {
    print_message("  %s: %lu checked\n", kinds[kind], tally->counts[kind]);
    for (Gap gap = GAP_NONE + 1; gap < GAP_COUNT; gap++)
      if (tally->gaps[kind][gap]) print_message("    %lu %s\n", tally->gaps[kind][gap], gap_words(gap));
  }
}

TEST(library_kernels_get_valid_code) {
  enum { CUBINS = 30, KERNELS_OF_EACH = 2, LARGEST = 4 << 20 };
  const char *libraries = getenv("GPUTUI_LIBRARIES");
  if (!libraries || !has_program("nvdisasm"))
    SKIP("this takes minutes, and needs nvdisasm and GPUTUI_LIBRARIES");
  for (char *rest = (char *)format("%s", libraries); rest;) {
    const char *path = strsep(&rest, ":");
    AUTO_FATBIN Fatbin fatbin = {0};
    Error error;
    if (!fatbin_open(&fatbin, path, &error)) FAIL_TEST("%s", error.message);
    Tally tally = {0};
    for (size_t taken = 0; taken < CUBINS && fatbin.images.count;) {
      const size_t at = random_below(fatbin.images.count);
      const FatbinImage image = fatbin.images.items[at];
      VEC_REMOVE(fatbin.images, at);
      if (image.kind != FATBIN_CUBIN || image.sm_version != 90 || image.size > LARGEST) continue;
      AUTO_ARENA Arena *arena = arena_create();
      Bytes cubin;
      if (!fatbin_unpack(&image, arena, &cubin, &error)) FAIL_TEST("%s: %s", path, error.message);
      survey(cubin, KERNELS_OF_EACH, NULL, &tally);
      taken++;
    }
    print_tally(path, &tally);
    assert_true(tally.sites > 0);
  }
}

RUN_TESTS(T(each_encoding_is_the_instruction_that_was_meant_on_every_generation),
          T(stores_get_their_types_and_their_pointers_on_every_generation),
          T(a_products_halves_keep_their_type_through_shared_memory), T(library_kernels_get_valid_code))
