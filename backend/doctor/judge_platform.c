// Findings about the kind of machine: WSL, sandboxes, containers and Jetson.
#include "backend/doctor/judge.h"

static void judge_wsl(const Judge *judge) {
  static const char check[] = "WSL";
  const Facts *facts = judge->facts;
  // WSL 1 imitates a kernel, and spells the name with a capital.
  if (facts->kernel_release && strstr(facts->kernel_release, "-Microsoft")) {
    judge_add(judge, check, LEVEL_PROBLEM, "In Windows, convert it with `wsl --set-version NAME 2`.",
              "This is WSL 1, which has no GPU.");
    return;
  }
  if (facts_prove_debugging(facts))
    judge_add(judge, check, LEVEL_OK, NULL, "Windows has the GPU's debugger interface on.");
  else
    judge_add(judge, check, judge->suspect,
              "In Windows, as an administrator, set the registry value\n"
              "HKEY_LOCAL_MACHINE\\SOFTWARE\\NVIDIA Corporation\\GPUDebugger\\EnableInterface\n"
              "to the DWORD 1.",
              "This is WSL, where Windows keeps the GPU's debugger interface off until it is switched on.");
  judge_add(judge, check, LEVEL_WARNING,
            "If it does, raise TdrDelay in the Windows registry, or turn TDR off.",
            "Windows may reset a GPU that stays stopped.");
  judge_add(judge, check, facts->process.pid ? judge->suspect : LEVEL_WARNING,
            "Launch the program under gputui instead.",
            "On WSL a program cannot wait on a fault, and drivers from CUDA 13.1 on cannot attach.");
}

void judge_platform(const Judge *judge) {
  static const char *const containers[] = {"", ", in Docker", ", in Apptainer", ", in a container"};
  const Facts *facts = judge->facts;
  // No distribution ships this release with no suffix.
  if (same_text(facts->kernel_release, "4.4.0"))
    judge_add(
        judge, "System", LEVEL_PROBLEM,
        "Use an ordinary container runtime or a virtual machine. Core dumps can be opened here; writing "
        "one needs a recent gVisor with\n--nvproxy-allowed-driver-capabilities=all,profiling\n"
        "among its flags.",
        "This looks like a gVisor sandbox, where kernels cannot be debugged.");
  else
    judge_add(judge, "System", LEVEL_OK, NULL, "Linux %s%s%s.",
              facts->kernel_release ? facts->kernel_release : "of an unknown release",
              facts->is_jetson ? ", on a Jetson" : "", containers[facts->container]);
  if (facts->is_wsl) judge_wsl(judge);
}
