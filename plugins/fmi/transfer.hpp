#pragma once

#include "instance.hpp"

namespace vtb::fmi {

/// Moves a set of variables between a node's properties and an FMU, with one call for each type.
class Transfer {
public:
    enum class Direction : std::uint8_t { ToFmu, FromFmu };

    explicit Transfer(Direction direction);
    ~Transfer();
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

    void add(const Instance& instance, fmi2::ValueReference reference, Property& property);
    void send(Instance& instance) {
        if (single_ != nullptr) [[likely]] {
            instance.transfer(setReal_, "fmi2SetReal", &reference_, 1, single_);
        } else if (channels_) {
            sendAll(instance);
        }
    }
    void fetch(Instance& instance) {
        if (single_ != nullptr) [[likely]] {
            instance.transfer(getReal_, "fmi2GetReal", &reference_, 1, single_);
        } else if (channels_) {
            fetchAll(instance);
        }
    }

private:
    struct Channels;

    void sendAll(Instance& instance);
    void fetchAll(Instance& instance);

    // A lone real needs no gathering: the FMU reads or writes the property itself.
    double* single_ = nullptr;
    fmi2::Set<double>* setReal_ = nullptr;
    fmi2::Get<double>* getReal_ = nullptr;
    fmi2::ValueReference reference_ = 0;
    Direction direction_;
    std::unique_ptr<Channels> channels_;
};

}  // namespace vtb::fmi
