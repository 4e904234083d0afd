# `make fuzz` gives each target FUZZ_SECONDS under libFuzzer, and `make fuzz-json` just that one.
# An input that fails is saved in tests/fuzz/inputs, all of which `make test` replays.
FUZZ_TARGETS := json descent schema csv path names sgf steps weights tokenizer parquet wet jinja
FUZZ_SECONDS ?= 600
FUZZ_PACKAGES := clang libclang-rt-dev
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_REPLAYS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)

test: $(if $(findstring fuzz,$(CHOSEN)),$(FUZZ_REPLAYS))

$(FUZZ_REPLAYS): %: %.o $(BUILD)/tests/fuzz/replay.o $(LIBRARY)
	$(LINK) -o $@ $^ $(FM_LDLIBS) $(LDLIBS)

$(FUZZ_REPLAYS:%=%-fuzzer): %-fuzzer: %.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(FM_LDLIBS) $(LDLIBS)

fuzzers:
	@tests/tools/install-packages $(BUILD_PACKAGES) $(FUZZ_PACKAGES)
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%-fuzzer) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/found/$*
	$(FUZZ_BUILD)/tests/fuzz/$*-fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 \
		-dict=tests/fuzz/words.dict -print_final_stats=1 \
		-artifact_prefix=tests/fuzz/inputs/$*/ $(FUZZ_BUILD)/found/$* tests/fuzz/inputs/$*
