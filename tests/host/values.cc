// Values of many kinds, for comparison with gdb. The marks in capitals are where the tests stop.
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "library.h"

#define KEEP(value) ({ __asm__ volatile("" : : "g"(&(value)) : "memory"); })
#define APART __attribute__((noinline))

enum class Shade : short { Dark = -2, Light = 7 };
enum Side { LEFT, RIGHT };

struct Point {
  int x;
  double y;
};

struct Flags {
  unsigned low : 3;
  int middle : 9;
  uint64_t high : 40;
};

struct Node {
  int value;
  std::shared_ptr<Node> next;
};

namespace geometry {
int scale = 3;

struct Shape {
  static int made;
  int corners = 4;
  virtual ~Shape() = default;
  virtual int area(int side) const = 0;
};
int Shape::made = 11;

struct Square : Shape {
  float weight = 1.5f;
  APART int area(int side) const override {
    int result = side * side * scale;
    KEEP(result);
    return result + corners;  // METHOD
  }
};
}  // namespace geometry

struct Top {
  int top = 1;
};
struct Middle : virtual Top {
  int middle = 2;
};

int scale = 100;
static const char *greeting = "hello";
thread_local long mine = 77;
double table[2][3] = {{1, 2, 3}, {4.5, 5, 6}};

APART int leaf(int first, double second, Point point, const Point &other) {
  static int calls;
  int sum = first + point.x + other.x;
  calls++;
  KEEP(sum);
  return sum + static_cast<int>(second) + calls;  // LEAF
}

APART int rows(int count) {
  int cells[count];
  for (int at = 0; at < count; at++) cells[at] = at * at;
  KEEP(cells[0]);
  return cells[count - 1];  // ROWS
}

APART int plain(int count) {
  Point point = {3, 2.5};
  Flags flags = {5, -100, 1ULL << 39};
  Shade shade = Shade::Dark;
  Side side = RIGHT;
  char word[8] = "warp";
  short shorts[3] = {-1, 2, -3};
  unsigned long big = 18000000000000000000UL;
  float ratio = 0.25f;
  bool is_set = true;
  Point *pointer = &point;
  Middle diamond;
  KEEP(flags), KEEP(shade), KEEP(side), KEEP(word), KEEP(shorts), KEEP(big), KEEP(ratio), KEEP(is_set);
  KEEP(pointer), KEEP(diamond), KEEP(greeting), KEEP(mine);
  int total = 0;
  for (int round = 0; round < count; round++) {
    int scale = round * 10;
    total += leaf(scale, ratio, point, *pointer);  // LOOP
  }
  return total;
}

APART int containers() {
  std::vector<int> numbers = {10, 20, 30};
  std::vector<int> none;
  std::vector<bool> bits = {true, false, true};
  std::vector<std::vector<float>> grid = {{1.5f}, {2, 3}};
  std::string small = "kernel";
  std::string large(300, 'x');
  std::vector<std::string> words = {"a", "b\n"};
  std::array<Point, 2> points = {{{1, 0.5}, {2, 1.5}}};
  std::unique_ptr<Point> only(new Point{8, 9.5});
  std::unique_ptr<int[]> many(new int[3]{4, 5, 6});
  std::unique_ptr<int> nothing;
  auto ring = std::make_shared<Node>();
  ring->value = 6;
  ring->next = ring;
  std::weak_ptr<int> expired = std::make_shared<int>(1);
  const std::vector<int> &alias = numbers;
  KEEP(none), KEEP(bits), KEEP(grid), KEEP(small), KEEP(large), KEEP(words), KEEP(points), KEEP(only);
  KEEP(many), KEEP(nothing), KEEP(ring), KEEP(expired), KEEP(alias);
  int offset = 40;
  auto add = [&numbers, offset](int index) APART {
    int picked = numbers[index];
    KEEP(picked);
    return picked + offset;  // LAMBDA
  };
  return add(1) + rows(4);  // CONTAINERS
}

int main(int count, char **) {
  geometry::Square square;
  const geometry::Shape *shape = &square;
  KEEP(shape);
  library_counter = 42;
  int total = plain(count + 4);
  total += containers();
  total += shape->area(count + 1);
  total += library_sum(library_open(), count + 2);
  return total == 0;
}
