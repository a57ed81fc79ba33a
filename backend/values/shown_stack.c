#include "backend/values/shown_stack.h"

// The frames of the innermost real call of the function; none, before all others, if that has returned.
static ShownFrames frames_of_call(const Stack *stack, const Function *function) {
  const Frame *frames = stack->frames.items;
  size_t first = 0;
  while (first < stack->frames.count && frames[first].code.function != function) first++;
  if (first == stack->frames.count) return (ShownFrames){0};
  size_t end = first;
  while (end < stack->frames.count && frames[end].depth == frames[first].depth) end++;
  return (ShownFrames){.first = first, .end = end};
}

// How many levels, from the outermost, are the same calls in both.
static size_t levels_in_common(const Stack *stack, ShownFrames call, const SourcePositions *places) {
  size_t count = 0;
  while (count < MIN(call.end - call.first, places->count) &&
         stack->frames.items[call.end - 1 - count].place.instance ==
             places->items[places->count - 1 - count].instance)
    count++;
  return count;
}

ShownFrames stack_show_at(Stack *stack, Code code) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  if (!places.count) return (ShownFrames){0};
  const ShownFrames call = frames_of_call(stack, code.function);
  const size_t common = levels_in_common(stack, call, &places), left = places.count - common;
  const uint32_t depth = stack->frames.items[call.first].depth;

  AUTO_FREE Frames real = stack->frames;
  stack->frames = (Frames){0};
  for (size_t at = 0; at < call.first; at++) VEC_PUSH(stack->frames, real.items[at]);
  for (size_t level = 0; level < places.count; level++) {
    Frame frame = {.pc = code_pc(code), .code = code, .depth = depth, .place = places.items[level]};
    frame.place.scope = NULL;
    if (level >= left) {
      frame = real.items[call.end - places.count + level];
      frame.place.file = places.items[level].file;
      frame.place.line = places.items[level].line;
    }
    VEC_PUSH(stack->frames, frame);
  }
  for (size_t at = call.end; at < real.count; at++) VEC_PUSH(stack->frames, real.items[at]);
  return (ShownFrames){.code = code, .first = call.first, .end = call.first + places.count};
}
