//! A command's raw output as the user saw it: no colours, progress bars in their last state,
//! and nothing from full-screen programs.

/// How far a cursor movement may reach, so that a few bytes cannot ask for a huge line.
const MAX_MOVE: usize = 500;

pub fn render(raw: &str) -> String {
    if !raw.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        return raw.to_owned();
    }
    let mut screen = Screen::default();
    vte::Parser::new().advance(&mut screen, raw.as_bytes());
    let lines: Vec<String> = screen.lines.iter().map(String::from_iter).collect();
    lines.iter().map(|line| line.trim_end_matches(' ')).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
struct Screen {
    lines: Vec<Vec<char>>,
    row: usize,
    column: usize,
    full_screen: bool,
    has_entered_full_screen: bool,
    /// The row that stands for the top of the screen, once a program has drawn from there.
    top: Option<usize>,
}

impl Screen {
    fn line(&mut self) -> &mut Vec<char> {
        if self.lines.len() <= self.row {
            self.lines.resize(self.row + 1, Vec::new());
        }
        &mut self.lines[self.row]
    }

    fn set_full_screen(&mut self, on: bool) {
        // The tail of a long output can begin inside a full-screen program.
        if !on && !self.has_entered_full_screen {
            *self = Self::default();
        }
        self.full_screen = on;
        self.has_entered_full_screen = true;
    }
}

impl vte::Perform for Screen {
    fn print(&mut self, c: char) {
        if self.full_screen {
            return;
        }
        let column = self.column;
        let line = self.line();
        if line.len() <= column {
            line.resize(column + 1, ' ');
        }
        line[column] = c;
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            _ if self.full_screen => {}
            b'\n' => {
                (self.row, self.column) = (self.row + 1, 0);
                self.line();
            }
            b'\r' => self.column = 0,
            b'\x08' => self.column = self.column.saturating_sub(1),
            // NUL separates names in the output of `find -print0`, so it must not vanish.
            b'\t' | b'\0' => self.print(char::from(byte)),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, prefix: &[u8], _ignore: bool, action: char) {
        let value = params.iter().next().and_then(|param| param.first()).map_or(0, |n| *n as usize);
        let (steps, column) = (value.clamp(1, MAX_MOVE), self.column);
        match (prefix, action) {
            (b"?", 'h' | 'l') if matches!(value, 47 | 1047 | 1049) => {
                self.set_full_screen(action == 'h');
            }
            _ if self.full_screen || !prefix.is_empty() => {}
            (_, 'A') => self.row = self.row.saturating_sub(steps),
            (_, 'F') => (self.row, self.column) = (self.row.saturating_sub(steps), 0),
            (_, 'B') => self.row = (self.row + steps).min(self.lines.len()),
            (_, 'C') => self.column = (column + steps).min(MAX_MOVE.max(column)),
            (_, 'D') => self.column = column.saturating_sub(steps),
            // top and its like draw each frame over the last.
            (_, 'H' | 'f') => {
                let row = *self.top.get_or_insert(self.row) + steps - 1;
                let column =
                    params.iter().nth(1).and_then(|param| param.first()).map_or(1, |n| *n as usize);
                (self.row, self.column) =
                    (row.min(self.lines.len()), column.clamp(1, MAX_MOVE) - 1);
            }
            (_, 'J') if value == 2 => {
                self.lines.truncate(*self.top.get_or_insert(self.lines.len()));
                self.row = self.row.min(self.lines.len());
            }
            (_, 'G') => self.column = steps - 1,
            (_, 'K') if value == 0 => self.line().truncate(column),
            (_, 'K') if value == 2 => self.line().clear(),
            (_, 'J') if value == 0 => {
                self.line().truncate(column);
                self.lines.truncate(self.row + 1);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn output_reads_as_it_looked() {
        for (raw, seen) in [
            ("\x1b[31merror\x1b[0m: x\r\n", "error: x\n"),
            ("10%\r50%\r100%\r\ndone", "100%\ndone"),
            ("long status\r\x1b[Kok", "ok"),
            ("a 1\nb 1\n\x1b[2Aa 2\nb 2\n", "a 2\nb 2\n"),
            ("before\n\x1b[?1049hpager\n\x1b[?1049lafter", "before\nafter"),
            ("a\n\x1b[H\x1b[2Jup 1\nx\x1b[Hup 2\ny\x1b[J\x1b[24;1H", "a\nup 2\ny"),
            ("rest of a pager\x1b[?1049lafter", "after"),
        ] {
            assert_eq!(render(raw), seen, "{raw:?}");
        }
    }
}
