// NVIDIA's libraries are loaded at first use, so that one binary also starts on a machine that lacks them.
#pragma once

#include <plumbline/error.hpp>

#include <dlfcn.h>

#include <string>

namespace plumbline::backend::cuda {

/// Stays loaded until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(checked(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL))) {}

  template <class Function> Function* find(const char* name) const {
    return reinterpret_cast<Function*>(checked(dlsym(handle_, name)));
  }

 private:
  static void* checked(void* result) {
    if (result) return result;
    throw Error(ErrorCode::device_failure,
                std::string(dlerror()) + "; put the CUDA toolkit's lib64 folder on LD_LIBRARY_PATH");
  }

  void* handle_;
};

}  // namespace plumbline::backend::cuda

/// A function of a SharedLibrary, with the type that the vendor's header declares.
#define PLUMBLINE_FIND(library, function) (library).find<decltype(function)>(#function)
