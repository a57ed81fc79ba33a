// The SASS that is saved beside the bundled dumps, and what happens without any.
#include <glob.h>
#include <stdio.h>

#include "backend/control/debugger.h"
#include "backend/symbols/nvdisasm.h"
#include "tests/support/test.h"

static void check_section(const CodeSection *section, const char *folder, bool has_nvdisasm) {
  const char *path = format("%s/%s", folder, nvdisasm_saved_name(section).text);
  AUTO_FREE Text fresh = {0}, saved = {0};
  Error error;
  if (has_nvdisasm && !nvdisasm_run(section, &(Progress){.activity = NULL}, &fresh, &error))
    FAIL_TEST("%s", error.message);
  FILE *file = has_nvdisasm && getenv("GPUTUI_REWRITE_SASS") ? fopen(path, "w") : NULL;
  if (file) {
    fputs(text_string(&fresh), file);
    fclose(file);
  }
  if (!file_read_text(path, &saved, &error)) FAIL_TEST("%s", error.message);
  if (!has_nvdisasm) return;
  // Versions differ in their spacing and in the lines around the instructions.
  char *ours = strstr(saved.data, "/*0000*/"), *theirs = strstr(text_string(&fresh), "/*0000*/");
  for (const char *word; (word = next_word(&ours));) assert_string_equal(word, next_word(&theirs));
}

// Every function that is on some thread's stack.
static void check_dumps(bool has_nvdisasm) {
  glob_t dumps;
  assert_int_equal(glob(CORE("*"), 0, NULL, &dumps), 0);
  assert_int_equal(glob("tui/tour/*.core.zst", GLOB_APPEND, NULL, &dumps), 0);
  for (size_t at = 0; at < dumps.gl_pathc; at++) {
    Debugger debugger;
    debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
    AUTO_FREE Addresses seen = {0};
    Error error;
    assert_true(debugger_open_core(&debugger, dumps.gl_pathv[at], &error));
    for (size_t group = 0; group < debugger.inferior->survey->group_count; group++) {
      AUTO_STACK Stack stack;
      stack_init(&stack, inferior_inspector(debugger.inferior),
                 gpu_state_find(debugger.inferior->gpu, debugger.inferior->survey->groups[group].first));
      VEC_EACH (frame, stack.frames) {
        if (!addresses_contain(&seen, frame->code.function->section->load))
          check_section(frame->code.function->section, debugger.inferior->saved_sass, has_nvdisasm);
        addresses_add(&seen, frame->code.function->section->load);
      }
    }
    debugger_deinit(&debugger);
  }
  globfree(&dumps);
}

TEST(the_saved_sass_is_what_nvdisasm_prints) {
  if (!has_program("nvdisasm")) SKIP("this needs nvdisasm on the PATH");
  check_dumps(true);
}

TEST(every_dump_has_its_sass_saved) { check_dumps(false); }

TEST(saved_sass_needs_no_nvdisasm) {
  setenv("GPUTUI_NVDISASM", "/nowhere", 1);
  BATCH(CORE("triton_fault"), "disassemble", "x/2i $errorpc");
  assert_field(0, "instructions.16.faulted", "true");
  assert_field(0, "instructions.22.current", "true");
  assert_field(1, "instructions.0.text", "LDG.E R2, desc[UR10][R2.64]");
  assert_field(1, "instructions.0.line", "12");
  BATCH(CORE("spills"), "x/4i $pc");
  assert_field(0, "instructions.1.text", "MOV R20, <low half of crowd+0x40c0>");
  assert_field(0, "instructions.3.text", "CALL.ABS.NOINC <aligned>");
  BATCH(CORE("typed_values.opt"), "disassemble render");
  assert_contains(field_text(0, "instructions.13.text"), "<shade>");
}

TEST(a_missing_or_broken_nvdisasm_is_explained) {
  const char *copy = scratch_path("moved.core");
  RUN("cp", CORE("partial_warp"), copy);
  setenv("GPUTUI_NVDISASM", "/nowhere", 1);
  BATCH(copy, "disassemble");
  assert_contains(field_text(0, "error"), "install conda-forge's cuda-nvdisasm");
  setenv("GPUTUI_NVDISASM", "false", 1);
  BATCH(copy, "disassemble");
  assert_contains(field_text(0, "error"), "could not read this sm_90 code");
}

RUN_TESTS(T(the_saved_sass_is_what_nvdisasm_prints), T(every_dump_has_its_sass_saved),
          T(saved_sass_needs_no_nvdisasm), T(a_missing_or_broken_nvdisasm_is_explained))
