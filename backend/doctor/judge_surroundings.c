// Findings about variables, limits, the temporary folder and the disassembler.
#include <inttypes.h>

#include "backend/doctor/judge.h"

// Generous guesses: the driver opens dozens of descriptors for each GPU, and starts threads on both sides.
enum { FEW_DESCRIPTORS = 256, FEW_PROCESSES = 128, FEW_TASKS = 32 };

static void judge_variables(const Judge *judge) {
  static const char check[] = "Environment";
  const Facts *facts = judge->facts;
  const size_t before = judge->findings->count;
  if (facts->wants_legacy_engine)
    judge_add(judge, check, judge->suspect, "Unset it.",
              "CUDBG_USE_LEGACY_DEBUGGER asks for a debug engine that was removed in CUDA 13.0.");
  if (facts->injection_is_missing)
    judge_add(judge, check, LEVEL_PROBLEM, "Correct it, or unset it.",
              "CUDBG_INJECTION_PATH is %s, which is not a file.", facts->injection_path);
  else if (facts->injection_path)
    judge_add(judge, check, judge->suspect, "Unset it, unless you need that library.",
              "CUDBG_INJECTION_PATH has the driver load %s.", facts->injection_path);
  if (facts->other_engine_variables)
    judge_add(judge, check, judge->suspect, "Unset what you do not need.",
              "The environment changes how the debug engine works, through %s.",
              facts->other_engine_variables);
  if (judge->findings->count == before)
    judge_add(judge, check, LEVEL_OK, NULL, "No CUDBG_ variable is in the way.");
}

static void judge_limits(const Judge *judge) {
  static const char check[] = "Limits";
  const Facts *facts = judge->facts;
  const size_t before = judge->findings->count;
  if (facts->descriptor_limit && facts->descriptor_limit < FEW_DESCRIPTORS)
    judge_add(judge, check, judge->suspect, "Raise that with `ulimit -n 1024`.",
              "A process may have only %" PRIu64 " files open.", facts->descriptor_limit);
  if (facts->process_limit && facts->process_limit < FEW_PROCESSES)
    judge_add(judge, check, judge->suspect, "Raise that with `ulimit -u 4096`.",
              "This user may have only %" PRIu64 " processes and threads.", facts->process_limit);
  if (facts->has_task_limit && facts->tasks_left < FEW_TASKS)
    judge_add(judge, check, judge->suspect, "Raise pids.max: --pids-limit in Docker, TasksMax in systemd.",
              "The control group has room for only %" PRIu64 " more processes and threads.",
              facts->tasks_left);
  if (judge->findings->count == before)
    judge_add(judge, check, LEVEL_OK, NULL, "Those on open files and processes are high enough.");
}

// Neither of these can keep a program from being debugged.
void judge_needs_of_dumps(const Judge *judge) {
  const Facts *facts = judge->facts;
  if (facts->temporary_error)
    judge_add(judge, "TMPDIR", LEVEL_WARNING,
              "Name a folder that you can write to. Only compressed dumps and SASS need one.", "%s",
              facts->temporary_error);
  else
    judge_add(judge, "TMPDIR", LEVEL_OK, NULL, "Temporary files can be made.");
  if (facts->nvdisasm)
    judge_add(judge, "nvdisasm", LEVEL_OK, NULL, "%s.", facts->nvdisasm);
  else
    judge_add(judge, "nvdisasm", LEVEL_WARNING,
              "Install the CUDA toolkit or conda-forge's cuda-nvdisasm, or name it in GPUTUI_NVDISASM.",
              "It was not found, so there will be no SASS.");
}

void judge_surroundings(const Judge *judge) {
  judge_variables(judge);
  judge_limits(judge);
  judge_needs_of_dumps(judge);
}
