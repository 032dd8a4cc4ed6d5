/* Recognising packed executables by their packers' signatures. */
#include "exe/packers.h"

#include "exe/loader.h"

enum {
    UPX_REACH = 1024,
    BANNER_REACH = 128,
    MZ_SPARE = 0x1C /* the first bytes that DOS has no use for */
};

struct signature {
    const char *text, *packer;
};

samp_status samp_refuse_upx(struct samp_cursor start, samp_error *err)
{
    struct samp_span head = samp_span_head(samp_rest(&start), UPX_REACH);
    char version = samp_span_char(head, samp_span_find(head, "UPX!") + 4);

    return version > 0 && version < ' ' ? samp_fail_packed(err, "UPX") : SAMP_OK;
}

/* EXEPACK's header ends in the signature "RB", just before the entry point. */
static bool is_exepacked(const struct samp_cursor *file)
{
    uint32_t ip = samp_u16_at(file, 0x14);
    uint64_t segment = (samp_u16_at(file, 8) + samp_u16_at(file, 0x16)) * 16ULL;

    return SAMP_HAS_MAGIC(file, 0, "MZ") && ip >= 16 && ip <= 20 &&
           SAMP_HAS_MAGIC(file, segment + ip - 2, "RB");
}

samp_status samp_refuse_dos_packers(struct samp_cursor file, samp_error *err)
{
    static const struct signature signatures[] = {{"LZ09", "LZEXE"},
                                                  {"LZ91", "LZEXE"},
                                                  {"diet", "DIET"},
                                                  {"WWP ", "WWPACK"},
                                                  {"UC2X", "UCEXE"}};

    for (size_t i = 0; i < SAMP_COUNT(signatures); i++)
        if (samp_has_bytes(&file, MZ_SPARE, signatures[i].text, 4))
            return samp_fail_packed(err, signatures[i].packer);
    if (samp_span_has_nocase(samp_span_head(samp_rest(&file), BANNER_REACH), "PKLITE"))
        return samp_fail_packed(err, "PKLITE");
    return is_exepacked(&file) ? samp_fail_packed(err, "EXEPACK")
                               : samp_refuse_upx(file, err);
}

samp_status samp_refuse_packed_section(struct samp_span name, samp_error *err)
{
    static const struct signature signatures[] = {
        {"UPX0", "UPX"},       {".aspack", "ASPack"}, {".petite", "Petite"},
        {".MPRESS", "MPRESS"}, {".pklstb", "PKLITE"}, {"PEC2", "PECompact"},
        {".WWP32", "WWPACK"}};

    for (size_t i = 0; i < SAMP_COUNT(signatures); i++)
        if (samp_span_starts(name, signatures[i].text))
            return samp_fail_packed(err, signatures[i].packer);
    return SAMP_OK;
}
