#include "endpoint.hpp"

#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <thread>

namespace vtb::dds {
namespace {

class Publisher final : public TopicEnd {
public:
    static void describe(Class<Publisher>& c) {
        c.help("Publishes a property, the messages of a port, or entities in whole columns, on a DDS topic.");
        c.observer();
        c.parameter("of", &Publisher::of_, "A member, an entity type or a component").paths().fixed();
        c.port("port", &Publisher::port_, anyMessages(), "Or messages to publish").member().invoke = &Publisher::relay;
        c.parameter("period", &Publisher::period_, "Time between samples; by default one for each change").fixed();
        c.parameter("source", &Publisher::source_, "The samples' key; by default the model's name").fixed();
        c.parameter("awaits", &Publisher::awaits_, "The run starts once it has so many subscribers").atLeast(0).fixed();
        c.parameter("timeout", &Publisher::timeout_, "How long it waits for them, in wall time").above(0).fixed();
        c.method("tick", &Publisher::tick, "Its period is over").hidden();
    }

    bool publishes() const override { return true; }
    void prepare() override {
        resolve(*of_, "of", port_);
        if (*period_ && port_.isConnected())
            throw Error("messages are published as they come, so it takes no 'period'");
    }

    void initialize() override {
        units_ = content_.units();
        sample_.emplace(content_.wire);
        isLive();
        if (port_.isConnected()) return;
        tick();
        if (*period_) return;
        const auto changed = [this](Property&) { requestSample(); };
        Node& subject = *database().find(subject_);
        keep(subject.property(member_ != nullptr ? *member_ : subject.classInfo().member("count")).subscribe(changed));
        for (const entities::ColumnRef& column : content_.columns)
            keep(column.table->property(*column.member).subscribe(changed));
    }

    void start() override {
        const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(timeout_->ns);
        dds_publication_matched_status_t matched{};
        while (*endpoint_ != 0 && dds_get_publication_matched_status(*endpoint_, &matched) == 0 &&
               std::cmp_less(matched.current_count, *awaits_)) {
            if (std::chrono::steady_clock::now() > end) {
                throw Error(fmt::format("the topic '{}' has {} of {} subscribers after {}; 'vtb check A B' finds what "
                                        "keeps two models apart",
                                        topic(), matched.current_count, *awaits_, toString(*timeout_)),
                            ErrorCode::RunFailed);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        // A volatile reader takes only what is written after it has found this writer in turn.
        if (matched.current_count != 0 && *awaits_ != 0) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }

    void sample() override {
        Node* const subject = database().find(subject_);
        if (subject == nullptr || !isLive()) return;
        if (member_ != nullptr) return sendValue(subject->property(*member_).get());
        if (auto* const table = dynamic_cast<entities::ComponentTable*>(subject))
            return sendColumns(table->ids(), [&](std::size_t i) { return content_.columns[i].cells(); });
        const std::vector<entities::Rows> rows = static_cast<entities::EntityType*>(subject)->rows();
        if (rows.size() == 1)
            return sendColumns(rows[0].ids(), [&](std::size_t i) { return rows[0].cells(content_.columns[i]); });
        entities::fill(gathered_, rows, content_.columns);
        sendColumns(gathered_.ids, [&](std::size_t i) { return gathered_.columns[i].data.data(); });
    }

    void finish() override {
        if (*endpoint_ != 0) dds_wait_for_acks(*endpoint_, DDS_SECS(1));
        TopicEnd::finish();
    }

private:
    /// It opens late in a run that becomes live after a rewind.
    bool isLive() {
        if (*endpoint_ == 0 && open())
            endpoint_ = {dds_create_writer(**participant_, *topicHandle_, qosOf(quality()).get(), nullptr),
                         "make a writer"};
        return Simulation::of(*this).mode() == RunMode::Live;
    }

    void tick() {
        requestSample();
        if (*period_) at(period_->tickAfter(now()), &Publisher::tick);
    }
    static Value relay(const Member& /*port*/, Node& node, const Value& message) {
        auto& self = static_cast<Publisher&>(node);
        if (self.isLive()) self.sendValue(message);
        return {};
    }

    void sendValue(const Value& value) {
        const Bytes bytes = content_.encode(value);
        sample_->lend(0, bytes.data(), bytes.size());
        write();
    }
    template <class Cells>
    void sendColumns(std::span<const entities::EntityId> ids, Cells cellsOf) {
        sample_->lend(0, ids.data(), ids.size_bytes());
        for (std::size_t i = 0; i < content_.columns.size(); ++i)
            sample_->lend(i + 1, cellsOf(i), ids.size() * content_.columns[i].type().size);
        write();
    }
    void write() {
        if (!sample_->write(endpoint_, source_->empty() ? database().root().name() : *source_, now(), units_) &&
            !std::exchange(warned_, true))
            log(Severity::Warning, "a subscriber does not keep up, so samples are dropped");
    }

    Parameter<std::string> of_;
    MessagePort port_;
    Parameter<Period> period_;
    Parameter<std::string> source_;
    Parameter<int> awaits_;
    Parameter<Duration> timeout_{Duration{10'000'000'000}};
    std::string units_;
    std::optional<Sample> sample_;
    entities::Batch gathered_;
    bool warned_ = false;
};

}  // namespace

void addPublisher(Plugin& plugin) {
    plugin.add<Publisher>("Publisher");
}

}  // namespace vtb::dds
