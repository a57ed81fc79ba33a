#include "backend/control/run/aftermath.h"

#include "backend/base/file.h"
#include "backend/control/stop_report.h"
#include "backend/symbols/demangle.h"

enum { MOST_SUSPECTS_NAMED = 5 };

static void remember(Inferior *inferior, char *sentences) {
  free(inferior->past_fault);
  inferior->past_fault = sentences;
}

static const char *kernel_name(Inferior *inferior, const PastLaunch *launch) {
  const Code code = program_locate(&inferior->program, launch->entry);
  return code.function ? function_name(code.function) : "an unnamed kernel";
}

// The driver need not list a launch that was part of a graph, but it cannot run a kernel without loading it.
static bool has_one_loaded_kernel(Inferior *inferior) {
  size_t count = 0;
  inferior_load_all_code(inferior);
  VEC_EACH (placed, inferior->program.placed) {
    const Function *function = program_locate(&inferior->program, placed->pc).function;
    count += function && function->is_kernel && !placed->section->module->image->is_system;
  }
  return count == 1;
}

static void name_suspects(Inferior *inferior, const ContextFailure *failure, Text *text) {
  const size_t count = failure->launches.count;
  text_add(text, " The driver does not say which kernel it was.");
  if (!count) return;
  text_add(text, " The last to be launched was");
  for (size_t at = 0; at < MIN(count, MOST_SUSPECTS_NAMED); at++) {
    AUTO_FREE char *name = name_fold(kernel_name(inferior, &failure->launches.items[at]), SHORT_NAME);
    if (at) text_add(text, at == 1 ? ", and before it" : ",");
    text_printf(text, " %s", name);
  }
  if (count > MOST_SUSPECTS_NAMED)
    text_printf(text, " and %s more", with_commas(count - MOST_SUSPECTS_NAMED).text);
  text_add(
      text,
      ". Launches may have been queued behind the guilty one; with CUDA_LAUNCH_BLOCKING=1 it is the last.");
}

static void tell_error(const Inferior *inferior, const ContextFailure *failure, Text *text) {
  VEC_EACH (call, inferior->api_errors.calls) {
    if (call->code != failure->code) continue;
    text_printf(text, " %s returned %s", call->function, call->name);
    if (call->place.file)
      text_printf(text, ", at %s:%u", path_base(call->place.file), call->place.line);
    else if (call->caller)
      text_printf(text, ", in %s", call->caller);
    text_add(text, ".");
    return;
  }
  text_printf(text, " Its error is %s.", failure->name);
}

void aftermath_report_failed_kernel(Inferior *inferior, const ContextFailure *failure) {
  const bool is_certain = failure->launches.count == 1 && has_one_loaded_kernel(inferior);
  const char *kernel = is_certain ? kernel_name(inferior, failure->launches.items) : NULL;
  Text text = {0};
  AUTO_FREE char *name = name_fold(kernel ? kernel : "a kernel", SHORT_NAME);
  text_printf(&text, "The launch of %s failed, and left no thread to be seen.", name);
  tell_error(inferior, failure, &text);
  if (!kernel) name_suspects(inferior, failure, &text);
  text_add(&text, " A run with \"catch overrun\", or under Compute Sanitizer, can find the line.");
  remember(inferior, text_take(&text));
  inferior->past_fault_is_certain = is_certain;
  report_stop(
      inferior,
      (StopCause){.kind = STOPPED_BY_FAILED_LAUNCH, .remark = inferior->past_fault, .function = kernel});
}

static char *recall(const Stop *stop) {
  Text text = {0};
  text_add(&text, "The GPU had faulted");
  if (stop) text_printf(&text, ": %s", stop->headline);
  AUTO_FREE char *function = stop && stop->function ? name_fold(stop->function, SHORT_NAME) : NULL;
  if (function) text_printf(&text, ", in %s", function);
  if (stop && stop->place.file)
    text_printf(&text, " at %s:%u", path_base(stop->place.file), stop->place.line);
  text_add(&text, ".");
  return text_take(&text);
}

static void describe(Delivery delivery, const Error *error, Text *outcome) {
  if (delivery.kind == DELIVERY_DONE)
    text_printf(outcome, "The program's CUDA calls return %s from here on.", delivery.error_name);
  else if (delivery.kind == DELIVERY_BY_STATUS)
    text_add(outcome,
             "The program was exiting with 0 and had been given no error, so gputui made its status 1.");
  else
    text_printf(outcome,
                "gputui ended the program, which would have gone on as if nothing had happened: it could not "
                "be given its error. %s",
                error->message);
}

bool aftermath_pass_fault_on(Inferior *inferior, Text *outcome, Error *error) {
  const Stop *stop =
      inferior->state == RUN_STOPPED && inferior->stop->reason == STOP_FAULT ? inferior->stop : NULL;
  const GpuState *gpu = inferior->gpu;
  if (!gpu || (!stop && !gpu_state_shows_fault(gpu))) return true;
  if (!breakpoints_lift(inferior->breakpoints, inferior->target, error)) return false;
  const Thread thread = stop && stop->has_thread ? gpu_state_find(gpu, stop->thread) : (Thread){0};
  const Delivery delivery = inferior->target->process->deliver_fault(inferior->target, gpu, thread, error);
  host_view_forget(&inferior->host);
  if (delivery.kind == DELIVERY_NOT_BEGUN) return false;
  if (delivery.kind == DELIVERY_NEEDLESS) return true;
  AUTO_FREE char *fault = recall(stop);
  text_printf(outcome, "%s ", fault);
  describe(delivery, error, outcome);
  remember(inferior, xstrdup(delivery.kind == DELIVERY_DONE ? fault : text_string(outcome)));
  inferior->past_fault_is_certain = true;
  return true;
}

bool aftermath_continue(Inferior *inferior, Error *error) {
  AUTO_FREE Text outcome = {0};
  const bool ok = aftermath_pass_fault_on(inferior, &outcome, error);
  if (outcome.length) inferior_notice(inferior, "%s", outcome.data);
  return ok;
}
