// Stands in for STAR-System: one device with two links. It returns each packet reversed and each time-code plus one,
// takes two waits to send anything, and fails at the packet DE AD until its channel is opened again.
#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <vector>

namespace {

struct Item {
    int type = 0;
    void* payload = this;
    std::vector<std::uint8_t> data;
    int end = 0;
};

struct Operation {
    Item item;
    int mask = 0;  // 0 if it sends
    std::uint32_t channel = 0;
    int waits = 0;
};

std::mutex mutex;
std::condition_variable arrival;
std::array<std::deque<Item>, 3> returning;
bool failed = false;

void record(std::uint32_t channel, const Item& item) {
    const char* const name = std::getenv("STAR_STAND_IN_LOG");
    std::FILE* const log = name != nullptr ? std::fopen(name, "a") : nullptr;
    if (log == nullptr) return;
    std::fprintf(log, "%u: ", channel);
    for (const std::uint8_t byte : item.data) std::fprintf(log, "%02x", byte);
    std::fputc('\n', log);
    std::fclose(log);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the vendor's
extern "C" {

std::uint32_t* STAR_getDeviceList(std::uint32_t* count) {
    *count = 1;
    return new std::uint32_t(65'536);
}
void STAR_destroyDeviceList(const std::uint32_t* list) {
    delete list;
}
char* STAR_getDeviceName(std::uint32_t /*device*/) {
    return strdup("Brick Mk3");
}
char* STAR_getDeviceSerialNumber(std::uint32_t /*device*/) {
    return strdup("0815");
}
void STAR_destroyString(char* text) {
    std::free(text);
}
std::uint32_t STAR_openChannelToLocalDevice(std::uint32_t device, int direction, std::uint8_t channel, int /*queued*/) {
    const std::scoped_lock lock(mutex);
    failed = false;
    return device == 65'536 && direction == 3 && channel < returning.size() ? 100 + channel : 0;
}
int STAR_closeChannel(std::uint32_t /*channel*/) {
    return 1;
}
void* STAR_createPacket(void* /*address*/, std::uint8_t* data, unsigned length, int end) {
    return new Item{.data = {data, data + length}, .end = end};
}
void* STAR_createTimeCode(std::uint8_t value) {
    return new Item{.type = 1, .data = {value}};
}
void STAR_destroyStreamItem(void* item) {
    delete static_cast<Item*>(item);
}
void* STAR_createTxOperation(void** items, unsigned /*count*/) {
    return new Operation{*static_cast<Item*>(*items)};
}
void* STAR_createRxOperation(int /*count*/, int mask) {
    return new Operation{.mask = mask};
}
int STAR_submitTransferOperation(std::uint32_t channel, void* operation) {
    static_cast<Operation*>(operation)->channel = channel - 100;
    return 1;
}

int STAR_waitOnTransferOperationCompletion(void* given, int milliseconds) {
    Operation& operation = *static_cast<Operation*>(given);
    std::deque<Item>& queue = returning.at(operation.channel);
    std::unique_lock lock(mutex);
    if (operation.mask != 0) {
        arrival.wait_for(lock, std::chrono::milliseconds(milliseconds), [&] { return failed || !queue.empty(); });
        if (failed || queue.empty()) return failed ? 4 : 1;
        operation.item = queue.front();
        operation.item.payload = &operation.item;
        queue.pop_front();
        return operation.mask == (operation.item.type == 0 ? 1 : 4) ? 2 : 4;
    }
    if (++operation.waits == 1) return 1;
    record(operation.channel, operation.item);
    failed = failed || operation.item.data == std::vector<std::uint8_t>{0xDE, 0xAD};
    std::ranges::reverse(operation.item.data);
    if (operation.item.type == 1) ++operation.item.data[0];
    if (!failed) queue.push_back(operation.item);
    arrival.notify_all();
    return failed ? 4 : 2;
}

void* STAR_getTransferItem(void* operation, unsigned /*index*/) {
    return &static_cast<Operation*>(operation)->item;
}
int STAR_cancelTransferOperation(void* /*operation*/) {
    return 1;
}
int STAR_disposeTransferOperation(void* operation) {
    delete static_cast<Operation*>(operation);
    return 1;
}
std::uint8_t* STAR_getPacketData(void* packet, unsigned* length) {
    const std::vector<std::uint8_t>& data = static_cast<Item*>(packet)->data;
    *length = static_cast<unsigned>(data.size());
    return static_cast<std::uint8_t*>(std::memcpy(std::malloc(data.size()), data.data(), data.size()));
}
void STAR_destroyPacketData(std::uint8_t* data) {
    std::free(data);
}
int STAR_getPacketEOP(void* packet) {
    return static_cast<Item*>(packet)->end;
}
std::uint8_t STAR_getTimeCodeValue(void* code) {
    return static_cast<Item*>(code)->data[0];
}
}
// NOLINTEND(readability-identifier-naming)
