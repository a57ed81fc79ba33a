// The options of `set print`, which `print` also takes as flags.
#pragma once

#include "backend/commands/handlers.h"
#include "backend/control/preferences.h"

// An option that changes nothing here is accepted too.
bool set_print_option(Preferences *preferences, const char *name, const char *value, Error *error);
void note_if_idle_print_option(const Call *call, const char *name);
// NULL past the last of those that change something.
const char *print_option_name(size_t at);
// Takes "on", "off" and gdb's other words for them. Nothing at all means on.
bool parse_switch(const char *text, bool *is_on, Error *error);
// It takes only those two words.
bool parse_on_or_off(const char *text, bool *is_on, Error *error);
