/* DWARF's abbreviations and entries. */
#include "symbols/readers/dwarf_entry.h"

enum attribute {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0B,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_CONTAINING_TYPE = 0x1D,
    AT_COUNT = 0x37,
    AT_EXTERNAL = 0x3F,
    AT_SEGMENT = 0x46,
    AT_TYPE = 0x49
};

enum form {
    FORM_ADDR = 1,
    FORM_BLOCK2 = 3,
    FORM_BLOCK4,
    FORM_DATA2,
    FORM_DATA4,
    FORM_DATA8,
    FORM_STRING,
    FORM_BLOCK,
    FORM_BLOCK1,
    FORM_DATA1,
    FORM_FLAG,
    FORM_SDATA,
    FORM_STRP,
    FORM_UDATA,
    FORM_REF_ADDR,
    FORM_REF1,
    FORM_REF2,
    FORM_REF4,
    FORM_REF8,
    FORM_REF_UDATA,
    FORM_INDIRECT
};

enum {
    OP_ADDR = 0x03,
    OP_CONST2U = 0x0A
};

struct value {
    uint64_t number;
    struct samp_span bytes;
};

samp_status samp_dwarf_load_abbreviations(struct samp_dwarf *dwarf, uint32_t offset,
                                          samp_error *err)
{
    struct samp_cursor c = dwarf->abbreviations;

    /* Code 0 is never an abbreviation, so it can stand for the table as a whole. */
    if (samp_hash_get(&dwarf->abbreviation_at, samp_pair_key(offset, 0)) != SAMP_NONE)
        return SAMP_OK;
    samp_seek(&c, offset);
    /* The last table has no closing 0. */
    for (uint64_t code; samp_left(&c) && (code = samp_take_varint(&c));) {
        if (!samp_symtab_admits(dwarf->table, dwarf->abbreviation_at.count,
                                "abbreviations"))
            return samp_symtab_status(dwarf->table, err);
        SAMP_TRY(samp_allocated(samp_hash_put(&dwarf->abbreviation_at,
                                              samp_pair_key(offset, (uint32_t)code),
                                              (uint32_t)c.pos),
                                err));
        samp_take_varint(&c);
        samp_take_u8(&c);
        for (uint64_t attribute = 1, form = 1; attribute || form;
             form = samp_take_varint(&c))
            attribute = samp_take_varint(&c);
    }
    if (c.overrun || !samp_spend(&dwarf->budget, (c.pos - offset) * 4))
        return samp_fail(err, SAMP_E_DAMAGED, "the DWARF abbreviations are corrupt");
    return samp_allocated(
        samp_hash_put(&dwarf->abbreviation_at, samp_pair_key(offset, 0), 0), err);
}

static struct value take_value(struct samp_dwarf *dwarf, struct samp_dwarf_unit *unit,
                               uint64_t form)
{
    /* A reference to another unit has 4 bytes even where addresses have 2. */
    static const uint8_t widths[FORM_INDIRECT] = {
        [FORM_BLOCK1] = 1, [FORM_DATA1] = 1, [FORM_FLAG] = 1,     [FORM_REF1] = 1,
        [FORM_BLOCK2] = 2, [FORM_DATA2] = 2, [FORM_REF2] = 2,     [FORM_BLOCK4] = 4,
        [FORM_DATA4] = 4,  [FORM_STRP] = 4,  [FORM_REF_ADDR] = 4, [FORM_REF4] = 4,
        [FORM_DATA8] = 8,  [FORM_REF8] = 8};
    struct samp_cursor *c = &unit->entries;
    struct value value = {0, samp_span_of("")};

    if (form == FORM_INDIRECT)
        form = samp_take_varint(c);
    if (form == FORM_STRING)
        value.bytes = samp_take_cstr(c);
    else if (form == FORM_ADDR)
        value.number = samp_take_le(c, unit->address_size);
    else if (form == FORM_BLOCK || form == FORM_SDATA || form == FORM_UDATA ||
             form == FORM_REF_UDATA)
        value.number = samp_take_varint(c);
    else if (form < FORM_INDIRECT && widths[form])
        value.number = samp_take_le(c, widths[form]);
    else
        c->overrun = true;
    if (form == FORM_BLOCK || form == FORM_BLOCK1 || form == FORM_BLOCK2 ||
        form == FORM_BLOCK4)
        value.bytes = samp_take_text(c, value.number);
    if (form == FORM_STRP) {
        struct samp_cursor text = samp_slice_from(&dwarf->strings, value.number);

        value.bytes = samp_take_cstr(&text);
        c->overrun |=
            !samp_spend(&dwarf->budget, text.overrun ? text.size : value.bytes.size);
    }
    return value;
}

static void store(struct samp_dwarf_entry *entry, uint64_t attribute, struct value value)
{
    struct samp_cursor block = samp_cursor_over(value.bytes.at, value.bytes.size);

    if (attribute == AT_NAME)
        entry->name = value.bytes;
    else if (attribute == AT_LOW_PC)
        entry->low = value.number;
    else if (attribute == AT_HIGH_PC)
        entry->high = value.number;
    else if (attribute == AT_STMT_LIST)
        entry->lines = value.number;
    else if (attribute == AT_LANGUAGE)
        entry->language = value.number;
    else if (attribute == AT_CONTAINING_TYPE)
        entry->containing_type = value.number;
    else if (attribute == AT_TYPE)
        entry->type = value.number;
    else if (attribute == AT_BYTE_SIZE && !block.size)
        entry->size = value.number;
    else if (attribute == AT_COUNT && !block.size)
        entry->count = value.number;
    if (attribute == AT_LOCATION && samp_take_u8(&block) == OP_ADDR &&
        (samp_left(&block) == 2 || samp_left(&block) == 4)) {
        entry->low = samp_take_le(&block, samp_left(&block));
        entry->has_address = true;
    }
    entry->has_address |= attribute == AT_LOW_PC;
    entry->is_external |= attribute == AT_EXTERNAL && value.number;
    entry->has_lines |= attribute == AT_STMT_LIST;
    if (attribute == AT_SEGMENT && samp_take_u8(&block) == OP_CONST2U) {
        entry->segment = samp_take_u16(&block);
        entry->has_segment = true;
    }
}

bool samp_dwarf_take_entry(struct samp_dwarf *dwarf, struct samp_dwarf_unit *unit,
                           struct samp_dwarf_entry *entry)
{
    *entry = (struct samp_dwarf_entry){.offset = (uint32_t)unit->entries.pos,
                                       .name = samp_span_of("")};
    uint32_t code = (uint32_t)samp_take_varint(&unit->entries);
    if (!code)
        return !unit->entries.overrun;
    struct samp_cursor shape = samp_slice_from(
        &dwarf->abbreviations,
        samp_hash_get(&dwarf->abbreviation_at, samp_pair_key(unit->abbreviations, code)));
    entry->tag = samp_take_varint(&shape);
    entry->has_children = samp_take_u8(&shape);
    while (!shape.overrun && !unit->entries.overrun) {
        uint64_t attribute = samp_take_varint(&shape);
        uint64_t form = samp_take_varint(&shape);

        if (!attribute && !form)
            return !shape.overrun;
        struct value value = take_value(dwarf, unit, form);

        /* A type in another unit is not looked up. */
        if (attribute == AT_TYPE && form == FORM_REF_ADDR)
            value.number = UINT32_MAX;
        store(entry, attribute, value);
    }
    return false;
}
