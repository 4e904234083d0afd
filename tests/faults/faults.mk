# Copies of the commands with inject.c linked in. They take the shared libraries however the real
# commands are linked, since that lets inject.c replace the malloc of every library. A sanitizer has
# its own malloc, and under gcov thousands of runs would be slow, so neither gets the sweep.
FAULTY_COMMANDS := $(patsubst cmd/%.c,$(BUILD)/tests/faults/%,$(wildcard cmd/*.c))
COVERAGE_BUILD := $(BUILD)/coverage
LEAST_COVERAGE := 95

.PHONY: coverage

test: $(if $(SANITIZED)$(COVERAGE),,$(if $(findstring faults,$(CHOSEN)),$(FAULTY_COMMANDS)))

$(FAULTY_COMMANDS): $(BUILD)/tests/faults/%: $(BUILD)/cmd/%.o $(BUILD)/tests/faults/inject.o \
		$(CLI) $(LIBRARY) | $(BUILD)/tests/share
	$(LINK) -o $@ $^ $(FM_LDLIBS) -ldl $(LDLIBS)

$(BUILD)/tests/share: | $(SCHEMAS)
	@mkdir -p $(@D) && ln -sfn ../share $@

coverage:
	@tests/tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@mkdir -p $(COVERAGE_BUILD) && find $(COVERAGE_BUILD) -name '*.gcda' -delete
	COVERAGE=1 $(MAKE) BUILD=$(COVERAGE_BUILD) CC=gcc CFLAGS='-O0 --coverage' test
	@tests/faults/coverage $(COVERAGE_BUILD) $(LEAST_COVERAGE)
