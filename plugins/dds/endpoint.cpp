#include "endpoint.hpp"

#include <vtb/presentation.hpp>
#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::dds {

void Network::describe(Class<Network>& c) {
    c.help(
        "Says whom the model's publishers, subscribers and partitions can reach. By default nobody outside the run.");
    c.observer();
    c.parameter("domain", &Network::domain_, "The DDS domain").atLeast(0).atMost(230).fixed();
    c.parameter("tag", &Network::tag_, "Models and programs with the same domain tag hear each other").fixed();
    c.parameter("open", &Network::open_, "True for no tag at all, as most DDS programs have it").fixed();
    c.parameter("interface", &Network::interface_, "A network interface, such as eth0; by default loopback").fixed();
    c.parameter("peers", &Network::peers_, "With an interface: the machines to look for others on").fixed();
}

Network* Network::of(Database& model) {
    for (Node* node = &model.root(); node != nullptr; node = node->nextUnder(model.root())) {
        if (auto* const network = dynamic_cast<Network*>(node)) return network;
    }
    return nullptr;
}

void Network::validate() {
    if (of(database()) != this)
        throw Error(fmt::format("a model has one dds.Network, and '{}' is that", of(database())->path()));
    if (interface_->empty() != reach().peers.empty()) throw Error("'interface' and 'peers' go together");
    if (*open_ && !tag_->empty()) throw Error("give 'tag' or 'open', not both");
    checkReach(reach());
}

Reach Network::reach() const {
    const std::vector<std::string_view> peers = split(*peers_, " ,\t\r\n");
    return {*domain_, *tag_, *interface_, {peers.begin(), peers.end()}};
}

std::shared_ptr<Participant> Network::participant() {
    std::shared_ptr<Participant> shared = participant_.lock();
    if (shared) return shared;
    Reach whom = reach();
    if (isPrivate()) whom.tag = uniqueTag();
    participant_ = shared = std::make_shared<Participant>(whom);
    return shared;
}

Reach reachOf(Database& model) {
    const Network* const network = Network::of(model);
    return network != nullptr ? network->reach() : Reach();
}

void TopicEnd::describe(Class<TopicEnd>& c) {
    c.help("The base of publishers and subscribers.");
    c.parameter("topic", &TopicEnd::topic_, "The topic's name").fixed().required();
    c.parameter("type", &TopicEnd::typeName_,
                "For entities: the IDL struct's name; by default that of the type or component")
        .fixed();
    c.parameter("reliable", &TopicEnd::reliable_, "False for best effort").fixed();
    c.parameter("durable", &TopicEnd::durable_, "Transient-local: a late subscriber gets the last samples").fixed();
    c.parameter("depth", &TopicEnd::depth_, "How many samples are kept; 0 for all").atLeast(0).fixed();
    c.parameter("deadline", &TopicEnd::deadline_, "The longest wall time between samples, offered or asked for")
        .atLeast(0)
        .fixed();
}

PortKind TopicEnd::anyMessages() {
    return {.name = "dds.Messages", .help = "Mates with any port that carries messages", .mates = {"*"}};
}

void TopicEnd::resolve(const std::string& path, std::string_view parameter, const MessagePort& port) {
    if (Network::of(database()) == nullptr)
        throw Error("the model needs a dds.Network that says who may hear it, such as <dds.Network tag=\"lab\"/>");
    if (topic_->find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_/") !=
            std::string::npos ||
        isDigit(topic_->front()))
        throw Error(
            fmt::format("'{}' is no name of a topic: take letters, digits, '_' and '/', with no digit first", *topic_));
    if (path.empty() != port.isConnected())
        throw Error(fmt::format("give '{}' or connect 'port', one of the two", parameter));
    if (port.isConnected()) {
        const MemberRef far = port.wires().front()->to();
        if (far.member->portKind.message == nullptr) throw Error(far.path() + " carries no described messages");
        content_ = Content::ofValue(*far.member->portKind.message, {});
    } else if (path.find(':') != std::string::npos) {
        const std::vector<MemberRef> members = database().resolveEndpoint(path, *parent()).members();
        if (members.size() != 1 || !members[0].member->isProperty() || members[0].member->holdsReferences())
            throw Error(fmt::format("'{}' is not one value; connect a message port to 'port'", path));
        subject_ = members[0].node->id();
        member_ = members[0].member;
        content_ = Content::ofValue(member_->type(), member_->format.unit);
    } else {
        Node& node = database().resolveNode(path, *parent());
        database().prepare(node);
        subject_ = node.id();
        if (const auto* const type = dynamic_cast<entities::EntityType*>(&node)) {
            content_ = Content::ofEntities(node, type->components());
        } else if (auto* const table = dynamic_cast<entities::ComponentTable*>(&node);
                   table != nullptr && publishes()) {
            content_ = Content::ofEntities(node, {&table, 1});
        } else {
            throw Error(fmt::format("'{}' is neither a member, such as {}:out, nor an entity type", path, path));
        }
    }
    if (typeName_->empty()) return;
    if (content_.valueType != nullptr) throw Error("'type' goes with entities");
    content_.wire.name = "vtb::" + entities::identifierOf(*typeName_);
}

bool TopicEnd::open() {
    if (Simulation::of(*this).mode() != RunMode::Live) return false;
    participant_ = Network::of(database())->participant();
    topicHandle_ = content_.wire.makeTopic(*participant_, *topic_);
    return true;
}

void TopicEnd::finish() {
    endpoint_ = {};
    topicHandle_ = {};
    participant_.reset();
}

}  // namespace vtb::dds

VTB_PLUGIN(dds, VTB_VERSION, plugin, "entities") {
    using namespace vtb::dds;
    plugin.add<Network>("Network");
    plugin.add<TopicEnd>("TopicEnd");
    addPublisher(plugin);
    addSubscriber(plugin);
    plugin.provide("dds", vtb::ClassIcon{"Waves", "M5 12h1M10 8a6 6 0 0 1 0 8M15 5a11 11 0 0 1 0 14"});
    plugin.provide("dds", vtb::JointCheck{"Topics, types, units and qualities of service", &checkTogether});
}
