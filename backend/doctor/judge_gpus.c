// Findings about the GPUs: whether there are any, and the modes that get in a debugger's way.
#include "backend/doctor/judge.h"

enum { OLDEST_CAPABILITY = 75, CUDA_NO_DEVICE = 100, CUDA_BAD_DEVICE = 101 };

static const char check[] = "GPU";

static bool hides_all(const char *visible) {
  return visible && (!*visible || *visible == '-' || same_text(visible, "NoDevFiles"));
}

static void judge_hidden(const Judge *judge) {
  judge_add(judge, check, LEVEL_PROBLEM, "Unset it, or name a GPU that `nvidia-smi -L` lists.",
            "CUDA sees no GPU, with CUDA_VISIBLE_DEVICES set to \"%s\".", judge->facts->visible_devices);
}

static void judge_absent(const Judge *judge, const char *seen) {
  judge_add(judge, check, LEVEL_PROBLEM,
            judge->facts->container
                ? "Give the container a GPU: --gpus all in Docker, --nv in Apptainer."
                : "On a cluster, ask the scheduler for a GPU. Elsewhere, see that `nvidia-smi` lists one.",
            "%s", seen);
}

static void judge_one(const Judge *judge, int number) {
  const GpuFacts *gpu = &judge->facts->driver.gpus[number];
  static const char other[] = "Choose another GPU with CUDA_VISIBLE_DEVICES.";
  // Programs use the first GPU unless they are told otherwise, and so does the real stop.
  const Level bad = number ? LEVEL_WARNING : LEVEL_PROBLEM;
  AUTO_FREE char *name = xformat("%d: %s, sm_%d%d", number, gpu->name, gpu->major, gpu->minor);
  if ((int64_t)gpu->major * 10 + gpu->minor < OLDEST_CAPABILITY)
    judge_add(judge, check, bad, "Use a GPU from Turing (sm_75) on; CUDA_VISIBLE_DEVICES chooses one.",
              "GPU %s, is too old for gputui.", name);
  else if (gpu->forbids_compute)
    judge_add(judge, check, bad, "As root, run `nvidia-smi -c DEFAULT`.",
              "GPU %s, is in the compute mode that prohibits all programs.", name);
  else if (gpu->has_watchdog)
    judge_add(
        judge, check, number ? LEVEL_WARNING : judge->suspect,
        judge->facts->driver.gpu_count > 1 ? other : "Leave the desktop for a text console, or add a GPU.",
        "GPU %s, has a display watchdog, which can prevent stops and rules out attaching.", name);
  else
    judge_add(judge, check, LEVEL_OK, NULL, "GPU %s.", name);
}

static void judge_by_driver(const Judge *judge) {
  const Facts *facts = judge->facts;
  const DriverFacts *driver = &facts->driver;
  const int result = driver->init_result;
  if (driver->step <= STEP_DEVICES && facts->driver_run.end != CHILD_FINISHED)
    judge_add(
        judge, check, LEVEL_PROBLEM,
        "Look for NVRM lines in `dmesg`, and see whether `nvidia-smi` answers. The GPU may need a reset, "
        "or the machine a reboot.",
        "The driver %s while %s.", child_end_label(&facts->driver_run).text,
        driver->step == STEP_INIT ? "starting CUDA" : "listing the GPUs");
  else if (result && result != CUDA_NO_DEVICE && !(result == CUDA_BAD_DEVICE && facts->visible_devices))
    judge_add(judge, check, LEVEL_PROBLEM,
              "No CUDA program can run until that is mended; `nvidia-smi` and `dmesg` may say more.",
              "CUDA does not start: error %d%s%s.", result, *driver->init_error ? ", " : "",
              driver->init_error);
  else if (!driver->gpu_count && facts->visible_devices)
    judge_hidden(judge);
  else if (!driver->gpu_count)
    judge_absent(judge, "The driver finds no GPU.");
  for (int number = 0; facts_allow_stop(facts) && number < MIN(driver->gpu_count, MOST_GPUS); number++)
    judge_one(judge, number);
}

static void judge_modes(const Judge *judge) {
  const Facts *facts = judge->facts;
  const DriverFacts *driver = &facts->driver;
  const char *mps_remedy =
      "Run the program outside MPS; `echo quit | nvidia-cuda-mps-control` ends the service.";
  static const char effect[] =
      "Its clients cannot be attached to, and a launch waits for all the others to end.";
  if (driver->gpus[0].uses_mps)
    judge_add(judge, "MPS", judge->suspect, mps_remedy, "The GPU is shared through MPS. %s", effect);
  else if (facts->mps_process)
    judge_add(judge, "MPS", judge->suspect, mps_remedy, "MPS is running, as process %d. %s",
              facts->mps_process, effect);
  else if (facts->mps_directory)
    judge_add(judge, "MPS", judge->suspect, "Unset it, to run the program outside MPS.",
              "CUDA_MPS_PIPE_DIRECTORY is set, so MPS may be in use. %s", effect);
  if (driver->is_vgpu && !facts_prove_debugging(facts))
    judge_add(judge, "vGPU", judge->suspect,
              "Ask the administrator to enable debugging for this virtual machine.",
              "This is a virtual GPU, on which debugging is off unless the host allows it.");
  if (driver->is_confidential && driver->has_devtools_mode)
    judge_add(judge, "Confidential", judge->suspect,
              "If it fails, have the program write a core dump instead.",
              "Confidential computing is in devtools mode, where live debugging can be unstable.");
  else if (driver->is_confidential)
    judge_add(judge, "Confidential", LEVEL_PROBLEM, "Ask the administrator to put the GPU in devtools mode.",
              "Confidential computing is on, and it locks debuggers out.");
}

void judge_gpus(const Judge *judge) {
  const Facts *facts = judge->facts;
  if (facts->driver.step > STEP_LOAD)
    judge_by_driver(judge);
  else if (hides_all(facts->visible_devices))
    judge_hidden(judge);
  else if (!facts->has_device_node)
    judge_absent(judge, "There is no NVIDIA device under /dev.");
  if (facts->forbidden_node)
    judge_add(judge, "Device files", LEVEL_PROBLEM,
              facts->is_jetson
                  ? "Join the groups debug and video, or run as root. A container needs them too: "
                    "pass --group-add."
                  : "Join the group that owns it, and log in again.",
              "This user may not open %s.", facts->forbidden_node);
  judge_modes(judge);
}
