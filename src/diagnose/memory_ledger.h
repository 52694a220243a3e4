#pragma once

#include <cstdint>
#include <new>
#include <unordered_map>
#include <utility>

#include "core/memory_use.h"

namespace suiro::diagnose {

/// Charges each block to an account, until it is freed. Read it only once it has stopped listening.
class MemoryLedger final : public MemoryListener {
 public:
  struct Account {
    std::int64_t allocated = 0;
    std::int64_t held = 0;
    /// What `held` was at peak number `peak_seen`.
    std::int64_t held_at_peak = 0;
    std::int64_t peak_seen = 0;
  };

  /// Sets the account that pays for this thread's blocks, or none, and returns the last.
  Account* charge(Account* account) const {
    return std::exchange(payer(), {this, account}).of(this);
  }

  std::int64_t peak() const { return peak_; }
  std::int64_t held_at_peak(const Account& account) const {
    return account.peak_seen == peaks_ ? account.held_at_peak : account.held;
  }

  void allocated(const void* block, std::size_t bytes) noexcept override {
    Account* account = payer().of(this);
    if (account == nullptr) account = &others_;
    const auto size = static_cast<std::int64_t>(bytes);
    try {
      blocks_[block] = {account, size};
    } catch (const std::bad_alloc&) {
      return;
    }
    account->allocated += size;
    change(*account, size);
  }

  void freed(const void* block) noexcept override {
    const auto entry = blocks_.extract(block);
    if (entry) change(*entry.mapped().first, -entry.mapped().second);
  }

 private:
  /// A run may outlast its ledger's listening, and go on into another's.
  struct Payer {
    Account* of(const MemoryLedger* wanted) const { return ledger == wanted ? account : nullptr; }

    const MemoryLedger* ledger;
    Account* account;
  };

  static Payer& payer() {
    thread_local Payer current{};
    return current;
  }

  /// An account notes what it held at the latest peak just before it first changes after that.
  void change(Account& account, std::int64_t bytes) {
    account.held_at_peak = held_at_peak(account);
    account.peak_seen = peaks_;
    account.held += bytes;
    held_ += bytes;
    if (held_ <= peak_) return;
    peak_ = held_;
    ++peaks_;
  }

  std::unordered_map<const void*, std::pair<Account*, std::int64_t>> blocks_;
  Account others_;
  std::int64_t held_ = 0;
  std::int64_t peak_ = 0;
  std::int64_t peaks_ = 0;
};

}  // namespace suiro::diagnose
