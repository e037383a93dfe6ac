//! Putting values into an INI tool's command so that each arrives as literal text.
//!
//! The right quoting depends on where the `{param}` stands, so the template is scanned as the
//! shell would scan it. Where no quoting is safe, the value travels in a shell variable.

use crate::error::{Error, Result};
use crate::text::{is_name_char, lists};

#[derive(Clone, Debug, PartialEq)]
enum Within {
    Single,
    Double,
    /// `$'…'`
    Escapes,
    /// `$(…)` or `(…)`
    Parentheses,
    /// From `case` to `esac`, where a `)` closes nothing.
    Case,
    Backticks,
    /// `${…}`
    Braces,
    Arithmetic,
    Comment,
    HereDocument {
        delimiter: String,
        is_quoted: bool,
    },
}

struct Renderer<'a> {
    rest: &'a str,
    rendered: String,
    /// Assignments that go before the command.
    prelude: String,
    stack: Vec<Within>,
    /// A here-document that starts on the next line.
    announced: Option<Within>,
}

pub fn render(template: &str, values: &[(&str, String)]) -> Result<String> {
    let (rendered, prelude) = (String::new(), String::new());
    let mut renderer =
        Renderer { rest: template, rendered, prelude, stack: vec![], announced: None };
    while !renderer.rest.is_empty() {
        let placeholder = values.iter().enumerate().find_map(|(index, (name, _))| {
            Some((index, renderer.rest.strip_prefix('{')?.strip_prefix(name)?.strip_prefix('}')?))
        });
        // `${name}` is the shell's own, also inside single quotes for an inner shell.
        let before = &template[..template.len() - renderer.rest.len()];
        match placeholder.filter(|_| !before.ends_with('$') || before.ends_with("\\$")) {
            Some((index, rest)) if renderer.stack.last() != Some(&Within::Comment) => {
                renderer.rest = rest;
                let (name, value) = &values[index];
                let refused = |cause| Error::failed(format!("the value of `{name}` {cause}"));
                // `a[$(cmd)]` runs cmd wherever bash takes it for a number, however it was quoted.
                if value.contains('[')
                    && value.contains(['$', '`'])
                    && may_be_a_number(before, rest)
                {
                    return Err(refused("must be a number"));
                }
                renderer.insert(index, value).map_err(refused)?;
            }
            _ => renderer.advance(),
        }
    }
    Ok(renderer.prelude + &renderer.rendered)
}

/// Whether a placeholder stands where bash may evaluate it, short of `$((…))`.
fn may_be_a_number(before: &str, after: &str) -> bool {
    let statement = before.rsplit([';', '\n', '&', '|']).next().unwrap_or(before).trim_start();
    let still_open = |open: &str, close: &str| {
        statement.rsplit_once(open).map(|(_, inner)| inner).filter(|inner| !inner.contains(close))
    };
    let compares = |inner: &str| {
        let test = [inner, after.split("]]").next().unwrap_or(after)].join(" ");
        test.split_whitespace().any(|word| lists("-eq -ne -lt -le -gt -ge -v", word))
    };
    let in_test =
        before.rsplit_once("[[").is_some_and(|(_, inner)| !inner.contains("]]") && compares(inner));
    let is_default = |inner: &str| {
        [":-", ":=", ":+", "#", "%", "/"].iter().any(|operator| inner.contains(operator))
    };
    in_test
        || still_open("${", "}").is_some_and(|inner| !is_default(inner))
        || still_open("$[", "]").is_some()
        || ["let ", "declare -i", "local -i"].iter().any(|start| statement.starts_with(start))
}

fn single_quoted(value: &str) -> String {
    format!("'{}'", value.replace('\'', "'\\''"))
}

impl Renderer<'_> {
    fn insert(&mut self, index: usize, value: &str) -> Result<(), &'static str> {
        if value.contains('\0') {
            return Err("holds a NUL, which no command can be given");
        }
        if self.stack.contains(&Within::Arithmetic) {
            value.parse::<i64>().map_err(|_| "must be a whole number")?;
            self.rendered.push_str(value);
            return Ok(());
        }
        let is_plain = |within: &Within| {
            matches!(
                within,
                Within::Single
                    | Within::Double
                    | Within::Escapes
                    | Within::Parentheses
                    | Within::Case
            )
        };
        let text = match self.stack.last() {
            Some(Within::HereDocument { delimiter, is_quoted: true }) => {
                if value.contains('\n') && value.contains(delimiter.as_str())
                    || value.trim() == delimiter
                {
                    return Err("would end the tool's here-document");
                }
                value.to_owned()
            }
            innermost if !self.stack.iter().all(is_plain) => {
                self.prelude.push_str(&format!("xchat_value_{index}={}\n", single_quoted(value)));
                let variable = format!("${{xchat_value_{index}}}");
                match innermost {
                    Some(Within::Single) => format!("'\"{variable}\"'"),
                    Some(Within::Escapes) => format!("'\"{variable}\"$'"),
                    Some(Within::Double | Within::HereDocument { .. }) => variable,
                    _ => format!("\"{variable}\""),
                }
            }
            Some(Within::Single) => value.replace('\'', "'\\''"),
            Some(Within::Escapes) => value.replace('\\', "\\\\").replace('\'', "\\'"),
            Some(Within::Double) => {
                // After `$name`, the value must not read as more of the name.
                let before = self.rendered.trim_end_matches(is_name_char);
                let fence = if before.ends_with('$') { "\"\"" } else { "" };
                let escape = |c| "\\\"$`".contains(c).then_some('\\').into_iter().chain([c]);
                fence.chars().chain(value.chars().flat_map(escape)).collect()
            }
            _ => single_quoted(value),
        };
        self.rendered.push_str(&text);
        Ok(())
    }

    fn copy(&mut self, characters: usize) {
        let length = self.rest.chars().take(characters).map(char::len_utf8).sum();
        self.rendered.push_str(&self.rest[..length]);
        self.rest = &self.rest[length..];
    }

    fn enter(&mut self, within: Within, characters: usize) {
        self.stack.push(within);
        self.copy(characters);
    }

    fn leave(&mut self, characters: usize) {
        self.stack.pop();
        self.copy(characters);
    }

    /// Copies the next piece of the template, and follows what it opens or closes.
    fn advance(&mut self) {
        let rest = self.rest;
        let at = |token: &str| rest.starts_with(token);
        let starts_line = self.rendered.ends_with('\n');
        match self.stack.last() {
            Some(Within::Single | Within::Escapes) if at("'") => self.leave(1),
            Some(Within::Comment) if at("\n") => self.leave(0),
            Some(Within::HereDocument { delimiter, .. })
                if starts_line
                    && rest.lines().next().is_some_and(|line| line.trim() == delimiter) =>
            {
                self.leave(delimiter.chars().count());
            }
            Some(
                Within::Single | Within::Comment | Within::HereDocument { is_quoted: true, .. },
            ) => self.copy(1),
            _ if at("\\") => self.copy(2),
            Some(Within::Escapes) => self.copy(1),
            Some(Within::Double) if at("\"") => self.leave(1),
            Some(Within::Backticks) if at("`") => self.leave(1),
            Some(Within::Braces) if at("}") => self.leave(1),
            Some(Within::Arithmetic) if at("))") => self.leave(2),
            Some(Within::Parentheses) if at(")") => self.leave(1),
            _ if at("$((") => self.enter(Within::Arithmetic, 3),
            _ if at("$(") => self.enter(Within::Parentheses, 2),
            _ if at("${") => self.enter(Within::Braces, 2),
            _ if at("`") => self.enter(Within::Backticks, 1),
            Some(Within::Double | Within::HereDocument { .. }) => self.copy(1),
            _ => self.advance_unquoted(),
        }
    }

    fn advance_unquoted(&mut self) {
        let rest = self.rest;
        let at = |token: &str| rest.starts_with(token);
        let starts_word = self.rendered.chars().next_back().is_none_or(char::is_whitespace);
        let before = self.rendered.trim_end_matches(' ');
        let starts_command = before.is_empty() || before.ends_with(['(', ';', '\n', '&', '|']);
        let in_quoted_braces = self.stack.ends_with(&[Within::Double, Within::Braces]);
        let in_arithmetic = self.stack.contains(&Within::Arithmetic);
        match self.announced.take_if(|_| at("\n")) {
            Some(document) => self.enter(document, 1),
            None if at("$'") => self.enter(Within::Escapes, 2),
            None if at("'") && !in_quoted_braces => self.enter(Within::Single, 1),
            None if at("\"") => self.enter(Within::Double, 1),
            None if at("((") && !in_arithmetic => self.enter(Within::Arithmetic, 2),
            None if at("(") => self.enter(Within::Parentheses, 1),
            None if at("case ") && starts_command => self.enter(Within::Case, 4),
            None if at("esac") && self.stack.last() == Some(&Within::Case) => self.leave(4),
            None if at("#") && starts_word => self.enter(Within::Comment, 1),
            None if at("<<<") => self.copy(3),
            None if at("<<") && !in_arithmetic => {
                let after = rest[2..].trim_start_matches(['-', ' ']);
                let word =
                    after.split([' ', '\n', ';', '|', '&', '>', ')']).next().unwrap_or_default();
                let delimiter = word.replace(['\'', '"', '\\'], "");
                self.announced =
                    Some(Within::HereDocument { is_quoted: delimiter != word, delimiter });
                self.copy(2);
            }
            None => self.copy(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::process::{shell_command, tool_shell};
    use crate::text::awkward;

    /// Runs each template with `value`, in a scratch folder, and returns what each printed.
    fn printed(templates: &[&str], value: &str) -> Vec<String> {
        let values = [("v", value.to_owned())];
        let lines: Vec<_> =
            templates.iter().map(|template| render(template, &values).unwrap()).collect();
        let scratch = tempfile::tempdir().unwrap();
        let mut command = shell_command(&tool_shell(), &lines.join("\nprintf '\\0'\n"));
        let output =
            command.current_dir(scratch.path()).env("HOME", scratch.path()).output().unwrap();
        String::from_utf8_lossy(&output.stdout).split('\0').map(String::from).collect()
    }

    #[test]
    fn any_value_arrives_literally_wherever_it_stands() {
        let templates = [
            "printf %s [{v}]",
            "printf %s \"[{v}]\"",
            "printf %s '[{v}]'",
            "printf %s \"it's\" >/dev/null; printf %s $'[{v}]'",
            "printf %s \"$(printf %s '[{v}]')\"",
            "printf %s \"$(printf %s \"[{v}]\")\"",
            "printf %s \"`printf %s '['{v}']'`\"",
            "printf %s \"[$unset{v}]\"",
            "printf %s \"$(case 1 in 1) printf %s [{v}];; esac)\"",
            "printf %s \"[${unset:-{v}}]\"",
            "# it's {v}\nprintf %s \"$(cat <<E\n[{v}]\nE\n)\"",
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let value = awkward(&mut rng);
            let outputs = printed(&templates, &value);
            assert_eq!(outputs.len(), templates.len(), "{value:?}");
            for (template, output) in templates.iter().zip(outputs) {
                assert_eq!(output, format!("[{value}]"), "{template}");
            }
        }
    }

    #[test]
    fn other_braces_are_left_alone() {
        let template = "awk '{print $1}' ${v} \"${HOME}\" {a,b} {} {other}";
        assert_eq!(render(template, &[("v", "x".into())]).unwrap(), template);
    }

    #[test]
    fn a_value_that_cannot_be_literal_is_refused() {
        let render = |template, value: &str| render(template, &[("v", value.into())]);
        assert_eq!(render("echo $(( (1+{v}) * 2 ))", "4").unwrap(), "echo $(( (1+4) * 2 ))");
        assert!(render("echo $(( {v} ))", "a[$(x)]").is_err());
        assert!(render("cat <<'E'\n{v}\nE", "a\nE\nb").is_err());
        for template in ["[[ {v} -gt 3 ]]", "echo \"${s:0:{v}}\"", "let n={v}"] {
            assert!(
                render(template, "a[$(x)]").is_err() && render(template, "4").is_ok(),
                "{template}"
            );
        }
        assert_eq!(render("echo '{v}{v}'", "5$").unwrap(), "echo '5$5$'");
        assert!(render("echo {v}", "a\0b").is_err());
    }
}
