// Small classes that come back in registers, and others of the same size that come back in memory.
#include <utility>

struct Extent {
  unsigned x, y, z;
  Extent(unsigned x, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  Extent larger(const Extent &other) const { return x < other.x ? other : *this; }
};

struct Empty {};

struct Padded {
  Empty empty;
  double weight;
};

struct Defaulted {
  int id;
  ~Defaulted() = default;
};

struct Closing {
  int id;
  ~Closing() {}
};

struct Holder {
  Closing held;
};

template <class Id>
struct Copying {
  Id id;
  Copying(Id id) : id(id) {}
  Copying(const Copying &other, int = 0) : id(other.id) {}
};

struct Moving {
  int id;
  Moving(int id) : id(id) {}
  Moving &operator=(Moving &&) { return *this; }
};

Extent extent() { return Extent(2, 3); }
Padded padded() { return {{}, 1.5}; }
Defaulted defaulted() { return {8}; }
std::pair<int, double> paired() { return {1, 2.5}; }
Holder holder() { return {{10}}; }
Copying<int> copying() { return {12}; }
Moving moving() { return {14}; }

int main() { extent(), padded(), defaulted(), paired(), holder(), copying(), moving(); }
