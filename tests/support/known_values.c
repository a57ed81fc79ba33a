#include "tests/support/known_values.h"

#define RICH_STOP "rich_values.cu:75 if threadIdx.x == 17"

// clang-format off
const KnownValues known_values[] = {
    {"partial_warp", "partial_warp", "partial_warp.cu:8", "cuda thread 3", VALUES({"slot", "3"}, {"before", "40"}, {"*cells@4", "{10, 20, 30, 40}"})},
    {"lone_threads", "lone_threads", "lone_threads.cu:9 if blockIdx.x == 99", "cuda block 99",
     VALUES({"sum", "148.5"}, {"at", "99"}, {"count", "100"}, {"left[at] + right[at]", "148.5"})},
    {"tiled_matmul", "tiled_matmul", "tiled_matmul.cu:21 if blockIdx.x == 1 && blockIdx.y == 2 && threadIdx.y == 4", "cuda block 1,2,0 thread 3,4,0",
     VALUES({"total", "7238"}, {"a_tile[4][3]", "3651"}, {"row", "36"}, {"col", "19"}, {"2 * a[row * side + col]", "7238"}, {"sizeof a_tile", "1024"})},
    {"dynamic_shared", "dynamic_shared", "dynamic_shared.cu:15 if threadIdx.x == 5", "cuda thread 5",
     VALUES({"partner", "174"}, {"scratch[63]", "189"}, {"sizeof(scratch)", "256"}, {"scratch[64]", "<out of bounds>"})},
    {"dynamic_shared", "idle_shared", "idle", "cuda thread 0", VALUES({"sizeof(scratch)", "8"})},
    {"typed_values", "typed_values", "typed_values.cu:24 if threadIdx.x == 37", "cuda thread 37",
     VALUES({"weight", "9.25"}, {"dim", "18.5"}, {"wide", "1099511627813"}, {"ray.kind", "Shadow"}, {"history", "{37, 38, 39, 40}"},
            {"ray", "{origin = {x = 37, y = 74, z = 111}, bounces = 1, kind = Shadow}"}, {"gains", "{0.5, 1.5, 2.5, 3.5}"}, {"frame_number", "42"})},
    {"typed_values", "typed_values", "typed_values.cu:24 if threadIdx.x == 37", "cuda thread 37;frame 1", VALUES({"pixel", "37"}, {"ray.origin.z", "111"})},
    {"full_gpu", "full_gpu", "full_gpu.cu:10 if blockIdx.x == 8 && threadIdx.x == 9", "cuda block 8 thread 9", VALUES({"cell", "2057"}, {"level", "1028.5"}, {"rounds", "100"})},
    {"full_gpu", NULL, "full_gpu.cu:10 if blockIdx.x == 4000 && threadIdx.x == 7", "cuda block 4000 thread 7", VALUES({"cell", "1024007"}, {"level", "nan"}, {"isnan(level)", "true"})},
    {"rich_values", "rich_values", RICH_STOP, "cuda thread 17",
     VALUES({"bits", "{low = 1, negative = -1, flag = true, wide = 100017}"}, {"either", "{whole = 1065353216, real = 1}"},
            {"circle", "{<Shape> = {id = 17}, radius = 8.5}"}, {"circle.id", "17"}, {"pair", "{first = 17, second = 17.5}"},
            {"four", "{x = 17, y = 1, z = 2, w = 3}"}, {"brain", "17"}, {"tiny", "1.5"}, {"halves", "{x = 17, y = -2}"},
            {"huge", "18446744073709551633"}, {"grid", "{{17, 18, 19}, {27, 28, 29}}"}, {"letter", "114 'r'"}, {"mode", "Mode::Fast"},
            {"mode == Mode::Fast", "true"}, {"total", "51"}, {"*to_shared", "34"}, {"to_shared == &common[17]", "true"}, {"*to_local", "17"},
            {"*to_global", "1017"}, {"head.next->value", "2"}, {"tally", "5"}, {"limits[2]", "30"}, {"shapes::made", "9"}, {"odd", "nan"})},
    {"rich_values", NULL, RICH_STOP, "cuda thread 17", VALUES({"*pinned", "77"})},
    {"rich_values", "rich_values", RICH_STOP, "cuda thread 17;frame 1", VALUES({"depth", "0"}, {"kept", "17"}, {"total", "51"})},
    {"rich_values", "rich_values", RICH_STOP, "cuda thread 17;frame 4", VALUES({"depth", "3"}, {"kept", "317"})},
    {"rich_values", "rich_values", RICH_STOP, "cuda thread 17;frame 5", VALUES({"depth", "3"}, {"t", "17"}, {"settings.offset", "-3"})},
    {"rich_values", "rich_values", RICH_STOP, "cuda thread 17;frame 6", VALUES({"settings", "{scale = 0.5, offset = -3, name = \"hello\"}"}, {"small", "120 'x'"}, {"t", "17"})},
    {"spills", "spills", "spills.cu:25 if threadIdx.x == 37", "cuda thread 37",
     VALUES({"v10", "37010"}, {"v23", "37023"}, {"v37", "37037"}, {"v49", "37049"}, {"w0", "1099511627813"}, {"w1", "4.625"}, {"marks", "{37, -37}"})},
    {"spills", "spills_inner", "spills.cu:15 if threadIdx.x == 37", "cuda thread 37", VALUES({"block", "{37, 38, 39, 40}"})},
    {"spills", "spills_inner", "spills.cu:15 if threadIdx.x == 37", "cuda thread 37;up",
     VALUES({"v10", "37010"}, {"v31", "37031"}, {"v49", "37049"}, {"w0", "1099511627813"}, {"w1", "4.625"}, {"marks", "{37, -37}"})},
    {"linked_main", "linked", "linked_part.cu:5", "cuda thread 9", VALUES({"x", "16"}, {"count", "9"}, {"weights[3]", "4"})},
    {"linked_main", "linked", "linked_part.cu:5", "cuda thread 9;frame 3", VALUES({"b", "{12, 10}"})},
    {"linked_main", "linked", "linked_part.cu:5", "cuda thread 9;frame 5", VALUES({"start", "9"})},
    {NULL, NULL, NULL, NULL, NULL},
};
// clang-format on

void assert_known_values(const KnownValues *known, bool is_live) {
  AUTO_FREE VEC(const char *) setup = {0};
  if (is_live) VEC_PUSH(setup, format("break %s", known->stop));
  if (is_live) VEC_PUSH(setup, "run");
  for (char *rest = (char *)format("%s", known->focus); rest;) VEC_PUSH(setup, strsep(&rest, ";"));
  VEC_PUSH(setup, NULL);
  assert_values(
      is_live ? format("--timeout=60|build/programs/%s", known->program) : format(CORE("%s"), known->core),
      setup.items, known->values);
}
