# The model GPU: see protocol.h. No part of it is sanitized, which would only slow the tests of gputui.
MODEL := build/model
MODEL_SERVER := $(addprefix tests/model/,server machine execute hazards serve_program serve_debugger)

$(MODEL)/libcuda.so.1: $(addprefix tests/model/,link.c program_side.c debugger_side.c protocol.h)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O1 -g $(TEST_WARNINGS) -shared -fPIC -fvisibility=hidden -pthread -Wl,-soname,libcuda.so.1 \
		-Wl,-z,nodelete -o $@ $(filter %.c,$^)

# It finds the real libcuda, unless it is told of the model's.
$(MODEL)/launches $(DIST)/launches: tests/checks/launches.c $(MODEL)/libcuda.so.1
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -g $(TEST_WARNINGS) -o $@ $< -L$(MODEL) -l:libcuda.so.1

ifeq ($(SANITIZE),)
$(MODEL)/server: $(MODEL_SERVER:%=$(BUILD)/obj/%.o) $(BUILD)/everything.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka -lvterm $(LIBRARIES) $(SYSTEM_LIBRARIES)
else
.PHONY: $(MODEL)/server
$(MODEL)/server:
	@$(MAKE) SANITIZE= $@
endif

test: $(addprefix $(MODEL)/,libcuda.so.1 launches server)
dist: $(if $(FOR_ARM),,$(DIST)/launches)
test-gpu: $(if $(PREBUILT),,$(DIST)/launches)
