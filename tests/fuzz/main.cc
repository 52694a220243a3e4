// libFuzzer's entry points. SUIRO_FUZZ names the parser; with SUIRO_FUZZ_SAMPLES, its samples are
// first written to that folder.
#include <google/protobuf/message.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "mutation.h"
#include "parser.h"

namespace suiro::fuzz {
namespace {

const Parser& chosen_parser() {
  static const Parser chosen = [] {
    const char* name = std::getenv("SUIRO_FUZZ");
    std::string names;
    for (const Parser& parser :
         {graph_parser(), saved_model_parser(), checkpoint_parser(), records_parser(),
          example_parser(), image_parser(), wav_parser()}) {
      if (name != nullptr && parser.name == name) return parser;
      names.append(" ").append(parser.name);
    }
    std::cerr << "Set SUIRO_FUZZ to one of:" << names << '\n';
    std::exit(2);
  }();
  return chosen;
}

struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directories(path); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("suiro-fuzz-" + std::to_string(getpid()));
};

}  // namespace

std::string scratch_path(std::string_view name) {
  static const ScratchFolder folder;
  return folder.path / name;
}

std::string scratch_file(std::string_view name, std::string_view bytes) {
  std::string path = scratch_path(name);
  // Overwriting would make some file systems wait for the disk.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace suiro::fuzz

using namespace suiro::fuzz;

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  google::protobuf::SetLogHandler(nullptr);
#endif
  // Some parsers read files that making the samples leaves.
  const Samples samples = chosen_parser().samples();
  if (const char* folder = std::getenv("SUIRO_FUZZ_SAMPLES")) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      std::ofstream(std::string(folder) + "/sample-" + std::to_string(i), std::ios::binary)
          << samples[i];
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  attempt([&] { chosen_parser().parse({reinterpret_cast<const char*>(data), size}); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  const std::string_view type = chosen_parser().message_type;
  // One change in eight is to the bytes, which tries the wire format itself.
  if (!type.empty() && seed % 8 != 0) {
    const auto message = suiro::formats::new_dynamic_message(type);
    if (message->ParseFromArray(data, static_cast<int>(size))) {
      mutate_message(*message, seed);
      const std::string bytes = suiro::formats::message_bytes(*message);
      if (bytes.size() <= max_size) return std::ranges::copy(bytes, data).out - data;
    }
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
