#include "tools.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/error.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>

namespace vtb::fmi {
namespace {

std::string cacheFolder() {
    for (const auto& [name, below] :
         {std::pair("VTB_CACHE", ""), {"XDG_CACHE_HOME", "/vtb"}, {"HOME", "/.cache/vtb"}}) {
        const char* const folder = std::getenv(name);
        if (folder != nullptr && *folder != 0) return std::filesystem::absolute(folder).string() + below;
    }
    throw Error("there is no folder to keep compiled models in; set VTB_CACHE to one");
}

}  // namespace

std::string cachedFile(const std::string& kind, const Digest& key, const std::string& extension,
                       const std::function<std::string(const std::string&)>& make) {
    std::string file = fmt::format("{}/{}/{:016x}{}", cacheFolder(), kind, key.value(), extension);
    if (std::filesystem::exists(file)) return file;
    const TemporaryFolder folder;
    writeFileAtomically(file, readFile(make(folder.path())));
    return file;
}

void addProgram(Digest& key, const std::string& program) {
    struct stat status{};
    stat(program.c_str(), &status);
    key.add(program).add(status.st_size).add(status.st_mtime);
}

std::string runTool(const ChildProcess::Options& options, const std::string& task) {
    constexpr std::chrono::minutes patience(30);
    constexpr std::size_t mostQuoted = 4000;
    const ChildProcess tool(options);
    const bool ended = tool.waitFor(patience);
    std::string output = tool.output();
    if (tool.status() == 0) return output;
    throw Error(fmt::format("{}: {} {}\n{}", task, options.command.front(),
                            ended ? tool.fate() : fmt::format("has not finished in {} minutes", patience.count()),
                            trim(output).substr(0, mostQuoted)));
}

}  // namespace vtb::fmi
