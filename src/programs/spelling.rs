//! Other ways to write the same call, for tests that nothing depends on the way.

use super::{Argument, Call, Kind, Takes, Trait};

impl Call {
    /// Its words with each known option joined, split, long or short, by chance. If `may_move`,
    /// some options go behind the operands.
    pub fn respelt(&self, rng: &mut fastrand::Rng, may_move: bool) -> Vec<String> {
        let may_move = may_move
            && !self.is(Trait::StopsAtOperand)
            && !self.is(Trait::WordOptions)
            && self.facts("ends").next().is_none()
            && !self.arguments.iter().any(|it| it.kind == Kind::Mark || it.is_handed_on());
        let last_verb = self.of_kind(Kind::Subcommand).next_back().map_or(0, |it| it.word);
        let (mut words, mut moved) = (vec![self.texts[0].clone()], Vec::new());
        // An option goes with its values, and with whatever else shares its word.
        let groups = self.arguments.chunk_by(|a, b| a.word == b.word || b.kind == Kind::Value);
        let mut ends_in_flag = false;
        for group in groups.filter(|group| group[0].word > 0) {
            let is_known = |it: &Argument| it.kind == Kind::Value || !it.names.is_empty();
            if !group.iter().all(is_known) || group[0].kind != Kind::Option {
                let last = group.iter().map(|it| it.word).max().unwrap_or(0);
                words.extend_from_slice(&self.texts[group[0].word..=last]);
                ends_in_flag = false;
                continue;
            }
            for option in group.chunk_by(|_, next| next.kind == Kind::Value) {
                let mut spelt = self.spell(option, rng);
                let is_letter = !spelt[0].starts_with("--")
                    && option[0]
                        .names
                        .split('|')
                        .any(|it| it.len() == 2 && spelt[0].starts_with(it))
                    && !self.is(Trait::WordOptions);
                let is_flag =
                    is_letter && spelt.len() == 1 && self.takes(&option[0]) == Takes::Nothing;
                if may_move && option[0].word > last_verb && rng.bool() {
                    moved.extend(spelt);
                    continue;
                }
                if let Some(last) =
                    words.last_mut().filter(|_| ends_in_flag && is_letter && rng.bool())
                {
                    last.push_str(&spelt.remove(0)[1..]);
                }
                words.extend(spelt);
                ends_in_flag = is_flag;
            }
        }
        [words, moved].concat()
    }

    fn takes(&self, option: &Argument) -> Takes {
        let known = self.scopes.iter().rev().filter_map(|spec| spec.option(&option.text));
        known.into_iter().find(|it| it.names == option.names).map_or(Takes::Nothing, |it| it.takes)
    }

    fn spell(&self, option: &[Argument], rng: &mut fastrand::Rng) -> Vec<String> {
        let names: Vec<_> = option[0].spellings().filter(|name| !name.contains('*')).collect();
        let name = rng.choice(names).unwrap();
        let is_long = name.starts_with("--");
        let may_join = is_long
            || (name.len() == 2 && !self.is(Trait::WordOptions) && !self.is(Trait::ValuesFollow));
        match option {
            [_, value] if value.text.is_empty() => vec![name.to_owned(), String::new()],
            [_, value]
                if self.takes(&option[0]) != Takes::Values(1) || (may_join && rng.bool()) =>
            {
                vec![format!("{name}{}{}", if name.len() > 2 { "=" } else { "" }, value.text)]
            }
            _ => [name]
                .into_iter()
                .chain(option[1..].iter().map(|it| &*it.text))
                .map(String::from)
                .collect(),
        }
    }
}
