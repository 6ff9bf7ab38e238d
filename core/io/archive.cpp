#include "descriptor.hpp"

#include <vtb/archive.hpp>
#include <vtb/atomic_file.hpp>
#include <vtb/bytes.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace vtb {
namespace {

namespace fs = std::filesystem;

struct Entry {
    zip_uint64_t index = 0;
    std::uint64_t size = 0;
    unsigned mode = 0;
};

/// As the end of a ZIP64 file without a comment gives it, or else 0. libzip tells only after it has read them all.
std::uint64_t announcedEntries(const std::string& file) {
    constexpr std::size_t countAt = 32;
    std::array<char, 56 + 20 + 22> end{};  // the ZIP64 record, its locator, and the plain record
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (lseek(input.get(), -std::ssize(end), SEEK_END) < 0 ||
        read(input.get(), end.data(), end.size()) != std::ssize(end))
        return 0;
    const std::string_view bytes(end.data(), end.size());
    return bytes.starts_with("PK\6\6") ? ByteReader(bytes.substr(countAt)).get<std::uint64_t>() : 0;
}

bool leavesFolder(std::string_view name) {
    const std::vector<std::string_view> steps = split(name, "/");
    return name.starts_with('/') || (name.size() > 1 && name[1] == ':') ||
           std::find(steps.begin(), steps.end(), "..") != steps.end();
}

}  // namespace

struct Archive::Content {
    Error damaged(const std::string& name, const char* reason) const {
        return {Location{file}, fmt::format("the entry '{}' is damaged: {}", name, reason)};
    }

    /// Sizes are checked again while reading, because the directory of an archive can lie.
    template <class Sink>
    void stream(const std::string& name, const Entry& entry, Sink sink) const {
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> input(zip_fopen_index(zip.get(), entry.index, 0),
                                                                      &zip_fclose);
        if (!input) throw damaged(name, zip_strerror(zip.get()));
        std::string buffer(1U << 16U, '\0');
        for (std::uint64_t total = 0;;) {
            const zip_int64_t count = zip_fread(input.get(), buffer.data(), buffer.size());
            if (count < 0) throw damaged(name, zip_file_strerror(input.get()));
            if (count == 0) return;
            total += static_cast<std::uint64_t>(count);
            if (total > entry.size) throw damaged(name, "it is larger than the archive says");
            sink(std::string_view(buffer.data(), static_cast<std::size_t>(count)));
        }
    }

    std::string file;
    std::unique_ptr<zip_t, void (*)(zip_t*)> zip{nullptr, &zip_discard};
    std::map<std::string, Entry> entries;
    std::vector<std::string> folders;
};

Archive::Archive(const std::string& file) : content_(std::make_unique<Content>()) {
    Content& content = *content_;
    content.file = file;
    const auto checkCount = [&](std::uint64_t count) {
        if (count > mostEntries) throw Error({file}, fmt::format("has more than the limit of {} entries", mostEntries));
    };
    checkCount(announcedEntries(file));
    int code = 0;
    content.zip.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
    if (!content.zip) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        const std::string reason = zip_error_strerror(&error);
        zip_error_fini(&error);
        throw Error({file}, "cannot be opened as a ZIP archive: " + reason);
    }
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(content.zip.get(), 0));
    checkCount(count);
    std::uint64_t total = 0;
    for (zip_uint64_t index = 0; index < count; ++index) {
        zip_stat_t status;
        if (zip_stat_index(content.zip.get(), index, 0, &status) != 0)
            throw content.damaged("?", zip_strerror(content.zip.get()));
        std::string name = status.name;
        std::replace(name.begin(), name.end(), '\\', '/');
        if (leavesFolder(name))
            throw Error({file}, fmt::format("the entry '{}' would leave the archive's folder", status.name));
        if (status.size > largestUnpackedSize - total) {
            throw Error({file}, fmt::format("unpacks to more than the limit of {} GiB", largestUnpackedSize >> 30U));
        }
        total += status.size;
        zip_uint8_t system = 0;
        zip_uint32_t attributes = 0;
        zip_file_get_external_attributes(content.zip.get(), index, 0, &system, &attributes);
        const Entry entry{index, status.size, system == ZIP_OPSYS_UNIX ? attributes >> 16U : 0};
        name = fs::path(name).lexically_normal().string();
        if (name.ends_with('/') || name == ".") {
            content.folders.push_back(name);
            continue;
        }
        content.entries[name] = entry;
        // A link that can only lead down keeps everything inside, however links are chained.
        if (S_ISLNK(entry.mode) && leavesFolder(read(name))) {
            throw Error({file}, fmt::format("the link '{}' would leave its folder", status.name));
        }
    }
}

Archive::~Archive() = default;

std::vector<std::string> Archive::names() const {
    std::vector<std::string> list;
    for (const auto& [name, entry] : content_->entries) list.push_back(name);
    return list;
}

bool Archive::contains(const std::string& name) const {
    return content_->entries.contains(name);
}

std::string Archive::read(const std::string& name) const {
    const auto found = content_->entries.find(name);
    if (found == content_->entries.end()) throw Error({content_->file}, fmt::format("has no entry '{}'", name));
    if (found->second.size > largestEntryInMemory) {
        throw Error({content_->file}, fmt::format("the entry '{}' is larger than the limit of {} MiB", name,
                                                  largestEntryInMemory >> 20U));
    }
    std::string bytes;
    content_->stream(name, found->second, [&](std::string_view piece) { bytes += piece; });
    return bytes;
}

std::string Archive::head(const std::string& name, std::size_t count) const {
    if (!contains(name) || S_ISLNK(content_->entries.at(name).mode)) return {};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> input(
        zip_fopen_index(content_->zip.get(), content_->entries.at(name).index, 0), &zip_fclose);
    if (!input) throw content_->damaged(name, zip_strerror(content_->zip.get()));
    std::string bytes(count, '\0');
    bytes.resize(static_cast<std::size_t>(std::max<zip_int64_t>(zip_fread(input.get(), bytes.data(), count), 0)));
    return bytes;
}

void Archive::unpack(const std::string& folder) const {
    std::error_code ignored;  // opening a file reports what is wrong
    for (const std::string& name : content_->folders) fs::create_directories(fs::path(folder) / name, ignored);
    for (const auto& [name, entry] : content_->entries) {
        const fs::path target = fs::path(folder) / name;
        const auto failed = [&] { return systemError(target.string(), "cannot be unpacked", ErrorCode::RunFailed); };
        fs::create_directories(target.parent_path(), ignored);
        if (S_ISLNK(entry.mode)) {
            if (symlink(read(name).c_str(), target.c_str()) != 0) throw failed();
            continue;
        }
        const Descriptor output(
            open(target.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600U | (entry.mode & 0100U)));
        if (!output) throw failed();
        content_->stream(name, entry, [&](std::string_view piece) {
            while (!piece.empty()) {
                const ssize_t count = write(output.get(), piece.data(), piece.size());
                if (count < 0 && errno != EINTR) throw failed();
                piece.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
            }
        });
    }
}

void writeArchive(const std::string& file, const std::vector<ArchiveEntry>& entries) {
    constexpr std::time_t fixedDate = 946'728'000;
    const TemporaryFolder folder;
    const std::string draft = folder.path() + "/archive";
    std::unique_ptr<zip_t, void (*)(zip_t*)> zip(zip_open(draft.c_str(), ZIP_CREATE, nullptr), &zip_discard);
    if (!zip) throw systemError(file, "cannot be written");
    const auto failed = [&] { return Error({file}, std::string("cannot be written: ") + zip_strerror(zip.get())); };
    for (const ArchiveEntry& entry : entries) {
        zip_source_t* const source = zip_source_buffer(zip.get(), entry.bytes.data(), entry.bytes.size(), 0);
        const zip_int64_t index = zip_file_add(zip.get(), entry.name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) {
            zip_source_free(source);
            throw failed();
        }
        zip_file_set_mtime(zip.get(), index, fixedDate, 0);
        zip_set_file_compression(zip.get(), index, ZIP_CM_DEFLATE, 3);
    }
    if (zip_close(zip.get()) != 0) throw failed();
    (void)zip.release();  // closing has freed it
    writeFileAtomically(file, readFile(draft));
}

}  // namespace vtb
