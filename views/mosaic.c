#include "views/mosaic.h"

#include "views/palette.h"
#include "views/pane.h"

// How far an arrow key looks for the next cell, past gaps and names.
enum { FURTHEST_LOOK = 512 };

void mosaic_deinit(Mosaic *mosaic) {
  if (mosaic->own_colour_map) arena_release(mosaic->own_colour_map->arena);
  VEC_FREE(mosaic->tiles);
  VEC_FREE(mosaic->slice_names);
}

static Label slice_name(const Mosaic *mosaic, uint32_t z) {
  return z < mosaic->slice_names.count ? mosaic->slice_names.items[z] : label_format("z%u", z);
}

static MosaicFit fit_for(const Mosaic *mosaic, const Cursor *cursor, int height) {
  int name_width = mosaic->size.z > 1 && !mosaic->slice_names.count
                       ? text_width(slice_name(mosaic, mosaic->size.z - 1).text)
                       : 0;
  VEC_EACH (name, mosaic->slice_names) name_width = MAX(name_width, text_width(name->text));
  return mosaic_fit((MosaicSpace){mosaic->size, cursor->width, height, cursor->zoom, name_width});
}

// What does not fit is shown a page at a time, so that it holds still while the cursor moves inside it.
static Point origin_of(const Mosaic *mosaic, const MosaicFit *fit, int width, int height) {
  const Point at = mosaic_position(fit, mosaic->cursor);
  return (Point){MIN(at.x - at.x % MAX(width, 1), MAX(0, fit->width - width)),
                 MIN(at.y - at.y % MAX(height, 1), MAX(0, fit->height - height))};
}

int mosaic_rows_wanted(const Mosaic *mosaic, Rect room) {
  const Cursor cursor = {.width = room.width};
  if (dim3_volume(fit_for(mosaic, &cursor, room.height).fold) > 1) return room.height;
  for (int rows = 1; rows < room.height; rows++) {
    const MosaicFit fit = fit_for(mosaic, &cursor, rows);
    const bool has_warp_to_a_row = fit.is_line && fit.wrap == WARP_SIZE;
    if (dim3_volume(fit.fold) == 1 && (fit.cell_width > 1 || has_warp_to_a_row)) return rows;
  }
  return room.height;
}

static bool same_cell(const MosaicFit *fit, Dim3 a, Dim3 b) {
  return a.x / fit->fold.x == b.x / fit->fold.x && a.y / fit->fold.y == b.y / fit->fold.y &&
         a.z / fit->fold.z == b.z / fit->fold.z;
}

static void draw_big_cell(const Mosaic *mosaic, Canvas cell, Dim3 place, uint8_t colour_class,
                          bool is_cursor) {
  const Ink ink = palette_ink(mosaic->colour_map, colour_class);
  // A bar would be cut out of a solid tile, so it fills one that is not.
  const bool is_bar = mosaic->colour_map && mosaic->colour_map->classes[colour_class].kind == CLASS_RANGE;
  // Solid, those with nothing to tell would drown the one that has.
  const bool is_quiet = !colour_class || (!mosaic->colour_map && colour_class == STATE_ELSEWHERE);
  const Style style = {.role = ink.style.role, .reverse = !is_quiet && !is_bar, .bold = is_cursor};
  for (int y = 0; y < cell.height; y++)
    for (int x = 0; x < cell.width; x++) canvas_put(cell, x, y, is_bar ? ink.glyph : ' ', style);
  const Label caption =
      mosaic->slice_names.count ? label_format("w%u", place.x) : dim3_label(place, mosaic->size);
  const int y = (cell.height - 1) / 2, x = cell.width / 2;
  canvas_put(cell, x, y, ink.glyph, style);
  if (is_cursor) {
    canvas_put(cell, x - 1, y, '[', style);
    canvas_put(cell, x + 1, y, ']', style);
  }
  if (text_width(caption.text) <= cell.width)
    canvas_text(cell, (cell.width - text_width(caption.text) + 1) / 2, y + 1, caption.text, style);
}

static void draw_labels(const Mosaic *mosaic, const MosaicFit *fit, Canvas canvas, int x, int y, Point point,
                        Dim3 place) {
  const bool starts_slice = !place.x && !place.y, starts_row = point.x == fit->ruler_width + fit->name_width;
  const bool has_slices = mosaic->size.z > 1 || mosaic->slice_names.count;
  const int width = fit->name_width + fit->ruler_width;
  if (!width || (fit->ruler_width && !starts_row) || (has_slices && !starts_slice)) return;
  const Label label =
      has_slices ? slice_name(mosaic, place.z) : label_format("%u", fit->is_line ? place.x : place.y);
  canvas_right(canvas, x - width, y, width - 1, label.text, PLAIN(ROLE_DIM));
}

// For each character of the canvas, the highest class among the tiles whose cell starts there. The caller
// frees it.
static uint8_t *highest_classes(const Mosaic *mosaic, const MosaicFit *fit, Point origin, Canvas canvas) {
  uint8_t *highest = xcalloc((size_t)canvas.width * (size_t)canvas.height, sizeof *highest);
  VEC_EACH (tile, mosaic->tiles) {
    const Point at = mosaic_position(fit, tile->place);
    const int64_t x = at.x - origin.x, y = at.y - origin.y;
    if (x < 0 || x >= canvas.width || y < 0 || y >= canvas.height) continue;
    uint8_t *cell = &highest[y * canvas.width + x];
    *cell = MAX(*cell, tile->colour_class);
  }
  return highest;
}

static void draw_cell(const Mosaic *mosaic, const MosaicFit *fit, Canvas canvas, int x, int y, Dim3 place,
                      uint8_t colour_class) {
  const bool is_cursor = mosaic->has_cursor && same_cell(fit, place, mosaic->cursor);
  if (fit->cell_height > 1) {
    const Canvas cell = canvas_part(canvas, (Rect){x, y, fit->cell_width - 1, fit->cell_height - 1});
    draw_big_cell(mosaic, cell, place, colour_class, is_cursor);
    return;
  }
  Ink ink = palette_ink(mosaic->colour_map, colour_class);
  ink.style.reverse = is_cursor;
  // Reversed in its own colour, the cursor would be lost among bars, or too faint where there is no thread.
  if (is_cursor && (!colour_class || mosaic->colour_map)) ink.style.role = ROLE_TEXT;
  canvas_put(canvas, x, y, ink.glyph, ink.style);
}

// A grid can have billions of places, so this goes through the canvas's characters and not through those.
uint64_t mosaic_draw(const Mosaic *mosaic, Cursor *cursor, Canvas canvas) {
  const MosaicFit fit = fit_for(mosaic, cursor, canvas.height);
  const Point origin = origin_of(mosaic, &fit, canvas.width, canvas.height);
  cursor->zoom = MIN(cursor->zoom, fit.most_zoom);
  cursor->cuts = (Cuts){.above = origin.y > 0,
                        .below = origin.y + canvas.height<fit.height, .left = origin.x> 0,
                        .right = origin.x + canvas.width < fit.width};
  AUTO_FREE uint8_t *highest = highest_classes(mosaic, &fit, origin, canvas);
  for (int y = 0; y < canvas.height; y++) {
    for (int x = 0; x < canvas.width; x++) {
      const Point point = {origin.x + x, origin.y + y};
      Dim3 place;
      if (!mosaic_place_at(&fit, point, &place)) continue;
      // A cell of several characters is drawn once, from its corner.
      const Point corner = mosaic_position(&fit, place);
      if (corner.x != point.x || corner.y != point.y) continue;
      draw_labels(mosaic, &fit, canvas, x, y, point, place);
      draw_cell(mosaic, &fit, canvas, x, y, place, highest[y * canvas.width + x]);
    }
  }
  return dim3_volume(fit.fold);
}

static MosaicChoice choose(const Mosaic *mosaic, const MosaicFit *fit, Dim3 place) {
  const Tile *best = NULL;
  VEC_EACH (tile, mosaic->tiles)
    if ((!best || tile->colour_class > best->colour_class) && same_cell(fit, tile->place, place)) best = tile;
  if (best) return (MosaicChoice){.moved = true, .place = best->place, .tile = best};
  // A block or a thread can be focused while it is not resident, but an SM's empty slot is nothing.
  return (MosaicChoice){.moved = !mosaic->slice_names.count, .place = place};
}

static MosaicChoice look_along(const Mosaic *mosaic, const MosaicFit *fit, int step_x, int step_y) {
  Point point = mosaic_position(fit, mosaic->cursor);
  for (int looked = 0; looked < FURTHEST_LOOK; looked++) {
    point = (Point){point.x + step_x, point.y + step_y};
    // Rows wrap as in a text, but for those of a plane.
    if ((fit->is_line || fit->cells.y == 1) && (point.x < 0 || point.x >= fit->width))
      point = (Point){point.x < 0 ? fit->width - 1 : 0, point.y + (int64_t)step_x * fit->cell_height};
    Dim3 place;
    if (!mosaic_place_at(fit, point, &place) || same_cell(fit, place, mosaic->cursor)) continue;
    const MosaicChoice choice = choose(mosaic, fit, place);
    if (choice.moved) return choice;
  }
  return (MosaicChoice){0};
}

static MosaicChoice end_of(const Mosaic *mosaic, bool is_last) {
  const Tile *best = NULL;
  VEC_EACH (tile, mosaic->tiles)
    if (!best ||
        (dim3_flatten(tile->place, mosaic->size) > dim3_flatten(best->place, mosaic->size)) == is_last)
      best = tile;
  return best ? (MosaicChoice){.moved = true, .place = best->place, .tile = best} : (MosaicChoice){0};
}

bool mosaic_act(const Mosaic *mosaic, Cursor *cursor, int height, Action action, MosaicChoice *choice) {
  const MosaicFit fit = fit_for(mosaic, cursor, height);
  *choice = (MosaicChoice){0};
  switch (action) {
    case ACTION_ZOOM_IN: cursor->zoom = MIN(cursor->zoom + 1, fit.most_zoom); break;
    case ACTION_ZOOM_OUT: cursor->zoom = MAX(cursor->zoom - 1, 0); break;
    case ACTION_UP:
    case ACTION_DOWN: *choice = look_along(mosaic, &fit, 0, action == ACTION_UP ? -1 : 1); break;
    case ACTION_LEFT:
    case ACTION_RIGHT: *choice = look_along(mosaic, &fit, action == ACTION_LEFT ? -1 : 1, 0); break;
    case ACTION_TOP:
    case ACTION_BOTTOM: *choice = end_of(mosaic, action == ACTION_BOTTOM); break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
      *choice = look_along(mosaic, &fit, 0, action == ACTION_PAGE_UP ? -height : height);
      if (!choice->moved) *choice = end_of(mosaic, action == ACTION_PAGE_DOWN);
      break;
    default: return false;
  }
  return true;
}

MosaicChoice mosaic_click(const Mosaic *mosaic, const Cursor *cursor, int height, int x, int y) {
  const MosaicFit fit = fit_for(mosaic, cursor, height);
  const Point origin = origin_of(mosaic, &fit, cursor->width, height);
  Dim3 place;
  return y < height && mosaic_place_at(&fit, (Point){origin.x + x, origin.y + y}, &place)
             ? choose(mosaic, &fit, place)
             : (MosaicChoice){0};
}

bool mosaic_add_title(Text *title, int room, const char *contents, uint64_t fold) {
  const Label ratio = label_format("%s:1", with_commas(fold).text);
  const int comma = (int)strlen(", "), before = title->length ? text_width(title->data) + comma : 0;
  if (contents && fold > 1 && before + text_width(contents) + comma + text_width(ratio.text) > room)
    return false;
  if (contents) title_add(title, "%s", contents);
  if (fold > 1) title_add(title, "%s", ratio.text);
  return true;
}
