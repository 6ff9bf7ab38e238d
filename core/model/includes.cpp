#include "includes.hpp"

#include "document_content.hpp"

#include <vtb/files.hpp>
#include <vtb/importer.hpp>
#include <vtb/model_building.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb {
namespace {

namespace fs = std::filesystem;

constexpr int newestFormat = 1;

std::string canonical(const std::string& file) {
    std::error_code ignored;
    const fs::path path = fs::weakly_canonical(fs::absolute(file, ignored), ignored);
    return path.empty() ? file : path.string();
}

}  // namespace

Document openModel(Plugins& plugins, const std::string& file, const std::string& savedAs) {
    const Importer* importer = plugins.extension<Importer>(extensionOf(file));
    if (importer == nullptr) {
        Document document = Document::read(file);
        if (document.root().tag() != "Model")
            importer = plugins.extension<Importer>(fmt::format("<{}>", document.root().tag()));
        if (importer == nullptr) return document;
    }
    if (savedAs.empty())
        return DocumentReader::imported(importer->import({plugins, file, fs::path(file).filename().string()}), file);
    const fs::path name = fs::proximate(fs::absolute(file), fs::absolute(savedAs).parent_path());
    return Document::parse(importer->import({plugins, file, name.string()}), savedAs);
}

std::optional<Time> stopTimeIn(const Document& model) {
    try {
        const Time stop = Time() + parseDuration(model.root().attribute("stop").value_or("never"));
        return stop != Time::never() ? std::optional(stop) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;  // building the model reports it
    }
}

bool Includes::isModel(const Document& document) {
    const Element& root = document.root();
    const Origin origin{&document, root.tag()};
    if (root.tag() != "Model") {
        findings_.error(origin,
                        fmt::format("this is not a model file: its root element is '{}', not 'Model'", root.tag()));
        return false;
    }
    const std::string_view format = root.attribute("format").value_or("1");
    const double number = parseNumber(format).value_or(0);
    if (number != newestFormat) {
        findings_.error(origin, fmt::format("this file has format '{}', but this vtb reads format {}{}", format,
                                            newestFormat, number > newestFormat ? "; use a newer vtb" : ""));
        return false;
    }
    for (const ElementAttribute& attribute : root.attributes()) {
        // The outermost model's are checked as its node is made.
        const bool known = isReservedAttribute(attribute.name, true) || attribute.name == "stop" ||
                           attribute.name == "seed" || attribute.name == "threads";
        if (!known && !chain_.empty())
            findings_.error({&document, attribute.name}, fmt::format("Model has no member '{}'", attribute.name));
    }
    return true;
}

bool Includes::readAll(const Document& model) {
    if (!isModel(model)) return false;
    chain_.emplace_back(canonical(model.file()), model.file());
    measure(model, model.root());
    return !exceeded_;
}

const Document* Includes::documentOf(const Element& include) const {
    const auto found = documents_.find(&include);
    return found != documents_.end() ? found->second : nullptr;
}

void Includes::exceed(const Origin& origin, const std::string& message) {
    if (!std::exchange(exceeded_, true)) findings_.error(origin, message);
}

Includes::Size Includes::measure(const Document& document, const Element& element) {
    Size size = element.tag() == "Include" ? follow(document, element) : Size{1};
    for (const Element* child = element.firstChild(); child != nullptr && !exceeded_; child = child->nextSibling()) {
        const Size part = measure(document, *child);
        size = {size.nodes + part.nodes, std::max(size.includeDepth, part.includeDepth)};
        if (size.nodes > ModelLimits::mostNodes) {
            exceed({&document, child->tag()},
                   fmt::format("with its includes expanded, the model has more than the limit of {} nodes",
                               ModelLimits::mostNodes));
        }
    }
    return size;
}

Includes::Size Includes::follow(const Document& document, const Element& include) {
    const Origin origin{&document, include.tag()};
    std::string name;
    const bool found = findings_.attempt(origin, [&] {
        const auto given = include.attribute("file");
        if (!given) throw Error("Include needs 'file'");
        name = findFile(*given, document.file());
    });
    if (!found) return {1};

    const std::string key = canonical(name);
    const auto start = std::find_if(chain_.begin(), chain_.end(), [&](const auto& link) { return link.first == key; });
    if (start != chain_.end()) {
        std::string cycle;
        for (auto link = start; link != chain_.end(); ++link) cycle += link->second + " -> ";
        findings_.error(origin, "include cycle: " + cycle + name);
        return {1};
    }
    const auto [entry, isNew] = files_.try_emplace(key);
    File& file = entry->second;
    if (isNew && chain_.size() <= ModelLimits::deepestIncludes) {
        try {
            file.document = openModel(plugins_, name);
        } catch (const Error& error) {
            findings_.add({Severity::Error,
                           error.location().line > 0 ? error.location() : document.locate(include.tag()),
                           error.location().line > 0 ? error.message() : error.what()});
        }
        if (file.document && !isModel(*file.document)) file.document.reset();
        chain_.emplace_back(key, name);
        if (file.document) file.size = measure(*file.document, file.document->root());
        chain_.pop_back();
    }
    if (chain_.size() + file.size.includeDepth > ModelLimits::deepestIncludes) {
        exceed(origin, fmt::format("includes nest deeper than the limit of {} files", ModelLimits::deepestIncludes));
    }
    if (file.document) documents_[&include] = &*file.document;
    return {std::max<std::size_t>(file.size.nodes, 1), file.size.includeDepth + 1};
}

}  // namespace vtb
