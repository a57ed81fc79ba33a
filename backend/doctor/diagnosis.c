#include "backend/doctor/diagnosis.h"

#include "backend/doctor/findings.h"

static char *diagnose(pid_t pid) {
  Facts facts;
  facts_init(&facts, "");
  facts.start_has_failed = true;
  if (pid) facts_add_process(&facts, "", pid);
  Findings findings = findings_of(&facts);
  char *text = findings_problem_text(&findings);
  findings_free(&findings);
  facts_deinit(&facts);
  return text;
}

char *diagnose_failed_start(void) { return diagnose(0); }

char *diagnose_failed_attach(pid_t pid) { return diagnose(pid); }
