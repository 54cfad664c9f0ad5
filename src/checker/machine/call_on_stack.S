// void plumbline_call_on_stack(void (*function)(void*), void* data, void* top)
  .text
  .globl plumbline_call_on_stack
  .hidden plumbline_call_on_stack
  .type plumbline_call_on_stack, @function
plumbline_call_on_stack:
  .cfi_startproc
  pushq %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %rdx, %rsp
  movq %rdi, %rax
  movq %rsi, %rdi
  call *%rax
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size plumbline_call_on_stack, . - plumbline_call_on_stack

  .section .note.GNU-stack, "", @progbits
