#pragma once

#include "settings.hpp"
#include "training.hpp"

#include <map>
#include <set>

namespace vtb::live {

/// What the guard throws when the caller lacks the right.
class Forbidden : public Error {
public:
    using Error::Error;
};

/// Decides what each client sees and may change, for every route. It belongs to the simulation's thread.
class Guard {
public:
    explicit Guard(Database& database) : database_(database) {}

    /// After nodes have come or gone.
    void refresh();

    /// Whether malfunctions are kept from that rank.
    bool restricts(Rank rank) const { return rank == Rank::Trainee || (rank == Rank::Viewer && isTraining_); }
    bool sees(Rank rank, const Node& node) const;
    /// Also of the inner nodes of a catalog component, which it does not see otherwise.
    bool seesLooksOf(Rank rank, const Node& node) const;
    bool sees(Rank rank, const Node& node, const Member& member) const;
    /// What a pattern finds that the rank sees; nothing if it leads nowhere.
    std::vector<Selection> select(Rank rank, const std::string& pattern) const;
    bool mayWrite(Rank rank, Property& property) const;
    const std::vector<std::string>& operable() const { return operablePaths_; }

    /// The member that a `set` or `call` names. Throws if there is none, or the rank may not touch it.
    const Member& admitMember(Rank rank, const Command& command) const;
    /// Throws if the value has a real that is not finite, or lies outside the rank's range.
    void admitValue(Rank rank, const std::string& path, const Value& value) const;
    void admitValue(Rank rank, const std::string& path, const MemberRef& target, const Value& value) const;
    /// What the training and the scene's controls leave to that rank.
    Range rangeFor(Rank rank, const Node& node, const Member& member) const;
    /// Throws unless the rank may change the model's structure in that way.
    void admitEdit(Rank rank, const Command& command) const;
    /// In a training, a node that a client has made is the instructor's secret.
    void noteMade(const std::string& path);

    /// The plugins whose classes only calculate, so that a client may make them.
    static std::span<const std::string_view> harmlessPlugins();

private:
    using Key = std::pair<const Node*, const Member*>;

    void notePart(Node& node);
    void admitCreation(const Command& command) const;

    Database& database_;
    bool isTraining_ = false;
    std::set<Key> operable_;
    std::set<Key> shown_;
    std::set<Key> hidden_;  // with a null member for a whole node
    std::set<const Node*> inner_;
    std::set<Key> behindPorts_;
    std::multimap<Key, Range> ranges_;
    std::multimap<Key, Node*> controls_;
    std::vector<std::string> operablePaths_;
    std::set<std::string> made_;
};

}  // namespace vtb::live
