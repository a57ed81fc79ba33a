// The standard library's containers that are made of nodes, and its small wrappers.
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#define KEEP(value) ({ __asm__ volatile("" : : "g"(&(value)) : "memory"); })

struct alignas(64) Wide {
  int lanes;
};

enum class Stage { LOAD, STORE };

__attribute__((noinline)) void look() { __asm__ volatile("" : : : "memory"); }

__attribute__((noinline)) void tally(const std::map<std::string, int> &counts, std::optional<int> &limit) {
  KEEP(counts), KEEP(limit);  // TALLY
}

int main() {
  std::map<std::string, int> sizes = {{"warp", 32}, {"block", 256}, {"grid", 4}};
  std::map<int, std::vector<float>> rows = {{7, {1.5f, 2}}, {-1, {}}};
  std::map<Stage, Wide> stages = {{Stage::STORE, {9}}};
  std::map<int, int> none, large;
  std::multimap<int, char> twice = {{1, 'a'}, {1, 'b'}};
  std::unordered_map<std::string, double> rates = {{"adam", 0.25}};
  std::unordered_map<long, std::map<int, int>> nested = {{5, {{6, 7}}}};
  std::set<int> ranks = {3, 1, 2};
  std::unordered_set<int> seen = {8};
  std::list<Wide> wides = {{1}, {2}};
  std::list<std::string> names = {"q", "k"}, no_names;
  std::deque<int> queue, no_queue;
  std::optional<int> some = 5, nothing;
  std::optional<std::string> title = "loss";
  std::optional<Wide> tile = Wide{16};
  std::pair<int, std::string> pair = {1, "one"};
  std::tuple<int, std::tuple<double, bool>, std::string> tuple = {1, {2.5, true}, "x"};
  for (int at = 0; at < 20000; at++) large[2 * at] = at;
  for (int at = 0; at < 300; at++) queue.push_back(at);
  queue.push_front(-1);
  auto entry = sizes.find("warp");
  auto rate = rates.cbegin(), no_rate = rates.cend();
  auto wide = wides.begin();
  auto cell = rows[7].begin();
  auto *row = &rows[7];
  std::initializer_list<int> listed = {4, 5};
  std::forward_list<std::string> steps = {"load", "store"}, no_steps;
  std::forward_list<int> endless(20000);
  std::variant<int, double, std::string> whole = 3, real = 2.5, word = "mean";
  std::variant<std::monostate, Wide, std::vector<int>> blank, shape = std::vector<int>{2, 3};
  KEEP(steps), KEEP(no_steps), KEEP(endless), KEEP(whole), KEEP(real), KEEP(word), KEEP(blank), KEEP(shape);
  KEEP(entry), KEEP(rate), KEEP(no_rate), KEEP(wide), KEEP(cell), KEEP(row), KEEP(listed);
  KEEP(sizes), KEEP(rows), KEEP(stages), KEEP(none), KEEP(large), KEEP(twice), KEEP(rates), KEEP(nested);
  KEEP(ranks), KEEP(seen), KEEP(wides), KEEP(names), KEEP(no_names), KEEP(queue), KEEP(no_queue), KEEP(some);
  KEEP(nothing), KEEP(title), KEEP(tile), KEEP(pair), KEEP(tuple);
  look();  // READY
  for (int round = 0; round < 4; round++) {
    sizes["grid"]++;
    if (round == 3) nothing = round;
    tally(sizes, nothing);
  }
  return sizes["warp"] + queue[200] + names.back().size();
}
