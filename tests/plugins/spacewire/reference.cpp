#include "reference.hpp"

#include <algorithm>

namespace reference {

using Kind = Character::Kind;

int Network::addPort(int router) {
    ports.push_back({.router = router});
    const int index = static_cast<int>(ports.size()) - 1;
    if (router >= 0) routers[router].ports.push_back(index);
    return index;
}

void Network::send(int port, int source, const std::vector<std::uint8_t>& bytes) {
    for (const std::uint8_t byte : bytes) ports[port].toSend.push_back({Kind::Data, byte, source});
    ports[port].toSend.push_back({Kind::Eop, 0, source});
}

void Network::finishCharacter(Port& port) {
    Port& peer = ports[port.peer];
    if (port.onWire.kind == Kind::Fct) peer.credit += 8;
    if (port.onWire.kind < Kind::Data) return;
    peer.buffer.push_back(port.onWire);
    --peer.promised;
    if (port.router < 0) return;
    Port& input = ports[port.servedInput];
    input.buffer.pop_front();  // a character keeps its place until it has left
    if (port.onWire.kind != Kind::Eop) return;
    input.wants = port.servedInput = -1;
    port.freeSince = now_;
}

void Network::takeAtNode(Port& port) const {
    for (; !port.buffer.empty() && (port.taken > 0 || !port.holding); port.buffer.pop_front()) {
        if (port.buffer.front().kind == Kind::Data) {
            ++port.taken;
        } else {
            port.arrivals.push_back({now_, port.taken});
            port.taken = 0;
        }
    }
}

void Network::decode(Port& input) {
    if (input.wants >= 0 || input.buffer.empty()) return;
    const Router& router = routers[input.router];
    const int address = input.buffer.front().value;
    input.wants = router.ports[(address < 32 ? address : router.table[address]) - 1];
    input.wantsSince = now_;
    input.waitingSource = input.buffer.front().source;
    if (address < 32) input.buffer.pop_front();
}

void Network::arbitrate(int output) {
    Port& port = ports[output];
    if (port.servedInput >= 0 || port.order.empty()) return;
    const std::vector<int>& inputs = routers[port.router].ports;
    const int count = static_cast<int>(inputs.size());
    std::int64_t passedOver = -1;
    for (int turn = 1; turn <= count; ++turn) {
        const int number = (port.lastServed + turn) % count;
        const Port& input = ports[inputs[number]];
        if (input.wants != output) continue;
        if (input.waitingSource != port.order.front()) {
            passedOver = std::max(passedOver, now_ - input.wantsSince);
            continue;
        }
        port.servedInput = inputs[number];
        port.lastServed = number;
        port.order.pop_front();
        ++grants;
        if (passedOver >= 0) ++concessions;
        concession = std::max(concession, passedOver);
        return;
    }
    // It stands idle although packets wait, which is a concession for as long as it lasts.
    if (passedOver >= 0) concession = std::max(concession, std::min(passedOver, now_ - port.freeSince));
}

void Network::startCharacter(Port& port) {
    std::deque<Character>* supply = port.router < 0 ? &port.toSend : nullptr;
    if (port.servedInput >= 0) supply = &ports[port.servedInput].buffer;
    const bool hasCharacter = supply != nullptr && !supply->empty();
    int bits = nullBits;
    port.onWire = {};
    if (static_cast<int>(port.buffer.size()) + port.promised + 8 <= 56) {
        port.onWire.kind = Kind::Fct;
        port.promised += 8;
        bits = 4;
    } else if (hasCharacter && port.credit > 0) {
        port.onWire = supply->front();
        if (port.router < 0) supply->pop_front();
        --port.credit;
        bits = port.onWire.kind == Kind::Data ? 10 : 4;
    } else if (hasCharacter) {
        ++creditStalls;
    }
    port.wireFreeAt = now_ + (bits * port.bitTime);
}

void Network::runUntil(std::int64_t time) {
    for (; now_ < time; now_ += tick) {
        for (Port& port : ports) {
            if (port.peer >= 0 && port.wireFreeAt == now_) finishCharacter(port);
        }
        for (Port& port : ports) port.router < 0 ? takeAtNode(port) : decode(port);
        for (int index = 0; index < static_cast<int>(ports.size()); ++index) arbitrate(index);
        for (Port& port : ports) {
            if (port.peer >= 0 && port.wireFreeAt == now_) startCharacter(port);
        }
    }
}

}  // namespace reference
