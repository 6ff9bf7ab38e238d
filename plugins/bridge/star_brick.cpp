#include "spacewire_session.hpp"
#include "star_api.hpp"

#include <vtb/text.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

namespace vtb::bridge {
namespace {

using namespace std::chrono_literals;

/// The library's calls block, so each direction has a thread, and time-codes, which come on channel 0, another.
class Brick final : public SpaceWireSession {
public:
    Brick(Site site, const SpaceWireOptions& options)
        : SpaceWireSession(std::move(site)), options_(options), api_(options.library) {}

    void open() override {
        openChannels();
        thread_ = std::thread(&Brick::work, this);
    }

    bool close() override {
        if (!thread_.joinable()) return true;
        std::unique_lock lock(mutex_);
        const auto isDone = [this] { return outgoing_.empty() || !isUp(); };
        if (!changed_.wait_for(lock, 1s, isDone)) {
            countDrops(outgoing_.size() - 1);
            outgoing_.resize(1);  // that one is on its way
        }
        const bool hadPeer = isUp();
        for (const Bytes& packet : options_.safe) outgoing_.push_back({{packet}});
        changed_.notify_all();
        const bool isSafe = options_.safe.empty() || !hadPeer || (changed_.wait_for(lock, 2s, isDone) && isUp());
        closing_ = true;
        changed_.notify_all();
        lock.unlock();
        thread_.join();
        return isSafe;
    }

    void send(const spacewire::Packet& packet) override { enqueue({packet}); }
    void sendTimeCode(std::uint8_t code) override { enqueue({{}, code}); }

private:
    static constexpr int waitMilliseconds = 50;
    static constexpr std::size_t mostOutgoing = 65'536;

    struct Outgoing {
        spacewire::Packet packet;
        std::optional<std::uint8_t> code;
    };

    void take(std::string_view /*bytes*/) override {}
    bool goesOn() const { return !closing_ && !broken_; }

    void enqueue(Outgoing item) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, 10s, [this] { return outgoing_.size() < mostOutgoing; })) broken_ = true;
        isUp() && !broken_ ? outgoing_.push_back(std::move(item)) : countDrops(1);
        changed_.notify_all();
    }

    std::string takeString(char* text) const {
        std::string copy = text != nullptr ? text : "";
        if (text != nullptr) api_.destroyString(text);
        return copy;
    }

    std::uint32_t findDevice() {
        const std::string& wanted = site().channel.path;
        std::uint32_t count = 0;
        std::uint32_t* const list = api_.getDeviceList(&count);
        const std::vector<std::uint32_t> devices(list, list + (list != nullptr ? count : 0));
        if (list != nullptr) api_.destroyDeviceList(list);
        std::vector<std::string> present;
        for (const std::uint32_t device : devices) {
            const std::string name = takeString(api_.getDeviceName(device));
            const std::string serial = takeString(api_.getDeviceSerialNumber(device));
            if (wanted == "any" || wanted == name || wanted == serial) return device;
            present.push_back(fmt::format("'{}' with the serial number {}", name, serial));
        }
        throw Error(fmt::format(
            "there is no STAR-Dundee device '{}'; {}", wanted,
            present.empty() ? "plug it in, and load its driver" : "give 'any', or one of: " + join(present, ", ")));
    }

    void openChannels() {
        const std::uint32_t device = findDevice();
        const auto link = static_cast<std::uint8_t>(std::max(options_.link, 1));
        data_ = api_.openChannelToLocalDevice(device, StarApi::bothWays, link, 1);
        if (data_ == 0) {
            throw Error(
                fmt::format("cannot open link {} of the STAR-Dundee device '{}'; end the program that has it, or "
                            "choose another 'link'",
                            link, site().channel.path));
        }
        codes_ = api_.openChannelToLocalDevice(device, StarApi::bothWays, 0, 1);  // another bridge may have it
        broken_ = false;
        showLink(true);
        site().inlet.post();
    }

    void work() {
        while (!broken_) {
            {
                const std::jthread sender(&Brick::transmitAll, this);
                const std::jthread listener([this] { codes_ != 0 ? receiveAll(codes_, StarApi::timeCodes) : void(); });
                receiveAll(data_, StarApi::packets);
            }
            api_.closeChannel(data_);
            if (codes_ != 0) api_.closeChannel(codes_);
            std::unique_lock lock(mutex_);
            broken_ = true;
            showLink(false, closing_ ? "" : "the STAR-Dundee device has failed");
            countDrops(std::exchange(outgoing_, {}).size());
            changed_.notify_all();
            while (broken_ && !changed_.wait_for(lock, 200ms, [this] { return closing_.load(); })) {
                try {
                    openChannels();
                } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is not back yet
                }
            }
        }
    }

    /// The operation stays submitted between waits, since one that is cancelled can lose a packet.
    bool perform(std::uint32_t channel, void* operation) {
        int status =
            operation != nullptr && api_.submitTransferOperation(channel, operation) == 1 ? StarApi::started : -1;
        while ((status == StarApi::started || status == 0) && goesOn())
            status = api_.waitOnTransferOperationCompletion(operation, waitMilliseconds);
        if (status == StarApi::complete) return true;
        if (operation != nullptr) api_.cancelTransferOperation(operation);
        const std::scoped_lock lock(mutex_);
        broken_ = true;
        changed_.notify_all();
        return false;
    }

    void receiveAll(std::uint32_t channel, int mask) {
        while (goesOn()) {
            void* const operation = api_.createRxOperation(1, mask);
            const StarApi::Item* const item =
                perform(channel, operation) ? api_.getTransferItem(operation, 0) : nullptr;
            if (item != nullptr && item->payload != nullptr) takeItem(*item);
            if (operation != nullptr) api_.disposeTransferOperation(operation);
            site().inlet.post();
        }
    }

    void takeItem(const StarApi::Item& item) {
        if (item.type == 1) deliverTimeCode(api_.getTimeCodeValue(item.payload));
        if (item.type != 0) return;
        unsigned size = 0;
        std::uint8_t* const data = api_.getPacketData(item.payload, &size);
        if (data == nullptr) return;
        size > options_.longest ? rejectOversized()
                                : deliver({data, data + size}, api_.getPacketEop(item.payload) == StarApi::eop);
        api_.destroyPacketData(data);
    }

    void transmitAll() {
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [this] { return !outgoing_.empty() || !goesOn(); });
            if (!goesOn()) return;
            Outgoing& next = outgoing_.front();  // adding to a deque moves nothing
            lock.unlock();
            const bool done = transmit(next);
            lock.lock();
            if (done) outgoing_.pop_front();
            changed_.notify_all();
        }
    }

    bool transmit(Outgoing& next) {
        if (next.code && codes_ == 0) {
            countDrops(1);
            return true;
        }
        Bytes& data = next.packet.data;
        const int end = next.packet.marker == spacewire::Marker::Eop ? StarApi::eop : StarApi::eep;
        StarApi::Item* item = next.code
                                  ? api_.createTimeCode(*next.code)
                                  : api_.createPacket(nullptr, data.data(), static_cast<unsigned>(data.size()), end);
        void* const operation = item != nullptr ? api_.createTxOperation(&item, 1) : nullptr;
        const bool done = perform(next.code ? codes_ : data_, operation);
        if (operation != nullptr) api_.disposeTransferOperation(operation);
        if (item != nullptr) api_.destroyStreamItem(item);
        return done;
    }

    SpaceWireOptions options_;
    StarApi api_;
    std::uint32_t data_ = 0;
    std::uint32_t codes_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Outgoing> outgoing_;
    std::atomic<bool> closing_ = false;
    std::atomic<bool> broken_ = false;
    std::thread thread_;
};

}  // namespace

StarApi::StarApi(const std::string& file) {
    const std::string name = file.empty() ? "libstar-api.so" : file;
    void* library = dlopen(name.c_str(), RTLD_NOW);
    const std::string reason = library == nullptr ? dlerror() : "";
    if (library == nullptr && file.empty())
        library = dlopen("/usr/local/STAR-Dundee/STAR-System/lib/x86-64/libstar-api.so", RTLD_NOW);
    if (library == nullptr) {
        throw Error(fmt::format(
            "a Brick needs STAR-Dundee's library: {}; install STAR-System, or give the file as 'library'", reason));
    }
    const auto find = [&]<class Function>(Function*& function, const std::string& symbol) {
        function = reinterpret_cast<Function*>(dlsym(library, ("STAR_" + symbol).c_str()));
        if (function == nullptr)
            throw Error(fmt::format("{} lacks STAR_{}; install a newer STAR-System", name, symbol));
    };
    find(getDeviceList, "getDeviceList");
    find(destroyDeviceList, "destroyDeviceList");
    find(getDeviceName, "getDeviceName");
    find(getDeviceSerialNumber, "getDeviceSerialNumber");
    find(destroyString, "destroyString");
    find(openChannelToLocalDevice, "openChannelToLocalDevice");
    find(closeChannel, "closeChannel");
    find(createPacket, "createPacket");
    find(createTimeCode, "createTimeCode");
    find(destroyStreamItem, "destroyStreamItem");
    find(createTxOperation, "createTxOperation");
    find(createRxOperation, "createRxOperation");
    find(submitTransferOperation, "submitTransferOperation");
    find(waitOnTransferOperationCompletion, "waitOnTransferOperationCompletion");
    find(getTransferItem, "getTransferItem");
    find(cancelTransferOperation, "cancelTransferOperation");
    find(disposeTransferOperation, "disposeTransferOperation");
    find(getPacketData, "getPacketData");
    find(destroyPacketData, "destroyPacketData");
    find(getTimeCodeValue, "getTimeCodeValue");
    find(getPacketEop, "getPacketEOP");
}

std::unique_ptr<SpaceWireSession> makeBrick(Site site, const SpaceWireOptions& options) {
    return std::make_unique<Brick>(std::move(site), options);
}

}  // namespace vtb::bridge
