// A stub for every function of the vendor's libraries, and for dlsym. STUB_LIST is made from the libraries' symbol
// tables, sorted by name. A stub saves its arguments in a Frame (frame.hpp), so it needs no signature.

.macro STUB name, of_runtime
  .text
  .globl \name
  .type \name, @function
\name:
.Lstub_\name:
  .cfi_startproc
  endbr64
  leaq .Lentry_\name(%rip), %r11
  jmp enter
  .cfi_endproc
  .size \name, . - \name
  .section .rodata
.Lname_\name:
  .asciz "\name"
  .data
.Lentry_\name:
  .quad .Lname_\name, .Lstub_\name, 0, 0, \of_runtime
.endm

  .data
  .balign 8
  .globl plumbline_entries, plumbline_entries_end
  .hidden plumbline_entries, plumbline_entries_end
plumbline_entries:
#include STUB_LIST
  .data
plumbline_entries_end:

  .text
.macro EACH_ARGUMENT move
  .set .Lat, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    \move %\register, .Lat
    .set .Lat, .Lat + 8
  .endr
.endm
.macro SAVE register, offset
  movq \register, \offset(%rsp)
.endm
.macro RESTORE register, offset
  movq \offset(%rsp), \register
.endm

enter:
  .cfi_startproc
  subq $152, %rsp
  .cfi_adjust_cfa_offset 152
  EACH_ARGUMENT SAVE
  leaq 160(%rsp), %rax
  movq %rax, 112(%rsp)
  movq %r11, 120(%rsp)
  movq %rsp, %rdi
  call plumbline_enter
  testq %rax, %rax
  jz 1f
  EACH_ARGUMENT RESTORE
  .cfi_remember_state
  addq $152, %rsp
  .cfi_adjust_cfa_offset -152
  jmp *%rax
1:
  .cfi_restore_state
  movq 128(%rsp), %rax
  movq 136(%rsp), %xmm0
  movq 144(%rsp), %xmm1
  addq $152, %rsp
  .cfi_adjust_cfa_offset -152
  ret
  .cfi_endproc

// The real dlsym looks at its return address to resolve RTLD_NEXT, so it must be reached by a jump.
  .globl dlsym
  .type dlsym, @function
dlsym:
  .cfi_startproc
  endbr64
  subq $24, %rsp
  .cfi_adjust_cfa_offset 24
  movq %rdi, (%rsp)
  movq %rsi, 8(%rsp)
  call plumbline_look_up
  movq (%rsp), %rdi
  movq 8(%rsp), %rsi
  addq $24, %rsp
  .cfi_adjust_cfa_offset -24
  testq %rdx, %rdx
  jz 1f
  jmp *%rdx
1:
  ret
  .cfi_endproc
  .size dlsym, . - dlsym

#ifdef WATCH_DLOPEN
// So must the real dlopen, which searches the run path of its caller.
  .globl dlopen
  .type dlopen, @function
dlopen:
  .cfi_startproc
  endbr64
  subq $24, %rsp
  .cfi_adjust_cfa_offset 24
  movq %rdi, (%rsp)
  movq %rsi, 8(%rsp)
  movq 24(%rsp), %rsi
  call plumbline_before_dlopen
  movq (%rsp), %rdi
  movq 8(%rsp), %rsi
  addq $24, %rsp
  .cfi_adjust_cfa_offset -24
  jmp *%rax
  .cfi_endproc
  .size dlopen, . - dlopen
#endif

  .section .note.GNU-stack, "", @progbits
