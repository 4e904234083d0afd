# `make test-trainers` ends real trainers in the middle of saves, and trains on the chat recipes.
# TRAINERS picks files by name, as in TRAINERS='keras orbax'.
.PHONY: test-trainers

$(BUILD)/tests/trainers/cut.so: tests/trainers/cut.c Makefile
	@mkdir -p $(@D)
	$(CC) -O2 -std=c11 $(WARNINGS) -D_GNU_SOURCE -U_FORTIFY_SOURCE -shared -fPIC -o $@ $< -ldl

test-trainers: all $(BUILD)/tests/trainers/cut.so
	BUILD="$(abspath $(BUILD))" tests/trainers/run $(TRAINERS)
