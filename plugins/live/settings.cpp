#include "settings.hpp"

#include <vtb/text.hpp>

#include <algorithm>

namespace vtb::live {
namespace {

struct Option {
    std::string_view usage;
    std::string_view help;
    void (*take)(Settings& settings, const std::string& text);
};

std::vector<std::string_view> listIn(const std::string& text) {
    return split(text, ", \t");
}

Duration spanIn(const std::string& text) {
    const Duration span = parseDuration(text);
    if (span <= Duration() || span > Duration{3'600'000'000'000}) throw Error("give a time above 0, and up to 1 h");
    return span;
}

const std::string& filled(const std::string& text) {
    if (trim(text).empty()) throw Error("it is empty");
    return text;
}

template <Rank Holder>
void takeToken(Settings& settings, const std::string& text) {
    settings.tokens.at(static_cast<std::size_t>(Holder)) = trim(filled(text));
}

constexpr std::array options{
    Option{"--paused", "A served run waits at the start", [](Settings& s, const std::string&) { s.paused = true; }},
    Option{"--stay", "A served run waits at its stop time", [](Settings& s, const std::string&) { s.stays = true; }},
    Option{"--run-ahead T", "A served run goes ahead of its display by up to this",
           [](Settings& s, const std::string& text) { s.ahead = spanIn(text); }},
    Option{"--token TEXT", "What an instructor must show; by default VTB_TOKEN", &takeToken<Rank::Instructor>},
    Option{"--trainee-token TEXT", "What a trainee must show; by default VTB_TRAINEE_TOKEN", &takeToken<Rank::Trainee>},
    Option{"--viewer-token TEXT", "What a viewer must show; by default VTB_VIEWER_TOKEN", &takeToken<Rank::Viewer>},
    Option{"--read-only", "No client may change the run", [](Settings& s, const std::string&) { s.readOnly = true; }},
    Option{"--tls-cert PEM", "Serve over TLS, with this certificate chain",
           [](Settings& s, const std::string& text) { s.certificate = filled(text); }},
    Option{"--tls-key PEM", "Its private key, if that is in another file",
           [](Settings& s, const std::string& text) { s.key = filled(text); }},
    Option{"--allow-hosts LIST", "Further names by which clients may call this server",
           [](Settings& s, const std::string& text) {
               for (const std::string_view host : listIn(text)) s.hosts.push_back(Authority::parse(host).host);
           }},
    Option{"--allow-origins LIST", "Other sites whose pages may connect",
           [](Settings& s, const std::string& text) {
               for (const std::string_view site : listIn(text)) s.origins.push_back(Url::parse(site).origin());
           }},
    Option{"--notify-hosts LIST", "Where NGSI-LD notifications may go, as HOST or HOST:PORT; by default loopback",
           [](Settings& s, const std::string& text) {
               for (const std::string_view host : listIn(filled(text))) s.notifyHosts.push_back(Authority::parse(host));
           }},
    Option{"--start-points FOLDER", "Snapshots from which an instructor may start",
           [](Settings& s, const std::string& text) { s.startPoints = filled(text); }},
    Option{"--training-report FILE", "Write the clients' actions beside alarms and failed checks, as HTML",
           [](Settings& s, const std::string& text) { s.reportFile = text; }},
    Option{"--mirror URL", "Mirror a served model into this NGSI-LD broker",
           [](Settings& s, const std::string& text) { s.broker = Url::parse(trim(text)); }},
    Option{"--mirror-nodes LIST", "Only these nodes, with all under them",
           [](Settings& s, const std::string& text) {
               for (const std::string_view path : split(text, ",")) s.mirrored.emplace_back(path);
           }},
    Option{"--mirror-every T", "Real time between batches; 100 ms by default",
           [](Settings& s, const std::string& text) { s.mirrorEvery = spanIn(text); }},
    Option{"--mirror-back URL", "This server as the broker reaches it; by default the served address",
           [](Settings& s, const std::string& text) { s.mirrorBack = Url::parse(trim(text)); }},
};

std::string nameIn(std::string_view usage) {
    return std::string(usage.substr(0, usage.find(' ')));
}

void takeAddress(Settings& settings, const std::string& given) {
    std::string text(trim(given));
    if (!text.empty() && std::ranges::all_of(text, isDigit)) text.insert(0, ":");
    settings.address = Authority::parse(text);
    if (settings.address.port.empty()) throw Error("'" + text + "' has no port; write HOST:PORT, or 0 for a free one");
    if (settings.address.host.empty()) settings.address.host = "127.0.0.1";
}

void refuseContradictions(const Settings& settings) {
    if (!settings.address.isLoopback() && !settings.hasTokens()) {
        throw Error({"--serve"}, "other machines can reach " + settings.address.host +
                                     ", so it needs a token; give --token, or set VTB_TOKEN");
    }
    for (const std::string& token : settings.tokens) {
        if (!token.empty() && std::ranges::count(settings.tokens, token) > 1)
            throw Error({"--token"}, "each role needs a token of its own");
    }
    if (settings.certificate.empty() && !settings.key.empty()) throw Error("--tls-key needs --tls-cert");
    if (settings.broker && settings.ahead > Duration())
        throw Error("--mirror cannot go with --run-ahead, whose future may be taken back");
}

}  // namespace

Settings Settings::read(const RunRequest& request) {
    Settings settings;
    takeAddress(settings, "0");
    const std::array variables{"VTB_VIEWER_TOKEN", "VTB_TRAINEE_TOKEN", "VTB_TOKEN"};
    for (std::size_t i = 0; i < variables.size(); ++i) {
        if (const char* const token = std::getenv(variables.at(i))) settings.tokens.at(i) = trim(token);
    }
    for (const auto& [name, text] : request.options) {
        try {
            const auto* const option =
                std::ranges::find(options, name, [](const Option& each) { return nameIn(each.usage); });
            if (option != options.end()) option->take(settings, text);
            if (name == "--serve") takeAddress(settings, text);
        } catch (const Error& error) {
            throw Error({name}, error.what());
        }
    }
    for (const std::string rival : {"--verify", "--distributed", "--partition"}) {
        if (request.option(rival)) throw Error("--serve cannot go with " + rival);
    }
    refuseContradictions(settings);
    if (settings.key.empty()) settings.key = settings.certificate;
    return settings;
}

void Settings::provideOptions(Plugin& plugin) {
    for (const Option& option : options) {
        const auto attach = [name = nameIn(option.usage)](Simulation&, const RunRequest& request, const std::string&) {
            if (!request.option("--serve")) throw Error(name + " needs --serve");
            return std::unique_ptr<RunAttachment>();
        };
        plugin.provide(option.usage, RunOption{std::string(option.help), attach});
    }
}

}  // namespace vtb::live
