# Releases. Included by the Makefile.
#
#   make dist       the last commit as $(BUILD)/libsamp-VERSION.tar.gz; the same bytes each time
#   make distcheck  builds, installs and runs that tarball, and then a fresh clone

DIST_NAME := libsamp-$(VERSION)
TARBALL := $(BUILD)/$(DIST_NAME).tar.gz

.PHONY: dist distcheck

# Without the first test, a tarball unpacked inside another repository would pack that one.
dist:
	@test -e .git || { echo 'make dist needs a git clone: only git knows which files' \
		'belong to a release. An unpacked tarball already is one.' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'warning: uncommitted changes are left out' >&2
	@mkdir -p $(BUILD)
	$(Q)git -c tar.umask=022 -c core.autocrlf=false archive --prefix=$(DIST_NAME)/ \
		-o $(TARBALL:.gz=) HEAD
	$(Q)gzip -9nf $(TARBALL:.gz=)
	@echo $(TARBALL)

distcheck: dist
	$(Q)MAKE='$(MAKE)' sh tests/install/distcheck.sh $(TARBALL)
