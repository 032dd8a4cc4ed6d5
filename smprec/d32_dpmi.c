/* The calls to DPMI that concern protected mode. */

#pragma pack(1)
struct far_address {
    unsigned offset, selector;
};
#pragma pack()

/* Leaves the upper half of the selector's field as it was. */
void dpmi_get_handler(unsigned vector, volatile struct far_address *handler);
void dpmi_set_handler(unsigned vector, unsigned selector, unsigned offset);
/* Keeps `size` bytes in memory until the program ends. Returns 0 if it cannot. */
int dpmi_lock(unsigned address, unsigned size);
/* DPMI's flags << 16 | the first vectors of the master and the slave controller. */
unsigned dpmi_describe_host(void);

/* clang-format off */
#pragma aux dpmi_get_handler = "mov eax,204h" "int 31h" "mov [esi],edx" "mov [esi+4],cx" \
    parm [ebx] [esi] modify [eax ecx edx];
#pragma aux dpmi_set_handler = "mov eax,205h" "int 31h" parm [ebx] [ecx] [edx] modify [eax];
#pragma aux dpmi_lock = "shld ebx,ecx,16" "shld esi,edi,16" "mov eax,600h" "int 31h" \
    "cmc" "sbb eax,eax" parm [ecx] [edi] value [eax] modify [ebx esi];
#pragma aux dpmi_describe_host = "mov eax,400h" "int 31h" "shl ebx,16" "mov bx,dx" \
    value [ebx] modify [eax ecx edx];
/* clang-format on */
