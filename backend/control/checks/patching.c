#include "backend/control/checks/patching.h"

#include "backend/doctor/probes.h"

const char *why_not_patching(const Inferior *inferior) {
  const Patching *patching = &inferior->patching;
  if (patching->is_off) return "patching is switched off";
  if (!inferior_has_recorder(inferior)) return "the program has no recorder";
  if (patching->proof == PROOF_UNTRIED) return "patching has not been tried on this GPU";
  return patching->proof == PROOF_FAILED ? patching->failure.message : inferior->checking.breakdown;
}

void prove_patching(Inferior *inferior) {
  enum { LIMIT_SECONDS = 60 };
  Patching *patching = &inferior->patching;
  if (patching->is_off || patching->proof != PROOF_UNTRIED || !inferior_has_recorder(inferior)) return;
  const char *before = progress_set(inferior->progress, "proving that checks work on this GPU");
  PatchFacts facts;
  const ChildRun run = probe_patching(LIMIT_SECONDS, &facts);
  progress_set(inferior->progress, before);
  patching->proof = facts.stage >= TRIAL_CONDITION ? PROOF_HOLDS : PROOF_FAILED;
  patching->has_conditions = facts.stage == TRIAL_DONE;
  patching->sm_version = facts.sm_version;
  error_set(&patching->failure, "the trial of patching %s; \"gputui doctor\" says more",
            run.end == CHILD_FINISHED ? "has failed" : "did not finish");
}
