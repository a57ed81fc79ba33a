#include "library.h"

struct Handle {
  int uses;
};

int library_counter = 1;

struct Handle *library_open(void) {
  static struct Handle handle = {9};
  return &handle;
}

int library_sum(struct Handle *handle, int limit) {
  volatile int sum = library_counter;  // LIBRARY_START
  for (int at = 0; at < limit; at++) sum += at;
  return sum + handle->uses++;  // LIBRARY
}
