# What is built or tested in roots of Debian's releases. These targets need root; see in-root.
DEBIAN := 11 12 13
ROOT_CFLAGS := -O2
PORTABLE := $(BUILD)/feedmill-$(VERSION)-linux-x86_64.tar.gz

# $(call copy_tree,FOLDER) keeps the files' times and FOLDER/build, so that little is built again.
copy_tree = mkdir -p $(1) && find $(1) -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} + && \
	cp -a $(TREE) $(1)

.PHONY: portable test-portable test-debian

portable:
	@$(call copy_tree,$(BUILD)/debian-11)
	@PACKAGES='$(BUILD_PACKAGES) dpkg-dev' tests/debian/in-root 11 full $(BUILD)/debian-11 \
		tests/debian/make-portable feedmill-$(VERSION) '$(ROOT_CFLAGS)'
	cp $(BUILD)/debian-11/build/feedmill-$(VERSION).tar.gz $(PORTABLE)

test-portable: portable
	@tests/debian/try-portable $(PORTABLE) $(DEBIAN)

# `make test-debian DEBIAN=11 TESTS=tests/cli/shuffle.bats` runs a part. It shares a folder with
# `make portable`, and so waits for it.
test-debian: | $(filter portable test-portable,$(MAKECMDGOALS))
	@failed=; for version in $(DEBIAN); do \
		echo "# Debian $$version"; \
		$(call copy_tree,$(BUILD)/debian-$$version) && \
		PACKAGES='$(BUILD_PACKAGES) $(TEST_PACKAGES)' \
		tests/debian/in-root $$version full $(BUILD)/debian-$$version \
			make -s test CFLAGS='$(ROOT_CFLAGS)' JOBS=$(JOBS) \
			$(if $(filter file,$(origin TESTS)),,TESTS='$(TESTS)') || failed="$$failed $$version"; \
	done; [ -z "$$failed" ] || { echo "Failed on Debian$$failed" >&2; exit 1; }
