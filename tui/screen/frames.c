// Neighbouring boxes share a border, so a corner of one may be a crossing of several. Each cell first
// collects the arms that any frame gives it, and only then gets the glyph that has those arms.
#include "tui/screen/frames.h"

typedef enum { ARM_UP = 1, ARM_DOWN = 2, ARM_LEFT = 4, ARM_RIGHT = 8, ARM_SETS = 16 } Arm;

static const uint32_t joints[ARM_SETS] = {' ',  U'│', U'│', U'│', U'─', U'┘', U'┐', U'┤',
                                          U'─', U'└', U'┌', U'├', U'─', U'┴', U'┬', U'┼'};

typedef struct {
  Canvas screen;
  uint8_t *arms;  // for each of its cells
} Lattice;

static uint8_t *arms_at(const Lattice *lattice, int x, int y) {
  return &lattice->arms[y * lattice->screen.width + x];
}

static void join_across(const Lattice *lattice, int x, int y) {
  *arms_at(lattice, x, y) |= ARM_RIGHT;
  *arms_at(lattice, x + 1, y) |= ARM_LEFT;
}

static void join_down(const Lattice *lattice, int x, int y) {
  *arms_at(lattice, x, y) |= ARM_DOWN;
  *arms_at(lattice, x, y + 1) |= ARM_UP;
}

static void add_arms(const Lattice *lattice, Rect frame) {
  const int right = frame.x + frame.width - 1, bottom = frame.y + frame.height - 1;
  for (int x = frame.x; x < right; x++) {
    join_across(lattice, x, frame.y);
    join_across(lattice, x, bottom);
  }
  for (int y = frame.y; y < bottom; y++) {
    join_down(lattice, frame.x, y);
    join_down(lattice, right, y);
  }
}

static void draw_joint(const Lattice *lattice, int x, int y, Role role) {
  canvas_put(lattice->screen, x, y, joints[*arms_at(lattice, x, y)], PLAIN(role));
}

static void draw_frame(const Lattice *lattice, Rect frame, Role role) {
  const int right = frame.x + frame.width - 1, bottom = frame.y + frame.height - 1;
  for (int x = frame.x; x <= right; x++) {
    draw_joint(lattice, x, frame.y, role);
    draw_joint(lattice, x, bottom, role);
  }
  for (int y = frame.y + 1; y < bottom; y++) {
    draw_joint(lattice, frame.x, y, role);
    draw_joint(lattice, right, y, role);
  }
}

void frames_draw(const Layout *layout, PaneId active, Canvas screen) {
  AUTO_FREE uint8_t *arms = xcalloc((size_t)screen.width * (size_t)screen.height, 1);
  const Lattice lattice = {.screen = screen, .arms = arms};
  const Box *end = layout->boxes + layout->count;
  for (const Box *box = layout->boxes; box < end; box++) add_arms(&lattice, box->frame);
  for (const Box *box = layout->boxes; box < end; box++) draw_frame(&lattice, box->frame, ROLE_BORDER);
  for (const Box *box = layout->boxes; box < end; box++)
    if (box_has(box, active)) draw_frame(&lattice, box->frame, ROLE_ACCENT);
}

void frames_mark_cuts(Canvas screen, const Box *box, const Cursor *cursor) {
  const Rect frame = box->frame;
  const int right = frame.x + frame.width - 1, middle = frame.y + frame.height / 2;
  const bool has_rows = cursor->count && cursor->shown;
  if (cursor->cuts.left) canvas_put(screen, frame.x, middle, U'…', PLAIN(ROLE_DIM));
  if (cursor->cuts.right) canvas_put(screen, right, middle, U'…', PLAIN(ROLE_DIM));
  if (cursor->cuts.above || (has_rows && cursor->top))
    canvas_put(screen, right, frame.y + 1, U'▲', PLAIN(ROLE_DIM));
  if (cursor->cuts.below || (has_rows && cursor->top + cursor->shown < cursor->count))
    canvas_put(screen, right, frame.y + frame.height - 2, U'▼', PLAIN(ROLE_DIM));
}
