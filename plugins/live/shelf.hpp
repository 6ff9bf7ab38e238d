#pragma once

#include "network.hpp"

#include <vtb/plugins.hpp>

#include <optional>
#include <set>

namespace vtb::live {

/// All of the disk that clients can read: the pages of plugins, and the glTF files that a stage has named, with their
/// side files. It belongs to the network's thread.
class Shelf {
public:
    explicit Shelf(Plugins& plugins);

    /// Returns the URL path under which that glTF file is served from now on.
    std::string offer(const std::string& file);
    /// Nothing if the path is none of its own.
    std::optional<Response> find(const std::string& path) const;

private:
    struct Asset {
        std::string folder;
        std::set<std::string> names;
    };

    std::optional<Response> findAsset(std::string_view path) const;

    std::string prefix_;  // it holds a secret, since a browser gives no token for a side file
    std::map<std::string, std::string> urls_;
    std::vector<Asset> assets_;
    std::map<std::string, std::string, std::greater<>> pages_;  // a longer start comes first
};

/// Whether that relative name stays inside its folder, and names nothing hidden.
bool staysInside(std::string_view name);

}  // namespace vtb::live
