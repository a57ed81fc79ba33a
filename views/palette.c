#include "views/palette.h"

// The commonest name gets the quietest glyph. The letters leave out those that stand in for shapes in ASCII.
static Ink name_ink(uint32_t step) {
  static const uint32_t glyphs[] = U"○●■▲◆▼★abcdefghjkmnpqrstuwxyz$";
  static const Role roles[] = {ROLE_BREAKPOINT, ROLE_DIVERGED, ROLE_BARRIER,
                               ROLE_HEAT_3,     ROLE_KEYWORD,  ROLE_HEAT_5};
  _Static_assert(COUNT_OF(glyphs) == MOST_NAMED_CLASSES + 1, "one glyph for each name");
  return (Ink){glyphs[step], PLAIN(step ? roles[(step - 1) % COUNT_OF(roles)] : ROLE_ELSEWHERE)};
}

Ink palette_ink(const ColourMap *colour_map, uint8_t colour_class) {
  static const Ink ranges[RANGE_COUNT] = {{U'▁', {.role = ROLE_HEAT_1}},
                                          {U'▃', {.role = ROLE_HEAT_2}},
                                          {U'▅', {.role = ROLE_HEAT_3}},
                                          {U'▇', {.role = ROLE_HEAT_4}}};
  static const Ink fixed[CLASS_KIND_COUNT] = {[CLASS_ABSENT] = {U'·', {.role = ROLE_ABSENT}},
                                              [CLASS_PENDING] = {U'…', {.role = ROLE_DIM}},
                                              [CLASS_INACTIVE] = {'-', {.role = ROLE_DIM}},
                                              [CLASS_FALSE] = {U'○', {.role = ROLE_DIM}},
                                              [CLASS_OTHERS] = {'+', {.role = ROLE_TEXT}},
                                              [CLASS_UNKNOWN] = {'?', {.role = ROLE_BARRIER, .bold = true}},
                                              [CLASS_LOW] = {U'▼', {.role = ROLE_ACCENT, .bold = true}},
                                              [CLASS_HIGH] = {U'▲', {.role = ROLE_DIVERGED, .bold = true}},
                                              [CLASS_TRUE] = {U'●', {.role = ROLE_DIVERGED, .bold = true}},
                                              [CLASS_INFINITE] = {'I', {.role = ROLE_FAULT, .bold = true}},
                                              [CLASS_NAN] = {'N', {.role = ROLE_FAULT, .bold = true}}};
  if (!colour_map) return (Ink){state_glyph(colour_class), PLAIN(state_role(colour_class))};
  const ColourClass *about = &colour_map->classes[colour_class];
  if (about->kind == CLASS_NAMED) return name_ink(about->step);
  return about->kind == CLASS_RANGE ? ranges[about->step] : fixed[about->kind];
}

uint8_t palette_lane(const Snapshot *snapshot, size_t warp, uint32_t lane) {
  return snapshot->colour_map ? snapshot->colour_map->lanes[warp * WARP_SIZE + lane]
                              : snapshot->survey->warps[warp].lanes[lane];
}

uint8_t palette_warps(const Snapshot *snapshot, size_t first, size_t count) {
  uint8_t worst = 0;
  for (size_t at = first; at < first + count; at++) {
    const uint8_t colour_class =
        snapshot->colour_map ? snapshot->colour_map->warps[at] : (uint8_t)snapshot->survey->warps[at].state;
    worst = MAX(worst, colour_class);
  }
  return worst;
}

Thread palette_culprit(const Snapshot *snapshot, size_t first, size_t count) {
  const uint8_t colour_class = palette_warps(snapshot, first, count);
  if (snapshot->colour_map)
    return snapshot->colour_map->classes[colour_class].is_odd
               ? colour_map_oddest(snapshot->colour_map, first, count)
               : (Thread){0};
  return colour_class >= STATE_DIVERGED ? survey_oddest(snapshot->survey, first, count) : (Thread){0};
}
