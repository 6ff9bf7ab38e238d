#include "connection.hpp"

#include "limits.hpp"
#include "stream.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include <deque>

namespace vtb::live {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Step = std::function<void(Failure)>;

Headers headersOf(const http::fields& fields) {
    Headers headers;
    for (const auto& field : fields) {
        std::string& value = headers[lowerCase(std::string(field.name_string()))];
        value += (value.empty() ? "" : ", ") + std::string(field.value());
    }
    return headers;
}

/// An HTTP message as bytes, which spares compiling Beast's serializers.
std::string messageOf(std::string firstLine, const Headers& headers, std::string_view body) {
    std::string text = std::move(firstLine) + "\r\n";
    for (const auto& [name, value] : headers) {
        if (value.find_first_of("\r\n") == std::string::npos) text.append(name).append(": ").append(value) += "\r\n";
    }
    return text.append("\r\n").append(body);
}

class Connection final : public Socket, public std::enable_shared_from_this<Connection> {
public:
    explicit Connection(Transport transport)
        : web_(std::move(transport.socket), transport.tls), timer_(web_.get_executor()), counts_(*transport.counts) {
        ++counts_.connections;
    }
    ~Connection() override {
        --counts_.connections;
        markBusy(false);
    }

    void serve(const Listening& listening) {
        listening_ = &listening;
        expireAfter(limits::silence);
        stream().shakeHands(asio::ssl::stream_base::server, [self = shared_from_this()](Failure failure) {
            if (!failure) self->readRequest();
        });
    }

    void fetch(const Url& url, Request request, const Respond& done) {
        request.headers.emplace("host", url.authority.text());
        request.headers["connection"] = "close";
        request.headers["content-length"] = std::to_string(request.body.size());
        out_ = messageOf(fmt::format("{} {} HTTP/1.1", request.method, url.target), request.headers, request.body);
        const auto finish = [self = shared_from_this(), done](Failure failure) {
            if (failure) return done({0, {}, self->reasonFor(failure)});
            auto message = self->response_.release();
            done({static_cast<int>(message.result_int()), headersOf(message), std::move(message.body())});
        };
        response_.body_limit(limits::answerBytes);
        dial(url, [this, finish](Failure failure) {
            if (failure) return finish(failure);
            writeOut([this, finish](Failure unsent) {
                if (unsent) return finish(unsent);
                http::async_read(stream(), in_, response_, [finish](Failure unread, std::size_t) { finish(unread); });
            });
        });
    }

    void connect(const Url& url, const Headers& headers, SocketEvents events) {
        events_ = std::move(events);
        web_.read_message_max(limits::answerBytes);
        web_.set_option(websocket::stream_base::decorator([headers](websocket::request_type& request) {
            for (const auto& [name, value] : headers) request.set(name, value);
        }));
        dial(url, [self = shared_from_this(), url](Failure failure) {
            if (failure) return self->end(self->reasonFor(failure));
            const auto answer = std::make_shared<websocket::response_type>();
            self->web_.async_handshake(*answer, url.authority.text(), url.target, [self, answer](Failure refusal) {
                if (!refusal) return self->open();
                self->end(answer->body().empty() ? self->reasonFor(refusal) : std::string(trim(answer->body())));
            });
        });
    }

    void send(std::shared_ptr<Parcel> parcel) override {
        if (ended_) return;
        const bool overflows = backlog_.fetch_add(parcel->weight + overhead) > limits::backlogBytes;
        onOwnThread([this, overflows, sent = std::move(parcel)] {
            if (overflows) end("it has fallen too far behind");
            if (ended_) return;
            queue_.push_back(sent);
            if (queue_.size() == 1) writeNext();
        });
    }
    bool isIdle() const override { return backlog_ == 0; }
    void resume() override {
        onOwnThread([this] {
            if (std::exchange(halted_, false)) readMessage();
        });
    }
    void close() override {
        onOwnThread([this] {
            if (ended_ || std::exchange(closing_, true)) return;
            markBusy(true);
            if (queue_.empty()) writeNext();
        });
    }

private:
    static constexpr std::size_t overhead = 128;

    Stream& stream() { return web_.next_layer(); }
    std::string reasonFor(Failure failure) const { return expired_ ? "it did not answer in time" : failure.message(); }

    void markBusy(bool busy) {
        if (std::exchange(busy_, busy) != busy) counts_.busy += busy ? 1 : -1;
    }

    void onOwnThread(std::function<void()> task) {
        asio::post(web_.get_executor(), [self = shared_from_this(), call = std::move(task)] { call(); });
    }

    void expireAfter(std::chrono::seconds time) {
        timer_.expires_after(time);
        timer_.async_wait([weak = weak_from_this()](Failure cancelled) {
            const auto self = weak.lock();
            if (cancelled || !self) return;
            self->expired_ = true;
            self->stream().close();
        });
    }

    void dial(const Url& url, const Step& done) {
        expireAfter(limits::fetching);
        if (SSL* const tls = stream().tls()) {
            SSL_set1_host(tls, url.authority.host.c_str());
            std::string name = url.authority.host;
            if (!url.authority.isNumeric())
                SSL_ctrl(tls, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
        }
        const auto resolver = std::make_shared<Tcp::resolver>(web_.get_executor());
        const auto connected = [this, done](Failure failure, const Tcp::endpoint&) {
            failure ? done(failure) : stream().shakeHands(asio::ssl::stream_base::client, done);
        };
        resolver->async_resolve(url.authority.host, url.authority.port, Tcp::resolver::numeric_service,
                                [this, resolver, connected](Failure failure, const Tcp::resolver::results_type& found) {
                                    if (failure || expired_)
                                        return connected(failure ? failure : asio::error::timed_out, {});
                                    asio::async_connect(stream().socket(), found, connected);
                                });
    }

    void writeOut(const Step& done) {
        asio::async_write(stream(), asio::buffer(out_), [done](Failure failure, std::size_t) { done(failure); });
    }

    void readRequest() {
        expireAfter(limits::silence);
        request_.emplace();
        request_->header_limit(limits::headerBytes);
        request_->body_limit(limits::requestBytes);
        http::async_read_header(stream(), in_, *request_, [self = shared_from_this()](Failure failure, std::size_t) {
            if (failure) return self->takeRequest(failure);
            if (self->request_->get()[http::field::expect].empty()) return self->readBody();
            self->out_ = "HTTP/1.1 100 Continue\r\n\r\n";
            self->writeOut([self](Failure) { self->readBody(); });
        });
    }

    void readBody() {
        if (request_->is_done()) return takeRequest({});
        constexpr std::size_t chunk = 64 << 10;
        in_.reserve(chunk);  // Beast reads no more at once than there is room for
        http::async_read(stream(), in_, *request_,
                         [self = shared_from_this()](Failure failure, std::size_t) { self->takeRequest(failure); });
    }

    void takeRequest(Failure failure) {
        if (failure == http::error::body_limit)
            return respond({413, {}, fmt::format("a request may have {} bytes\n", limits::requestBytes)}, false);
        if (failure == http::error::header_limit) return respond({431, {}, "the header is too long\n"}, false);
        if (failure == http::error::end_of_stream || expired_) return;
        if (failure) return respond({400, {}, "this is no HTTP request\n"}, false);
        timer_.cancel();
        auto& message = request_->get();
        const Request request{std::string(message.method_string()), std::string(message.target()), headersOf(message),
                              std::move(message.body())};
        if (websocket::is_upgrade(message)) return upgrade(request);
        listening_->onRequest(request, [self = shared_from_this(), stays = message.keep_alive()](Response response) {
            self->onOwnThread([self, stays, held = std::make_shared<Response>(std::move(response))] {
                self->respond(std::move(*held), stays);
            });
        });
    }

    void respond(Response response, bool stays) {
        if (response.status != 204) response.headers["content-length"] = std::to_string(response.body.size());
        if (!response.body.empty()) response.headers.emplace("content-type", "text/plain; charset=utf-8");
        if (!stays) response.headers["connection"] = "close";
        response.headers["x-content-type-options"] = "nosniff";
        if (request_->get().method() == http::verb::head) response.body.clear();
        const std::string reason(http::obsolete_reason(static_cast<http::status>(response.status)));
        out_ = messageOf(fmt::format("HTTP/1.1 {} {}", response.status, reason), response.headers, response.body);
        expireAfter(limits::silence);
        markBusy(true);
        writeOut([self = shared_from_this(), stays](Failure failure) {
            self->markBusy(false);
            if (failure) return;
            if (stays) return self->readRequest();
            self->stream().socket().shutdown(Tcp::socket::shutdown_send, failure);  // NOLINT(*-return-value, cert-*)
            self->drain();
        });
    }

    /// Closing a socket with unread input would reset it, and the peer could lose the response.
    void drain() {
        out_.resize(limits::headerBytes);
        stream().socket().async_read_some(asio::buffer(out_),
                                          [self = shared_from_this()](Failure failure, std::size_t) {
                                              if (!failure) self->drain();
                                          });
    }

    void upgrade(const Request& request) {
        Response verdict = listening_->onUpgrade(request, events_);
        if (verdict.status != 101) return respond(std::move(verdict), false);
        expireAfter(limits::silence);
        web_.read_message_max(limits::requestBytes);
        web_.async_accept(request_->get(), [self = shared_from_this()](Failure failure) {
            failure ? self->end(failure.message()) : self->open();
        });
    }

    void open() {
        timer_.cancel();
        web_.set_option(websocket::stream_base::timeout{limits::silence, limits::silence, true});
        web_.auto_fragment(false);
        in_.clear();
        events_.onOpen(shared_from_this());
        readMessage();
    }

    void readMessage() {
        if (ended_) return;
        web_.async_read(in_, [self = shared_from_this()](Failure failure, std::size_t) {
            if (failure == websocket::error::closed) return self->end("the other side has closed the connection");
            if (failure || self->ended_) return self->end(failure.message());
            const std::string_view bytes(static_cast<const char*>(self->in_.data().data()), self->in_.size());
            self->halted_ = !self->events_.onMessage(bytes, self->web_.got_binary());
            self->in_.clear();
            if (!self->halted_) self->readMessage();
        });
    }

    void writeNext() {
        if (queue_.empty()) {
            if (!closing_) return;
            web_.async_close(websocket::close_code::normal,
                             [self = shared_from_this()](Failure) { self->end("closed"); });
            return;
        }
        Parcel& parcel = *queue_.front();
        if (parcel.make) parcel.bytes = std::exchange(parcel.make, {})();
        web_.binary(parcel.binary);
        web_.async_write(asio::buffer(parcel.bytes), [self = shared_from_this()](Failure failure, std::size_t) {
            if (failure) return self->end(failure.message());
            self->backlog_ -= self->queue_.front()->weight + overhead;
            self->queue_.pop_front();
            self->writeNext();
        });
    }

    void end(const std::string& reason) {
        if (ended_.exchange(true)) return;
        stream().close();
        markBusy(false);
        web_.set_option(
            websocket::stream_base::timeout{websocket::stream_base::none(), websocket::stream_base::none(), false});
        std::exchange(events_, {}).onClose(reason);
    }

    websocket::stream<Stream, false> web_;
    asio::steady_timer timer_;
    Counts& counts_;
    const Listening* listening_ = nullptr;
    boost::beast::flat_buffer in_;
    std::string out_;
    std::optional<http::request_parser<http::string_body>> request_;
    http::response_parser<http::string_body> response_;
    SocketEvents events_;
    std::deque<std::shared_ptr<Parcel>> queue_;
    std::atomic<std::size_t> backlog_ = 0;
    std::atomic<bool> ended_ = false;
    bool expired_ = false;
    bool halted_ = false;
    bool closing_ = false;
    bool busy_ = false;
};

}  // namespace

void serveOver(Transport transport, const Listening& listening) {
    std::make_shared<Connection>(std::move(transport))->serve(listening);
}

void fetchOver(Transport transport, const Url& url, Request request, const Respond& done) {
    std::make_shared<Connection>(std::move(transport))->fetch(url, std::move(request), done);
}

void connectOver(Transport transport, const Url& url, const Headers& headers, SocketEvents events) {
    std::make_shared<Connection>(std::move(transport))->connect(url, headers, std::move(events));
}

}  // namespace vtb::live
