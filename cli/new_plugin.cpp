// vtb new-plugin: copies the project in share/vtb/plugin-template, under the plugin's name.
#include "commands.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace vtb::cli {
namespace {

namespace fs = std::filesystem;

bool isLetter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
bool fitsName(char c) {
    return isLetter(c) || isDigit(c) || c == '_';
}

std::string nameAfterFolder(const std::string& folder) {
    const fs::path whole = (fs::absolute(folder) / "").lexically_normal();
    std::string name = lowerCase(whole.parent_path().filename().string());
    std::replace_if(name.begin(), name.end(), std::not_fn(fitsName), '_');
    return name;
}

void checkName(const std::string& name, const Runtime& runtime) {
    if (name.empty() || !isLetter(name.front()) || !std::all_of(name.begin(), name.end(), fitsName)) {
        throw Error(fmt::format(
            "'{}' cannot name a plugin; give --name a letter followed by letters, digits and underscores", name));
    }
    for (const PluginManifest& plugin : runtime.manifests()) {
        if (plugin.name == name)
            throw Error(fmt::format("there is a plugin '{}' already; give another name with --name", name));
    }
}

std::string withName(std::string text, const std::string& name) {
    constexpr std::string_view placeholder = "myplugin";
    for (std::size_t at = text.find(placeholder); at != std::string::npos;
         at = text.find(placeholder, at + name.size()))
        text.replace(at, placeholder.size(), name);
    return text;
}

}  // namespace

int newPlugin(Call& call) {
    std::string folder;
    std::string name;
    call.line.add("DIR", folder, "The project's folder, which is made if need be");
    call.line.add("--name NAME", name, "The plugin's name, and the prefix of its classes; by default the folder's");
    if (!call.parse()) return exitDone;
    if (name.empty()) name = nameAfterFolder(folder);
    checkName(name, call.runtime);

    std::map<std::string, std::string> files;
    for (const char* file : {"CMakeLists.txt", "README.md", "example.xml", "plugin.cpp"}) {
        const fs::path target = fs::path(folder) / file;
        if (fs::exists(fs::symlink_status(target)))
            throw Error({target.string()}, "is there already, and nothing was written; choose a new folder");
        files[target.string()] = withName(readFile(installationFolder() + "/share/vtb/plugin-template/" + file), name);
    }
    std::string text;
    for (const auto& [file, content] : files) {
        writeFileAtomically(file, content);
        text += fmt::format("wrote {}\n", file);
    }
    print(text +
          fmt::format("\nIn that folder, build and test it with\n  cmake -S . -B build -DCMAKE_PREFIX_PATH=\"{}\"\n"
                      "  cmake --build build && ctest --test-dir build --output-on-failure\n",
                      installationFolder()));
    return exitDone;
}

}  // namespace vtb::cli
