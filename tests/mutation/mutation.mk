# Planted bugs, and the score of `explain` on them. Included by tests/tests.mk; docs/measurements.md has the variables.

.PHONY: mutation

MUTATION_FOLDER ?= build/mutation/$(SEED)
MUTATION := python3 -B tests/mutation/mutation.py

mutation: $(if $(PREBUILT),,$(BUILD)/gputui)
	@test -n '$(SEED)' || { echo "Give a seed, as in: make mutation SEED=$$(date +%s)" >&2; exit 2; }
	@tests/has-gpu || { echo "This needs an NVIDIA GPU and nvcc." >&2; exit 2; }
	@test -e $(MUTATION_FOLDER)/manifest.json || \
		$(MUTATION) generate $(MUTATION_FOLDER) --seed $(SEED) $(if $(CUTLASS),--cutlass $(CUTLASS)) \
			$(if $(SILENT),--silent --count 48)
	@$(MUTATION) build $(MUTATION_FOLDER)
	@$(MUTATION) run $(MUTATION_FOLDER) --gputui $(or $(PREBUILT),$(BUILD)/gputui)
	@$(MUTATION) score $(MUTATION_FOLDER)
