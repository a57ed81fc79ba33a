#include "backend/analysis/explain/own_place.h"

static bool is_own_file(const SourceRef *file) {
  static const char *const foreign[] = {"/usr/include/", "/targets/x86_64-linux/include/", "/cuda/include/",
                                        "/bin/../include/", "/nvidia/cu"};
  for (size_t i = 0; file && i < COUNT_OF(foreign); i++)
    if (strstr(file->path, foreign[i])) return false;
  return file;
}

SourceLine own_place(const CodeAnalysis *analysis, Code code, Thread thread) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  VEC_EACH (place, places)
    if (is_own_file(place->file)) return place_line(place);
  AUTO_STACK Stack stack = {0};
  if (thread.warp) stack_init(&stack, analysis->inspector, thread);
  VEC_EACH (frame, stack.frames)
    if (frame->code.function != code.function && is_own_file(frame->place.file))
      return place_line(&frame->place);
  return places.count ? place_line(places.items) : (SourceLine){0};
}

size_t own_frame(const Stack *stack) {
  VEC_EACH (frame, stack->frames)
    if (is_own_file(frame->place.file)) return (size_t)(frame - stack->frames.items);
  return stack_first_with_line(stack);
}
