#include "views/row_search.h"

#include <stdio.h>

#include "views/absence.h"

static void say_not_found(View *view) { view_say(view, "\"%s\" is not in this pane.", view->search); }

static bool has_rows(const View *view, const RowSearch *search) {
  const bool is_of_variables = search == &view->request.variable_search;
  return (is_of_variables ? view_detail_of_either : view_detail)(view, (Canvas){0});
}

bool row_search_act(View *view, RowSearch *search, Action action) {
  if ((action != ACTION_SEARCH_NEXT && action != ACTION_SEARCH_PREVIOUS) || !view->search) return false;
  const bool goes_back = action == ACTION_SEARCH_PREVIOUS;
  if (view->snapshot->state == RUN_RUNNING) {
    view_say(view, "The program is running; %s interrupts it.", view_key(view, ACTION_INTERRUPT).text);
  } else if (!has_rows(view, search) || strlen(view->search) >= sizeof search->text) {
    say_not_found(view);
  } else if (search->serial && search->goes_back == goes_back && same_text(search->text, view->search)) {
    search->repeats++;
  } else {
    snprintf(search->text, sizeof search->text, "%s", view->search);
    search->goes_back = goes_back;
    search->repeats = 0;
    search->serial = ++view->request.search_count;
  }
  return true;
}

bool row_search_has_found(View *view, RowSearch *search, const RowMatch *match) {
  if (!search->serial || match->serial != search->serial) return false;
  search->serial = 0;
  search->outcome = match->outcome;
  if (match->outcome == MATCH_NONE) {
    say_not_found(view);
    return false;
  }
  search->row = match->row;
  search->column = match->column;
  if (search->repeats) {
    search->repeats--;
    search->serial = ++view->request.search_count;
  } else if (match->outcome == MATCH_GAVE_UP) {
    view_say(view, "\"%s\" is not in the first part of this memory; %s looks further.", search->text,
             view_key(view, search->goes_back ? ACTION_SEARCH_PREVIOUS : ACTION_SEARCH_NEXT).text);
  }
  return match->outcome == MATCH_FOUND;
}
