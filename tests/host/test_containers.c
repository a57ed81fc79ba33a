// Maps, sets, lists, deques, optionals and tuples, as their contents.
#include "tests/host/builds.h"
#include "tests/support/terminal.h"

#define SOURCE "containers.cc"
#define AT_READY "break look", "run", "up"

TEST(each_shows_its_contents_and_is_indexed) {
  EACH_HOST_BUILD(build) {
    assert_values(
        built(SOURCE, *build), SETUP(AT_READY),
        VALUES({"sizes", "{[\"block\"] = 256, [\"grid\"] = 4, [\"warp\"] = 32}"}, {"sizes[\"warp\"]", "32"},
               {"sizes[\"lane\"]", "<out of bounds>"}, {"sizes.size()", "3"},
               {"rows", "{[-1] = {}, [7] = {1.5, 2}}"}, {"rows[7][1]", "2"}, {"rows[0]", "<out of bounds>"},
               {"stages[Stage::STORE].lanes", "9"}, {"none", "{}"}, {"none.empty()", "true"},
               {"twice", "{[1] = 97 'a', [1] = 98 'b'}"}, {"rates", "{[\"adam\"] = 0.25}"},
               {"nested[5][6]", "7"}, {"ranks", "{1, 2, 3}"}, {"seen", "{8}"},
               {"wides", "{{lanes = 1}, {lanes = 2}}"}, {"names", "{\"q\", \"k\"}"},
               {"names.back() == \"k\"", "true"}, {"no_names", "{}"}, {"queue.size()", "301"},
               {"queue[0]", "-1"}, {"queue[200]", "199"}, {"queue.back()", "299"}, {"no_queue", "{}"},
               {"*&queue[130]", "129"}, {"(&wides.back())->lanes", "2"}, {"some", "5"},
               {"nothing", "nullopt"}, {"*some + 1", "6"}, {"some && !nothing", "true"},
               {"nothing.has_value()", "false"}, {"title.value()", "\"loss\""}, {"title->size()", "4"},
               {"tile->lanes", "16"}, {"pair", "{first = 1, second = \"one\"}"},
               {"tuple", "{[0] = 1, [1] = {[0] = 2.5, [1] = true}, [2] = \"x\"}"}, {"tuple[1][0]", "2.5"}));
  }
}

TEST(an_iterator_leads_to_its_element_and_at_is_an_index) {
  EACH_HOST_BUILD(build) {
    assert_values(built(SOURCE, *build), SETUP(AT_READY),
                  VALUES({"*entry", "{first = \"warp\", second = 32}"}, {"entry->first.size()", "4"},
                         {"rate->second", "0.25"}, {"no_rate", "0x0"}, {"wide->lanes", "1"}, {"*cell", "1.5"},
                         {"cell[1]", "2"}, {"row->at(1)", "2"}, {"sizes.at(\"grid\")", "4"},
                         {"title->at(0)", "108 'l'"}, {"listed", "{4, 5}"}));
  }
}

TEST(a_variant_shows_the_alternative_that_it_holds) {
  EACH_HOST_BUILD(build) {
    assert_values(built(SOURCE, *build), SETUP(AT_READY),
                  VALUES({"whole", "{[0] = 3}"}, {"real", "{[1] = 2.5}"}, {"word", "{[2] = \"mean\"}"},
                         {"real[1] * 2", "5"}, {"blank", "{[0] = {}}"}, {"shape[2].back()", "3"}));
  }
  BATCH(built(SOURCE, plain_gcc), AT_READY, "print real[0]", "set var real._M_index = 255", "print real");
  assert_contains(field_text(3, "error"), "holds its alternative [1]");
  assert_contains(field_text(5, "value"), "_M_index = 255");
}

TEST(a_forward_list_is_counted_or_left_closed) {
  EACH_HOST_BUILD(build) {
    assert_values(built(SOURCE, *build), SETUP(AT_READY),
                  VALUES({"steps", "{\"load\", \"store\"}"}, {"steps.size()", "2"}, {"no_steps", "{}"}));
  }
  BATCH(built(SOURCE, plain_gcc), AT_READY, "print endless.size()");
  assert_field(3, "ok", "false");
}

TEST(strings_of_the_old_abi_are_read) {
  const Build old = {"gcc", "g++", "-O0", "-D_GLIBCXX_USE_CXX11_ABI=0"};
  assert_values(built(SOURCE, old), SETUP(AT_READY),
                VALUES({"title", "\"loss\""}, {"sizes[\"warp\"]", "32"}, {"pair.second.size()", "3"}));
}

TEST(past_the_limit_a_key_is_not_said_to_be_missing) {
  assert_values(built(SOURCE, plain_gcc), SETUP(AT_READY),
                VALUES({"large.size()", "20000"}, {"large[32766]", "16383"},
                       {"large[32768]", "<not supported>"}, {"large[1]", "<not supported>"}));
}

TEST(what_has_no_meaning_is_refused) {
  BATCH(built(SOURCE, plain_gcc), AT_READY, "print some == 5", "print some[0]", "print tuple[3]",
        "print sizes[0]", "print wide[1]", "print *(wide + 1)", "print sizes.count(1)");
  assert_contains(field_text(3, "error"), "std::optional<int>");
  assert_contains(field_text(4, "error"), "std::optional<int> cannot be indexed");
  assert_contains(field_text(5, "error"), "from 0 to 2");
  assert_field(6, "ok", "false");
  assert_contains(field_text(7, "error"), "cannot be indexed");
  assert_field(8, "ok", "false");
  assert_contains(field_text(9, "error"), "count cannot be called");
}

TEST(one_whose_links_and_count_differ_shows_its_members) {
  BATCH(built(SOURCE, plain_gcc), AT_READY, "set var ranks._M_t._M_impl._M_node_count = 2", "print ranks",
        "set var names._M_impl._M_node._M_next->_M_next = names._M_impl._M_node._M_next", "print names");
  assert_contains(field_text(4, "value"), "_M_node_count = 2");
  assert_contains(field_text(6, "value"), "_M_size = 2");
}

TEST(elements_can_be_changed_and_tested_in_conditions) {
  const char *program = built(SOURCE, plain_gcc);
  BATCH(program, AT_READY, "set var sizes[\"warp\"] = 10", "set var queue[200] = 20", "continue");
  assert_field(5, "exit_code", "31");
  BATCH(program, "break tally if counts[\"grid\"] == 6", "break tally if limit", "run", "up", "print round",
        "continue", "print limit");
  assert_field(4, "value", "1");
  assert_field(6, "value", "3");
}

TEST(a_maps_rows_are_named_for_its_keys) {
  START(120, 60, "-b", format(SOURCE ":%d", marked_line(SOURCE, "READY")), built(SOURCE, plain_gcc));
  see_together("▸ sizes", "[\"block\"] = 256");
  click_at("▸ sizes", 3, 0);
  see_together("  [\"warp\"]  ", "32");
  terminal_quit();
}

RUN_TESTS(T(a_variant_shows_the_alternative_that_it_holds), T(a_forward_list_is_counted_or_left_closed),
          T(an_iterator_leads_to_its_element_and_at_is_an_index), T(strings_of_the_old_abi_are_read),
          T(each_shows_its_contents_and_is_indexed), T(past_the_limit_a_key_is_not_said_to_be_missing),
          T(what_has_no_meaning_is_refused), T(one_whose_links_and_count_differ_shows_its_members),
          T(elements_can_be_changed_and_tested_in_conditions), T(a_maps_rows_are_named_for_its_keys))
