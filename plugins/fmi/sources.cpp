#include "sources.hpp"

#include "tools.hpp"
#include "xml.hpp"

#include <vtb/archive.hpp>
#include <vtb/files.hpp>
#include <vtb/plugins.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::fmi {
namespace {

Recipe recipeIn(const Element* configuration) {
    Recipe recipe;
    for (const Element* set : childrenOf(configuration, "SourceFileSet")) {
        std::vector<std::string> options;
        for (const Element* each : childrenOf(set, "PreprocessorDefinition")) {
            if (!isTrue(each, "optional"))
                options.push_back("-D" + textOf(each, "name") + "=" + textOf(each, "value", "1"));
        }
        for (const Element* each : childrenOf(set, "IncludeDirectory"))
            options.push_back("-I./" + textOf(each, "name"));
        for (const Element* each : childrenOf(set, "SourceFile"))
            recipe.sources.push_back({textOf(each, "name"), options});
    }
    for (const Element* library : childrenOf(configuration, "Library"))
        recipe.libraries.push_back("-l" + textOf(library, "name"));
    return recipe;
}

}  // namespace

Recipe findSources(const std::string& file, const Capabilities& capabilities) {
    const Archive archive(file);
    Recipe recipe;
    if (const std::string entry = "sources/buildDescription.xml"; archive.contains(entry)) {
        const Document build = Document::parse(archive.read(entry), file + "/" + entry);
        const std::vector<const Element*> configurations = childrenOf(&build.root(), "BuildConfiguration");
        for (const Element* configuration : configurations) {
            const bool fits = textOf(configuration, "platform", "linux").find("linux") != std::string::npos;
            const bool isMeant =
                configurations.size() == 1 || textOf(configuration, "modelIdentifier") == capabilities.identifier;
            if (recipe.sources.empty() && fits && isMeant) recipe = recipeIn(configuration);
        }
    }
    if (recipe.sources.empty()) {
        for (const std::string& source : capabilities.sources) recipe.sources.push_back({source});
    }
    std::erase_if(recipe.sources,
                  [](const Recipe::Source& source) { return extensionOf(source.file).starts_with(".h"); });
    for (Recipe::Source& source : recipe.sources) {
        std::replace(source.file.begin(), source.file.end(), '\\', '/');
        if (source.file.starts_with("./")) source.file.erase(0, 2);
        if (!archive.contains("sources/" + source.file))
            throw Error({file}, fmt::format("lacks sources/{}, which it lists as a source", source.file));
    }
    return recipe;
}

std::string compileSources(const std::string& file, const std::string& folder, const Recipe& recipe) {
    const bool plainC = std::all_of(recipe.sources.begin(), recipe.sources.end(),
                                    [](const Recipe::Source& source) { return extensionOf(source.file) == ".c"; });
    Digest key;
    key.add(readFile(file)).add(libraryVersion());
    for (const Recipe::Source& source : recipe.sources) key.add(source.file).add(join(source.options, " "));
    return cachedFile("fmus", key, ".so", [&](const std::string& scratch) {
        if (findProgram(plainC ? "cc" : "c++").empty())
            throw Error({file}, fmt::format("ships only sources, so install {} to compile it", plainC ? "gcc" : "g++"));
        const std::string task = file + " ships only sources, which do not compile";
        const std::string library = scratch + "/library.so";
        std::vector<std::string> link{plainC ? "cc" : "c++", "-shared", "-Wl,-Bsymbolic", "-o", library};
        for (const Recipe::Source& source : recipe.sources) {
            link.push_back(fmt::format("{}/{}.o", scratch, link.size()));
            // These headers go first, because they leave the functions their plain names.
            std::vector<std::string> command{"cc",
                                             "-c",
                                             "-O2",
                                             "-w",
                                             "-fPIC",
                                             "-ffp-contract=off",
                                             "-I" + installationFolder() + "/share/vtb/fmi-headers",
                                             "-I.",
                                             "./" + source.file,
                                             "-o",
                                             link.back()};
            command.insert(command.end(), source.options.begin(), source.options.end());
            runTool({.command = command, .folder = folder + "/sources"}, task);
        }
        link.insert(link.end(), recipe.libraries.begin(), recipe.libraries.end());
        link.emplace_back("-lm");
        runTool({.command = link}, task);
        return std::string(library);
    });
}

}  // namespace vtb::fmi
