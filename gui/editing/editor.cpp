// Opening, saving, undo, and the operations that move nothing.
#include "editor.hpp"

#include <vtb/digest.hpp>
#include <vtb/files.hpp>
#include <vtb/importer.hpp>
#include <vtb/model_building.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::gui {
namespace {

namespace fs = std::filesystem;

fs::path folderOf(const std::string& file) {
    return fs::weakly_canonical(fs::absolute(file)).parent_path();
}

/// Empty if it cannot be read.
std::string fingerprintOf(const std::string& file) {
    try {
        return file.empty() ? "" : std::to_string(Digest().add(readFile(file)).value());
    } catch (const Error&) {
        return "";
    }
}

/// A Set or Remove is no node, so no view could delete one that leads nowhere.
void addRemovals(const Document& document, const Element& parent, const std::vector<TracedModel::Problem>& problems,
                 std::vector<Repair>& repairs) {
    for (const Element* each = parent.firstChild(); each != nullptr; each = each->nextSibling()) {
        if (each->tag() != "Set" && each->tag() != "Remove") {
            addRemovals(document, *each, problems, repairs);
            continue;
        }
        const Location place = document.locate(each->tag());
        for (const auto& [found, node] : problems) {
            if (found.severity != Severity::Error || found.location.line != place.line ||
                found.location.file != place.file)
                continue;
            repairs.push_back({node, found, "delete " + Document::text(*each), [each](Document& edited) {
                                   edited.remove(*each);
                                   return std::vector{each};
                               }});
        }
    }
}

}  // namespace

bool fitsAttribute(const std::string& member) {
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
    return std::all_of(member.begin(), member.end(), plain) && !isDigit(member.front()) && member != "name" &&
           member != "uuid" && member != positionAttribute;
}

Editor::Editor(Plugins& plugins, Document document, std::string file, std::size_t largeFrom)
    : plugins_(plugins),
      document_(std::make_unique<Document>(std::move(document))),
      design_(std::make_unique<Design>(plugins, *document_, largeFrom)),
      file_(std::move(file)),
      fingerprint_(fingerprintOf(file_)),
      largeFrom_(largeFrom) {}

std::unique_ptr<Editor> Editor::blank(Plugins& plugins) {
    const char* const text =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\" name=\"untitled\" stop=\"10 s\">\n</Model>\n";
    return std::make_unique<Editor>(plugins, Document::parse(text, fs::absolute("untitled.xml")), "");
}

std::unique_ptr<Editor> Editor::open(Plugins& plugins, const std::string& file) {
    const std::string path = fs::absolute(file).lexically_normal();
    if (plugins.extension<Importer>(extensionOf(path)) == nullptr) {
        Document document = Document::read(path);
        if (document.root().tag() == "Model") return std::make_unique<Editor>(plugins, std::move(document), path);
    }
    // What is imported must never be saved over its source.
    return std::make_unique<Editor>(plugins, openModel(plugins, path), "");
}

std::function<Document()> Editor::copyOfDocument() const {
    std::string text = document_->text();
    if (text.starts_with("<?xml")) text.erase(0, text.find("?>") + 2);  // whatever it declares, this is UTF-8
    return [text = std::move(text), file = document_->file()] { return Document::parse(text, file); };
}

std::string Editor::nameForFile(const std::string& file) const {
    return fs::proximate(file, folderOf(document_->file()));
}

bool Editor::hasChangedOnDisk() const {
    const std::string now = fingerprintOf(file_);
    return !now.empty() && now != fingerprint_;
}

void Editor::save(const std::string& file) {
    const std::string path = fs::absolute(file).lexically_normal();
    if (file_.empty() && document_->root().attribute("name") == "untitled")
        edit("Name the model", [&] { setAttribute(document_->root(), "name", fs::path(path).stem().string()); });
    if (folderOf(path) == folderOf(document_->file())) {
        document_->save(path);
    } else {
        const std::uint64_t before = revision();
        edit("Adjust file names", [&] {
            Node& root = design_->root();
            for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
                for (const Member& member : node->classInfo().members()) {
                    const Given given =
                        member.textUse == TextUse::InputFile ? design_->given(*node, member.name) : Given();
                    const Element* const element = given.ownSet != nullptr ? given.ownSet : design_->ownElement(*node);
                    if (!given.text || element == nullptr || fs::path(*given.text).is_absolute()) continue;
                    const std::string beside = besideFile(*given.text, document_->file());
                    if (!fs::exists(beside)) continue;  // it is in the library path
                    setAttribute(*element, given.ownSet != nullptr ? "value" : member.name,
                                 fs::proximate(beside, folderOf(path)));
                }
            }
        });
        try {
            document_->save(path);
        } catch (const Error&) {
            if (revision() != before) undo();
            undone_.clear();
            throw;
        }
        auto moved = std::make_unique<Document>(Document::read(path));
        design_ = std::make_unique<Design>(plugins_, *moved, largeFrom_);
        document_ = std::move(moved);
        firstRevision_ = meaning();
        done_.clear();
        undone_.clear();
    }
    file_ = path;
    fingerprint_ = fingerprintOf(path);
    savedRevision_ = revision();
}

void Editor::edit(const std::string& name, const std::function<void()>& work) {
    if (open_) {
        work();
        return;
    }
    open_ = Step{name, {}, ++lastRevision_, meaning()};
    document_->beginGroup();
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    document_->endGroup();
    Step step = *std::exchange(open_, std::nullopt);
    if (!step.elements.empty()) {
        undone_.clear();
        if (failure) {
            document_->undo();
        } else {
            if (!step.moves.empty()) untaken_.push_back(step.moves);
            done_.push_back(std::move(step));
            needsCheck_ = !design_->follow(done_.back().elements);
        }
    }
    if (failure) std::rethrow_exception(failure);
}

bool Editor::undo() {
    if (done_.empty()) return false;
    document_->undo();
    Moves back = done_.back().moves;
    for (auto& [from, to] : back) std::swap(from, to);
    if (!back.empty()) untaken_.push_back(std::move(back));
    undone_.push_back(std::move(done_.back()));
    done_.pop_back();
    needsCheck_ = !design_->follow(undone_.back().elements);
    return true;
}

bool Editor::redo() {
    if (undone_.empty()) return false;
    document_->redo();
    if (!undone_.back().moves.empty()) untaken_.push_back(undone_.back().moves);
    done_.push_back(std::move(undone_.back()));
    undone_.pop_back();
    needsCheck_ = !design_->follow(done_.back().elements);
    return true;
}

std::vector<Repair> Editor::repairs() const {
    if (design_->problems().empty()) return {};
    std::vector<Repair> found = findRepairs(plugins_, *document_, design_->database());
    addRemovals(*document_, document_->root(), design_->problems(), found);
    return found;
}

void Editor::apply(const Repair& repair) {
    edit("Fix", [&] {
        for (const Element* element : repair.apply(*document_)) open_->elements.push_back(element);
        open_->meaning = open_->revision;
    });
}

void Editor::setAttribute(const Element& element, std::string_view name, const std::optional<std::string>& value) {
    if (element.attribute(name) == value) return;
    value ? document_->setAttribute(element, name, *value) : document_->removeAttribute(element, name);
    open_->elements.push_back(&element);
    if (name != positionAttribute) open_->meaning = open_->revision;
}

const Element& Editor::insert(const Element& parent, const std::string& xml, const Element* before) {
    open_->elements.push_back(&document_->insert(parent, xml, before));
    open_->meaning = open_->revision;
    return *open_->elements.back();
}

void Editor::removeElement(const Element& element) {
    if (element.parent() == nullptr) return;
    document_->remove(element);
    open_->elements.push_back(&element);
    open_->meaning = open_->revision;
}

void Editor::moveElement(const Element& element, const Element& parent, const Element* before) {
    document_->move(element, parent, before);
    open_->elements.push_back(&element);
    open_->meaning = open_->revision;
}

const Element& Editor::own(const Node& node) const {
    if (const Element* element = design_->ownElement(node)) return *element;
    const TracedModel::Source* const source = design_->sourceOf(node);
    if (source == nullptr) throw Error(fmt::format("'{}' is made by its parent; change that instead", node.path()));
    throw Error(
        fmt::format("'{}' is written in {}; open that file to change it", node.path(), source->document->file()));
}

const Element& Editor::container(const Node& node) const {
    if (isConnector(node)) throw Error("a Connector cannot hold nodes");
    return own(node);
}

const Node& Editor::ownAncestor(const Node& node) const {
    const Node* at = &node;
    while (design_->ownElement(*at) == nullptr) at = at->parent();
    return *at;
}

void Editor::set(const std::string& key, const std::string& name, const std::optional<std::string>& text) {
    Node& node = design_->get(key);
    if (design_->sourceOf(node) == nullptr) own(node);
    const Member* const member = design_->standsIn(node) ? nullptr : &node.classInfo().member(name);
    Node& scope = node.parent() != nullptr ? *node.parent() : node;
    if (member != nullptr && text) {
        if (member->role != Role::Parameter && member->role != Role::Input && !member->takesStartValue)
            throw Error(fmt::format("{} is computed, so only a run can change it", memberPath(node, *member)));
        if (node.property(*member).isDriven())
            throw Error(fmt::format("{} is connected, so it cannot be set", memberPath(node, *member)));
        try {
            design_->database().parse(*member, *text, scope);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}", memberPath(node, *member), error.what()));
        }
    }
    edit("Set " + name, [&] {
        const Element* const set = design_->given(node, name).ownSet;
        const Element* const element = design_->ownElement(node);
        if (set != nullptr) {
            text ? setAttribute(*set, "value", text) : removeElement(*set);
        } else if (element != nullptr && (element->attribute(name) || fitsAttribute(name))) {
            if (member != nullptr && element->parent() != nullptr) {
                for (const AttributeEdit& each : upgradeOf(*element, *plugins_.get(element->tag())))
                    setAttribute(*element, each.name, each.text);
            }
            setAttribute(*element, name, text);
        } else if (text) {
            const Node& holder = ownAncestor(node);
            insert(own(holder), fmt::format(R"(<Set path="{}" value="{}"/>)",
                                            escapeAttribute(Place{stepsOf(node), name}.from(stepsOf(holder))),
                                            escapeAttribute(*text)));
        }
    });
}

void Editor::place(const std::string& node, std::optional<Position> position) {
    const Element& element = own(design_->get(node));
    edit("Move",
         [&] { setAttribute(element, positionAttribute, position ? std::optional(position->text()) : std::nullopt); });
}

std::string Editor::add(const std::string& parentKey, const std::string& className, std::vector<Attribute> attributes,
                        const std::string& inside) {
    const Node& parent = design_->get(parentKey);
    const std::shared_ptr<const ClassInfo> type = plugins_.get(className);
    if (type->isAbstract()) throw Error(className + " is only a base for other classes");
    if (attributes.empty() || attributes.front().name != "name") {
        std::string stem = className.substr(className.find('.') + 1);
        attributes.insert(attributes.begin(), {"name", stem.replace(0, 1, lowerCase(stem.substr(0, 1)))});
    }
    std::string& name = attributes.front().text;
    name = Design::freeName(parent, name);
    std::string xml = "<" + className;
    for (const Attribute& each : attributes) xml += fmt::format(R"( {}="{}")", each.name, escapeAttribute(each.text));
    if (type->version() != 1) xml += fmt::format(R"( {}="{}")", versionAttribute, type->version());
    xml += inside.empty() ? "/>" : fmt::format(">{}</{}>", inside, className);
    Place place{stepsOf(parent)};
    if (className == "Port" && !isPortNode(parent)) {
        place.member = escapeName(name);
    } else {
        place.steps.push_back(escapeName(name));
    }
    edit("Add " + name, [&] { insert(container(parent), xml); });
    return place.from();
}

std::string Editor::offer(const std::string& port) {
    const Place place = Place::of(port);
    if (place.steps.empty() || !place.member) throw Error("only a child's port can be offered");
    const Steps scope(place.steps.begin(), place.steps.end() - 1);
    return add(join(scope, "/"), "Port", {{"name", unescapeName(*place.member)}, {"of", place.from(scope)}});
}

void Editor::orderEnds(std::string& from, std::string& to) const {
    const auto roleOf = [&](const std::string& path) {
        const std::vector<MemberRef> members = design_->database().resolveEndpoint(path, design_->root()).members();
        return members.empty() ? Role::Bundle : members.front().member->role;
    };
    try {
        if (roleOf(from) == Role::Input && roleOf(to) == Role::Output) std::swap(from, to);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): trying the connection gives the reason
    }
}

std::string Editor::refusal(std::string from, std::string to) const {
    orderEnds(from, to);
    return design_->refusal(from, to);
}

void Editor::connect(std::string from, std::string to) {
    orderEnds(from, to);
    if (const std::string reason = design_->refusal(from, to); !reason.empty()) throw Error(reason);
    const Place start = Place::of(from);
    const Place end = Place::of(to);
    Steps scope = start.steps;
    while (!scope.empty() && (!end.isUnder(scope) || scope == start.steps || scope == end.steps)) scope.pop_back();
    const Node& holder = ownAncestor(design_->get(join(scope, "/")));
    edit("Connect", [&] {
        insert(own(holder),
               fmt::format(R"(<Connector from="{}" to="{}"/>)", escapeAttribute(start.from(stepsOf(holder))),
                           escapeAttribute(end.from(stepsOf(holder)))));
    });
}

}  // namespace vtb::gui
