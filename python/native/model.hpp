#pragma once

#include "binding.hpp"

#include <vtb/traced_model.hpp>

namespace vtb::python {

/// Reads the nodes of a model or of a run.
class Tree {
public:
    Tree() = default;
    virtual ~Tree() = default;
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;

    virtual Database& database() = 0;

    py::object get(const std::string& path);
    /// Its path, class and id.
    py::tuple find(const std::string& path);
    py::list children(const std::string& path);
    py::list members(const std::string& path);
    py::list select(const std::string& pattern);
};

/// A document, which is built only when it is read.
class ModelFile final : public Tree {
public:
    explicit ModelFile(Document document) : document_(std::move(document)) {}

    const Document& document() const { return document_; }
    Database& database() override;

    void add(const std::string& parent, const std::string& className, const py::dict& attributes);
    void set(const std::string& path, const std::string& text);
    void remove(const std::string& path);
    void disconnect(const std::string& from, const std::string& to);
    /// Its errors and warnings, as text.
    py::list findings();

private:
    /// Null for a node that an included file or another node has made.
    const Element* elementOf(const Node& node) const;
    std::vector<const Element*> settersOf(const Node& node, std::string_view member = {}) const;

    Document document_;
    TracedModel built_;
};

}  // namespace vtb::python
