#pragma once

#include <vtb/node.hpp>

#include <optional>

namespace vtb {

/// The children of one node by name: an open-addressed table, several times faster to fill than a standard map.
class ChildIndex {
public:
    bool empty() const { return entries_.empty(); }
    void insert(Node& child);
    void erase(const Node& child);

    /// The first child of that name for which `wanted` holds.
    template <class Predicate>
    Node* find(std::string_view name, Predicate wanted) const {
        const std::size_t hash = std::hash<std::string_view>()(name);
        for (std::size_t at = wrap(hash); entries_[at].node != nullptr; at = wrap(at + 1)) {
            Node* const node = entries_[at].node;
            if (entries_[at].hash == hash && node->name() == name && wanted(*node)) return node;
        }
        return nullptr;
    }

private:
    struct Entry {
        std::size_t hash = 0;
        Node* node = nullptr;
    };

    std::size_t wrap(std::size_t at) const { return at & (entries_.size() - 1); }
    void place(const Entry& entry);

    std::vector<Entry> entries_;
    std::size_t count_ = 0;
};

/// What few nodes need, kept out of the rest.
struct Node::Extras {
    ChildIndex children;
    std::vector<Subscription> subscriptions;
    std::vector<Property*> referrers;  ///< Once for each time that one names this node.
    std::vector<Node*> connectors;     ///< Those with an end on this node.
    std::optional<Uuid> givenUuid;
    bool scopesUuids = false;
};

}  // namespace vtb
