#include "network.hpp"

#include "connection.hpp"
#include "limits.hpp"

#include <vtb/files.hpp>

#include <fmt/core.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <csignal>
#include <optional>
#include <thread>

namespace vtb::live {

struct Network::State {
    asio::ssl::context& clientTls() {
        if (client) return *client;
        client.emplace(asio::ssl::context::tls_client);
        client->set_default_verify_paths();
        client->set_verify_mode(asio::ssl::verify_peer);
        return *client;
    }

    Transport transportTo(const Url& url) {
        return {Tcp::socket(context), url.secure ? &clientTls() : nullptr, &counts};
    }

    void accept() {
        acceptor->async_accept([this](Failure failure, Tcp::socket socket) {
            if (failure) return after(std::chrono::milliseconds(100), [this] { accept(); });  // out of descriptors
            if (counts.connections < limits::connections)
                serveOver({std::move(socket), server ? &*server : nullptr, &counts}, listening);
            accept();
        });
    }

    void after(std::chrono::nanoseconds delay, std::function<void()> task) {
        const auto timer = std::make_shared<asio::steady_timer>(context, delay);
        timer->async_wait([timer, call = std::move(task)](Failure) { call(); });
    }

    void work() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        const auto guard = asio::make_work_guard(context);
        while (!context.stopped()) {
            try {
                context.run();
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only that connection is lost
            }
        }
    }

    Counts counts;
    Listening listening;
    std::optional<asio::ssl::context> server;
    std::optional<asio::ssl::context> client;
    asio::io_context context{1};
    std::optional<Tcp::acceptor> acceptor;
    std::thread thread;
};

Network::Network(const std::string& trusted) : state_(std::make_unique<State>()) {
    try {
        if (!trusted.empty()) state_->clientTls().add_certificate_authority(asio::buffer(readFile(trusted)));
    } catch (const boost::system::system_error&) {
        throw Error({trusted}, "holds no certificate in the PEM format");
    }
    state_->thread = std::thread([this] { state_->work(); });
}

Network::~Network() {
    stop();
}

void Network::stop() {
    if (!state_->thread.joinable()) return;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    const auto calm = std::make_shared<std::function<void(int)>>();
    // What has been posted may post more, so it looks twice.
    *calm = [this, deadline, &again = *calm](int looks) {
        if ((state_->counts.busy == 0 && looks > 0) || std::chrono::steady_clock::now() > deadline)
            return state_->context.stop();
        after(std::chrono::milliseconds(1), [&again, looks] { again(looks + 1); });
    };
    post([calm] { (*calm)(0); });
    state_->thread.join();
    state_->acceptor.reset();
}

Authority Network::listen(Listening listening) {
    State& state = *state_;
    state.listening = std::move(listening);
    const Listening& wanted = state.listening;
    if (!wanted.certificate.empty()) {
        asio::ssl::context& tls = state.server.emplace(asio::ssl::context::tls_server);
        SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
        SSL_CTX_set_default_passwd_cb(tls.native_handle(), [](char*, int, int, void*) { return 0; });
        Failure failure;
        if (tls.use_certificate_chain(asio::buffer(readFile(wanted.certificate)), failure))
            throw Error({wanted.certificate}, "holds no certificate in the PEM format");
        if (tls.use_private_key(asio::buffer(readFile(wanted.key)), asio::ssl::context::pem, failure) ||
            SSL_CTX_check_private_key(tls.native_handle()) != 1)
            throw Error({wanted.key}, "holds no unencrypted PEM key that fits the certificate");
    }
    try {
        const std::string host = wanted.address.host == "localhost" ? "127.0.0.1" : wanted.address.host;
        const Tcp::endpoint place =
            *Tcp::resolver(state.context).resolve(host, wanted.address.port, Tcp::resolver::numeric_service).begin();
        const Tcp::endpoint got = state.acceptor.emplace(state.context, place).local_endpoint();
        post([&state] { state.accept(); });
        return {got.address().to_string(), std::to_string(got.port())};
    } catch (const boost::system::system_error& error) {
        throw Error(fmt::format("cannot listen at {}: {}", wanted.address.text(), error.code().message()));
    }
}

void Network::fetch(const Url& url, Request request, Respond done) {
    post([this, url, sent = std::move(request), call = std::move(done)]() mutable {
        fetchOver(state_->transportTo(url), url, std::move(sent), call);
    });
}

void Network::connect(const Url& url, Headers headers, SocketEvents events) {
    post([this, url, sent = std::move(headers), calls = std::move(events)] {
        connectOver(state_->transportTo(url), url, sent, calls);
    });
}

void Network::post(std::function<void()> task) {
    asio::post(state_->context, std::move(task));
}

void Network::after(std::chrono::nanoseconds delay, std::function<void()> task) {
    state_->after(delay, std::move(task));
}

}  // namespace vtb::live
