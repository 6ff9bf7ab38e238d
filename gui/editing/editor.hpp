#pragma once

#include "design.hpp"

#include <vtb/repair.hpp>

namespace vtb::gui {

/// Whether a member of that name can be given as an attribute.
bool fitsAttribute(const std::string& member);

/// One open model, and all that can be done to it. Nodes are named by `keyOf`. An operation is one step of undo; one
/// that throws has changed nothing.
class Editor {
public:
    /// From so many nodes on, an edit is followed without a full build.
    static constexpr std::size_t largeModel = 2000;

    /// `file` is empty if the document has not been saved as a model.
    Editor(Plugins& plugins, Document document, std::string file, std::size_t largeFrom = largeModel);
    static std::unique_ptr<Editor> blank(Plugins& plugins);
    /// Throws only if it cannot be read as XML or imported.
    static std::unique_ptr<Editor> open(Plugins& plugins, const std::string& file);

    const Document& document() const { return *document_; }
    /// For another thread: makes a document of its own with the present text.
    std::function<Document()> copyOfDocument() const;
    Design& design() const { return *design_; }
    const std::string& file() const { return file_; }
    bool isModified() const { return revision() != savedRevision_; }
    /// Of the file as it was read or last saved.
    const std::string& fingerprint() const { return fingerprint_; }
    bool hasChangedOnDisk() const;
    /// Its text was edited from a file with that fingerprint, and not saved.
    void markRecovered(std::string fingerprint) {
        fingerprint_ = std::move(fingerprint);
        savedRevision_ = std::numeric_limits<std::uint64_t>::max();
    }
    /// Undo brings back earlier numbers. The second ignores edits that only move boxes.
    std::uint64_t revision() const { return done_.empty() ? firstRevision_ : done_.back().revision; }
    std::uint64_t meaning() const { return done_.empty() ? firstRevision_ : done_.back().meaning; }
    /// The problems may be out of date.
    bool needsCheck() const { return needsCheck_; }
    void checked() { needsCheck_ = false; }
    /// In another folder, the names of files are adjusted, and undo starts afresh.
    void save(const std::string& file);

    /// The name of the step; empty if there is none.
    std::string undoName() const { return done_.empty() ? "" : done_.back().name; }
    std::string redoName() const { return undone_.empty() ? "" : undone_.back().name; }
    bool undo();
    bool redo();
    /// Where nodes have gone since the last call, by each edit, undo and redo in turn.
    std::vector<Moves> takeMoves() { return std::exchange(untaken_, {}); }
    /// Makes one step of several operations. The design follows only at the end.
    void edit(const std::string& name, const std::function<void()>& work);

    /// With no text, back to the default, or to what the included file says.
    void set(const std::string& key, const std::string& name, const std::optional<std::string>& text);
    /// With no position, it is laid out automatically.
    void place(const std::string& node, std::optional<Position> position);
    /// These return the keys of what they have made or moved. `inside` is XML for the new element's children.
    std::string add(const std::string& parent, const std::string& className, std::vector<Attribute> attributes = {},
                    const std::string& inside = {});
    std::string rename(const std::string& key, const std::string& given);
    std::vector<std::string> reparent(const std::vector<std::string>& keys, const std::string& parent);
    /// The group stands where the first of them did. Connections that leave it pass through Ports.
    std::string group(const std::vector<std::string>& keys);
    /// Dissolves a plain node: its children take its place, and what led to its Ports leads to their targets.
    std::vector<std::string> ungroup(const std::string& key);
    std::vector<std::string> paste(const std::string& parent, const std::string& xml);
    /// Makes a Port for it in the parent of its node.
    std::string offer(const std::string& port);
    /// In either order. `refusal` gives the reason that `connect` would throw.
    void connect(std::string from, std::string to);
    std::string refusal(std::string from, std::string to) const;
    /// With the connectors, Ports and Sets that lead to them.
    void remove(const std::vector<std::string>& keys);
    /// What plugins offer for the present problems. They hold until the next edit.
    std::vector<Repair> repairs() const;
    void apply(const Repair& repair);
    /// XML of the nodes and the connectors among them.
    std::string copy(const std::vector<std::string>& keys) const;
    /// How the open file should name that one.
    std::string nameForFile(const std::string& file) const;

private:
    struct Step {
        std::string name;
        std::vector<const Element*> elements;
        std::uint64_t revision = 0;
        std::uint64_t meaning = 0;
        Moves moves;
    };

    void setAttribute(const Element& element, std::string_view name, const std::optional<std::string>& value);
    const Element& insert(const Element& parent, const std::string& xml, const Element* before = nullptr);
    void removeElement(const Element& element);
    void moveElement(const Element& element, const Element& parent, const Element* before = nullptr);
    const Element& own(const Node& node) const;
    const Element& container(const Node& node) const;
    /// The nearest node from this one upwards that is written in the open file.
    const Node& ownAncestor(const Node& node) const;
    /// Without those that lie under others.
    std::vector<Node*> outermost(const std::vector<std::string>& keys) const;
    void orderEnds(std::string& from, std::string& to) const;
    void pinNames(const std::vector<Node*>& leaving);
    void pinNamesBehind(const Node& place, const std::string& className);
    void rewire(const std::vector<Mention>& mentions, const Moves& moves);
    void dropMentions(const std::vector<Mention>& mentions, std::vector<Place> gone);
    void passThroughPorts(const std::vector<Mention>& ends, const Moves& moves, const Element& group,
                          const Steps& steps);

    Plugins& plugins_;
    std::unique_ptr<Document> document_;
    std::unique_ptr<Design> design_;
    std::string file_;
    std::string fingerprint_;
    std::size_t largeFrom_;
    std::optional<Step> open_;
    std::vector<Step> done_;
    std::vector<Step> undone_;
    std::vector<Moves> untaken_;
    std::uint64_t firstRevision_ = 0;
    std::uint64_t lastRevision_ = 0;
    std::uint64_t savedRevision_ = 0;
    bool needsCheck_ = false;
};

}  // namespace vtb::gui
