#pragma once

#include <vtb/class_info.hpp>
#include <vtb/error.hpp>

#include <functional>

namespace vtb {

class Node;

/// Says more about the member that was just described. Valid until the next member is added.
class MemberBuilder {
public:
    explicit MemberBuilder(Member& member) : member_(member) {}

    MemberBuilder& unit(std::string_view symbol);
    MemberBuilder& unit(const Unit& unit);
    /// Takes its unit from a text parameter of the same node.
    MemberBuilder& unitFrom(std::string_view parameter);
    /// Converts without offset.
    MemberBuilder& difference();

    MemberBuilder& above(double bound);
    MemberBuilder& atLeast(double bound);
    MemberBuilder& below(double bound);
    MemberBuilder& atMost(double bound);
    /// Names the values 0, 1, ... of an enumeration.
    MemberBuilder& choices(std::initializer_list<std::string_view> names);
    /// For a member that is made at run time; a C++ one takes its constructor's value.
    MemberBuilder& initially(const Value& value);

    MemberBuilder& fixed();
    MemberBuilder& required();
    /// Its class's shaper reads it.
    MemberBuilder& shaping();
    MemberBuilder& hidden();
    MemberBuilder& unhashed();
    MemberBuilder& onDemand();
    MemberBuilder& owning();
    MemberBuilder& takesStartValue();
    MemberBuilder& inputFile();
    MemberBuilder& outputFile();
    MemberBuilder& paths();
    /// It is the path of a port in whose wires the node stands, as a fault does.
    MemberBuilder& intercepts();
    /// Files that use the old name keep opening.
    MemberBuilder& formerly(std::string_view name);

    Member& member() { return member_; }

private:
    Member& member_;
};

/// Builds a class at run time. Class<T> builds on it for C++ classes.
class ClassBuilder {
public:
    /// The new class starts with all that `base` has, its C++ behaviour included.
    ClassBuilder(std::string name, std::shared_ptr<const ClassInfo> base);

    void help(std::string_view text);
    /// Adds a parameter, state, input, output or event.
    MemberBuilder add(Role role, std::string_view name, const Type& type, std::string_view help);
    /// Adds a message port. `like` names an existing port whose receiver it shares.
    MemberBuilder addPort(std::string_view name, const PortKind& kind, std::string_view help,
                          std::string_view like = {});
    MemberBuilder addMethod(std::string_view name, const Type* argument, std::string_view help,
                            std::function<Value(Node& node, const Value& argument)> body);
    /// A port that stands for several of the node's ports, which are connected together.
    MemberBuilder bundle(std::string_view name, const PortKind& kind, std::vector<BundlePart> parts,
                         std::string_view help);
    /// To say more about a member that exists, such as an inherited one.
    MemberBuilder change(std::string_view name);

    /// Declares that `outputs` follow `inputs` at once. `evaluate` runs before time 0, then once for each wave that
    /// changes one of them or a parameter, after whatever feeds them. With no outputs, it simply hears of changes.
    template <class T>
    void feedThrough(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                     void (T::*evaluate)()) {
        addFeedThrough(inputs, outputs, makeRule(evaluate, false));
    }
    /// The same, for initial values only. Such a rule may be part of a cycle, which is then iterated.
    template <class T>
    void initialFeedThrough(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                            void (T::*evaluate)()) {
        addFeedThrough(inputs, outputs, makeRule(evaluate, true));
    }

    /// `shaper` adds the members that depend on the parameters marked `shaping()`. It runs once for each set of
    /// their values, also for `vtb check`.
    void shape(ClassInfo::Shaper shaper);
    /// Its nodes only look on: they are left out of the run's hash.
    void observer();
    /// Its nodes cannot save, but do the same when run again from the start, as a wrapped program does.
    void repeats();
    /// Its nodes stand for hardware. They open it only in a live run, and post what it sends as commands.
    void external();
    /// Its `calculate` is not safe beside that of other nodes.
    void calculatesAlone();
    /// It is only a base for other classes.
    void abstract();
    /// Only other nodes make its nodes, so it is not offered for models.
    void inner();
    /// Internal. Its nodes work on private copies of their properties.
    void latches();
    /// An element says `classVersion="N"`, and is of version 1 if it does not. An older one's own attributes go through
    /// `migration`; values from Set elements, options and commands do not.
    void version(int number, ClassInfo::Migration migration);
    /// A former name, with its prefix.
    void formerly(std::string_view name);

    /// Throws if members clash. The builder is spent afterwards.
    std::shared_ptr<const ClassInfo> finish();

protected:
    ClassInfo& info() { return *info_; }
    Member& append(Role role, std::string_view name, const Type* type, std::string_view help, std::size_t offset);

private:
    template <class T>
    static FeedThrough makeRule(void (T::*evaluate)(), bool initialOnly) {
        FeedThrough rule;
        rule.initialOnly = initialOnly;
        rule.key = std::bit_cast<MethodKey>(evaluate);
        rule.invoke = [](const FeedThrough& self, Node& node) {
            (static_cast<T&>(node).*std::bit_cast<void (T::*)()>(self.key))();
        };
        return rule;
    }
    void addFeedThrough(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs,
                        FeedThrough rule);
    std::size_t reserve(std::size_t bytes);
    void indexNames();
    void takeDefaults();

    std::shared_ptr<ClassInfo> info_;
};

/// A parameter's value, given as a node is made.
struct Setting {
    std::string_view name;
    Value value;
};

/// What a shaper works on: a class under construction, and the parameter values that it is for.
class Shape : public ClassBuilder {
public:
    /// The value of a shaping parameter.
    const Value& value(std::string_view parameter);
    const std::string& text(std::string_view parameter) { return value(parameter).as<std::string>(); }
    /// For a member that a user's file names: that name, with "var." in front if the class has such a member itself.
    std::string freeName(std::string_view wanted);
    /// Leaves something for the nodes, which find it with ClassInfo::shared.
    void share(std::shared_ptr<void> data) { info().shared_ = std::move(data); }
    void warn(Location location, std::string message) {
        warnings_.push_back({Severity::Warning, std::move(location), std::move(message)});
    }

private:
    friend class Database;

    Shape(const std::shared_ptr<const ClassInfo>& base, std::span<const Setting> settings);
    std::shared_ptr<const ClassInfo> run();

    std::span<const Setting> settings_;
    Diagnostics warnings_;
};

}  // namespace vtb
