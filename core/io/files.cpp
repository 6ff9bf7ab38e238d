#include "descriptor.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace vtb {

namespace fs = std::filesystem;

std::string readFile(const std::string& file) {
    constexpr std::size_t largestFile = std::size_t{2} << 30U;
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!input || fstat(input.get(), &status) != 0) throw systemError(file, "cannot be read");
    std::string bytes;
    std::size_t filled = 0;
    for (auto wanted = static_cast<std::size_t>(status.st_size) + 1; wanted <= largestFile;
         wanted = (2 * filled) + 65536) {
        bytes.resize(wanted);
        while (filled < wanted) {
            const ssize_t count = read(input.get(), bytes.data() + filled, wanted - filled);
            if (count < 0 && errno != EINTR) throw systemError(file, "cannot be read");
            if (count == 0) {
                bytes.resize(filled);
                return bytes;
            }
            filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
    }
    throw Error({file}, "is larger than the limit of 2 GiB");
}

std::vector<std::string> libraryPath() {
    std::vector<std::string> folders;
    const char* const variable = std::getenv("VTB_PATH");
    for (const std::string_view folder : split(variable != nullptr ? variable : "", ":")) folders.emplace_back(folder);
    folders.push_back(installationFolder() + "/share/vtb");
    return folders;
}

std::string besideFile(std::string_view name, const std::string& givenBy) {
    const fs::path joined = fs::path(givenBy).parent_path() / name;
    // Shorter for messages, unless a symbolic link gives ".." another meaning.
    const fs::path tidy = joined.lexically_normal();
    std::error_code absent;
    return (tidy == joined || fs::equivalent(tidy, joined, absent) ? tidy : joined).string();
}

std::string findFile(std::string_view name, const std::string& givenBy) {
    if (trim(name).empty()) throw Error("the file's name is empty");
    std::string slashed(trim(name));  // as written on Windows
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    std::vector<std::string> places{besideFile(name, givenBy), besideFile(slashed, givenBy)};
    const std::vector<std::string> library = libraryPath();
    for (const std::string& folder : library) places.push_back((fs::path(folder) / slashed).string());
    std::error_code absent;
    for (const std::string& place : places) {
        if (fs::exists(place, absent)) return place;
    }
    const fs::path wanted = fs::absolute(places[1]);
    NearestName nearest(wanted.filename().string());
    for (const fs::directory_entry& entry : fs::directory_iterator(wanted.parent_path(), absent)) {
        nearest.consider(entry.path().filename().string());
    }
    throw Error(fmt::format("there is no file '{}' in {}, nor in the library path ({}){}", name,
                            fs::absolute(givenBy.empty() ? "." : givenBy).parent_path().string(), join(library, ":"),
                            nearest.hint()));
}

std::string extensionOf(const std::string& file) {
    return lowerCase(fs::path(file).extension().string());
}

}  // namespace vtb
