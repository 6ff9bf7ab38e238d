#pragma once

#include <vtb/model.hpp>

namespace vtb {

/// Writes a model as another kind of file, for `vtb convert`. A plugin provides one for an extension, such as ".fmu".
struct Exporter {
    static constexpr std::string_view point = "exporter";

    struct Job {
        Plugins& plugins;
        const Document& document;
        Database& database;  ///< Built from the document without errors, and not started.
        std::string file;    ///< To write, atomically.
    };

    std::string help;
    /// Returns warnings, such as what the other format cannot hold. Throws to refuse the model.
    std::function<Diagnostics(const Job& job)> write;
};

}  // namespace vtb
