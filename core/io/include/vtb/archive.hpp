#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace vtb {

/// A ZIP archive that is safe to unpack.
class Archive {
public:
    static constexpr std::uint64_t largestUnpackedSize = std::uint64_t{4} << 30U;
    static constexpr std::uint64_t largestEntryInMemory = std::uint64_t{512} << 20U;
    static constexpr std::uint64_t mostEntries = 1'000'000;

    /// Throws if it is damaged, exceeds a limit, or has an entry that would leave its folder.
    explicit Archive(const std::string& file);
    ~Archive();
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;

    /// The names of its files, with forward slashes.
    std::vector<std::string> names() const;
    bool contains(const std::string& name) const;
    std::string read(const std::string& name) const;
    /// Its first bytes only; nothing for a link.
    std::string head(const std::string& name, std::size_t count) const;
    void unpack(const std::string& folder) const;

private:
    struct Content;
    std::unique_ptr<Content> content_;
};

struct ArchiveEntry {
    std::string name;
    std::string bytes;
};

/// Replaces the file atomically. The same entries give the same bytes.
void writeArchive(const std::string& file, const std::vector<ArchiveEntry>& entries);

}  // namespace vtb
