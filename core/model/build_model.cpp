#include "caveat.hpp"
#include "mixed_units.hpp"
#include "outline.hpp"

#include <vtb/connector.hpp>
#include <vtb/files.hpp>
#include <vtb/model_building.hpp>
#include <vtb/path.hpp>
#include <vtb/plugins.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

class Include final : public Node {
public:
    static void describe(Class<Include>& c) {
        c.help("Inserts another model file by reference. Set, Replace and Remove inside it change that copy.");
        c.parameter("file", &Include::file_, "The model file").inputFile();
    }

private:
    Parameter<std::string> file_;
};

/// Makes the nodes of an outline.
class Builder {
public:
    Builder(Plugins& plugins, Outline& outline, Findings& findings, Database& database, bool keepsFailed)
        : plugins_(plugins), outline_(outline), findings_(findings), database_(database), keepsFailed_(keepsFailed) {}

    void build() {
        database_.setLogHandler([this](const Diagnostic& message, const Node* node) {
            if (node == nullptr) {
                findings_.add(message);
            } else {
                findings_.add(message.severity, originOf(*node), message.message);
            }
        });
        try {
            makeNodes();
        } catch (const Findings::TooMany&) {  // NOLINT(bugprone-empty-catch): the last finding says so
        }
        database_.setLogHandler(nullptr);
    }

private:
    void makeNodes() {
        Draft& root = outline_.root();
        gather(root, database_.root().classInfo());
        adopt(root, database_.root());
        for (const Deferred& reference : references_) assignReference(reference);
        // Other nodes may look at their connections as they prepare.
        for (const std::vector<Draft*>* drafts : {&ports_, &connectors_, &others_}) {
            for (Draft* draft : *drafts) prepare(*draft);
        }
        if (connectors_.empty()) return;
        std::vector<Connector*> connectors;
        for (const Draft* draft : connectors_) {
            if (draft->node->isAlive()) connectors.push_back(static_cast<Connector*>(draft->node));
        }
        warnOfMixedUnits(connectors);
        for (const Deferred& input : setInputs_) refuseIfConnected(input);
        for (const FeedThroughLoop& loop : Scheduler::findLoops(database_))
            findings_.error(originOf(*loop.closedBy), loop.message);
    }

    Origin originOf(const Node& node) const {
        const Node* at = &node;  // one that another node made has that one's line
        while (draftOf(*at) == nullptr) at = at->parent();
        return draftOf(*at)->origin();
    }

    struct Deferred {
        Draft* draft;
        const Member* member;
        Assignment assignment;
    };

    const Draft* draftOf(const Node& node) const {
        const std::size_t slot = node.id().slot;
        return slot < bySlot_.size() && bySlot_[slot] != nullptr && bySlot_[slot]->node == &node ? bySlot_[slot]
                                                                                                 : nullptr;
    }

    const std::shared_ptr<const ClassInfo>& classOf(const Draft& draft) {
        std::shared_ptr<const ClassInfo>& known = classes_[draft.element->tag()];
        if (!known) known = plugins_.get(draft.element->tag());
        return known;
    }

    void migrate(const Draft& draft, const ClassInfo& type) {
        const std::string_view given = draft.element->attribute(versionAttribute).value_or("1");
        const double version = given == "1" ? 1 : parseNumber(given).value_or(0);
        if (version == type.version()) return;
        if (version < 1 || version > type.version()) {
            throw Error(fmt::format("this element is for version {} of {}, but version {} is installed", given,
                                    type.name(), type.version()));
        }
        if (type.migration() == nullptr) return;
        std::vector<Attribute>& attributes = migrated_.emplace_back();
        for (const Assignment& each : assignments_)
            attributes.push_back({std::string(each.member), std::string(each.text)});
        type.migration()(static_cast<int>(version), attributes);
        assignments_.clear();
        for (const Attribute& each : attributes)
            assignments_.push_back({each.name, each.text, draft.origin(), draft.parent, true, draft.level});
    }

    void gather(const Draft& draft, const ClassInfo& type) {
        assignments_.clear();
        for (const ElementAttribute& attribute : draft.element->attributes()) {
            if (isReservedAttribute(attribute.name, draft.parent == nullptr)) continue;
            assignments_.push_back(
                {attribute.name, attribute.value, {draft.document, attribute.name}, draft.parent, true, draft.level});
        }
        migrate(draft, type);
        assignments_.insert(assignments_.end(), draft.overrides.begin(), draft.overrides.end());
    }

    bool isOverridden(const Assignment& assignment, const Draft& draft) const {
        const Assignment* const end = assignments_.data() + assignments_.size();
        return !draft.overrides.empty() && std::any_of(&assignment + 1, end, [&](const Assignment& later) {
            return later.member == assignment.member;
        });
    }

    /// Paths that a Set gives start at the Set, but the node will read them from its own parent.
    static std::string rebased(const Assignment& assignment, const Draft& draft) {
        std::string detour;
        const Draft* from = draft.parent;
        std::string down;
        for (const Draft* to = assignment.scope; from != to;) {
            if (from->depth > to->depth) {
                detour += "../";
                from = from->parent;
            } else {
                down.insert(0, escapeName(to->name) + "/");
                to = to->parent;
            }
        }
        std::vector<std::string> paths;
        for (const std::string_view path : splitPaths(assignment.text))
            paths.push_back((path.starts_with('/') ? "" : detour + down).append(path));
        return join(paths, " ");
    }

    static Value parse(const Member& member, const Assignment& assignment, const Draft& draft) {
        if (member.role != Role::Parameter && member.role != Role::Input && !member.takesStartValue) {
            throw Error(fmt::format("only parameters and inputs can be set, and this is {} {}",
                                    member.role == Role::Output || member.role == Role::Event ? "an" : "a",
                                    roleName(member.role)));
        }
        const auto givenBy = [&] {
            return assignment.origin.document != nullptr ? assignment.origin.document->file() : std::string();
        };
        if (member.textUse == TextUse::InputFile) return findFile(assignment.text, givenBy());
        if (member.textUse == TextUse::OutputFile) return besideFile(assignment.text, givenBy());
        if (member.textUse == TextUse::Paths && assignment.scope != draft.parent) return rebased(assignment, draft);
        return member.format.parse(assignment.text);
    }

    /// Runs `step`, and notes what it throws as the fault of that assignment.
    template <class Step>
    bool attempt(const Assignment& assignment, const Draft& draft, Step step) {
        try {
            step();
            return true;
        } catch (const Error& error) {
            const std::string what = error.what();
            const std::string subject =
                fmt::format("{}:{}", draft.parent != nullptr ? draft.name : "", assignment.member);
            findings_.error(assignment.origin, what.find(subject) == std::string::npos ? subject + ": " + what : what);
            return false;
        }
    }

    void create(Draft& draft, Node& parent) {
        if (draft.removedAt < 0 && draft.failed && keepsFailed_) standIn(draft, parent);
        if (draft.removedAt >= 0 || draft.failed) return;
        Node* node = nullptr;
        findings_.attempt(draft.origin(), [&] {
            const std::shared_ptr<const ClassInfo>& type = classOf(draft);
            gather(draft, *type);
            settings_.clear();
            bool shaped = true;
            for (const Assignment& assignment : assignments_) {
                const Member* const member = type->needsShaping() ? type->findMember(assignment.member) : nullptr;
                if (member == nullptr || !member->shaping || isOverridden(assignment, draft)) continue;
                shaped = attempt(assignment, draft,
                                 [&] { settings_.push_back({member->name, parse(*member, assignment, draft)}); }) &&
                         shaped;
            }
            if (shaped) node = &database_.create(parent, type, draft.name, settings_);
        });
        if (node != nullptr) {
            adopt(draft, *node);
            return;
        }
        checkValuesAlone(draft);
        draft.failed = true;
        if (keepsFailed_ || !draft.children.empty()) standIn(draft, parent);
    }

    /// A plain node stands in, so that the errors of its children are found too.
    void standIn(Draft& draft, Node& parent) {
        const bool hasName = parent.findChild(draft.name) == nullptr && !draft.name.starts_with('.');
        if (!hasName && (!keepsFailed_ || draft.depth > static_cast<int>(Database::deepestLevel))) return;
        findings_.attempt(draft.origin(),
                          [&] { draft.standIn = &database_.create<Node>(parent, hasName ? draft.name : ""); });
        if (draft.standIn == nullptr) return;
        for (Draft* child : draft.children) create(*child, *draft.standIn);
    }

    /// For a node that could not be made: finds what else is wrong with the members that its class has in any case.
    void checkValuesAlone(const Draft& draft) {
        const std::shared_ptr<const ClassInfo>& type = classes_[draft.element->tag()];
        if (!type) return;
        for (const Assignment& assignment : assignments_) {
            const Member* const member = type->findMember(assignment.member);
            if (member == nullptr || member->shaping || member->holdsReferences() || !member->unitParameter.empty())
                continue;
            attempt(assignment, draft, [&] { parse(*member, assignment, draft); });
        }
    }

    void assign(Draft& draft, const Assignment& assignment) {
        const ClassInfo& type = draft.node->classInfo();
        const Member* member = type.findMember(assignment.member);
        if (member == nullptr &&
            !findings_.attempt(assignment.origin, [&] { member = &type.member(unescapeName(assignment.member)); })) {
            faulty_.insert(&draft);
            return;
        }
        if (member->shaping) return;
        if (member->holdsReferences()) {
            if (!isOverridden(assignment, draft)) references_.push_back({&draft, member, assignment});
            return;
        }
        const bool isFile = member->textUse == TextUse::InputFile;
        if (isFile && isOverridden(assignment, draft)) return;
        const bool assigned = attempt(assignment, draft, [&] {
            const Value value = parse(*member, assignment, draft);
            draft.node->property(*member).publish(value);
        });
        if (!assigned) faulty_.insert(&draft);
        if (member->role == Role::Input) setInputs_.push_back({&draft, member, assignment});
    }

    void adopt(Draft& draft, Node& node) {
        draft.node = &node;
        if (node.id().slot >= bySlot_.size()) bySlot_.resize(2 * (node.id().slot + std::size_t{1}));
        std::vector<Draft*>& made = draft.element->tag() == "Connector" ? connectors_ : others_;
        bySlot_[node.id().slot] = (draft.isPort() ? ports_ : made).emplace_back(&draft);
        if (&made == &connectors_ && !draft.children.empty())
            findings_.error(draft.origin(), "a Connector cannot hold nodes");
        for (const Assignment& assignment : assignments_) assign(draft, assignment);
        if (const auto uuid = draft.element->attribute("uuid")) {
            findings_.attempt(draft.origin(), [&] { database_.setUuid(node, Uuid::parse(*uuid)); });
        }
        if (draft.element->tag() == "Include") Database::scopeUuids(node);
        if (draft.element->hasText())
            findings_.error(draft.origin(),
                            fmt::format("{} holds text; values belong in attributes", draft.element->tag()));
        for (Draft* child : draft.children) create(*child, node);
    }

    void assignReference(const Deferred& reference) {
        Draft& draft = *reference.draft;
        const Assignment& assignment = reference.assignment;
        const Draft& scope = assignment.scope != nullptr ? *assignment.scope : draft;
        std::vector<std::string> remaining;
        const bool single = reference.member->type().kind == Kind::Reference;
        for (const std::string_view path : single ? std::vector{assignment.text} : splitPaths(assignment.text)) {
            const Draft* const obstacle = outline_.obstacleOn(path, const_cast<Draft&>(scope));
            if (obstacle != nullptr && obstacle->failed) faulty_.insert(&draft);
            if (obstacle == nullptr || (!obstacle->failed && obstacle->removedAt >= assignment.level)) {
                remaining.emplace_back(path);
            } else if (single && !obstacle->failed && !reference.member->required) {
                findings_.add(Severity::Warning, draft.origin(),
                              fmt::format("its '{}' names '{}', which is removed, so it goes by its default",
                                          reference.member->name, path));
            }
        }
        const bool assigned = scope.node != nullptr && attempt(assignment, draft, [&] {
                                  draft.node->property(*reference.member)
                                      .set(database_.parse(*reference.member, join(remaining, " "), *scope.node));
                              });
        if (!assigned) faulty_.insert(&draft);
    }

    void prepare(Draft& draft) {
        if (draft.node == nullptr || !draft.node->isAlive() || faulty_.contains(&draft)) return;
        try {
            database_.prepare(*draft.node);
        } catch (const std::exception& error) {
            explain(draft, error.what());
        }
    }

    /// Whether an operand in braces, in any of its texts, runs into a node whose own error is reported.
    bool hasFailedOperand(Node& node, Draft& scope) {
        for (const Member& member : node.classInfo().members()) {
            if (member.role != Role::Parameter || member.type().kind != Kind::Text) continue;
            const Value formula = node.property(member).get();
            for (const std::string_view piece : split(formula.as<std::string>(), "{")) {
                const std::size_t end = piece.find('}');
                if (end == std::string_view::npos) continue;
                const Draft* const obstacle = outline_.obstacleOn(trim(piece.substr(0, end)), scope);
                if (obstacle != nullptr && obstacle->failed) return true;
            }
        }
        return false;
    }

    void explain(Draft& draft, const std::string& failure) {
        Draft* scope = draft.parent;
        while (scope != nullptr && scope->isPort()) scope = scope->parent;
        if (scope != nullptr && hasFailedOperand(*draft.node, *scope)) return;
        std::string note;
        for (const Member& member : draft.node->classInfo().members()) {
            if (member.textUse != TextUse::Paths || scope == nullptr) continue;
            const Value paths = draft.node->property(member).get();
            for (const std::string_view path : splitPaths(paths.as<std::string>())) {
                // No news: the path runs into a node whose own error is reported, or that an outer file has removed.
                const Draft* const obstacle = outline_.obstacleOn(path, *scope);
                if (obstacle != nullptr && (obstacle->failed || obstacle->removedAt < draft.level)) {
                    if (!keepsFailed_ || !obstacle->failed) database_.remove(*draft.node);
                    draft.failed = keepsFailed_ && draft.isPort();
                    return;
                }
                if (const Draft* replacement = outline_.replacementOn(path, *scope)) {
                    const Location place = replacement->document->locate(replacement->element->tag());
                    note = fmt::format(" ('{}' is replaced at {}:{})", replacement->name, place.file, place.line);
                }
            }
        }
        draft.failed = draft.isPort();
        for (const std::string_view line : split(failure, "\n"))
            findings_.error(draft.origin(), std::string(line) + note);
    }

    /// An inner file may give an input a value that an outer one replaces with a connection.
    void refuseIfConnected(const Deferred& input) {
        const Property& property = input.draft->node->property(*input.member);
        const Wire* const wire = property.isDriven() ? database_.wireInto(property) : nullptr;
        const Draft* const connector = wire != nullptr ? draftOf(wire->connector()) : nullptr;
        if (connector == nullptr || connector->level < input.assignment.level) return;
        const bool isAttribute = input.assignment.isAttribute;
        findings_.add(isAttribute ? Severity::Warning : Severity::Error, input.assignment.origin,
                      fmt::format("{} is connected to {}, so {}", property.path(), wire->from().path(),
                                  isAttribute ? "this value has no effect" : "it cannot be set"));
    }

    Plugins& plugins_;
    Outline& outline_;
    Findings& findings_;
    Database& database_;
    bool keepsFailed_;
    std::unordered_map<std::string_view, std::shared_ptr<const ClassInfo>> classes_;
    std::vector<Assignment> assignments_;  // of the node being made
    std::vector<Setting> settings_;
    std::deque<std::vector<Attribute>> migrated_;
    std::vector<Draft*> ports_;
    std::vector<Draft*> connectors_;
    std::vector<Draft*> others_;
    std::vector<const Draft*> bySlot_;
    std::set<const Draft*> faulty_;  // a parameter is wrong, so preparing it would only say so again
    std::vector<Deferred> references_;
    std::vector<Deferred> setInputs_;
};

std::unique_ptr<Database> buildOutline(Plugins& plugins, Outline& outline, Findings& findings, bool keepsFailed) {
    auto database = std::make_unique<Database>(plugins, outline.root().name.empty() ? "model" : outline.root().name);
    Builder(plugins, outline, findings, *database, keepsFailed).build();
    return database;
}

}  // namespace

void addModelClasses(Catalog& catalog) {
    catalog.add<Include>("Include");
    catalog.add<Caveat>("Caveat");
}

BuiltModel buildModel(Plugins& plugins, const Document& document, const std::vector<Override>& overrides) {
    BuiltModel built;
    Findings findings;
    try {
        Includes includes(plugins, findings);
        if (includes.readAll(document)) {
            Outline outline(document, includes, findings);
            for (const Override& override : overrides) outline.apply(override);
            built.database = buildOutline(plugins, outline, findings, false);
        }
    } catch (const Findings::TooMany&) {  // NOLINT(bugprone-empty-catch): the last finding says so
    }
    built.diagnostics = findings.take();
    return built;
}

TracedModel traceModel(Plugins& plugins, const Document& document) {
    struct Files {
        explicit Files(Plugins& host) : includes(host, findings) {}

        Findings findings;
        Includes includes;
    };
    const auto files = std::make_shared<Files>(plugins);
    TracedModel traced{.includedFiles = files};
    try {
        if (files->includes.readAll(document)) {
            Outline outline(document, files->includes, files->findings);
            traced.database = buildOutline(plugins, outline, files->findings, true);
            traceOutline(outline, files->findings, traced);
            return traced;
        }
    } catch (const Findings::TooMany&) {  // NOLINT(bugprone-empty-catch): the last finding says so
    }
    for (Diagnostic& found : files->findings.take()) traced.problems.push_back({std::move(found)});
    return traced;
}

}  // namespace vtb
