#pragma once

#include <vtb/database.hpp>
#include <vtb/document.hpp>

namespace vtb {

class Plugins;

/// Turns another kind of file into a model. A plugin provides one for an extension, such as ".fmu".
struct Importer {
    static constexpr std::string_view point = "importer";

    std::string help;
    /// Returns the text of a model file, which calls the imported file `name` where it refers to it.
    std::function<std::string(const std::string& file, const std::string& name)> import;
};

/// Describes a file for `vtb inspect`. Provided for an extension, or for an XML root element as "<name>".
struct Inspector {
    static constexpr std::string_view point = "inspector";

    std::string help;
    /// Returns text for people, or one JSON object.
    std::function<std::string(const std::string& file, bool json)> inspect;
};

/// A value from outside the files, which beats them all.
struct Override {
    std::string path;
    std::string text;
    std::string origin;  ///< What messages call it, such as "--set gain:k".
};

/// Far above real use; a model past one is refused before it takes time or memory.
struct ModelLimits {
    static constexpr std::size_t mostNodes = 5'000'000;  ///< With every include expanded.
    static constexpr std::size_t deepestIncludes = 100;
    static constexpr std::size_t mostErrors = 1000;
};

/// Adds the class Include.
void addModelClasses(Catalog& catalog);

/// Reads a model file, or imports another kind. `savedAs` is where an imported model is going to be stored.
Document openModel(Plugins& plugins, const std::string& file, const std::string& savedAs = {});

/// As its root element gives it, whatever overrides say.
std::optional<Time> stopTimeIn(const Document& model);

struct BuiltModel {
    /// Null if the document is no model at all. Unfit to run if there are errors.
    std::unique_ptr<Database> database;
    Diagnostics diagnostics;
};

/// Expands includes, applies overrides, and makes and prepares every node. It finds all the errors that it can,
/// rather than throwing at the first, and runs no FMU or other program.
BuiltModel buildModel(Plugins& plugins, const Document& document, const std::vector<Override>& overrides = {});

}  // namespace vtb
