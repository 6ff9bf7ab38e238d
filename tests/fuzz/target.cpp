#include "target.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <filesystem>
#include <fstream>

namespace vtb::fuzz {

Targets allTargets() {
    Targets targets;
    addTextTargets(targets);
#ifdef VTB_FUZZ_run
    addRunTargets(targets);
#endif
#ifdef VTB_FUZZ_can
    addCanTargets(targets);
#endif
#ifdef VTB_FUZZ_bridge
    addBridgeTargets(targets);
#endif
#ifdef VTB_FUZZ_import
    addImportTargets(targets);
#endif
#ifdef VTB_FUZZ_live
    addLiveTargets(targets);
#endif
#ifdef VTB_FUZZ_reader
    addReaderTargets(targets);
#endif
#ifdef VTB_FUZZ_statement
    addStatementTargets(targets);
#endif
    return targets;
}

Runtime& runtimeWith(const Texts& plugins) {
    namespace fs = std::filesystem;
    struct Chosen {
        TemporaryFolder folder;
        std::optional<Runtime> runtime;
    };
    static std::map<Texts, Chosen> known;
    Chosen& chosen = known[plugins];
    if (chosen.runtime) return *chosen.runtime;
    const fs::path built = installationFolder() + "/lib/vtb/plugins";
    Texts present;
    for (const std::string& name : plugins) {
        if (!fs::exists(built / (name + ".so"))) continue;
        present.push_back(name);
        for (const std::string& file : {name + ".so", name + ".plugin"})
            fs::create_symlink(built / file, chosen.folder.path() + "/" + file);
    }
    Runtime& runtime = chosen.runtime.emplace(Texts{chosen.folder.path()});
    for (const std::string& name : present) runtime.load(name);
    return runtime;
}

void buildWithoutRunning(const Document& model) {
    static Runtime& runtime =
        runtimeWith({"signal", "can", "serial", "ccsds", "spacewire", "scene", "hydraulics", "catalog"});
    BuiltModel built = buildModel(runtime, model);
    if (hasErrors(built.diagnostics)) throw ModelError(std::move(built.diagnostics));
}

std::string scratchFile(const std::string& name, std::string_view bytes) {
    static const TemporaryFolder folder;
    std::string path = folder.path() + "/" + name;
    require((std::ofstream(path, std::ios::binary) << bytes).flush().good(), "the scratch folder can be written");
    return path;
}

std::string sourceFile(const std::string& name) {
    return VTB_SOURCE_FOLDER "/" + name;
}

std::string_view takePiece(std::string_view& rest, char end) {
    const std::string_view piece = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
    return piece;
}

bool accepts(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const Error&) {
        return false;
    }
}

void require(bool holds, const std::string& promise) {
    if (!holds) throw std::logic_error("it does not hold that " + promise);
}

}  // namespace vtb::fuzz
