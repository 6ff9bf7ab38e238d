#include "binary.hpp"

#include <vtb/archive.hpp>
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

std::string findBinary(const std::string& file, const ModelDescription& description) {
    if (!description.fmiVersion.starts_with("2.")) {
        throw Error({file}, fmt::format("is an FMU of FMI {}, and vtb runs FMI 2.0; export it for that version",
                                        description.fmiVersion));
    }
    if (description.coSimulationIdentifier.empty())
        throw Error({file}, "does not offer Co-Simulation; export it again as a Co-Simulation FMU");
    const Archive archive(file);
    const auto entryFor = [&](std::string_view platform) {
        return fmt::format("binaries/{}/{}.so", platform, description.coSimulationIdentifier);
    };
    for (const std::string_view platform : {std::string_view("linux64"), platformTuple}) {
        if (archive.contains(entryFor(platform))) return checked(archive, entryFor(platform), file);
    }
    std::set<std::string> platforms;
    for (const std::string& name : archive.names()) {
        const std::vector<std::string_view> steps = split(name, "/");
        if (steps.size() > 2 && steps[0] == "binaries") platforms.emplace(steps[1]);
    }
    if (platforms.contains("linux64"))
        throw Error({file}, fmt::format("lacks {}, which its model description names", entryFor("linux64")));
    const std::string present = platforms.empty()
                                    ? "has no binaries"
                                    : "has binaries only for " + join({platforms.begin(), platforms.end()}, ", ");
    throw Error({file}, present + ", and this platform is linux64; export it again for 64-bit Linux");
}

Binary::Binary(const std::string& file, const std::string& entry, const std::vector<std::string_view>& preloads)
    : file_(file) {
    Archive(file).unpack(folder_.path());
    for (const std::string_view name : preloads) {
        if (dlopen(std::string(name).c_str(), RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE) == nullptr) {
            throw Error(fmt::format("the library to preload cannot be loaded: {}", dlerror()));
        }
    }
    // What leans on a preloaded interpreter leaves hooks in it, so it must stay.
    library_ =
        dlopen((folder_.path() + "/" + entry).c_str(), RTLD_NOW | RTLD_LOCAL | (preloads.empty() ? 0 : RTLD_NODELETE));
    if (library_ != nullptr) return;
    std::string reason = dlerror();
    if (reason.starts_with(folder_.path())) reason.erase(0, folder_.path().size() + 1);
    const bool lacksSymbol = reason.find("undefined symbol") != std::string::npos;
    throw Error({file},
                "cannot be loaded: " + reason + (lacksSymbol ? "; name the library that has it in 'fmi.preload'" : ""));
}

Binary::~Binary() {
    dlclose(library_);
}

bool Binary::has(const char* name) const {
    return dlsym(library_, name) != nullptr;
}

void* Binary::symbol(const char* name) const {
    if (void* const address = dlsym(library_, name)) return address;
    throw Error({file_}, std::string("lacks the function ") + name);
}

std::string Binary::resourceUri() const {
    std::string uri = "file://";
    for (const char c : folder_.path() + "/resources") {
        const bool plain = isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                           std::string_view("/-._~").find(c) != std::string_view::npos;
        uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

}  // namespace vtb::fmi
