// `set logging`.
#include "backend/base/file.h"
#include "backend/commands/command_names.h"
#include "backend/commands/foreign_commands.h"
#include "backend/commands/settings.h"
#include "backend/commands/written_files.h"

static bool start_logging(const Call *call) {
  Transcript *log = &call->debugger->transcript;
  if (log->is_on) return true;
  AUTO_FREE char *path = path_for_this_rank(transcript_path(log));
  const int descriptor = open_for_writing(call, path, log->overwrites ? WRITE_ANEW : WRITE_AT_END);
  if (descriptor >= 0) transcript_start(log, descriptor);
  return descriptor >= 0;
}

static bool name_log(const Call *call, const char *path) {
  Transcript *log = &call->debugger->transcript;
  if (!*path) return FAIL(call->error, "Name the file to write.");
  if (log->is_on)
    return FAIL(call->error, "Results are going to %s; \"set logging enabled off\" comes first.",
                transcript_path(log));
  free(log->path);
  log->path = unquote(xstrdup(path));
  return true;
}

static bool switch_logging(const Call *call, const char *word) {
  bool is_on;
  if (!parse_switch(word, &is_on, call->error)) return false;
  if (is_on) return start_logging(call);
  transcript_stop(&call->debugger->transcript);
  return true;
}

static bool change_logging(const Call *call) {
  Transcript *log = &call->debugger->transcript;
  const char *words = call->arguments, *rest;
  if (command_pattern_fits("f|ile", words, &rest)) return name_log(call, skip_spaces(rest));
  if (command_pattern_fits("e|nabled", words, &rest)) return switch_logging(call, skip_spaces(rest));
  if (command_pattern_fits("ov|erwrite", words, &rest))
    return parse_switch(skip_spaces(rest), &log->overwrites, call->error);
  if (command_pattern_fits("r|edirect", words, &rest))
    return parse_switch(skip_spaces(rest), &log->redirects, call->error);
  if (command_pattern_fits("off", words, &rest)) return switch_logging(call, "off");
  if (command_pattern_fits("on", words, &rest))
    return (!*rest || name_log(call, skip_spaces(rest))) && start_logging(call);
  return FAIL(
      call->error,
      "Say \"enabled\", \"overwrite\" or \"redirect\" with \"on\" or \"off\", or \"file\" with a name.");
}

bool handle_logging(const Call *call) {
  const Transcript *log = &call->debugger->transcript;
  const char *rest;
  if (command_pattern_fits("debugredirect", call->arguments, &rest))
    return describe_as_idle(call, "logging debugredirect", "there are no further messages to send anywhere");
  if (call->variant == SETTING_SET && !change_logging(call)) return false;

  // All four go into the fields, and one sentence into the text.
  Call quiet = *call;
  quiet.variant = SETTING_SET;
  quiet.is_script = true;
  describe_setting(&quiet, "logging enabled", log->is_on ? "on" : "off");
  describe_setting(&quiet, "logging file", transcript_path(log));
  describe_setting(&quiet, "logging overwrite", log->overwrites ? "on" : "off");
  describe_setting(&quiet, "logging redirect", log->redirects ? "on" : "off");
  if (call->variant == SETTING_SHOW || !call->is_script)
    text_printf(call->text, "Logging is %s: results %s %s %s%s.\n", log->is_on ? "on" : "off",
                log->is_on ? "go" : "would go", log->overwrites ? "over" : "to the end of",
                transcript_path(log), log->redirects ? ", and nowhere else" : "");
  return true;
}
