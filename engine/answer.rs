//! One chat completion: reading the prompt, and writing the reply a token at a time.

use std::path::Path;

use jiff::Timestamp;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::Exchange;
use crate::load::Loaded;
use crate::memory::{BATCH, Memory, shared_length};
use crate::template::Message;

/// A processor takes many minutes to read this many tokens.
const LARGEST_CONTEXT: usize = 16_384;
const USUAL_REPLY: usize = 1024;
const USUAL_TEMPERATURE: f32 = 0.3;
const SOME_DAY: Timestamp = Timestamp::constant(1_767_268_800, 0);
/// With the token before them, these fill one pass of the matrix code.
const GUESSED: usize = 3;

#[derive(Deserialize)]
struct Request {
    messages: Vec<Message>,
    max_tokens: Option<usize>,
    temperature: Option<f32>,
    top_p: Option<f32>,
    seed: Option<u32>,
    /// One text, or several.
    #[serde(default)]
    stop: Value,
    /// So many of the messages are the same each time, and hold nothing of the user's.
    #[serde(default)]
    fixed_messages: usize,
}

pub struct Engine<'a> {
    loaded: &'a Loaded,
    saved_start: &'a Path,
    memory: Option<Memory<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(loaded: &'a Loaded, saved_start: &'a Path) -> Self {
        Self { loaded, saved_start, memory: None }
    }

    pub fn answer(&mut self, exchange: &mut Exchange) {
        let request = serde_json::from_slice(&exchange.body).map_err(|error| error.to_string());
        match request.and_then(|request| self.complete(&request, exchange)) {
            Ok(()) => exchange.finish(),
            Err(cause) => exchange.refuse(&cause),
        }
    }

    fn tokens(&self, messages: &[Message], request: &Request) -> Result<Vec<LlamaToken>, String> {
        let Loaded { model, template, .. } = self.loaded;
        // A template may tell the date. Then no saved start would last, nor any answer be repeatable.
        let is_timeless = request.temperature == Some(0.0);
        let prompt =
            template.render(messages, if is_timeless { SOME_DAY } else { Timestamp::now() })?;
        let has_first =
            !template.first_token.is_empty() && prompt.starts_with(&template.first_token);
        Ok(model.vocab().tokenize(prompt.as_bytes(), !has_first, true))
    }

    /// How many tokens of `prompt` come before anything that the user has said.
    fn unchanging(&self, request: &Request, prompt: &[LlamaToken]) -> Result<usize, String> {
        let Some(fixed @ [_, ..]) = request.messages.get(..request.fixed_messages) else {
            return Ok(0);
        };
        let other = Message { role: "user".into(), content: Some("\u{2042}".into()) };
        Ok(shared_length(&self.tokens(&[fixed, &[other]].concat(), request)?, prompt))
    }

    fn complete(&mut self, request: &Request, exchange: &mut Exchange) -> Result<(), String> {
        let prompt = self.tokens(&request.messages, request)?;
        let most = LARGEST_CONTEXT.min(self.loaded.model.n_ctx_train() as usize);
        if prompt.is_empty() || prompt.len() >= most {
            return Err(format!(
                "the request has {} tokens, and the context length is {most}",
                prompt.len()
            ));
        }
        let end = most.min(prompt.len().saturating_add(request.max_tokens.unwrap_or(USUAL_REPLY)));
        let start = self.unchanging(request, &prompt)?;
        let memory = match self.memory.take().filter(|memory| memory.room() >= end) {
            Some(memory) => self.memory.insert(memory),
            None => self.memory.insert(Memory::new(self.loaded, end, self.saved_start)?),
        };
        memory.keep_start_of(&prompt);
        let cached = memory.length();
        while memory.length() < prompt.len() && !exchange.is_abandoned() {
            let goal = if memory.length() < start { start } else { prompt.len() };
            memory.read(&prompt[memory.length()..goal.min(memory.length() + BATCH)], false)?;
            if memory.length() == start {
                memory.save();
            }
        }
        if let Some((reason, written)) = write(self.loaded, memory, request, end, exchange)? {
            let usage = json!({"prompt_tokens": prompt.len(), "completion_tokens": written,
                "prompt_tokens_details": {"cached_tokens": cached}});
            exchange.send(
                &json!({"choices": [{"delta": {}, "finish_reason": reason}], "usage": usage}),
            );
        }
        Ok(())
    }
}

/// Streams the reply, and gives its finish reason and its number of tokens. `None` if the caller has left.
fn write(
    loaded: &Loaded,
    memory: &mut Memory<'_>,
    request: &Request,
    end: usize,
    exchange: &mut Exchange,
) -> Result<Option<(&'static str, usize)>, String> {
    let (vocab, mut sampler) = (loaded.model.vocab(), sampler(request));
    let stops = request.stop.as_array().map_or(std::slice::from_ref(&request.stop), Vec::as_slice);
    let stops: Vec<_> =
        stops.iter().filter_map(Value::as_str).filter(|it| !it.is_empty()).collect();
    let (mut decoder, mut held) =
        (encoding_rs::UTF_8.new_decoder_without_bom_handling(), String::new());
    // A recurrent model cannot take a wrong guess back.
    let most_guessed =
        if loaded.model.is_recurrent() || loaded.model.is_hybrid() { 0 } else { GUESSED };
    // The guesses that are read but not yet confirmed, and the place in their batch that tells what is next.
    let (room, mut guesses, mut place) = (end - memory.length(), Vec::new(), -1);
    for written in 1.. {
        if exchange.is_abandoned() {
            break;
        }
        let token = sampler.sample(&memory.context, place);
        let logprob = log_probability(memory.context.get_logits_ith(place), token);
        let piece = vocab.token_to_piece(token, false, None);
        held.reserve(3 * piece.len() + 16);
        let _ = decoder.decode_to_string(&piece, &mut held, false);
        let stop = stops.iter().filter_map(|stop| held.find(stop)).min();
        let reason = match stop.is_some() || vocab.is_eog(token) {
            true => Some("stop"),
            false => (written >= room).then_some("length"),
        };
        let may_start_a_stop = |at: &usize| stops.iter().any(|stop| stop.starts_with(&held[*at..]));
        let open = held
            .char_indices()
            .map(|(at, _)| at)
            .find(may_start_a_stop)
            .filter(|_| reason.is_none());
        let text: String = held.drain(..stop.or(open).unwrap_or(held.len())).collect();
        let logprobs = json!({"content": [{"logprob": logprob}]});
        exchange.send(&json!({"choices": [{"delta": {"content": text}, "logprobs": logprobs}]}));
        if let Some(reason) = reason {
            return Ok(Some((reason, written)));
        }
        if guesses.first() == Some(&token) {
            guesses.remove(0);
            place += 1;
        } else {
            memory.forget_last(guesses.len());
            (guesses, place) = (memory.guess_after(token, most_guessed.min(room - written)), 0);
            memory.read(&[&[token], &guesses[..]].concat(), true)?;
        }
    }
    Ok(None)
}

fn sampler(request: &Request) -> LlamaSampler {
    match request.temperature.unwrap_or(USUAL_TEMPERATURE) {
        ..=0.0 => LlamaSampler::greedy(),
        temperature => LlamaSampler::chain_simple([
            LlamaSampler::top_k(40),
            LlamaSampler::top_p(request.top_p.unwrap_or(0.95), 1),
            LlamaSampler::temp(temperature),
            // To llama.cpp, this seed means any.
            LlamaSampler::dist(request.seed.unwrap_or(u32::MAX)),
        ]),
    }
}

fn log_probability(logits: &[f32], token: LlamaToken) -> f32 {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
    logits[token.0 as usize] - highest - total.ln()
}
