#include "backend/control/presentation.h"

#include "backend/base/text.h"

void presentation_list(Presentation *presentation, const char *file, uint32_t line) {
  char *copy = file ? xstrdup(file) : NULL;
  free(presentation->listed_file);
  presentation->listed_file = copy;
  presentation->listed_line = line;
  presentation->focus_serial++;
}

void presentation_deinit(Presentation *presentation) {
  strings_free(&presentation->notices);
  strings_free(&presentation->log);
  text_free(&presentation->printed);
  free(presentation->listed_file);
}
