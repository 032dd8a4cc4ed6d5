# smprec, built by Open Watcom and run in DOSBox, in Wine, and on a real DOS under Bochs and QEMU.
#
#   make test-watcom  needs WATCOM, and DOS_BOOT_DISK and DPMI_HOSTS (see realdos.py)
#                     ONLY=word chooses tests, and TARGETS=word targets
#
# What cannot run fails, so that it is not taken for a pass. ONLY=-RealDos does without a real DOS.

.PHONY: test-watcom

test-watcom: all
	$(Q)[ -n '$(WATCOM)' ] || \
		{ echo 'test-watcom: set WATCOM to the folder of Open Watcom' >&2; exit 1; }
	$(Q)$(RUN_PYTHON_TESTS) tests/watcom $(ONLY)
