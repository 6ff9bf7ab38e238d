#include "binary.hpp"

#include <vtb/archive.hpp>
#include <vtb/escape.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>

#include <set>

namespace vtb::fmi {
namespace {

#if defined(__aarch64__)
constexpr std::string_view platformTuple = "aarch64-linux";
constexpr unsigned char ownMachine = EM_AARCH64;
#else
constexpr std::string_view platformTuple = "x86_64-linux";
constexpr unsigned char ownMachine = EM_X86_64;
#endif

/// The folder's name says nothing of the processor, so the library's own header is asked.
std::string checked(const Archive& archive, const std::string& entry, const std::string& file) {
    constexpr std::size_t machineAt = offsetof(Elf64_Ehdr, e_machine);
    const std::string head = archive.head(entry, machineAt + 1);
    if (head.empty()) return entry;
    if (head.size() <= machineAt || !head.starts_with(ELFMAG))
        throw Error({file}, fmt::format("{} is not a Linux library; export the FMU again for 64-bit Linux", entry));
    if (head[EI_CLASS] != ELFCLASS64 || static_cast<unsigned char>(head[machineAt]) != ownMachine) {
        throw Error({file},
                    fmt::format("{} is for another processor; export the FMU again for {}", entry, platformTuple));
    }
    return entry;
}

}  // namespace

Code findCode(const std::string& file, const Capabilities& capabilities) {
    const Archive archive(file);
    const auto entryFor = [&](std::string_view platform) {
        return fmt::format("binaries/{}/{}.so", platform, capabilities.identifier);
    };
    std::set<std::string> platforms;
    for (const std::string& name : archive.names()) {
        const std::vector<std::string_view> steps = split(name, "/");
        if (steps.size() > 2 && steps[0] == "binaries") platforms.emplace(steps[1]);
    }
    const std::array ours{std::string("linux64"), std::string(platformTuple)};
    for (const std::string& platform : ours) {
        if (archive.contains(entryFor(platform))) return {checked(archive, entryFor(platform), file)};
    }
    if (Recipe recipe = findSources(file, capabilities); !recipe.sources.empty()) return {.recipe = std::move(recipe)};
    for (const std::string& platform : ours) {
        if (platforms.contains(platform))
            throw Error({file}, fmt::format("lacks {}, which its model description names", entryFor(platform)));
    }
    const std::string present = platforms.empty()
                                    ? "has no binaries"
                                    : "has binaries only for " + join({platforms.begin(), platforms.end()}, ", ");
    throw Error({file}, present +
                            ", and this platform is linux64; export it again with 64-bit Linux among its "
                            "platforms or with its source code included, or run the exporting tool on Linux");
}

Unpacked::Unpacked(const std::string& file, const Code& code)
    : library(folder.path() + "/" + (code.entry.empty() ? "compiled.so" : code.entry)) {
    Archive(file).unpack(folder.path());
    // A copy, because the loader would share one file between instances that must stay apart.
    if (code.entry.empty()) writeFileAtomically(library, readFile(compileSources(file, folder.path(), code.recipe)));
}

Binary::Binary(std::string file, const std::string& folder, const std::string& library, std::string_view preloads)
    : file_(std::move(file)) {
    for (const std::string_view name : split(preloads, ":")) {
        if (dlopen(std::string(name).c_str(), RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE) == nullptr) {
            throw Error(fmt::format("the library to preload cannot be loaded: {}", dlerror()));
        }
    }
    // What leans on a preloaded interpreter leaves hooks in it, so it must stay.
    library_ = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | (preloads.empty() ? 0 : RTLD_NODELETE));
    if (library_ != nullptr) return;
    std::string reason = dlerror();
    if (reason.starts_with(folder)) reason.erase(0, folder.size() + 1);
    const bool lacksSymbol = reason.find("undefined symbol") != std::string::npos;
    throw Error({file_},
                "cannot be loaded: " + reason + (lacksSymbol ? "; name the library that has it in 'fmi.preload'" : ""));
}

Binary::~Binary() {
    dlclose(library_);
}

void* Binary::find(const std::string& name) const {
    return dlsym(library_, name.c_str());
}

void* Binary::symbol(const std::string& name) const {
    if (void* const address = find(name)) return address;
    throw Error({file_}, "lacks the function " + name);
}

std::string fileUri(const std::string& path) {
    return "file://" + percentEncode(path);
}

}  // namespace vtb::fmi
