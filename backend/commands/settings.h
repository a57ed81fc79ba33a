// The options of `set print`, which `print` also takes as flags.
#pragma once

#include "backend/base/error.h"
#include "backend/control/preferences.h"

// An option that changes nothing here is accepted too.
bool set_print_option(Preferences *preferences, const char *name, const char *value, Error *error);
// NULL past the last of those that do.
const char *print_option_name(size_t at);
// Takes "on", "off" and gdb's other words for them. Nothing at all means on.
bool parse_switch(const char *text, bool *is_on, Error *error);
// It takes only those two words.
bool parse_on_or_off(const char *text, bool *is_on, Error *error);
