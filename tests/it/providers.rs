//! Presets, and the way to a service: keys, URLs, TLS, proxies and redirects.

use crate::support::tls::{FAR_HOST, Front};
use crate::support::world::{KEY, run};
use crate::support::*;

#[test]
fn a_preset_needs_only_its_key_variable() {
    let world = World::new();
    for (preset, variable, host) in [
        ("openai", "OPENAI_API_KEY", "api.openai.com"),
        ("anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com"),
        ("gemini", "GEMINI_API_KEY", "generativelanguage.googleapis.com"),
        ("openrouter", "OPENROUTER_API_KEY", "openrouter.ai"),
        ("DeepSeek", "DEEPSEEK_API_KEY", "api.deepseek.com"),
        ("moonshot", "MOONSHOT_API_KEY", "api.moonshot.ai"),
        ("glm", "ZAI_API_KEY", "api.z.ai"),
        ("dashscope", "DASHSCOPE_API_KEY", "dashscope.aliyuncs.com"),
        ("dashscope-intl", "DASHSCOPE_API_KEY", "dashscope-intl.aliyuncs.com"),
        ("siliconflow-intl", "SILICONFLOW_API_KEY", "api.siliconflow.com"),
        ("groq", "GROQ_API_KEY", "api.groq.com"),
        ("mistral", "MISTRAL_API_KEY", "api.mistral.ai"),
    ] {
        // `context` sends nothing.
        world.xchat(&format!("context -p {preset}")).exits(0).says(&format!("go to {host}."));
        let ask = || {
            world.command(&format!(
                "-p {preset} --base-url {} ask wombat-own-key",
                world.server.url()
            ))
        };
        run(ask().env_remove(variable)).exits(1).says(variable);
        run(ask().env(variable, "wombat-own-key")).exits(0);
        assert_has(&world.server.last().head, "authorization: bearer wombat-own-key");
    }
    assert_lacks(&world.everything_kept(), "wombat-own-key");
    world.xchat("-p deepsek ask hi").exits(1).says("Did you mean `deepseek`?");
}

#[test]
fn azure_takes_both_url_styles_and_its_own_header() {
    let world = World::new();
    let head = |arguments: &str| {
        let mut ask = world.command(arguments);
        ask.env("AZURE_OPENAI_ENDPOINT", world.server.url().replace("v1", ""))
            .env("AZURE_OPENAI_API_KEY", "azure-key");
        run(ask.env("AZURE_OPENAI_DEPLOYMENT", "mine")).exits(0);
        let head = world.server.last().head;
        assert!(head.contains("api-key: azure-key") && !head.contains("authorization"), "{head}");
        head
    };
    assert!(head("-p azure ask hi").starts_with("post /openai/v1/chat/completions "));
    assert_eq!(world.server.last().body["model"], "mine");
    let dated = head("-p azure-dated --model yours ask hi");
    assert!(
        dated.starts_with("post /openai/deployments/yours/chat/completions?api-version=20"),
        "{dated}"
    );
    world.xchat("-p azure ask hi").exits(1).says("AZURE_OPENAI_ENDPOINT");
}

/// A port that stays ours, and on which nothing listens.
pub fn closed_port() -> u16 {
    let socket = Box::leak(Box::new(tokio::net::TcpSocket::new_v4().unwrap()));
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket.local_addr().unwrap().port()
}

#[test]
fn a_local_server_gives_its_first_model_and_gets_no_one_elses_key() {
    let world = World::new();
    let ask = |port: u16| {
        run(world.command("-p ollama ask hi").env("OLLAMA_HOST", format!("0.0.0.0:{port}")))
    };
    ask(world.server.port).exits(1).says("has no model");
    world.server.offer_models(&["nomic-embed-text", "first:7b", "second"]);
    ask(world.server.port).exits(0);
    assert_eq!(world.server.last().body["model"], "first:7b");
    assert_lacks(&world.server.last().head, KEY);
    ask(closed_port()).exits(1).says("`ollama serve` starts it");
}

#[test]
fn tls_needs_an_authority_that_is_trusted() {
    let world = World::new();
    let front = Front::start(world.server.port);
    world.write("ca.pem", &front.authority);
    world.write("other.pem", Front::start(world.server.port).authority);
    let ask = |store: &str| {
        run(world
            .command(&format!("--base-url https://127.0.0.1:{}/v1 ask hi", front.port))
            .env("SSL_CERT_FILE", store))
    };
    ask("other.pem").exits(1).says("certificate").says("ca_file");
    assert!(world.server.requests().is_empty());
    ask("ca.pem").exits(0);
    world.configure("[default]\nca_file = ca.pem\n");
    assert_eq!(ask("other.pem").exits(0).stdout, "re: hi\n");
    world.write("ca.pem", "no certificate");
    ask("other.pem").exits(1).says("ca.pem holds no certificate");
}

#[test]
fn a_proxy_carries_all_but_loopback() {
    let world = World::new();
    let front = Front::start(world.server.port);
    world.write("ca.pem", &front.authority);
    let ask = |url: &str, variable: &str, proxy: String| {
        let mut command = world.command(&format!("--base-url {url} ask hi"));
        run(command.env(variable, proxy).env("SSL_CERT_FILE", "ca.pem")).exits(0);
        world.server.last().head
    };
    let (plain, secure) = (format!("http://{FAR_HOST}/v1"), format!("https://{FAR_HOST}/v1"));
    assert!(
        ask(&plain, "http_proxy", format!("http://127.0.0.1:{}", world.server.port))
            .starts_with(&format!("post {plain}/"))
    );
    assert_has(&ask(&plain, "ALL_PROXY", format!("https://127.0.0.1:{}", front.port)), &plain);
    assert_has(
        &ask(&secure, "HTTPS_PROXY", format!("http://127.0.0.1:{}", front.proxy_port)),
        &format!("host: {FAR_HOST}"),
    );
    assert!(
        ask(&world.server.url(), "ALL_PROXY", format!("http://127.0.0.1:{}", closed_port()))
            .starts_with("post /v1/")
    );
}

#[test]
fn a_key_follows_no_redirect_to_another_host() {
    let (world, other) = (World::new(), World::new());
    let moved = |to: &str| {
        Reply::Http(format!(
            "HTTP/1.1 307 X\r\nLocation: {to}/chat/completions\r\nConnection: close\r\n\r\n"
        ))
    };
    world.server.script([moved("/v2"), Reply::Echo, moved(&other.server.url())]);
    world.xchat("ask hi").exits(0);
    assert!(world.server.last().head.starts_with("post /v2/"));
    world.xchat("ask hi").exits(1).says("redirects to another address");
    assert!(other.server.requests().is_empty());
}

#[test]
fn a_retired_default_gives_way_and_a_chosen_model_does_not() {
    let world = World::new();
    let mut offered = Vec::from_iter((0..45).map(|n| format!("other-{n}")));
    offered.push("openai/gpt-oss-20b".into());
    world.server.offer_models(&Vec::from_iter(offered.iter().map(String::as_str)));
    let gone = r#"{"error": {"message": "It is out of service.", "code": "model_decommissioned"}}"#;
    world.server.script([400; 2].map(|status| Reply::Status(status, gone.into())));
    let ask = |flags: &str| {
        let arguments = format!("-p groq --base-url {} {flags} ask hi", world.server.url());
        run(world.command(&arguments).env("GROQ_API_KEY", "wombat-own-key"))
    };
    ask("--model openai/gpt-oss-120b").exits(1).says("--model chooses one of: openai/gpt-oss-20b");
    ask("").exits(0).says("openai/gpt-oss-120b is no longer on offer");
    assert_lacks(&ask("").exits(0).stderr, "no longer");
    let models = world.server.requests().into_iter().map(|it| it.body["model"].to_string());
    assert_eq!(
        models.map(|it| it.contains("-20b")).collect::<Vec<_>>(),
        [false, false, true, true]
    );
}

#[test]
fn a_wrong_key_names_the_other_region() {
    let world = World::new();
    world.server.script([Reply::error(401, "no")]);
    let mut ask = world.command(&format!("-p dashscope --base-url {} ask hi", world.server.url()));
    run(ask.env("DASHSCOPE_API_KEY", "wombat-own-key")).exits(1).says("-p dashscope-intl");
}

#[test]
fn a_servers_own_certificate_is_trusted_for_its_name_and_time() {
    for (common_name, other_name, year, is_trusted) in [
        ("localhost", None, 4000, true),
        ("wombat", Some("localhost"), 4000, true),
        ("wombat", None, 4000, false),
        ("localhost", Some("wombat"), 4000, false),
        ("localhost", None, 2001, false),
    ] {
        let world = World::new();
        let front = Front::self_signed(world.server.port, common_name, other_name, year);
        world.write("own.pem", &front.authority);
        world.configure("[default]\nca_file = own.pem\n");
        let ask = format!("--base-url https://localhost:{}/v1 ask hi", front.port);
        world.xchat(&ask).exits(i32::from(!is_trusted));
        world.write("own.pem", Front::self_signed(0, "localhost", None, 4000).authority);
        world.xchat(&ask).exits(1).says("certificate");
    }
}
