#include "transfer.hpp"

namespace vtb::fmi {
namespace {

using Direction = Transfer::Direction;

/// The variables of one type, which is `Held` in a property and `Passed` in a call.
template <class Held, class Passed>
class Channel {
public:
    void add(const Instance& instance, Direction direction, const char* function, fmi2::ValueReference reference,
             Property& property) {
        name_ = function;
        if (direction == Direction::ToFmu) {
            set_ = instance.binary().function<fmi2::Set<Passed>>(function);
        } else {
            get_ = instance.binary().function<fmi2::Get<Passed>>(function);
        }
        references_.push_back(reference);
        places_.push_back(static_cast<Held*>(property.workingData()));
        buffer_.emplace_back();
    }
    void send(Instance& instance) {
        const std::size_t count = places_.size();
        if (count == 0) return;
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (std::is_same_v<Held, std::string>) {
                buffer_[i] = places_[i]->c_str();
            } else {
                buffer_[i] = *places_[i];
            }
        }
        instance.transfer(set_, name_, references_.data(), count, buffer_.data());
    }
    void fetch(Instance& instance) {
        const std::size_t count = places_.size();
        if (count == 0) return;
        instance.transfer(get_, name_, references_.data(), count, buffer_.data());
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (std::is_same_v<Held, std::string>) {
                *places_[i] = buffer_[i] != nullptr ? buffer_[i] : "";
            } else {
                *places_[i] = static_cast<Held>(buffer_[i]);
            }
        }
    }

private:
    std::vector<Held*> places_;
    std::vector<fmi2::ValueReference> references_;
    std::vector<Passed> buffer_;
    fmi2::Set<Passed>* set_ = nullptr;
    fmi2::Get<Passed>* get_ = nullptr;
    const char* name_ = nullptr;
};

}  // namespace

struct Transfer::Channels {
    Channel<double, double> reals;
    Channel<int, int> integers;
    Channel<bool, fmi2::Boolean> booleans;
    Channel<std::string, const char*> texts;
};

Transfer::Transfer(Direction direction) : direction_(direction) {}
Transfer::~Transfer() = default;

void Transfer::add(const Instance& instance, fmi2::ValueReference reference, Property& property) {
    const Kind kind = property.member().type().kind;
    single_ = !channels_ && kind == Kind::Real ? static_cast<double*>(property.workingData()) : nullptr;
    if (single_ != nullptr) {
        reference_ = reference;
        if (direction_ == Direction::ToFmu) setReal_ = instance.binary().function<fmi2::Set<double>>("fmi2SetReal");
        if (direction_ == Direction::FromFmu) getReal_ = instance.binary().function<fmi2::Get<double>>("fmi2GetReal");
    }
    if (!channels_) channels_ = std::make_unique<Channels>();
    const auto addTo = [&](auto& channel, const char* set, const char* get) {
        channel.add(instance, direction_, direction_ == Direction::ToFmu ? set : get, reference, property);
    };
    switch (kind) {
        case Kind::Real: addTo(channels_->reals, "fmi2SetReal", "fmi2GetReal"); break;
        case Kind::Boolean: addTo(channels_->booleans, "fmi2SetBoolean", "fmi2GetBoolean"); break;
        case Kind::Text: addTo(channels_->texts, "fmi2SetString", "fmi2GetString"); break;
        default: addTo(channels_->integers, "fmi2SetInteger", "fmi2GetInteger");
    }
}

void Transfer::sendAll(Instance& instance) {
    channels_->reals.send(instance);
    channels_->integers.send(instance);
    channels_->booleans.send(instance);
    channels_->texts.send(instance);
}

void Transfer::fetchAll(Instance& instance) {
    channels_->reals.fetch(instance);
    channels_->integers.fetch(instance);
    channels_->booleans.fetch(instance);
    channels_->texts.fetch(instance);
}

}  // namespace vtb::fmi
