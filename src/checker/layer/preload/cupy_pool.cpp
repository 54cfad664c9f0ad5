// Only Python code can hook CuPy's pool. cupy_pool.py runs while CuPy is being imported, when the interpreter looks up
// the entry of an extension module. So it needs neither a variable in the environment nor a sitecustomize.
#include <dlfcn.h>

#include <utility>

#include "checker/layer/preload/preload.hpp"

namespace plumbline::preload {
namespace {

constexpr const char* cupy_script =
#include "cupy_pool.inc"
    ;

/// Calls a function of Python's stable interface. Each object is a pointer.
template <class Result = void*, class... Arguments> Result python(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

/// Whether the import has got far enough. None of these calls raises an exception.
bool has_memory_hooks() {
  void* module = python("PyDict_GetItemString", python("PyImport_GetModuleDict"), "cupy.cuda");
  void* names = module != nullptr ? python("PyObject_GenericGetDict", module, nullptr) : nullptr;
  if (module != nullptr && names == nullptr) python<void>("PyErr_Clear");
  const bool found = names != nullptr && python("PyDict_GetItemString", names, "MemoryHook") != nullptr;
  python<void>("Py_DecRef", names);
  return found;
}

/// Its objects last as long as the hooks do.
void run_script(bool pools_off) {
  constexpr int file_input = 257;
  void* names = python("PyDict_New");
  python<int>("PyDict_SetItemString", names, "__builtins__", python("PyEval_GetBuiltins"));
  python<int>("PyDict_SetItemString", names, "POOLS_OFF", python("PyBool_FromLong", long{pools_off}));
  void* code = python("Py_CompileString", cupy_script, protocol::own_script, file_input);
  if (code != nullptr && python("PyEval_EvalCode", code, names, names) != nullptr) return;
  python<void>("PyErr_Clear");
  tell_launcher(protocol::Subject::limitation, "this version of CuPy's pool could not be hooked");
}

}  // namespace

void before_python_extension() {
  static bool done = false;  // The GIL guards it.
  if (done) return;
  // Other tools look up such names too.
  if (dlsym(RTLD_DEFAULT, "PyGILState_Check") == nullptr || python<int>("Py_IsInitialized") == 0 ||
      python<int>("PyGILState_Check") == 0 || !has_memory_hooks())
    return;
  done = true;
  const protocol::Shared* shared = session();
  const std::string_view pools = shared != nullptr ? shared->setting(protocol::pools_setting) : "";
  if (!pools.empty()) run_script(pools == protocol::pools_off);
}

/// For cupy_pool.py.
INTERPOSED void plumbline_cupy_piece(std::uint64_t start, std::uint64_t bytes, std::uint64_t requested) {
  tell_of_piece({"CuPy", start, bytes, requested});
}

}  // namespace plumbline::preload
