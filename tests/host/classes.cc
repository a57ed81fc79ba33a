// Classes, names and texts, for casts and for the commands that say what is where.
#include <string>

#define KEEP(value) ({ __asm__ volatile("" : : "g"(&(value)) : "memory"); })
#define APART __attribute__((noinline))

namespace net {
enum Activation { RELU = 1, TANH = 2 };

struct Layer {
  long inputs = 3;
  virtual ~Layer() = default;
};

struct Named {
  int tag = 7;
};

struct Dense : Layer, Named {
  float bias = 0.5F;
};

// Its table of functions comes before its only base.
struct Tagged : Named {
  virtual ~Tagged() = default;
};

struct Shared : virtual Named {
  int users = 2;
};

// It has two of Named.
struct Both : Dense, Tagged {};
}  // namespace net

int steps = 12;

APART std::string label(const char *stem, int number) {
  std::string text(stem);  // LABEL
  text += std::to_string(number);
  return text;
}

APART int twice(int number) {
  KEEP(number);
  return 2 * number;
}

int main(int count, char **) {
  net::Dense dense;
  net::Tagged tagged;
  net::Shared shared;
  net::Both both;
  net::Layer *layer = &dense;
  net::Named *named = &dense;
  net::Dense *none = nullptr;
  net::Activation activation = net::TANH;
  int (*callback)(int) = twice;
  char unended[2] = {'a', 'b'};
  std::string title = "loss", empty;
  KEEP(tagged), KEEP(shared), KEEP(both), KEEP(layer), KEEP(named), KEEP(none), KEEP(activation);
  KEEP(callback), KEEP(unended), KEEP(title), KEEP(empty), KEEP(steps);
  const size_t length = label("warm", count).size();  // READY
  const auto apply = [&]() { return twice(steps) + 1; };
  return label("step", apply()).size() == length;
}
