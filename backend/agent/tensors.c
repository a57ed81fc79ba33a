// Has Python list its tensors, on a thread that gputui has started for the purpose.
//
// That needs the GIL, which its holder may never give up. gputui then abandons the survey and goes on, and if
// the thread does get the GIL later, it gives it straight back.
#include <stdatomic.h>
#include <string.h>

#include "backend/agent/agent.h"

__asm__(
    ".pushsection .rodata\n"
    "survey_script: .incbin \"backend/agent/tensors.py\"\n"
    ".byte 0\n"
    ".popsection");
extern const char survey_script[] __attribute__((visibility("hidden")));

typedef struct PythonObject PythonObject;

// X(name, result, parameters)
#define PYTHON_CALLS(X)                                                                                  \
  X(Py_IsInitialized, int, (void))                                                                       \
  X(PyGILState_Ensure, int, (void))                                                                      \
  X(PyGILState_Release, void, (int))                                                                     \
  X(PyDict_New, PythonObject *, (void))                                                                  \
  X(PyDict_Clear, void, (PythonObject *))                                                                \
  X(PyDict_GetItemString, PythonObject *, (PythonObject *, const char *))                                \
  X(PyRun_StringFlags, PythonObject *, (const char *, int, PythonObject *, PythonObject *, const int *)) \
  X(PyBytes_AsString, const char *, (PythonObject *))                                                    \
  X(PyErr_Clear, void, (void))                                                                           \
  X(Py_DecRef, void, (PythonObject *))

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE_CALL(name, result, parameters) result(*name) parameters;
typedef struct {
  PYTHON_CALLS(DECLARE_CALL)
} PythonApi;

static bool find_api(PythonApi *api) {
#define FIND_CALL(name, ...) \
  if (!(api->name = find_global_symbol(#name))) return false;
  PYTHON_CALLS(FIND_CALL)
  return true;
}

// An answer that is too long loses its last lines, which are of the tensors with no name.
static void keep_answer(Ring *ring, const char *answer) {
  const size_t size = strnlen(answer, RING_ANSWER_SIZE);
  memcpy(ring->answer, answer, size);
  ring->header.answer_size = size;
}

static void run_script(const PythonApi *api, Ring *ring) {
  enum { AS_FILE = 257 };
  PythonObject *names = api->PyDict_New();
  PythonObject *result = names ? api->PyRun_StringFlags(survey_script, AS_FILE, names, names, NULL) : NULL;
  PythonObject *answer = result ? api->PyDict_GetItemString(names, "answer") : NULL;
  const char *text = answer ? api->PyBytes_AsString(answer) : NULL;
  if (text) keep_answer(ring, text);
  api->PyErr_Clear();
  if (names) api->PyDict_Clear(names);
  api->Py_DecRef(result);
  api->Py_DecRef(names);
}

EXPORT void gputui_survey_tensors(void);

// gputui sets SURVEY_ASKED first.
void gputui_survey_tensors(void) {
  Ring *ring = recorder_ring();
  if (!ring) return;
  ring->header.answer_size = 0;
  PythonApi api;
  if (find_api(&api) && api.Py_IsInitialized()) {
    const int state = api.PyGILState_Ensure();
    uint32_t expected = SURVEY_ASKED;
    if (atomic_compare_exchange_strong(&ring->header.survey, &expected, SURVEY_RUNNING))
      run_script(&api, ring);
    api.PyGILState_Release(state);
  }
  ring->header.survey = SURVEY_IDLE;
}
