#include "keymaps/panes.h"

static const struct {
  const char *name, *scope;
  PanePlace place;
} panes[PANE_COUNT] = {
#define DESCRIBE_PANE(id, its_name, its_scope, operations, its_place, ...) \
  [PANE_##id] = {.name = its_name, .scope = its_scope, .place = its_place},
    PANES(DESCRIBE_PANE)
#undef DESCRIBE_PANE
};

const char *pane_name(PaneId pane) { return panes[pane].name; }

PanePlace pane_place(PaneId pane) { return panes[pane].place; }

const char *scope_name(PaneId scope) { return scope == SCOPE_GLOBAL ? "global" : panes[scope].scope; }
