VERSION := 0.3.0

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# To load a shared libstdc++, only for snappy, would cost every command 0.8 MB and time to start.
SNAPPY_LIBS ?= -l:libsnappy.a -l:libstdc++.a -static-libgcc

# Every core is used unless -j says otherwise, or `clean` would run beside the other goals.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory

# $(call step,WORD) opens a recipe. It prints the word and the target in place of the command, which
# V=1 shows. Under make -s it prints neither.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(V)$(SILENT),,@echo '$(1) $(@:$(BUILD)/%=%)';)

BUILD_PACKAGES := gcc g++ libc6-dev pkg-config libjansson-dev libcsv-dev zlib1g-dev libzstd-dev \
	libxxhash-dev libutf8proc-dev libisal-dev liblzma-dev libbz2-dev libsnappy-dev liblz4-dev \
	libbrotli-dev libpcre2-dev
TEST_PACKAGES := libcmocka-dev bats jq xxhash zstd xz-utils bzip2 time python3 \
	python3-numpy graphviz parallel strace git dpkg-dev zsh fasttext
SLURM_PACKAGES := slurmctld slurmd slurm-client munge
LINT_PACKAGES := clang clang-format clang-tidy shellcheck mandoc

# `make deps GOAL` installs what the build needs, and what that goal needs besides.
PACKAGES_deb := dpkg-dev
PACKAGES_test := $(TEST_PACKAGES)
PACKAGES_lint := $(LINT_PACKAGES) libcmocka-dev
GOAL_KINDS := $(foreach goal,$(MAKECMDGOALS),$(firstword $(subst -, ,$(goal))))
DEPS := $(filter deps deps-lint,$(MAKECMDGOALS))

# What the code needs is kept apart from CFLAGS and LDLIBS, which are the user's. These are expanded
# late, so that `make deps test` asks pkg-config only once it is installed. Seeded results must not
# depend on whether the processor fuses a multiply and an add.
LIBRARIES := jansson zlib libzstd libxxhash libutf8proc libisal liblzma liblz4 libbrotlidec \
	libpcre2-8
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla
FM_CPPFLAGS = -Ilib -Icmd -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DFM_VERSION='"$(VERSION)"' \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
FM_CFLAGS := -std=c11 -pthread -ffp-contract=off $(WARNINGS)
FM_LDLIBS = -pthread -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lcsv -lbz2 \
	$(SNAPPY_LIBS) -lm
UNIT_CPPFLAGS = $(if $(filter tests/unit/%,$*.c),-iquote tests/unit)
COMPILE = $(CC) $(FM_CPPFLAGS) $(UNIT_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(FM_CFLAGS) -MMD -MP
LINK = $(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/%.o,$(filter $(1),$(SOURCES)))
LIBRARY := $(BUILD)/libfeedmill.a
CLI := $(BUILD)/libcli.a
COMMANDS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
DRIVERS := $(BUILD)/bin/feedmill-slurm
COMMANDS += $(DRIVERS)
# The commands look for their data in ../share/feedmill, here as when they are installed.
SCHEMAS := $(patsubst lib/quality/%,$(BUILD)/share/feedmill/%,$(wildcard lib/quality/*.json))
SOURCES := $(sort $(shell find lib cmd $(wildcard tests) -name '*.c'))
HEADERS := $(sort $(shell find lib cmd $(wildcard tests) -name '*.h'))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/%,$(SOURCES)))
PORTABLE_TESTS := $(BUILD)/tests/unit/format/frame-portable $(BUILD)/tests/unit/json/scan-portable
SCRIPTS := $(wildcard .ci/run tests/run tests/demo tests/*/*.bats tests/*/*.bash) \
	$(shell grep -rls '^#!.*\<\(ba\)\?sh\>' cmd tests/*/)

# `make test TESTS='tests/cli/shuffle.bats tests/unit/json/*.c'` builds and runs only those files.
TESTS := $(wildcard tests/cli/*.bats) $(filter tests/unit/%,$(SOURCES))
CHOSEN := $(foreach pattern,$(TESTS),$(or $(wildcard $(pattern)),$(error no test is called $(pattern))))
CHOSEN_UNITS := $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(CHOSEN)))
CHOSEN_UNITS += $(filter $(CHOSEN_UNITS:%=%-portable),$(PORTABLE_TESTS))

.PHONY: all install uninstall dist deb deps deps-lint demo test test-sanitized test-threads \
	test-slurm test-arm64 test-tensorflow lint lint-format lint-tidy lint-warnings lint-scripts \
	lint-manual format objects clean always
.DELETE_ON_ERROR:
.SECONDARY:

all: $(COMMANDS) $(SCHEMAS)

deps:
	@tests/tools/install-packages $(BUILD_PACKAGES) $(foreach kind,$(GOAL_KINDS),$(PACKAGES_$(kind)))

deps-lint: deps
	@tests/tools/install-packages $(PACKAGES_lint)

# Nothing starts before the packages asked for are there.
test-sanitized test-threads test-arm64 lint-format lint-warnings lint-scripts lint-manual: | $(DEPS)

# These files change when the variables that they record do. Every object depends on the first,
# and every program on the second, through the library.
$(BUILD)/flags: RECORDED := CC FM_CPPFLAGS CPPFLAGS CFLAGS FM_CFLAGS
$(BUILD)/link-flags: RECORDED := AR LDFLAGS FM_LDLIBS LDLIBS
$(BUILD)/flags $(BUILD)/link-flags: always | $(DEPS)
	@mkdir -p $(@D)
	@printf '%s\n' $(foreach name,$(RECORDED),'$(name)=$(subst ','\'',$($(name)))') >$@.$$$$; \
		if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call step,CC) $(COMPILE) -c -o $@ $<

$(LIBRARY): $(call objects,lib/%) $(BUILD)/link-flags
$(CLI): $(call objects,cmd/cli/% cmd/steps/%)
$(LIBRARY) $(CLI):
	@rm -f $@
	$(call step,AR) $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/bin/%: $(BUILD)/cmd/%.o $(CLI) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(FM_LDLIBS) $(LDLIBS)

$(DRIVERS): cmd/feedmill-slurm
	$(call step,CP) install -D -m 755 $< $@

$(SCHEMAS): $(BUILD)/share/feedmill/%: lib/quality/%
	$(call step,CP) install -D -m 644 $< $@

$(UNIT_TESTS): %: %.o $(LIBRARY)
	$(LINK) -o $@ $^ -lcmocka $(FM_LDLIBS) $(LDLIBS)

# A name that is defined twice fails here, where the commands would take whichever comes first.
$(BUILD)/tests/whole-archive: $(BUILD)/cmd/shuffle.o $(CLI) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ -Wl,--whole-archive $^ -Wl,--no-whole-archive $(FM_LDLIBS) $(LDLIBS)

# The same tests again, over the plain C that stands in for vector instructions elsewhere.
$(BUILD)/%-portable.o: %.c $(BUILD)/%.o
	$(call step,CC) $(COMPILE) -DFM_PORTABLE -c -o $@ $<

$(PORTABLE_TESTS): %-portable: %-portable.o $(BUILD)/lib/format/lines/frame-portable.o \
		$(BUILD)/lib/format/table/cells-portable.o $(BUILD)/lib/json/scan-portable.o \
		$(BUILD)/lib/json/string_scan-portable.o $(LIBRARY)
	$(LINK) -o $@ $^ -lcmocka $(FM_LDLIBS) $(LDLIBS)

# Completions are written by the commands themselves, so that they follow the option tables.
PROGRAMS := $(notdir $(basename $(wildcard cmd/*.c)))
SHARE = $(DESTDIR)$(PREFIX)/share
ZSH_COMPLETIONS ?= zsh/site-functions
PAGES := $(foreach page,$(notdir $(wildcard man/*)),man$(subst .,,$(suffix $(page)))/$(page))
SAMPLE := $(wildcard tests/data/sample/*)
DOCUMENTS := README.md $(SAMPLE:tests/data/%=%)

install: all
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/doc/feedmill" "$(SHARE)/feedmill" \
		"$(SHARE)/bash-completion/completions" "$(SHARE)/$(ZSH_COMPLETIONS)"
	install -m 755 $(COMMANDS) "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 $(SCHEMAS) "$(SHARE)/feedmill"
	install -m 644 README.md "$(SHARE)/doc/feedmill"
	$(if $(SAMPLE),install -D -m 644 -t "$(SHARE)/doc/feedmill/sample" $(SAMPLE))
	set -e; for page in $(PAGES); do install -D -m 644 man/$${page#*/} "$(SHARE)/man/$$page"; done
	set -e; umask 022; for program in $(PROGRAMS); do \
		$(BUILD)/bin/$$program --completions bash >"$(SHARE)/bash-completion/completions/$$program"; \
		$(BUILD)/bin/$$program --completions zsh >"$(SHARE)/$(ZSH_COMPLETIONS)/_$$program"; \
	done

uninstall:
	rm -f $(foreach command,$(notdir $(COMMANDS)),"$(DESTDIR)$(PREFIX)/bin/$(command)") \
		$(PAGES:%="$(SHARE)/man/%") $(DOCUMENTS:%="$(SHARE)/doc/feedmill/%") \
		$(SCHEMAS:$(BUILD)/share/%="$(SHARE)/%") \
		$(PROGRAMS:%="$(SHARE)/bash-completion/completions/%") \
		$(PROGRAMS:%="$(SHARE)/$(ZSH_COMPLETIONS)/_%")
	rmdir "$(SHARE)/doc/feedmill/sample" "$(SHARE)/doc/feedmill" "$(SHARE)/feedmill" 2>/dev/null || true

TREE := .ci .clang-format .clang-tidy Makefile README.md cmd lib man tests

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/feedmill-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--transform 's,^,feedmill-$(VERSION)/,' $(TREE)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/feedmill \
		ZSH_COMPLETIONS=zsh/vendor-completions
	tests/tools/make-deb $(BUILD)/deb $(VERSION) "$(abspath $(BUILD))"

demo: all
	@PATH="$(abspath $(BUILD)/bin):$$PATH" tests/demo

test: all $(CHOSEN_UNITS) $(if $(filter file,$(origin TESTS)),$(BUILD)/tests/whole-archive)
	@BUILD="$(abspath $(BUILD))" tests/run $(filter-out %.c,$(CHOSEN)) $(CHOSEN_UNITS)

test-sanitized:
	SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized test \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

# The tests whose titles speak of threads or -j, under ThreadSanitizer.
test-threads:
	SANITIZED=1 CLI_FILTER='thread|(^| )-j' $(MAKE) BUILD=$(BUILD)/threads test \
		CFLAGS='-O1 -g -fsanitize=thread' \
		TESTS='tests/cli/*.bats $(wildcard tests/unit/os/*.c tests/unit/io/*.c tests/unit/flow/*.c tests/unit/token/encoder.c)'

test-slurm: all
	@tests/tools/install-packages $(SLURM_PACKAGES)
	BUILD="$(abspath $(BUILD))" tests/slurm/run

test-arm64:
	BUILD="$(abspath $(BUILD))/arm64" MAKE="$(MAKE)" tests/arm64/run

test-tensorflow: all
	BUILD="$(abspath $(BUILD))" tests/tensorflow/run

lint: lint-format lint-warnings lint-tidy lint-scripts lint-manual

lint-format:
	clang-format --dry-run -Werror $(SOURCES) $(HEADERS)

lint-warnings:
	$(MAKE) BUILD=$(BUILD)/strict CC=gcc CFLAGS='-O2 -Werror' objects
	clang -fsyntax-only -Werror -iquote tests/unit $(FM_CPPFLAGS) $(FM_CFLAGS) $(SOURCES)

# A file is checked again whenever its object was rebuilt, which follows its headers.
lint-tidy: $(SOURCES:%.c=$(BUILD)/%.tidy)
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	$(call step,TIDY) clang-tidy --quiet $*.c -- $(FM_CPPFLAGS) $(UNIT_CPPFLAGS) $(FM_CFLAGS)
	@touch $@

lint-scripts:
	shellcheck -x $(sort $(SCRIPTS))

lint-manual:
	mandoc -Tlint -Wwarning man/*

format:
	clang-format -i $(SOURCES) $(HEADERS)

objects: $(SOURCES:%.c=$(BUILD)/%.o)

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*/*.mk)
-include $(SOURCES:%.c=$(BUILD)/%.d)
