/* Programs that unpack themselves. Their code is not in the file as it ran. */
#ifndef SAMP_EXE_PACKERS_H
#define SAMP_EXE_PACKERS_H

#include "base/cursor.h"
#include "base/error.h"

#define samp_fail_packed(err, packer)                                                    \
    samp_fail(err, SAMP_E_UNSUPPORTED,                                                   \
              "it is compressed with %s, and must be unpacked first", packer)

/* Each of these fails, naming the packer, if it finds a packer's signature. */
samp_status samp_refuse_upx(struct samp_cursor start, samp_error *err);
/* For an MZ or COM file. */
samp_status samp_refuse_dos_packers(struct samp_cursor file, samp_error *err);
samp_status samp_refuse_packed_section(struct samp_span name, samp_error *err);

#endif
