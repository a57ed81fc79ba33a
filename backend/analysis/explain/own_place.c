#include "backend/analysis/explain/own_place.h"

#include "backend/symbols/owner.h"

static Owner owner_of(const Sources *sources, const SourcePosition *place) {
  return source_owner(sources, place_line(place).file);
}

size_t own_level(const Sources *sources, const SourcePosition *places, size_t count) {
  size_t best = 0;
  Owner best_owner = OWNER_UNKNOWN;
  for (size_t at = 0; at < count && best_owner != OWNER_USER; at++) {
    const Owner owner = owner_of(sources, &places[at]);
    if (owner >= best_owner) continue;
    best = at;
    best_owner = owner;
  }
  return best;
}

SourcePosition own_position(Inspector inspector, Code code, Thread thread) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  size_t level = own_level(inspector.sources, places.items, places.count);
  const bool is_found = places.count && owner_of(inspector.sources, &places.items[level]) == OWNER_USER;

  // Reading the callers takes a call of the driver, so it is done only if need be.
  if (!is_found && thread.warp) {
    AUTO_STACK Stack stack;
    stack_init(&stack, inspector, thread);
    VEC_EACH (frame, stack.frames)
      if (frame->code.function != code.function) VEC_PUSH(places, frame->place);
    level = own_level(inspector.sources, places.items, places.count);
  }
  return places.count ? places.items[level] : (SourcePosition){0};
}

SourceLine own_place(const CodeAnalysis *analysis, Code code, Thread thread) {
  const SourcePosition place = own_position(analysis->inspector, code, thread);
  return place_line(&place);
}

size_t own_frame(const Stack *stack) {
  AUTO_FREE SourcePositions places = {0};
  VEC_EACH (frame, stack->frames) VEC_PUSH(places, frame->place);
  return own_level(stack->inspector.sources, places.items, places.count);
}
