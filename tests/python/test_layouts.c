// Holds the offsets that gputui reads CPython with against each version's own headers.
#include <unistd.h>

#include "backend/target/host/python/layout.h"
#include "tests/support/pythons.h"

#define OFFSET(type, member) "offsetof(" #type ", " #member ")"
#define IN_TABLE(member) OFFSET(_Py_DebugOffsets, member)

static const struct {
  PythonField field;
  int first, last;  // minor versions
  const char *theirs;
} facts[] = {
    {RUNTIME_INTERPRETERS, 9, 12, OFFSET(_PyRuntimeState, interpreters.head)},
    {RUNTIME_INTERPRETERS, 13, 14, IN_TABLE(runtime_state.interpreters_head)},
    {INTERPRETER_NEXT, 9, 12, OFFSET(PyInterpreterState, next)},
    {INTERPRETER_NEXT, 13, 14, IN_TABLE(interpreter_state.next)},
    {INTERPRETER_THREADS, 9, 10, OFFSET(PyInterpreterState, tstate_head)},
    {INTERPRETER_THREADS, 11, 12, OFFSET(PyInterpreterState, threads.head)},
    {INTERPRETER_THREADS, 13, 14, IN_TABLE(interpreter_state.threads_head)},
    {THREAD_NEXT, 9, 12, OFFSET(PyThreadState, next)},
    {THREAD_NEXT, 13, 14, IN_TABLE(thread_state.next)},
    {THREAD_INTERPRETER, 9, 12, OFFSET(PyThreadState, interp)},
    {THREAD_INTERPRETER, 13, 14, IN_TABLE(thread_state.interp)},
    {THREAD_PTHREAD, 9, 12, OFFSET(PyThreadState, thread_id)},
    {THREAD_PTHREAD, 13, 14, IN_TABLE(thread_state.thread_id)},
    {THREAD_FRAME, 9, 10, OFFSET(PyThreadState, frame)},
    {THREAD_FRAME, 13, 14, IN_TABLE(thread_state.current_frame)},
    {THREAD_ACTIVATION, 10, 12, OFFSET(PyThreadState, cframe)},
    {ACTIVATION_CALLER, 10, 10, OFFSET(CFrame, previous)},
    {ACTIVATION_CALLER, 11, 12, OFFSET(_PyCFrame, previous)},
    {ACTIVATION_FRAME, 11, 12, OFFSET(_PyCFrame, current_frame)},
    {FRAME_CALLER, 9, 10, OFFSET(PyFrameObject, f_back)},
    {FRAME_CALLER, 11, 12, OFFSET(_PyInterpreterFrame, previous)},
    {FRAME_CALLER, 13, 14, IN_TABLE(interpreter_frame.previous)},
    {FRAME_CODE, 9, 10, OFFSET(PyFrameObject, f_code)},
    {FRAME_CODE, 11, 12, OFFSET(_PyInterpreterFrame, f_code)},
    {FRAME_CODE, 13, 14, IN_TABLE(interpreter_frame.executable)},
    {FRAME_POSITION, 9, 10, OFFSET(PyFrameObject, f_lasti)},
    {FRAME_POSITION, 11, 12, OFFSET(_PyInterpreterFrame, prev_instr)},
    {FRAME_POSITION, 13, 14, IN_TABLE(interpreter_frame.instr_ptr)},
    {FRAME_OWNER, 11, 12, OFFSET(_PyInterpreterFrame, owner)},
    {FRAME_OWNER, 13, 14, IN_TABLE(interpreter_frame.owner)},
    {CODE_FILE, 9, 12, OFFSET(PyCodeObject, co_filename)},
    {CODE_FILE, 13, 14, IN_TABLE(code_object.filename)},
    {CODE_NAME, 9, 12, OFFSET(PyCodeObject, co_name)},
    {CODE_NAME, 13, 14, IN_TABLE(code_object.name)},
    {CODE_FIRST_LINE, 9, 12, OFFSET(PyCodeObject, co_firstlineno)},
    {CODE_FIRST_LINE, 13, 14, IN_TABLE(code_object.firstlineno)},
    {CODE_LINES, 9, 9, OFFSET(PyCodeObject, co_lnotab)},
    {CODE_LINES, 10, 12, OFFSET(PyCodeObject, co_linetable)},
    {CODE_LINES, 13, 14, IN_TABLE(code_object.linetable)},
    {CODE_BYTECODE, 11, 12, OFFSET(PyCodeObject, co_code_adaptive)},
    {CODE_BYTECODE, 13, 14, IN_TABLE(code_object.co_code_adaptive)},
    {CODE_SERIAL, 12, 14, OFFSET(PyCodeObject, co_version)},
    {CODE_PROLOGUE, 11, 14, OFFSET(PyCodeObject, _co_firsttraceable)},
    {STRING_ASCII_HEADER, 9, 12, "sizeof(PyASCIIObject)"},
    {STRING_ASCII_HEADER, 13, 14, IN_TABLE(unicode_object.asciiobject_size)},
    {STRING_WIDE_HEADER, 9, 14, "sizeof(PyCompactUnicodeObject)"},
};

static void add_check(Text *program, const char *theirs, uint32_t ours) {
  text_printf(program, "_Static_assert(%s == %u, \"\");\n", theirs, ours);
}

// A field that a version lacks must be 0, so every number in the table is checked.
static void add_field_checks(Text *program, int minor) {
  for (PythonField field = 0; field < PYTHON_FIELD_COUNT; field++) {
    const char *theirs = "0";
    for (size_t at = 0; at < COUNT_OF(facts); at++)
      if (facts[at].field == field && minor >= facts[at].first && minor <= facts[at].last)
        theirs = facts[at].theirs;
    const uint32_t ours = python_known_offset((unsigned)minor, field);
    assert_int_equal((ours & PUBLISHED) != 0, strstr(theirs, "_Py_DebugOffsets") != NULL);
    add_check(program, theirs, ours & ~PUBLISHED);
  }
}

static void add_common_checks(Text *program, int minor) {
  add_check(program, OFFSET(PyObject, ob_type), OBJECT_TYPE);
  add_check(program, OFFSET(PyTypeObject, tp_name), TYPE_NAME);
  add_check(program, OFFSET(PyTypeObject, tp_flags), TYPE_FLAGS);
  add_check(program, "Py_TPFLAGS_BYTES_SUBCLASS", TYPE_IS_BYTES);
  add_check(program, "Py_TPFLAGS_UNICODE_SUBCLASS", TYPE_IS_STRING);
  add_check(program, OFFSET(PyVarObject, ob_size), BYTES_SIZE);
  add_check(program, OFFSET(PyBytesObject, ob_sval), BYTES_DATA);
  add_check(program, OFFSET(PyASCIIObject, length), STRING_LENGTH);
  add_check(program, OFFSET(PyASCIIObject, state), STRING_STATE);
  if (minor >= 11) add_check(program, "FRAME_OWNED_BY_GENERATOR", OWNED_BY_GENERATOR);
  if (minor >= 12)
    add_check(program, minor >= 14 ? "FRAME_OWNED_BY_INTERPRETER" : "FRAME_OWNED_BY_CSTACK",
              OWNED_BY_ACTIVATION);
  if (minor >= 13) add_check(program, IN_TABLE(free_threaded), PUBLISHED_FREE_THREADED);
}

TEST_EACH_PYTHON(every_offset_is_theirs) {
  const int minor = python_minor(python);
  const char *headers =
      RUN(python, "-c", "import sysconfig; print(sysconfig.get_path('include'), end='')").out;
  if (access(format("%s/Python.h", headers), R_OK) != 0) SKIP("this Python's headers are not installed");

  AUTO_FREE Text program = {0};
  text_add(&program,
           "#define Py_BUILD_CORE 1\n#include <Python.h>\n#include <frameobject.h>\n#include <stddef.h>\n"
           "#include <internal/pycore_runtime.h>\n#include <internal/pycore_interp.h>\n");
  if (minor >= 11)
    text_printf(&program, "#include <internal/pycore_%sframe.h>\n", minor >= 14 ? "interp" : "");
  add_field_checks(&program, minor);
  add_common_checks(&program, minor);
  const Ran ran = RUN("cc", "-fsyntax-only", "-w", "-I", headers, "-I", format("%s/internal", headers),
                      scratch_file("layout.c", program.data));
  if (ran.status) FAIL_TEST("%s", ran.err);
}

RUN_TESTS(T_EACH_PYTHON(every_offset_is_theirs))
