#include "backend/target/host/python/interpreter.h"

#include <fnmatch.h>

#include "backend/base/file.h"
#include "backend/target/host/mapped_file.h"

static bool read_process_page(const void *source, uint64_t address, uint8_t *page) {
  const Library *library = source;
  return process_read(library->process, address, page, PEEK_PAGE);
}

static bool is_named_python(const Library *library) {
  const char *name = path_base(library->name);
  return fnmatch("@(python*([0-9.dtm])|libpython[0-9]*)", name, FNM_EXTMATCH) == 0;
}

// A framework loads hundreds of libraries, so only the program and those with the name are opened.
static const Library *find_interpreter(Libraries *libraries, Arena *arena) {
  VEC_EACH (library, *libraries) {
    if (!is_named_python(library) && strstr(path_base(library->name), ".so")) continue;
    if (mapped_file_locate(library, arena) && library_symbol(library, "PyEval_EvalCode")) return library;
  }
  return NULL;
}

static PythonStatus find_version(Python *python, Peek *peek) {
  const uint64_t variable = library_symbol(python->library, "Py_Version");
  if (!variable) {
    if (!library_symbol(python->library, FIRST_IN_PYTHON_3_9)) return PYTHON_TOO_OLD;
    python->major = 3;
    python->minor = library_symbol(python->library, FIRST_IN_PYTHON_3_10) ? 10 : 9;
    return PYTHON_READ;
  }
  const uint32_t version = (uint32_t)peek_int(peek, variable);
  python->major = version >> 24;
  python->minor = version >> 16 & 0xff;
  if (python->major > 3 || python->minor > NEWEST_PYTHON) return PYTHON_TOO_NEW;
  if (python->major < 3 || python->minor < 11) return PYTHON_UNKNOWN_BUILD;
  return python_is_final(version) ? PYTHON_READ : PYTHON_PRERELEASE;
}

static PythonStatus read_stacks(Python *python, Peek *peek, Arena *arena) {
  const uint64_t runtime = library_symbol(python->library, "_PyRuntime");
  if (!runtime) return PYTHON_UNKNOWN_BUILD;
  PythonLayout layout;
  const LayoutVerdict verdict = python_layout_read(peek, runtime, python->minor, &layout);
  if (verdict == LAYOUT_FREE_THREADED) return PYTHON_FREE_THREADED;
  if (verdict == LAYOUT_UNKNOWN) return PYTHON_UNKNOWN_BUILD;
  python->all = python_stacks_read(peek, &layout, runtime, arena);
  return PYTHON_READ;
}

Python python_find(Libraries *libraries, Arena *arena) {
  const Library *library = find_interpreter(libraries, arena);
  if (!library) return (Python){.status = PYTHON_ABSENT};
  return (Python){.status = PYTHON_UNREAD, .library = library, .is_embedded = !is_named_python(library)};
}

void python_read(Python *python, Arena *arena) {
  if (python->status != PYTHON_UNREAD) return;
  python->loop = library_find_symbol(python->library, "_PyEval_EvalFrameDefault");
  AUTO_PEEK Peek peek = {.read_page = read_process_page, .source = python->library};
  python->status = find_version(python, &peek);
  if (python->status == PYTHON_READ) python->status = read_stacks(python, &peek, arena);
}

void python_deinit(Python *python) { python_stacks_deinit(&python->all); }
