#pragma once

#include "cyclone.hpp"

#include <vtb/entities/entities.hpp>
#include <vtb/joint_check.hpp>

namespace vtb::dds {

class Network final : public Node {
public:
    static void describe(Class<Network>& c);
    /// Null if the model has none.
    static Network* of(Database& model);
    void validate() override;

    Reach reach() const;
    /// Nobody outside the run can hear it.
    bool isPrivate() const { return tag_->empty() && !*open_; }
    std::shared_ptr<Participant> participant();

private:
    Parameter<int> domain_;
    Parameter<std::string> tag_;
    Parameter<bool> open_;
    Parameter<std::string> interface_;
    Parameter<std::string> peers_;
    std::weak_ptr<Participant> participant_;
};

/// What a topic carries: the columns of entities, or one value.
struct Content {
    struct Field {
        std::string name;
        std::string type;
        Unit unit;
    };
    /// How a value that is not entities lies in its one sequence.
    enum class Form : std::uint8_t { Reals, Integers, Booleans, Text, Bytes, Packed };

    static Content ofEntities(const Node& named, std::span<entities::ComponentTable* const> components);
    static Content ofValue(const Type& type, const Unit& unit);

    /// "NAME:TYPE[UNIT]" for each field, as samples carry it.
    std::string units() const;
    /// The fields as such a text has them; as they are here where it says nothing.
    std::vector<Field> fieldsAsIn(std::string_view units) const;
    Bytes encode(const Value& value) const;
    Value decode(std::span<const std::uint8_t> bytes, const Unit& sentIn) const;

    WireType wire;  ///< For entities: the ids, then a sequence for each field.
    std::vector<Field> fields;
    std::vector<entities::ColumnRef> columns;
    const Type* valueType = nullptr;  ///< Null for entities.
    Form form = Form::Packed;
};

/// What publishers and subscribers share.
class TopicEnd : public Component {
public:
    static void describe(Class<TopicEnd>& c);
    void finish() override;

    virtual bool publishes() const = 0;
    const std::string& topic() const { return *topic_; }
    const Content& content() const { return content_; }
    Quality quality() const { return {*reliable_, *durable_, *depth_, *deadline_}; }

protected:
    static PortKind anyMessages();
    /// Finds what `path` names, or else what `port` is connected to. `parameter` is for messages.
    void resolve(const std::string& path, std::string_view parameter, const MessagePort& port);
    /// Makes the topic. False in a run that is not live, which opens nothing.
    bool open();

    Content content_;
    NodeId subject_;
    const Member* member_ = nullptr;  // null for entities and messages
    std::shared_ptr<Participant> participant_;
    Handle topicHandle_;
    Handle endpoint_;

private:
    Parameter<std::string> topic_;
    Parameter<std::string> typeName_;
    Parameter<bool> reliable_{true};
    Parameter<bool> durable_;
    Parameter<int> depth_{1};
    Parameter<Duration> deadline_;
};

void addPublisher(Plugin& plugin);
void addSubscriber(Plugin& plugin);
Diagnostics checkTogether(const JointCheck::Side& first, const JointCheck::Side& second);

}  // namespace vtb::dds
