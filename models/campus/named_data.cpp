#include "named_data.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace campus {
namespace {

constexpr int requestBytes = 30;
constexpr int answerBytes = 60;

// The first-order radio model: sender and receiver each pay for their electronics, and the sender for the distance.
constexpr double joulesPerBit = 50e-9;
constexpr double joulesPerBitAndSquareMetre = 100e-12;
constexpr double joulesPerReading = 20e-6;

}  // namespace

void Network::addMote(const std::string& name, double x, double y) {
    if (!motes_.emplace(name, Mote{x, y}).second) throw std::runtime_error("two motes are called '" + name + "'");
}

void Network::addSensor(const std::string& mote, const std::string& data, std::function<double()> read) {
    moteNamed(mote).sensors[data] = std::move(read);
}

Network::Mote& Network::moteNamed(const std::string& name) {
    if (!motes_.contains(name)) throw std::runtime_error("there is no mote '" + name + "'");
    return motes_[name];
}

void Network::request(const std::string& consumer, const std::string& mote, const std::string& data, Nanoseconds now) {
    if (!(radio.bitrate > 0) || !(radio.latency >= 0)) throw std::runtime_error("it needs a bitrate and a latency");
    const Reply answer = [this, consumer, now](const Reading& reading, int hops) {
        answers_.push_back({consumer, reading.value, now_ - now, hops});
    };
    events_.emplace(now, [this, &start = moteNamed(mote), data, answer] { takeRequest(start, data, answer); });
}

std::vector<Network::Answer> Network::runUntil(Nanoseconds now) {
    while (!events_.empty() && events_.begin()->first <= now) {
        const auto event = events_.extract(events_.begin());
        now_ = event.key();
        event.mapped()();
    }
    return std::exchange(answers_, {});
}

void Network::takeRequest(Mote& mote, const std::string& data, const Reply& reply) {
    const auto copy = mote.cache.find(data);
    if (copy != mote.cache.end() && static_cast<double>(now_ - copy->second.taken) < 1e9 * radio.freshness) {
        ++cacheHits;
        reply(copy->second, 0);
    } else if (mote.sensors.contains(data)) {
        energy += joulesPerReading;
        reply(mote.cache[data] = {mote.sensors[data](), now_}, 0);
    } else if (Mote* const next = nextHop(mote, data)) {
        mote.waiting[data].push_back(reply);
        if (mote.waiting[data].size() > 1) return;
        const Reply passBack = [this, &mote, next, data](const Reading& reading, int hops) {
            transmit(*next, mote, answerBytes, [&mote, data, reading, hops] {
                mote.cache[data] = reading;
                for (const Reply& waiting : std::exchange(mote.waiting[data], {})) waiting(reading, hops + 1);
            });
        };
        transmit(mote, *next, requestBytes, [this, next, data, passBack] { takeRequest(*next, data, passBack); });
    } else {
        ++unanswered;
    }
}

// Breadth first, from the sensors outwards.
Network::Mote* Network::nextHop(const Mote& from, const std::string& data) {
    std::vector<Mote*> reached;
    for (auto& [name, mote] : motes_) {
        if (mote.sensors.contains(data)) reached.push_back(&mote);
    }
    for (std::size_t i = 0; i < reached.size(); ++i) {
        for (auto& [name, mote] : motes_) {
            if (std::hypot(mote.x - reached[i]->x, mote.y - reached[i]->y) > radio.range) continue;
            if (&mote == &from) return reached[i];
            if (std::ranges::find(reached, &mote) == reached.end()) reached.push_back(&mote);
        }
    }
    return nullptr;
}

void Network::transmit(const Mote& from, const Mote& to, int bytes, std::function<void()> arrive) {
    const double bits = 8.0 * bytes;
    const double distance = std::hypot(from.x - to.x, from.y - to.y);
    energy += bits * ((2 * joulesPerBit) + (joulesPerBitAndSquareMetre * distance * distance));
    events_.emplace(now_ + std::llround(1e9 * (radio.latency + (bits / radio.bitrate))), std::move(arrive));
}

}  // namespace campus
