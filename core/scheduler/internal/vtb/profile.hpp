#pragma once

#include <vtb/node.hpp>

#include <memory>

namespace vtb {

/// While it lives, the wall time that the scheduler spends in each node of one database is added up. That includes
/// what the node calls directly, and waiting for another process. Only one can be open at a time.
class Profile {
public:
    struct Row {
        std::string path;
        std::string className;
        std::uint64_t calls = 0;
        double seconds = 0;
    };

    explicit Profile(const Database& database);
    ~Profile();
    Profile(const Profile&) = delete;
    Profile& operator=(const Profile&) = delete;

    /// The costliest first. Nodes that have had one path and class, as after a rewind, share a row.
    std::vector<Row> rows() const;

private:
    friend class HookTimer;
    struct Ledger;

    std::unique_ptr<Ledger> ledger_;
};

}  // namespace vtb
