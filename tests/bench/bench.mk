.PHONY: bench

# ROWS, a regular expression, picks rows by name. WORKLOADS is where the inputs are kept.
WORKLOADS ?= $(BUILD)/workloads

bench: all
	@tests/tools/install-packages hyperfine time python3
	@PATH="$(abspath $(BUILD)/bin):$$PATH" tests/bench/run "$(WORKLOADS)" "$(ROWS)"
