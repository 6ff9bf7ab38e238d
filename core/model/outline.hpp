#pragma once

#include "includes.hpp"

#include <vtb/bulk_memory.hpp>

#include <deque>

namespace vtb {

struct Draft;

/// A value for a member, from an attribute, a Set or the command line.
struct Assignment {
    std::string_view member;
    std::string_view text;
    Origin origin;
    const Draft* scope = nullptr;  ///< Where paths in the text start.
    bool isAttribute = false;
    int level = 0;  ///< How many includes deep it was written; -1 on the command line.
    const Element* setter = nullptr;
};

/// A node that is going to be made.
struct Draft {
    const Element* element = nullptr;
    const Document* document = nullptr;
    Draft* parent = nullptr;
    std::string_view name;
    std::vector<Draft*> children;
    std::vector<Assignment> overrides;  ///< The last wins.
    Node* node = nullptr;
    Node* standIn = nullptr;
    int level = 0;
    int depth = 0;
    int removedAt = -1;   ///< The level of the Remove that deleted it.
    bool failed = false;  ///< Its error is reported; what refers to it stays quiet.

    bool replaces = false;

    bool isPort() const { return element->tag() == "Port"; }
    Origin origin() const { return {document, element->tag()}; }
};

/// The tree of a model with its includes expanded, and with Set, Replace and Remove applied.
class Outline {
public:
    Outline(const Document& model, const Includes& includes, Findings& findings);

    Draft& root() { return drafts_.front(); }
    const std::pmr::deque<Draft>& drafts() const { return drafts_; }
    void apply(const Override& override);
    /// The replacement that a path ends on; null if there is none.
    const Draft* replacementOn(std::string_view path, Draft& start);
    /// The removed or failed draft that a path runs into, directly or through Ports; null if there is none.
    const Draft* obstacleOn(std::string_view path, Draft& start, int hops = 0);

private:
    struct Directive {
        const Element* element;
        const Document* document;
        Draft* scope;
        int level;
    };

    Draft& add(const Element& element, const Document& document, Draft* parent, int level);
    void addChildren(Draft& draft, const Element& element, const Document& document, int level);
    void nameChildren(Draft& draft);
    void applyDirectives();
    void apply(const Directive& directive);
    void set(std::string_view path, Draft& start, Assignment assignment, int hops = 0);
    void replace(Draft& old, const Directive& directive);
    void dropRemovedTargets(Draft& port);

    Draft* child(Draft& parent, std::string_view name, bool port);
    /// Stops early at a removed or failed draft. Throws if a name is unknown.
    Draft& walk(std::string_view text, Draft& start);

    const Includes& includes_;
    Findings& findings_;
    std::pmr::monotonic_buffer_resource memory_{&bulkMemory()};
    std::pmr::deque<Draft> drafts_{&memory_};
    std::pmr::deque<std::string> names_{&memory_};
    bool hasRemoved_ = false;
    std::vector<Directive> directives_;
    std::unordered_map<const Draft*, std::unordered_multimap<std::string_view, Draft*>> childrenByName_;
};

/// Notes in `traced` where the nodes of a built outline were written, and which of them each finding is about.
void traceOutline(const Outline& outline, Findings& findings, TracedModel& traced);

/// The text that a draft's member ends up with, for the core's own classes.
std::string_view givenText(const Draft& draft, std::string_view member);

}  // namespace vtb
