# Installing, the portable binary, the packages and the generated reference. Included by the Makefile.

.PHONY: install uninstall packages reference FORCE

PREFIX ?= /usr/local
# The root of an older glibc to link the portable binary against; without it, the binary needs this machine's.
GLIBC_SYSROOT ?=
export PREFIX DESTDIR

install: $(or $(PREBUILT),$(BUILD)/gputui)
	tui/packaging/place-files install "$$DESTDIR$$PREFIX" $<

uninstall:
	tui/packaging/place-files uninstall "$$DESTDIR$$PREFIX"

# The libraries under the LGPL stay out of this object, which is shipped so that anyone can link it with others.
LGPL_LIBRARIES := -ldw -lelf -lunibilium
$(BUILD)/portable/gputui.o: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SYSROOT) -r -nostdlib -Wl,--strip-debug -o $@ $^ \
		-Wl,-Bstatic -Wl,--start-group $(filter-out $(LGPL_LIBRARIES),$(LIBRARIES)) -Wl,--end-group

# So that the binary is linked again when the choice changes.
$(BUILD)/portable/sysroot: FORCE
	@mkdir -p $(@D)
	@echo '$(GLIBC_SYSROOT)' | cmp -s - $@ || echo '$(GLIBC_SYSROOT)' >$@

PORTABLE_LIBRARIES := $(LGPL_LIBRARIES) -lzstd -lz -llzma -lbz2
OLD_GLIBC := $(if $(GLIBC_SYSROOT),--sysroot='$(GLIBC_SYSROOT)' -B'$(GLIBC_SYSROOT)/usr/lib64' -L'$(GLIBC_SYSROOT)/usr/lib64')
$(DIST)/gputui: $(BUILD)/portable/gputui.o $(if $(GLIBC_SYSROOT),$(BUILD)/obj/tui/packaging/old_glibc.o) $(BUILD)/portable/sysroot
	@mkdir -p $(@D)
	$(LINK) $(OLD_GLIBC) -s -o $@ $(filter %.o,$^) -static-libgcc \
		-Wl,-Bstatic -Wl,--start-group $(PORTABLE_LIBRARIES) -Wl,--end-group -Wl,-Bdynamic $(SYSTEM_LIBRARIES)

# The packages take their architecture, their dependencies and their licences from the machine that makes them.
ifneq ($(and $(CROSS),$(filter dist packages test-install,$(MAKECMDGOALS))),)
$(error The packages for $(CROSS) must be made on such a machine)
endif

packages: $(DIST)/gputui $(BUILD)/gputui
	@CC='$(CC)' tui/packaging/make-packages $(DIST) $(BUILD) $(LIBRARIES) $(PORTABLE_LIBRARIES) -lgcc

dist: packages

REFERENCE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tui/packaging/reference/*.c))
$(BUILD)/make-reference: $(REFERENCE_OBJECTS) $(filter-out $(BUILD)/obj/tui/cli/main.o,$(OBJECTS))
	$(LINK) -o $@ $^ $(LIBRARIES) $(SYSTEM_LIBRARIES)

reference: $(BUILD)/make-reference
	$< write

-include $(REFERENCE_OBJECTS:.o=.d)
