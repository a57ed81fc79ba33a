# The doctor's fake drivers. Like the stand-in, they are never sanitized. Included by tests/tests.mk.

FAKE_LIBRARY = mkdir -p $(@D) && $(CC) $(LANGUAGE) -O1 -g $(TEST_WARNINGS) -shared -fPIC -o $@

build/doctor/alone/libcuda.so.1: tests/doctor/fake_cuda.c
	$(FAKE_LIBRARY) $<

# The calls that launch, or raise errors in a program, would take the place of the fake ones.
build/doctor/standin/libcuda.so.1: tests/doctor/fake_cuda.c build/standin/libcuda.so.1
	$(FAKE_LIBRARY) -fvisibility=hidden $(filter-out %/program_errors.c %/program_launches.c,$(STANDIN_SOURCES)) $< -lzstd -lz

build/doctor/libnvidia-ml.so.1: tests/doctor/fake_nvml.c
	$(FAKE_LIBRARY) $<

# Nothing is called in the engine, so any library will do.
build/doctor/libcudadebugger.so.1: tests/doctor/fake_nvml.c
	$(FAKE_LIBRARY) $<

test: $(addprefix build/doctor/,alone/libcuda.so.1 standin/libcuda.so.1 libnvidia-ml.so.1 libcudadebugger.so.1)
