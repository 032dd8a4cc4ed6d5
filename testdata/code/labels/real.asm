; 16-bit code, whose tables and pointers have no relocations.
bits 16
section _TEXT public class=CODE use16
global start_, fill_, step2, step1, step0, old_vector, handler, handler_loop
        resb 100h
..start:
start_: call fill_                      ; = start
        mov dx, handler
        mov ax, 4C00h
        int 21h
fill_:  jmp [steps+bx]                  ; = fill
step2:  stosw                           ; = fill
step1:  stosw                           ; = fill
step0:  ret                             ; = fill
old_vector: dd 0
handler:                                ; = handler
        push cx
handler_loop:                           ; = handler
        loop handler_loop
        pop cx
        jmp far [cs:old_vector]
steps:  dw step0, step1, step2
