#include "raw.hpp"

#include <future>

namespace vtb::test {

live::Response http(const std::string& method, const std::string& url, const std::string& body, live::Headers headers) {
    if (!body.empty()) headers.emplace("content-type", "application/json");
    std::promise<live::Response> done;
    live::Network network;
    network.fetch(live::Url::parse(url), {method, {}, headers, body},
                  [&](const live::Response& response) { done.set_value(response); });
    return done.get_future().get();
}

RawSocket::RawSocket(const std::string& url, const live::Headers& headers) {
    const auto open = [this](const std::shared_ptr<live::Socket>& socket) {
        const std::scoped_lock lock(mutex_);
        socket_ = socket;
    };
    const auto hear = [this](std::string_view bytes, bool binary) {
        const std::scoped_lock lock(mutex_);
        transcript_ += bytes;
        messages_.push_back(binary ? Json{{"type", "binary"}} : Json::parse(bytes));
        return reads_.load();
    };
    const auto close = [this](const std::string& reason) {
        const std::scoped_lock lock(mutex_);
        closure_ = reason;
    };
    network_.connect(live::Url::parse(url), headers, {open, hear, close});
    await([&] { return !closure().empty() || !messages("status").empty(); });
}

Json RawSocket::ask(const std::string& request) {
    send(R"({"id":)" + std::to_string(++lastId_) + "," + request.substr(1));
    Json found;
    await([&] {
        for (const Json& reply : messages("reply")) {
            if (reply.value("id", 0) == lastId_) found = reply;
        }
        return !found.is_null();
    });
    return found;
}

std::vector<Json> RawSocket::messages(const std::string& type) {
    const std::scoped_lock lock(mutex_);
    std::vector<Json> found;
    std::ranges::copy_if(messages_, std::back_inserter(found), [&](const Json& each) { return each["type"] == type; });
    return found;
}

std::string RawSocket::transcript() {
    const std::scoped_lock lock(mutex_);
    return transcript_;
}

std::string RawSocket::closure() {
    const std::scoped_lock lock(mutex_);
    return closure_;
}

void RawSocket::readOn() {
    reads_ = true;
    socket_->resume();
}

Receiver::Receiver(const Handler& handler) {
    const auto take = [this, handler](const live::Request& request, const live::Respond& respond) {
        const live::Response response = handler ? handler(request) : live::Response{204};
        const std::scoped_lock lock(mutex_);
        requests_.push_back(request);
        respond(response);
    };
    url = "http://" + network.listen({.address = {"127.0.0.1", "0"}, .onRequest = take}).text();
}

std::vector<live::Request> Receiver::requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
}

}  // namespace vtb::test
