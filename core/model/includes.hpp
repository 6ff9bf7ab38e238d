#pragma once

#include "findings.hpp"

#include <vtb/traced_model.hpp>

#include <map>
#include <unordered_map>

namespace vtb {

/// Whether an attribute belongs to the file format or to XML, and so names no member.
inline bool isReservedAttribute(std::string_view name, bool ofRoot) {
    if (name.starts_with('x')) return name.starts_with("xmlns") || name.starts_with("xml:") || name.starts_with("xsi:");
    return name == "name" || name == "uuid" || name == "classVersion" || name == positionAttribute ||
           (ofRoot && name == "format");
}

/// Reads every file that a model includes, each once, and checks cycles and limits before anything is expanded.
class Includes {
public:
    Includes(Plugins& plugins, Findings& findings) : plugins_(plugins), findings_(findings) {}

    /// False if the model cannot be built at all.
    bool readAll(const Document& model);
    /// Null if that Include element is in error.
    const Document* documentOf(const Element& include) const;

private:
    struct Size {
        std::size_t nodes = 0;
        std::size_t includeDepth = 0;
    };
    struct File {
        std::optional<Document> document;
        Size size;
    };

    bool isModel(const Document& document);
    Size measure(const Document& document, const Element& element);
    Size follow(const Document& document, const Element& include);
    void exceed(const Origin& origin, const std::string& message);

    Plugins& plugins_;
    Findings& findings_;
    std::map<std::string, File> files_;                       // by canonical path
    std::vector<std::pair<std::string, std::string>> chain_;  // canonical and given name of the files being read
    std::unordered_map<const Element*, const Document*> documents_;
    bool exceeded_ = false;
};

}  // namespace vtb
