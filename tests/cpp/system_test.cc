// What the engine asks of the operating system.
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <functional>

#include "core/cgroup.h"
#include "formats/file.h"
#include "suiro/saver.h"
#include "suiro/scope.h"

namespace {

thread_local std::function<void()> on_folder_sync;

}  // namespace

/// Takes the place of the C library's, for the engine that is linked into the tests.
extern "C" int fsync(int fd) {
  struct stat status {};
  if (on_folder_sync && ::fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) on_folder_sync();
  return static_cast<int>(::syscall(SYS_fsync, fd));
}

namespace suiro {
namespace {

class System : public testing::Test {
 protected:
  ~System() override {
    on_folder_sync = nullptr;
    std::filesystem::remove_all(root);
  }

  void write(const std::string& path, std::string_view contents) const {
    formats::make_folders(formats::folder_of(root + path));
    formats::write_file(root + path, contents);
  }

  const std::string root = testing::TempDir() + "suiro-system-" + std::to_string(getpid());
};

TEST_F(System, TheFolderIsSyncedBeforeAnOldCheckpointGoes) {
  const GraphScope graph{Graph()};
  const Variable weight(1.0);
  Session session;
  session.run(global_variables_initializer());
  const train::Saver saver(train::SaverOptions{.max_to_keep = 1});
  const std::string old = saver.save(session, root + "/net", 1);
  bool had_both = false;
  on_folder_sync = [&] {
    had_both |= train::checkpoint_exists(old) && train::latest_checkpoint(root) == root + "/net-2";
  };
  saver.save(session, root + "/net", 2);
  EXPECT_TRUE(had_both);
  EXPECT_FALSE(train::checkpoint_exists(old));
}

TEST_F(System, TheLeastQuotaAboveTheProcessCounts) {
  EXPECT_EQ(cgroup_quota_cores(root), 0);
  write("/proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  write("/proc/self/cgroup", "0::/jobs/7/step\n");
  write("/sys/fs/cgroup/jobs/7/step/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/jobs/8/cpu.max", "100000 100000\n");
  EXPECT_EQ(cgroup_quota_cores(root), 0);
  write("/sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(cgroup_quota_cores(root), 8);
  write("/sys/fs/cgroup/jobs/7/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_quota_cores(root), 3);
}

TEST_F(System, AContainerFindsItsQuotaInVersion1) {
  write("/proc/self/mountinfo",
        "40 30 0:35 /box /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "41 30 0:36 /box /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
  write("/proc/self/cgroup", "5:cpuset:/box\n4:cpu,cpuacct:/box/inner\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "200000\n");
  write("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_quota_cores(root), 2);
}

}  // namespace
}  // namespace suiro
