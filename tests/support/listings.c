#include "tests/support/listings.h"

#include <sys/stat.h>

#include "backend/symbols/nvdisasm.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

const char *save_listings(Module *module) {
  const char *folder = scratch_path(format("sass_%u", module->sm_version));
  mkdir(folder, 0700);
  AUTO_FREE Text code = {0}, output = {0};
  VEC_EACH (section, module->sections)
    text_append(&code, (const char *)section->code.data, section->code.size);
  const CodeSection all = {.module = module, .code = {(const uint8_t *)code.data, code.length}};
  Error error;
  if (!nvdisasm_run(&all, &(Progress){.activity = NULL}, &output, &error)) FAIL_TEST("%s", error.message);

  char *cursor = output.data;
  VEC_EACH (section, module->sections) {
    AUTO_FREE Text own = {0};
    for (size_t offset = 0; offset < section->code.size;) {
      const char *line = next_line(&cursor);
      assert_non_null(line);
      if (!starts_with(skip_spaces(line), "/*") || !strchr(line, ';')) continue;
      text_printf(&own, "/*%04zx%s\n", offset, strstr(line, "*/"));
      offset += INSTRUCTION_SIZE;
    }
    blob_save(bytes_of_text(text_string(&own)), format("%s/%s", folder, nvdisasm_saved_name(section).text));
  }
  return folder;
}
