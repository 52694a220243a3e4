#include "programs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>
#include <vector>

namespace suiro::cuda::stand_in {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr const char* kPreamble =
#include "preamble.inc"
    ;
constexpr std::string_view kMagic = "stand-in";

/// An image is this, and then the text.
struct ImageHeader {
  char magic[kMagic.size()];
  Options options;
  std::size_t text_bytes;
};

std::string name_for(std::string_view bytes) {
  return std::to_string(std::hash<std::string_view>()(bytes));
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

/// What is appended to a path while this thread writes it.
std::string draft_suffix() { return ".draft" + std::to_string(gettid()); }

fs::path object_folder() {
  if (const char* folder = std::getenv("SUIRO_STAND_IN_OBJECTS")) return folder;
  Dl_info own;
  dladdr(kPreamble, &own);
  return fs::path(own.dli_fname).parent_path() / "objects";
}

// The loader may have been given a relative path, and the program may change its folder.
const fs::path* const kObjects = new fs::path(fs::absolute(object_folder()));

/// Throws a Fault with the command's messages if it fails.
void run(const Command& command, const fs::path& log) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0644);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Fault{CUDA_ERROR_INVALID_IMAGE, command[0] + ": " + std::strerror(error)};
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) throw Fault{CUDA_ERROR_INVALID_IMAGE, read_file(log)};
}

/// An Entry for each `__global__ void [__launch_bounds__(...)] NAME(`.
std::string entries_of(std::string_view text) {
  constexpr std::string_view kStart = "__global__ void", kBounds = "__launch_bounds__";
  std::ostringstream entries;
  for (auto at = text.find(kStart); at != text.npos; at = text.find(kStart, at)) {
    if (text.substr(text.rfind('\n', at) + 1, at - text.rfind('\n', at)).find("//") != text.npos) {
      ++at;
      continue;
    }
    at = text.find_first_not_of(" \n", at + kStart.size());
    std::string_view bounds = "()";
    if (text.substr(at).starts_with(kBounds)) {
      at += kBounds.size();
      bounds = text.substr(at, text.find(')', at) + 1 - at);
      at = text.find_first_not_of(" \n", at + bounds.size());
    }
    const std::string_view name = text.substr(at, text.find('(', at) - at);
    entries << "\nextern \"C\" [[gnu::visibility(\"default\")]] const stand_in_abi::Entry "
            << "stand_in_entry_" << name << " = stand_in_abi::Entrance<" << name << ">::entry"
            << bounds << ";";
  }
  return entries.str() + "\n";
}

/// On a card, a conversion to an integer saturates, and a float's NaN becomes an int's 0. x86
/// gives the lowest integer for all of these, so each conversion gets a correction, which uses
/// registers that the compiler leaves alone and sets no flag.
std::string saturate_conversions(const std::string& assembly) {
  std::istringstream lines(assembly);
  std::ostringstream out;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("\tcvtts") && !line.starts_with("\tvcvtts")) {
      out << line << '\n';
      continue;
    }
    const std::size_t tab = line.find('\t', 1), comma = line.rfind(',');
    const std::string from = line.substr(tab + 1, comma - tab - 1), to = line.substr(comma + 2);
    const bool is_float = line.find("cvttss") != line.npos;
    const bool is_wide = to[1] == 'r' && to.back() != 'd';
    const char* move = is_wide ? "movq " : "movd ";
    out << (is_float ? "cvtss2sd " : "movq ") << from << ", %xmm15\n"
        << "cvttsd2si %xmm15, " << to << "\n"
        << "movsd .Ltwo_to_" << (is_wide ? 63 : 31) << "(%rip), %xmm14\n"
        << "cmplesd %xmm15, %xmm14\n"
        << move << to << ", %xmm13\n"
        << "pxor %xmm14, %xmm13\n";
    if (is_float && !is_wide) out << "cmpordsd %xmm15, %xmm15\npand %xmm15, %xmm13\n";
    out << move << "%xmm13, " << to << '\n';
  }
  out << ".section .rodata\n.Ltwo_to_31: .quad 0x41E0000000000000\n"
      << ".Ltwo_to_63: .quad 0x43E0000000000000\n";
  return out.str();
}

Command compiler_for(const Options& options) {
  // A misaligned access faults on a card, and an index outside an array is as wrong there.
  std::istringstream words(
      "g++ -x c++ -std=c++20 -S -w -nostdinc -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti "
      "-fno-gnu-unique -fno-threadsafe-statics -fno-asynchronous-unwind-tables "
      "-fno-stack-protector -fno-strict-aliasing -fno-math-errno -fno-tree-vectorize "
      "-ffixed-xmm13 -ffixed-xmm14 -ffixed-xmm15 -mprefer-vector-width=128 "
      "-fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error");
  Command command;
  for (std::string word; words >> word;) command.push_back(word);
  if (__builtin_cpu_supports("fma")) command.emplace_back("-mfma");
  // -Og compiles a third sooner than -O1, and runs nearly as fast. Only -O2 fuses.
  command.emplace_back(options.fuses ? "-O2" : "-Og");
  command.emplace_back(options.fuses ? "-ffp-contract=fast" : "-ffp-contract=off");
  return command;
}

/// The program's shared object, which is made unless an earlier process has left it.
fs::path object_of(const std::string& text, const Options& options) {
  Command compiler = compiler_for(options);
  const std::string source = kPreamble + ("#line 1 \"program\"\n" + text) + entries_of(text);
  std::string key = source + saturate_conversions("\tcvttss2sil\t%xmm0, %eax");
  for (const std::string& word : compiler) key += word;
  fs::path object = *kObjects / (name_for(key) + ".so");
  if (fs::exists(object)) return object;

  const struct Scratch {
    fs::path folder;
    ~Scratch() { fs::remove_all(folder); }
  } scratch = {object.string() + draft_suffix()};
  fs::create_directories(scratch.folder);
  const fs::path log = scratch.folder / "log", input = scratch.folder / "program.cu",
                 assembly = scratch.folder / "program.s", code = scratch.folder / "program.o",
                 linked = scratch.folder / "program.so";
  std::ofstream(input) << source;
  compiler.insert(compiler.end(), {input, "-o", assembly});
  run(compiler, log);
  const std::string corrected = saturate_conversions(read_file(assembly));
  std::ofstream(assembly) << corrected;
  run({"as", assembly, "-o", code}, log);
  run({"ld", "-shared", "-s", "-z", "noseparate-code", "-z", "norelro", code, "-o", linked}, log);
  fs::rename(linked, object);
  return object;
}

void dump(const std::string& text, const char* extension) {
  const char* folder = std::getenv("SUIRO_STAND_IN_DUMP");
  if (folder == nullptr || *folder == '\0') return;
  fs::create_directories(folder);
  const std::string file = fs::path(folder) / (name_for(text) + extension);
  std::ofstream(file + draft_suffix()) << text;
  fs::rename(file + draft_suffix(), file);
}

}  // namespace

Compiled compile(const std::string& text, const Options& options) {
  try {
    object_of(text, options);
  } catch (const Fault& fault) {
    dump(text, ".failed");
    return {false, fault.reason};
  }
  ImageHeader header;
  std::memset(static_cast<void*>(&header), 0, sizeof header);
  kMagic.copy(header.magic, kMagic.size());
  header.options = options;
  header.text_bytes = text.size();
  return {true, std::string(reinterpret_cast<const char*>(&header), sizeof header) + text};
}

LoadedProgram load_program(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  if (std::strncmp(bytes, kMagic.data(), kMagic.size()) != 0) {
    throw Fault{CUDA_ERROR_INVALID_IMAGE, "this image is not from the stand-in's NVRTC"};
  }
  ImageHeader header;
  std::memcpy(&header, bytes, sizeof header);
  const std::string text(bytes + sizeof header, header.text_bytes);
  // Here, so that programs from the plugin's cache are dumped too.
  dump(text, ".cu");
  // Linking each program to the maths library would double the linker's time.
  [[maybe_unused]] static void* const maths = dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
  void* library = dlopen(object_of(text, header.options).c_str(), RTLD_NOW);
  if (library == nullptr) throw Fault{CUDA_ERROR_INVALID_IMAGE, dlerror()};
  return {library, static_cast<stand_in_abi::State*>(dlsym(library, "stand_in_state")),
          header.options};
}

const stand_in_abi::Entry* find_entry(const LoadedProgram& program, const std::string& kernel) {
  const std::string symbol = "stand_in_entry_" + kernel;
  return static_cast<const stand_in_abi::Entry*>(dlsym(program.library, symbol.c_str()));
}

}  // namespace suiro::cuda::stand_in
