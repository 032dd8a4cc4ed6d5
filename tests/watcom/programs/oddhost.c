/*
 * Makes a DPMI host into one that smprec must refuse, by coming between the two before
 * smprec starts. The variable ODD chooses how:
 *
 *   hides   the clock's handler finds no state of the program behind its return address
 *   copies  it finds a copy, so that changing it does nothing
 *   pages   memory cannot be locked
 */
#include <stdlib.h>

#pragma off(check_stack)
#pragma pack(1)

static volatile struct {
    unsigned offset, selector;
} host, handler;
static volatile unsigned odd_kind, odd_caller;

unsigned services_code(void);
unsigned caller_code(void);
void hook_services(unsigned offset);

/* clang-format off */
/* Each piece calls past its own end, and so yields its address. */
#pragma aux services_code = \
    "call past" \
    "cmp ax,600h" "jne other" \
    "cmp byte ptr cs:odd_kind,112" "jne onward" \
    "or byte ptr [esp+8],1" "iretd" \
    "other: cmp ax,205h" "jne onward" \
    "cmp bl,70h" "jne onward" \
    "push eax" "mov ax,cs" "cmp ax,cx" "pop eax" "jne onward" \
    "mov dword ptr handler,edx" "mov dword ptr handler+4,ecx" \
    "mov edx,dword ptr odd_caller" \
    "onward: jmp fword ptr cs:host" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux caller_code = \
    "call past" \
    "cmp byte ptr cs:odd_kind,99" "je copies" \
    "push 0" "push 0" "push 0" "jmp ready" \
    "copies: push dword ptr [esp+20]" "push dword ptr [esp+20]" "push dword ptr [esp+20]" \
    "ready: pushfd" "call fword ptr cs:handler" \
    "add esp,12" "iretd" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux hook_services = \
    "mov eax,204h" "mov bl,31h" "int 31h" \
    "mov dword ptr host,edx" "mov dword ptr host+4,ecx" \
    "mov eax,205h" "mov cx,cs" "mov edx,esi" "int 31h" \
    parm [esi] modify [eax ebx ecx edx];
/* clang-format on */

static void come_between(void)
{
    odd_kind = getenv("ODD")[0];
    odd_caller = caller_code();
    hook_services(services_code());
}

/* An entry in the run-time library's table, with a priority just before smprec's. */
struct {
    unsigned char is_far, priority;
    void (*run)(void);
} __based(__segname("XI")) odd_initializer = {0, 32, come_between};
