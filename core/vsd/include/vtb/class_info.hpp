#pragma once

#include <vtb/member.hpp>

#include <span>

namespace vtb {

class ClassBuilder;
class Database;
class Shape;

/// A parameter as a file gives it.
struct Attribute {
    std::string name;
    std::string text;
};

/// "These outputs follow those inputs at once", and the function that makes them do so.
struct FeedThrough {
    std::vector<std::uint32_t> inputs;  ///< Indexes of members, in rising order, as are the outputs.
    std::vector<std::uint32_t> outputs;
    bool initialOnly = false;  ///< It holds only before time 0, where a cycle is iterated instead of refused.
    /// Internal, as is the next.
    void (*invoke)(const FeedThrough& self, Node& node) = nullptr;
    MethodKey key{};
};

/// What a snapshot can do with the nodes of a class.
enum class Persistence : std::uint8_t {
    Saves,     ///< Their properties and state hooks hold all that their future depends on.
    Repeats,   ///< They cannot save, but do the same when run again from the start.
    External,  ///< They stand for something real, so no snapshot is possible while they are live.
};

/// The description of a class of nodes. It never changes once built, and any number of simulations can share it.
class ClassInfo : public std::enable_shared_from_this<ClassInfo> {
public:
    /// Rewrites the attributes that a file of an older class version gives.
    using Migration = void (*)(int fromVersion, std::vector<Attribute>& attributes);
    using Shaper = void (*)(Shape& shape);

    ClassInfo();
    ClassInfo(const ClassInfo&);
    ClassInfo& operator=(const ClassInfo&) = delete;
    ~ClassInfo();

    /// With its plugin's prefix, such as "signal.Gain".
    const std::string& name() const { return name_; }
    const std::string& help() const { return help_; }
    const ClassInfo* base() const { return base_.get(); }
    bool inherits(const ClassInfo& other) const;
    /// Whether it or one of its bases has that name, which needs no header of its plugin.
    bool inherits(std::string_view className) const;
    /// Only other nodes make its nodes.
    bool isInner() const { return inner_; }
    bool isAbstract() const { return construct_ == nullptr; }
    /// The C++ class behind it.
    const std::type_info& identity() const { return *identity_; }

    /// Inherited members come first.
    std::span<const Member> members() const { return members_; }
    /// By present or former name.
    const Member* findMember(std::string_view name) const;
    /// Throws with the nearest name.
    const Member& member(std::string_view name) const;
    /// Internal. The method that was described with this member function. Throws if there is none.
    const Member& method(const MethodKey& key) const {
        for (const MethodEntry& entry : methods_) {
            if (entry.key[0] == key[0] && entry.key[1] == key[1]) return members_[entry.index];
        }
        refuseMethod();
    }
    std::span<const FeedThrough> feedThroughs() const { return feedThroughs_; }

    /// Its nodes only look on: they are left out of the run's hash.
    bool isObserver() const { return observer_; }
    /// Internal. Its nodes work on private copies of their properties, as tasks do.
    bool latches() const { return latches_; }
    Persistence persistence() const { return persistence_; }
    /// Internal. It overrides Node::saveState or Node::restoreState.
    bool hasStateHooks() const { return hasStateHooks_; }
    /// Its tasks calculate on the simulation's own thread, while no other task does.
    bool calculatesAlone() const { return calculatesAlone_; }
    /// Its members depend on parameters, and are complete only in the class that Database::shape makes.
    bool needsShaping() const { return needsShaping_; }
    /// What its shaper left for its nodes, such as a parsed file.
    template <class T>
    T& shared() const {
        return *static_cast<T*>(shared_.get());
    }

    int version() const { return version_; }
    Migration migration() const { return migration_; }
    const std::vector<std::string>& formerNames() const { return formerNames_; }

private:
    friend class ClassBuilder;
    friend class Database;
    friend class Shape;
    template <class T>
    friend class Class;

    struct MethodEntry {
        MethodKey key;
        std::uint32_t index;
    };

    [[noreturn]] void refuseMethod() const;
    /// Makes a node in `size_` bytes, with its members at their defaults.
    Node* build(void* place) const;
    void destroy(Node& node) const;

    std::vector<MethodEntry> methods_;
    std::vector<Member> members_;
    std::vector<FeedThrough> feedThroughs_;
    std::vector<std::uint32_t> byName_;     // member indexes, sorted
    std::vector<std::uint32_t> redefined_;  // members whose default is not what the constructor gives
    std::string name_;
    std::string help_;
    std::vector<std::string> formerNames_;
    std::shared_ptr<const ClassInfo> base_;
    std::shared_ptr<void> shared_;
    const std::type_info* identity_ = nullptr;
    Node* (*construct_)(void* place) = nullptr;
    std::size_t objectSize_ = 0;  // members made at run time lie beyond it
    std::size_t size_ = 0;
    Shaper shaper_ = nullptr;
    Migration migration_ = nullptr;
    int version_ = 1;
    Persistence persistence_ = Persistence::Saves;
    bool hasStateHooks_ = false;
    bool calculatesAlone_ = false;
    bool latches_ = false;
    bool observer_ = false;
    bool inner_ = false;
    bool needsShaping_ = false;
};

}  // namespace vtb
