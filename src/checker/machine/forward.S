// void plumbline_forward(Frame* frame, void* function): calls the function with the frame's arguments, and stores its
// results there. See frame.hpp.
  .text
  .globl plumbline_forward
  .hidden plumbline_forward
  .type plumbline_forward, @function
plumbline_forward:
  .cfi_startproc
  pushq %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  subq $256, %rsp
  .cfi_adjust_cfa_offset 256
  movq %rdi, %rbx
  movq %rsi, %r11

  movq 112(%rbx), %rsi
  .set .Lat, 0
  .rept 16
    movups .Lat(%rsi), %xmm0
    movups %xmm0, .Lat(%rsp)
    .set .Lat, .Lat + 16
  .endr
  .set .Lat, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq .Lat(%rbx), %\register
    .set .Lat, .Lat + 8
  .endr
  call *%r11

  movq %rax, 128(%rbx)
  movq %xmm0, 136(%rbx)
  movq %xmm1, 144(%rbx)
  addq $256, %rsp
  .cfi_adjust_cfa_offset -256
  popq %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size plumbline_forward, . - plumbline_forward

  .section .note.GNU-stack, "", @progbits
