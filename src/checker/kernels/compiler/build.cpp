#include "checker/kernels/compiler/build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/kernels/compiler/translate.hpp"

namespace plumbline::kernels {
namespace {

enum class Language : std::uint8_t { cuda, cxx, c, compiled };

/// What the rewritten source is compiled with, after the user's flags.
Words flags_for_device_code() {
  return {
      // Calls into kernels/program/hooks.cpp.
      "-fsanitize=thread,alignment,shift-exponent,integer-divide-by-zero,float-cast-overflow,return",
      "-fsanitize-recover=all", "-fno-sanitize-recover=thread,return", "--param=tsan-distinguish-volatile=1",
      "--param=tsan-instrument-func-entry-exit=0",
      // A warp's lanes are brought into step by their return addresses, so code keeps its order and is not duplicated.
      "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-reorder-blocks", "-fno-thread-jumps",
      "-fno-tree-ch", "-fno-tree-tail-merge", "-fno-crossjumping", "-fno-unswitch-loops", "-fno-split-loops",
      "-fno-split-paths", "-fno-reorder-blocks-and-partition", "-fno-lto",
      // Device code reinterprets memory freely, and an overrun is to be seen and not assumed away.
      "-fno-strict-aliasing", "-fno-aggressive-loop-optimizations", "-fno-delete-null-pointer-checks",
      // In kB. CUDA's and Thrust's headers fill the usual heap, and to collect it frees little.
      "--param=ggc-min-heapsize=600000",
      // GCC never sees device code under nvcc, whose own front end allows more.
      "-fpermissive", "-Wno-error", "-Wno-narrowing", "-Wno-register", "-Wno-attributes", "-Wno-unknown-pragmas",
      "-Wno-tsan"};
}

/// The CPU device stands in for shared libraries only, and has no driver.
Words flags_for_library(std::string name) {
  constexpr std::string_view suffix = "_static";
  if (name == "cuda") return {"-Wl,--push-state,--as-needed", "-lcuda", "-Wl,--pop-state"};
  if (name == "cudadevrt" || name == "culibos" || name == "cusolver_lapack_static") return {};
  if (name.starts_with("cu") && name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  return {"-l" + name};
}

class Builder {
 public:
  Builder(const Options& options, const Toolkit& toolkit) : options_(options), toolkit_(toolkit) {}

  void compile_each() {
    if (options_.inputs.size() > 1 && !options_.output.empty())
      throw std::invalid_argument("-o takes a single input file when nothing is linked");
    for (const std::string& input : options_.inputs) {
      const fs::path object = output_or(fs::path(input).filename().replace_extension(".o"));
      if (language_of(input) != Language::compiled) compile(input, object, true);
    }
  }

  void preprocess_each() {
    const bool lists = options_.goal == Goal::dependencies;
    const std::string file = lists && options_.output.empty() ? options_.dependency_file : options_.output;
    for (const std::string& input : options_.inputs) {
      const fs::path object = options_.output_folder / fs::path(input).filename().replace_extension(".o");
      run(preprocessor(input) + (lists ? options_.dependencies + target_of_rule(object) : Words{"-E"}) +
          (file.empty() ? Words{} : Words{"-o", file}));
    }
  }

  /// Device code is host code here, so the ordinary linker joins it, and this step has nothing to add.
  void link_device_code() { run({compiler(), "-c", "-x", "c++", "/dev/null", "-o", output_or("a_dlink.o")}); }

  void archive() {
    const Words members = objects(true);
    const fs::path file = output_or("a.a");
    if (!options_.dry_run) fs::remove(file);
    run(Words{options_.archiver, "crs", file} + members);
  }

  fs::path link() {
    const fs::path program = output_or("a.out");
    Words command =
        Words{compiler(), "-o", program, "-Wl,--start-group"} + objects(false) + host_flags() + options_.linker;
    for (const std::string& library : options_.libraries) command = std::move(command) + flags_for_library(library);
    run(command + Words{runtime(), "-lcudart", "-Wl,--end-group", "-pthread", "-ldl", "-L", toolkit_.libraries, "-L",
                        toolkit_.libraries / "stubs", "-Xlinker", "-rpath", "-Xlinker", toolkit_.libraries});
    return program;
  }

  void run(const Words& command) const {
    if (options_.verbose) fmt::print(stderr, "#$ {}\n", fmt::join(command, " "));
    if (!options_.dry_run) run_tool(command);
  }

 private:
  [[nodiscard]] Language language_of(const fs::path& input) const {
    const std::string extension = input.extension();
    if (extension == ".o" || extension == ".obj" || extension == ".a" || extension == ".so" ||
        input.filename().native().find(".so.") != std::string::npos)
      return Language::compiled;
    const std::string kind = options_.language.empty() ? extension : "." + options_.language;
    if (kind == ".cu") return Language::cuda;
    if (kind == ".c") return Language::c;
    if (kind == ".cpp" || kind == ".cc" || kind == ".cxx" || kind == ".c++" || kind == ".C") return Language::cxx;
    throw std::invalid_argument(fmt::format("'{}' is no source, object or library that nvcc knows", input.string()));
  }

  [[nodiscard]] fs::path output_or(const fs::path& usual) const {
    return options_.output_folder / (options_.output.empty() ? usual : fs::path(options_.output));
  }

  /// The checks rest on options that only GCC has. Clang's objects link with its.
  [[nodiscard]] std::string compiler() const {
    const fs::path given = options_.compiler;
    if (given.empty() || given.filename().native().starts_with("clang")) return "g++";
    if (fs::is_directory(given)) return given / "g++";
    // nvcc links the C++ library even if it is given the C compiler.
    std::string name = given.filename();
    if (const std::size_t at = name.find("gcc"); at != std::string::npos) name.replace(at, 3, "g++");
    return given.parent_path() / (name == "cc" ? "c++" : name);
  }

  [[nodiscard]] static fs::path runtime() { return own_folder() / "runtime.o"; }
  [[nodiscard]] bool optimises_host() const { return !options_.optimisation.empty() && options_.optimisation != "0"; }

  /// Reports need lines, so there is always that much debug information.
  [[nodiscard]] Words host_flags() const {
    const bool has_lines = std::ranges::count(options_.host, "-g") > 0;
    return Words{has_lines ? "-g" : "-g1", optimises_host() ? "-O" + options_.optimisation : "-O0"} + options_.host;
  }

  [[nodiscard]] Words flags_for(Language language) const {
    Words flags = host_flags();
    const std::string& asked = options_.standard;
    if (language == Language::cxx && !asked.empty()) flags.push_back("-std=" + asked);
    if (language != Language::cuda) return flags;
    // Our headers need C++17, which is also nvcc's default.
    std::erase_if(flags, [](const std::string& flag) {
      return flag.starts_with("-std=") || flag.starts_with("-fsanitize") || flag.starts_with("-Werror") ||
             flag.starts_with("-pedantic");
    });
    flags.push_back("-std=gnu++" + (asked.find("++2") != std::string::npos ? asked.substr(asked.size() - 2) : "17"));
    if (!optimises_host()) flags.emplace_back("-O1");
    return flags;
  }

  /// The command that reads a source, but for what it is to write.
  [[nodiscard]] Words preprocessor(const std::string& input) const {
    const Language language = language_of(input);
    Words command = Words{compiler()} + flags_for(language);
    if (language == Language::cuda) {
      command = command + Words{"-isystem", own_folder() / "include", "-include", "plumbline_kernels/prelude.h"};
      if (options_.relocatable) command.emplace_back("-D__CUDACC_RDC__");
    }
    // Naming the system's own folder would put it before the C++ library's.
    if (toolkit_.include != "/usr/include")
      command = command + Words{"-isystem", toolkit_.include, "-isystem", toolkit_.include / "cccl"};
    return command + options_.preprocessor + Words{"-x", language == Language::c ? "c" : "c++", input};
  }

  [[nodiscard]] Words target_of_rule(const fs::path& object) const {
    return options_.dependency_target.empty() ? Words{"-MQ", object} : Words{"-MT", options_.dependency_target};
  }

  [[nodiscard]] Words dependency_flags(const fs::path& target) const {
    if (options_.dependencies.empty()) return {};
    const std::string& file = options_.dependency_file;
    return options_.dependencies + target_of_rule(target) +
           Words{"-MF", file.empty() ? fs::path(target).replace_extension(".d").string() : file};
  }

  /// `stands_alone`: the object may be linked by another command than ours.
  void compile(const std::string& input, const fs::path& object, bool stands_alone) {
    if (!fs::exists(input)) throw std::invalid_argument(fmt::format("there is no file '{}'", input));
    const Words dependencies = dependency_flags(options_.goal == Goal::objects ? object : output_or("a.out"));
    if (language_of(input) != Language::cuda) {
      run(preprocessor(input) + dependencies + Words{"-c", "-o", object});
      return;
    }
    const fs::path folder = options_.kept_in.empty() ? scratch_.path() : fs::path(options_.kept_in);
    const fs::path text = folder / fs::path(input).filename().replace_extension(".ii");
    const auto preprocess = [&](bool for_device) {
      run(preprocessor(input) + (for_device ? Words{"-DPLUMBLINE_DEVICE_PASS", "-w"} : dependencies) +
          Words{"-E", "-o", text});
      return read_file(text);
    };
    std::vector<fs::path> fixed{own_folder() / "include"};
    if (toolkit_.include != "/usr/include") fixed.push_back(toolkit_.include);
    const Translation translation = translate(preprocess, fixed, {options_.relocatable, optimises_host()});
    write_file(text, translation.text);

    const fs::path bare = stands_alone ? scratch_.path() / "bare.o" : object;
    try {
      run(Words{compiler()} + flags_for(Language::cuda) + flags_for_device_code() + Words{"-c", text, "-o", bare});
    } catch (const ToolFailed&) {
      for (const std::string& place : translation.doubts)
        fmt::print(stderr,
                   "{}: note: this is declared only with __CUDA_ARCH__. The CPU device compiles host and device code "
                   "as one, so outside functions a name can have only one meaning\n",
                   place);
      throw;
    }
    if (stands_alone) run({compiler(), "-r", "-nostdlib", bare, runtime(), "-o", object});
  }

  Words objects(bool stand_alone) {
    Words files;
    for (const std::string& input : options_.inputs) {
      const bool is_source = language_of(input) != Language::compiled;
      const std::string name = fmt::format("{}-{}.o", fs::path(input).stem().string(), files.size());
      files.push_back(is_source ? (scratch_.path() / name).string() : input);
      if (is_source) compile(input, files.back(), stand_alone);
    }
    return files;
  }

  const Options& options_;
  const Toolkit& toolkit_;
  Scratch scratch_;
};

}  // namespace

void build(const Options& options, const Toolkit& toolkit) {
  if (options.inputs.empty()) throw std::invalid_argument("no input files; see 'plumbline nvcc --help'");
  for (const std::string& input : options.inputs)
    if (std::error_code absent; fs::equivalent(input, options.output, absent))
      throw std::invalid_argument(fmt::format("the output would overwrite the input '{}'", input));
  Builder builder(options, toolkit);
  if (options.goal == Goal::objects) {
    builder.compile_each();
  } else if (options.goal == Goal::preprocessed || options.goal == Goal::dependencies) {
    builder.preprocess_each();
  } else if (options.goal == Goal::device_link) {
    builder.link_device_code();
  } else if (options.goal == Goal::archive) {
    builder.archive();
  } else {
    const fs::path program = builder.link();
    if (options.goal == Goal::run)
      builder.run(Words{own_program(), "check", "--", fs::absolute(program)} + options.run_arguments);
  }
}

}  // namespace plumbline::kernels
