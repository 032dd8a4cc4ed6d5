# smprec is C89 for other machines, so it has linting of its own, as part of `make lint`.
# The compilers see the core and the Win32 target; only Watcom can parse the DOS targets.

SMPREC_LINT_FLAGS = -std=c89 $(WARNINGS) -Werror
SMPREC_CLANG_FLAGS = --target=$(MINGW32:-=) $(SMPREC_LINT_FLAGS)
# A sampler turns numbers into pointers, and smprec.c includes files that are no headers.
SMPREC_TIDY_CHECKS := -performance-no-int-to-ptr,-misc-definitions-in-headers

.PHONY: lint-smprec

lint: lint-smprec

lint-smprec:
	$(Q)clang-format --dry-run --Werror smprec/*.[ch] smprec/*.cpp tests/portable/programs/*.c
	$(Q)$(MINGW32)gcc $(SMPREC_LINT_FLAGS) -O2 -S smprec/smprec.c -o /dev/null
	$(Q)clang $(SMPREC_CLANG_FLAGS) -fsyntax-only smprec/smprec.c
	$(Q)output=$$(clang-tidy --quiet --header-filter=smprec/ --checks=$(SMPREC_TIDY_CHECKS) \
		smprec/smprec.c -- $(SMPREC_CLANG_FLAGS) 2>&1) || { echo "$$output"; false; }
	$(Q)! ls smprec | grep -Ev '^[a-z0-9_]{1,8}\.(c|h|cpp)$$' || \
		{ echo 'smprec is compiled under DOS too, so its files need 8.3 names'; false; }
