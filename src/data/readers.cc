// The records of files, through readers and as datasets.
#include "data/dataset.h"
#include "data/queue.h"
#include "formats/file_stream.h"
#include "ops/waiting_op.h"
#include "suiro/records.h"

namespace suiro::data {
namespace {

using formats::FileStream;

/// Gives the next record of one file, and the number that follows the file's name in its key, or
/// kNoNumber. False at the end.
using NextRecord = std::function<bool(std::string& record, std::int64_t& number)>;
using Format = std::function<NextRecord(const std::string& path)>;

constexpr std::int64_t kNoNumber = -1;
/// What a TFRecord file adds to each record.
constexpr std::int64_t kFrameBytes = 16;

Compression compression_named(const std::string& name) {
  require(name.empty() || name == "GZIP" || name == "ZLIB",
          "the compression type must be '', 'GZIP' or 'ZLIB', not '{}'", name);
  if (name.empty()) return Compression::kNone;
  return name == "GZIP" ? Compression::kGzip : Compression::kZlib;
}

bool read_line(FileStream& file, std::string& line) {
  line.clear();
  std::size_t end = std::string_view::npos;
  for (std::string_view bytes; end == std::string_view::npos && !(bytes = file.peek(1)).empty();) {
    end = bytes.find('\n');
    line += bytes.substr(0, end);
    file.skip(end == std::string_view::npos ? bytes.size() : end + 1);
  }
  if (line.find('\r') != std::string::npos) std::erase(line, '\r');
  return end != std::string_view::npos || !line.empty();
}

Format lines(const std::string& compression, std::int64_t header_lines) {
  require(header_lines >= 0, "cannot skip {} lines", header_lines);
  return [=](const std::string& path) {
    return [file = std::make_shared<FileStream>(path, compression_named(compression)), header_lines,
            count = std::int64_t{0}](std::string& line, std::int64_t& number) mutable {
      while (read_line(*file, line)) {
        number = ++count;
        if (count > header_lines) return true;
      }
      return false;
    };
  };
}

struct FixedLayout {
  std::int64_t header;
  std::int64_t record;
  std::int64_t footer;
  /// From the start of one record to the next; 0 for `record`.
  std::int64_t hop;
  /// Whether bytes left over are an error.
  bool must_be_whole;
};

Format fixed_records(const std::string& compression, const FixedLayout& layout) {
  require(layout.record > 0 && std::min({layout.header, layout.footer, layout.hop}) >= 0,
          "a record must have at least one byte, and no size can be negative");
  const auto needed = static_cast<std::size_t>(add_dims(layout.record, layout.footer));
  return [=](const std::string& path) {
    const auto file = std::make_shared<FileStream>(path, compression_named(compression));
    file->skip(layout.header);
    return [=, count = std::int64_t{0}](std::string& record, std::int64_t& number) mutable {
      const std::string_view bytes = file->peek(needed);
      if (bytes.size() < needed) {
        require(!layout.must_be_whole || std::ssize(bytes) == layout.footer,
                "without its header and footer, '{}' is not a whole number of {}-byte records",
                path, layout.record);
        return false;
      }
      record = bytes.substr(0, layout.record);
      file->skip(layout.hop > 0 ? layout.hop : layout.record);
      number = count++;
      return true;
    };
  };
}

/// Each file is one record, which `read` makes of its name.
Format whole(std::string (*read)(const std::string&)) {
  return [read](const std::string& path) {
    return [read, path, is_fresh = true](std::string& record, std::int64_t& number) mutable {
      if (!std::exchange(is_fresh, false)) return false;
      record = read(path);
      number = kNoNumber;
      return true;
    };
  };
}

/// A record's number is its offset in the file.
Format framed_records(const std::string& compression) {
  return [kind = compression_named(compression)](const std::string& path) {
    return [file = std::make_shared<RecordReader>(path, kind), offset = std::int64_t{0}](
               std::string& record, std::int64_t& number) mutable {
      std::optional<std::string> next = file->next();
      if (!next) return false;
      record = std::move(*next);
      number = std::exchange(offset, offset + std::ssize(record) + kFrameBytes);
      return true;
    };
  };
}

/// Moves on in `file`, which is dropped when it ends or fails.
bool advance(NextRecord& file, std::string& record, std::int64_t& number) {
  NextRecord open = std::exchange(file, nullptr);
  if (!open || !open(record, number)) return false;
  file = std::move(open);
  return true;
}

struct Reader final : Resource {
  explicit Reader(Format format) : format(std::move(format)) {}

  /// Reads up to `count` records of one file, taking names from `names` until there is one.
  void read(Queue& names, std::int64_t count, std::vector<std::string>& keys,
            std::vector<std::string>& values) {
    require(names.dtypes() == std::vector{DType::kString}, "a reader needs a queue of strings");
    const auto taken = take_turn(turn);
    if (is_reading) {
      fail(Code::kFailedPrecondition,
           "the process forked while another thread was reading '{}'; reset the reader", path);
    }
    std::string record;
    std::int64_t number = 0;
    while (std::ssize(values) < count) {
      if (!file) {
        if (!values.empty()) return;
        CurrentRun::watch().check();
        const Tensor name = names.dequeue(1, 1)[0][0];
        require(name.size() == 1, "expected one file name, not the shape {}", name.shape());
        path = name.item<std::string>();
        file = format(path);
      }
      if (read_record(record, number)) {
        keys.push_back(number == kNoNumber ? path : fmt::format("{}:{}", path, number));
        values.push_back(std::move(record));
        ++records_produced;
      } else {
        ++files_completed;
      }
    }
  }

  bool read_record(std::string& record, std::int64_t& number) {
    const ReadingMark mark(is_reading);
    return advance(file, record, number);
  }

  Format format;
  Turn turn;
  bool is_reading = false;
  std::string path;
  NextRecord file;
  std::atomic<std::int64_t> records_produced = 0;
  std::atomic<std::int64_t> files_completed = 0;
};

Reader& reader_of(const KernelContext& c) { return resource_at<Reader>(c, 0, "a reader"); }

void publish_reader(KernelContext& c, const Format& format) {
  publish(c, [&]() -> std::shared_ptr<Resource> { return std::make_shared<Reader>(format); });
}

template <bool kMany>
void read_kernel(KernelContext& c) {
  std::vector<std::string> columns[2];
  reader_of(c).read(resource_at<Queue>(c, 1, "a queue"),
                    kMany ? integer_from(c, 2, "num_records", 0) : 1, columns[0], columns[1]);
  for (int i = 0; i < 2; ++i) {
    Tensor& out = c.allocate(i, kMany ? Shape{std::ssize(columns[i])} : Shape{});
    std::move(columns[i].begin(), columns[i].end(), out.data<std::string>());
  }
}

void reset_kernel(KernelContext& c) {
  Reader& reader = reader_of(c);
  const auto turn = take_turn(reader.turn);
  reader.is_reading = false;
  reader.file = nullptr;
  reader.records_produced = reader.files_completed = 0;
}

/// Input 0 has the files' names.
void set_records(KernelContext& c, const Format& format) {
  require(c.input(0).rank() <= 1, "filenames must be a scalar or a vector, but has shape {}",
          c.input(0).shape());
  set_dataset(c, [paths = retain(c.input(0)), format] {
    return [paths, format, at = std::int64_t{0}, file = NextRecord()](Element& element) mutable {
      std::string record;
      std::int64_t number = 0;
      while (!advance(file, record, number)) {
        if (at == paths.size()) return false;
        file = format(paths.data<std::string>()[at++]);
      }
      element.resize(1);
      element[0] = Tensor::scalar(std::move(record));
      return true;
    };
  });
}

std::string compression_of(const KernelContext& c) {
  return scalar_at(c, 1, "compression_type").item<std::string>();
}

void add_readers(Registry& ops) {
#define SUIRO_READER(attrs) \
  "(; " attrs "container: string = '', shared_name: string = '') -> reader_handle: resource"
  add_stateful(ops, "WholeFileReaderV2", SUIRO_READER(""),
               [](KernelContext& c) { publish_reader(c, whole(formats::read_file)); });
  add_stateful(ops, "IdentityReaderV2", SUIRO_READER(""), [](KernelContext& c) {
    publish_reader(c, whole([](const std::string& name) { return name; }));
  });
  add_stateful(ops, "TextLineReaderV2", SUIRO_READER("skip_header_lines: int = 0, "),
               [](KernelContext& c) {
                 publish_reader(c, lines("", c.attr<std::int64_t>("skip_header_lines")));
               });
  add_stateful(ops, "FixedLengthRecordReaderV2",
               SUIRO_READER("header_bytes: int = 0, record_bytes: int, footer_bytes: int = 0,"
                            " hop_bytes: int = 0, encoding: string = '', "),
               [](KernelContext& c) {
                 const auto size = [&](const char* name) { return c.attr<std::int64_t>(name); };
                 publish_reader(c, fixed_records(c.attr<std::string>("encoding"),
                                                 {size("header_bytes"), size("record_bytes"),
                                                  size("footer_bytes"), size("hop_bytes"), false}));
               });
  add_stateful(ops, "TFRecordReaderV2", SUIRO_READER("compression_type: string = '', "),
               [](KernelContext& c) {
                 publish_reader(c, framed_records(c.attr<std::string>("compression_type")));
               });
#undef SUIRO_READER

  add_stateful(ops, "ReaderReadV2",
               "(reader_handle: resource, queue_handle: resource) -> key: string, value: string",
               read_kernel<false>)
      .with_trait(UsesQueue::kTakes);
  add_stateful(ops, "ReaderReadUpToV2",
               "(reader_handle: resource, queue_handle: resource, num_records: int64)"
               " -> keys: string, values: string",
               read_kernel<true>,
               [](ShapeContext& c) {
                 for (int i = 0; i < 2; ++i) c.set_output(i, {kUnknown});
               })
      .with_trait(UsesQueue::kTakes);
  add_stateful(ops, "ReaderNumRecordsProducedV2",
               "(reader_handle: resource) -> records_produced: int64", [](KernelContext& c) {
                 c.set_output(0, Tensor::scalar(reader_of(c).records_produced.load()));
               });
  add_stateful(ops, "ReaderNumWorkUnitsCompletedV2",
               "(reader_handle: resource) -> units_completed: int64", [](KernelContext& c) {
                 c.set_output(0, Tensor::scalar(reader_of(c).files_completed.load()));
               });
  add_stateful(ops, "ReaderResetV2", "(reader_handle: resource)", reset_kernel);
}

void add_datasets(Registry& ops) {
  constexpr std::string_view kOfFiles =
      "(filenames: string, compression_type: string) -> handle: resource";
  add_dataset(ops, "TextLineDataset", kOfFiles,
              [](KernelContext& c) { set_records(c, lines(compression_of(c), 0)); });
  add_dataset(ops, "TFRecordDataset", kOfFiles,
              [](KernelContext& c) { set_records(c, framed_records(compression_of(c))); });
  add_dataset(ops, "FixedLengthRecordDatasetV2",
              "(filenames: string, compression_type: string, header_bytes: int64,"
              " record_bytes: int64, footer_bytes: int64) -> handle: resource",
              [](KernelContext& c) {
                set_records(c, fixed_records(compression_of(c),
                                             {integer_from(c, 2, "header_bytes", 0),
                                              integer_from(c, 3, "record_bytes", 1),
                                              integer_from(c, 4, "footer_bytes", 0), 0, true}));
              });
}

}  // namespace
}  // namespace suiro::data

namespace suiro {

void register_reader_ops(Registry& ops) {
  data::add_readers(ops);
  data::add_datasets(ops);
}

}  // namespace suiro
