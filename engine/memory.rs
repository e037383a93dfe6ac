//! What the model has read so far. Only the part of a prompt that is new to it costs time.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2::{LLAMA_FLASH_ATTN_TYPE_AUTO, LLAMA_FLASH_ATTN_TYPE_DISABLED};

use crate::load::{self, Loaded};

/// The tokens that are read at once. Ctrl-C is heard between two such.
pub const BATCH: usize = 128;
/// A wrong guess costs more than a token. After fewer tokens that are the same, too many are wrong.
const ALIKE: usize = 2;
const SMALLEST_CONTEXT: usize = 2048;

pub struct Memory<'a> {
    pub context: LlamaContext<'a>,
    tokens: Vec<LlamaToken>,
    file: PathBuf,
    /// The start of a prompt that is in that file.
    saved: Vec<LlamaToken>,
}

pub fn shared_length(a: &[LlamaToken], b: &[LlamaToken]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl<'a> Memory<'a> {
    /// With room for at least so many tokens, and with what `file` holds already read.
    pub fn new(loaded: &'a Loaded, room: usize, file: &Path) -> Result<Self, String> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Beyond a few, the rest are hyperthreads or slow cores, for which all the others would wait.
        let threads = cores.min(4).max(cores / 2).min(16) as i32;
        // On a processor, flash attention is slower than the plain kind for prompts as short as ours.
        let attention = match loaded.backend.supports_gpu_offload() {
            true => LLAMA_FLASH_ATTN_TYPE_AUTO,
            false => LLAMA_FLASH_ATTN_TYPE_DISABLED,
        };
        let settings = LlamaContextParams::default()
            .with_flash_attention_policy(attention)
            .with_n_ctx(NonZeroU32::new(room.next_power_of_two().max(SMALLEST_CONTEXT) as u32))
            .with_n_batch(BATCH as u32)
            .with_n_ubatch(BATCH as u32)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let context = loaded.model.new_context(&loaded.backend, settings);
        let context = context.map_err(|_| {
            format!("there is too little memory for the request ({})", load::complaint())
        })?;
        let mut memory =
            Self { context, tokens: Vec::new(), file: file.to_owned(), saved: Vec::new() };
        memory.restore();
        Ok(memory)
    }

    pub fn room(&self) -> usize {
        self.context.n_ctx() as usize
    }

    pub fn length(&self) -> usize {
        self.tokens.len()
    }

    /// A file that is missing or damaged leaves the memory empty.
    fn restore(&mut self) {
        self.context.clear_kv_cache();
        let restored = self.context.state_seq_load_file(&self.file, 0, self.room());
        self.saved = restored.map(|(tokens, _)| tokens).unwrap_or_default();
        self.tokens = self.saved.clone();
        if self.saved.is_empty() {
            self.context.clear_kv_cache();
        }
    }

    /// Forgets all but the start of `prompt`. Its last token is always left to read, for what comes next.
    pub fn keep_start_of(&mut self, prompt: &[LlamaToken]) {
        let known = &prompt[..prompt.len().saturating_sub(1)];
        let is_saved_longer =
            shared_length(&self.saved, known) > shared_length(&self.tokens, known);
        // A recurrent model cannot forget just the end.
        if is_saved_longer || !self.cut_to(known) {
            self.restore();
            if !self.cut_to(known) {
                self.context.clear_kv_cache();
                self.tokens.clear();
            }
        }
    }

    fn cut_to(&mut self, known: &[LlamaToken]) -> bool {
        let kept = shared_length(&self.tokens, known);
        self.tokens.truncate(kept);
        self.context.clear_kv_cache_seq(Some(0), Some(kept as u32), None) == Ok(true)
    }

    pub fn forget_last(&mut self, count: usize) {
        self.tokens.truncate(self.tokens.len() - count);
        let _ = self.context.clear_kv_cache_seq(Some(0), Some(self.tokens.len() as u32), None);
    }

    /// What followed the last time that the text ended as it would with `next`. A command repeats
    /// much of its request and examples, and checking a few tokens costs little more than writing one.
    pub fn guess_after(&self, next: LlamaToken, most: usize) -> Vec<LlamaToken> {
        let likeness = |at: usize| {
            let pairs = self.tokens[..at].iter().rev().zip(self.tokens.iter().rev());
            pairs.take(4).take_while(|(a, b)| a == b).count()
        };
        let places = (0..self.tokens.len()).filter(|at| self.tokens[*at] == next);
        let best = places.max_by_key(|at| likeness(*at)).filter(|at| likeness(*at) >= ALIKE);
        best.map_or(Vec::new(), |at| self.tokens[at + 1..].iter().take(most).copied().collect())
    }

    /// At most [`BATCH`] more tokens. What would come next is known for the last, or else for each.
    pub fn read(&mut self, tokens: &[LlamaToken], for_each: bool) -> Result<(), String> {
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        for (index, token) in tokens.iter().enumerate() {
            let position = (self.tokens.len() + index) as i32;
            batch
                .add(*token, position, &[0], for_each || index + 1 == tokens.len())
                .map_err(|it| it.to_string())?;
        }
        self.context
            .decode(&mut batch)
            .map_err(|error| format!("{error} {}", load::complaint()))?;
        self.tokens.extend(tokens);
        Ok(())
    }

    /// Keeps all that has been read for the next engine. Without the file, that one is only slower.
    pub fn save(&mut self) {
        let partial = self.file.with_extension("part");
        if self.saved != self.tokens
            && self.context.state_seq_save_file(&partial, 0, &self.tokens).is_ok()
            && std::fs::rename(&partial, &self.file).is_ok()
        {
            self.saved = self.tokens.clone();
        }
    }
}
