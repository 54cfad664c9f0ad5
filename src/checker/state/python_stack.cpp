#include "checker/state/python_stack.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "checker/state/python_code.hpp"

namespace plumbline::state {
namespace {

/// Each takes about 50 nanoseconds. Those further out are left out.
constexpr std::size_t most_python_frames = 256;
/// The list of threads may change under its reader, so that it could seem to have no end.
constexpr int most_python_threads = 1024;

/// How PyTorch names its workers, and the function in which backward() and grad() wait for them.
constexpr std::string_view autograd_thread = "pt_autograd_";
constexpr std::string_view autograd_wait = "_engine_run_backward";

template <class Function> Function* python_symbol(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// Reads what another thread may be freeing, at a system call for each read.
class ForeignReader {
 public:
  /// Zeros if the memory has gone.
  template <class T = Address> [[nodiscard]] T field(Address object, std::size_t offset) const {
    T value{};
    const iovec to{&value, sizeof value};
    const iovec from{reinterpret_cast<void*>(object + offset), sizeof value};
    return object != 0 && process_vm_readv(process_, &to, 1, &from, 1, 0) == sizeof value ? value : T{};
  }

 private:
  pid_t process_ = getpid();
};

bool is_autograd_thread() {
  static thread_local const bool is_one = [] {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    return std::string_view(name.data()).starts_with(autograd_thread);
  }();
  return is_one;
}

class Interpreter {
 public:
  explicit Interpreter(const PythonLayout& layout) : layout_(layout), code_(layout) {}

  const Script* stack(bool with_waiter) {
    const std::scoped_lock lock(mutex_);
    if (is_initialized_() == 0 || (last_thread_ && *last_thread_ != pthread_self())) return nullptr;
    const Address own = own_thread_();
    if (own != 0) add_lines(innermost_frame(own));
    if (with_waiter && is_autograd_thread()) add_lines(frame_waiting_for_autograd(own));
    const Script* script = nullptr;
    for (; !lines_.empty(); lines_.pop_back()) script = &*scripts_.insert({lines_.back(), script}).first;
    return script;
  }

  /// The calling thread is about to end the interpreter, and frees the frames of daemon threads while they run.
  void close_to_others() {
    const std::scoped_lock lock(mutex_);
    last_thread_ = pthread_self();
  }

 private:
  struct Hash {
    std::size_t operator()(const Script& script) const noexcept {
      return reinterpret_cast<Address>(script.line) * 31 + reinterpret_cast<Address>(script.caller);
    }
  };

  [[nodiscard]] Address innermost_frame(Address thread) const {
    const Address found = field(thread, layout_.thread.frame);
    return layout_.thread.in_c_frame && found != 0 ? field(found, *layout_.thread.in_c_frame) : found;
  }

  void add_lines(Address frame) {
    for (; frame != 0 && lines_.size() < most_python_frames; frame = field(frame, layout_.frame.caller)) {
      if (field<char>(frame, layout_.frame.owner) >= PythonLayout::first_internal_owner) continue;
      const Address code = field(frame, layout_.frame.code) & ~PythonLayout::reference_tags;
      if (code == 0 || field(code, PythonLayout::type) != code_type_) continue;
      if (const auto* line = code_.line_at(code, field(frame, layout_.frame.instruction))) lines_.push_back(line);
    }
  }

  bool waits_for_autograd(Address frame, const ForeignReader& reader) {
    const Address code = reader.field(frame, layout_.frame.code) & ~PythonLayout::reference_tags;
    // There is one such function, which lasts as long as PyTorch.
    if (waiting_code_ != 0) return code == waiting_code_;
    const auto name = reader.field<std::array<char, autograd_wait.size() + 1>>(reader.field(code, layout_.code.name),
                                                                               layout_.string.ascii);
    if (name.back() == '\0' && name.data() == autograd_wait) waiting_code_ = code;
    return waiting_code_ != 0;
  }

  /// If only one thread waits for autograd, this is its work. The frame in which it waits, and those further out, stay
  /// as they are until that is done.
  Address frame_waiting_for_autograd(Address own) {
    const ForeignReader reader;
    Address found = 0;
    Address thread = first_thread_(main_interpreter_());
    for (int seen = 0; thread != 0; ++seen) {
      if (seen == most_python_threads) return 0;
      const auto start = reader.field<std::array<Address, PythonLayout::thread_words>>(thread, 0);
      Address frame = thread != own ? start.at(layout_.thread.frame / sizeof(Address)) : 0;
      if (layout_.thread.in_c_frame) frame = reader.field(frame, *layout_.thread.in_c_frame);
      if (waits_for_autograd(frame, reader) && std::exchange(found, frame) != 0) return 0;
      thread = start[PythonLayout::next_thread / sizeof(Address)];
    }
    return found;
  }

  int (*is_initialized_)() = python_symbol<int()>("Py_IsInitialized");
  Address (*own_thread_)() = python_symbol<Address()>("PyGILState_GetThisThreadState");
  Address (*main_interpreter_)() = python_symbol<Address()>("PyInterpreterState_Main");
  Address (*first_thread_)(Address) = python_symbol<Address(Address)>("PyInterpreterState_ThreadHead");
  Address code_type_ = reinterpret_cast<Address>(python_symbol<void>("PyCode_Type"));
  const PythonLayout& layout_;

  std::mutex mutex_;  ///< Guards what follows.
  std::optional<pthread_t> last_thread_;
  Address waiting_code_ = 0;
  PythonCode code_;
  std::unordered_set<Script, Hash> scripts_;
  std::vector<const protocol::ScriptLine*> lines_;
};

Interpreter* interpreter = nullptr;

/// Runs in the main thread with the GIL, soon or else at exit, before atexit's functions.
int register_for_exit(void* /*argument*/) {
  struct MethodDefinition {
    const char* name;
    void* (*function)(void*, void*);
    int flags;
    const char* documentation;
  };
  constexpr int without_arguments = 4;
  static const MethodDefinition close{"plumbline_at_exit",
                                      [](void*, void*) {
                                        interpreter->close_to_others();
                                        return python_symbol<void*(const char*, ...)>("Py_BuildValue")("");
                                      },
                                      without_arguments, nullptr};
  // These few objects are left to the end of the process.
  void* module = python_symbol<void*(const char*)>("PyImport_ImportModule")("atexit");
  void* function = python_symbol<void*(const void*, void*, void*)>("PyCFunction_NewEx")(&close, nullptr, nullptr);
  python_symbol<void*(void*, const char*, const char*, ...)>("PyObject_CallMethod")(module, "register", "O", function);
  python_symbol<void()>("PyErr_Clear")();
  return 0;
}

}  // namespace

std::string attach_to_python() {
  const auto get_version = python_symbol<const char*()>("Py_GetVersion");
  if (get_version == nullptr) {
    dlerror();  // The program must not find this failure.
    return "";
  }
  const std::string_view version = get_version();
  const auto* layout = std::ranges::find_if(
      python_layouts, [&](const PythonLayout& known) { return version.starts_with(known.version); });
  if (layout == python_layouts.end() || version.find("free-threading") != std::string_view::npos)
    return fmt::format("findings name no Python lines: that needs CPython 3.11 to 3.14 with the GIL, and this is {}",
                       version.substr(0, version.find_first_of("(|") - 1));
  interpreter = new Interpreter(*layout);
  if (python_symbol<int()>("Py_IsInitialized")() != 0)
    python_symbol<int(int (*)(void*), void*)>("Py_AddPendingCall")(register_for_exit, nullptr);
  return "";
}

const Script* own_python_stack() { return interpreter != nullptr ? interpreter->stack(false) : nullptr; }

const Script* python_stack() { return interpreter != nullptr ? interpreter->stack(true) : nullptr; }

}  // namespace plumbline::state
