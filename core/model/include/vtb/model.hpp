#pragma once

#include <vtb/database.hpp>
#include <vtb/document.hpp>

namespace vtb {

class Plugins;

/// A value from outside the files, which beats them all.
struct Override {
    std::string path;
    std::string text;
    std::string origin;  ///< What messages call it, such as "--set gain:k".
};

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
