// Every registered op gets bad arguments, and must give a result or an Error. The test finds good
// arguments by trial, guided by the op's own errors, and then spoils them.
//
// SUIRO_TEST_SEED=n tries other cases, and SUIRO_TEST_OPS=text only the ops whose types hold it.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/fail.h"
#include "graph/registry.h"
#include "op_trial.h"

namespace suiro::trials {
namespace {

constexpr int kGoodCasesWanted = 8;
constexpr int kUsualGuesses = 20;
constexpr int kMaxGuesses = 100;
constexpr int kRepairsPerGuess = 25;
constexpr int kSpoiledCases = 80;
constexpr int kMaxWaits = 4;
constexpr std::size_t kChildrenAtOnce = 3;
#ifdef SUIRO_ADDRESS_SANITIZER
constexpr int kHangSeconds = 100;
#else
constexpr int kHangSeconds = 10;
#endif
constexpr std::uint64_t kMemoryAllowance = std::uint64_t{400} << 20;

/// What the process that tests an op leaves for its parent, even if it crashes.
struct Report {
  int tried = 0;
  int ran = 0;
  char last_case[2000] = {};
  char fault[1000] = {};
};

template <std::size_t kSize>
void set_text(char (&to)[kSize], const std::string& text) {
  to[text.copy(to, kSize - 1)] = '\0';
}

std::size_t longest_shared_text(std::string_view a, std::string_view b) {
  std::size_t longest = 0;
  for (std::size_t at = 0; at < a.size(); ++at) {
    while (at + longest < a.size() && b.find(a.substr(at, longest + 1)) != b.npos) ++longest;
  }
  return longest;
}

/// The ops that may make the resource which `op` takes; none if that seems to be a variable. The
/// ops of a family share a word, as StackV2 and StackPopV2 do.
std::vector<const OpDef*> resource_makers(const OpDef& op) {
  const auto is_resource = [](const ArgDef& arg) { return arg.dtype == DType::kResource; };
  if (op.effect == Effect::kReads || op.effect == Effect::kWrites ||
      std::none_of(op.inputs.begin(), op.inputs.end(), is_resource)) {
    return {};
  }
  std::array<std::vector<const OpDef*>, 3> by_likeness;
  for (const OpDef* maker : registry().all()) {
    if (maker->takes_handles || maker->role != Role::kKernel || maker->outputs.empty() ||
        !is_resource(maker->outputs[0])) {
      continue;
    }
    const std::size_t shared = longest_shared_text(op.type, maker->type);
    by_likeness[shared >= 10 ? 0 : shared >= 5 ? 1 : 2].push_back(maker);
  }
  return by_likeness[!by_likeness[0].empty() ? 0 : !by_likeness[1].empty() ? 1 : 2];
}

/// Tells errors apart by their words, whatever the values.
std::string gist(const Error& error) {
  std::string words = error.what();
  std::erase_if(words, [](char c) { return c < 'a' || c > 'z'; });
  return words;
}

class OpTester {
 public:
  OpTester(std::uint64_t seed, Report& report) : maker_(seed), report_(report) {}

  void test(const OpDef& op) {
    resource_makers_ = resource_makers(op);
    std::vector<OpCase> good;
    for (int i = 0; i < kMaxGuesses && good.size() < kGoodCasesWanted && waits_ < kMaxWaits; ++i) {
      if (i >= kUsualGuesses && !good.empty()) break;
      if (OpCase c = guess(op); repair(c)) good.push_back(std::move(c));
    }
    for (int i = 0; i < kSpoiledCases && waits_ < 2 * kMaxWaits; ++i) {
      OpCase c = good.empty() ? guess(op) : maker_.pick(good);
      do {
        maker_.spoil(c);
      } while (maker_.one_in(4));
      announce(c);
      const std::optional<Error> error = noted(try_both_ways(c, maker_));
      ++report_.tried;
      if (error) continue;
      ++report_.ran;
      good.push_back(std::move(c));
    }
  }

 private:
  /// Also restarts the clock that ends a case which hangs. It counts processor time.
  void announce(const OpCase& c) {
    set_text(report_.last_case, c.to_string());
    const itimerval limit = {{}, {kHangSeconds, 0}};
    setitimer(ITIMER_PROF, &limit, nullptr);
  }

  std::optional<Error> noted(std::optional<Error> error) {
    if (error && error->code() == Code::kDeadlineExceeded) ++waits_;
    return error;
  }

  OpCase guess(const OpDef& op) {
    OpCase c = maker_.guess(op);
    if (resource_makers_.empty()) return c;
    OpCase resource = maker_.guess(*maker_.pick(resource_makers_), c);
    repair(resource);
    c.resource_maker.push_back(std::move(resource));
    return c;
  }

  /// Changes the case until it runs, keeping each change that leads to a new complaint.
  bool repair(OpCase& c) {
    std::set<std::string> complaints;
    std::string complaint;
    for (int i = 0; i < kRepairsPerGuess && waits_ < kMaxWaits; ++i) {
      OpCase changed = c;
      if (i > 0) maker_.repair(changed, complaint);
      announce(changed);
      const std::optional<Error> error = noted(refusal(changed));
      if (error && !complaints.insert(gist(*error)).second) continue;
      c = std::move(changed);
      if (!error) return true;
      complaint = error->what();
    }
    return false;
  }

  CaseMaker maker_;
  Report& report_;
  int waits_ = 0;
  std::vector<const OpDef*> resource_makers_;
};

/// Makes a huge allocation fail, whatever memory this machine has.
void limit_memory() {
  std::uint64_t pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages)) return;
  const rlim_t bytes = pages * sysconf(_SC_PAGESIZE) + kMemoryAllowance;
  const rlimit limit = {bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

[[noreturn]] void test_in_child(const OpDef& op, std::uint64_t seed, const std::string& folder,
                                Report& report) {
  if (chdir(folder.c_str()) != 0 || std::freopen("errors", "w", stderr) == nullptr ||
      std::freopen("output", "w", stdout) == nullptr) {
    _exit(1);
  }
  std::ofstream("a") << "a file to read";
  limit_memory();
  for (const char letter : op.type) seed = seed * 131 + letter;
  try {
    OpTester(seed, report).test(op);
  } catch (const Fault& fault) {
    set_text(report.fault, fault.what);
  } catch (const std::exception& error) {
    set_text(report.fault, std::string("it threw what is no suiro::Error: ") + error.what());
  }
  _exit(0);
}

/// The test of one op, in a process and a folder of its own.
class Child {
 public:
  Child(const OpDef& op, std::uint64_t seed) : op_(op) {
    void* shared =
        mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || mkdtemp(folder_.data()) == nullptr) fail("cannot set the test up");
    report_ = new (shared) Report;
    static_cast<void>(std::fflush(nullptr));
    process_ = fork();
    if (process_ == 0) test_in_child(op, seed, folder_, *report_);
  }

  const OpDef& op() const { return op_; }

  Report finish() const {
    int status = 0;
    if (process_ < 0 || waitpid(process_, &status, 0) != process_) fail("cannot start a process");
    Report report = *report_;
    munmap(report_, sizeof(Report));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
      set_text(report.fault, "it hangs");
    } else if (status != 0) {
      std::string errors;
      std::getline(std::ifstream(folder_ + "/errors"), errors, '\0');
      set_text(report.fault, fmt::format("it ends with status {} {}", status, errors));
    }
    std::filesystem::remove_all(folder_);
    return report;
  }

 private:
  const OpDef& op_;
  std::string folder_ = testing::TempDir() + "suiro-op-XXXXXX";
  Report* report_ = nullptr;
  pid_t process_ = -1;
};

std::string setting(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : usual;
}

TEST(EveryOp, GivesAResultOrAnError) {
  const std::uint64_t seed = std::stoull(setting("SUIRO_TEST_SEED", "0"));
  const std::string wanted = setting("SUIRO_TEST_OPS", "");
  int kernels = 0;
  int reached = 0;
  int tried = 0;
  int ran = 0;
  std::string unreached;
  std::vector<const OpDef*> ops = registry().all();
  std::erase_if(ops, [&](const OpDef* op) { return op->type.find(wanted) == std::string::npos; });
  std::deque<Child> children;
  for (auto next = ops.begin(); next != ops.end() || !children.empty(); children.pop_front()) {
    while (next != ops.end() && children.size() < kChildrenAtOnce)
      children.emplace_back(**next++, seed);
    const OpDef* op = &children.front().op();
    const Report report = children.front().finish();
    if (report.fault[0] != '\0') ADD_FAILURE() << report.last_case << "\n  " << report.fault;
    if (op->role != Role::kKernel) continue;
    ++kernels;
    reached += report.ran > 0 ? 1 : 0;
    tried += report.tried;
    ran += report.ran;
    if (report.ran == 0) unreached += " " + op->type;
  }
  fmt::print("{} of {} spoiled cases ran to the end, in {} of {} kernels; not in:{}\n", ran, tried,
             reached, kernels, unreached);
  if (wanted.empty()) {
    EXPECT_GT(reached, kernels * 8 / 10);
  }
}

}  // namespace
}  // namespace suiro::trials
