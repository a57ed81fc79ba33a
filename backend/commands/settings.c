// `set print`, and the other settings that say how results look.
#include "backend/commands/settings.h"

#include "backend/base/version.h"
#include "backend/commands/command_names.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/output.h"

typedef enum { PRETTY, ELEMENTS, REPEATS, ARRAY_INDEXES, NULL_STOP, OPTION_COUNT } PrintOption;

static const char *const option_names[OPTION_COUNT] = {"pretty", "elements", "repeats", "array-indexes",
                                                       "null-stop"};
static const char *const option_patterns[OPTION_COUNT] = {"pre|tty", "el|ements", "rep|eats",
                                                          "array-i|ndexes", "null|-stop"};
static const char *const idle_options[] = {"addr|ess",
                                           "array",
                                           "asm-demangle",
                                           "characters",
                                           "dem|angle",
                                           "entry-values",
                                           "finish",
                                           "frame-arguments",
                                           "frame-info",
                                           "inferior-events",
                                           "max-depth",
                                           "max-symbolic-offset",
                                           "memory-tag-violations",
                                           "nibbles",
                                           "obj|ect",
                                           "raw-values",
                                           "raw-frame-arguments",
                                           "sevenbit-strings",
                                           "static|-members",
                                           "symbol",
                                           "symbol-filename",
                                           "symbol-loading",
                                           "thread-events",
                                           "type",
                                           "union",
                                           "vtbl"};

const char *print_option_name(size_t at) { return at < OPTION_COUNT ? option_names[at] : NULL; }

bool parse_on_or_off(const char *text, bool *is_on, Error *error) {
  if (!same_text(text, "on") && !same_text(text, "off")) return FAIL(error, "Say \"on\" or \"off\".");
  *is_on = same_text(text, "on");
  return true;
}

bool parse_switch(const char *text, bool *is_on, Error *error) {
  static const char *const words[][2] = {
      {"off", "on"}, {"0", "1"}, {"no", "yes"}, {"disable", "enable"}, {"off", ""}};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (!same_text(text, words[i][0]) && !same_text(text, words[i][1])) continue;
    *is_on = same_text(text, words[i][1]);
    return true;
  }
  return FAIL(error, "Say \"on\" or \"off\".");
}

// As in gdb, 0 is no limit too.
static bool parse_limit(const char *text, uint64_t unlimited, uint64_t *limit, Error *error) {
  uint64_t number = 0;
  if (!(*text && starts_with("unlimited", text)) && !parse_number(text, &number))
    return FAIL(error, "Give a number, or \"unlimited\".");
  *limit = number && (!unlimited || number < unlimited) ? number : unlimited;
  return true;
}

static Label limit_label(uint64_t limit, uint64_t unlimited) {
  return limit == unlimited ? label_format("unlimited") : label_format("%lu", limit);
}

static PrintOption find_option(const char *name) {
  const char *rest;
  PrintOption option = 0;
  while (option < OPTION_COUNT && !command_pattern_fits(option_patterns[option], name, &rest)) option++;
  return option;
}

static bool check_idle(const char *name, Error *error) {
  const char *rest;
  for (size_t i = 0; i < COUNT_OF(idle_options); i++)
    if (command_pattern_fits(idle_options[i], name, &rest)) return true;
  return FAIL(
      error,
      "\"%s\" is not an option of print; they are pretty, elements, repeats, array-indexes and null-stop.",
      name);
}

bool set_print_option(Preferences *preferences, const char *name, const char *value, Error *error) {
  PrintStyle *style = &preferences->style;
  switch (find_option(name)) {
    case PRETTY: return parse_switch(value, &style->is_pretty, error);
    case ELEMENTS: return parse_limit(value, JSON_SCALARS, &preferences->elements, error);
    case REPEATS: return parse_limit(value, 0, &style->repeats, error);
    case ARRAY_INDEXES: return parse_switch(value, &style->has_indexes, error);
    case NULL_STOP: return parse_switch(value, &style->stops_at_null, error);
    default: return check_idle(name, error);
  }
}

static Label switch_label(bool is_on) { return label_format("%s", is_on ? "on" : "off"); }

static Label option_value(const Preferences *preferences, PrintOption option) {
  switch (option) {
    case PRETTY: return switch_label(preferences->style.is_pretty);
    case ELEMENTS: return limit_label(preferences->elements, JSON_SCALARS);
    case REPEATS: return limit_label(preferences->style.repeats, 0);
    case ARRAY_INDEXES: return switch_label(preferences->style.has_indexes);
    default: return switch_label(preferences->style.stops_at_null);
  }
}

void describe_setting(const Call *call, const char *name, const char *value) {
  json_t *settings = json_object_get(call->fields, "settings");
  if (!settings) json_put(call->fields, "settings", settings = json_object());
  json_put(settings, name, json_of_text(value));
  if (call->variant == SETTING_SHOW || !call->is_script) text_printf(call->text, "%s is %s.\n", name, value);
}

void note_if_idle_print_option(const Call *call, const char *name) {
  if (find_option(name) == OPTION_COUNT)
    describe_as_idle(call, label_format("print %s", name).text, "it is always shown one way");
}

bool handle_print_setting(const Call *call) {
  Preferences *preferences = &call->debugger->preferences;
  AUTO_FREE char *name = xstrndup(call->arguments, strcspn(call->arguments, " "));
  const char *value = skip_spaces(call->arguments + strlen(name));
  if (call->variant == SETTING_SET && !set_print_option(preferences, name, value, call->error)) return false;
  const PrintOption named = find_option(name);
  if (*name && named == OPTION_COUNT && !check_idle(name, call->error)) return false;
  if (*name) note_if_idle_print_option(call, name);
  for (PrintOption option = 0; option < OPTION_COUNT; option++)
    if (!*name || option == named)
      describe_setting(call, label_format("print %s", option_names[option]).text,
                       option_value(preferences, option).text);
  return true;
}

bool handle_list_size(const Call *call) {
  uint64_t *size = &call->debugger->preferences.list_size;
  if (call->variant == SETTING_SET && !parse_limit(call->arguments, INT32_MAX, size, call->error))
    return false;
  describe_setting(call, "listsize", limit_label(*size, INT32_MAX).text);
  return true;
}

bool handle_output_radix(const Call *call) {
  static const struct {
    uint64_t radix;
    FormatLetter letter;
  } known[] = {{8, FORMAT_OCTAL}, {10, FORMAT_NATURAL}, {16, FORMAT_HEX}};
  FormatLetter *letter = &call->debugger->preferences.style.integers;
  uint64_t wanted = 0;
  parse_number(call->arguments, &wanted);
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (call->variant == SETTING_SET ? wanted != known[i].radix : *letter != known[i].letter) continue;
    *letter = known[i].letter;
    describe_setting(call, "output-radix", label_format("%lu", known[i].radix).text);
    // gdb's `set radix` changes how numbers are read too.
    return *letter == FORMAT_NATURAL ||
           describe_as_idle(call, "input-radix", "numbers are always typed as in C");
  }
  return FAIL(call->error, "Say 8, 10 or 16.");
}

bool handle_show_version(const Call *call) {
  json_put(call->fields, "version", json_string(VERSION));
  text_add(call->text, "gputui " VERSION "\n");
  return true;
}
