#pragma once

#include "guard.hpp"

namespace vtb::live {

/// The nodes that one rank sees, as data that any thread may read.
class Outline {
public:
    Outline() = default;
    Outline(Database& database, const Guard& guard, Rank rank);

    bool operator==(const Outline& other) const { return entries_ == other.entries_; }
    /// The `structure` message for a client that has `before`, which is null for one that has nothing.
    std::string changesSince(const Outline* before) const;

private:
    struct Entry {
        std::string path;
        std::shared_ptr<const ClassInfo> type;
        Uuid uuid;
        std::vector<std::string> ends;  ///< Of a connector.

        bool operator==(const Entry&) const = default;
    };

    std::vector<Entry> entries_;
};

}  // namespace vtb::live
