#include "views/mosaic_fit.h"

enum { MOST_FOLDINGS = 96, NARROWEST_WITH_RULER = 20 };

typedef struct {
  int width, height;
} CellSize;

typedef enum { NAMES_EACH, NAMES_RULER, NAMES_NONE, NAMING_COUNT } Naming;

static uint32_t parts_of(uint32_t size, uint32_t part) {
  return (uint32_t)(((uint64_t)size + part - 1) / part);
}

static MosaicFit arrange(const MosaicSpace *space, Dim3 fold, CellSize cell, Naming naming) {
  const Dim3 size = space->size;
  MosaicFit fit = {.fold = fold,
                   .cells = {parts_of(size.x, fold.x), parts_of(size.y, fold.y), parts_of(size.z, fold.z)},
                   .cell_width = cell.width,
                   .cell_height = cell.height,
                   .is_line = size.y == 1 && size.z == 1 && !space->name_width};
  // A cell of more than one character includes the gap after it.
  const int gap_x = cell.width > 1, gap_y = cell.height > 1;

  // The labels: a name before each slice, or one ruler down the left.
  const int index_width = (int)strlen(label_format("%u", (fit.is_line ? size.x : size.y) - 1).text);
  const int label_width = (space->name_width ? space->name_width : index_width) + 1;
  if (naming == NAMES_EACH && space->name_width)
    fit.name_width = label_width;
  else if (naming != NAMES_NONE && (space->name_width || (!gap_y && space->width >= NARROWEST_WITH_RULER)))
    fit.ruler_width = label_width;

  // One slice.
  const int room = space->width - fit.ruler_width + gap_x;
  fit.wrap = fit.cells.x;
  // A power of two keeps warps, and round numbers, at the starts of rows.
  if (fit.is_line && (int64_t)fit.wrap * cell.width > room) {
    fit.wrap = 1;
    while (2 * (int64_t)fit.wrap * cell.width <= room) fit.wrap *= 2;
  }
  const int64_t rows = fit.is_line ? parts_of(fit.cells.x, fit.wrap) : fit.cells.y;
  const bool has_slices = fit.cells.z > 1;
  const int between_x = fit.name_width ? 2 - gap_x : has_slices && fit.wrap > 1;
  const int between_y = has_slices && rows > 1 && !gap_y;
  fit.slice_width = fit.name_width + (int64_t)fit.wrap * cell.width + between_x;
  fit.slice_height = rows * cell.height + between_y;

  // All slices, as many side by side as there is room for.
  fit.across = (uint32_t)CLAMP((room + between_x) / fit.slice_width, 1, (int64_t)fit.cells.z);
  fit.width = fit.ruler_width + fit.across * fit.slice_width - between_x - gap_x;
  fit.height = parts_of(fit.cells.z, fit.across) * fit.slice_height - between_y - gap_y;
  return fit;
}

static bool fits(const MosaicSpace *space, const MosaicFit *fit) {
  return fit->width <= space->width && fit->height <= space->height;
}

// The most generous arrangement that fits; failing that, the tightest that still has labels.
static MosaicFit best_for(const MosaicSpace *space, Dim3 fold) {
  static const CellSize sizes[] = {{10, 5}, {8, 4}, {6, 3}, {5, 3}, {4, 3}, {4, 2}, {2, 1}, {1, 1}};
  const bool is_folded = dim3_volume(fold) > 1;
  for (const CellSize *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
    for (Naming naming = 0; naming < NAMING_COUNT && !(is_folded && size->height > 1); naming++) {
      const MosaicFit fit = arrange(space, fold, *size, naming);
      // A short line that wrapped would look like a plane.
      const bool misleads = fit.is_line && size->height > 1 && fit.wrap < fit.cells.x && fit.wrap < 8;
      if (fits(space, &fit) && !misleads && (size->width == 1 || naming == NAMES_EACH)) return fit;
    }
  }
  return arrange(space, fold, (CellSize){1, 1}, NAMES_EACH);
}

// First the side that is too long by itself, then the longer one, and the slices last.
static uint32_t *side_to_fold(const MosaicSpace *space, const MosaicFit *fit, Dim3 *fold) {
  const Dim3 cells = fit->cells;
  if (fit->is_line || (int64_t)cells.x > space->width) return &fold->x;
  if ((int64_t)cells.y > space->height) return &fold->y;
  if (cells.x == 1 && cells.y == 1) return &fold->z;
  return cells.x >= cells.y ? &fold->x : &fold->y;
}

static Dim3 fold_more(const MosaicSpace *space, const MosaicFit *fit) {
  Dim3 fold = fit->fold;
  *side_to_fold(space, fit, &fold) *= 2;
  return fold;
}

MosaicFit mosaic_fit(MosaicSpace space) {
  space.width = MAX(space.width, 1);
  space.height = MAX(space.height, 1);
  Dim3 folds[MOST_FOLDINGS] = {{1, 1, 1}};
  int count = 0;
  MosaicFit fit = best_for(&space, folds[0]);
  while (!fits(&space, &fit) && dim3_volume(fit.cells) > 1 && count + 1 < MOST_FOLDINGS) {
    folds[++count] = fold_more(&space, &fit);
    fit = best_for(&space, folds[count]);
  }
  // Each step of the zoom undoes one of those foldings.
  fit = best_for(&space, folds[count - CLAMP(space.zoom, 0, count)]);
  fit.most_zoom = count;
  return fit;
}

Point mosaic_position(const MosaicFit *fit, Dim3 place) {
  const Dim3 cell = {place.x / fit->fold.x, place.y / fit->fold.y, place.z / fit->fold.z};
  return (Point){fit->ruler_width + cell.z % fit->across * fit->slice_width + fit->name_width +
                     (int64_t)(cell.x % fit->wrap) * fit->cell_width,
                 cell.z / fit->across * fit->slice_height +
                     (int64_t)(fit->is_line ? cell.x / fit->wrap : cell.y) * fit->cell_height};
}

bool mosaic_place_at(const MosaicFit *fit, Point point, Dim3 *place) {
  const int64_t x = point.x - fit->ruler_width, inner_x = x % fit->slice_width - fit->name_width;
  if (x < 0 || point.y < 0 || inner_x < 0 || x / fit->slice_width >= fit->across) return false;
  const int64_t column = inner_x / fit->cell_width, row = point.y % fit->slice_height / fit->cell_height;
  const int64_t cell_x = fit->is_line ? row * fit->wrap + column : column, cell_y = fit->is_line ? 0 : row;
  const int64_t cell_z = point.y / fit->slice_height * fit->across + x / fit->slice_width;
  if (column >= fit->wrap || cell_x >= fit->cells.x || cell_y >= fit->cells.y || cell_z >= fit->cells.z)
    return false;
  *place =
      (Dim3){(uint32_t)cell_x * fit->fold.x, (uint32_t)cell_y * fit->fold.y, (uint32_t)cell_z * fit->fold.z};
  return true;
}
