// The list above the prompt in which a kernel or a source file is found by some letters of its name.
#pragma once

#include "backend/session/catalogue.h"
#include "tui/screen/chooser.h"

typedef enum { PICK_NOTHING, PICK_TO_SHOW, PICK_TO_BREAK } Pick;

// All zeros is a closed one.
typedef struct {
  const Catalogue *catalogue;  // NULL until the worker has made it
  VEC(const CatalogueEntry *) found;
  uint32_t line;    // if the query ends with ":LINE"; else 0
  Pick early_pick;  // made before there was a catalogue
  Chooser chooser;
} Picker;

// Keeps the catalogue alive, and stays on the chosen entry if the new one has it too.
void picker_set_catalogue(Picker *picker, const Catalogue *catalogue, const char *query);
// Lists the entries that match every word of the query: the user's own first, and then the closest.
void picker_search(Picker *picker, const char *query);
// The command that does that with the chosen entry, which the caller frees; or NULL, with a few words on why.
char *picker_command(const Picker *picker, const Snapshot *snapshot, Pick pick, const char **refusal);
// At the foot of the canvas.
void picker_draw(Picker *picker, const Snapshot *snapshot, Canvas canvas);
void picker_close(Picker *picker);
