//! The well-known services, and how each differs.

pub const OPENAI_URL: &str = "https://api.openai.com/v1";
pub const FALLBACK_MODEL: &str = "gpt-4o-mini";

pub struct Service {
    host: &'static str,
    /// Whether it reads the request field `thinking`. The others refuse or ignore it.
    pub takes_thinking: bool,
    /// Whether it demands earlier reasoning back in a request that has tools.
    pub demands_reasoning: bool,
}

const fn plain(host: &'static str) -> Service {
    Service { host, takes_thinking: false, demands_reasoning: false }
}

const fn thinking(host: &'static str) -> Service {
    Service { host, takes_thinking: true, demands_reasoning: true }
}

// Azure is absent on purpose: anyone can register a host there, so its names prove nothing.
const SERVICES: &[Service] = &[
    plain("api.openai.com"),
    plain("api.anthropic.com"),
    plain("api.groq.com"),
    plain("api.mistral.ai"),
    plain("api.siliconflow.cn"),
    plain("api.x.ai"),
    plain("dashscope.aliyuncs.com"),
    plain("dashscope-intl.aliyuncs.com"),
    plain("generativelanguage.googleapis.com"),
    plain("openrouter.ai"),
    thinking("api.deepseek.com"),
    thinking("api.moonshot.ai"),
    thinking("api.moonshot.cn"),
    thinking("api.z.ai"),
    thinking("open.bigmodel.cn"),
];

pub fn find(host: &str) -> Option<&'static Service> {
    SERVICES.iter().find(|service| service.host == host)
}
