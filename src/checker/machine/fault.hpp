// What a signal handler needs to know of x86-64.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace plumbline::machine {

inline std::uint64_t faulting_instruction(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }

inline bool was_write(const ucontext_t& context) {
  constexpr greg_t caused_by_write = 2;  // In the error code of a page fault.
  return (context.uc_mcontext.gregs[REG_ERR] & caused_by_write) != 0;
}

/// Calls function(data) on the stack that ends at `top`. A backtrace goes on into the caller's.
extern "C" void plumbline_call_on_stack(void (*function)(void*), void* data, void* top);

}  // namespace plumbline::machine
