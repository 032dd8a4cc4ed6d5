; The ways in which hand-written routines are laid out. Each label is marked with the
; function that it belongs to, and the OMF build has the same bytes without the labels.
bits 32
section _TEXT public align=4 class=CODE use32
extern play_
global start_, span_, low_, column_, row_, setup_, before_, duff_, slots_, fade_, wipe_
global chain_

start_: call play_                      ; = start
        mov ax, 4C00h
        int 21h

span_:  push ecx                        ; = span
        mov [.patch+1], eax
        mov eax, .limit
        mov [eax+2], ecx
        call helper
align 8
.loop:  push edx                        ; = span
.patch: add eax, 12345678h              ; = span
        pop edx
.limit: cmp ecx, 12345678h              ; = span
        jnz .loop
        jmp .done
helper: inc eax                         ; = helper
        ret
span_.done:                             ; = span
        pop ecx
        ret

; Two routines share an unrolled loop, and the mask says nothing about the table's size.
low_:   push ebx                        ; = low
        jmp [steps+4+ebp*4]
column_:                                ; = column
        push ebx
        and cl, 3
        jmp [steps+4+ebp*4]
%assign n 300
%rep 300
step %+ n:
        inc ebx
%assign n n-1
%endrep
step0:  pop ebx                         ; = column
        ret

; This one calls into its loop, which lies behind another routine.
row_:   mov eax, [pixels+eax*4]         ; = row
        mov [target], eax
        call [target]
        ret
setup_: mov [target], eax               ; = setup
        ret
pixel0: movsb                           ; = row
pixel1: movsb                           ; = row
pixel2: movsb                           ; = row
pixel3: ret                             ; = row

again:  add edi, 320                    ; = before
before_:                                ; = before
        dec ecx
        jnz again
        ret

duff_:  jmp [turns+eax*4]               ; = duff
turn0:  stosb                           ; = duff
turn1:  stosb                           ; = duff
turn2:  stosb                           ; = duff
        loop turn0
        ret

slots_: lea eax, [slot0+eax*2]          ; = slots
        jmp eax
slot0:  inc ebx                         ; = slots
        ret
slot1:  dec ebx                         ; = slots
        ret

fade_:  inc eax                         ; = fade
        jmp shared
wipe_:  dec eax                         ; = wipe
        jmp shared
shared: stosd                           ; = shared
        ret

; Routines that are only called through a table, and a variable among the code.
chain_: mov [cs:saved], eax             ; = chain
        call [handlers+eax*4]
        ret
saved:  dd 0
on_key: inc eax                         ; = on_key
        ret
on_tick:                                ; = on_tick
        dec eax
        ret

section _DATA public align=4 class=DATA use32
steps:
%assign n 0
%rep 301
        dd step %+ n
%assign n n+1
%endrep
pixels: dd pixel0, pixel1, pixel2, pixel3
target: dd 0
turns:  dd turn0, turn1, turn2
handlers: dd on_key, on_tick
