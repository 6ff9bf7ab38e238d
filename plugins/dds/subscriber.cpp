#include "endpoint.hpp"

#include <vtb/inlet.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::dds {
namespace {

/// A sample enters the run as a Batch; a single value as one with one column and no ids.
class TopicSubscriber final : public TopicEnd {
public:
    static void describe(Class<TopicSubscriber>& c) {
        c.help("Takes samples from a DDS topic as they come: into a property, out of a port, or as a type's entities.");
        c.external();
        c.parameter("into", &TopicSubscriber::into_, "An input, a parameter, a component's column, or an entity type")
            .paths()
            .fixed();
        c.port("port", &TopicSubscriber::port_, anyMessages(), "Or where messages go");
        c.parameter("source", &TopicSubscriber::source_, "Takes only the samples with this key").fixed();
        c.output("received", &TopicSubscriber::received_, "Samples applied");
        c.state("dropped", &TopicSubscriber::dropped_, "Samples that came faster than the run took them");
        c.state("refused", &TopicSubscriber::refused_, "Samples that did not fit");
        c.method("apply", &TopicSubscriber::apply, "A sample has come");
        c.method("overflow", &TopicSubscriber::overflow, "So many have been dropped");
        c.method("mismatch", &TopicSubscriber::mismatch, "A publisher offers less than it asks for");
    }

    ~TopicSubscriber() override { endpoint_ = {}; }

    bool publishes() const override { return false; }
    void prepare() override {
        resolve(*into_, "into", port_);
        Node* const subject = database().find(subject_);
        if (content_.valueType == nullptr && subject->get("initial").as<std::int64_t>() != 0)
            throw Error(fmt::format("'{}' mirrors what arrives, so it cannot have 'initial' entities", *into_));
        if (const auto* const table = dynamic_cast<entities::ComponentTable*>(subject))
            intoColumn_ = std::ranges::count(table->columns(), member_) != 0;
        if (member_ == nullptr || intoColumn_) return;
        if (member_->isComputed() || member_->fixed || subject->property(*member_).isDriven())
            throw Error(fmt::format(
                "'{}' cannot be set during a run; name a free input, a column, or a parameter that is not fixed",
                *into_));
    }

    void initialize() override {
        if (!open()) return;
        constexpr std::size_t mostWaiting = 10'000;
        inlet_.emplace(*this, mostWaiting, "overflow");
        sample_.emplace(content_.wire);
        const std::unique_ptr<dds_listener_t, void (*)(dds_listener_t*)> listener(dds_create_listener(this),
                                                                                  &dds_delete_listener);
        dds_lset_data_available(listener.get(), [](dds_entity_t reader, void* self) {
            static_cast<TopicSubscriber*>(self)->drain(reader);
        });
        dds_lset_requested_incompatible_qos(listener.get(),
                                            [](dds_entity_t, dds_requested_incompatible_qos_status_t, void* self) {
                                                static_cast<TopicSubscriber*>(self)->inlet_->count("mismatch");
                                                static_cast<TopicSubscriber*>(self)->inlet_->post();
                                            });
        endpoint_ = {dds_create_reader(**participant_, *topicHandle_, qosOf(quality()).get(), listener.get()),
                     "make a reader"};
    }

    void finish() override {
        TopicEnd::finish();
        inlet_.reset();
    }

private:
    /// On one of Cyclone's threads.
    void drain(dds_entity_t reader) {
        while (sample_->take(reader)) {
            if (!source_->empty() && sample_->source() != *source_) continue;
            // Filled in place while nobody shares it, which spares a copy of every column.
            Value value = entities::Batch();
            const std::size_t bytes = copyTo(const_cast<entities::Batch&>(value.as<entities::Batch>()));
            constexpr std::size_t mostCounted = std::size_t{16} << 20U;  // so that any sample fits the inlet
            inlet_->deliver("apply", std::move(value), std::min(bytes, mostCounted));
            inlet_->post();
        }
    }

    std::size_t copyTo(entities::Batch& batch) const {
        const bool hasIds = content_.valueType == nullptr;
        const std::span<const std::uint8_t> ids = hasIds ? sample_->bytes(0) : std::span<const std::uint8_t>();
        const auto* const first = reinterpret_cast<const entities::EntityId*>(ids.data());
        batch.ids.assign(first, first + (ids.size() / sizeof(entities::EntityId)));
        std::size_t bytes = ids.size();
        std::size_t sequence = hasIds ? 1 : 0;
        auto own = content_.fields.begin();
        for (const Content::Field& field : content_.fieldsAsIn(sample_->units())) {
            const bool isOtherType = field.type != (own++)->type;  // it may lie under another id, and is to be refused
            const std::span<const std::uint8_t> data = sample_->bytes(sequence++);
            if (!data.empty() || !hasIds || isOtherType)
                batch.columns.push_back({field.name, field.type, field.unit.symbol(), {data.begin(), data.end()}});
            bytes += data.size();
        }
        return bytes;
    }

    void apply(const entities::Batch& batch) {
        try {
            deliver(batch);
            received_ = *received_ + 1;
        } catch (const Error& error) {
            if (error.code() == ErrorCode::RunFailed) throw;
            if (*refused_ == 0)
                log(Severity::Warning, fmt::format("a sample on '{}' is refused: {}", topic(), error.what()));
            refused_ = *refused_ + 1;
        }
    }

    void deliver(const entities::Batch& batch) {
        Node* const subject = database().find(subject_);
        if (subject == nullptr && !port_.isConnected()) throw Error("what it would go to has been deleted");
        if (content_.valueType == nullptr) return static_cast<entities::EntityType*>(subject)->receive(batch);
        if (batch.columns.size() != 1) throw Error("it is not one value");
        const Value value = content_.decode(batch.columns[0].data, Unit(batch.columns[0].unit));
        if (intoColumn_) return setColumn(static_cast<entities::ComponentTable&>(*subject), value);
        if (member_ != nullptr) return subject->property(*member_).set(value);
        send(port_, value);
    }

    void setColumn(entities::ComponentTable& table, const Value& cells) const {
        const std::size_t length = cells.type().length(cells.data());
        if (length != table.rowCount())
            throw Error(fmt::format("it has {} values, but {} has {} entities", length, *into_, table.rowCount()));
        table.property(*member_).set(cells);
        entities::World::around(table).announce(table.bit());
    }

    void overflow(std::int64_t count) { dropped_ = *dropped_ + count; }
    void mismatch(std::int64_t /*count*/) {
        log(Severity::Warning,
            fmt::format("a publisher on '{}' offers a lower quality of service than it asks for, so it is not heard",
                        topic()));
    }

    Parameter<std::string> into_;
    MessagePort port_;
    Parameter<std::string> source_;
    Output<std::int64_t> received_;
    State<std::int64_t> dropped_;
    State<std::int64_t> refused_;
    bool intoColumn_ = false;
    std::optional<Inlet> inlet_;
    std::optional<Sample> sample_;
};

}  // namespace

void addSubscriber(Plugin& plugin) {
    plugin.add<TopicSubscriber>("Subscriber");
}

}  // namespace vtb::dds
