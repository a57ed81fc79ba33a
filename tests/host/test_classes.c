// Casts between classes, gdb's functions of strings, and what is where in host code.
#include "tests/host/builds.h"

#define SOURCE "classes.cc"
#define AT_READY break_at(SOURCE, "READY"), "run"

TEST(a_cast_moves_to_the_part_of_the_object_that_it_names) {
  EACH_HOST_BUILD(build) {
    assert_values(built(SOURCE, *build), SETUP(AT_READY),
                  VALUES({"((net::Named *)&dense)->tag", "7"}, {"((net::Named *)&tagged)->tag", "7"},
                         {"(net::Named)dense", "{tag = 7}"}, {"((net::Dense *)named)->bias", "0.5"},
                         {"((net::Dense)(*named)).inputs", "3"}, {"((net::Layer *)&both)->inputs", "3"},
                         {"named == &dense", "true"}, {"&dense != named", "false"},
                         {"(void *)named == (void *)&dense", "false"}, {"(net::Named *)none", "0x0"},
                         {"static_cast<net::Dense *>(named)->inputs", "3"},
                         {"static_cast<net::Named &>(dense).tag", "7"},
                         {"const_cast<net::Layer *>(layer)->inputs", "3"},
                         {"(long)reinterpret_cast<net::Named *>(&dense) - (long)&dense", "0"},
                         {"reinterpret_cast<int &>(dense.bias)", "1056964608"}));
  }
}

TEST(a_base_whose_place_is_in_doubt_is_unknown) {
  assert_values(
      built(SOURCE, plain_gcc), SETUP(AT_READY),
      VALUES({"((net::Named *)&shared)->tag", "<not supported>"}, {"(net::Named)shared", "<not supported>"},
             {"((net::Named *)&both)->tag", "<not supported>"}, {"((net::Shared *)&shared)->users", "2"}));
  BATCH(built(SOURCE, plain_gcc), AT_READY, "print dynamic_cast<net::Dense *>(layer)");
  assert_contains(field_text(2, "error"), "use static_cast");
}

TEST(a_pointer_that_is_set_moves_too) {
  assert_values(built(SOURCE, plain_gcc),
                SETUP(AT_READY, "set var tagged.tag = 9", "set var named = &tagged"),
                VALUES({"named->tag", "9"}));
}

TEST(a_plain_enums_values_are_names_of_its_namespace) {
  EACH_HOST_BUILD(build) {
    assert_values(built(SOURCE, *build), SETUP(AT_READY),
                  VALUES({"activation == net::TANH", "true"}, {"(int)net::RELU", "1"},
                         {"(int)net::Activation::RELU", "1"}));
  }
}

TEST(strings_are_compared_and_measured) {
  assert_values(built(SOURCE, plain_gcc), SETUP(AT_READY),
                VALUES({"$_streq(title, \"loss\")", "true"}, {"$_streq(title, \"los\")", "false"},
                       {"$_strlen(title)", "4"}, {"$_strlen(empty)", "0"}, {"$_strlen(unended)", "2"},
                       {"$_regex(title, \"l(o|a)s+\")", "true"}, {"$_regex(title, \"oss\")", "false"},
                       {"$_streq((char *)0, \"\")", "<read failed>"}));
  BATCH(built(SOURCE, plain_gcc), "break label if $_streq(stem, \"step\")", "run", "print number",
        "print $_strlen(number)", "print $_regex(stem, \"(\")");
  assert_field(2, "value", "25");
  assert_contains(field_text(3, "error"), "needs a string, not int");
  assert_contains(field_text(4, "error"), "not a regular expression");
}

TEST(functions_and_objects_are_found_both_ways) {
  EACH_HOST_BUILD(build) {
    const char *program = built(SOURCE, *build);
    BATCH(program, AT_READY, "print callback == twice", "info symbol callback",
          "info symbol (char *)&steps + 1", "whatis twice", "info symbol layer", "info address twice");
    assert_field(2, "value", "true");
    assert_field(3, "name", "twice");
    assert_field(3, "space", "code");
    assert_field(4, "name", "steps");
    assert_field(4, "offset", "1");
    assert_field(5, "type", "int (int)");
    assert_field(6, "name", "null");
    assert_contains(field_text(7, "where"), "code memory");
    const char *text = BATCH_TEXT(program, AT_READY, "print callback", "print *layer");
    assert_contains(text, " <twice>\n");
    assert_contains(text, " <vtable for net::Dense+16>, inputs = 3}");
  }
}

TEST(a_lines_code_is_where_gdb_says) {
  if (!has_program("gdb")) SKIP("it needs gdb");
  const char *program = built(SOURCE, plain_gcc);
  const char *line = format("info line " SOURCE ":%d", marked_line(SOURCE, "LABEL") + 2);
  const char *const questions[] = {"info line twice", line};
  for (size_t at = 0; at < COUNT_OF(questions); at++) {
    BATCH(program, AT_READY, questions[at]);
    const long offset = json_integer_value(field(2, "offset"));
    const long size = strtol(field_text(2, "end"), NULL, 0) - strtol(field_text(2, "start"), NULL, 0);
    const char *answer = gdb_output(program, SETUP(questions[at]));
    assert_contains(answer, format("Line %s of", field_text(2, "line")));
    assert_contains(answer, offset ? format("+%ld> and ends", offset) : "twicei> and ends");
    assert_contains(answer, format("+%ld>.", offset + size));
  }
}

TEST(the_line_of_a_frame_or_an_address_has_its_code) {
  EACH_HOST_BUILD(build) {
    BATCH(built(SOURCE, *build), "break label", "run", "info line *$pc", "up", "info line", "up",
          "info line");
    assert_field(2, "function", "label");
    assert_field(4, "function", "main");
    assert_stopped_at(4, SOURCE, "READY");
    assert_contains(field_text(6, "error"), "no line information");
  }
}

TEST(a_breakpoint_is_named_for_its_function_and_not_for_an_inlined_call) {
  EACH_HOST_BUILD(build) {
    BATCH(built(SOURCE, *build), AT_READY, "break label", "kill", "info breakpoints");
    assert_field(2, "function", "label");
    assert_contains(field_text(2, "file"), SOURCE);
    assert_field(4, "breakpoints.1.reason", "its code is no longer loaded");
  }
}

TEST(an_inlined_lambda_keeps_its_parentheses) {
  BATCH(built(SOURCE, builds[1]), "break twice", "run", "backtrace");
  assert_field(2, "frames.1.function", "operator()");
}

TEST(a_small_class_is_read_where_it_is_returned_or_not_at_all) {
  static const struct {
    const char *function, *value;
    bool is_in_doubt_under_gcc;
  } results[] = {{"extent", "{x = 2, y = 3, z = 1}", false},
                 {"padded", "{empty = {}, weight = 1.5}", false},
                 {"defaulted", "{id = 8}", false},
                 {"paired", "{first = 1, second = 2.5}", false},
                 {"holder", "{held = {id = 10}}", false},
                 {"copying", "{id = 12}", true},
                 {"moving", "{id = 14}", true}};
  EACH_HOST_BUILD(build) {
    for (size_t at = 0; at < COUNT_OF(results) && !is_optimised(*build); at++) {
      BATCH(built("results.cc", *build), format("break %s", results[at].function), "run", "finish");
      const bool is_in_doubt = results[at].is_in_doubt_under_gcc && same_text(build->c, "gcc");
      assert_field(2, "returned", is_in_doubt ? "<not supported>" : results[at].value);
    }
  }
}

TEST(a_function_is_listed_before_the_run_and_after_it) {
  BATCH(built(SOURCE, plain_gcc), "list", "list label", "run", "list label", "list nowhere");
  assert_contains(field_text(0, "lines"), "int main(");
  assert_contains(field_text(1, "lines"), "// LABEL");
  assert_contains(field_text(3, "lines"), "// LABEL");
  assert_contains(field_text(4, "error"), "no host code with lines");
}

RUN_TESTS(T(a_function_is_listed_before_the_run_and_after_it),
          T(a_small_class_is_read_where_it_is_returned_or_not_at_all),
          T(a_cast_moves_to_the_part_of_the_object_that_it_names),
          T(a_base_whose_place_is_in_doubt_is_unknown), T(a_pointer_that_is_set_moves_too),
          T(a_plain_enums_values_are_names_of_its_namespace), T(strings_are_compared_and_measured),
          T(functions_and_objects_are_found_both_ways), T(a_lines_code_is_where_gdb_says),
          T(the_line_of_a_frame_or_an_address_has_its_code),
          T(a_breakpoint_is_named_for_its_function_and_not_for_an_inlined_call),
          T(an_inlined_lambda_keeps_its_parentheses))
