#include "hook_timer.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

namespace vtb {
namespace {

std::mutex profileMutex;
thread_local std::chrono::steady_clock::duration chargedOnThread{};

}  // namespace

struct Profile::Ledger {
    const Database* database = nullptr;
    std::unordered_map<std::uint64_t, Row> rows;  // by node id
};

Profile::Profile(const Database& database) : ledger_(std::make_unique<Ledger>(Ledger{&database})) {
    const std::scoped_lock lock(profileMutex);
    if (HookTimer::isWanted()) throw Error("only one profile can be open at a time");
    HookTimer::open = this;
}

Profile::~Profile() {
    const std::scoped_lock lock(profileMutex);
    HookTimer::open = nullptr;
}

std::vector<Profile::Row> Profile::rows() const {
    const std::scoped_lock lock(profileMutex);
    std::map<std::pair<std::string, std::string>, Row> byPath;
    for (const auto& [id, row] : ledger_->rows) {
        Row& sum = byPath.try_emplace({row.path, row.className}, Row{row.path, row.className}).first->second;
        sum.calls += row.calls;
        sum.seconds += row.seconds;
    }
    std::vector<Row> all;
    all.reserve(byPath.size());
    for (auto& [path, row] : byPath) all.push_back(std::move(row));
    std::sort(all.begin(), all.end(), [](const Row& a, const Row& b) { return a.seconds > b.seconds; });
    return all;
}

void HookTimer::begin(const Node& node) {
    node_ = &node;
    start_ = std::chrono::steady_clock::now() - chargedOnThread;
}

void HookTimer::end() noexcept {
    const auto taken = std::chrono::steady_clock::now() - chargedOnThread - start_;
    chargedOnThread += taken;
    const std::scoped_lock lock(profileMutex);
    const Profile* const profile = open;
    if (profile == nullptr || profile->ledger_->database != &node_->database()) return;
    Profile::Row& row = profile->ledger_->rows[(std::uint64_t{node_->id().generation} << 32U) | node_->id().slot];
    if (row.calls++ == 0) {
        row.path = node_->path();
        row.className = node_->classInfo().name();
    }
    row.seconds += std::chrono::duration<double>(taken).count();
}

}  // namespace vtb
