// Laying pictures out, with Graphviz as a child process.
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/fail.h"
#include "formats/file.h"
#include "view/picture.h"

extern "C" char** environ;  // NOLINT: not every system's headers declare it.

namespace suiro {
namespace {

/// A file with no name. Unlike pipes, three of them cannot deadlock with the child.
class Scratch {
 public:
  explicit Scratch(std::string_view contents = "") : file_(std::tmpfile()) {
    if (!file_ ||
        std::fwrite(contents.data(), 1, contents.size(), file_.get()) != contents.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      formats::fail_on_file("write a temporary file in", P_tmpdir);
    }
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string contents() const {
    std::rewind(file_.get());
    std::string text;
    std::array<char, 1 << 14> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get())) {
      text.append(buffer.data(), count);
    }
    return text;
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Closer> file_;
};

bool is_rendered(std::string_view format) {
  return format == "svg" || format == "png" || format == "pdf";
}

}  // namespace

std::string to_dot(const Graph& graph, const DrawOptions& options) {
  return view::dot_of(view::picture_of(graph, options));
}

std::string render_dot(std::string_view dot, std::string_view format) {
  if (!is_rendered(format)) {
    fail(Code::kBadValue, "the format must be svg, png or pdf, not '{}'", format);
  }
  const std::array<Scratch, 3> streams = {Scratch(dot), Scratch(), Scratch()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  std::string program = "dot";
  std::string option = fmt::format("-T{}", format);
  const std::array<char*, 3> arguments = {program.data(), option.data(), nullptr};
  pid_t child = 0;
  const int fault = posix_spawnp(&child, "dot", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) {
    fail(Code::kUnavailable,
         "cannot run Graphviz's `dot`: {}; install it, as with `apt install graphviz` or "
         "`brew install graphviz`, or write a .dot file",
         std::strerror(fault));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::string picture = streams[1].contents();
  if (status != 0 || picture.empty()) {
    fail(Code::kUnknown, "Graphviz failed to lay the graph out: {}",
         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : streams[2].contents().substr(0, 1000));
  }
  return picture;
}

void draw(const Graph& graph, const std::string& path, const DrawOptions& options) {
  std::string format = path.substr(path.rfind('.') + 1);
  std::ranges::transform(format, format.begin(), [](unsigned char c) { return std::tolower(c); });
  if (format == path || (format != "dot" && format != "gv" && !is_rendered(format))) {
    fail(Code::kBadValue, "cannot tell the format of '{}': end it in .svg, .png, .pdf or .dot",
         path);
  }
  const std::string dot = to_dot(graph, options);
  const std::string contents = is_rendered(format) ? render_dot(dot, format) : dot;
  if (const std::string folder = formats::folder_of(path); !folder.empty()) {
    formats::make_folders(folder);
  }
  formats::write_file(path, contents);
}

}  // namespace suiro
