#include "model.hpp"

#include "values.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/connector.hpp>
#include <vtb/files.hpp>
#include <vtb/model_building.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::python {
namespace {

Node& nodeAt(Database& database, const std::string& path) {
    return database.resolveNode(path, database.root());
}

const Element* childNamed(const Element& parent, std::string_view name) {
    const Element* child = parent.firstChild();
    while (child != nullptr && (child->attribute("name") != name || child->tag() == "Port"))
        child = child->nextSibling();
    return child;
}

/// An FMU's "body.r[1]" cannot be.
bool canBeAttribute(std::string_view name) {
    const auto fits = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; };
    return !name.empty() && !isDigit(name.front()) && name.front() != '.' && std::ranges::all_of(name, fits);
}

std::string setElement(const std::string& path, const std::string& text) {
    return fmt::format(R"(<Set path="{}" value="{}"/>)", escapeAttribute(path), escapeAttribute(text));
}

}  // namespace

py::object Tree::get(const std::string& path) {
    const Property& property = database().property(path);
    return toPython(property.get(), property.member(), &database());
}

py::tuple Tree::find(const std::string& path) {
    const Node& node = nodeAt(database(), path);
    return py::make_tuple(node.path(), node.classInfo().name(), std::bit_cast<std::uint64_t>(node.id()));
}

py::list Tree::children(const std::string& path) {
    py::list paths;
    for (const Node* child : nodeAt(database(), path).children()) {
        if (child->classInfo().name() != "Port") paths.append(child->path());
    }
    return paths;
}

py::list Tree::members(const std::string& path) {
    return describeMembers(nodeAt(database(), path).classInfo());
}

py::list Tree::select(const std::string& pattern) {
    py::list paths;
    for (const Selection& selected : database().select(pattern, database().root())) paths.append(selected.path);
    return paths;
}

Database& ModelFile::database() {
    if (!built_.database) built_ = traceModel(runtime(), document_);
    if (!built_.database) throw ModelError(buildModel(runtime(), document_).diagnostics);
    return *built_.database;
}

py::list ModelFile::findings() {
    py::list found;
    for (const Diagnostic& each : buildModel(runtime(), document_).diagnostics) found.append(toPython(each.text()));
    return found;
}

const Element* ModelFile::elementOf(const Node& node) const {
    if (node.id().slot >= built_.sources.size()) return nullptr;
    const TracedModel::Source& source = built_.sources[node.id().slot];
    return source.node == node.id() && source.document == &document_ ? source.element : nullptr;
}

std::vector<const Element*> ModelFile::settersOf(const Node& node, std::string_view member) const {
    std::vector<const Element*> found;
    for (auto [entry, end] = built_.setters.equal_range(node.id().slot); entry != end; ++entry) {
        const TracedModel::Setter& setter = entry->second;
        if (setter.document == &document_ && (member.empty() || setter.member == member))
            found.push_back(setter.element);
    }
    return found;
}

void ModelFile::add(const std::string& parent, const std::string& className, const py::dict& attributes) {
    const Element* element = &document_.root();
    Path path(parent);
    while (const auto step = path.takeStep()) {
        element = childNamed(*element, unescapeName(*step));
        if (element == nullptr)
            throw Error(fmt::format("'{}' is no named element of this file, so it takes no child", parent));
    }
    const std::shared_ptr<const ClassInfo> type = runtime().get(className);
    const std::string& tag = type->name();
    std::string start = "<" + tag;
    if (type->version() != 1) start += fmt::format(R"( {}="{}")", versionAttribute, type->version());
    std::string content;
    for (const auto& [name, text] : attributesOf(attributes)) {
        if (name == "name" && tag != "Port" && childNamed(*element, text) != nullptr)
            throw Error(fmt::format("there is a node '{}' there already", text));
        if (canBeAttribute(name)) start += fmt::format(R"( {}="{}")", name, escapeAttribute(text));
        if (!canBeAttribute(name)) content += setElement(":" + name, text);
    }
    document_.insert(*element, content.empty() ? start + "/>" : fmt::format("{}>{}</{}>", start, content, tag));
    built_ = {};
}

void ModelFile::set(const std::string& path, const std::string& text) {
    const Endpoint end = database().resolveEndpoint(path, database().root());
    const Property& property = database().property(path);
    const Member& member = property.member();
    if (member.role != Role::Parameter && member.role != Role::Input && !member.takesStartValue)
        throw Error(fmt::format("only parameters and inputs can be set, not the {} {}", roleName(member.role), path));
    try {
        if (!member.holdsReferences()) member.format.parse(text);
    } catch (const Error& error) {
        throw Error(path + ": " + error.what());
    }
    const std::vector<const Element*> setters = settersOf(property.owner(), member.name);
    const Element* const own = elementOf(property.owner());
    const bool isPlain = end.port == nullptr && !member.holdsReferences() && member.textUse != TextUse::Paths;
    if (!setters.empty() && (isPlain || setters.back()->attribute("path") == path)) {
        document_.setAttribute(*setters.back(), "value", text);
    } else if (own != nullptr && isPlain && canBeAttribute(member.name)) {
        for (const AttributeEdit& edit : upgradeOf(*own, *runtime().get(own->tag())))
            edit.text ? document_.setAttribute(*own, edit.name, *edit.text)
                      : document_.removeAttribute(*own, edit.name);
        document_.setAttribute(*own, member.name, text);
    } else {
        document_.insert(document_.root(), setElement(path, text));
    }
    built_ = {};
}

void ModelFile::remove(const std::string& path) {
    Node& top = nodeAt(database(), path);
    if (top.parent() == nullptr) throw Error("the model itself cannot be deleted");
    std::set<const Element*> doomed{elementOf(top)};
    for (const Node* node = &top; node != nullptr; node = node->nextUnder(top)) {
        for (const Connector* connector : database().connectorsOf(*node)) doomed.insert(elementOf(*connector));
        for (const Element* setter : settersOf(*node)) doomed.insert(setter);
    }
    if (elementOf(top) == nullptr)
        document_.insert(document_.root(), fmt::format(R"(<Remove path="{}"/>)", escapeAttribute(top.path())));
    doomed.erase(nullptr);
    std::vector<const Element*> outermost;
    for (const Element* element : doomed) {
        const Element* above = element->parent();
        while (above != nullptr && !doomed.contains(above)) above = above->parent();
        if (above == nullptr) outermost.push_back(element);
    }
    for (const Element* element : outermost) document_.remove(*element);
    built_ = {};
}

void ModelFile::disconnect(const std::string& from, const std::string& to) {
    const Connector* const connector = database().findConnector(from, to, database().root());
    if (connector == nullptr) throw Error(fmt::format("{} is not connected to {}", from, to));
    remove(connector->path());
}

namespace {

/// In the document's encoding, with one atomic write.
void saveRewritten(const ModelFile& model, const std::string& file, const py::function& rewrite) {
    const TemporaryFolder folder;
    const std::string draft = folder.path() + "/model.xml";
    model.document().save(draft);
    const DecodedText saved = decodeText(readFile(draft), file);
    writeFileAtomically(file, encodeText(rewrite(py::bytes(saved.text)).cast<std::string>(), saved.encoding));
}

}  // namespace

void bindModel(py::module_& module) {
    py::class_<Tree>(module, "Tree")
        .def("get", &Tree::get)
        .def("find", &Tree::find)
        .def("children", &Tree::children)
        .def("members", &Tree::members)
        .def("select", &Tree::select);
    py::class_<ModelFile, Tree>(module, "ModelFile")
        .def(py::init([](const std::string& file) { return std::make_unique<ModelFile>(openModel(runtime(), file)); }))
        .def(py::init([](const std::string& text, const std::string& file) {
            return std::make_unique<ModelFile>(Document::parse(text, file));
        }))
        .def("add", &ModelFile::add)
        .def("set", &ModelFile::set)
        .def("remove", &ModelFile::remove)
        .def("disconnect", &ModelFile::disconnect)
        .def("findings", &ModelFile::findings)
        .def("text", [](const ModelFile& model) { return model.document().text(); })
        .def("save", &saveRewritten);
}

}  // namespace vtb::python
