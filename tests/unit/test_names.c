// Demangling, folding and matching of names.
#include "backend/symbols/demangle.h"
#include "tests/support/test.h"

TEST(a_name_has_template_arguments_and_no_parameters) {
  static const char *const cases[][2] = {
      {"_Z6matmulILi16EEvPKfS1_Pfi", "matmul<16>"},
      {"$_Z6renderPf$_Z5shade3Rayd", "shade"},
      {"shift", "shift"},
      {"_ZN43_INTERNAL_f8a9b477_15_typed_values_cu_gains11make_float3Efff", "make_float3"},
      {"_ZNK13__nv_bfloat16cvfEv", "__nv_bfloat16::operator float"},
      {"_ZZ6surveyPiENKUliE_clEi", "survey(int*)::{lambda(int)#1}::operator()"},
      {"_ZZ6surveyPiEUliE_", "survey(int*)::{lambda(int)#1}"},
      {"_ZN12_GLOBAL__N_11kEv", "(anonymous namespace)::k"},
      {"_Z1fIjEPT_v", "f<unsigned int>"},
      {"_Zbroken", "_Zbroken"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    AUTO_FREE char *name = demangle_name(cases[i][0]);
    assert_string_equal(name, cases[i][1]);
  }
}

TEST(parameters_are_split_at_the_top_level) {
  Strings types = demangle_parameters("_Z1kPKf4PairIidEi");
  assert_int_equal(types.count, 3);
  assert_string_equal(types.items[0], "float const*");
  assert_string_equal(types.items[1], "Pair<int, double>");
  strings_free(&types);
  assert_int_equal(demangle_parameters("_Z1kv").count, 0);
}

TEST(the_deepest_arguments_fold_first) {
  const char *name = "each<Add<Pair<float, double>>, 128>::run";
  AUTO_FREE char *whole = name_fold(name, 99), *some = name_fold(name, 34), *all = name_fold(name, 14),
                 *tiny = name_fold("f<1>", 4);
  assert_string_equal(whole, name);
  assert_string_equal(some, "each<Add<Pair<...>>, 128>::run");
  assert_string_equal(all, "each<...>::run");
  assert_string_equal(tiny, "f<1>");
}

#define SORT \
  "cub::CUB_300001_SM_900::detail::merge_sort::AgentBlockSort<Policy<256, 17>, int*>::consume<true>"
#define LAMBDA "at::native::add_kernel(at::TensorIterator&, float)::{lambda(float, float)#1}::operator()"

TEST(a_name_loses_its_middle_and_keeps_its_function) {
  static const struct {
    const char *name;
    size_t width;
    const char *folded;
  } cases[] = {{SORT, 80, "cub::detail::merge_sort::AgentBlockSort<Policy<256, 17>, int*>::consume<true>"},
               {SORT, 60, "cub::detail::merge_sort::AgentBlockSort<...>::consume<...>"},
               {SORT, 50, "cub::detail::merge_sort::AgentBlockSort::consume"},
               {SORT, 36, "cub::...::AgentBlockSort::consume"},
               {SORT, 20, "cub::...::consume"},
               {SORT, 13, "cub...consume"},
               {SORT, 8, "consume"},
               {LAMBDA, 60, "at::native::add_kernel(...)::{lambda(...)#1}::operator()"},
               {LAMBDA, 40, "at::...::{lambda(...)#1}::operator()"},
               {"triton_poi_fused_add_mul_native_layer_norm_17", 24, "triton_..._layer_norm_17"},
               {"größenänderung_für_äpfel", 12, "grö..._äpfel"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    AUTO_FREE char *folded = name_fold(cases[i].name, cases[i].width);
    assert_string_equal(folded, cases[i].folded);
  }
}

TEST(no_name_is_wider_than_its_room) {
  static const char *const names[] = {SORT, LAMBDA, "a<b<c", "((((::::>>>>", "::", "x::operator<<<int>", ""};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    for (size_t width = 0; width <= strlen(names[i]); width++) {
      AUTO_FREE char *folded = name_fold(names[i], width);
      assert_true(strlen(folded) <= width);
    }
  }
}

TEST(scopes_and_arguments_may_be_left_out) {
  assert_true(name_matches("at::native::fill<4, float>", "fill"));
  assert_true(name_matches("at::native::fill<4, float>", "native::fill<4,float>"));
  assert_false(name_matches("refill", "fill") || name_matches("fill<4>", "fill<8>"));
}

RUN_TESTS(T(a_name_has_template_arguments_and_no_parameters), T(parameters_are_split_at_the_top_level),
          T(the_deepest_arguments_fold_first), T(a_name_loses_its_middle_and_keeps_its_function),
          T(no_name_is_wider_than_its_room), T(scopes_and_arguments_may_be_left_out))
