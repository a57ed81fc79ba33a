#include "tui/packaging/reference/shipped_keys.h"

#include <glob.h>

#include "backend/base/file.h"

Strings shipped_keymap_names(void) {
  Strings names = {0};
  VEC_PUSH(names, xstrdup("default"));
  glob_t files;
  if (glob("keymaps/*.keymap", 0, NULL, &files) != 0) return names;
  for (size_t i = 0; i < files.gl_pathc; i++) {
    const char *base = path_base(files.gl_pathv[i]);
    if (strcmp(base, "default.keymap") != 0)
      VEC_PUSH(names, xstrndup(base, strlen(base) - strlen(".keymap")));
  }
  globfree(&files);
  return names;
}

void shipped_keymap_load(Keymap *keymap, const char *name) {
  AUTO_FREE char *path = xformat("keymaps/%s.keymap", name);
  Error ignored;
  setenv("XDG_CONFIG_HOME", "/dev/null", 1);
  if (keymap_init(keymap, name, &ignored)) return;
  keymap_deinit(keymap);
  keymap_init(keymap, path, &ignored);
}

void add_keys_of(Text *text, const Keymap *keymap, Action action, void (*add_key)(Text *, const char *)) {
  const size_t start = text->length;
  VEC_EACH (binding, keymap->bindings) {
    if (binding->action != action) continue;
    if (text->length > start) text_add(text, " ");
    add_key(text, key_name(binding->key).text);
    if (binding->scope != SCOPE_GLOBAL) text_printf(text, " (%s)", scope_name(binding->scope));
  }
}
