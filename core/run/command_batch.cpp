#include "command_batch.hpp"

#include "packing.hpp"

#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/files.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

class Batch {
public:
    Batch(Database& database, DrivenScheduler& scheduler) : database_(database), scheduler_(scheduler) {}

    void apply(const Command& command) {
        switch (command.action) {
            case Command::Action::Set: set(command); break;
            case Command::Action::Call: call(command); break;
            case Command::Action::Connect:
                connect(command.path, command.value.as<std::string>(), database_.root(), {});
                break;
            case Command::Action::Disconnect: disconnect(command); break;
            case Command::Action::Create: create(command); break;
            case Command::Action::Remove: remove(command); break;
        }
    }

    /// Parameters are judged together, so that one batch can move both ends of a range.
    void check() {
        for (Node* node : changed_) {
            if (!node->isAlive()) continue;
            database_.prepare(*node);
            Database::validate(*node);
        }
        scheduler_.checkConnections();
    }

    void takeBack() {
        for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) (*step)();
    }

    Value finish() {
        for (const auto& step : last_) step();
        return result_;
    }

private:
    Value valueFor(const Member& member, const Value& given) const {
        if (isPacked(given)) return resolve(given, member.format.type);
        if (given.kind() != Kind::Text || (member.format.type != nullptr && member.type().kind == Kind::Text))
            return given;
        return database_.parse(member, given.as<std::string>(), database_.root());
    }

    void set(const Command& command) {
        const std::vector<MemberRef> targets = database_.resolveEndpoint(command.path, database_.root()).members();
        if (targets.empty()) throw Error(fmt::format("{} is a bundle, which has no value", command.path));
        for (const MemberRef& target : targets) {
            Property& property = target.property();
            if (target.member->role == Role::Output || target.member->role == Role::Event) {
                throw Error(fmt::format("{} is an {}, which only its node writes", target.path(),
                                        roleName(target.member->role)));
            }
            const Value before = property.get();
            property.set(valueFor(*target.member, command.value));
            undo_.emplace_back([&property, before] { property.publish(before); });
            changed_.push_back(target.node);
        }
    }

    void call(const Command& command) {
        const MemberRef target = database_.resolveEndpoint(command.path, database_.root()).member;
        if (target.member == nullptr || target.member->role != Role::Method || target.member->hidden) {
            throw Error(fmt::format("{} is not a method", command.path));
        }
        if (command.value.empty() != (target.member->format.type == nullptr)) {
            throw Error(fmt::format("{} takes {} value", command.path, command.value.empty() ? "a" : "no"));
        }
        const Value argument = valueFor(*target.member, command.value);
        target.member->format.check(argument);
        last_.emplace_back([this, target, argument] {
            scheduler_.settle();  // starts its node, if this batch has made it
            if (target.node->isAlive()) result_ = target.node->call(target.member->name, argument);
        });
    }

    void connect(const std::string& from, const std::string& to, Node& parent, const std::string& name) {
        std::vector<std::pair<Property*, Value>> inputs;
        for (const MemberRef& end : database_.resolveEndpoint(to, parent).members()) {
            if (end.member->role == Role::Input) inputs.emplace_back(&end.property(), end.property().get());
        }
        Node& connector = database_.create<Connector>(parent, name, {{"from", from}, {"to", to}});
        undo_.emplace_back([this, &connector, inputs] {
            database_.remove(connector);
            for (const auto& [input, value] : inputs) input->publish(value);
        });
        database_.prepare(connector);
    }

    void disconnect(const Command& command) {
        const auto& to = command.value.as<std::string>();
        Connector* const found = database_.findConnector(command.path, to, database_.root());
        if (found == nullptr) throw Error(fmt::format("{} is not connected to {}", command.path, to));
        Connector& connector = *found;
        undo_.emplace_back([this, &parent = *connector.parent(), name = connector.name(), a = connector.get("from"),
                            b = connector.get("to")] {
            database_.prepare(database_.create<Connector>(parent, name, {{"from", a}, {"to", b}}));
        });
        database_.remove(connector);
    }

    void create(const Command& command) {
        Path path(command.path);
        std::string parentPath;
        std::string_view name;
        while (const auto step = path.takeStep()) parentPath.append(std::exchange(name, *step)).append("/");
        Node& parent = database_.resolveNode(parentPath, database_.root());
        const auto type = database_.catalog().get(command.value.as<std::string>());
        const auto parse = [&](const Member& member, const std::string& text) {
            return member.textUse == TextUse::InputFile ? Value(findFile(text, {}))
                                                        : database_.parse(member, text, parent);
        };
        std::vector<Setting> shaping;
        for (const Attribute& attribute : command.attributes) {
            const Member* const member = type->findMember(attribute.name);
            if (member != nullptr && member->shaping) shaping.push_back({member->name, parse(*member, attribute.text)});
        }
        Node& node = database_.create(parent, type, unescapeName(name), shaping);
        undo_.emplace_back([this, &node] { database_.remove(node); });
        for (const Attribute& attribute : command.attributes)
            node.set(attribute.name, parse(node.classInfo().member(attribute.name), attribute.text));
        changed_.push_back(&node);
    }

    void remove(const Command& command) {
        Node& node = database_.resolveNode(command.path, database_.root());
        if (node.parent() == nullptr) throw Error("the model itself cannot be deleted");
        last_.emplace_back([this, &node] { database_.remove(node); });
    }

    Database& database_;
    DrivenScheduler& scheduler_;
    std::vector<std::function<void()>> undo_;
    std::vector<std::function<void()>> last_;
    std::vector<Node*> changed_;
    Value result_;
};

}  // namespace

CommandResult applyBatch(Database& database, DrivenScheduler& scheduler, std::span<const Command> batch,
                         const std::function<void()>& accepted) {
    CommandResult result{scheduler.now()};
    Batch steps(database, scheduler);
    try {
        try {
            for (const Command& command : batch) steps.apply(command);
            steps.check();
        } catch (const Error&) {
            steps.takeBack();
            scheduler.discardConsequences();
            throw;
        }
        result.applied = true;
        if (accepted) accepted();
        result.value = steps.finish();
    } catch (const Error& error) {
        if (error.code() == ErrorCode::RunFailed) throw;
        result.error = error.what();
    }
    return result;
}

}  // namespace vtb
