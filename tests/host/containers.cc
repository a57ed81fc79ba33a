// The standard library's containers that are made of nodes, and its small wrappers.
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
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
