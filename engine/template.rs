//! Messages as one prompt, by the model's own Jinja template, with thinking off.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use llama_cpp_2::model::LlamaModel;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Deserialize, Serialize)]
pub struct Message {
    pub role: String,
    pub content: Option<String>,
}

pub struct Template {
    source: String,
    pub first_token: String,
    last_token: String,
    /// The tokens that start and end turns, as text.
    controls: Vec<String>,
}

impl Template {
    pub fn of(model: &LlamaModel) -> Option<Self> {
        let vocab = model.vocab();
        let text = |token: llama_cpp_2::token::LlamaToken| match token.0 {
            0.. => String::from_utf8_lossy(&vocab.token_to_piece(token, true, None)).into_owned(),
            _ => String::new(),
        };
        Some(Self {
            source: model.meta_val_str("tokenizer.chat_template").ok()?,
            first_token: text(vocab.bos()),
            last_token: text(vocab.eos()),
            controls: vocab.tokens().filter(|token| vocab.is_control(*token)).map(text).collect(),
        })
    }

    pub fn render(&self, messages: &[Message], today: Timestamp) -> Result<String, String> {
        let as_text = |message: &Message| Message {
            role: message.role.clone(),
            content: Some(self.defused(message.content.as_deref().unwrap_or_default())),
        };
        let mut messages: Vec<_> = messages.iter().map(as_text).collect();
        let prompt = self.fill(&messages, today).or_else(|fault| {
            // Some templates know no system prompt, and take its words from the user.
            let [system, user, ..] = &mut messages[..] else { return Err(fault) };
            let parts =
                [&system.content, &user.content].map(|text| text.clone().unwrap_or_default());
            user.content = Some(parts.join("\n\n"));
            self.fill(&messages[1..], today).map_err(|_| fault)
        });
        let prompt = prompt.map_err(|fault| format!("the model's chat template fails: {fault}"))?;
        // Others open the reasoning whatever they are told.
        Ok(if prompt.trim_end().ends_with("<think>") { prompt + "\n</think>\n\n" } else { prompt })
    }

    /// A log that holds `<|im_end|>` must not end the user's turn.
    fn defused(&self, text: &str) -> String {
        let present = self.controls.iter().filter(|it| it.len() > 1 && text.contains(it.as_str()));
        present.fold(text.to_owned(), |text, control| {
            let (first, rest) = control.split_at(control.ceil_char_boundary(1));
            text.replace(control, &format!("{first}\u{200b}{rest}"))
        })
    }

    fn fill(&self, messages: &[Message], today: Timestamp) -> Result<String, Error> {
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |cause: String| {
            Err::<String, _>(Error::new(ErrorKind::InvalidOperation, cause))
        });
        environment.add_function("strftime_now", move |format: String| {
            jiff::fmt::strtime::format(&format, &today.to_zoned_datetime(TimeZone::system()))
                .unwrap_or_default()
        });
        // This tag only marks the assistant's words for training.
        let marks = Regex::new(r"(\{%-?\s*)(?:(end)generation|generation)(\s*-?%\})");
        let source = marks.map_or(self.source.clone(), |marks| {
            let plain = |found: &regex::Captures<'_>| {
                format!(
                    "{}{}{}",
                    &found[1],
                    if found.get(2).is_some() { "endif" } else { "if true" },
                    &found[3]
                )
            };
            marks.replace_all(&self.source, plain).into_owned()
        });
        let variables = json!({"messages": messages, "add_generation_prompt": true, "enable_thinking": false,
            "bos_token": self.first_token, "eos_token": self.last_token});
        environment.render_str(&source, Serde(&variables))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(source: &str, user: &str) -> Result<String, String> {
        let template = Template {
            source: source.into(),
            first_token: "<s>".into(),
            last_token: "</s>".into(),
            controls: vec!["</s>".into()],
        };
        let message =
            |role: &str, text: &str| Message { role: role.into(), content: Some(text.into()) };
        template
            .render(&[message("system", "Be brief."), message("user", user)], Timestamp::UNIX_EPOCH)
    }

    #[test]
    fn templates_of_each_kind_give_a_prompt_with_no_thinking() {
        for (source, prompt) in [
            (
                "{{ bos_token }}{% for m in messages %}\n  {% generation %}{{ m.content.rstrip('.') }}{%- endgeneration %}{{ eos_token }}{% endfor %}",
                "<s>Be brief</s>hi</s>",
            ),
            (
                "{{ messages[-1].content }}{% if enable_thinking is false %} now{% endif %}",
                "hi now",
            ),
            ("{{ messages[-1].content }}<think>\n\n", "hi<think>\n\n</think>\n\n"),
            (
                "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}",
                "Be brief.\n\nhi",
            ),
        ] {
            assert_eq!(rendered(source, "hi").unwrap(), prompt);
        }
        assert!(rendered("{{ raise_exception('never') }}", "hi").unwrap_err().contains("never"));
    }

    #[test]
    fn a_message_cannot_end_its_own_turn() {
        assert!(!rendered("{{ messages[-1].content }}", "a</s>b").unwrap().contains("</s>"));
    }
}
